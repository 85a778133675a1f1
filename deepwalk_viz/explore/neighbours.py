"""Which nodes lie near each other in the space of the vectors. Nearness is cosine similarity."""

import re
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop, raise_if
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import whole_number

BLOCK_CELLS = 2**25  # similarities held at once

_lengths: WeakKeyDictionary[Embedding, np.ndarray] = WeakKeyDictionary()


def most_similar(embedding: Embedding, node: object, count: int = 10) -> list[tuple[str, float]]:
    """The ids of the trained nodes nearest to `node`, best first, each with its cosine."""
    count = whole_number("count", count, 1, 2**31)
    cosines = cosines_to(embedding, embedding.graph.row(node))
    return [(embedding.nodes[row], float(cosines[row])) for row in highest(cosines, count)]


def cosines_to(embedding: Embedding, row: int) -> np.ndarray:
    """One node's similarity to every node; NaN for itself and for untrained nodes."""
    if not embedding.trained[row]:
        raise InputError(
            f"Node {embedding.nodes[row]!r} has no edges, so its vector was never trained and "
            "means nothing. Choose a node with an edge."
        )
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
