import heapq

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import deepwalk_viz as dw
from deepwalk_viz.model.tree import arrange_leaves, depths, grow_tree, huffman_tree
from deepwalk_viz.model.walks import Walker, step_chances
from deepwalk_viz.params import Params


def fit_of_steps(walks, weights):
    """The p-value of the steps taken, if each follows `weights`."""
    counts = np.zeros(weights.shape)
    taken = walks[:, 1:] >= 0
    np.add.at(counts, (walks[:, :-1][taken], walks[:, 1:][taken]), 1)
    assert not counts[weights == 0].any()
    expected = counts.sum(1, keepdims=True) * weights / weights.sum(1, keepdims=True)
    return stats.chisquare(counts[weights > 0], expected[weights > 0], ddof=len(weights) - 1).pvalue


@pytest.mark.parametrize("weighted", [False, True])
def test_steps_follow_the_transition_matrix(weighted):
    club = nx.karate_club_graph()
    strengths, plain = nx.to_numpy_array(club), nx.to_numpy_array(club, weight=None)
    right, wrong = (strengths, plain) if weighted else (plain, strengths)
    walks = dw.sample_walks(dw.from_adjacency(right), walks_per_node=100)
    assert fit_of_steps(walks, right) > 0.01
    assert fit_of_steps(walks, wrong) < 1e-9


def node2vec_chances(weights, previous, current, p, q):
    """Grover and Leskovec's definition, by the distance from the previous node."""
    bias = np.where(weights[previous] > 0, 1, 1 / q)
    bias[previous] = 1 / p
    return weights[current] * bias / (weights[current] @ bias)


def fit_of_biased_steps(walks, weights, p, q):
    triples = np.lib.stride_tricks.sliding_window_view(walks, 3, axis=1).reshape(-1, 3)
    counts = np.zeros((len(weights),) * 3)
    np.add.at(counts, tuple(triples[triples[:, 2] >= 0].T), 1)
    statistic = freedom = 0
    for previous, current in zip(*counts.sum(axis=2).nonzero(), strict=True):
        seen = counts[previous, current]
        expected = seen.sum() * node2vec_chances(weights, previous, current, p, q)
        assert not seen[expected == 0].any()
        statistic += ((seen - expected)[expected > 5] ** 2 / expected[expected > 5]).sum()
        statistic += max(0, seen[expected <= 5].sum() - 20 * (expected <= 5).sum()) ** 2
        freedom += max(0, (expected > 5).sum() - 1)
    return stats.chi2.sf(statistic, freedom)


@pytest.mark.parametrize(
    "p, q", [(0.25, 4), (4, 0.25), (0.1, 0.5), (2, 1), (1000, 1000), (0.05, 20)]
)
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_biased_steps_have_node2vecs_exact_chances(p, q, directed, weighted):
    random = np.random.default_rng(1)
    weights = (random.random((12, 12)) < 0.45) * (random.uniform(1, 5, (12, 12)) if weighted else 1)
    weights = (
        weights * (1 - np.eye(12)) if directed else np.triu(weights, 1) + np.triu(weights, 1).T
    )
    weights[11] *= not directed  # a dead end
    graph = dw.from_adjacency(weights, directed=directed)
    walks = dw.sample_walks(graph, 600, 20, p=p, q=q)
    assert fit_of_biased_steps(walks, weights, p, q) > 0.001
    assert fit_of_biased_steps(dw.sample_walks(graph, 600, 20), weights, p, q) < 1e-9
    for previous, current in zip(*weights[:, :11].nonzero(), strict=True):
        rows, chances = step_chances(graph, previous, current, p, q)
        assert chances == pytest.approx(node2vec_chances(weights, previous, current, p, q)[rows])


def test_one_long_sequence_does_not_pad_the_others():
    text = "a b c\nc d\n" * 50 + " ".join(f"n{i % 7}" for i in range(1000)) + "\n"
    walker = Walker(dw.read_graph(text, format="sequences"), Params(walks_per_node=2))
    packed, padded = walker.packed(30, 202), walker.between(30, 202)
    assert np.array_equal(packed.nodes, padded.nodes[padded.nodes >= 0])
    assert np.array_equal(packed.radii, padded.radii[padded.nodes >= 0])
    assert np.array_equal(np.diff(packed.bounds), (padded.nodes >= 0).sum(axis=1))


def test_arranged_leaves_keep_their_depths_and_lie_beside_their_neighbours():
    graph = dw.from_networkx(nx.connected_caveman_graph(60, 10))
    walker = Walker(graph, Params())
    plain = huffman_tree(walker.visits() * np.random.default_rng(0).uniform(1, 1.2, 600))
    arranged = arrange_leaves(plain, walker.first_visits())

    def siblings_in_one_cave(tree):
        order = np.argsort(tree.parent[:600])
        return np.mean(order[1:] // 10 == order[:-1] // 10)

    assert np.array_equal(depths(plain.parent), depths(arranged.parent))
    assert len({tuple(arranged.path(leaf)) for leaf in range(600)}) == 600
    assert siblings_in_one_cave(plain) < 0.1 < 0.5 < siblings_in_one_cave(arranged)


def test_each_pass_starts_once_from_every_node_in_a_new_order():
    starts = dw.sample_walks(dw.load_sample("karate"), walks_per_node=5)[:, 0].reshape(5, 34)
    assert (np.sort(starts) == np.arange(34)).all()
    assert len(np.unique(starts, axis=0)) == 5


def test_directed_walks_end_at_dead_ends():
    graph = dw.read_graph("a b\nb c\n", directed=True)
    walks = dw.sample_walks(graph, walks_per_node=1, walk_length=4)
    assert walks.dtype == np.int32
    assert sorted(walks.tolist()) == [[0, 1, 2, -1], [1, 2, -1, -1], [2, -1, -1, -1]]


def test_radii_are_uniform_from_one_to_w():
    radii = Walker(dw.load_sample("karate"), Params(window=7)).between(0, 1000).radii
    assert (radii.min(), radii.max()) == (1, 7)
    assert stats.chisquare(np.bincount(radii.ravel())[1:]).pvalue > 0.01


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 340), st.integers(0, 100))
def test_any_stretch_of_walks_stands_alone(start, count):
    graph = dw.load_sample("karate")
    stretch = Walker(graph, Params(walks_per_node=10, seed=3)).between(start, start + count)
    assert np.array_equal(stretch.nodes, dw.sample_walks(graph, seed=3)[start : start + count])


def test_a_nodes_own_walks_are_among_the_runs():
    graph = dw.load_sample("karate")
    walks = dw.sample_walks(graph)
    own = Walker(graph, Params(walks_per_node=10)).starting_at(5).nodes
    assert np.array_equal(own, walks[walks[:, 0] == 5])


@pytest.mark.parametrize("length", [5, 90])
def test_expected_visits_match_counted_ones(length):
    graph = dw.load_sample("les_miserables")
    counted = np.bincount(dw.sample_walks(graph, 2000, length).ravel()) / 2000
    assert np.allclose(Walker(graph, Params(walk_length=length)).visits(), counted, rtol=0.1)


def test_observed_sequences_replace_sampled_walks():
    long = [f"n{i % 7}" for i in range(1500)]
    graph = dw.read_graph("a b c a\nc d\n" + " ".join(long) + "\n", format="sequences")
    walks = dw.sample_walks(graph, walks_per_node=1)
    seen = sorted([graph.nodes[row] for row in walk[walk >= 0]] for walk in walks)
    assert seen == sorted([list("abca"), list("cd"), long[:1000], long[1000:]])


def test_walks_too_many_to_hold_are_refused():
    with pytest.raises(dw.InputError, match="Lower walks_per_node"):
        dw.sample_walks(dw.load_sample("karate"), walks_per_node=100_000, walk_length=1000)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 1000), min_size=2, max_size=60))
def test_the_tree_is_as_short_as_a_textbook_huffman_code(counts):
    heap, best = sorted(counts), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        best += joined
        heapq.heappush(heap, joined)
    assert depths(huffman_tree(counts).parent)[: len(counts)] @ counts == best


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(2, 20), st.integers(0, 40))
def test_a_grown_tree_has_a_code_for_every_node_and_extends_the_old_codes(old, new):
    tree = huffman_tree(np.arange(1, old + 1))
    places = np.random.default_rng(new).permutation(old + new)[:old]
    grown = grow_tree(tree, places, old + new)
    codes = [tuple(turn for _, turn in grown.path(leaf)) for leaf in range(old + new)]
    assert len(set(codes)) == old + new
    assert sum(0.5 ** len(code) for code in codes) == 1
    for leaf, place in enumerate(places):
        before = tuple(turn for _, turn in tree.path(leaf))
        assert codes[place][: len(before)] == before
