"""What runs in the UMAP process: umap-learn, compiled in a fraction of its usual time.

Only the way that the library is compiled changes, not what it computes. That alters its modules
for good, which is one reason why it has a process of its own.
"""

import gc
import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from deepwalk_viz.explore.neighbours import nearest
from deepwalk_viz.explore.projection import align, linear_points
from deepwalk_viz.explore.umap_process import receive, send

PULL_TO_PCA = 0.3
MAX_FOR_EXACT_NEIGHBOURS = 120_000
EPOCH_KERNEL = "_radial_table_adam_epoch"  # nearly all of a fit is spent in it
# Threads double a kernel's time to compile, so only these get them. The second would round
# differently without.
THREADED = (EPOCH_KERNEL, "_smooth_knn_dist_newton")

_njit = numba.njit
_compilers: list[multiprocessing.Process] = []


def fit(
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
    with warnings.catch_warnings(action="ignore"):
        return _umap_class()(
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


@cache
def _umap_class() -> Any:
    """The UMAP class. On a new install, a second process starts to compile the epoch kernel."""
    umap = _import()
    umap.umap_._canonical_csr = _canonical_csr
    folder = getattr(umap.layouts, EPOCH_KERNEL).stats.cache_path
    if folder and not any(Path(folder).glob(f"*{EPOCH_KERNEL}*.nbc")):
        compiler = multiprocessing.Process(target=_compile_epoch_kernel, daemon=True)
        compiler.start()
        _compilers.append(compiler)
    return umap.UMAP


def _import() -> Any:
    with patch.object(numba, "njit", _lazy_njit):
        import umap
    gc.freeze()  # the compiler sets off many collections
    return umap


def _compile_epoch_kernel() -> None:
    getattr(_import().layouts, EPOCH_KERNEL).compile(None)


def _lazy_njit(declared: Any = None, **options: Any) -> Any:
    """`numba.njit`, except that a function with signatures is compiled at its first call."""
    if callable(declared) and not isinstance(declared, numba.core.typing.Signature):
        return _dispatcher(None, options, declared)
    return partial(_dispatcher, declared, options)


def _dispatcher(declared: Any, options: dict[str, Any], function: Callable) -> Any:
    name, ours = function.__name__, function.__module__.startswith("umap.")
    options = dict(options)
    if ours and name not in THREADED and options.pop("parallel", False):
        function.__qualname__ += "_serial"  # so that umap-learn's own cache is left as it is
    cached = options.pop("cache", False) or ours
    dispatcher = _njit(**options)(function)
    if cached:
        with suppress(RuntimeError):  # no folder is writable
            dispatcher.enable_caching()

    def compile_declared(_argument_types: object) -> Any:
        if name == EPOCH_KERNEL and _compilers:
            _compilers.pop().join()
        del dispatcher.compile
        for signature in declared if isinstance(declared, list) else [declared]:
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher

    if declared is not None:
        dispatcher.compile = compile_declared
    return dispatcher


def _canonical_csr(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray) -> tuple:
    """The SciPy calls that umap-learn's kernel of this name stands for. It is slow to compile."""
    matrix = sparse.csr_array((data, indices, indptr), copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when this ends
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(3)  # pages and training come first
    with suppress(EOFError, BrokenPipeError):
        while True:
            send(answers, {"points": fit(**receive(sys.stdin.buffer))})


if __name__ == "__main__":
    _serve()
