"""Groups of nodes with similar vectors, by scikit-learn's k-means."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.cores import ShouldStop, one_blas_thread, raise_if, thread_map
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.explore.answers import answer, ids_of
from deepwalk_viz.explore.neighbours import centred_units, highest
from deepwalk_viz.params import RANGES, whole_number

COUNTS = (*range(2, 13), 14, 16, 20, 25, 30)  # tried when none is given
MAX_CLUSTERS, MAX_FITTED, MAX_FOR_CHOOSING = 1_000, 20_000, 2_000
STARTS, OTHER_SEEDS, TYPICAL = 4, 4, 3


def cluster(embedding: Embedding, count: int | None = None, *, seed: int = 0) -> pd.DataFrame:
    """Group the nodes by k-means on the directions of their vectors.

    Parameters
    ----------
    embedding : Embedding
    count : int, optional
        How many clusters. By default, the number from 2 to 30 whose clusters have the highest
        modularity in the graph.
    seed : int
        For k-means.

    Returns
    -------
    pandas.DataFrame
        The columns id and cluster, for each node that has an edge. Clusters are numbered from 1
        by falling size. `attrs["clusters"]` has each one's size, typical members and stability
        (its mean Jaccard index with its best match under other seeds). `attrs["stability"]` is
        the mean adjusted Rand index with those seeds, and `attrs["note"]` says it in words.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> clusters = dw.cluster(dw.embed(dw.load_sample("karate"), dimensions=16), 2)
    >>> list(clusters), clusters.cluster.nunique()
    (['id', 'cluster'], 2)
    """
    seed = whole_number("seed", seed, *RANGES["seed"])
    return cluster_table(check_embedding(embedding), count, seed)


def cluster_table(
    embedding: Embedding, count: int | None, seed: int = 0, should_stop: ShouldStop = None
) -> pd.DataFrame:
    """`cluster`, for a job that can be stopped."""
    from sklearn.metrics import adjusted_rand_score

    graph, rows = embedding.graph, np.flatnonzero(embedding.trained)
    if len(rows) < 2:
        raise InputError("Clustering needs at least two nodes that have an edge.")
    units, notes = centred_units(embedding)[rows], []
    if count is None:
        count = _best_count(units, graph.undirected()[rows][:, rows], seed, should_stop)
        notes.append(f"Of the numbers of clusters tried, {count} gave the highest modularity.")
    count = whole_number("count", count, 1, min(len(rows), MAX_CLUSTERS))

    def fit(number: int) -> np.ndarray:
        raise_if(should_stop)
        return _k_means(units, count, np.random.default_rng([seed, number]), MAX_FITTED)

    found, *others = thread_map(fit, range(1 + OTHER_SEEDS))
    found = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    stability = float(np.mean([adjusted_rand_score(found, other) for other in others]))
    shown = round(stability, 2)  # the word must agree with the figure beside it
    word = "stable" if shown >= 0.9 else "fairly stable" if shown >= 0.7 else "unstable"
    notes.append(
        f"The clusters are {word}: k-means with {OTHER_SEEDS} other seeds agrees with them at "
        f"{shown:.2f} (adjusted Rand index; 1 is the same clusters, 0 is chance)."
    )
    if len(rows) > MAX_FITTED:
        notes.append(f"Not exact: the centres were fitted to a random {MAX_FITTED:,} nodes.")
    if left_out := len(graph) - len(rows):
        notes.append(f"Nodes without edges are left out ({left_out:,}).")

    table = answer(" ".join(notes), id=ids_of(graph, rows), cluster=found + 1)
    matches = np.mean([_best_matches(found, other) for other in others], axis=0)
    table.attrs["stability"], table.attrs["clusters"] = stability, []
    for number, match in enumerate(matches):
        inside = np.flatnonzero(found == number)
        typical = rows[inside[_typical(units[inside], graph.degrees[rows[inside]])]]
        facts: dict[str, Any] = {"cluster": number + 1, "size": len(inside)}
        facts |= {"stability": float(match), "typical": [graph.display_names[r] for r in typical]}
        table.attrs["clusters"].append(facts)
    return table


def _k_means(units: np.ndarray, count: int, rng: np.random.Generator, limit: int) -> np.ndarray:
    """Each vector's cluster, with the centres fitted to at most `limit` of them."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    some = units if len(units) <= limit else units[rng.choice(len(units), limit, replace=False)]
    model = KMeans(count, n_init=STARTS, random_state=rng.integers(2**31))
    # On one thread, sums are taken in one order, so every machine finds the same clusters.
    with one_blas_thread(), threadpool_limits(1, "openmp"):
        return model.fit(some).predict(units)


def _best_count(
    units: np.ndarray, edges: sparse.csr_array, seed: int, should_stop: ShouldStop
) -> int:
    """The count whose clusters cut the graph best. The silhouette often just favours the most."""
    pairs, total = edges.tocoo(), edges.sum()

    def modularity(count: int) -> float:
        raise_if(should_stop)
        found = _k_means(units, count, np.random.default_rng(seed), MAX_FOR_CHOOSING)
        inside = pairs.data[found[pairs.row] == found[pairs.col]].sum()
        return inside / total - np.sum((np.bincount(found, edges.sum(axis=1)) / total) ** 2)

    counts = [count for count in COUNTS if 3 * count <= len(units)]
    return counts[np.argmax(list(thread_map(modularity, counts)))] if counts and total else 2


def _best_matches(found: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Each cluster's Jaccard index with the most similar cluster of `other` (Hennig 2007)."""
    from sklearn.metrics.cluster import contingency_matrix

    both = contingency_matrix(found, other)
    return (both / (both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both)).max(axis=1)


def _typical(units: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The best connected of the half nearest the centre. The very nearest are often obscure."""
    central = highest(units @ units.mean(axis=0), max(TYPICAL, len(units) // 2))
    return central[highest(degrees[central].astype(float), TYPICAL)]
