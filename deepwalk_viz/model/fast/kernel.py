"""Skip-gram SGD: the paper's Algorithm 2.

As in word2vec, each node c in a window predicts the node at its centre, through the yes-or-no
questions of the classifiers on that node's path. For each classifier Ψ, with answer y:

    g = α (y - σ(Φ(c) · Ψ))        Φ(c) += g Ψ        Ψ += g Φ(c)

No pair is skipped, but equal work is done once. A node that a window holds twice is scored once
and counts double. And every path starts among the same few classifiers at the top of the tree,
its crown, so a node's questions to those are added up over all its windows and asked together.

Φ and Ψ are rows of one flat float32 table, and are addressed by their offsets in it. Indices are
unsigned, which spares Numba's check for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy import uint64 as u

from deepwalk_viz.model.fast.simd import (
    LANES,
    fma,
    load,
    load_four,
    prefetch,
    registers,
    splat,
    store,
    totals,
    where_less,
)

TILE = 4  # classifiers that stay in registers while the window's nodes pass by
CROWN = 2 * TILE
TALLY = 2 * CROWN  # for each classifier in the crown: pairs that ask it, and how many expect yes
STRIDE = 32  # a row's width is a multiple of this
LINE = 16  # floats in a cache line
MAX_DEPTH = 64  # a Huffman path any longer would need counts 10^13 times apart
MAX_PAIRS = 24  # more than this are taken in several steps, since one long step would overshoot
SATURATED = 6.0  # as in word2vec, a classifier this sure is left alone
AHEAD = 11  # a node's row is fetched this many positions early, just before a usual window has it

# Without Numba's runtime there is no reference counting in the loops, and no allocation.
_BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
kernel = njit(cache=True, nogil=True, **_BARE)
inlined = njit(forceinline=True, **_BARE)


class Rows(NamedTuple):
    offset: np.ndarray
    link: np.ndarray  # 2 * parent + turn; or where the path ends, ~(a row of `Scratch.ways_in`)
    repeats: np.ndarray  # zero between windows


class Scratch(NamedTuple):
    """One worker's working space."""

    width: int
    crown: np.ndarray  # offsets of the crown's classifiers; empty if there is none
    ways_in: np.ndarray  # a tally for each way through the crown
    starts: np.ndarray  # where each position's path starts in the next three
    psis: np.ndarray
    answers: np.ndarray
    weights: np.ndarray
    ways: np.ndarray  # each position's way through the crown
    tallies: np.ndarray  # each position's questions to the crown
    nodes: np.ndarray  # a window's distinct nodes
    phis: np.ndarray  # and their offsets
    pairs: np.ndarray  # nodes x TILE
    yeses: np.ndarray  # nodes x TILE
    g: np.ndarray  # nodes x TILE


def make_scratch(width: int, walk_length: int, crown: np.ndarray, ways_in: np.ndarray) -> Scratch:
    def array(size: int, kind: Any = np.float32) -> np.ndarray:
        return np.zeros(size + 64, kind)  # vectors run past the end, and must not meet a neighbour

    paths, block = walk_length * MAX_DEPTH, MAX_PAIRS * TILE
    return Scratch(
        width,
        crown,
        ways_in.ravel(),
        array(walk_length, np.uint64),
        array(paths, np.int64),
        array(paths),
        array(paths),
        array(walk_length, np.int64),
        array(walk_length * TALLY),
        array(MAX_PAIRS, np.uint32),
        array(MAX_PAIRS, np.int64),
        array(block),
        array(block),
        array(block),
    )


@kernel
def train_walks(
    table: np.ndarray,
    rows: Rows,
    walks: np.ndarray,  # walks x t
    radii: np.ndarray,  # walks x t
    noise: np.ndarray,  # walks x t x any number of classifiers that should say no
    rates: np.ndarray,  # α for each walk
    first: int,  # only positions `first` to `last` of each walk are trained on
    last: int,
    s: Scratch,
) -> None:
    for i in range(len(walks)):
        walk, alpha = walks[i], rates[i]
        length = _list_paths(rows, walk, noise[i], s)
        if len(s.crown):
            _tally_crown(radii[i], length, s)
        for centre in range(first, min(last, length)):
            for k in range(0, s.width, LINE):
                prefetch(table, rows.offset[u(walk[min(centre + AHEAD, length - 1)])] + k)
            low, end = _window(centre, radii[i, centre], length)
            for piece in range(low, end, MAX_PAIRS):
                count = _list_nodes(rows, walk, piece, centre, min(piece + MAX_PAIRS, end), s)
                if count:
                    _predict_centre(table, centre, count, alpha, s)
            if len(s.crown) and centre % 2 == 0:
                for c in range(2):  # past the walk's end the tally is zero
                    s.phis[c] = rows.offset[walk[min(centre + c, length - 1)]]
                _ask_crown(table, centre, alpha, s)


@inlined
def _window(centre: int, radius: int, length: int) -> tuple[int, int]:
    return max(0, centre - radius), min(length, centre + radius + 1)


@inlined
def _list_paths(rows: Rows, walk: np.ndarray, noise: np.ndarray, s: Scratch) -> int:
    """Write out the walk's paths, up to the crown, end to end. Returns the walk's length."""
    count = u(0)
    for position in range(len(walk)):
        if walk[position] < 0:
            return position
        link = rows.link[u(walk[position])]
        while link >= 0:
            parent = u(link >> 1)
            s.psis[count], s.answers[count], s.weights[count] = rows.offset[parent], link & 1, 1
            link, count = rows.link[parent], count + u(1)
        for row in noise[position]:
            s.psis[count], s.answers[count], s.weights[count] = rows.offset[u(row)], 0, 0
            at = s.starts[position]
            while s.psis[at] != s.psis[count]:  # a tile must not hold a row twice
                at += u(1)
            s.weights[at] += 1 / noise.shape[1]  # together they weigh as one
            count += u(at == count)
        s.ways[position], s.starts[position + 1] = ~link, count
    return len(walk)


@inlined
def _tally_crown(radii: np.ndarray, length: int, s: Scratch) -> None:
    """For each position, add up the ways through the crown of the centres that it predicts."""
    for k in range(0, TALLY * (length + 1), LANES):
        store(s.tallies, k, 0)
    for centre in range(length):
        low, end = _window(centre, radii[centre], length)
        for k in range(0, TALLY, LANES):
            way = load(s.ways_in, s.ways[centre] * TALLY + k)
            for edge, sign in ((low, 1), (centre, -1), (centre + 1, 1), (end, -1)):
                at = edge * TALLY + k
                store(s.tallies, at, fma(way, sign, load(s.tallies, at)))
    for k in range(TALLY, TALLY * (length + 1), LANES):  # from differences to sums
        store(s.tallies, k, load(s.tallies, k) + load(s.tallies, k - TALLY))


@inlined
def _list_nodes(rows: Rows, walk: np.ndarray, low: int, centre: int, end: int, s: Scratch) -> Any:
    """List the distinct nodes at positions `low` to `end`, but for the centre. Returns how many."""
    count = u(0)
    for position in range(u(low), u(end)):  # with no branch, which would be mispredicted
        node, counts = u(walk[position]), position != u(centre)
        before = rows.repeats[node]
        rows.repeats[node], s.nodes[count] = before + counts, node
        count += u(counts & (before == 0))
    for c in range(count):
        node = s.nodes[c]
        store(s.pairs, c * u(TILE), rows.repeats[node])
        s.phis[c], rows.repeats[node] = rows.offset[node], 0
    s.phis[count] = s.phis[0]  # nodes are scored in twos
    return count


@inlined
def _predict_centre(table: np.ndarray, centre: int, count: Any, alpha: float, s: Scratch) -> None:
    """Train the listed nodes on the centre's path, below the crown."""
    end = s.starts[centre + 1]
    for p in range(s.starts[centre], end, u(TILE)):
        psis, answers, weights = _tile(s.psis, p), load_four(s.answers, p), load_four(s.weights, p)
        task = count, s.pairs, answers, weights, alpha, p + u(TILE), s
        # A tuple's length is known to the compiler, which unrolls a step for each.
        if end - p >= 4:
            _step(table, psis, *task)
        elif end - p == 3:
            _step(table, psis[:3], *task)
        elif end - p == 2:
            _step(table, psis[:2], *task)
        else:
            _step(table, psis[:1], *task)


@inlined
def _ask_crown(table: np.ndarray, first: int, alpha: float, s: Scratch) -> None:
    """Train the two listed nodes, which stand at `first` and after it, on the crown."""
    asked = s.tallies[first * TALLY] + s.tallies[(first + 1) * TALLY]  # all pairs ask the root
    pieces = 1 + int(asked) // (2 * MAX_PAIRS)
    task = u(2), s.yeses, splat(1), splat(1), alpha / pieces, s.starts[first + 1], s
    for _ in range(pieces):
        for p in range(0, CROWN, TILE):
            for c in range(2):
                store(s.pairs, c * TILE, load_four(s.tallies, (first + c) * TALLY + p))
                store(s.yeses, c * TILE, load_four(s.tallies, (first + c) * TALLY + CROWN + p))
            _step(table, _tile(s.crown, u(p)), *task)


@inlined
def _tile(offsets: np.ndarray, p: Any) -> tuple[int, ...]:
    return offsets[p], offsets[p + u(1)], offsets[p + u(2)], offsets[p + u(3)]


@inlined
def _step(
    table: np.ndarray,
    psis: tuple[int, ...],  # up to TILE classifiers
    count: Any,  # how many nodes are listed
    yeses: np.ndarray,  # times `answers`: how many of each node's pairs expect yes
    answers: Any,
    weights: Any,
    alpha: float,
    upcoming: Any,  # the next tile, to fetch meanwhile
    s: Scratch,
) -> None:
    """One SGD step for every listed node and every classifier of a tile."""
    for c in range(u(0), count, u(2)):  # Φ(c) · Ψ
        sums = registers()
        for stretch in range(0, s.width, STRIDE):
            for lane in range(0, STRIDE, LANES):
                k = stretch + lane
                a, b = load(table, s.phis[c] + k), load(table, s.phis[c + u(1)] + k)
                for j in range(len(psis)):
                    psi = load(table, psis[j] + k)
                    sums[j], sums[TILE + j] = fma(a, psi, sums[j]), fma(b, psi, sums[TILE + j])
        store(s.g, c * u(TILE), totals(sums))

    for at in range(u(0), count * u(TILE), u(LANES)):  # g = α (y - σ), over all the pairs
        score = load(s.g, at)
        error = load(yeses, at) * answers - load(s.pairs, at) * weights * _sigmoid(score)
        store(s.g, at, where_less(score * score, SATURATED**2, error * alpha))

    # Each node meets Ψ as the node before left it. Adding up changes to a stale Ψ costs F1.
    for k in range(0, s.width, 2 * LANES):
        psi = registers()
        for j in range(len(psis)):
            for line in range(0, 2 * LANES, LINE):
                prefetch(table, s.psis[upcoming + u(j)] + k + line)
            psi[j], psi[TILE + j] = load(table, psis[j] + k), load(table, psis[j] + k + LANES)
        for c in range(count):
            phi = s.phis[c] + k
            a = new_a = load(table, phi)
            b = new_b = load(table, phi + LANES)
            for j in range(len(psis)):
                g = splat(s.g[c * u(TILE) + u(j)])
                new_a, new_b = fma(g, psi[j], new_a), fma(g, psi[TILE + j], new_b)  # Φ(c) += g Ψ
                psi[j], psi[TILE + j] = fma(g, a, psi[j]), fma(g, b, psi[TILE + j])  # Ψ += g Φ(c)
            store(table, phi, new_a)
            store(table, phi + LANES, new_b)
        for j in range(len(psis)):
            store(table, psis[j] + k, psi[j])
            store(table, psis[j] + k + LANES, psi[TILE + j])


@inlined
def _sigmoid(score: Any) -> Any:
    """σ from a Padé approximant of tanh, within 0.0003 short of saturation."""
    square = score * score
    above = fma(square + 420, square, 15120) * score
    below = fma(fma(square, 60, 6720), square, 60480)
    return above / below + 0.5
