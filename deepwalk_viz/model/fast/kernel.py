"""The paper's Algorithm 2, compiled. It is tested against `skip_gram` in ../deepwalk.py.

Each node c in a window predicts the node at the window's centre, through the yes-or-no
classifiers on that node's path in the tree. For each classifier Ψ, with right answer y:

    g = α (y - σ(Φ(c) · Ψ))        Φ(c) += g Ψ        Ψ += g Φ(c)

Φ and Ψ are rows of one flat float32 table. A row is padded with zeros to `width` floats, starts
on a cache line, and is addressed by its offset, which is its number times `width`.

    row   0 ........... n-1   n .................. 2n-1   2n ...................
        | Φ, one for a node | Ψ, one for a classifier   | workers' copies, if any |

The unit of work is a window's nodes against a tile of four classifiers, which stay in registers.

                 the centre's path:   Ψ Ψ Ψ Ψ   Ψ Ψ Ψ Ψ   Ψ Ψ   | the top of the tree
    the window's nodes:   Φ(c₁)       g g g g   g g g g   g g   |
                          Φ(c₂)       g g g g   g g g g   g g   |   see `_train_top`
                          Φ(c₃)       g g g g   g g g g   g g   |
                                      `_step`   `_step`   `_step`

No pair is skipped, but equal work is done once. A node that a window holds twice is scored once
and counts double. All paths share the eight classifiers at the top of the tree, so a node's pairs
with those are counted over all its windows and trained in one step.

Indices are cast to unsigned with `u`, which spares Numba's check for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u

from deepwalk_viz.model.compiled import inlined, kernel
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
TOP = 2 * TILE  # classifiers at the top of the tree
COUNTS = 2 * TOP  # how many pairs reach each of those, then how many should answer yes
STRIDE = 32  # a row's width is a multiple of this
LINE = 16  # floats in a cache line
MAX_DEPTH = 64  # a Huffman path any longer would need counts 10^13 times apart
MAX_PAIRS = 24  # more than this are taken in several steps, since one long step would overshoot
MAX_STEP = 1.21  # likewise for α times the pairs, which matters only at a high learning rate
SATURATED = 6.0  # as in word2vec, a classifier this sure is left alone
AHEAD = 11  # a node's row is prefetched this many positions before it is the centre


class Layout(NamedTuple):
    """Where each row lies in the table, and what is above it in the tree."""

    offset: np.ndarray
    link: np.ndarray  # 2 * parent + turn; or, just below the top, ~(a row of `top_paths`)
    repeats: np.ndarray  # how often the current window holds the node; zero between windows


class Scratch(NamedTuple):
    """One worker's working space."""

    width: int
    top: np.ndarray  # offsets of the top's classifiers; empty if they are trained like the rest
    top_paths: np.ndarray  # COUNTS numbers for each path through the top
    # For the current walk:
    starts: np.ndarray  # where each position's path starts in the next three
    psis: np.ndarray  # the offset of each classifier
    answers: np.ndarray  # its right answer
    weights: np.ndarray  # 1, or a noise node's share
    top_path: np.ndarray  # each position's row of `top_paths`
    top_counts: np.ndarray  # each position's COUNTS, over all the centres that it predicts
    # For the current window:
    nodes: np.ndarray  # its distinct nodes
    phis: np.ndarray  # and their offsets
    pairs: np.ndarray  # nodes x TILE: how many pairs each score stands for
    yeses: np.ndarray  # nodes x TILE: at the top, how many of them should answer yes
    g: np.ndarray  # nodes x TILE: the scores, and then the gradients


def make_scratch(width: int, walk_length: int, top: np.ndarray, top_paths: np.ndarray) -> Scratch:
    def array(size: int, kind: Any = np.float32) -> np.ndarray:
        return np.zeros(size + 64, kind)  # vector loads and stores may run past the end

    return Scratch(
        width=width,
        top=top,
        top_paths=top_paths.ravel(),
        starts=array(walk_length, np.uint64),
        psis=array(walk_length * MAX_DEPTH, np.int64),
        answers=array(walk_length * MAX_DEPTH),
        weights=array(walk_length * MAX_DEPTH),
        top_path=array(walk_length, np.int64),
        top_counts=array(walk_length * COUNTS),
        nodes=array(MAX_PAIRS, np.uint32),
        phis=array(MAX_PAIRS, np.int64),
        pairs=array(MAX_PAIRS * TILE),
        yeses=array(MAX_PAIRS * TILE),
        g=array(MAX_PAIRS * TILE),
    )


@kernel
def train_walks(
    table: np.ndarray,
    layout: Layout,
    nodes: np.ndarray,  # the walks, end to end; -1 after a dead end
    radii: np.ndarray,  # the window's radius at each of those positions
    bounds: np.ndarray,  # where each walk starts, and the last one ends
    noise: np.ndarray,  # positions x any number of classifiers that should say no
    rates: np.ndarray,  # α for each walk
    first: int,  # only positions `first` to `last` of each walk are trained on
    last: int,
    s: Scratch,
) -> None:
    for i in range(len(bounds) - 1):
        start, alpha = bounds[i], rates[i]
        max_pairs = max(1, min(MAX_PAIRS, int(MAX_STEP / alpha)))
        walk = nodes[start : bounds[i + 1]]
        length = _list_paths(layout, walk, noise[start:], s)
        if len(s.top):
            _count_top(radii[start:], length, s)
        for centre in range(first, min(last, length)):
            for k in range(0, s.width, LINE):
                prefetch(table, layout.offset[u(walk[min(centre + AHEAD, length - 1)])] + k)
            low, end = _window(centre, radii[start + centre], length)
            for piece in range(low, end, max_pairs):
                count = _list_nodes(layout, walk, piece, centre, min(piece + max_pairs, end), s)
                if count:
                    _predict_centre(table, centre, count, alpha, s)
            if len(s.top) and centre % 2 == 0:
                for c in range(2):  # past the walk's end the counts are zero
                    s.phis[c] = layout.offset[walk[min(centre + c, length - 1)]]
                _train_top(table, centre, alpha, max_pairs, s)


@inlined
def _window(centre: int, radius: int, length: int) -> tuple[int, int]:
    return max(0, centre - radius), min(length, centre + radius + 1)


@inlined
def _list_paths(layout: Layout, walk: np.ndarray, noise: np.ndarray, s: Scratch) -> int:
    """Write out the walk's paths, up to the top, end to end. Returns the walk's length."""
    count = u(0)
    for position in range(len(walk)):
        if walk[position] < 0:
            return position
        link = layout.link[u(walk[position])]
        while link >= 0:
            parent = u(link >> 1)
            s.psis[count], s.answers[count], s.weights[count] = layout.offset[parent], link & 1, 1
            link, count = layout.link[parent], count + u(1)
        for row in noise[position]:
            s.psis[count], s.answers[count], s.weights[count] = layout.offset[u(row)], 0, 0
            at = s.starts[position]
            while s.psis[at] != s.psis[count]:  # a tile must not hold a row twice
                at += u(1)
            s.weights[at] += 1 / noise.shape[1]  # together they weigh as one
            count += u(at == count)
        s.top_path[position], s.starts[position + 1] = ~link, count
    return len(walk)


@inlined
def _count_top(radii: np.ndarray, length: int, s: Scratch) -> None:
    """For each position, add up the paths through the top of the centres that it predicts."""
    for k in range(0, COUNTS * (length + 1), LANES):
        store(s.top_counts, k, 0)
    for centre in range(length):
        low, end = _window(centre, radii[centre], length)
        for k in range(0, COUNTS, LANES):
            path = load(s.top_paths, s.top_path[centre] * COUNTS + k)
            for edge, sign in ((low, 1), (centre, -1), (centre + 1, 1), (end, -1)):
                at = edge * COUNTS + k
                store(s.top_counts, at, fma(path, sign, load(s.top_counts, at)))
    for k in range(COUNTS, COUNTS * (length + 1), LANES):  # from differences to sums
        store(s.top_counts, k, load(s.top_counts, k) + load(s.top_counts, k - COUNTS))


@inlined
def _list_nodes(
    layout: Layout, walk: np.ndarray, low: int, centre: int, end: int, s: Scratch
) -> Any:
    """List the distinct nodes at positions `low` to `end`, but for the centre. Returns how many."""
    count = u(0)
    for position in range(u(low), u(end)):  # with no branch, which would be mispredicted
        node, counts = u(walk[position]), position != u(centre)
        before = layout.repeats[node]
        layout.repeats[node], s.nodes[count] = before + counts, node
        count += u(counts & (before == 0))
    for c in range(count):
        node = s.nodes[c]
        store(s.pairs, c * u(TILE), layout.repeats[node])
        s.phis[c], layout.repeats[node] = layout.offset[node], 0
    s.phis[count] = s.phis[0]  # nodes are scored in twos
    return count


@inlined
def _predict_centre(table: np.ndarray, centre: int, count: Any, alpha: float, s: Scratch) -> None:
    """Train the listed nodes on the centre's path, below the top."""
    end = s.starts[centre + 1]
    for p in range(s.starts[centre], end, u(TILE)):
        psis = _tile(s.psis, p)
        # A tuple's length is known to the compiler, which unrolls a step for each.
        if end - p >= 4:
            _step_on_path(table, psis, p, count, alpha, s)
        elif end - p == 3:
            _step_on_path(table, psis[:3], p, count, alpha, s)
        elif end - p == 2:
            _step_on_path(table, psis[:2], p, count, alpha, s)
        else:
            _step_on_path(table, psis[:1], p, count, alpha, s)


@inlined
def _step_on_path(
    table: np.ndarray, psis: tuple[int, ...], p: Any, count: Any, alpha: float, s: Scratch
) -> None:
    answers, weights = load_four(s.answers, p), load_four(s.weights, p)
    _step(table, psis, count, s.pairs, answers, weights, alpha, upcoming=p + u(TILE), s=s)


@inlined
def _train_top(table: np.ndarray, first: int, alpha: float, max_pairs: int, s: Scratch) -> None:
    """Train the two listed nodes, which stand at `first` and after it, on the top of the tree."""
    pairs = s.top_counts[first * COUNTS] + s.top_counts[(first + 1) * COUNTS]  # at the root
    pieces = 1 + int(pairs) // (2 * max_pairs)
    for _ in range(pieces):
        for p in range(0, TOP, TILE):
            for c in range(2):
                at = (first + c) * COUNTS + p
                store(s.pairs, c * TILE, load_four(s.top_counts, at))
                store(s.yeses, c * TILE, load_four(s.top_counts, at + TOP))
            _step(
                table,
                psis=_tile(s.top, u(p)),
                count=u(2),
                yeses=s.yeses,
                answers=splat(1),
                weights=splat(1),
                alpha=alpha / pieces,
                upcoming=s.starts[first + 1],
                s=s,
            )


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

    # Ψ is updated after each node. Summing all the changes first is quicker, but lowers F1.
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
