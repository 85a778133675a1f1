import os
import subprocess
import sys
from concurrent.futures import CancelledError

import numpy as np
import pytest
from scipy import sparse
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

import deepwalk_viz as dw
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore import umap_process
from deepwalk_viz.explore.projection import align
from deepwalk_viz.explore.umap_process import umap_points
from deepwalk_viz.explore.umap_worker import nearest_neighbours
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import Params


def run_of(vectors, untrained=()):
    n = len(vectors)
    graph = Graph(tuple(map(str, range(n))), sparse.csr_array((n, n)))
    trained = ~np.isin(np.arange(n), untrained)
    return Embedding(graph, Params(), np.float32(vectors), trained, 1, 1, 0.0)


def clusters(count=12, size=25):
    random = np.random.default_rng(0)
    return np.repeat(np.eye(count), size, axis=0) + random.normal(0, 0.12, (count * size, count))


def test_umap_keeps_neighbours_that_pca_loses_and_repeats():
    run = run_of(clusters())
    umap, pca = dw.project(run), dw.project(run, "pca")
    assert trustworthiness(run.vectors, umap) > 0.97 > trustworthiness(run.vectors, pca)
    assert np.array_equal(umap, dw.project(run))
    assert not np.array_equal(umap, dw.project(run, min_dist=0.8, n_neighbors=5))


def test_pca_is_the_singular_value_decomposition():
    run = run_of(clusters() * np.arange(1, 13))
    left, values, _ = np.linalg.svd(run.vectors - run.vectors.mean(axis=0), full_matrices=False)
    points = dw.project(run, "pca", dimensions=3)
    assert abs(points) == pytest.approx(abs(left * values)[:, :3], abs=1e-2)


@pytest.mark.parametrize("nodes", [2, 3, 4, 5, 6, 17])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_tiny_graphs_get_distinct_finite_points(nodes, dimensions):
    run = run_of(np.random.default_rng(0).normal(size=(nodes, 8)))
    points = dw.project(run, dimensions=dimensions)
    assert points.shape == (nodes, dimensions)
    assert np.isfinite(points).all()
    assert len(np.unique(points, axis=0)) == nodes


def test_identical_vectors_get_finite_points():
    assert np.isfinite(dw.project(run_of(np.ones((40, 8))))).all()


def test_two_dimensions_are_shown_as_they_are():
    run = run_of(clusters(count=2))
    assert np.array_equal(dw.project(run), run.vectors)


def test_untrained_nodes_have_no_point_and_no_influence():
    vectors = clusters()
    points = dw.project(run_of(vectors, untrained=[0]))
    assert np.isnan(points[0]).all()
    assert np.array_equal(points[1:], dw.project(run_of(vectors[1:])))


@pytest.mark.parametrize(
    "options", [{"method": "tsne"}, {"dimensions": 4}, {"n_neighbors": 1}, {"min_dist": 2}]
)
def test_bad_options_are_named(options):
    with pytest.raises(dw.InputError, match=next(iter(options))):
        dw.project(run_of(clusters()), **options)


@pytest.mark.parametrize(("nodes", "k"), [(5, 4), (61, 15), (513, 2), (2_003, 15), (900, 200)])
def test_neighbours_are_those_that_scikit_learn_finds(nodes, k):
    unit = normalize(np.random.default_rng(0).normal(size=(nodes, 12)).astype(np.float32))
    expected, _ = NearestNeighbors(n_neighbors=k).fit(unit).kneighbors(unit)
    indices, distances = nearest_neighbours(unit, k)
    assert np.allclose(distances, expected, atol=1e-4)
    assert np.allclose(np.linalg.norm(unit[indices] - unit[:, None], axis=2), expected, atol=1e-4)
    assert np.array_equal(indices[:, 0], np.arange(nodes))


def test_align_undoes_a_turn_a_mirror_and_a_shift():
    target = np.random.default_rng(0).normal(size=(30, 2))
    assert align(target @ [[0.6, 0.8], [0.8, -0.6]] + 5, target) == pytest.approx(target)


def test_the_umap_process_is_replaced_after_a_crash():
    vectors = np.float32(clusters())
    expected = umap_points(vectors)
    first = umap_process.quick.process

    def crash_once():
        first.kill()
        return False

    umap_process.quick.submit(vectors, epochs=200_000)  # so that the crash comes during a request
    assert np.array_equal(umap_points(vectors, crash_once), expected)
    assert umap_process.quick.process is not first


def test_waiting_for_the_umap_process_can_be_stopped():
    with pytest.raises(CancelledError):
        umap_points(np.float32(clusters()), lambda: True, epochs=3_000)


def output_of(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=600)


CONCURRENT = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from deepwalk_viz.explore.umap_process import umap_points

vectors = np.random.default_rng(0).random((1100, 8), np.float32)
with ThreadPoolExecutor(8) as pool:
    pictures = list(pool.map(umap_points, [vectors] * 8))
with multiprocessing.get_context("fork").Pool(1) as pool:
    pictures += pool.map(umap_points, [vectors])
print(all(np.array_equal(p, pictures[0]) for p in pictures + [umap_points(vectors)]))
"""


def test_threads_and_forked_processes_get_the_same_picture_even_on_the_workqueue_layer():
    assert output_of(CONCURRENT, NUMBA_THREADING_LAYER="workqueue").split() == ["True"]


PLAIN = """
import numpy as np, umap
from deepwalk_viz.explore import umap_process, umap_worker

umap_worker._umap_class = lambda: umap.UMAP
vectors = np.random.default_rng(0).random((1100, 8), np.float32)
print(np.array_equal(umap_worker.fit(vectors), umap_process.umap_points(vectors)))
"""


def test_the_picture_is_that_of_umap_learn_as_it_comes():
    assert output_of(PLAIN).split() == ["True"]


WARMED = """
import numpy as np
from deepwalk_viz.explore import umap_process, umap_worker

def fit(rows, **options):
    umap_worker.fit(np.random.default_rng(0).random((rows, 4), np.float32), epochs=11, **options)

def loaded():
    import umap
    modules = umap.umap_, umap.layouts, umap.utils, umap.init_balance
    return sum(len(getattr(f, "overloads", ())) for m in modules for f in vars(m).values())

counts = []
for sizes in umap_process.WARM_UP_ROWS[:1], umap_process.WARM_UP_ROWS, (6, 3_000, 33_000):
    for rows in sizes:
        fit(rows)
    counts.append(loaded())
fit(2_000, dimensions=3)
print(counts[0] < counts[1], counts[1] == counts[2] == loaded())
"""


def test_the_warm_up_covers_the_kernels_of_every_size():
    assert output_of(WARMED).split() == ["True", "True"]


def test_a_script_ends_in_silence_where_processes_are_not_forked(tmp_path):
    """As on macOS, and on Linux from Python 3.14."""
    (tmp_path / "sitecustomize.py").write_text(
        "import multiprocessing; multiprocessing.set_start_method('spawn')"
    )
    script = (
        "import numpy as np; from deepwalk_viz.explore.umap_process import umap_points;"
        "umap_points(np.random.default_rng(0).random((100, 8)))"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")
