"""What the parts share: the settings, and how a cell is measured."""

import gc
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

import deepwalk_viz as dw
from benchmarks.peers import timed
from benchmarks.scale import write_edges

BRIEF = {"walks_per_node": 1, "walk_length": 10, "window": 5, "dimensions": 64}
LARGE = 100_000  # nodes; peers that need an hour or all the memory are left out beyond this

Call = Callable[[], object]
Cells = Iterator[tuple[str, str]]


def best_seconds(call: Call, runs: int = 3) -> float:
    """The best of some runs, or of as many as fit in five seconds."""
    times: list[float] = []
    while len(times) < runs and sum(times) < 5:
        gc.collect()
        times.append(timed(call)[1])
    return min(times)


def brief(number: float) -> str:
    return f"{number:.2g}" if number < 10 else f"{number:,.0f}"


def cell(ours: Call, peer: Call | None = None) -> str:
    seconds = best_seconds(ours)
    return brief(seconds) + (f" ({brief(best_seconds(peer) / seconds)}x)" if peer else "")


def write_as_sample(graph: dw.Graph, folder: Path) -> tuple[Path, Path]:
    """Under LastFM's file names, so that the app takes it for a sample."""
    edges, labels = folder / "lastfm_asia/edges.csv", folder / "lastfm_asia/target.csv"
    edges.parent.mkdir()
    write_edges(graph, edges)
    pd.DataFrame({"target": graph.labels.matrix.indices}).rename_axis("id").to_csv(labels)
    return edges, labels
