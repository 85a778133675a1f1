"""What a run will take in time and memory, and how it is divided up."""

import math
from typing import NamedTuple

import joblib
import psutil

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.tables import row_width
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import Params

SMALL_GRAPH = 1_000  # below this many nodes one worker trains, so any machine gives the same result
MAX_DEFAULT_WORKERS = 8
MAX_SPARE_ROWS = 2**18
ROUND_NANOSECONDS = 120e6  # one worker's part of a round; Stop waits for no more than a round


class Estimate(NamedTuple):
    seconds: float
    bytes: int


def cores() -> int:
    return joblib.cpu_count()  # heeds affinity and container quotas


def choose_workers(graph: Graph, params: Params) -> int:
    """As many as asked for, or as there are cores, but no more than the graph can keep busy."""
    if len(graph) < SMALL_GRAPH:
        return 1
    # With more workers a round is shorter and is cut finer; each part should stay a dozen walks.
    return min(params.workers or min(cores(), MAX_DEFAULT_WORKERS), math.isqrt(len(graph) // 24))


def spare_rows(nodes: int, workers: int) -> int:
    return 0 if workers == 1 else min(2 * nodes * workers, MAX_SPARE_ROWS)


def _nanoseconds_per_walk(nodes: int, params: Params, length: int) -> float:
    pairs = min(params.window + 1, length - 1)
    questions = pairs * (2 if params.objective == "negative" else math.log2(nodes + 1))
    width = row_width(params.dimensions)
    if params.engine == "gensim":
        return length * (300 + questions * (35 + 0.35 * width))
    return length * (100 + questions * (2 + 0.07 * width))


def walks_per_round(walker: Walker) -> int:
    each = _nanoseconds_per_walk(len(walker.graph), walker.params, walker.length)
    return max(1, int(ROUND_NANOSECONDS / each))


def estimate(graph: Graph, params: Params) -> Estimate:
    """Time and memory of a run, from a model fitted to the machine in docs/performance.md."""
    n, workers = len(graph), choose_workers(graph, params)
    each = _nanoseconds_per_walk(n, params, params.walk_length)
    seconds = n * params.walks_per_node * each * 1e-9 / min(workers, cores())
    rows = 3 * n + spare_rows(n, workers)
    return Estimate(seconds, rows * row_width(params.dimensions) * 4 + 150 * n)


def check_fits(graph: Graph, params: Params) -> None:
    """Refuse a run that needs more memory than is free."""
    needed, free = estimate(graph, params).bytes, psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"This run needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free. "
            "Lower the dimensions d, or use a smaller graph."
        )
