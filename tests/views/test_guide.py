"""The Playground's sentence must be true of the graph and the run at hand."""

import re
import threading
from dataclasses import replace

import pytest

import deepwalk_viz as dw
from deepwalk_viz.explore import umap_process
from deepwalk_viz.live.jobs import JobQueue
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.live.workspace import Workspace
from deepwalk_viz.views.guide import guide
from deepwalk_viz.views.live import outcome

QUICK = {"walks_per_node": 4, "dimensions": 16, "walk_length": 10}


@pytest.fixture(autouse=True)
def no_umap(monkeypatch):
    monkeypatch.setattr(umap_process, "ready", lambda: False)


def opened(graph):
    return Workspace(JobQueue(), graph=dw.load_sample(graph) if isinstance(graph, str) else graph)


def finish(workspace, **settings):
    workspace.change_settings(**QUICK | settings)
    live = LiveRun.of(dw.embed(workspace.graph, **workspace.params))
    live.complete(lambda: False)
    workspace.runs.adopt(live)
    workspace.change_settings(**live.params)
    return live.embedding


def percents(text):
    return [int(figure) for figure in re.findall(r"(\d+)%", text)]


@pytest.mark.parametrize(
    ("sample", "node", "share"), [("flights", "airport", 10), ("karate", "member", 50)]
)
def test_its_figures_are_evaluates(sample, node, share):
    workspace = opened(sample)
    scores = dw.evaluate(finish(workspace), repeats=1)
    micro = (100 * scores.groupby("method").micro_f1.mean()).round()
    happening = guide(workspace).happening
    assert f"each {node} " in happening
    assert percents(happening) == [share, micro["deepwalk"], micro.drop("deepwalk").max()]


def test_it_names_degree_where_that_is_the_rival_to_beat():
    graph = dw.load_sample("power_law")
    busy = ["busy" if degree > 6 else "quiet" for degree in graph.degrees]
    workspace = opened(dw.from_adjacency(graph.adjacency, labels=busy))
    finish(workspace)
    assert "for a guess by degree alone" in guide(workspace).happening


def test_it_leads_from_one_experiment_to_the_next_and_reports_each():
    workspace = opened("karate")
    finish(workspace)
    before, suggestion = workspace.live.f1.micro, guide(workspace).suggestion
    assert suggestion.startswith("Try γ = 1:")
    finish(workspace, walks_per_node=1)
    happening, suggestion = guide(workspace)
    assert happening.startswith(f"With γ = 1 the vectors guess {workspace.live.f1.micro:.0%}")
    assert happening.endswith(f"with γ = 4 it was {before:.0%}.")
    assert suggestion == "Try γ = 80, as in the paper."
    finish(workspace, window=3)  # two numbers changed, so neither is given the credit
    assert guide(workspace).happening.startswith("DeepWalk learnt")
    assert guide(workspace).suggestion.startswith("Try d = 2:")


def test_it_gives_no_score_that_is_missing_or_out_of_date(monkeypatch):
    unlabelled = opened("les_miserables")
    finish(unlabelled)
    assert not percents(" ".join(guide(unlabelled)))

    workspace = opened("karate")
    assert guide(workspace).suggestion.startswith("Press Train")
    finish(workspace)
    workspace.change_settings(window=2)
    assert "still those of w=10" in guide(workspace).happening

    release = threading.Event()
    monkeypatch.setattr(LiveRun, "train", lambda *_: release.wait(60))
    workspace.train(workspace.graph)
    happening = guide(workspace).happening
    release.set()
    assert "is learning" in happening
    assert "coordinate" not in happening


def test_it_does_not_offer_training_that_is_refused(monkeypatch):
    def refuse(*_):
        raise dw.InputError("Too large.")

    monkeypatch.setattr("deepwalk_viz.views.live.check_fits", refuse)
    assert "Press Train" not in guide(opened("karate")).suggestion


def test_one_walk_is_singular():
    embedding = dw.embed(dw.load_sample("karate"), **QUICK)
    assert outcome(replace(embedding, walks_done=1)).startswith("1 walk in")
