"""Hundreds of leading eigenvectors of a large symmetric matrix.

This is Lanczos's method with thick restarts (Wu and Simon 2000), on a block of vectors at a time.
SciPy's `eigsh` takes one at a time, which makes it wait on memory.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from deepwalk_viz.cores import ShouldStop, one_blas_thread, raise_if

DENSE_NODES = 1_500  # up to here a dense solver is as quick, and the basis might not fit
BLOCK, SPARE_BLOCKS = 16, 40
TOLERANCE = 1e-3  # of an eigenvalue, for the length of its residual
NOISE = 1e-5  # well above rounding, and well below the tolerance
MAX_RESTARTS = 200


@one_blas_thread()
def top_eigenpairs(
    multiply: Callable[[np.ndarray], np.ndarray], size: int, count: int, should_stop: ShouldStop
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, rising, and their vectors, of the matrix that `multiply` applies."""
    if size <= DENSE_NODES:
        return _top(multiply(np.eye(size, dtype=np.float32)), count)

    kept = count + 4 * BLOCK
    basis = np.empty((kept + SPARE_BLOCKS * BLOCK + BLOCK, size), np.float32)  # a vector a row
    projected = np.zeros((len(basis), len(basis)), np.float32)  # its lower triangle
    random = np.random.default_rng(0)

    def noise() -> np.ndarray:
        return (random.random((size, BLOCK), np.float32) - 0.5) / size**0.5

    block, end, scale = _orthonormal(noise()), 0, 1e-9
    for _ in range(MAX_RESTARTS):
        related = 0  # the first row of the basis that the next image can have a part of
        while end + BLOCK <= len(basis):
            raise_if(should_stop)
            start, end = end, end + BLOCK
            basis[start:end], image = block.T, multiply(block)
            parts = projected[start:end, related:end] = image.T @ basis[related:end].T
            rest = image - (parts @ basis[related:end]).T
            # On a star or on cliques `rest` can be zero; a little noise gives a new direction.
            scale = max(scale, float(np.abs(parts).max()))
            block, related = _orthonormal(rest + NOISE * scale * noise()), start
            block = _orthonormal(block - (block.T @ basis[:end].T @ basis[:end]).T)
        values, turn = _top(projected[:end, :end], kept)
        basis[:kept] = turn.T @ basis[:end]
        residuals = np.linalg.norm(block.T @ rest @ turn[-BLOCK:], axis=0)
        if (residuals <= TOLERANCE * np.maximum(np.abs(values), values[-1] / 100))[-count:].all():
            break
        projected[:], end = 0, kept
        projected[:kept, :kept] = np.diag(values)
    return values[-count:], basis[kept - count : kept].T.copy()


def _top(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = linalg.eigh(matrix, driver="evd")
    return values[-count:], vectors[:, -count:]


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(linalg.qr(columns, mode="economic", check_finite=False)[0])
