"""Which nodes lie near each other in the space of the vectors. Nearness is cosine similarity."""

import re
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop, cores, one_blas_thread, raise_if, thread_map
from deepwalk_viz.display import progress_bar
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.explore.answers import (
    Nodes,
    answer,
    check_count,
    check_trained,
    ids_of,
    rows_of,
    trained_rows,
)
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import whole_number

BLOCK_CELLS = 2**25  # similarities held at once
QUERIES_PER_TASK, MAX_THREADS = 1_024, 8  # each thread holds a block

_lengths: WeakKeyDictionary[Embedding, np.ndarray] = WeakKeyDictionary()


def similar(
    embedding: Embedding,
    count: int = 10,
    among: Nodes | None = None,
    *,
    nodes: Nodes | None = None,
    basket: Nodes | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """The nodes most like each node, or most like a basket of nodes. The search is exact.

    Wherever a node is asked for, its display name will do if no other node has it.

    Parameters
    ----------
    embedding : Embedding
    count : int
        How many to give for each node.
    among : str or list, optional
        Offer only the nodes of this side or class, or only these nodes.
    nodes : list, optional
        Ask about these nodes. The default is every node that has an edge.
    basket : list, optional
        Give one list instead, of the other nodes nearest to the mean direction of these.
    progress : bool, optional
        Whether to show a bar. By default a long search has one, in a terminal or a notebook.

    Returns
    -------
    pandas.DataFrame
        The columns id, other and cosine, best first for each id. A basket's id is "basket".

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=16)
    >>> dw.similar(embedding, 3).shape
    (102, 3)
    >>> sorted(dw.similar(embedding, 2, basket=[4, 5, 6]).other)
    ['10', '16']
    """
    check_embedding(embedding)
    pool = np.flatnonzero(embedding.trained & _offered(embedding.graph, among))
    if basket is not None:
        if nodes is not None:
            raise InputError("Give either nodes, for a list each, or a basket, for one list.")
        return like_basket(embedding, trained_rows(embedding, basket), count, pool)
    rows = trained_rows(embedding, nodes)
    with progress_bar(None, "Searching", len(rows), progress) as bar:
        return similar_table(embedding, rows, count, pool, on_rows=bar.update)


def _offered(graph: Graph, among: Nodes | None) -> np.ndarray:
    """Which nodes are on this side, in this class or in this list."""
    if among is None:
        return np.ones(len(graph), bool)
    if isinstance(among, str | int | np.number):
        return members(graph, str(among))
    return np.isin(np.arange(len(graph)), rows_of(graph, among))


def groups_of(graph: Graph) -> tuple[str, ...]:
    """The names of the sides and classes."""
    return tuple(dict.fromkeys(graph.side_names + (graph.labels.classes if graph.labels else ())))


def members(graph: Graph, group: str) -> np.ndarray:
    """Which nodes are on the side, or else in the class, of this name."""
    if group in graph.side_names:
        return graph.side_codes == graph.side_names.index(group)
    if graph.labels and group in graph.labels.classes:
        return graph.labels.matrix[:, graph.labels.classes.index(group)].toarray()
    known = ", ".join(map(repr, groups_of(graph)[:12])) or "none"
    raise InputError(
        f"No side or class is called {group!r}; this graph has {known}. "
        "To search among certain nodes, give a list of them."
    )


def similar_table(
    embedding: Embedding,
    rows: np.ndarray,
    count: int,
    pool: np.ndarray,
    should_stop: ShouldStop = None,
    on_rows: Callable[[int], object] = lambda done: None,
) -> pd.DataFrame:
    """`similar` for these rows among the rows `pool`."""
    count = check_count(count, len(rows), len(pool))
    units, wanted = unit_vectors(embedding, pool), min(count + 1, len(pool))
    places = np.empty((len(rows), wanted), np.int32)
    cosines = np.empty(places.shape, np.float32)

    def search(start: int) -> int:
        part = slice(start, start + QUERIES_PER_TASK)
        queries = unit_vectors(embedding, rows[part])
        with one_blas_thread():
            places[part], cosines[part] = nearest(units, queries, wanted, None, should_stop)
        return len(queries)

    starts = range(0, len(rows) if wanted else 0, QUERIES_PER_TASK)
    for done in thread_map(search, starts, min(cores(), MAX_THREADS)):
        on_rows(done)
    others = pool[places]
    kept = others != rows[:, None]
    kept &= kept.cumsum(axis=1, dtype=np.int32) <= count
    return answer(
        f"Exact: each node was compared with all {len(pool):,} on offer.",
        id=ids_of(embedding.graph, rows.repeat(kept.sum(axis=1))),
        other=ids_of(embedding.graph, others[kept]),
        cosine=cosines[kept].clip(-1, 1),
    )


def like_basket(
    embedding: Embedding, basket: np.ndarray, count: int, pool: np.ndarray
) -> pd.DataFrame:
    """`similar` for a basket of rows, among the rows `pool`."""
    count = whole_number("count", count, 1, 2**31)
    if not len(basket):
        raise InputError("The basket is empty. Put at least one node in it.")
    centre = unit_vectors(embedding, basket).mean(axis=0)
    cosines = embedding.vectors @ (centre / max(np.linalg.norm(centre), 1e-30)) / lengths(embedding)
    cosines[basket] = np.nan
    best = pool[highest(cosines[pool], count)]
    return answer(
        f"Exact: the mean direction of the basket was compared with all {len(pool):,} on offer.",
        id=pd.array(["basket"] * len(best), "str"),
        other=ids_of(embedding.graph, best),
        cosine=cosines[best].clip(-1, 1),
    )


def most_similar(embedding: Embedding, node: object, count: int = 10) -> list[tuple[str, float]]:
    """The ids of the trained nodes nearest to `node`, best first, each with its cosine."""
    count = whole_number("count", count, 1, 2**31)
    cosines = cosines_to(embedding, embedding.graph.row(node))
    return [(embedding.nodes[row], float(cosines[row])) for row in highest(cosines, count)]


def cosines_to(embedding: Embedding, row: int) -> np.ndarray:
    """One node's similarity to every node; NaN for itself and for untrained nodes."""
    check_trained(embedding, np.array([row]))
    cosines = embedding.vectors @ unit_vectors(embedding, row)
    np.divide(cosines, lengths(embedding), out=cosines).clip(-1, 1, out=cosines)
    cosines[row] = cosines[~embedding.trained] = np.nan
    return cosines


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the largest values other than NaN, largest first; ties go to the earlier."""
    # Only values as high as the best `count` of a sample can be among the best, so few are sorted.
    some = np.sort(-values[:: 1 + len(values) // (100 * count)])[count - 1 : count]
    places = np.flatnonzero(values >= -np.fmin.reduce(some, initial=np.inf))
    return places[np.argsort(-values[places], kind="stable")[:count]]


def lengths(embedding: Embedding) -> np.ndarray:
    """The length of each vector, kept above zero so that it can divide."""
    if embedding not in _lengths:
        squares = np.einsum("nd,nd->n", embedding.vectors, embedding.vectors)
        _lengths[embedding] = np.maximum(np.sqrt(squares), np.float32(1e-30))
    return _lengths[embedding]


def unit_vectors(embedding: Embedding, rows: np.ndarray | int) -> np.ndarray:
    return embedding.vectors[rows] / lengths(embedding)[rows, None]


def centred_units(embedding: Embedding) -> np.ndarray:
    """Unit vectors, without the direction that all nodes of a side share."""
    units, sides = embedding.vectors / lengths(embedding)[:, None], embedding.graph.side_codes
    for side in np.unique(sides[embedding.trained]):
        on_side = (sides == side)[:, None]
        centre = units.mean(axis=0, where=on_side & embedding.trained[:, None])
        np.subtract(units, centre, out=units, where=on_side)
    units /= np.maximum(np.sqrt(np.vecdot(units, units)), 1e-6)[:, None]
    return units


def nearest(
    pool: np.ndarray,
    queries: np.ndarray,
    count: int,
    own: np.ndarray | None = None,
    should_stop: ShouldStop = None,
) -> tuple[np.ndarray, np.ndarray]:
    """For each unit vector of `queries`, the places of the nearest in `pool`, and their cosines.

    `own` is each query's own place in the pool, which is passed over. The search is exact. The pool
    is dealt into groups, and only the `count` groups with the highest maxima are sorted.
    """
    depth = max(1, min(32, len(pool) // (4 * count)))
    groups = -(-len(pool) // depth)
    height = min(512, max(32, BLOCK_CELLS // len(pool)))
    block = np.full((min(height, len(queries)), depth * groups), -np.inf, np.float32)
    places = np.empty((len(queries), count), np.int32)
    cosines = np.empty((len(queries), count), np.float32)
    for start in range(0, len(queries), height):
        raise_if(should_stop)
        part = slice(start, start + height)
        similar = block[: len(queries[part])]
        np.matmul(queries[part], pool.T, out=similar[:, : len(pool)])
        if own is not None:
            similar[np.arange(len(similar)), own[part]] = -np.inf
        best = similar.reshape(-1, depth, groups).max(axis=1).argpartition(-count)[:, -count:]
        columns = (best[:, :, None] + groups * np.arange(depth)).reshape(len(similar), -1)
        found = np.take_along_axis(similar, columns, 1)
        order = np.argsort(-found)[:, :count]
        places[part], cosines[part] = (np.take_along_axis(a, order, 1) for a in (columns, found))
    return places, cosines


def usual_count(nodes: int) -> int:
    """Ten neighbours; fewer in a graph so small that any ten would overlap by chance."""
    return min(10, max(1, (nodes - 1) // 4))


def overlap(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of each row's neighbours that the other list has too."""
    both = np.sort(np.hstack([some, others]))
    return (both[:, 1:] == both[:, :-1]).sum(axis=1) / some.shape[1]


def find_nodes(graph: Graph, text: str, most: int = 200) -> np.ndarray:
    """The rows of the nodes that have this id or name, or else of those that contain it."""
    text = text.strip()
    if not text:
        return np.empty(0, int)
    columns = [pd.Index(texts, dtype="str") for texts in (graph.nodes, graph.names) if texts]
    found = np.any([column == text for column in columns], axis=0)
    if not found.any():
        found = np.any([c.str.contains(text, case=False, regex=False) for c in columns], axis=0)
    if not found.any() and (words := re.findall(r"\w+", _bare(pd.Index([text]))[0])):
        for column in map(_bare, columns):  # "raul wong" finds "Wong, Raúl"
            found |= np.all([column.str.contains(word, regex=False) for word in words], axis=0)
    return np.flatnonzero(found)[:most]


def _bare(texts: pd.Index) -> pd.Index:
    return texts.str.normalize("NFKD").str.replace("[\u0300-\u036f]", "", regex=True).str.lower()
