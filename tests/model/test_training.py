import hashlib
import inspect
import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import joblib
import networkx as nx
import numpy as np
import pytest

import deepwalk_viz as dw
from deepwalk_viz.model import cost
from deepwalk_viz.model.training import Stepper, Trainer, train
from deepwalk_viz.params import Params, Settings, params_for, preset_of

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
        assert (found > reference - 0.7).all(), workers


@pytest.mark.parametrize("settings", [QUICK, {"preset": "fast", "q": 2}, QUICK | {"workers": 4}])
def test_the_number_of_cores_changes_no_bit(settings, monkeypatch):
    graph = dw.load_sample("power_law")  # large enough for workers, and for blocks of smoothing

    def vectors(cores, seed=0):
        monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
        embedding = dw.embed(graph, **settings | {"walks_per_node": 1}, seed=seed)
        assert embedding.params.workers > 1
        return embedding.vectors

    assert np.array_equal(vectors(1), vectors(64))
    assert not np.array_equal(vectors(1), vectors(1, seed=1))


def test_another_process_gives_the_same_bits(digits):
    script = (
        "import hashlib, deepwalk_viz as dw;"
        "embedding = dw.embed(dw.load_sample('digits'), preset='fast');"
        "print(hashlib.sha256(embedding.vectors).hexdigest())"
    )
    one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1", "OPENBLAS_NUM_THREADS": "1"}
    there = subprocess.check_output([sys.executable, "-c", script], env=one_core, text=True)
    assert there.strip() == hashlib.sha256(dw.embed(digits, preset="fast").vectors).hexdigest()


def test_a_large_graph_gets_eight_workers_and_a_small_one_one():
    assert [cost.choose_workers(range(n), Params()) for n in (999, 10**4, 10**5)] == [1, 2, 8]


def test_short_runs_keep_up_with_plain_gensim(datasets):
    pytest.importorskip("gensim")
    from benchmarks.peers import f1_at_ten_percent, gensim_run

    cora = dw.load_sample("cora")
    short = {"window": 4, "dimensions": 72, "walk_length": 50, "walks_per_node": 3}
    gaps = [
        f1_at_ten_percent(cora, dw.embed(cora, seed=seed, **short).vectors)
        - f1_at_ten_percent(cora, gensim_run(cora, seed=seed, workers=1, **short)[0])
        for seed in range(3)
    ]
    assert np.mean(gaps, axis=0).min() > -0.7


def test_a_run_says_whether_it_is_the_papers():
    assert Params(window=3, seed=4, engine="gensim").method == "the paper's DeepWalk"
    other = Params(objective="negative", q=0.5, smoothing=2)
    assert other.method == "not the paper's DeepWalk: negative sampling, q=0.5, smoothing=2"
    assert str(other) == "w=10, d=128, γ=80, t=40, q=0.5, smoothing=2"


def test_a_preset_follows_the_graph_and_yields_to_settings(digits):
    karate = dw.load_sample("karate")
    fast = params_for(digits, preset="fast", seed=3)
    assert (preset_of(fast, digits), preset_of(Params(), digits)) == ("fast", "paper")
    assert preset_of(fast, karate) is None
    assert params_for(digits, preset="fast", smoothing=0, window=None).smoothing == 0


def test_help_names_every_setting():
    names = {"preset", *Params().keys()}
    assert set(Settings.__annotations__) == names
    for function in (dw.embed, dw.train):
        assert names < set(inspect.signature(function).parameters)
        assert all(f"\n{name} : " in function.__doc__ for name in names)


def test_the_learning_rate_scales_the_first_steps(digits):
    def moved(rate):
        trainer = Trainer(digits, Params(learning_rate=rate))
        trainer.advance()
        return np.linalg.norm(trainer.psi)

    assert moved(0.002) / moved(0.001) == pytest.approx(2, rel=0.01)


def test_embeddings_answer_by_id():
    embedding = dw.embed(nx.path_graph(["a", "b", 7]), dimensions=4)
    assert np.array_equal(embedding[[7, "a"]], embedding.vectors[[2, 0]])
    assert np.array_equal(embedding["b"], embedding.vectors[1])
    assert "b" in embedding and "c" not in embedding
    with pytest.raises(dw.InputError, match="No node has the id 'c'"):
        embedding[["a", "c"]]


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
    monkeypatch.setattr(cost, "MAX_LISTED_ROWS", 1500)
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
    if engine == "gensim":
        assert embedding.to_keyed_vectors().index_to_key == list(embedding.nodes[:10])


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
     {"objective": "cbow"}, {"preset": "slow"}, {"epochs": 3}, {"p": 0}, {"q": float("nan")},
     {"learning_rate": "0.1"}, {"smoothing": 0.5}],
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
