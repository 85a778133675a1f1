"""What a walk costs from 1,000 nodes to a million, beside the estimate. See model/cost.py."""

import time
from collections.abc import Callable, Iterator

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from benchmarks.peers import warm_up
from deepwalk_viz.model.cost import seconds_per_walk
from deepwalk_viz.model.training import Trainer
from deepwalk_viz.params import PRESETS, Params, params_for


def run(
    sizes: tuple[int, ...] = (1_000, 10_000, 100_000, 1_000_000),
    clock: Callable[[], float] = time.perf_counter,
) -> Iterator[dict]:
    warm_up()
    for nodes in sizes:
        graph, row = power_law_graph(nodes, int(2.6 * nodes)), {"nodes": f"{nodes:,}"}
        for preset in PRESETS:
            params = params_for(graph, preset=preset)
            row[f"{preset}, µs a walk"] = round(1e6 * measure(graph, params, clock), 1)
            row[f"{preset}, estimated"] = round(1e6 * seconds_per_walk(graph, params), 1)
        yield row


def measure(graph: dw.Graph, params: Params, clock=time.perf_counter, seconds: float = 2) -> float:
    """The seconds for each walk, over a stretch from the middle of a run."""
    trainer = Trainer(graph, params)
    trainer.psi[:] = 0  # so that the system has handed over its memory
    trainer.done = trainer.walker.total // 2
    trainer.advance()
    first, began = trainer.done, clock()
    while trainer.done < trainer.walker.total and clock() - began < seconds:
        trainer.advance()
    return (clock() - began) / (trainer.done - first)
