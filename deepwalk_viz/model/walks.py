"""Random walks, made on demand: any stretch of a run's walks can be had without the rest."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model.compiled import compiled, inlined
from deepwalk_viz.params import RANGES, Params

MAX_SAMPLED_STEPS = 2**30  # 4 GB; only `sample_walks` holds all walks at once
STEP, RADIUS, NOISE = 0, 1, 2  # independent random streams within a walk
MIXING_STEPS = 40  # after this many steps, the share of visits is taken as settled


class Walks(NamedTuple):
    nodes: np.ndarray  # walks x t, int32; -1 after a dead end
    radii: np.ndarray  # walks x t, int32; the window's radius at each position, from 1 to w
    keys: np.ndarray  # one a walk; all its random numbers follow from this


class Walker:
    """The walks of one run: γ passes, each over the nodes in a new order."""

    def __init__(self, graph: Graph, params: Params) -> None:
        self.graph, self.params = graph, params
        self.length, self.per_pass = params.walk_length, len(graph)
        if graph.sequences is not None:
            self._pieces = _pieces(graph.sequences)
            self.length, self.per_pass = int(self._pieces[:, 1].max()), len(self._pieces)
        self.total = self.per_pass * params.walks_per_node
        self._chances = transition_matrix(graph.adjacency) if graph.weighted else None
        self._cumulative = np.empty(0)
        if self._chances is not None:
            self._cumulative = _sum_within_rows(self._chances.indptr, self._chances.data)
        self._latest_order = (-1, np.empty(0, np.int64))

    def between(self, start: int, stop: int) -> Walks:
        """Walks number `start` up to `stop`, in the order in which they are trained on."""
        stop = min(stop, self.total)
        passes, places = np.divmod(np.arange(start, stop), self.per_pass)
        starts = np.empty_like(places)
        for number in range(start // self.per_pass, -(-stop // self.per_pass)):
            part = slice(*np.searchsorted(passes, [number, number + 1]))
            starts[part] = self._order(number)[places[part]]
        return self.walks(passes, starts)

    def starting_at(self, row: int, limit: int | None = None) -> Walks:
        """The walks that start at one node, pass by pass."""
        passes = np.arange(self.params.walks_per_node)[:limit]
        if self.graph.sequences is None:
            return self.walks(passes, np.full(len(passes), row))
        starts = np.flatnonzero(self.graph.sequences[self._pieces[:, 0]] == row)[:limit]
        return self.walks(np.zeros_like(starts), starts)

    def walks(self, passes: np.ndarray, starts: np.ndarray) -> Walks:
        """The walk from each of `starts` in the matching pass."""
        keys = _keys(self.params.seed, passes, starts)
        radii = _radii(keys, self.length, self.params.window)
        if self.graph.sequences is not None:
            firsts, lengths = self._pieces[starts].T[:, :, None]
            steps = np.arange(self.length)
            observed = self.graph.sequences.take(firsts + steps, mode="clip")
            return Walks(np.where(steps < lengths, observed, -1).astype(np.int32), radii, keys)
        nodes = np.full((len(starts), self.length), -1, np.int32)
        nodes[:, 0] = starts
        edges = self.graph.adjacency
        _walk(nodes, keys, edges.indptr, edges.indices, self._cumulative)
        return Walks(nodes, radii, keys)

    def visits(self, should_stop: ShouldStop = None) -> np.ndarray:
        """How often one pass is expected to visit each node; only roughly, if stopped."""
        sequences = self.graph.sequences
        if sequences is not None:
            return np.bincount(sequences[sequences >= 0], minlength=len(self.graph)).astype(float)
        step = (
            transition_matrix(self.graph.adjacency) if self._chances is None else self._chances
        ).T
        walkers = np.ones(len(self.graph))
        visits = walkers.copy()
        for _ in range(min(self.length, MIXING_STEPS) - 1):
            if should_stop and should_stop():
                break
            walkers = step @ walkers
            visits += walkers
        return visits + max(0, self.length - MIXING_STEPS) * (walkers + step @ walkers) / 2

    def _order(self, number: int) -> np.ndarray:
        latest, order = self._latest_order
        if latest != number:
            order = np.random.default_rng([self.params.seed, number]).permutation(self.per_pass)
            self._latest_order = number, order
        return order


def sample_walks(
    graph: Graph, walks_per_node: int = 10, walk_length: int = 40, seed: int = 0
) -> np.ndarray:
    """The walks that `embed` trains on, as positions in `graph.nodes`; -1 after a dead end."""
    check_graph(graph)
    params = Params(walks_per_node=walks_per_node, walk_length=walk_length, seed=seed)
    walker = Walker(graph, params)
    if walker.total * walker.length > MAX_SAMPLED_STEPS:
        raise InputError(
            f"These walks have {walker.total * walker.length:,} steps, and at most "
            f"{MAX_SAMPLED_STEPS:,} are held at once. Lower walks_per_node or walk_length."
        )
    nodes = np.empty((walker.total, walker.length), np.int32)
    for start in range(0, walker.total, 4096):
        nodes[start : start + 4096] = walker.between(start, start + 4096).nodes
    return nodes


def transition_matrix(edges: sparse.csr_array) -> sparse.csr_array:
    """The chance of each step. The row of a dead end is empty."""
    chances = _normalise_rows(edges.indptr, edges.data.astype(np.float64))
    return sparse.csr_array((chances, edges.indices, edges.indptr), shape=edges.shape)


def _pieces(sequences: np.ndarray) -> np.ndarray:
    """The start and length of each observed walk; one longer than any sampled walk is cut up."""
    longest = RANGES["walk_length"][1]
    ends = np.flatnonzero(sequences < 0)
    starts = np.r_[0, ends[:-1] + 1]
    counts = -((starts - ends) // longest)
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    firsts = np.repeat(starts, counts) + within * longest
    return np.column_stack([firsts, np.minimum(np.repeat(ends, counts) - firsts, longest)])


@inlined
def _mix(key: np.uint64, counter: int) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014): the `counter`-th random number of `key`."""
    z = key + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _uniform(key: np.uint64, position: int, stream: int) -> float:
    return np.int64(_mix(key, 3 * position + stream) >> np.uint64(16)) * 2.0**-48


@compiled
def _keys(seed: int, passes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    keys = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        keys[i] = _mix(_mix(_mix(np.uint64(0), seed), passes[i]), starts[i])
    return keys


@compiled
def _radii(keys: np.ndarray, length: int, window: int) -> np.ndarray:
    radii = np.empty((len(keys), length), np.int32)
    for i in range(len(keys)):
        for j in range(length):
            radii[i, j] = 1 + int(_uniform(keys[i], j, RADIUS) * window)
    return radii


@compiled
def draw_noise(keys: np.ndarray, count: int, table: np.ndarray) -> np.ndarray:
    """`count` draws from `table` for each walk."""
    noise = np.empty((len(keys), count), np.int32)
    for i in range(len(keys)):
        for j in range(count):
            noise[i, j] = table[int(_uniform(keys[i], j, NOISE) * len(table))]
    return noise


@compiled
def _walk(
    nodes: np.ndarray,
    keys: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    cumulative: np.ndarray,
) -> None:
    """Continue each row of `nodes` from its first entry."""
    for batch in range(0, len(nodes), 32):  # walks step together, so their cache misses overlap
        for j in range(1, nodes.shape[1]):
            for i in range(batch, min(batch + 32, len(nodes))):
                node = nodes[i, j - 1]
                if node < 0 or indptr[node] == indptr[node + 1]:
                    continue
                low, high = np.int64(indptr[node]), np.int64(indptr[node + 1])
                draw = _uniform(keys[i], j, STEP)
                if len(cumulative) == 0:
                    low += int(draw * (high - low))
                else:
                    while high - low > 1:
                        middle = (low + high) // 2
                        low, high = (
                            (low, middle) if draw < cumulative[middle - 1] else (middle, high)
                        )
                nodes[i, j] = indices[low]


@compiled
def _normalise_rows(indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    for row in range(len(indptr) - 1):
        largest = total = 0.0
        for edge in range(indptr[row], indptr[row + 1]):
            largest = max(largest, weights[edge])
        for edge in range(indptr[row], indptr[row + 1]):
            total += weights[edge] / largest  # the plain sum could overflow
        for edge in range(indptr[row], indptr[row + 1]):
            weights[edge] = weights[edge] / largest / total
    return weights


@compiled
def _sum_within_rows(indptr: np.ndarray, chances: np.ndarray) -> np.ndarray:
    sums = chances.copy()
    for row in range(len(indptr) - 1):
        for edge in range(indptr[row] + 1, indptr[row + 1]):
            sums[edge] += sums[edge - 1]
    return sums
