"""The wait for the first UMAP on a new install, against umap-learn alone on 3,000 rows."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.server import running_app
from benchmarks.visitor import Visitor

ALONE = """
import numpy as np, umap
vectors = np.random.default_rng(0).random((3000, 128), np.float32)
umap.UMAP(compatibility_layout=False).fit_transform(vectors)
"""
LIBRARY = """
import deepwalk_viz as dw
dw.project(dw.load_embedding({path!r}))
"""


def script(source: str, cache: str) -> float:
    began, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, "-c", source], env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def home_page(cache: str) -> float:
    began = time.perf_counter()
    with running_app(NUMBA_CACHE_DIR=cache) as server, Visitor(server) as visitor:
        visitor.open()
        visitor.watch(lambda: visitor.says("UMAP \\u00b7 "))
        return time.perf_counter() - began


def run() -> Iterator[dict]:
    import deepwalk_viz as dw

    with TemporaryDirectory() as folder:
        path = f"{folder}/flights.npz"
        dw.embed(dw.load_sample("flights"), walks_per_node=5).save(path)
        alone = script(ALONE, f"{folder}/alone")
        for job, seconds in {
            "umap-learn alone": alone,
            "The home page, from the server's start": home_page(f"{folder}/app"),
            "dw.project, from a new process": script(
                LIBRARY.format(path=path), f"{folder}/library"
            ),
        }.items():
            yield {"job": job, "seconds": seconds, "share of umap-learn alone": seconds / alone}
