"""What the page says of the space as a whole, and of two runs."""

import networkx as nx
import numpy as np
import pytest
from scipy.stats import ortho_group, spearmanr
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors

import deepwalk_viz as dw
from deepwalk_viz.explore import geometry
from deepwalk_viz.explore.comparison import both_runs, compare
from deepwalk_viz.views.explore_figures import overlap_bars


def neighbour_sets(points, count, metric="cosine"):
    search = NearestNeighbors(n_neighbors=count, metric=metric).fit(points)
    return [set(rows) for rows in search.kneighbors(return_distance=False)]


def shares(some, others):
    return [len(one & other) / len(one) for one, other in zip(some, others, strict=True)]


def test_faithfulness_agrees_with_scikit_learn(digits):
    rows = np.arange(0, 1797, 3)
    points = dw.project(digits, "pca", rows=rows)
    table = geometry.faithfulness(digits, rows, points)
    for k in (1, 10, 100):
        sets = neighbour_sets(digits.vectors[rows], k), neighbour_sets(points, k, "euclidean")
        assert table.kept[k] == pytest.approx(np.mean(shares(*sets)), abs=0.002)
    shuffled = geometry.faithfulness(digits, rows, np.random.default_rng(0).permutation(points))
    assert shuffled.kept[10] == pytest.approx(table.chance[10], abs=0.01)
    assert table.kept[10] > 10 * table.chance[10]


def test_similarity_by_hops_agrees_with_networkx(run_with):
    network = nx.disjoint_union(nx.lollipop_graph(4, 15), nx.path_graph(2))
    network.add_node(len(network))  # untrained, so in no pair
    run = run_with(dw.from_networkx(network))
    hops = np.minimum(nx.floyd_warshall_numpy(network), geometry.FURTHER)[:-1, :-1]
    cosines, table = cosine_similarity(run.vectors[:-1]), geometry.similarity_by_hops(run)
    assert table.index.tolist() == list(range(1, geometry.FURTHER + 1))
    for far, row in table.iterrows():
        assert row.pairs == (hops == far).sum()
        assert row["median"] == pytest.approx(np.median(cosines[hops == far]), abs=1e-5)


def test_similarity_falls_with_distance_only_after_training(digits, run_with):
    trained = geometry.similarity_by_hops(digits)["median"]
    assert trained[1] > trained[2] > trained[3] > trained[6] and trained[1] > trained[6] + 0.4
    assert geometry.similarity_by_hops(run_with(digits.graph))["median"].abs().max() < 0.1


def test_length_against_degree(karate):
    expected = spearmanr(karate.graph.degrees, np.linalg.norm(karate.vectors, axis=1)).statistic
    assert geometry.rank_correlation(geometry.length_by_degree(karate)) == pytest.approx(expected)


def test_a_turned_shuffled_and_wider_copy_is_the_same_run(digits, run_with):
    order = np.random.default_rng(0).permutation(1797)[:1500]
    turn = ortho_group.rvs(48, random_state=0)[:32]
    copy = run_with(digits.graph.subgraph(order), 3 * digits.vectors[order] @ turn)
    for first, second in [(digits, copy), (copy, digits)]:
        comparison = compare(first, second)
        assert comparison.common == copy.trained.sum() and comparison.overlap > 0.999
        assert set(comparison.table.node) == set(copy.graph.index[copy.trained])
        assert np.allclose(*np.split(both_runs(first, comparison), 2), atol=1e-3)


def test_overlap_agrees_with_scikit_learn_and_is_chance_for_noise(digits, run_with):
    other = dw.embed(digits.graph, dimensions=32, window=5, walks_per_node=10, seed=1)
    comparison = compare(digits, other)
    expected = shares(neighbour_sets(digits.vectors, 10), neighbour_sets(other.vectors, 10))
    assert np.isclose(comparison.table.overlap, expected).mean() > 0.995
    assert 0.5 < comparison.overlap < 0.99

    sampled = compare(digits, other, max_nodes=100).table
    assert len(sampled) == 100
    assert np.isclose(sampled.overlap, comparison.table.overlap[sampled.index]).mean() > 0.98
    noise = compare(digits, run_with(digits.graph))
    assert noise.overlap == pytest.approx(noise.chance, abs=0.003)


def test_runs_without_common_ids_are_refused(karate, run_with):
    with pytest.raises(dw.InputError, match="in common"):
        compare(karate, run_with(dw.read_graph("Ann,Bob\nBob,0\n")))
    with pytest.raises(dw.InputError, match="neighbours"):
        compare(karate, karate, neighbours=34)


@pytest.mark.filterwarnings("error")
def test_only_unrelated_graphs_bring_a_caution(karate, digits):
    with pytest.warns(UserWarning, match="look unrelated.*34 ids"):
        comparison = compare(karate, digits)
    assert "unrelated" in repr(comparison) and "unrelated" in comparison._repr_html_()
    part = dw.embed(karate.graph.subgraph(np.arange(20)), dimensions=4)
    grown = karate.update(dw.add_edges(karate.graph, "new,0\n5,33\n"))
    assert not any(compare(karate, other).caution for other in (karate, part, grown))


def test_equal_lengths_have_no_rank_correlation(digits, run_with):
    units = digits.vectors / np.linalg.norm(digits.vectors, axis=1, keepdims=True)
    table = geometry.length_by_degree(run_with(digits.graph, 3 * units))
    assert table.length.nunique() > 1 and np.isnan(geometry.rank_correlation(table))


def test_the_histogram_spans_the_maps_scale_when_all_nodes_are_equally_stable(karate):
    marker = overlap_bars(compare(karate, karate)).data[0].marker
    assert list(marker.color) == list(range(9)) and marker.cmin is marker.cmax is None
