"""The kernel against deepwalk.py, and at the edges of what is allowed."""

import os
import subprocess
import sys
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

import deepwalk_viz as dw
from deepwalk_viz.embedding import check_trainer_state
from deepwalk_viz.model import deepwalk
from deepwalk_viz.model.fast import simd
from deepwalk_viz.model.fast.tables import Tables
from deepwalk_viz.model.training import Trainer
from deepwalk_viz.model.tree import huffman_tree, stumps
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import RANGES, Params

ALPHA = 1e-4  # small enough that the order of the updates does not matter


def textbook_changes(phi, psi, tree, walks, noise):
    """What deepwalk.py does to Φ and Ψ. A noise node is a path of one classifier."""
    n, moved = len(phi), (phi.astype(float), psi.astype(float))
    paths = [[(row - n, turn) for row, turn in tree.path(leaf)] for leaf in range(n)]
    for walk, radii, drawn in zip(walks.nodes, walks.radii, noise, strict=True):
        walk = walk[walk >= 0].tolist()
        deepwalk.skip_gram(*moved, paths, walk, radii, ALPHA)
        for j, radius in enumerate(radii[: len(walk)]):
            window = walk[max(0, j - radius) : j] + walk[j + 1 : j + radius + 1]
            for node, row in product(window, drawn[j]):
                deepwalk.gradient_step(*moved, node, [(row - n, 0)], ALPHA / len(drawn[j]))
    return np.r_[moved[0] - phi, moved[1] - psi]


def kernel_and_textbook(graph, params, spoil=lambda walks: walks):
    walker = Walker(graph, params)
    visits, walks = walker.visits(), walker.between(0, 2)
    tree = stumps(len(graph)) if params.objective == "negative" else huffman_tree(visits)
    tables = Tables(tree, visits, params)
    random = np.random.default_rng(params.seed)
    for part in (tables.phi, tables.psi):
        part[:] = random.uniform(-1, 1, part.shape) * 1.3 / params.dimensions**0.25
    before = np.r_[tables.phi, tables.psi]
    noise = np.split(tables.noise(walks.packed()), 2)
    expected = textbook_changes(tables.phi, tables.psi, tree, spoil(walks), noise)
    tables.learn(walks.packed(), np.full(2, ALPHA, np.float32))
    assert not tables.table[:, params.dimensions :].any()
    return np.r_[tables.phi, tables.psi] - before, expected


def relative_gap(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    nodes=st.sampled_from([3, 9, 40, 500, 900]),
    dimensions=st.sampled_from([2, 7, 32, 33, 100, 512]),
    window=st.sampled_from([1, 2, 10, 1000]),
    walk_length=st.sampled_from([2, 3, 15, 40]),
    objective=st.sampled_from(["hierarchical", "negative"]),
    seed=st.integers(0, 99),
)
def test_kernel_does_the_textbook_update(nodes, **settings):
    graph = dw.from_networkx(nx.barabasi_albert_graph(nodes, 2, seed=1))
    assert relative_gap(*kernel_and_textbook(graph, Params(**settings))) < 0.02


def test_the_comparison_would_notice_skipped_pairs():
    graph = dw.from_networkx(nx.barabasi_albert_graph(600, 2, seed=1))
    narrower = kernel_and_textbook(graph, Params(), lambda w: w._replace(radii=w.radii - 1))
    assert relative_gap(*narrower) > 0.1


def test_kernel_stops_at_a_dead_end():
    chains = nx.disjoint_union_all([nx.path_graph(15, nx.DiGraph)] * 40)
    graph = dw.from_networkx(chains, directed=True)
    assert relative_gap(*kernel_and_textbook(graph, Params(dimensions=20))) < 0.02


def test_a_huge_window_does_not_overshoot_at_the_top_of_the_tree():
    star = dw.from_networkx(nx.star_graph(500))
    vectors = dw.embed(star, window=1000, walk_length=200, walks_per_node=1, dimensions=4).vectors
    assert np.linalg.norm(vectors, axis=1).max() < 50


def lopsided():
    graph = nx.cycle_graph(40)
    for number, (_, _, data) in enumerate(graph.edges(data=True)):
        data["weight"] = 10.0 ** (15 * number - 290)
    return graph


@pytest.mark.parametrize("objective", ["hierarchical", "negative"])
@pytest.mark.parametrize(
    "settings",
    [
        {"window": 1000, "walk_length": 1000, "walks_per_node": 1, "dimensions": 2},
        {"window": 20, "walk_length": 100, "walks_per_node": 20, "dimensions": 512},
        {"window": 1, "walk_length": 2, "walks_per_node": 1, "dimensions": 3},
    ],
)
@pytest.mark.parametrize(
    "shape",
    [nx.path_graph(2), nx.path_graph(3), nx.star_graph(30), nx.complete_graph(12), lopsided()],
)
def test_extremes_stay_bounded(shape, settings, objective):
    vectors = dw.embed(dw.from_networkx(shape), objective=objective, **settings).vectors
    assert np.linalg.norm(vectors, axis=1).max() < 50


@pytest.mark.parametrize("objective", ["hierarchical", "negative"])
@pytest.mark.parametrize("shape", [nx.star_graph(6200), nx.path_graph(1200)])
def test_many_workers_stay_bounded(shape, objective):
    settings = {"window": 30, "walks_per_node": 1, "walk_length": 20, "dimensions": 8}
    embedding = dw.embed(dw.from_networkx(shape), objective=objective, workers=16, **settings)
    assert embedding.params.workers > 4
    assert np.linalg.norm(embedding.vectors, axis=1).max() < 50


@pytest.mark.parametrize("objective", ["hierarchical", "negative"])
@pytest.mark.parametrize("rate", RANGES["learning_rate"])
@pytest.mark.parametrize(
    "shape", [nx.path_graph(2), nx.complete_graph(6), lopsided(), nx.star_graph(1100)]
)
def test_no_learning_rate_gives_nan(shape, rate, objective):
    passes = 1 + 1000 // len(shape)
    settings = {"learning_rate": rate, "objective": objective, "walks_per_node": passes}
    for more in ({"window": 40, "dimensions": 2}, {"dimensions": 32, "smoothing": 20, "p": 0.01}):
        embedding = dw.embed(shape, **settings, **more)
        assert np.isfinite(check_trainer_state(embedding).vectors).all()


@pytest.mark.parametrize("objective", ["hierarchical", "negative"])
@pytest.mark.parametrize("workers", [2, 5])
def test_workers_together_make_the_changes_of_one(objective, workers):
    graph = dw.from_networkx(nx.barabasi_albert_graph(1000, 2, seed=1))

    def changes(count):
        trainer = Trainer(graph, Params(objective=objective, dimensions=20, workers=count))
        both = trainer.tables.table[:2000, :20]
        both[:] = before = np.random.default_rng(0).uniform(-0.5, 0.5, both.shape).astype("f4")
        for start in (0, 60):
            assert trainer.learn(start, np.full(60, ALPHA / 10, np.float32))
        return both - before

    assert relative_gap(changes(workers), changes(1)) < 0.02


def test_index_checks_cover_vector_loads():
    @njit(boundscheck=True)
    def copy(array, start):
        simd.store(array, 0, simd.load(array, start))

    array = np.arange(simd.LANES + 1, dtype=np.float32)
    copy(array, 1)
    assert array[0] == 1
    with pytest.raises(IndexError):
        copy(array, 2)


@pytest.mark.parametrize("lanes", [8, 16])
def test_all_the_above_with_index_checks_at_each_vector_width(lanes, tmp_path):
    # LLVM heeds the last word on a feature and splits up vectors that are too wide, so both
    # widths run on any processor.
    features = {8: "", 16: "+avx512f,-avx512f"}[lanes]
    environment = os.environ | {
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_CACHE_DIR": str(tmp_path),
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": features,
    }
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not all_the_above"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
