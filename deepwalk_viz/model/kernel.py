"""Skip-gram SGD: the paper's Algorithm 2, one window at a time.

The centre's vector Φ(v) predicts each node in its window, as a series of yes-or-no questions to
classifiers Ψ. The paths of one window overlap, always at the root, so each classifier is asked
once and its error is weighed by how many of the window's pairs pass through it.

Φ and Ψ are rows of one flat float32 table. Kernels address a row by its offset in that table.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from deepwalk_viz.model.simd import (
    LANES,
    TILE,
    fma,
    load,
    prefetch,
    registers,
    splat,
    store,
    store_sums,
    where_less,
)

MAX_DEPTH = 64  # a Huffman path any longer would need counts 10^13 times apart
MAX_PAIRS = 24  # a wider window takes several steps, since one long step would overshoot
GROUP = 16  # classifiers scored and then updated while their rows are in the first-level cache
SATURATED = 6.0  # as in word2vec, a classifier this sure is left alone
YES = 1 << 16  # a tally holds two counts: pairs in its low half, and "yes" answers above

# Without Numba's runtime there is no reference counting in the loops, and no allocation.
kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
inlined = njit(error_model="numpy", _nrt=False, forceinline=True)


class Rows(NamedTuple):
    """The rows that some walks touch, under the numbers that those walks use."""

    offset: np.ndarray  # where the row starts in the table
    parent: np.ndarray
    turn: np.ndarray
    tally: np.ndarray  # zero between windows


class Scratch(NamedTuple):
    """One worker's working space."""

    starts: np.ndarray  # where each position's questions start in the next two
    asked: np.ndarray  # the classifier of each question along the walk
    answers: np.ndarray  # its right answer, as a tally
    distinct: np.ndarray  # the classifiers of one window
    offsets: np.ndarray  # their rows
    pairs: np.ndarray  # how many of the window's pairs ask each
    yeses: np.ndarray  # how many of those should hear "yes"
    steps: np.ndarray  # scores of a group, then its step sizes
    change: np.ndarray  # ΔΦ(v)
    padding: np.ndarray  # offsets of TILE zero rows, to fill up the last tile


def make_scratch(walk_length: int, width: int, padding: np.ndarray) -> Scratch:
    in_walk, in_window = walk_length * MAX_DEPTH, MAX_PAIRS * MAX_DEPTH + 3 * GROUP
    return Scratch(
        np.zeros(walk_length + 1, np.uint32),
        *np.zeros((2, in_walk), np.uint32),
        np.zeros(in_window, np.uint32),
        np.zeros(in_window, np.int64),
        *np.zeros((2, in_window), np.float32),
        np.zeros(GROUP, np.float32),
        np.zeros(width, np.float32),
        padding,
    )


@kernel
def train_walks(
    table: np.ndarray,
    rows: Rows,
    walks: np.ndarray,  # walks x t
    radii: np.ndarray,  # walks x t; a position with radius 0 is passed over
    noise: np.ndarray,  # walks x t x noise classifiers, which should say no
    rates: np.ndarray,  # α for each walk
    scratch: Scratch,
) -> None:
    for i in range(len(walks)):
        length = _list_questions(rows, walks[i], noise[i], scratch)
        for centre in range(length):
            radius = radii[i, centre]
            if radius == 0:
                continue
            low, end = max(0, centre - radius), min(length, centre + radius + 1)
            while low < end:
                high = min(low + MAX_PAIRS, end)
                count = _tally_window(rows, low, centre, high, scratch)
                _descend(table, rows.offset[walks[i, centre]], count, rates[i], scratch)
                low = high


@inlined
def _list_questions(rows: Rows, walk: np.ndarray, noise: np.ndarray, scratch: Scratch) -> int:
    """Write out the path of each node in a walk, end to end. Returns the walk's length."""
    count = 0
    for position in range(len(walk)):
        row = walk[position]
        if row < 0:
            return position
        while rows.parent[row] >= 0:
            scratch.answers[count] = 1 + YES * rows.turn[row]
            scratch.asked[count] = row = rows.parent[row]
            count += 1
        for k in range(noise.shape[1]):
            scratch.asked[count], scratch.answers[count] = noise[position, k], 1
            count += 1
        scratch.starts[position + 1] = count
    return len(walk)


@inlined
def _tally_window(rows: Rows, low: int, centre: int, high: int, scratch: Scratch) -> int:
    """Count the questions of positions low to high, but for the centre, by classifier."""
    count = np.uint64(0)
    for first, last in ((low, min(centre, high)), (max(centre + 1, low), high)):
        for question in range(np.uint64(scratch.starts[first]), np.uint64(scratch.starts[last])):
            row = scratch.asked[question]
            tally = rows.tally[row]
            rows.tally[row] = tally + scratch.answers[question]
            scratch.distinct[count] = row
            count += np.uint64(tally == 0)  # a branch here would often be mispredicted
    for i in range(count):
        row = scratch.distinct[i]
        tally, rows.tally[row] = rows.tally[row], 0
        scratch.offsets[i] = rows.offset[row]
        scratch.pairs[i], scratch.yeses[i] = np.int32(tally & (YES - 1)), np.int32(tally >> 16)
    for k in range(np.uint64(2 * GROUP)):
        scratch.offsets[count + k] = scratch.padding[k % np.uint64(TILE)]
        scratch.pairs[count + k] = scratch.yeses[count + k] = 0
    return np.int64(count)


@inlined
def _descend(table: np.ndarray, phi: int, count: int, alpha: float, scratch: Scratch) -> None:
    """One step down the gradient of -Σ log Pr(u | Φ(v)), over the u in a window."""
    steps, change, offsets = scratch.steps, scratch.change, scratch.offsets
    for group in range(0, count, GROUP):
        size = min(GROUP, count - group)
        for i in range(0, size, TILE):
            _score(table, phi, _tile(offsets, group + i), len(change), steps, i)
        for i in range(0, size, LANES):
            score = load(steps, i)  # Φ(v) · Ψ
            error = load(scratch.yeses, group + i) - load(scratch.pairs, group + i) * _sigmoid(score)
            store(steps, i, where_less(score * score, SATURATED**2, error * alpha))
        for i in range(0, size, TILE):
            _update(table, phi, _tile(offsets, group + i), _tile(offsets, group + i + GROUP), steps, i, change)
    for k in range(0, len(change), LANES):
        store(table, phi + k, load(table, phi + k) + load(change, k))
        store(change, k, 0)


@inlined
def _tile(offsets: np.ndarray, first: int):
    i = np.uint64(first)
    u = np.uint64
    return offsets[i], offsets[i+u(1)], offsets[i+u(2)], offsets[i+u(3)], offsets[i+u(4)], offsets[i+u(5)], offsets[i+u(6)], offsets[i+u(7)]


@inlined
def _score(table, phi, psis, width, scores, first):
    sums = registers()
    for k in range(0, width, LANES):
        x = load(table, phi + k)
        for j in range(TILE):
            sums[j] = fma(x, load(table, psis[j] + k), sums[j])
    store_sums(scores, first, sums)


@inlined
def _update(table, phi, psis, upcoming, steps, first, change):
    g = registers()
    for j in range(TILE):
        g[j] = splat(steps[np.uint64(first + j)])
    for k in range(0, len(change), LANES):
        x, total = load(table, phi + k), load(change, k)
        for j in range(TILE):
            psi = load(table, psis[j] + k)
            total = fma(g[j], psi, total)
            store(table, psis[j] + k, fma(g[j], x, psi))
        store(change, k, total)


@inlined
def _sigmoid(score):
    """σ from a Padé approximant of tanh, within 0.0003 short of saturation."""
    square = score * score
    above = fma(square + 420, square, 15120) * score
    below = fma(fma(square, 60, 6720), square, 60480)
    return above / below + 0.5
