"""Similar nodes, suggested links, clusters, and the scikit-learn transformer."""

import pickle
import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import deepwalk_viz as dw
from benchmarks.suggesting import shop, table_recall
from deepwalk_viz.evaluation.links import hold_out, recall, rivals
from deepwalk_viz.explore import candidates, clusters, suggestions, transformer
from deepwalk_viz.explore.answers import with_names

QUICK = {"window": 5, "dimensions": 32, "walks_per_node": 6, "walk_length": 20}


@pytest.fixture(scope="module")
def blocks():
    network = nx.planted_partition_graph(5, 40, 0.3, 0.01, seed=1)
    network.add_node("alone")
    return dw.embed(dw.from_networkx(network, label="block"), **QUICK)


def test_similar_nodes_agree_with_scikit_learn(digits):
    table, cosines = dw.similar(digits, 5), cosine_similarity(digits.vectors)
    np.fill_diagonal(cosines, -2)
    assert list(table) == ["id", "other", "cosine"] and "Exact" in repr(table)
    assert table.id.tolist() == np.repeat(digits.nodes, 5).tolist()
    assert np.allclose(table.cosine, -np.sort(-cosines)[:, :5].ravel(), atol=1e-5)
    rows = digits.graph.rows
    assert np.allclose(table.cosine, cosines[rows(table.id), rows(table.other)], atol=1e-5)

    sevens = np.flatnonzero(digits.graph.labels.joined() == "7")
    table = dw.similar(digits, 3, among="7")
    assert np.allclose(table.cosine, -np.sort(-cosines[:, sevens])[:, :3].ravel(), atol=1e-5)
    assert table.equals(dw.similar(digits, 3, among=sevens))


def test_a_basket_agrees_with_gensim(digits):
    pytest.importorskip("gensim")
    table = dw.similar(digits, basket=[3, 14, 3, 15])
    expected = dict(digits.to_keyed_vectors().most_similar(["3", "14", "15"]))
    assert table.other.tolist() == list(expected)
    assert table.cosine.tolist() == pytest.approx(list(expected.values()), abs=1e-5)


def test_sides_and_names(run_with):
    graph = dw.read_graph("user,film\n1,1\n1,2\n2,2\n3,1\n", two_mode=True)
    names = {"user:1": "Ann", "user:2": "Bo", "user:3": "Bo", "film:1": "Up", "film:2": "Jaws"}
    embedding = run_with(graph := replace(graph, names=tuple(map(names.get, graph.nodes))))
    table = dw.similar(embedding, 9, "film", nodes=["Ann", "Up"])
    assert table.id.tolist() == ["user:1", "user:1", "film:1"]
    last = with_names(table, graph).drop(columns="cosine").iloc[-1].tolist()
    assert last == ["1", "2", "film", "Up", "film", "Jaws"]
    assert with_names(dw.similar(embedding, basket="Ann"), graph).id[0] == "basket"
    assert dw.similar(embedding, among=[]).empty and dw.suggest_links(embedding, nodes=[]).empty
    for options, cause in [
        ({"nodes": ["Bo"]}, "Several nodes"),
        ({"among": "book"}, "'user', 'film'"),
        ({"basket": []}, "empty"),
        ({"count": 0}, "count"),
    ]:
        with pytest.raises(dw.InputError, match=cause):
            dw.similar(embedding, **options)


@pytest.mark.parametrize("ask", [dw.similar, dw.suggest_links, dw.cluster])
def test_an_untrained_node_is_in_no_answer(blocks, ask):
    table = ask(blocks)
    assert table.id.nunique() == 200 and not table.eq("alone").any(axis=None)
    assert table.attrs["note"] in repr(table)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    some.integers(2, 30), some.integers(1, 90), some.sampled_from([None, "directed", "two_mode"])
)
def test_a_suggestion_is_never_an_edge_and_none_is_missing(run_with, size, edges, kind):
    pairs = np.random.default_rng(edges).integers(size, size=(edges, 2))
    text = "0,1\n" + "".join(f"{a},{b}\n" for a, b in pairs)
    graph = dw.read_graph(text, format="edges", **({kind: True} if kind else {}))
    table = dw.suggest_links(replace(run_with(graph), walks_total=40), 4)
    allowed = (graph.undirected().toarray() == 0) & np.outer(graph.degrees, graph.degrees).astype(
        bool
    )
    np.fill_diagonal(allowed, False)
    if graph.sides:
        allowed &= graph.side_codes[:, None] != graph.side_codes
    rows = graph.rows(table.id)
    assert allowed[rows, graph.rows(table.other)].all() and table.score.between(0, 1).all()
    assert not table.duplicated(["id", "other"]).any()
    assert (np.bincount(rows, minlength=len(graph)) == allowed.sum(axis=1).clip(max=4)).all()
    assert (table.groupby("id").score.diff().dropna() <= 0).all()


def test_the_path_sums_are_those_of_the_matrices(karate):
    others, features = candidates.Candidates(karate, 100).of(np.arange(34))
    edges = (karate.graph.adjacency.toarray() > 0).astype(float)
    degrees, (row, place) = edges.sum(axis=0), np.nonzero(others >= 0)
    two = edges / degrees @ edges * (1 - np.eye(34))
    expected = edges / np.log(degrees.clip(2)) @ edges, two, two / degrees @ edges
    sums = np.exp(features[row, place, :4]) - candidates.FLOORS
    for column, matrix in enumerate(expected):
        assert np.allclose(sums[:, column], matrix[row, others[row, place]], atol=1e-4)


def figures(table):
    return [float(share) / 100 for share in re.findall(r"([\d.]+)%", table.attrs["note"])]


@pytest.mark.parametrize("name", ["flights", "shop"])
def test_suggestions_beat_the_rivals_about_as_they_claim(name):
    graph = shop(1_500, 500) if name == "shop" else dw.load_sample(name)
    held = hold_out(graph, np.random.default_rng(7))
    embedding = dw.embed(held.graph, **QUICK)
    table = dw.suggest_links(embedding)
    found = table_recall(table, held)
    assert found > 1.1 * max(recall(rival, held) for rival in rivals(held).values())
    # The claim comes from a graph with a tenth fewer edges again, so it is a little modest.
    assert found - 0.1 < figures(table)[0] < found + 0.02
    few = dw.suggest_links(embedding, nodes=graph.nodes[:2])
    assert few.other.tolist() == table.other[:20].tolist()


def test_no_success_is_claimed_on_a_random_graph(monkeypatch):
    seen, fit = [], suggestions.fit
    monkeypatch.setattr(suggestions, "fit", lambda *given: seen.append(given[0]) or fit(*given))
    embedding = dw.embed(dw.from_networkx(nx.gnm_random_graph(600, 3_000, seed=0)), **QUICK)
    assert figures(dw.suggest_links(embedding))[0] < 0.04  # chance is 10 in 590
    dw.suggest_links(embedding, nodes=[0])
    assert [graph.edge_count for graph in seen] == [2_700]  # once, and without the hidden edges


def test_planted_clusters_are_found_and_are_stable(blocks):
    table = dw.cluster(blocks)
    assert list(table) == ["id", "cluster"] and table.equals(dw.cluster(blocks))
    assert adjusted_rand_score(np.arange(200) // 40, table.cluster) > 0.97
    assert table.attrs["stability"] > 0.97 and "are stable" in table.attrs["note"]
    for facts in table.attrs["clusters"]:
        members = table.id[table.cluster == facts["cluster"]]
        assert facts["size"] == len(members) and set(facts["typical"]) < set(members)
    assert dw.cluster(blocks, 3).cluster.value_counts().sort_index().is_monotonic_decreasing


@pytest.mark.filterwarnings("ignore:Number of distinct")
def test_clusters_of_noise_are_called_unstable(blocks, run_with):
    table = dw.cluster(run_with(blocks.graph), 8)
    assert "unstable" in table.attrs["note"]
    assert np.mean([facts["stability"] for facts in table.attrs["clusters"]]) < 0.6
    assert set(dw.cluster(run_with(blocks.graph, np.ones((201, 4)))).cluster) == {1}
    with pytest.raises(dw.InputError, match="count"):
        dw.cluster(blocks, 201)


def test_clusters_from_a_sample_say_so(blocks, monkeypatch):
    monkeypatch.setattr(clusters, "MAX_FITTED", 100)
    table = dw.cluster(blocks, 5)
    assert "Not exact" in table.attrs["note"]
    assert adjusted_rand_score(np.arange(200) // 40, table.cluster) > 0.95


def test_a_grid_search_trains_once_for_each_setting(blocks, monkeypatch):
    trained, fit = [], transformer.fit
    monkeypatch.setattr(transformer, "fit", lambda *given: trained.append(1) or fit(*given))
    transformer._trained.cache_clear()
    model = make_pipeline(dw.DeepWalk(blocks.graph, **QUICK), LogisticRegression())
    ids, classes = list(range(200)), np.arange(200) // 40
    grid = {"deepwalk__dimensions": [2, 32], "logisticregression__C": [0.1, 1]}
    search = GridSearchCV(model, grid, cv=3).fit(ids, classes)
    assert search.best_params_["deepwalk__dimensions"] == 32
    assert cross_val_score(model, pd.DataFrame({"id": ids}), classes).mean() > 0.95
    assert len(trained) == 2


def test_the_transformer_gives_the_vectors_of_embed(blocks):
    model = clone(dw.DeepWalk(blocks.graph, **QUICK).set_output(transform="pandas"))
    assert model.graph is blocks.graph
    table = model.fit_transform(pd.Series(["7", "alone"]))
    assert np.array_equal(table.iloc[0], blocks.vectors[7]) and not table.iloc[1].any()
    assert pickle.loads(pickle.dumps(model)).transform(["7", "alone"]).equals(table)
    for ids, cause in [(["nobody"], "No node"), ([[1, 2]], "one column")]:
        with pytest.raises(dw.InputError, match=cause):
            model.transform(ids)
    with pytest.raises(dw.InputError, match="dimension"):
        dw.DeepWalk(blocks.graph, dimension=3)
