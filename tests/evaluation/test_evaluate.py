import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import deepwalk_viz as dw
from deepwalk_viz.evaluation.breakdown import break_down, label_notes
from deepwalk_viz.evaluation.predictions import by_confidence, predict, trust
from deepwalk_viz.evaluation.protocol import method_scores, paper_table
from deepwalk_viz.evaluation.verdict import compare_runs, verdict
from deepwalk_viz.export.tables import filled_in
from deepwalk_viz.live.subset import LiveSubset
from deepwalk_viz.views import score_figures

QUICK = {"window": 5, "dimensions": 16, "walks_per_node": 10, "walk_length": 20}


def test_the_table(run):
    scores = dw.evaluate(run, [0.1, 0.5], 3)
    assert list(scores) == ["method", "fraction", "repeat", "micro_f1", "macro_f1"]
    means = scores.groupby("method").micro_f1.mean()
    assert len(scores) == 24 and means.deepwalk > 0.85 and means.majority < 0.26
    assert scores.equals(dw.evaluate(run, np.array([0.1, 0.5, 0.5]), 3))
    assert not scores.equals(dw.evaluate(run, [0.1, 0.5], 3, seed=1))


def test_scikit_learn_agrees_on_the_first_split(run):
    both, first = dw.audit(run, 0.2), dw.evaluate(run, 0.2, 1, []).iloc[0]
    assert both.loc["deepwalk-viz"].tolist() == [first.micro_f1, first.macro_f1]
    assert np.allclose(both.loc["scikit-learn"], both.loc["deepwalk-viz"], atol=0.002)


def test_multi_label_data_gets_the_harder_thresholded_score_too(run, relabel):
    members = run.graph.labels.matrix.toarray()
    members[::3, 0] = True
    means = (
        dw.evaluate(replace(run, graph=relabel(run.graph, members)), 0.5, 3, []).iloc[:, 3:].mean()
    )
    assert 0.5 < means.micro_f1_thresholded < means.micro_f1 - 0.02


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fractions": [10]}, "between 0 and 1"),
        ({"fractions": "half"}, "between 0 and 1"),
        ({"fractions": []}, "at least one"),
        ({"repeats": 0}, "repeats"),
        ({"seed": -1}, "seed"),
        ({"baselines": ["svm"]}, "'wvrn'"),
    ],
)
def test_bad_options_name_their_cause(run, options, cause):
    with pytest.raises(dw.InputError, match=cause):
        dw.evaluate(run, **options)


def test_without_labels_the_message_points_to_link_prediction(run):
    with pytest.raises(dw.InputError, match="evaluate_links"):
        dw.evaluate(replace(run, graph=replace(run.graph, labels=None)))


def test_a_cell_that_is_short_of_splits_says_so(run):
    cells = paper_table(dw.evaluate(run, [0.1, 0.5], 3, [])[:5], "micro_f1", 3).loc["DeepWalk"]
    assert cells.str.endswith("(2 of 3)").tolist() == [False, True]


def test_scoring_can_be_stopped(blocks, run):
    assert not list(
        method_scores("edge_cluster", blocks, run.params, [0.1], 3, should_stop=lambda: True)
    )


@pytest.mark.parametrize("seed", range(10))
def test_shuffled_labels_give_no_signal(run, relabel, seed):
    shuffled = relabel(
        run.graph, run.graph.labels.matrix[np.random.default_rng(seed).permutation(240)]
    )
    scores = dw.evaluate(replace(run, graph=shuffled), [0.1, 0.5, 0.9])
    for fraction in (0.1, 0.5, 0.9):
        assert "no useful signal" in verdict(scores, shuffled, fraction).sentence


@pytest.mark.parametrize(
    ("ours", "outcome"),
    [
        ([0.9, 0.91, 0.89], "better"),
        ([0.71, 0.71, 0.71], "level"),  # steady, but a matter of two nodes
        ([1.0, 0.5, 0.9], "level"),  # ten points, but all over the place
        ([0.25, 0.25, 0.25], "worse"),  # the neighbours show that there is a signal
    ],
)
def test_the_verdict_allows_for_noise(blocks, ours, outcome):
    columns = {"method": ["deepwalk"] * 3 + ["wvrn"] * 3, "repeat": [0, 1, 2] * 2, "fraction": 0.1}
    scores = pd.DataFrame(columns | {"micro_f1": ours + [0.7] * 3})
    assert verdict(scores, blocks).outcome == outcome


def test_the_verdict_names_the_strongest_baseline(make_graph):
    network = nx.barabasi_albert_graph(400, 3, seed=0)
    degrees = np.array([degree for _, degree in network.degree])
    embedding = dw.embed(make_graph(network, np.digitize(degrees, [4, 7])), **QUICK)
    scores = dw.evaluate(embedding, repeats=3)
    found, theirs = verdict(scores, embedding.graph), scores[scores.method == "degree"].micro_f1
    assert found.outcome == "worse" and theirs.mean() > 0.8
    assert re.search(f"degree alone.* against {theirs.mean():.1%}", found._repr_html_())
    assert "degree" not in verdict(scores[scores.method != "degree"], embedding.graph).sentence


def test_degree_beats_deepwalk_on_the_airports(datasets):
    graph = dw.load_sample("airports")
    scores = dw.evaluate(dw.embed(graph, walks_per_node=20))
    assert "worse than a classifier on degree alone" in verdict(scores, graph).sentence


@pytest.mark.parametrize(("classes", "share"), [(4, 0.1), (12, 0.5)])
def test_the_playground_scores_the_first_split_of_evaluate(run, make_graph, classes, share):
    network = nx.from_scipy_sparse_array(run.graph.adjacency)
    embedding = replace(run, graph=make_graph(network, np.arange(240) * classes // 240))
    first = dw.evaluate(embedding, repeats=1).set_index("method")
    subset = LiveSubset(embedding.graph)
    subset.fill(embedding.graph)
    live = {"deepwalk": subset.score(run.vectors[subset.kept]), **subset.baselines}
    assert {name: f1.micro for name, f1 in live.items()} == first.micro_f1.to_dict()
    assert set(first.fraction) == {share}


@pytest.mark.parametrize("function", [dw.evaluate, dw.predict, dw.break_down, dw.audit])
def test_one_class_is_not_a_perfect_score(run, relabel, function):
    marked = relabel(run.graph, run.graph.labels.matrix.toarray() & [True, False, False, False])
    with pytest.raises(dw.InputError, match=r"Two classes are needed.*similar"):
        function(replace(run, graph=marked))


def test_only_the_labelled_side_is_predicted_and_absent_people_get_a_row():
    edges = "user,movie\n1,1\n2,1\n3,2\n4,2\n5,2\n5,3\n2,3\n"
    labels = "user,plan\n1,free\n2,free\n3,paid\n4,paid\n8,paid\n9,\n"
    embedding = dw.embed(dw.read_graph(edges, labels, two_mode=True), dimensions=4)
    table = predict(embedding)
    assert table.id.tolist() == list("1234589") and set(table.side) == {"user"}
    assert table.basis.tolist() == [*["known"] * 4, "guessed", *["in no edge"] * 2]
    assert table.predicted.notna().tolist() == [True] * 5 + [False] * 2
    assert filled_in(embedding, table).label.notna().tolist() == [True] * 6 + [False]
    assert by_confidence(table).guesses.sum() == 1 and "the 4 labelled" in trust(table)
    frame = embedding.to_frame()
    assert (frame.prediction.notna() == (frame.side == "user")).all()


def test_another_seed_is_never_an_improvement(run):
    def outcome(**changes):
        other = replace(run, params=replace(run.params, **changes))
        return compare_runs(run, other, [0.5] * 3, [0.9] * 3).outcome

    assert (outcome(seed=1), outcome(window=2)) == ("level", "better")


def test_the_breakdown_adds_up_to_the_scores(run):
    found, scores = break_down(run, 0.1, 1), dw.evaluate(run, 0.1, 1, [])
    counts = found.confusion.to_numpy()
    assert counts.sum() == 216
    assert np.trace(counts) / 216 == pytest.approx(scores.micro_f1[0])
    assert found.per_class.f1.mean() == pytest.approx(scores.macro_f1[0])
    assert found.per_class.recall.tolist() == pytest.approx(np.diag(counts) / counts.sum(axis=1))


def test_rare_classes_and_unlabelled_nodes_are_handled_and_mentioned(make_graph, make_run):
    classes = [0] * 50 + list(range(1, 41)) + [-1] * 10
    graph = make_graph(nx.path_graph(100), classes)
    found = break_down(make_run(graph, np.eye(100)), 0.5, 2)
    assert found.confusion.index[-1] == "(11 smaller)" and found.confusion.sum(axis=None) == 90
    unlabelled, rare = label_notes(graph, 0.5)
    assert "10 nodes without a label" in unlabelled and "40 small classes" in rare


def test_unlabelled_nodes_get_their_community(run, relabel):
    hidden = np.arange(240) % 3 == 0
    graph = relabel(run.graph, run.graph.labels.matrix.toarray() & ~hidden[:, None])
    table = predict(replace(run, graph=graph))
    right = table.predicted == [f"c{row // 60}" for row in range(240)]
    assert tuple(table.node) == graph.nodes and right[hidden].mean() > 0.9
    assert (table.label.isna() == hidden).all() and (table.correct.isna() == hidden).all()
    assert (table.correct[~hidden] == right[~hidden]).all()
    assert table.confidence[right].mean() > table.confidence[~right].mean() > 0.25


def test_the_stated_trust_covers_the_truth_and_the_bands_add_up(run, relabel):
    hidden = np.arange(240) % 2 == 0
    graph = relabel(run.graph, run.graph.labels.matrix.toarray() & ~hidden[:, None])
    table = predict(replace(run, graph=graph))
    truth = 100 * (table.predicted == [f"c{row // 60}" for row in range(240)])[hidden].mean()
    stated, margin, checked = map(int, re.findall(r"\d+", trust(table)))
    assert abs(stated - truth) <= margin < 10 and checked == 120
    bands = by_confidence(table)
    assert bands.guesses.sum() == bands.checked.sum() == 120
    assert (bands.right * bands.checked).sum() == pytest.approx(table.correct.sum())


def test_a_node_cut_off_from_all_labels_gets_no_guess():
    embedding = dw.embed(dw.read_graph("a,b\nb,c\nx,y\n", "a,red\nc,blue\n"), dimensions=4)
    table = filled_in(embedding, predict(embedding)).set_index("id")
    assert table.basis[:3].tolist() == ["known", "guessed", "known"]
    assert table.label.notna().tolist() == [True, True, True, False, False]
    assert table.confidence.dropna().index.tolist() == ["b"]


def test_a_nodes_own_label_plays_no_part_in_its_prediction(blocks, make_run):
    """With an axis for each node, a classifier that saw the node would get it right."""
    assert predict(make_run(blocks, 10 * np.eye(240))).correct.mean() < 0.3


def test_a_curve_shows_the_mean_and_the_spread(run):
    scores = dw.evaluate(run, [0.1, 0.5], 3, [])
    band, line = score_figures.score_curves(scores, "macro_f1").data
    first = scores.macro_f1[:3]
    assert (line.x[0], line.y[0]) == pytest.approx((0.1, first.mean()))
    assert band.y[-1] == pytest.approx(first.mean() - first.std())


@pytest.mark.parametrize(("majority", "visible"), [(0.1, "legendonly"), (0.8, None)])
def test_a_majority_far_below_does_not_flatten_the_other_curves(run, majority, visible):
    scores = dw.evaluate(run, [0.5, 0.9], 2)
    scores.loc[scores.method == "majority", "micro_f1"] = majority
    lines = {line.name: line for line in score_figures.score_curves(scores).data}
    assert (lines["Majority"].visible, lines["DeepWalk"].visible) == (visible, None)


def test_class_names_stay_text_in_figures(run):
    labels = replace(run.graph.labels, classes=("<b>x</b>", "1", "2", "3"))
    found = break_down(replace(run, graph=replace(run.graph, labels=labels)), 0.5, 1)
    for figure in (
        score_figures.class_bars(found.per_class),
        score_figures.confusion_matrix(found.confusion),
    ):
        assert figure.layout.yaxis.ticktext[0] == "&lt;b&gt;x&lt;/b&gt;"
        assert "<b>" not in str(figure.data[0].customdata)
