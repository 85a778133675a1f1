from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_info

from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation import scoring
from deepwalk_viz.evaluation.classifier import fit_weights
from deepwalk_viz.evaluation.methods import score_baseline
from deepwalk_viz.evaluation.protocol import plain_f1
from deepwalk_viz.evaluation.scoring import Split, guess, make_split, score_vectors, tally

quick = settings(derandomize=True, deadline=None, max_examples=40)


@pytest.fixture(scope="module")
def noisy(make_graph):
    """Several labels a node, from common to rare, and vectors that only hint at them."""
    rng = np.random.default_rng(0)
    members = rng.random((1500, 40)) < 0.3 / np.arange(1, 41) ** 1.2
    vectors = members @ rng.normal(size=(40, 32)) * 0.1 + rng.normal(0.1, 0.3, (1500, 32))
    return vectors.astype(np.float32), make_graph(nx.empty_graph(1500), members).labels


@quick
@given(
    st.integers(2, 200),
    st.integers(1, 40),
    st.sampled_from([0.001, 0.3, 1, 30]),
    st.sampled_from([0, 3]),
    st.sampled_from([1, 10]),
)
def test_the_solver_reaches_liblinears_minimum(n, d, scale, offset, c):
    rng = np.random.default_rng([n, d])
    x = (rng.normal(offset, 1, (n, d)) * scale).astype(np.float32)
    members = rng.random((n, 3)) < [0.02, 0.3, 0.9]
    members[:2] = [[True], [False]]

    def loss(w, y):
        return w @ w / 2 + c * np.logaddexp(0, np.where(y, -1, 1) * (x @ w[:-1] + w[-1])).sum()

    for ours, y in zip(fit_weights(x, members, c).T, members.T, strict=True):
        oracle = LogisticRegression(solver="liblinear", C=c, tol=1e-8, max_iter=5000).fit(x, y)
        theirs = np.append(oracle.coef_, oracle.intercept_)
        assert loss(ours.astype(float), y) <= loss(theirs, y) * 1.001


@pytest.mark.parametrize("fraction", [0.02, 0.1, 0.5, 0.9])
def test_f1_is_that_of_a_plain_liblinear_loop(noisy, fraction):
    split = make_split(noisy[1], fraction)
    assert score_vectors(*noisy, split) == pytest.approx(plain_f1(*noisy, split), abs=0.002)


def test_classes_in_blocks_score_as_classes_at_once(noisy, monkeypatch):
    split = make_split(noisy[1], 0.5)
    whole = score_vectors(*noisy, split)
    monkeypatch.setattr(scoring, "BLOCK_CELLS", 1)
    assert len(list(scoring.classify(*noisy, split))) > 1
    assert score_vectors(*noisy, split) == pytest.approx(whole, abs=0.002)


@quick
@given(st.integers(0, 1000), st.integers(1, 6))
def test_both_rules_match_sorting_and_scikit_learn(make_graph, seed, width):
    rng = np.random.default_rng(seed)
    truth, scores = rng.random((30, 6)) < 0.3, rng.integers(0, 9, (30, 6)) / 8  # with ties
    truth[~truth.any(axis=1), 0] = True
    labels = make_graph(nx.empty_graph(30), truth).labels
    parts = ((part, scores[:, part].copy()) for part in np.array_split(np.arange(6), width))
    guesses = guess(parts, labels, np.arange(30))

    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    expected = ranks < truth.sum(axis=1, keepdims=True), (scores > 0.5) | (ranks == 0)
    for ours, theirs in zip((guesses.top_k, guesses.thresholded), expected, strict=True):
        assert (ours.toarray() == theirs).all()
        oracle = [
            f1_score(truth, theirs, average=a, zero_division=np.nan) for a in ("micro", "macro")
        ]
        assert tally(ours, labels.matrix).f1 == pytest.approx(oracle)


def test_threads_get_the_same_scores_and_leave_blas_as_it_was(noisy):
    splits = [make_split(noisy[1], 0.3, repeat) for repeat in range(8)]
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda split: score_vectors(*noisy, split), splits))
    assert together == [score_vectors(*noisy, split) for split in splits]
    assert len(set(together)) == 8
    assert sorted(map(str, threadpool_info())) == sorted(map(str, before))


def test_a_split_covers_exactly_the_labelled_nodes(make_graph):
    labels = make_graph(nx.path_graph(100), [0, 1, -1, 1] * 25).labels
    split = make_split(labels, 0.2)
    assert len(split.train) == 15
    assert sorted([*split.train, *split.test]) == [row for row in range(100) if row % 4 != 2]
    assert set(make_split(labels, 0.2, seed=1).train) != set(split.train)


def test_a_class_missing_from_the_test_nodes_does_not_spoil_a_perfect_score(make_graph):
    classes = np.array([2] + [0, 1] * 20)
    labels = make_graph(nx.path_graph(41), classes).labels
    split = Split(np.arange(21), np.arange(21, 41))
    assert score_vectors(5 * np.eye(3)[classes], labels, split) == (1, 1)


def test_a_class_missing_from_training_is_never_guessed(make_graph):
    labels = make_graph(nx.path_graph(9), [1, 1, 2, 3, 4, 1, 1, 1, 0]).labels
    split = Split(np.arange(5), np.arange(5, 9))
    assert score_vectors(np.zeros((9, 2)), labels, split).micro == 0.75


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("fraction", [0.01, 0.99])
def test_tiny_graphs(make_graph, size, fraction):
    graph = make_graph(nx.path_graph(size), [0] * size)
    split = make_split(graph.labels, fraction)
    assert score_vectors(np.eye(size, 8), graph.labels, split) == (1, 1)
    assert score_baseline("wvrn", graph, split) == (1, 1)


def test_thousands_of_classes(make_graph):
    classes = np.arange(4000) // 2
    graph = make_graph(nx.from_edgelist(np.arange(4000).reshape(-1, 2).tolist()), classes)
    split = Split(np.arange(0, 4000, 2), np.arange(1, 4000, 2))
    vectors = np.random.default_rng(0).normal(size=(2000, 32))[classes]
    assert score_vectors(vectors, graph.labels, split).micro > 0.99
    assert score_baseline("wvrn", graph, split) == (1, 1)


def test_one_labelled_node_is_refused(make_graph):
    with pytest.raises(InputError, match="two labelled nodes"):
        make_split(make_graph(nx.path_graph(3), [0, -1, -1]).labels, 0.5)
