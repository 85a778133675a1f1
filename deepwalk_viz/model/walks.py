"""Random walks, made on demand: any stretch of a run's walks can be had without the rest."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model.fast import sampling
from deepwalk_viz.params import RANGES, Params

MAX_SAMPLED_STEPS = 2**30  # 4 GB; only `sample_walks` holds all walks at once
TOUR_SHARE, TOUR_LENGTH = 5, 200  # `first_visits` walks so far from one node in so many
MIXING_STEPS = 40  # after this many steps, the share of visits is taken as steady
ROUGH_MIXING_STEPS = 8  # enough to draw noise nodes by


class PackedWalks(NamedTuple):
    """Walks end to end, so that one long walk does not pad all the others."""

    nodes: np.ndarray
    radii: np.ndarray
    bounds: np.ndarray  # where each walk starts, and the last one ends
    keys: np.ndarray


class Walks(NamedTuple):
    nodes: np.ndarray  # walks x t, int32; -1 after a dead end
    radii: np.ndarray  # walks x t, int32; the window's radius at each position, from 1 to w
    keys: np.ndarray  # one a walk; all its random numbers follow from this

    def packed(self) -> PackedWalks:
        bounds = self.nodes.shape[1] * np.arange(len(self.nodes) + 1)
        return PackedWalks(self.nodes.ravel(), self.radii.ravel(), bounds, self.keys)


class Walker:
    """The walks of one run: γ passes, each over the nodes in a new order."""

    def __init__(self, graph: Graph, params: Params) -> None:
        self.graph, self.params = graph, params
        self.length, self.per_pass = params.walk_length, len(graph)
        if graph.sequences is not None:
            self._pieces = _pieces(graph.sequences)
            self.length, self.per_pass = int(self._pieces[:, 1].max()), len(self._pieces)
        self.mean_length = self.length if graph.sequences is None else self._pieces[:, 1].mean()
        self.total = self.per_pass * params.walks_per_node
        self._chances = transition_matrix(graph.adjacency) if graph.weighted else None
        self._cumulative = np.empty(0)
        if self._chances is not None:
            self._cumulative = sampling.sum_within_rows(self._chances.indptr, self._chances.data)
        self._latest_order = (-1, np.empty(0, np.int64))

    def between(self, start: int, stop: int) -> Walks:
        """Walks number `start` up to `stop`, in the order in which they are trained on."""
        return self.walks(*self._passes_and_starts(start, stop))

    def packed(self, start: int, stop: int) -> PackedWalks:
        """The same walks as the trainer takes them."""
        if self.graph.sequences is None:
            return self.between(start, stop).packed()
        passes, starts = self._passes_and_starts(start, stop)
        (firsts, lengths), keys = (
            self._pieces[starts].T,
            sampling.walk_keys(self.params.seed, passes, starts),
        )
        bounds = np.r_[0, lengths.cumsum()]
        nodes = self.graph.sequences[np.arange(bounds[-1]) + (firsts - bounds[:-1]).repeat(lengths)]
        return PackedWalks(
            nodes.astype(np.int32),
            sampling.draw_radii(keys, bounds, self.params.window),
            bounds,
            keys,
        )

    def starting_at(self, row: int, limit: int | None = None) -> Walks:
        """The walks that start at one node, pass by pass."""
        passes = np.arange(self.params.walks_per_node)[:limit]
        if self.graph.sequences is None:
            return self.walks(passes, np.full(len(passes), row))
        starts = np.flatnonzero(self.graph.sequences[self._pieces[:, 0]] == row)[:limit]
        return self.walks(np.zeros_like(starts), starts)

    def walks(self, passes: np.ndarray, starts: np.ndarray) -> Walks:
        """The walk from each of `starts` in the matching pass."""
        keys = sampling.walk_keys(self.params.seed, passes, starts)
        bounds = self.length * np.arange(len(keys) + 1)
        radii = sampling.draw_radii(keys, bounds, self.params.window).reshape(-1, self.length)
        if self.graph.sequences is not None:
            firsts, lengths = self._pieces[starts].T[:, :, None]
            places = np.arange(self.length)
            observed = self.graph.sequences.take(firsts + places, mode="clip")
            return Walks(np.where(places < lengths, observed, -1).astype(np.int32), radii, keys)
        nodes = np.full((len(starts), self.length), -1, np.int32)
        nodes[:, 0] = starts
        edges = self.graph.adjacency
        steps = sampling.Steps(edges.indptr, edges.indices, self._cumulative)
        if self.params.p == self.params.q == 1:
            sampling.walk(nodes, keys, steps)
        else:
            symmetric = not self.graph.directed
            sampling.walk_biased(
                nodes, keys, steps, 1 / self.params.p, 1 / self.params.q, symmetric
            )
        return Walks(nodes, radii, keys)

    def visits(self, should_stop: ShouldStop = None) -> np.ndarray:
        """How often one pass is expected to visit each node; only roughly, if stopped.

        This leaves p and q out.
        """
        sequences = self.graph.sequences
        if sequences is not None:
            return np.bincount(sequences[sequences >= 0], minlength=len(self.graph)).astype(float)
        step = (
            transition_matrix(self.graph.adjacency) if self._chances is None else self._chances
        ).T
        mixing = ROUGH_MIXING_STEPS if self.params.objective == "negative" else MIXING_STEPS
        walkers = np.ones(len(self.graph))
        visits = walkers.copy()
        for _ in range(min(self.length, mixing) - 1):
            if should_stop and should_stop():
                break
            walkers = step @ walkers
            visits += walkers
        return visits + max(0, self.length - mixing) * (walkers + step @ walkers) / 2

    def first_visits(self, should_stop: ShouldStop = None) -> np.ndarray:
        """When some long walks first reach each node. Nodes with near times tend to lie near."""
        times = np.full(len(self.graph), np.iinfo(np.int64).max)
        if self.graph.sequences is not None:
            sampling.note_first_visits(times, self.packed(0, self.per_pass).nodes, 0)
            return times
        edges, order = self.graph.adjacency, self._order(0)
        count = len(order) // TOUR_SHARE + 1
        times[order] = count * TOUR_LENGTH + np.arange(len(order))  # for those never reached
        for start in range(0, count, 1024):
            if should_stop and should_stop():
                break
            starts = order[start : min(start + 1024, count)]
            nodes = np.full((len(starts), TOUR_LENGTH), -1, np.int32)
            nodes[:, 0], keys = (
                starts,
                sampling.walk_keys(self.params.seed, np.full_like(starts, -1), starts),
            )
            sampling.walk(
                nodes, keys, sampling.Steps(edges.indptr, edges.indices, self._cumulative)
            )
            sampling.note_first_visits(times, nodes.ravel(), start * TOUR_LENGTH)
        return times

    def _passes_and_starts(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        stop = min(stop, self.total)
        passes, starts = np.divmod(np.arange(start, stop), self.per_pass)
        for number in range(start // self.per_pass, -(-stop // self.per_pass)):
            part = slice(
                max(0, number * self.per_pass - start), (number + 1) * self.per_pass - start
            )
            starts[part] = self._order(number)[starts[part]]
        return passes, starts

    def _order(self, number: int) -> np.ndarray:
        latest, order = self._latest_order
        if latest != number:
            order = np.random.default_rng([self.params.seed, number]).permutation(self.per_pass)
            self._latest_order = number, order
        return order


def sample_walks(
    graph: Graph,
    walks_per_node: int = 10,
    walk_length: int = 40,
    seed: int = 0,
    *,
    p: float = 1.0,
    q: float = 1.0,
) -> np.ndarray:
    """The walks that `embed` trains on with the same settings, in the same order.

    Parameters
    ----------
    graph : Graph
        If it holds observed sequences, those are its walks.
    walks_per_node : int, default 10
        How many walks start from each node.
    walk_length : int, default 40
        How many nodes each walk visits.
    seed : int, default 0
        The same seed gives the same walks.
    p, q : float, default 1.0
        node2vec's bias. A step back weighs 1/p, a step to a neighbour of the previous node 1,
        and any other step 1/q, each times the edge's weight.

    Returns
    -------
    numpy.ndarray
        A row for each walk, of positions in `graph.nodes`, with -1 after a dead end.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> dw.sample_walks(dw.load_sample("karate"), walks_per_node=2, walk_length=5, q=0.5).shape
    (68, 5)
    """
    check_graph(graph)
    params = Params(walks_per_node=walks_per_node, walk_length=walk_length, seed=seed, p=p, q=q)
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


def step_chances(
    graph: Graph, previous: int | None, current: int, p: float = 1.0, q: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a walk can step to from `current`, and the exact chance of each.

    This is node2vec's rule (Grover and Leskovec, KDD 2016). A first step has no `previous`.
    """
    step = transition_matrix(graph.adjacency[[current]])
    bias = np.ones(step.nnz)
    if previous is not None:
        bias[~np.isin(step.indices, graph.adjacency[[previous]].indices)] = 1 / q
        bias[step.indices == previous] = 1 / p
    return step.indices, step.data * bias / (step.data @ bias)


def transition_matrix(edges: sparse.csr_array) -> sparse.csr_array:
    """The chance of each step. The row of a dead end is empty."""
    chances = sampling.normalise_rows(edges.indptr, edges.data.astype(np.float64))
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
