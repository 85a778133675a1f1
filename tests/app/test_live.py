from dataclasses import replace
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import sparse

import deepwalk_viz as dw
from deepwalk_viz.evaluation.scoring import score_vectors
from deepwalk_viz.explore import umap_process
from deepwalk_viz.explore.projection import align
from deepwalk_viz.live import run as pipeline
from deepwalk_viz.live import subset as subset
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.model.training import train
from deepwalk_viz.params import Params
from deepwalk_viz.views import live as views

PARAMS = Params(window=5, dimensions=32, walks_per_node=6, walk_length=20)


def never():
    return False


def watched(graph, params=PARAMS):
    live = LiveRun(graph, params)
    live.train(never)
    live.complete(never)
    return live


@pytest.fixture
def compiling(monkeypatch):
    monkeypatch.setattr(umap_process, "ready", never)


@pytest.fixture(scope="module")
def digits():
    return dw.load_sample("digits")


def test_each_score_is_that_of_its_snapshot_and_watching_changes_nothing(digits, compiling):
    live = watched(digits)
    runs = list(train(digits, PARAMS, snapshots=pipeline.SNAPSHOTS))
    assert np.array_equal(live.embedding.vectors, runs[-1].vectors)
    assert list(live.pictures) == list(live.scores) == [run.progress for run in runs]
    split, baselines = live.subset.split, live.subset.baselines
    for run in runs:
        assert live.scores[run.progress] == score_vectors(run.vectors, digits.labels, split)
    assert not set(split.train) & set(split.test)
    assert live.scores[0].micro < 0.15 < 0.9 < live.f1.micro
    assert baselines["majority"].micro < 0.15 < 0.9 < baselines["wvrn"].micro
    assert np.median(list(live.pictures)) < 0.25


def test_pca_stands_in_until_umap_is_ready_and_frames_move_little(digits, monkeypatch):
    monkeypatch.setattr(umap_process, "ready", never)
    live = watched(digits)
    assert {frame.method for frame in live.pictures.values()} == {"pca"}
    assert views.embedding_caption(live) == "PCA until UMAP is ready"
    assert views.embedding_data(live)["captions"][-1] == "PCA · 100% trained"

    monkeypatch.setattr(umap_process, "ready", lambda: True)
    live.complete(never)
    assert {frame.method for frame in live.pictures.values()} == {"umap"}
    assert not live.incomplete

    def distance(a, b):
        return np.linalg.norm(a / a.std() - b / b.std(), axis=1).mean()

    pictures = [frame.points - frame.points.mean(axis=0) for frame in live.pictures.values()]
    assert distance(*pictures[-2:]) < 0.2 < 0.6 < distance(pictures[0], pictures[-1])
    for before, after in pairwise(pictures):
        assert np.allclose(align(before, after), before, atol=0.01)


def test_stop_keeps_what_was_learnt(digits, compiling):
    live, progress = LiveRun(digits, PARAMS), [0]
    live.train(lambda: progress[-1] > 0.4, progress.append)
    assert live.ended
    assert 0.4 < live.embedding.progress == max(live.scores) < 1
    assert live.f1.micro > 0.8


def test_two_dimensions_show_the_vectors_themselves(digits):
    live = watched(digits, replace(PARAMS, dimensions=2))
    assert np.array_equal(live.pictures[1].points, live.embedding.vectors)
    assert views.embedding_data(live)["axes"]


def test_without_labels_communities_give_colour_but_no_score(compiling):
    live = watched(dw.load_sample("les_miserables"))
    assert "detected communities" in views.embedding_note(live)
    assert (live.f1, live.subset.baselines, live.subset.split) == (None, {}, None)


def test_isolated_nodes_are_counted_and_scored_but_not_plotted(compiling):
    karate = dw.load_sample("karate")
    keep = sparse.diags_array(np.float64(~np.isin(np.arange(34), [11, 12])))
    live = watched(replace(karate, adjacency=sparse.csr_array(keep @ karate.adjacency @ keep)))
    assert len(live.pictures[1].points) == 32
    assert "2 isolated nodes left out" in views.embedding_note(live)
    assert sum(map(len, live.subset.split)) == 34


def test_a_large_graph_is_sampled_and_says_so(digits, compiling, monkeypatch):
    monkeypatch.setattr(subset, "MAX_POINTS", 500)
    monkeypatch.setattr(subset, "MAX_TEST_NODES", 300)
    monkeypatch.setattr(pipeline, "SNAPSHOT_BYTES", 600_000)
    live = watched(replace(digits))
    assert "sample of 500 of 1,797" in views.embedding_note(live)
    assert "300 more, sampled from 1,797" in views.score_note(live)
    assert len(live.pictures) == 5
    assert live.f1.micro > 0.9


@pytest.mark.parametrize("nodes", [2, 3])
def test_tiny_graphs_are_drawn(nodes):
    live = watched(dw.from_adjacency(1 - np.eye(nodes), labels=["a", "b", "a"][:nodes]))
    assert np.isfinite(live.pictures[1].points).all()
    assert not live.incomplete


def test_the_chart_holds_the_scores_the_baselines_and_the_previous_run(digits, compiling):
    before, live = watched(digits, replace(PARAMS, walks_per_node=1)), watched(digits)
    macro = {trace.name: trace for trace in go.Figure(views.score_figure(live, before)).data[4:]}
    assert list(macro["DeepWalk"].y) == [100 * f1.macro for f1 in live.scores.values()]
    assert macro["Previous run"].y[-1] == 100 * before.f1.macro
    assert macro["Previous run"].customdata[-1] == 1
    assert macro["Majority"].y[0] == 100 * live.subset.baselines["majority"].macro
    assert macro["Neighbour vote"].y[0] == 100 * live.subset.baselines["wvrn"].macro
