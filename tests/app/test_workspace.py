"""The workspace against a plain model of what the user asked for."""

import tempfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import deepwalk_viz as dw
from deepwalk_viz.evaluation.scoring import score_vectors
from deepwalk_viz.live.jobs import JobQueue
from deepwalk_viz.live.saved import SavedWork
from deepwalk_viz.live.source import File
from deepwalk_viz.live.store import Store
from deepwalk_viz.live.workspace import Workspace
from deepwalk_viz.params import Params, params_for

pytestmark = pytest.mark.filterwarnings("ignore::deepwalk_viz.errors.ReadingWarning")
SMALL = {"dimensions": 2, "walks_per_node": 2, "walk_length": 6, "window": 2}


def ring(prefix, size):
    """A ring with chords, and one pair apart from it."""
    pairs = [(n, (n + step) % size) for n in range(size) for step in (1, 2)] + [(size, size + 1)]
    rows = "".join(f"{prefix}{one},{prefix}{other}\n" for one, other in pairs)
    return File(f"{prefix or size}.csv", f"source,target\n{rows}".encode())


def sheet(prefix, size):
    rows = "".join(f"{prefix}{n},{'xy'[2 * n // size]},f{n % 3}\n" for n in range(size))
    return File(f"{prefix or size}-labels.csv", f"id,team,floor\n{rows}".encode())


EDGES = {"a": ring("a", 12), "b": ring("b", 16)}
LABELS = {"a": sheet("a", 12), "b": sheet("b", 16)}
BROKEN = File("broken.npz", b"PK\x03\x04 cut short")


def opened(folder=None, owner="me", id=None):
    workspace = Workspace(JobQueue(), SavedWork(Store(folder), owner))
    if not (id and workspace.restore(id)):
        workspace.change_settings(**SMALL)
    return workspace


def settle(workspace):
    """What an open page does: train if need be, and wait for the pictures and the scores."""
    workspace.train_if_quick()
    for kind in ("train", "replay"):
        if kind == "replay":
            workspace.runs.complete()
        if job := workspace.runs.jobs.get(kind):
            assert job.wait(120) and not job.error
    return workspace.embedding


def state_of(workspace):
    pending = workspace.pending and workspace.pending.source
    return workspace.source, workspace.graph.digest, workspace.params, pending


@cache
def expected_graph(name, labelled, directed, largest, attribute):
    if name == "karate":
        return dw.load_sample(name)
    labels = LABELS[name].open() if labelled else None
    graph = dw.read_graph(EDGES[name].open(), labels, directed=directed)
    graph = dw.label_by(graph, attribute) if attribute else graph
    return dw.largest_component(graph) if largest else graph


class Visitor(RuleBasedStateMachine):
    """Sends each command once or twice, and now and then one from a page that is long gone."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.workspace = opened(Path(self.folder.name))
        self.workspace.choose_sample("karate")
        self.begin("karate")
        self.params, self.choices, self.old_commands = Params(**SMALL), {}, []

    def teardown(self):
        settle(self.workspace)
        self.workspace.saved.store.flush()
        self.folder.cleanup()

    def begin(self, name):
        self.model = {"name": name, "labelled": False, "directed": False, "largest": False}
        self.model["attribute"], self.grown = None, None

    def send(self, name, *arguments, twice, **options):
        getattr(self.workspace, name)(*arguments, **options)
        if twice:
            before = state_of(self.workspace), self.workspace.runs.training
            getattr(self.workspace, name)(*arguments, **options)
            assert (state_of(self.workspace), self.workspace.runs.training) == before

    def has_files(self):
        return self.model["name"] in EDGES and self.grown is None

    @rule(name=st.sampled_from(["window", "seed"]), value=st.integers(1, 3), twice=st.booleans())
    def slide(self, name, value, twice):
        self.send("change_settings", twice=twice, **{name: value})
        self.params = replace(self.params, **{name: value})

    @precondition(lambda self: self.model["name"] != "karate" or self.grown)
    @rule(twice=st.booleans())
    def choose_a_sample(self, twice):
        self.send("choose_sample", "karate", twice=twice)
        self.begin("karate")

    @rule(name=st.sampled_from(sorted(EDGES)), twice=st.booleans())
    def drop_edges(self, name, twice):
        if name != self.model["name"] or self.grown:
            self.send("take_files", EDGES[name], None, twice=twice)
            self.begin(name)

    @precondition(has_files)
    @rule(twice=st.booleans())
    def drop_or_remove_labels(self, twice):
        command = "remove_labels" if self.model["labelled"] else "take_labels"
        self.send(command, LABELS[self.model["name"]], twice=twice)
        self.model |= {"labelled": command == "take_labels", "attribute": None}

    @rule(twice=st.booleans())
    def drop_a_broken_file_and_cancel(self, twice):
        self.send("take_edges", BROKEN, twice=twice)
        assert self.workspace.pending.error
        self.send("dismiss", self.workspace.pending.source, twice=twice)

    @precondition(has_files)
    @rule(directed=st.booleans(), twice=st.booleans())
    def choose_direction(self, directed, twice):
        self.send("read_as", self.workspace.source, twice=twice, directed=directed)
        self.model["directed"] = directed

    @precondition(has_files)
    @rule(keep=st.booleans(), twice=st.booleans())
    def cut(self, keep, twice):
        self.send("keep_largest_component", self.workspace.source, keep, twice=twice)
        self.model["largest"] = keep

    @precondition(lambda self: self.has_files() and self.model["labelled"])
    @rule(attribute=st.sampled_from([None, "floor"]), twice=st.booleans())
    def choose_class(self, attribute, twice):
        self.send("set_class", self.workspace.graph, attribute, twice=twice)
        self.model["attribute"] = attribute

    @precondition(lambda self: self.grown is None)
    @rule(twice=st.booleans())
    def grow_and_keep(self, twice):
        embedding = settle(self.workspace)
        self.grown = embedding.update(dw.add_edges(embedding.graph, f"new,{embedding.nodes[0]}\n"))
        self.send("keep_grown", embedding, self.grown, twice=twice)
        self.old_commands.append((None, "keep_grown", (embedding, self.grown), {}))

    @rule(value=st.lists(st.integers(0, 9), max_size=2), twice=st.booleans())
    def lasso(self, value, twice):
        self.send("choose", "lasso", np.array(value, int), twice=twice)
        self.choices["lasso"] = value

    @rule()
    def look_at_the_page(self):
        """The commands that its controls could send, kept for when they no longer apply."""
        source, graph = self.workspace.source, self.workspace.graph
        self.old_commands += [
            (source.edges, "read_as", (source,), {"directed": not graph.directed}),
            (source.edges, "keep_largest_component", (source, not source.largest_component), {}),
            (source.edges, "set_class", (graph, "floor"), {}),
            (source.edges, "use_settings", (graph, Params(**SMALL, seed=99)), {}),
            (source.edges, "share", (source,), {}),
        ]
        self.workspace.train_if_quick()

    @precondition(lambda self: self.old_commands)
    @rule()
    def send_stale_commands(self):
        before = state_of(self.workspace)
        for edges, name, arguments, options in self.old_commands:
            if name == "keep_grown" or edges != self.workspace.source.edges:
                getattr(self.workspace, name)(*arguments, **options)
                assert state_of(self.workspace) == before, name
        assert not self.workspace.saved.items("share")

    @rule()
    def restart(self):
        vectors, old = settle(self.workspace).vectors, self.workspace
        old.saved.store.flush()
        self.workspace = opened(Path(self.folder.name), id=old.id)
        assert state_of(self.workspace) == state_of(old)
        assert np.array_equal(self.workspace.embedding.vectors, vectors)
        assert self.workspace.up_to_date

    @rule()
    def wait_for_the_result(self):
        embedding, live = settle(self.workspace), self.workspace.live
        assert embedding.graph is live.graph is self.workspace.graph
        if embedding.newcomers is None:
            vectors = dw.embed(embedding.graph, **self.params).vectors
        else:
            vectors = self.grown.vectors
        assert np.array_equal(embedding.vectors, vectors)
        assert np.array_equal(live.points_of(embedding), vectors)  # at d = 2 they are the picture
        if embedding.graph.labels:
            assert live.f1 == score_vectors(vectors, embedding.graph.labels, live.subset.split)

    @invariant()
    def the_workspace_holds_what_was_asked_for(self):
        graph = self.grown.graph if self.grown else expected_graph(**self.model)
        assert self.workspace.graph.digest == graph.digest
        assert self.workspace.params == self.params
        assert self.workspace.choice("lasso") == self.choices.get("lasso")
        assert self.workspace.embedding is None or self.workspace.live.graph is self.workspace.graph


TestVisitor = Visitor.TestCase
TestVisitor.settings = settings(
    max_examples=25,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def test_a_corrected_file_keeps_its_labels_and_an_unrelated_one_is_asked():
    workspace = opened()
    workspace.take_files(ring("", 12), labels := sheet("", 12))
    workspace.take_edges(File("mended.csv", ring("", 12).data + b"0,6\n"))
    assert workspace.graph.title == "mended.csv" and len(workspace.graph.labels.labelled) == 12

    workspace.take_edges(ring("", 40))  # its nodes are numbered too, so every label would match
    assert (workspace.graph.labels, workspace.spare_labels) == (None, labels)
    workspace.use_spare_labels(workspace.source)
    assert len(workspace.graph.labels.labelled) == 12 and workspace.spare_labels is None


@pytest.mark.parametrize("prefixes", [("a", "b"), ("", "")])
@pytest.mark.parametrize("sizes", [(12, 40), (40, 12)])
@pytest.mark.parametrize("labels_first", [True, False])
def test_both_files_can_be_replaced_in_either_order(prefixes, sizes, labels_first):
    workspace, (old, new) = opened(), zip(prefixes, sizes, strict=True)
    workspace.take_labels(sheet(*old))
    workspace.take_edges(ring(*old))
    assert len(workspace.graph.labels.labelled) == old[1]
    drops = [partial(workspace.take_edges, ring(*new)), partial(workspace.take_labels, sheet(*new))]
    for drop in drops[:: -1 if labels_first else 1]:
        drop()
    assert workspace.graph.digest == dw.read_graph(ring(*new).open(), sheet(*new).open()).digest
    assert workspace.pending is workspace.spare_labels is None


def test_a_new_class_is_scored_without_training_again():
    workspace = opened()
    workspace.choose_sample("flights")
    vectors, job, by_region = settle(workspace).vectors, workspace.runs.training, workspace.live.f1
    workspace.set_class(workspace.graph, "country")
    assert settle(workspace).vectors is vectors and workspace.runs.training is job
    labels = workspace.graph.labels
    assert "Japan" in labels.classes
    assert workspace.live.f1 == score_vectors(vectors, labels, workspace.live.subset.split)
    workspace.set_class(workspace.graph, None)
    assert workspace.live.f1 == by_region


def test_the_live_score_is_the_first_split_of_evaluate():
    workspace = opened()
    workspace.choose_sample("digits")
    scores = dw.evaluate(settle(workspace), baselines=[])
    assert workspace.live.f1.micro == scores.micro_f1.iloc[0]


def test_a_kept_graph_can_be_trained_and_is_one_click_away_after_a_sample():
    workspace = opened()
    workspace.choose_sample("karate")
    embedding = settle(workspace)
    assert not workspace.can_train
    grown = embedding.update(dw.add_edges(embedding.graph, "new,0\n"))
    assert workspace.keep_grown(embedding, grown)
    workspace.choose_sample("les_miserables")
    workspace.change_settings(window=3)
    workspace.choose_recent(*workspace.saved.items("recent"))
    assert np.array_equal(settle(workspace).vectors, grown.vectors)
    workspace.train(workspace.graph)
    assert np.array_equal(settle(workspace).vectors, dw.embed(grown.graph, **SMALL).vectors)


def test_the_fast_preset_follows_the_graph():
    workspace = opened()
    workspace.use_preset("fast")
    on_flights = workspace.params
    workspace.choose_sample("karate")
    assert workspace.params == params_for(workspace.graph, preset="fast") != on_flights


def test_labels_are_not_dropped_in_silence_when_new_edges_needed_mending():
    workspace = opened()
    workspace.take_files(EDGES["a"], LABELS["a"])
    workspace.take_edges(File("new.csv", b"source,target,weight\nx,y,-1\ny,z,2\n"))
    workspace.read_as(workspace.pending.source, weight_column=False)
    assert (workspace.graph.nodes, workspace.spare_labels) == (("x", "y", "z"), LABELS["a"])


def test_a_slow_run_comes_back_with_its_settings_and_is_not_trained_twice(monkeypatch):
    monkeypatch.setattr("deepwalk_viz.live.run.QUICK_SECONDS", 0)
    workspace, runs = opened(), []
    workspace.choose_sample("karate")
    for window in (2, 3):
        workspace.change_settings(window=window)
        assert settle(workspace) is (runs[-1] if runs else None)  # it waits for Train
        workspace.train(workspace.graph)
        runs.append(settle(workspace))
    workspace.change_settings(window=2)
    assert settle(workspace) is runs[0] and workspace.up_to_date
