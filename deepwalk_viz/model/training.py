"""The training loop, as a generator of immutable snapshots."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.cost import check_fits
from deepwalk_viz.model.gensim_trainer import GensimTrainer
from deepwalk_viz.model.trainer import Trainer
from deepwalk_viz.params import Params, whole_number


def train(
    graph: Graph,
    params: Params,
    *,
    snapshots: int = 30,
    should_stop: ShouldStop = None,
    on_progress: Callable[[float], object] | None = None,
) -> Iterator[Embedding]:
    """Yield up to `snapshots` runs: untrained first, then densest early, and the finished one last.

    Neither snapshots nor callbacks change the result. A stopped run ends on what it has learnt.
    """
    snapshots = whole_number("snapshots", snapshots, 1, 10_000)
    check_fits(graph, params)
    started = time.perf_counter()
    native = params.engine == "native"
    trainer = Trainer(graph, params, should_stop) if native else GensimTrainer(graph, params)
    params, total = replace(params, workers=trainer.workers), trainer.walker.total
    trained = graph.degrees > 0
    seconds = time.perf_counter() - started
    due = total * np.linspace(0, 1, snapshots)[:-1] ** 3

    while trainer.done < total and not (should_stop and should_stop()):
        if len(due) and trainer.done >= due[0]:
            due = due[due > trainer.done]
            yield Embedding(
                graph, params, trainer.phi.copy(), trained, trainer.done, total, seconds
            )
        started = time.perf_counter()
        trainer.advance()
        seconds += time.perf_counter() - started
        if on_progress:
            on_progress(trainer.done / total)

    vectors = np.ascontiguousarray(trainer.phi)
    yield Embedding(graph, params, vectors, trained, trainer.done, total, seconds, trainer.state)


def fit(graph: Graph, params: Params, should_stop: ShouldStop = None) -> Embedding:
    """Train to the end, with no snapshots on the way."""
    return next(train(graph, params, snapshots=1, should_stop=should_stop))
