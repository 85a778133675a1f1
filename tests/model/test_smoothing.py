from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from sklearn.preprocessing import normalize

import deepwalk_viz as dw
from deepwalk_viz.model import smoothing
from deepwalk_viz.model.training import train


def by_the_manual(weights, vectors, steps):
    weights = np.maximum(weights, weights.T)
    mean = normalize(weights / np.sqrt((weights > 0).sum(axis=0)), "l1")
    for _ in range(steps):
        vectors = 0.17 * vectors + 0.83 * mean @ vectors
    vectors = vectors - vectors.mean(axis=0)
    moments = normalize(vectors).T @ normalize(vectors)
    moments += 1e-3 * moments.diagonal().mean() * np.eye(len(moments))
    return 3 * normalize(vectors @ fractional_matrix_power(moments, -0.3))


@pytest.mark.parametrize("objective", ["hierarchical", "negative"])
@pytest.mark.parametrize("directed, dimensions, steps", [(False, 70, 1), (True, 5, 4)])
def test_smoothing_is_what_the_manual_says(objective, directed, dimensions, steps, monkeypatch):
    monkeypatch.setattr(smoothing, "BLOCK", 30)
    weights = nx.to_numpy_array(nx.les_miserables_graph())
    weights = np.triu(weights) if directed else weights
    graph = dw.from_adjacency(weights, directed=directed)
    plain = dw.embed(graph, objective=objective, dimensions=dimensions, walks_per_node=5)
    smoothed = dw.embed(graph, **replace(plain.params, smoothing=steps))
    start = plain.vectors + plain.trainer_state["psi"] * (objective == "negative")
    expected = by_the_manual(weights, start.astype(float), steps)
    assert np.allclose(smoothed.vectors, expected, atol=2e-3)


@pytest.mark.parametrize("engine", ["native", "gensim"])
def test_an_isolated_node_is_left_as_it_started(engine):
    pytest.importorskip(engine if engine == "gensim" else "numba")
    shape = nx.barbell_graph(5, 0)
    shape.add_node("alone")
    first, last = dw.train(shape, snapshots=2, preset="fast", engine=engine)
    assert np.array_equal(first["alone"], last["alone"])
    assert np.allclose(np.linalg.norm(last.vectors[:10], axis=1), 3)


def test_many_steps_do_not_make_all_vectors_alike():
    vectors = normalize(dw.embed(dw.load_sample("les_miserables"), smoothing=20).vectors)
    assert (vectors @ vectors.T).mean() < 0.3


def test_a_snapshot_is_what_stopping_there_would_give():
    graph = dw.load_sample("les_miserables")
    first, *middle, last = dw.train(graph, preset="fast")
    assert np.abs(first.vectors).max() < 0.02
    assert np.array_equal(last.vectors, dw.embed(graph, preset="fast").vectors)
    snapshot, done = middle[-1], [0]
    *_, stopped = train(
        graph,
        last.params,
        should_stop=lambda: done[-1] >= snapshot.progress,
        on_progress=done.append,
    )
    assert np.array_equal(stopped.vectors, snapshot.vectors)


def test_the_sides_of_a_two_mode_graph_keep_their_groups():
    random = np.random.default_rng(0)
    shop = nx.Graph(
        (f"user {user}", f"item {user % 4 + 4 * item if item < 18 else random.integers(72)}")
        for user in range(200)
        for item in random.integers(20, size=5)
    )
    embedding = dw.embed(shop, preset="fast")
    groups = np.array([int(node.split()[1]) % 4 for node in embedding.nodes])
    users = np.char.startswith(embedding.nodes, "user")
    nearest_item = (embedding.vectors[users] @ embedding.vectors[~users].T).argmax(axis=1)
    assert np.mean(groups[~users][nearest_item] == groups[users]) > 0.9


def test_the_fast_preset_scores_the_papers_f1_on_blogcatalog(datasets):
    embedding = dw.embed(dw.load_sample("blogcatalog"), preset="fast")
    scores = dw.evaluate(embedding, fractions=[0.1], repeats=3, baselines=[])
    assert scores.micro_f1.mean() > 0.358 and scores.macro_f1.mean() > 0.205
