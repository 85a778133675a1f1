"""What a run will take in time and memory, and how it is divided up."""

import math
from typing import NamedTuple

import numpy as np
import psutil

from deepwalk_viz.cores import cores
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.fast.simd import LANES
from deepwalk_viz.model.fast.tables import NOISE_NODES, row_width
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import Params

SMALL_GRAPH = 1_000  # below this many nodes one worker trains, so any machine gives the same result
MAX_DEFAULT_WORKERS = 8
CACHE_BYTES = 100e6
MAX_SPARE_ROWS = 2**18
ROUND_NANOSECONDS = 120e6  # one worker's part of a round; Stop waits for no more than a round


class Estimate(NamedTuple):
    seconds: float
    bytes: int


def choose_workers(graph: Graph, params: Params) -> int:
    """As many as asked for, or as there are cores, but no more than the graph can keep busy."""
    if len(graph) < SMALL_GRAPH:
        return 1
    # With more workers a round is shorter and is cut finer; each part should stay a dozen walks.
    return min(params.workers or min(cores(), MAX_DEFAULT_WORKERS), math.isqrt(len(graph) // 24))


def spare_rows(nodes: int, workers: int) -> int:
    return 0 if workers == 1 else min(2 * nodes * workers, MAX_SPARE_ROWS)


def _nanoseconds_per_walk(nodes: int, params: Params, length: float) -> float:
    """On one core; fitted to the AVX2 machine in docs/performance.md."""
    pairs, negative = min(params.window + 1, length - 1), params.objective == "negative"
    if params.engine == "gensim":
        questions = pairs * (2 if negative else math.log2(nodes + 1))
        return length * (300 + questions * (30 + 0.35 * params.dimensions))
    classifiers = 2 + NOISE_NODES if negative else math.log2(nodes + 1)
    vectors = row_width(params.dimensions) / LANES
    return length * (100 + classifiers * (10 + vectors + pairs * (1 + 0.38 * vectors)))


def walks_per_round(walker: Walker) -> int:
    each = _nanoseconds_per_walk(len(walker.graph), walker.params, walker.length)
    return max(1, int(ROUND_NANOSECONDS / each))


def _walks_and_length(graph: Graph, params: Params) -> tuple[int, float]:
    """How many walks a pass has, and their mean length."""
    if graph.sequences is not None:
        count = int((graph.sequences < 0).sum())
        return count, len(graph.sequences) / count - 1
    if not graph.directed:
        return len(graph), params.walk_length
    starts = np.linspace(0, len(graph) - 1, 256).astype(np.int64)  # dead ends cut walks short
    sample = Walker(graph, params).walks(np.arange(len(starts)), starts).nodes
    return len(graph), float((sample >= 0).sum()) / len(starts)


def estimate(graph: Graph, params: Params) -> Estimate:
    """The time and the memory that a run adds, once the trainer is compiled."""
    n, workers = len(graph), choose_workers(graph, params)
    walks, length = _walks_and_length(graph, params)
    work = walks * params.walks_per_node * _nanoseconds_per_walk(n, params, length) * 1e-9
    rows = 3 * n + spare_rows(n, workers) // 2  # Φ, Ψ and a snapshot; few spare rows are used
    size = 4 * rows * row_width(params.dimensions) + 200 * n + 16 * graph.adjacency.nnz
    if size > CACHE_BYTES:
        work *= 1.5  # rows then come from main memory
    return Estimate(work / min(workers, cores()), size)


def check_fits(graph: Graph, params: Params) -> None:
    """Refuse a run that needs more memory than is free."""
    needed, free = estimate(graph, params).bytes, psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"This run needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free. "
            "Lower the dimensions d, or use a smaller graph."
        )
