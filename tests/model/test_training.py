import hashlib
import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

import deepwalk_viz as dw
from deepwalk_viz.model import cost
from deepwalk_viz.model.training import Stepper, train
from deepwalk_viz.params import Params

QUICK = {"walks_per_node": 3, "dimensions": 32}


@pytest.fixture(scope="module")
def digits():
    return dw.load_sample("digits")


def f1(embedding):
    scores = dw.evaluate(embedding, fractions=[0.1], repeats=10, baselines=[])
    return 100 * scores[["micro_f1", "macro_f1"]].mean().to_numpy()


def mean_f1(graph, seeds=2, **settings):
    return np.mean([f1(dw.embed(graph, seed=seed, **settings)) for seed in range(seeds)], axis=0)


@pytest.mark.parametrize("objective", ["hierarchical", "negative"])
def test_f1_is_chance_before_training_and_with_shuffled_labels_but_high_after(digits, objective):
    before, after = dw.train(digits, snapshots=2, objective=objective, **QUICK)
    shuffled = replace(
        digits.labels,
        matrix=digits.labels.matrix[np.random.default_rng(0).permutation(len(digits))],
    )
    assert f1(before)[0] < 13
    assert f1(replace(after, graph=replace(digits, labels=shuffled)))[0] < 13
    assert f1(after)[0] > 90


@pytest.mark.parametrize("objective", ["hierarchical", "negative"])
def test_f1_is_level_with_gensim(digits, objective):
    pytest.importorskip("gensim")
    settings = {"objective": objective, "workers": 1, "seeds": 1} | QUICK
    assert np.allclose(
        mean_f1(digits, **settings), mean_f1(digits, engine="gensim", **settings), atol=1
    )


def test_f1_on_cora_is_level_with_gensim_with_few_workers_or_many(datasets):
    pytest.importorskip("gensim")
    cora = dw.load_sample("cora")
    reference = mean_f1(cora, 3, walks_per_node=10, engine="gensim", workers=1)
    for workers in (1, 2, 8, 16):
        found = mean_f1(cora, 5, walks_per_node=10, workers=workers)
        assert np.allclose(found, reference, atol=0.7), workers


def test_another_process_with_one_core_gives_the_same_bits(digits):
    script = (
        "import hashlib, deepwalk_viz as dw;"
        f"e = dw.embed(dw.load_sample('digits'), workers=4, **{QUICK});"
        "print(hashlib.sha256(e.vectors).hexdigest())"
    )
    one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    there = subprocess.check_output([sys.executable, "-c", script], env=one_core, text=True)
    here = dw.embed(digits, workers=4, **QUICK)
    assert here.params.workers == 4
    assert there.strip() == hashlib.sha256(here.vectors).hexdigest()
    assert not np.array_equal(here.vectors, dw.embed(digits, workers=4, seed=1, **QUICK).vectors)


def test_a_small_graph_is_the_same_on_any_number_of_cores(monkeypatch):
    karate = dw.load_sample("karate")
    first = dw.embed(karate)
    monkeypatch.setattr(cost, "cores", lambda: 64)
    assert np.array_equal(first.vectors, dw.embed(karate).vectors)


def test_watching_does_not_change_a_run(digits):
    snapshots = list(dw.train(digits, **QUICK))
    done = [snapshot.progress for snapshot in snapshots]
    assert done == sorted(set(done))
    assert (done[0], done[-1]) == (0, 1)
    assert np.median(done) < 0.3
    assert not np.array_equal(snapshots[-2].vectors, snapshots[-1].vectors)
    assert np.array_equal(snapshots[-1].vectors, dw.embed(digits, **QUICK).vectors)
    with pytest.raises(ValueError, match="read-only"):
        snapshots[0].vectors[0] = 1


def test_stepping_in_any_strides_gives_the_same_bits():
    karate, settings = dw.load_sample("karate"), {"walks_per_node": 2, "walk_length": 9}
    stepper, random = Stepper(karate, Params(**settings)), np.random.default_rng(0)
    while stepper.position < stepper.total:
        stepper.advance_to(stepper.position + random.choice([1, 2, 9, 31]))
    assert np.array_equal(stepper.vectors, dw.embed(karate, **settings).vectors)


def test_a_stopped_run_keeps_what_it_learnt(digits):
    progress = [0]
    params = Params(walks_per_node=10, dimensions=32)
    *_, last = train(
        digits, params, should_stop=lambda: progress[-1] > 0.3, on_progress=progress.append
    )
    assert 0.3 < last.progress < 0.5
    assert f1(last)[0] > 85


def test_rounds_shrink_to_fit_the_spare_rows(digits, monkeypatch):
    monkeypatch.setattr(cost, "MAX_SPARE_ROWS", 600)
    assert f1(dw.embed(digits, workers=4, **QUICK))[0] > 90


def test_memory_does_not_grow_with_the_number_of_walks(digits):
    def peak(walks_per_node):
        tracemalloc.start()
        dw.embed(digits, walks_per_node=walks_per_node, dimensions=8, window=2, workers=2)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    peak(1)
    assert peak(60)[0] < 1.1 * peak(6)[0]


@pytest.mark.parametrize("engine", ["native", "gensim"])
def test_an_isolated_node_keeps_its_row_and_is_flagged(engine):
    pytest.importorskip(engine if engine == "gensim" else "numba")
    shape = nx.barbell_graph(5, 0)
    shape.add_node("alone")
    embedding = dw.embed(dw.from_networkx(shape), engine=engine, dimensions=8)
    assert embedding.trained.tolist() == [True] * 10 + [False]
    assert np.abs(embedding.vectors[-1]).max() < 0.25 < np.abs(embedding.vectors[0]).max()
    assert {node for node, _ in embedding.most_similar(0, 3)} == {"1", "2", "3"}


def test_keyed_vectors_answer_by_id():
    pytest.importorskip("gensim")
    embedding = dw.embed(dw.read_graph("a,b\nNew York,007\n007,7\n7,New York\n", header=True))
    assert np.array_equal(embedding.to_keyed_vectors()["7"], embedding.vectors[2])


def test_a_run_that_cannot_fit_is_refused(digits, monkeypatch):
    monkeypatch.setattr(cost.psutil, "virtual_memory", lambda: SimpleNamespace(available=10**6))
    with pytest.raises(dw.InputError, match="Lower the dimensions"):
        dw.embed(digits)


@pytest.mark.parametrize(
    "settings",
    [{"window": 0}, {"dimensions": 513}, {"walk_length": 2.5}, {"seed": -1}, {"workers": True},
     {"objective": "cbow"}, {"preset": "slow"}, {"epochs": 3}],
)  # fmt: skip
def test_bad_settings_are_named(digits, settings):
    with pytest.raises(dw.InputError, match=next(iter(settings))):
        dw.embed(digits, **settings)


def test_a_networkx_graph_is_taken_as_it_is():
    club = nx.karate_club_graph()
    assert np.array_equal(dw.embed(club).vectors, dw.embed(dw.from_networkx(club)).vectors)


def test_rich_displays_keep_users_text_as_text():
    graph = dw.read_graph("x,y\na,b\nb,c\n", labels="id,class\na,<b>1\nb,<b>2\n", header=True)
    graph = replace(graph, title="<script>")
    for html in (graph._repr_html_(), dw.embed(graph, **QUICK)._repr_html_()):
        assert "&lt;script&gt;" in html
        assert "<script>" not in html
        assert "<b>1" not in html
