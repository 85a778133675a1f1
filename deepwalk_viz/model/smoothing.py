"""Smoothing: averaging trained vectors over neighbours, which removes a short run's noise.

It is a plain form of ProNE's propagation (Zhang et al., IJCAI 2019). The constants were chosen
by F1 on real graphs; docs/method.md has the reasons.
"""

from collections.abc import Callable, Mapping

import numpy as np
from numpy import uint64 as u
from scipy import sparse

from deepwalk_viz.cores import one_blas_thread, thread_map
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.compiled import kernel
from deepwalk_viz.model.fast.simd import LANES, fma, load, prefetch, registers, store
from deepwalk_viz.model.fast.tables import aligned_zeros
from deepwalk_viz.model.walks import transition_matrix
from deepwalk_viz.params import Params

OWN_SHARE = 0.17  # of a node's own vector in each average
WHITENING = 0.6  # 0 would leave the variance of each direction as it is, and 1 make them all equal
FLOOR = 1e-3  # of the mean variance; a direction with less is not stretched further
LENGTH = 3.0  # about that of a vector at the paper's settings
BLOCK = 4096  # rows a task; fixed, so that sums are the same on any number of cores
SLAB = 16  # columns averaged at a time: one cache line, and so few that no second table is needed


class Smoother:
    """Turns the trainer's Φ into the vectors of an embedding. Without smoothing, it copies Φ."""

    def __init__(self, graph: Graph, params: Params) -> None:
        self._params, self._trained = params, graph.degrees > 0
        self.state: dict[str, np.ndarray] = {}  # the latest `centre` and `whitening`
        if params.smoothing:
            self._mean = mean_matrix(graph)

    def __call__(
        self, phi: np.ndarray, psi: np.ndarray, earlier: Mapping[str, np.ndarray] | None = None
    ) -> np.ndarray:
        """With an `earlier` state, the vectors lie in the same space as that run's."""
        if not self._params.smoothing:
            return phi.copy()
        # With negative sampling, Ψ is a second vector for each node, with noise of its own.
        vectors = phi + psi if self._params.objective == "negative" else phi.copy()
        with one_blas_thread():
            self._average(vectors)
            centre = earlier["centre"] if earlier else self._centre(vectors)
            vectors -= centre
            whitening = earlier["whitening"] if earlier else self._whitening(vectors)

            def finish(rows: slice) -> None:
                vectors[rows] = LENGTH * _unit(vectors[rows] @ whitening)

            self._by_blocks(finish)
        vectors[~self._trained] = phi[~self._trained]
        self.state = {"centre": centre, "whitening": whitening}
        return vectors

    def _centre(self, vectors: np.ndarray) -> np.ndarray:
        weights = (self._trained / max(1, self._trained.sum())).astype(np.float32)
        return np.sum(self._by_blocks(lambda rows: weights[rows] @ vectors[rows]), axis=0)

    def _average(self, vectors: np.ndarray) -> None:
        mean, d = self._mean, vectors.shape[1]
        source, target = (aligned_zeros(len(vectors), SLAB) for _ in range(2))

        def step(rows: slice) -> None:
            _multiply(mean.indptr, mean.indices, mean.data, source, target[rows], rows.start)

        for first in range(0, d, SLAB):
            columns, width = slice(first, first + SLAB), min(SLAB, d - first)
            source[:, :width] = vectors[:, columns]
            for _ in range(self._params.smoothing):
                self._by_blocks(step)
                source, target = target, source
            vectors[:, columns] = source[:, :width]

    def _whitening(self, vectors: np.ndarray) -> np.ndarray:
        """Averaging shrinks the directions that tell small groups apart. This restores them."""

        def moments(rows: slice) -> np.ndarray:
            directions = _unit(vectors[rows][self._trained[rows]])
            return (directions.T @ directions).astype(np.float64)

        variances, axes = np.linalg.eigh(sum(self._by_blocks(moments)))
        scales = (variances.clip(0) + FLOOR * variances.mean() + 1e-30) ** (-WHITENING / 2)
        return (axes * (scales / scales.max()) @ axes.T).astype(np.float32)

    def _by_blocks(self, work: Callable[[slice], object]) -> list:
        blocks = [slice(start, start + BLOCK) for start in range(0, len(self._trained), BLOCK)]
        alone = len(blocks) == 1 or self._params.workers == 1
        return list(map(work, blocks) if alone else thread_map(work, blocks))


def mean_matrix(graph: Graph) -> sparse.csr_array:
    """The weight of each node in each node's average. Directions are ignored.

    A neighbour counts by its edge's weight over the root of its degree, so hubs do not blur all.
    """
    edges = graph.adjacency
    edges = transition_matrix(edges.maximum(edges.T) if graph.directed else edges)
    edges.data /= np.sqrt(np.diff(edges.indptr))[edges.indices]
    own = sparse.diags_array(OWN_SHARE * (graph.degrees > 0), format="csr")
    return (own + (1 - OWN_SHARE) * transition_matrix(edges)).astype(np.float32)


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.where(lengths > 0, lengths, 1)[:, None]


@kernel
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    first: int,
) -> None:
    """Fill `target` with the rows, from `first` on, of a sparse matrix times `source`."""
    last_edge = len(indices) - 1
    for row in range(len(target)):
        sums = registers()
        for edge in range(indptr[first + row], indptr[first + row + 1]):
            prefetch(source, SLAB * np.int64(indices[u(min(edge + 16, last_edge))]))
            weight, at = weights[u(edge)], SLAB * np.int64(indices[u(edge)])
            for k in range(SLAB // LANES):
                sums[k] = fma(weight, load(source, at + k * LANES), sums[k])
        for k in range(SLAB // LANES):
            store(target, SLAB * row + k * LANES, sums[k])
