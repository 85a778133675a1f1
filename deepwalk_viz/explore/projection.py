"""From d dimensions down to a picture."""

from numbers import Real
from typing import Any

import numpy as np

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.explore.umap_process import umap_points
from deepwalk_viz.params import RANGES, one_of, whole_number

PROJECTIONS = ("umap", "pca")
MIN_FOR_UMAP = 5


def project(
    embedding: Embedding,
    method: str = "umap",
    *,
    dimensions: int = 2,
    n_neighbors: int = 15,
    min_dist: float = 0.1,
    seed: int = 0,
    rows: np.ndarray | None = None,
) -> np.ndarray:
    """Place each node in 2 or 3 dimensions, for a picture.

    Parameters
    ----------
    embedding : Embedding
    method : {"umap", "pca"}
        Vectors that already fit are returned as they are, and fewer than five nodes get PCA.
    dimensions : {2, 3}
    n_neighbors : int
        How many of a node's nearest vectors UMAP tries to keep near it.
    min_dist : float
        How tightly UMAP may pack points, from 0 to 1.
    seed : int
    rows : array of int, optional
        Project only the nodes in these rows.

    Returns
    -------
    numpy.ndarray
        Nodes x dimensions. Nodes without edges were never trained, and get NaN.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> dw.project(dw.embed(dw.load_sample("karate"), dimensions=8), "pca").shape
    (34, 2)
    """
    check_embedding(embedding)
    one_of("method", method, PROJECTIONS)
    if not isinstance(min_dist, Real) or not 0 <= min_dist <= 1:
        raise InputError(f"min_dist must be a number from 0 to 1, not {min_dist!r}.")
    return project_rows(
        embedding,
        method,
        rows=rows,
        dimensions=whole_number("dimensions", dimensions, 2, 3),
        n_neighbors=whole_number("n_neighbors", n_neighbors, 2, 200),
        min_dist=float(min_dist),
        seed=whole_number("seed", seed, *RANGES["seed"]),
    )


def project_rows(
    embedding: Embedding,
    method: str = "umap",
    *,
    rows: np.ndarray | None = None,
    dimensions: int = 2,
    should_stop: ShouldStop = None,
    **options: Any,
) -> np.ndarray:
    """`project` for background work: it checks nothing, and can be stopped."""
    chosen = slice(None) if rows is None else np.asarray(rows)
    vectors, trained = embedding.vectors[chosen], embedding.trained[chosen]
    points = np.full((len(vectors), dimensions), np.nan, np.float32)
    placed = slice(None) if trained.all() else trained  # a slice copies nothing
    vectors = vectors[placed]
    if method_used(vectors.shape, method, dimensions) == "umap":
        points[placed] = umap_points(vectors, should_stop, dimensions=dimensions, **options)
    else:
        points[placed] = linear_points(vectors, dimensions)
    return points


def method_used(shape: tuple[int, ...], method: str, dimensions: int = 2) -> str:
    """What asking for `method` gives on vectors of this shape: "vectors", "pca" or "umap"."""
    if shape[1] <= dimensions:
        return "vectors"
    return method if shape[0] >= MIN_FOR_UMAP else "pca"


def linear_points(vectors: np.ndarray, dimensions: int = 2) -> np.ndarray:
    """The vectors themselves if they fit, else their principal components."""
    if vectors.shape[1] > dimensions and len(vectors):
        # In NumPy, as importing scikit-learn would hold the first picture up for a second.
        mean = np.ones(len(vectors), vectors.dtype) @ vectors / len(vectors)
        scatter = vectors.T @ vectors - len(vectors) * np.outer(mean, mean)
        axes = np.linalg.eigh(scatter)[1][:, ::-1][:, :dimensions].copy()
        vectors = vectors @ axes - mean @ axes
    vectors = vectors[:, :dimensions]
    return np.pad(vectors, [(0, 0), (0, dimensions - vectors.shape[1])]).astype(np.float32)


def align(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Shift, turn and mirror `points` to lie as near to `target` as they can (Procrustes)."""
    from scipy.linalg import orthogonal_procrustes

    centred, centre = points - points.mean(axis=0), target.mean(axis=0)
    rotation, _ = orthogonal_procrustes(centred, target - centre)
    return centred @ rotation + centre
