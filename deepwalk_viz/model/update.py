"""Online learning: extend a finished run to a graph that has grown."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from deepwalk_viz.cores import ShouldStop, one_blas_thread
from deepwalk_viz.embedding import Embedding, check_trainer_state
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.model import cost
from deepwalk_viz.model.compiled import clock
from deepwalk_viz.model.fast.kernel import MAX_DEPTH
from deepwalk_viz.model.fast.tables import Tables
from deepwalk_viz.model.smoothing import Smoother
from deepwalk_viz.model.training import draw_uniform, falling_rates
from deepwalk_viz.model.tree import Tree, depths, grow_tree, stumps
from deepwalk_viz.model.walks import Walker, Walks, transition_matrix

EXAMPLES = 6_000  # known nodes from which the first guess is learnt
GUESSED_RATE = 0.1  # of α, for a newcomer that has a first guess; more only adds noise to it


def grow(
    embedding: Embedding,
    graph: Graph,
    *,
    refine: bool = False,
    snapshots: int = 12,
    should_stop: ShouldStop = None,
) -> Iterator[Embedding]:
    """Yield up to `snapshots` embeddings of `graph` as its new nodes learn; the last is the result.

    The old vectors stay exactly as they are. With `refine`, walks start from every node whose
    edges changed, and all that they meet goes on learning.
    """
    started, params = clock(), embedding.params
    places = _places(embedding, graph)
    cost.check_fits(graph, replace(params, workers=1))
    known = places[embedding.trained]
    newcomers = np.setdiff1d(np.flatnonzero(graph.degrees), known, assume_unique=True)
    trained = graph.degrees > 0
    trained[known] = True
    # A window looks both ways along a walk, so a newcomer learns from its predecessors too.
    edges = graph.adjacency.maximum(graph.adjacency.T) if graph.directed else graph.adjacency

    tables = _grown_tables(embedding, graph, places)
    guessed, guesses = _first_guess(tables.phi, edges, newcomers, known)
    tables.phi[guessed] = guesses
    if params.smoothing and params.objective == "negative":  # smoothing then reads their Ψ too
        tables.psi[newcomers] = tables.psi[known].sum(axis=0) / max(1, len(known))
        rows, guesses = _first_guess(tables.psi, edges, newcomers, known)
        tables.psi[rows] = guesses
    if refine:
        starts, passes = _changed(embedding.graph, graph, places), params.walks_per_node
        walker = Walker(replace(graph, sequences=None), params)
    else:  # only the first node of a walk learns, so these are no longer than its window
        starts, passes = newcomers, 12 + params.walks_per_node * params.walk_length // 32
        short = replace(params, walk_length=min(params.window + 1, params.walk_length))
        walker = Walker(Graph(graph.nodes, edges), short)
    total = len(starts) * passes

    smooth = Smoother(graph, params)

    def snapshot(done: int, last: bool = False) -> Embedding:
        vectors = smooth(tables.phi, tables.psi, embedding.trainer_state)
        state = {"newcomers": newcomers} | (tables.state if last else {})
        if params.smoothing:
            state |= {"phi": tables.phi, **smooth.state} if last else {}
            # Smoothing would spread the change to every old node, and could not place a lone one.
            kept = embedding.trained & ((graph.degrees[places] == 0) | (not refine or not total))
            vectors[places[kept]] = embedding.vectors[kept]
        seconds = clock() - started
        return Embedding(graph, params, vectors, trained, done, max(1, total), seconds, state)

    done, due = 0, np.linspace(0, total, cost.affordable_snapshots(params, snapshots))[:-1]
    while done < total and not (should_stop and should_stop()):
        if (due <= done).any():
            due = due[due > done]
            yield snapshot(done)
        stop = min(done + min(1 + total // snapshots, cost.walks_per_round(walker)), total)
        numbers, turns = np.divmod(np.arange(done, stop), len(starts))
        walks = walker.walks(numbers, starts[turns])
        rates = falling_rates(params.learning_rate, done, stop, total)
        if not refine:
            rates[np.isin(starts[turns], guessed)] *= GUESSED_RATE
            walks, rates = _first_nodes_pairs(walks, rates)
        tables.learn(walks.packed(), rates)
        done = stop
    yield snapshot(done if total else 1, last=True)


def _places(embedding: Embedding, graph: Graph) -> np.ndarray:
    """The row in `graph` of each of the run's nodes."""
    if "psi" not in check_trainer_state(embedding).trainer_state:
        raise InputError(
            "Only the last snapshot of a run with the native engine can be updated. "
            "Train to the end with that engine first."
        )
    places = graph.index.get_indexer(embedding.graph.index)
    if (places < 0).any():
        example = embedding.nodes[int(np.argmax(places < 0))]
        raise InputError(
            f"The grown graph lacks {(places < 0).sum():,} old nodes, such as {example!r}. "
            "Give the whole graph, with its old edges and the new ones."
        )
    return places


def _changed(old: Graph, graph: Graph, places: np.ndarray) -> np.ndarray:
    """The rows of the nodes at either end of an edge that was added, removed or reweighted."""
    edges = old.adjacency.tocoo()
    before = sparse.csr_array(
        (edges.data, (places[edges.row], places[edges.col])), graph.adjacency.shape
    )
    return np.union1d(*(before != graph.adjacency).nonzero())


def _grown_tables(embedding: Embedding, graph: Graph, places: np.ndarray) -> Tables:
    old, n, state = len(places), len(graph), embedding.trainer_state
    if embedding.params.objective == "negative":
        tree, classifiers = stumps(n), places
    else:
        tree, classifiers = Tree(state["parent"], state["turn"]), np.arange(n - old, n)
        _check_tree(tree, old)
        tree = grow_tree(tree, places, n)
    tables = Tables(tree, graph.degrees + 1.0, embedding.params)  # long walks visit by degree
    draw_uniform(tables.phi, embedding.params.seed)
    tables.phi[places], tables.psi[classifiers] = state.get("phi", embedding.vectors), state["psi"]
    return tables


def _check_tree(tree: Tree, leaves: int) -> None:
    """A tree may come from a file, and the kernel follows it unchecked."""
    parent, rows = tree.parent[:-2], np.arange(2 * leaves - 2)
    if not (
        (tree.parent[-2:] == -1).all()
        and ((parent > rows) & (parent >= leaves) & (parent < 2 * leaves - 1)).all()
        and tree.turn.max() <= 1
        and depths(tree.parent).max() <= MAX_DEPTH
    ):
        raise InputError("This run's tree is damaged, so it cannot be updated. Train it again.")


@one_blas_thread()
def _first_guess(
    phi: np.ndarray, edges: sparse.csr_array, newcomers: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The newcomers that have known neighbours, and vectors for them from those neighbours' mean.

    A mean is blurred and too short, so it is corrected by a ridge regression that learns, on
    known nodes, how a node's vector differs from that mean (as in Khodak et al. 2018).
    """
    is_known = np.isin(np.arange(len(phi)), known)

    def describe(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        neighbours = edges[rows].multiply(is_known).tocsr()
        neighbours.eliminate_zeros()
        means = transition_matrix(neighbours).astype(np.float32) @ phi
        lengths = np.linalg.norm(means, axis=1, keepdims=True)
        found = lengths[:, 0] > 0
        means, lengths = means[found], lengths[found]
        return rows[found], means, np.c_[means, means / lengths, np.ones_like(lengths)]

    examples, means, features = describe(known[:: 1 + len(known) // EXAMPLES])
    gram = (features.T @ features).astype(np.float64)
    gram += np.eye(len(gram)) * (1 + gram.diagonal().mean()) / 1000
    correction = np.linalg.solve(gram, features.T @ (phi[examples] - means))
    guessed, means, features = describe(newcomers)
    return guessed, means + features @ correction


def _first_nodes_pairs(walks: Walks, rates: np.ndarray) -> tuple[Walks, np.ndarray]:
    """Each pair in which a walk's first node predicts another, as a walk of two nodes."""
    steps = np.arange(walks.nodes.shape[1])
    walk, step = np.nonzero((steps > 0) & (steps <= walks.radii) & (walks.nodes >= 0))
    nodes = np.column_stack([walks.nodes[walk, 0], walks.nodes[walk, step]])
    radii = np.tile(np.array([0, 1], np.int32), (len(nodes), 1))  # only the second has a window
    return Walks(nodes, radii, walks.keys[walk] + step.astype(np.uint64)), rates[walk]
