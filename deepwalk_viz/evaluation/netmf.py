"""What endless walks would give: DeepWalk in closed form.

Qiu et al., "Network Embedding as Matrix Factorization", WSDM 2018. Skip-gram with one negative
sample factorises log max(M, 1), where M = vol(G) · mean(P¹ … Pʷ) · D⁻¹ and P = D⁻¹A.
"""

import numpy as np
from scipy import linalg

from deepwalk_viz.cores import ShouldStop, one_blas_thread, raise_if
from deepwalk_viz.evaluation.eigen import top_eigenpairs
from deepwalk_viz.evaluation.features import normalised_adjacency
from deepwalk_viz.graph import Graph

MAX_NODES = 30_000  # time grows with the square of this, though memory does not
EIGENPAIRS = 256
BLOCK_ROWS = 256
POWER_ROUNDS = 3


@one_blas_thread()
def netmf(graph: Graph, window: int, dimensions: int, should_stop: ShouldStop = None) -> np.ndarray:
    """Vectors, nodes x dimensions (or nodes x nodes, if that is less). Directions are ignored."""
    matrix, scale = normalised_adjacency(graph)
    rank = max(EIGENPAIRS, dimensions)
    values, vectors = top_eigenpairs(matrix.dot, len(graph), rank, should_stop)
    averaged = (values[:, None] ** np.arange(1, window + 1)).mean(axis=1)
    # M ≈ left @ right.T
    right = (vectors * scale[:, None] * np.sqrt(graph.undirected().sum())).astype(np.float32)
    left = right * averaged.astype(np.float32)

    def multiply(x: np.ndarray) -> np.ndarray:
        """log max(M, 1) @ x, with only a few rows of M in memory at a time."""
        product = np.empty_like(x)
        for start in range(0, len(graph), BLOCK_ROWS):
            raise_if(should_stop)
            rows = left[start : start + BLOCK_ROWS] @ right.T
            product[start : start + BLOCK_ROWS] = np.log(rows.clip(1, out=rows), out=rows) @ x
        return product

    # A randomised SVD, which for a symmetric matrix is an eigendecomposition.
    basis = np.random.default_rng(0).standard_normal((len(graph), dimensions + 32), np.float32)
    for _ in range(POWER_ROUNDS):
        basis = linalg.qr(multiply(basis), mode="economic")[0]
    values, vectors = linalg.eigh(basis.T @ multiply(basis))
    largest = np.argsort(-np.abs(values))[:dimensions]
    return basis @ vectors[:, largest] * np.sqrt(np.abs(values[largest]))
