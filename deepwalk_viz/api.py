"""Train on a graph, or reopen a saved run."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Unpack

from deepwalk_viz.display import progress_bar
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model import training
from deepwalk_viz.params import Settings, params_for, takes_settings

if TYPE_CHECKING:
    import networkx as nx


@takes_settings
def embed(
    graph: "Graph | nx.Graph", *, progress: bool | None = None, **settings: Unpack[Settings]
) -> Embedding:
    """Learn a vector for each node.

    Parameters
    ----------
    graph : Graph or networkx.Graph
        A networkx graph is read as `from_networkx` reads it by default.
    progress : bool, optional
        Whether to show a bar. By default a long run shows one in a terminal or a notebook.
    {settings}

    Returns
    -------
    Embedding
        The vectors, with the graph and the settings that made them.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> embedding.vectors.shape, embedding.params.method
    ((34, 8), "the paper's DeepWalk")
    """
    graph = as_graph(graph)
    params, style = (
        params_for(graph, **settings),
        "{l_bar}{bar}| {elapsed} so far, {remaining} left",
    )
    with progress_bar(None, "Training", 1.0, progress, bar_format=style) as bar:
        snapshots = training.train(
            graph, params, snapshots=1, on_progress=lambda done: bar.update(done - bar.n)
        )
        return next(snapshots)


@takes_settings
def train(
    graph: "Graph | nx.Graph", *, snapshots: int = 30, **settings: Unpack[Settings]
) -> Iterator[Embedding]:
    """Watch the run of `embed` as it learns.

    Parameters
    ----------
    graph : Graph or networkx.Graph
        As for `embed`.
    snapshots : int, default 30
        The most embeddings to yield. Most come early, when the vectors change fastest.
    {settings}

    Returns
    -------
    Iterator of Embedding
        From the untrained one to the last, which is what `embed` returns.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> [snapshot.progress for snapshot in dw.train(dw.load_sample("karate"), snapshots=2)]
    [0.0, 1.0]
    """
    graph = as_graph(graph)
    return training.train(graph, params_for(graph, **settings), snapshots=snapshots)


def load_embedding(source: Any) -> Embedding:
    """Reopen a run that was saved as ".npz". Nothing in the file is unpickled.

    Parameters
    ----------
    source : str, path or binary file
        What `Embedding.save` wrote, in this version or an earlier one.

    Returns
    -------
    Embedding
        With its graph, its settings and all that `update` needs.

    Examples
    --------
    >>> import tempfile, deepwalk_viz as dw
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     dw.embed(dw.load_sample("karate"), dimensions=8).save(f"{folder}/run.npz")
    ...     dw.load_embedding(f"{folder}/run.npz").vectors.shape
    (34, 8)
    """
    from deepwalk_viz.io.saved_run import load_run

    return load_run(source)


def as_graph(graph: Any) -> Graph:
    """A graph of ours as it is, or one from networkx converted."""
    networkx = sys.modules.get("networkx")  # slow to import, and loaded if this graph is its own
    if networkx and isinstance(graph, networkx.Graph):
        from deepwalk_viz import from_networkx

        return from_networkx(graph)
    return check_graph(graph)
