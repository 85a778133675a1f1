"""From d dimensions down to a picture."""

import threading
import warnings
from collections.abc import Callable
from numbers import Real

import numpy as np

from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.explore.neighbours import nearest
from deepwalk_viz.params import RANGES, one_of, whole_number

PROJECTIONS = ("umap", "pca")
MIN_FOR_UMAP = 5
PULL_TO_PCA = 0.3
MAX_FOR_EXACT_NEIGHBOURS = 120_000

# Numba's fallback threading layer aborts the process when two threads use it at once.
_umap_lock = threading.Lock()


def project(
    run: Embedding,
    method: str = "umap",
    *,
    dimensions: int = 2,
    n_neighbors: int = 15,
    min_dist: float = 0.1,
    seed: int = 0,
    rows: np.ndarray | None = None,
    umap: Callable[..., np.ndarray] | None = None,
) -> np.ndarray:
    """A point in 2 or 3 dimensions for each node, or for each of `rows`.

    Nodes without edges were never trained, and get NaN. Vectors that already fit are returned as
    they are, and fewer than five nodes get PCA. `umap` stands in for `umap_points`, to run it
    in another process.
    """
    check_embedding(run)
    one_of("method", method, PROJECTIONS)
    dimensions = whole_number("dimensions", dimensions, 2, 3)
    n_neighbors = whole_number("n_neighbors", n_neighbors, 2, 200)
    seed = whole_number("seed", seed, *RANGES["seed"])
    if not isinstance(min_dist, Real) or not 0 <= min_dist <= 1:
        raise InputError(f"min_dist must be a number from 0 to 1, not {min_dist!r}.")

    chosen = slice(None) if rows is None else np.asarray(rows)
    vectors, trained = run.vectors[chosen], run.trained[chosen]
    points = np.full((len(vectors), dimensions), np.nan, np.float32)
    placed = slice(None) if trained.all() else trained  # a slice copies nothing
    vectors = vectors[placed]
    if method_used(vectors.shape, method, dimensions) == "umap":
        points[placed] = (umap or umap_points)(
            vectors, dimensions=dimensions, n_neighbors=n_neighbors, min_dist=min_dist, seed=seed
        )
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


def umap_points(
    vectors: np.ndarray,
    *,
    dimensions: int = 2,
    n_neighbors: int = 15,
    min_dist: float = 0.1,
    seed: int = 0,
    start: np.ndarray | None = None,
    epochs: int = 200,
) -> np.ndarray:
    """UMAP by cosine similarity, from the points `start` if given."""
    from sklearn.preprocessing import normalize

    unit = normalize(np.asarray(vectors, np.float32))  # their distances rank as cosines do
    n_neighbors = min(n_neighbors, len(unit) - 1)
    neighbours: tuple = (None, None, None)
    if len(unit) <= MAX_FOR_EXACT_NEIGHBOURS:  # quicker than UMAP's search, with no compiling
        neighbours = nearest_neighbours(unit, n_neighbors)
    init = linear_points(unit, dimensions)
    if start is not None:
        # UMAP cannot rejoin a cluster that an earlier picture tore apart; a pull towards PCA can.
        init = align(init * start.std(axis=0).mean() / (init.std() + 1e-12), start)
        init = (1 - PULL_TO_PCA) * start + PULL_TO_PCA * init
    with _umap_lock, warnings.catch_warnings():
        from umap import UMAP

        warnings.filterwarnings("ignore", module="umap")
        return UMAP(
            n_neighbors=n_neighbors,
            n_components=dimensions,
            min_dist=float(min_dist),
            n_epochs=epochs,
            init=init,
            precomputed_knn=neighbours,
            compatibility_layout=False,
            random_state=seed,
        ).fit_transform(unit)


def nearest_neighbours(unit: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """As UMAP wants them: each unit vector's k nearest, itself first, and their distances."""
    own = np.arange(len(unit), dtype=np.int32)
    places, cosines = nearest(unit, unit, k - 1, own)
    distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
    return np.c_[own, places], np.pad(distances, [(0, 0), (1, 0)])


def align(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Shift, turn and mirror `points` to lie as near to `target` as they can (Procrustes)."""
    from scipy.linalg import orthogonal_procrustes

    centred, centre = points - points.mean(axis=0), target.mean(axis=0)
    rotation, _ = orthogonal_procrustes(centred, target - centre)
    return centred @ rotation + centre
