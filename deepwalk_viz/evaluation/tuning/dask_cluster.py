"""A connection to a Dask cluster that holds one graph."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph

CONNECT_SECONDS = 10


class _Parcel:
    """Hides a value from Dask, which would take a dataclass apart to look for tasks in it."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> Any:
        return self.value


@contextmanager
def connect(scheduler: str, graph: Graph) -> Iterator[Callable[..., Future]]:
    """Send the graph, and give `submit(work, *rest)`, which runs `work(graph, *rest)` there."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install "deepwalk-viz[dask]".') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}. Start one with `dask scheduler`, and "
            "give its address, such as tcp://127.0.0.1:8786."
        ) from error

    with client:
        # Names and attributes play no part in a trial, so they stay here.
        bare = Graph(
            graph.nodes, graph.adjacency, graph.directed, graph.labels, sequences=graph.sequences
        )
        # As a task, which the scheduler keeps: scattered data is lost with the worker that has it.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            sent = client.submit(_Parcel(bare).open, key=f"graph-{uuid.uuid4().hex}")
        executor = client.get_executor(pure=False)
        try:
            yield lambda work, *rest: executor.submit(work, sent, *rest)
        finally:
            executor.shutdown(wait=False)


def result_from_cluster(future: Future) -> Any:
    try:
        return future.result()
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The Dask cluster could not finish a trial ({error!r:.200}). Check that it is running "
            "and has this version of deepwalk-viz, then run the sweep again."
        ) from error
