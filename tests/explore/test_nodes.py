"""What the page says of one node."""

from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

import deepwalk_viz as dw
from deepwalk_viz.edit import add_edges
from deepwalk_viz.evaluation.predictions import confident_mistakes, predict
from deepwalk_viz.explore.neighbours import find_nodes, highest, most_similar, nearest
from deepwalk_viz.explore.surroundings import shared_windows, surroundings
from deepwalk_viz.export.tables import region_table
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.views import colouring, explore_figures
from deepwalk_viz.views.scatter import Scale


def test_most_similar_agrees_with_gensim(digits):
    keyed = pytest.importorskip("gensim.models").KeyedVectors(32)
    keyed.add_vectors(list(digits.nodes), digits.vectors)
    for node in digits.nodes[::300]:
        ours, theirs = dict(most_similar(digits, node)), dict(keyed.most_similar(node))
        assert list(ours) == list(theirs) and ours == pytest.approx(theirs, abs=1e-5)


def test_untrained_nodes_are_neither_asked_about_nor_offered(run_with):
    network = nx.path_graph(3)
    network.add_node("alone")
    run = run_with(dw.from_networkx(network), np.ones((4, 2)))
    assert [node for node, _ in most_similar(run, 1, count=99)] == ["0", "2"]
    for node, count, cause in [("alone", 1, "no edges"), ("?", 1, "No node"), ("0", 0, "count")]:
        with pytest.raises(dw.InputError, match=cause):
            most_similar(run, node, count)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(some.integers(2, 700), some.integers(1, 40), some.booleans())
def test_nearest_is_exact(size, count, without_itself):
    unit = normalize(np.random.default_rng(size).normal(size=(size, 5))).astype(np.float32)
    count, similar = min(count, size - 1), cosine_similarity(unit)
    if without_itself:
        np.fill_diagonal(similar, -9)
    places, cosines = nearest(unit, unit, count, np.arange(size) if without_itself else None)
    assert np.allclose(cosines, -np.sort(-similar)[:, :count], atol=1e-5)
    assert np.allclose(np.take_along_axis(similar, places, 1), cosines, atol=1e-5)


def pairs_by_hand(run, row, walks):
    taken, counts = Walker(run.graph, run.params).between(0, walks), Counter()
    for nodes, radii in zip(taken.nodes.tolist(), taken.radii.tolist(), strict=True):
        nodes = [node for node in nodes if node >= 0]
        for i, centre in enumerate(nodes):
            for other in nodes[max(0, i - radii[i]) : i + radii[i] + 1]:
                if row in (centre, other) and centre != other:
                    counts[centre + other - row] += 1
    return [counts[other] for other in range(len(run.graph))]


@pytest.mark.parametrize(
    "reading",
    [{}, {"directed": True}, {"format": "sequences"}],
    ids=["undirected", "with dead ends", "sequences"],
)
@pytest.mark.parametrize("window", [1, 3, 50])
def test_shared_windows_are_those_of_the_walks(reading, window, monkeypatch):
    monkeypatch.setattr("deepwalk_viz.explore.surroundings.BLOCK_STEPS", 50)
    text = "a b c a d\nd e\nb c b\n" if "format" in reading else "p q\nq r\nr p\nr s\ns t\n"
    graph = dw.read_graph(text, **reading)
    run = dw.embed(graph, window=window, dimensions=2, walks_per_node=7, walk_length=9)
    for row in range(len(graph)):
        shared = shared_windows(run, row)
        assert shared.counts.any() and shared.walks == run.walks_total
        assert shared.counts.tolist() == pairs_by_hand(run, row, run.walks_total)


def test_only_walks_that_were_taken_and_fit_are_counted(karate):
    for shared, walks in [
        (shared_windows(replace(karate, walks_done=50), 0), 50),
        (shared_windows(karate, 0, max_steps=40 * 30), 30),
    ]:
        assert shared.walks == walks and shared.counts.tolist() == pairs_by_hand(karate, 0, walks)


def test_an_updated_run_has_no_walks_to_count(karate):
    with pytest.raises(dw.InputError, match="cannot be replayed"):
        shared_windows(karate.update(add_edges(karate.graph, "new,0\n")), 0)


@pytest.mark.parametrize("directed", [False, True])
def test_surroundings_reach_each_nearest_vector_by_a_shortest_path(run_with, directed):
    network = nx.gnm_random_graph(80, 130, seed=1, directed=directed)
    graph = dw.from_adjacency(nx.to_scipy_sparse_array(network), directed=directed)
    network, around = network.to_undirected(), surroundings(run_with(graph), 3)
    hops = nx.single_source_shortest_path_length(network, 3)
    assert set(around.neighbours) == set(network[3])
    assert around.hops.tolist() == [hops.get(row, -1) for row in around.drawn]
    drawing = nx.Graph(around.drawn[around.edges].tolist())
    assert all(network.has_edge(*edge) for edge in drawing.edges)
    reachable = set(around.nearest.tolist()) & set(hops)
    assert max(hops[row] for row in reachable) > 2
    assert all(nx.shortest_path_length(drawing, 3, row) == hops[row] for row in reachable)


def test_search_prefers_an_exact_id_or_name():
    graph = replace(dw.read_graph("1,10\n10,2\n"), names=("Ann (a.k.a. Jo)", "Joanna", "Jo"))
    found = {
        text: find_nodes(graph, text).tolist() for text in ("1", " Jo ", "ANN", "(a.", "x", "")
    }
    assert found == {"1": [0], " Jo ": [2], "ANN": [0, 1], "(a.": [0], "x": [], "": []}


def test_a_name_is_found_without_its_accents_and_in_any_order():
    graph = dw.read_graph('"Wong, Raúl","Wong, Eva"\n"Wong, Eva",Raúl Díaz\n', header=False)
    found = [find_nodes(graph, text).tolist() for text in ("raul wong", "DIAZ", "eva diaz")]
    assert found == [[0], [2], []]


def test_mistakes_and_colours_follow_the_predictions(digits):
    table, labels = predict(digits), digits.graph.labels
    wrong = confident_mistakes(digits, table)
    assert set(wrong) == set(np.flatnonzero(table.label != table.predicted)) and len(wrong)
    assert table.confidence[wrong].is_monotonic_decreasing
    guessed = colouring.by_prediction(labels, table)
    assert guessed.classes == labels.classes  # so each class keeps its colour
    assert [guessed.of(row)[0] for row in range(len(table))] == table.predicted.tolist()
    marks = colouring.by_correctness(table)
    assert {row for row in range(len(table)) if marks.of(row) == ["Wrong"]} == set(wrong)


def test_a_region_is_exported_with_its_own_points_and_vectors(karate):
    plotted, table = np.arange(4, 34), predict(karate)
    points = np.column_stack([plotted, -plotted])
    region = region_table(karate, np.array([7, 30]), plotted, points, table)
    assert region.id.tolist() == ["7", "30"] and region.y.tolist() == [-7, -30]
    assert region.prediction.tolist() == table.predicted[[7, 30]].tolist()
    assert np.array_equal(region.filter(regex=r"^v\d"), karate.vectors[[7, 30]])
    bars = explore_figures.class_mix(karate.graph.labels, np.array([0, 1, 2, 33]))
    assert list(bars.data[0].x) == [0.75, 0.25] and list(bars.data[1].x) == [0.5, 0.5]


def test_an_attribute_is_a_scale_or_classes():
    def colour(*cells):
        return colouring.by_attribute(pd.Series(cells, dtype="str", name="a"))

    ages = colour("", "n/a", *map(str, range(20)))
    assert isinstance(ages, Scale) and np.isnan(ages.values[:2]).all() and ages.values[-1] == 19
    assert [colour("2", "", "10", "2").of(row) for row in range(4)] == [["2"], [], ["10"], ["2"]]
    assert colour("", "").classes == ()
    many = colour("common", "common", *(f"name {number}" for number in range(500)))
    assert len(many.classes) == colouring.MAX_CATEGORIES and many.of(0) == ["common"]


def test_names_stay_text_in_figures(run_with):
    graph = dw.read_graph("<b>,x\nx,y\n", labels={"<b>": "<i>", "x": "plain"}, format="edges")
    run, rows = run_with(graph), np.arange(3)
    cloud = explore_figures.cloud(graph, rows, run.vectors[:, :3], graph.labels, 0)
    drawing = explore_figures.neighbourhood(graph, surroundings(run, 0))
    for figure in (cloud, drawing):
        text = str(figure.to_dict()["data"])
        assert "&lt;b&gt;" in text and "<b>" not in text and "<i>" not in text
    assert [len(trace.x) for trace in cloud.data] == [1, 1, 1, 1]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 3000), st.integers(1, 12), st.floats(0, 1))
def test_the_highest_values_are_those_of_a_full_sort(size, count, gaps):
    random = np.random.default_rng(size)
    values = np.where(random.random(size) < gaps, np.nan, random.integers(-50, 50, size))
    expected = pd.Series(values).dropna().sort_values(ascending=False, kind="stable")
    assert highest(values, count).tolist() == expected.index[:count].tolist()


def test_shared_windows_follow_p_and_q_but_not_smoothing(karate):
    def counts(**settings):
        embedding = dw.embed(karate.graph, window=1, dimensions=2, walks_per_node=9, **settings)
        found = shared_windows(embedding, 11).counts
        assert found.tolist() == pairs_by_hand(embedding, 11, embedding.walks_total)
        return found

    # Node 11 has one edge, and walks that like to step back go along it again and again.
    assert counts(p=0.01, q=2)[0] / 1.5 > counts()[0] == counts(smoothing=2)[0]
