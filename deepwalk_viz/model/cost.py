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

DEFAULT_WORKERS = {1_000: 2, 60_000: 4, 100_000: 8}  # from so many nodes; below them all, one
MAX_WORKERS = 32
CACHE_BYTES = 8e6
MAX_SPARE_ROWS = 2**18  # a graph whose rows can all be copied within this takes long rounds
MAX_LISTED_ROWS = 2**16  # for each worker otherwise; the longest walk and its paths just fit
SHORT_ROUND_STEPS = 30_000
ROUND_PRODUCTS = 2e9  # one worker's part of a long round, about 0.1 s; Stop waits for a round


class Estimate(NamedTuple):
    seconds: float
    bytes: int


def choose_workers(graph: Graph, params: Params) -> int:
    """As many as asked for, up to what the graph can keep busy. The machine has no say."""
    suited = [workers for nodes, workers in DEFAULT_WORKERS.items() if len(graph) >= nodes]
    if not suited:
        return 1
    # With more workers a round is shorter and is cut finer; each part should stay a dozen walks.
    return min(params.workers or suited[-1], math.isqrt(len(graph) // 24), MAX_WORKERS)


def _copies_all_rows(nodes: int, workers: int) -> bool:
    return 2 * nodes * workers <= MAX_SPARE_ROWS


def rows_per_worker(nodes: int, workers: int) -> int:
    """The room for each worker's list of rows, and for its copies of them."""
    if workers == 1:
        return 0
    return 1 + (2 * nodes if _copies_all_rows(nodes, workers) else min(2 * nodes, MAX_LISTED_ROWS))


def walks_per_round(walker: Walker, workers: int = 1) -> int:
    """The longest round. It shapes the result, so nothing about the machine enters here.

    On a small graph every row is shared anyway, so long rounds copy least. On a large one a short
    round shares few rows, and keeps them in the cache.
    """
    nodes, params, length = len(walker.graph), walker.params, walker.mean_length
    pairs, classifiers = _pairs_and_classifiers(nodes, params, length)
    products = length * classifiers * (pairs + 3) * (row_width(params.dimensions) + 32)
    walks = ROUND_PRODUCTS / products * min(workers, 4)
    if workers > 1 and not _copies_all_rows(nodes, workers):
        walks = min(walks, SHORT_ROUND_STEPS / length)
    return max(1, int(walks))


def affordable_snapshots(params: Params, wanted: int) -> int:
    """Smoothing a snapshot costs about half a pass, so a short run gives fewer of them."""
    return min(wanted, 2 + params.walks_per_node // 2) if params.smoothing else wanted


def _pairs_and_classifiers(nodes: int, params: Params, length: float) -> tuple[float, float]:
    """For each position of a walk."""
    classifiers = 1 + NOISE_NODES if params.objective == "negative" else math.log2(nodes + 1)
    return min(params.window + 1, length - 1), classifiers


def seconds_per_walk(graph: Graph, params: Params, length: float | None = None) -> float:
    """On this machine's cores. Fitted to `python -m benchmarks walk_cost`, with AVX2."""
    n, workers, length = len(graph), choose_workers(graph, params), length or params.walk_length
    pairs, classifiers = _pairs_and_classifiers(n, params, length)
    if params.engine == "gensim":
        questions = pairs * (2 if params.objective == "negative" else classifiers)
        nanoseconds = 300 + questions * (30 + 0.35 * params.dimensions)
    else:
        width = row_width(params.dimensions)
        arithmetic = classifiers * (2 + width / LANES * (1.5 + 0.25 * pairs))
        # Each doubling of the table sends more rows to a slower cache, or to main memory.
        doublings = max(0, math.log2(2 * n * width * 4 / CACHE_BYTES))
        nanoseconds = (40 + 14 * pairs + arithmetic) * (1 + 0.11 * doublings)
    nanoseconds += 0 if params.p == params.q == 1 else 100
    return 1e-9 * length * nanoseconds / min(workers, cores()) ** 0.9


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
    work = walks * params.walks_per_node * seconds_per_walk(graph, params, length)
    rows = 3 * n + min(
        workers * rows_per_worker(n, workers), MAX_SPARE_ROWS
    )  # Φ, Ψ and a snapshot; few spare rows are used
    size = 4 * rows * row_width(params.dimensions) + 200 * n + 16 * graph.adjacency.nnz
    if params.smoothing:
        sums = 0.3 * params.smoothing * graph.adjacency.nnz + n * (5 + params.dimensions / 25)
        work, size = work + 1e-9 * params.dimensions * sums, size + 128 * n
    return Estimate(work, size)


def check_fits(graph: Graph, params: Params) -> None:
    """Refuse a run that needs more memory than is free."""
    needed, free = estimate(graph, params).bytes, psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"This run needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free. "
            "Lower the dimensions d, or use a smaller graph."
        )
