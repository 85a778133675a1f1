"""The compiled loops behind ../walks.py: steps, window radii and noise nodes.

No generator keeps state. Each random number is a hash of a walk's key and a position in the walk,
so any walk can be made again, alone and on any thread.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u

from deepwalk_viz.model.compiled import compiled, inlined, kernel

STEP, RADIUS, NOISE = 0, 1, 2  # independent random streams within a walk
NOISE_CYCLE, NOISE_USES = 10, 4  # see `draw_noise`
BATCH = 32  # walks that step together, so that their cache misses overlap


class Steps(NamedTuple):
    """A graph's edges as the compiled walks read them."""

    indptr: np.ndarray
    indices: np.ndarray  # sorted within each node
    cumulative: np.ndarray  # the running sum of each node's chances; empty without weights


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
def walk_keys(seed: int, passes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    keys = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        keys[i] = _mix(_mix(_mix(np.uint64(0), seed), passes[i]), starts[i])
    return keys


@compiled
def draw_radii(keys: np.ndarray, bounds: np.ndarray, window: int) -> np.ndarray:
    radii = np.empty(bounds[-1], np.int32)
    for i in range(len(keys)):
        for j in range(bounds[i + 1] - bounds[i]):
            radii[u(bounds[i] + j)] = 1 + int(_uniform(keys[i], j, RADIUS) * window)
    return radii


@compiled
def draw_noise(keys: np.ndarray, bounds: np.ndarray, count: int, table: np.ndarray) -> np.ndarray:
    """`count` draws from `table` for each position.

    A fresh noise node is a fetch from main memory. So each is used NOISE_USES times, NOISE_CYCLE
    positions apart, where the windows hold other nodes.
    """
    noise = np.empty((bounds[-1], count), np.int32)
    for i in range(len(keys) if count else 0):
        for j in range(bounds[i + 1] - bounds[i]):
            at, fresh = bounds[i] + j, j % (NOISE_CYCLE * NOISE_USES) < NOISE_CYCLE
            for k in range(count):
                if fresh:
                    noise[at, k] = table[int(_uniform(keys[i], j * count + k, NOISE) * len(table))]
                else:
                    noise[at, k] = noise[at - NOISE_CYCLE, k]
    return noise


@kernel
def walk(nodes: np.ndarray, keys: np.ndarray, steps: Steps) -> None:
    """Continue each row of `nodes` from its first entry."""
    for batch in range(0, len(nodes), BATCH):
        for j in range(1, nodes.shape[1]):
            for i in range(batch, min(batch + BATCH, len(nodes))):
                node = nodes[i, j - 1]
                if node >= 0 and _degree(steps, node):
                    nodes[i, j] = _neighbour(steps, node, _uniform(keys[i], j, STEP))


@kernel
def walk_biased(
    nodes: np.ndarray, keys: np.ndarray, steps: Steps, back: float, out: float, symmetric: bool
) -> None:
    """The same by node2vec's rule, where a step `back` weighs 1/p and a step `out` 1/q."""
    for batch in range(0, len(nodes), BATCH):
        for j in range(1, nodes.shape[1]):
            for i in range(batch, min(batch + BATCH, len(nodes))):
                node = nodes[i, j - 1]
                if node < 0 or _degree(steps, node) == 0:
                    continue
                if j == 1 or _degree(steps, node) == 1:
                    nodes[i, j] = _neighbour(steps, node, _uniform(keys[i], j, STEP))
                else:
                    key, previous = _mix(keys[i], 3 * j + STEP), nodes[i, j - 2]
                    nodes[i, j] = _biased_step(steps, previous, node, key, back, out, symmetric)


@inlined
def _biased_step(
    steps: Steps, previous: int, node: int, key: np.uint64, back: float, out: float, symmetric: bool
) -> int:
    """Rejection sampling: propose an unbiased step, and keep it in proportion to its bias.

    As in KnightKing (Yang et al., SOSP 2019), what a step back weighs above `ceiling` is drawn
    apart, and a draw below `floor` needs no search for the edge.
    """
    floor, ceiling, excess = min(1.0, out), max(1.0, out), 0.0
    if back > ceiling:
        if symmetric and len(steps.cumulative) == 0:
            excess = (back - ceiling) / _degree(steps, node)
        else:
            way_back = _find_edge(steps, node, previous)
            excess = (back - ceiling) * _chance(steps, node, way_back) if way_back >= 0 else 0.0
    tries = 8 + _degree(steps, node)
    for attempt in range(tries):
        height = _uniform(key, attempt, 0) * (ceiling + excess)
        if height >= ceiling:
            return previous
        proposed = _neighbour(steps, node, _uniform(key, attempt, 1))
        if proposed != previous and height < floor:
            return proposed
        if height < _bias(steps, previous, proposed, back, out):
            return proposed

    # After so many rejections it is quicker to weigh every edge, which is just as exact.
    total, chosen = 0.0, previous
    for edge in range(steps.indptr[node], steps.indptr[node + 1]):
        weight = _chance(steps, node, edge) * _bias(steps, previous, steps.indices[edge], back, out)
        total += weight
        if _uniform(key, edge, 2) * total < weight:  # reservoir sampling
            chosen = steps.indices[edge]
    return chosen


@inlined
def _bias(steps: Steps, previous: int, proposed: int, back: float, out: float) -> float:
    if proposed == previous:
        return back
    return 1.0 if _find_edge(steps, previous, proposed) >= 0 else out


@inlined
def _degree(steps: Steps, node: int) -> int:
    return steps.indptr[u(node) + u(1)] - steps.indptr[u(node)]


@inlined
def _chance(steps: Steps, node: int, edge: int) -> float:
    if len(steps.cumulative) == 0:
        return 1 / _degree(steps, node)
    before = steps.cumulative[edge - 1] if edge > steps.indptr[node] else 0.0
    return steps.cumulative[edge] - before


@inlined
def _neighbour(steps: Steps, node: int, draw: float) -> int:
    """The neighbour that a uniform draw picks."""
    low, count = int(steps.indptr[u(node)]), _degree(steps, node)
    if len(steps.cumulative) == 0:
        return steps.indices[u(low + int(draw * count))]
    while count > 1:
        half = count >> 1
        low, count = low + half * (steps.cumulative[u(low + half - 1)] <= draw), count - half
    return steps.indices[u(low)]


@inlined
def _find_edge(steps: Steps, source: int, target: int) -> int:
    """The edge's place in `indices`, or -1, by binary search. `source` must have an edge."""
    low, count = int(steps.indptr[u(source)]), _degree(steps, source)
    while count > 1:
        half = count >> 1
        low, count = low + half * (steps.indices[u(low + half)] <= target), count - half
    return low if steps.indices[u(low)] == target else -1


@compiled
def note_first_visits(times: np.ndarray, nodes: np.ndarray, start: int) -> None:
    for time, node in enumerate(nodes):
        if node >= 0:
            times[node] = min(times[node], start + time)


@compiled
def normalise_rows(indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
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
def sum_within_rows(indptr: np.ndarray, chances: np.ndarray) -> np.ndarray:
    sums = chances.copy()
    for row in range(len(indptr) - 1):
        for edge in range(indptr[row] + 1, indptr[row + 1]):
            sums[edge] += sums[edge - 1]
    return sums
