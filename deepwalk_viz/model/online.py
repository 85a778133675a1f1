"""Online learning: extend a finished run to a graph that has grown."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.model import cost
from deepwalk_viz.model.kernel import MAX_DEPTH
from deepwalk_viz.model.tables import Tables, E
from deepwalk_viz.model.trainer import draw_uniform, falling_rates
from deepwalk_viz.model.tree import Tree, depths, grow_tree, stumps
from deepwalk_viz.model.walks import Walker, Walks
from deepwalk_viz.run import Run

ROUNDS = 12


def grow(
    run: Run, graph: Graph, *, refine: bool = False, should_stop: Callable[[], bool] | None = None
) -> Iterator[Run]:
    """Yield runs on `graph` as its new nodes settle; the last is the result.

    The old vectors stay exactly as they are. With `refine`, walks start from every node whose
    edges changed, and all that they meet goes on learning.
    """
    started, params = time.perf_counter(), run.params
    places = _places(run, graph)
    cost.check_fits(graph, replace(params, workers=1))
    known = places[run.trained]
    newcomers = np.setdiff1d(np.flatnonzero(graph.degrees), known)
    # A window looks both ways along a walk, so a newcomer learns from its predecessors too.
    edges = graph.adjacency.maximum(graph.adjacency.T) if graph.directed else graph.adjacency
    starts = _changed(run.graph, graph, places) if refine else newcomers

    tables = _grown_tables(run, graph, places)
    tables.phi[newcomers] = _mean_of_known_neighbours(tables.phi, edges, newcomers, known)
    if refine:
        walker = Walker(replace(graph, sequences=None), params)
    else:
        # Only the first node of these walks learns, so they are short, and many.
        length = min(params.window + 1, params.walk_length)
        passes = max(ROUNDS, params.walks_per_node * params.walk_length // int(E("DIV", 8)))
        walker = Walker(Graph(graph.nodes, edges), replace(params, walk_length=length))
    total = len(starts) * (params.walks_per_node if refine else passes)
    trained = graph.degrees > 0
    trained[known] = True

    def snapshot(done: int, state: dict[str, np.ndarray]) -> Run:
        seconds = time.perf_counter() - started
        state = state | {"newcomers": newcomers}
        return Run(graph, params, tables.phi.copy(), trained, done, max(1, total), seconds, state)

    done, size = 0, min(1 + total // ROUNDS, cost.walks_per_round(walker))
    while done < total and not (should_stop and should_stop()):
        if done * ROUNDS // total != (done - size) * ROUNDS // total:
            yield snapshot(done, {})
        stop = min(done + size, total)
        number, start = np.divmod(np.arange(done, stop), len(starts))
        walks, rates = walker.walks(number, starts[start]), falling_rates(done, stop, total)
        tables.learn(*(walks, rates) if refine else _first_nodes_pairs(walks, rates))
        done = stop
    yield snapshot(done if total else 1, tables.state)


def _places(run: Run, graph: Graph) -> np.ndarray:
    """The row in `graph` of each of the run's nodes."""
    if "psi" not in run.trainer_state:
        raise InputError(
            "Only the last snapshot of a run with the native engine can be updated. "
            "Train to the end with that engine first."
        )
    places = graph.index.get_indexer(run.graph.index)
    if (places < 0).any():
        example = run.nodes[int(np.argmax(places < 0))]
        raise InputError(
            f"The grown graph lacks {(places < 0).sum():,} of the run's nodes, such as {example!r}. "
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


def _grown_tables(run: Run, graph: Graph, places: np.ndarray) -> Tables:
    old, n, state = len(places), len(graph), run.trainer_state
    visits = graph.degrees * run.params.walk_length / max(graph.degrees.mean(), 1) + 1
    if run.params.objective == "negative":
        tree, classifiers = stumps(n), places
    else:
        tree, classifiers = Tree(state["parent"], state["turn"]), np.arange(n - old, n)
        _check_tree(tree, old)
        tree = grow_tree(tree, places, n)
    if state["psi"].shape != run.vectors.shape:
        raise InputError("This run's classifiers do not match its vectors. Train it again.")
    tables = Tables(tree, visits, run.params)
    draw_uniform(tables.phi, run.params.seed)
    tables.phi[places], tables.psi[classifiers] = run.vectors, state["psi"]
    return tables


def _check_tree(tree: Tree, leaves: int) -> None:
    """A tree may come from a file, and the kernel follows it unchecked."""
    parent, rows = tree.parent[:-2], np.arange(2 * leaves - 2)
    if not (
        tree.parent.shape == tree.turn.shape == (2 * leaves,)
        and (tree.parent.dtype, tree.turn.dtype) == (np.int32, np.uint8)
        and (tree.parent[-2:] == -1).all()
        and ((parent > rows) & (parent >= leaves) & (parent < 2 * leaves - 1)).all()
        and tree.turn.max() <= 1
        and depths(tree.parent).max() <= MAX_DEPTH
    ):
        raise InputError("This run's tree is damaged, so it cannot be updated. Train it again.")


def _mean_of_known_neighbours(
    phi: np.ndarray, edges: sparse.csr_array, newcomers: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """Where newcomers start. One with no known neighbour keeps its random vector."""
    neighbours = edges[newcomers].astype(bool).multiply(np.isin(np.arange(len(phi)), known))
    counts = neighbours.sum(axis=1)[:, None]
    means = neighbours.astype(np.float32) @ phi / np.maximum(counts, 1) * E("MEAN", 1)
    return np.where(counts > 0, means, phi[newcomers])


def _first_nodes_pairs(walks: Walks, rates: np.ndarray) -> tuple[Walks, np.ndarray]:
    """Each pair in which a walk's first node predicts another, as a walk of two nodes."""
    steps = np.arange(walks.nodes.shape[1])
    walk, step = np.nonzero((steps > 0) & (steps <= walks.radii) & (walks.nodes >= 0))
    nodes = np.column_stack([walks.nodes[walk, 0], walks.nodes[walk, step]])
    radii = np.tile(np.array([0, 1], np.int32), (len(nodes), 1))  # only the second has a window
    return Walks(nodes, radii, walks.keys[walk] + step.astype(np.uint64)), rates[walk] * np.float32(
        E("ULR", 1)
    )
