import itertools
import re
import time
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from deepwalk_viz.evaluation.tuning import decision, search, sweeps, trials
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.views import sweep_figures

QUICK = {"window": 3, "walks_per_node": 5, "walk_length": 10}
GRID = {"dimensions": [2, 16]}

pytestmark = pytest.mark.usefixtures("forget_trials")


@pytest.fixture
def trained(blocks, monkeypatch):
    """The settings that have been trained on `blocks`, in this process."""
    calls, fit = [], trials.fit

    def counting(graph, params, *rest):
        run = fit(graph, params, *rest)
        calls.extend([params] * (graph is blocks and run.progress == 1))
        return run

    monkeypatch.setattr(trials, "fit", counting)
    return calls


def timeless(table):
    return table.drop(columns="seconds")


def test_a_trial_is_embed_then_evaluate(blocks):
    table = dw.sweep(blocks, GRID, seeds=[4, 7], fractions=[0.1, 0.5], **QUICK)
    assert len(table) == 8 and (table.seconds > 0).all()
    for row in table.itertuples():
        run = dw.embed(blocks, dimensions=row.dimensions, seed=row.seed, **QUICK)
        means = dw.evaluate(run, row.fraction, 3, [])[["micro_f1", "macro_f1"]].mean()
        assert [row.micro_f1, row.macro_f1] == pytest.approx(means.tolist())


def test_the_table_does_not_depend_on_the_cores(monkeypatch, forget_trials):
    graph = power_law_graph(2000, 8000)  # large enough that `embed` would use several workers
    tables = []
    for count in (1, 4):
        forget_trials()
        for module in ("evaluation.tuning.trials", "model.cost"):
            monkeypatch.setattr(f"deepwalk_viz.{module}.cores", lambda count=count: count)
        tables.append(timeless(dw.sweep(graph, GRID, **QUICK)))
    assert tables[0].equals(tables[1])


def test_no_trial_is_trained_twice(blocks, trained):
    plan = sweeps.plan_trials(GRID, 3, Params(**QUICK))
    rows = sweeps.sweep_rows(blocks, plan[:4], trials.Protocol())
    assert len(list(rows)) == 4
    dw.sweep(blocks, {"dimensions": [16, 2, 2, 8]}, **QUICK)
    dw.sweep(blocks, GRID, fractions=0.5, **QUICK)
    assert len(trained) == len(set(trained)) == 9


def test_a_stopped_sweep_keeps_its_trials_and_no_half_trained_one(
    blocks, trained, tmp_path, forget_trials
):
    quick, endless = sweeps.plan_trials({"walks_per_node": [5, 100_000]}, 1, Params(**QUICK))
    rows = []
    for row in sweeps.sweep_rows(
        blocks, [quick, endless], trials.Protocol(), folder=tmp_path, should_stop=lambda: bool(rows)
    ):
        rows.append(row)
    assert len(rows) == len(list(tmp_path.iterdir())) == 1

    forget_trials()  # as in a new process
    again = dw.sweep(blocks, {"walks_per_node": [5]}, 1, folder=tmp_path, **QUICK)
    assert again.equals(sweeps.sweep_table(rows)) and trained == [quick]


@pytest.mark.parametrize(
    ("grid", "options", "cause"),
    [
        ({}, {}, "Say what to sweep"),
        ({"size": [1]}, {}, "'dimensions'"),
        ({"window": []}, {}, "at least one value"),
        ({"window": [0]}, {}, "whole number from 1"),
        ({"window": range(10**12)}, {}, "Give fewer"),
        (GRID, {"seeds": 0}, "seeds"),
        ({"window": range(1, 999), "dimensions": range(2, 99)}, {}, "the limit is"),
        (GRID, {"scheduler": "nonsense://127.0.0.1"}, "No Dask scheduler"),
    ],
)
def test_bad_sweeps_name_their_cause(blocks, grid, options, cause):
    with pytest.raises(dw.InputError, match=cause):
        dw.sweep(blocks, grid, **options)


def test_dask_gives_the_same_table_even_if_a_worker_is_killed(blocks, trained, forget_trials):
    grid, base = {"dimensions": [8, 16, 32], "window": [2, 5]}, {"walks_per_node": 40}
    local = timeless(dw.sweep(blocks, grid, **base))
    trained.clear()
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        address = cluster.scheduler_address
        client.wait_for_workers(2)
        forget_trials()
        assert timeless(dw.sweep(blocks, grid, scheduler=address, **base)).equals(local)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        keys = {str(entry[0]) for entry in cluster.scheduler.transition_log}
        assert sum(key.startswith("graph-") for key in keys) == 1

        base["walks_per_node"] = 60  # the workers remember the trials above
        plan = sweeps.plan_trials(grid, 3, Params(**base))
        rows = sweeps.sweep_rows(blocks, plan, trials.Protocol(), scheduler=address)
        early = list(itertools.islice(rows, 2))
        busy = next(worker for worker, tasks in client.processing().items() if tasks)
        psutil.Process(client.run(lambda: psutil.Process().pid)[busy]).kill()
        survived = timeless(sweeps.sweep_table([*early, *rows]))
        assert busy not in cluster.scheduler.workers and not trained
    forget_trials()
    assert survived.equals(timeless(dw.sweep(blocks, grid, **base)))


def test_a_scheduler_without_workers_says_so(blocks, monkeypatch):
    monkeypatch.setattr(trials, "WORKER_SECONDS", 0.2)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=0, protocol="tcp", **options) as cluster:
        for tune in (partial(dw.sweep, grid=GRID), dw.find_settings):
            with pytest.raises(dw.InputError, match=r"no workers.*dask worker tcp://"):
                tune(blocks, scheduler=cluster.scheduler_address)


@pytest.mark.parametrize(
    ("name", "value"),
    [("objective", "negative"), ("p", 0.25), ("q", 4.0), ("learning_rate", 0.1), ("smoothing", 1)],
)
def test_every_setting_can_be_swept_and_drawn(blocks, name, value):
    table = dw.sweep(blocks, {name: [Params()[name], value]}, 1, dimensions=8, **QUICK)
    direct = dw.evaluate(dw.embed(blocks, dimensions=8, **QUICK, **{name: value}), None, 3, [])
    assert table.set_index(name).micro_f1[value] == pytest.approx(direct.micro_f1.mean())
    assert table.micro_f1.nunique() == 2 and list(table)[4:6] == [name, "seed"]
    assert value in dw.charts.sweep_curves(table, name).data[1].x


def test_a_graph_without_labels_is_tuned_by_its_links(make_graph):
    graph = make_graph(nx.random_geometric_graph(200, 0.15, seed=0))
    table = dw.sweep(graph, {"walks_per_node": [1, 20]}, 2, dimensions=8, walk_length=5)
    direct = dw.evaluate_links(graph, 1, walks_per_node=20, dimensions=8, walk_length=5).iloc[0]
    assert table.iloc[2][["auc", "recall_at_10"]].tolist() == [direct.auc, direct.recall_at_10]
    assert dw.best_settings(table).best.walks_per_node == 20
    found = first_trials(graph, 6)
    assert found.test.auc > 0.9 and "hidden edges" in found.sentence
    with pytest.raises(dw.InputError, match="labelled nodes"):
        dw.sweep(graph, GRID, fractions=0.5)


def made_up(settings, seeds=(-0.01, 0, 0.01)):
    """A table of trials, from each setting's changes to the paper's, mean score and seconds."""
    rows = (
        {**Params(**changes), "seed": seed, "micro_f1": mean + luck, "seconds": seconds}
        for changes, mean, seconds in settings
        for seed, luck in enumerate(seeds)
    )
    return sweeps.sweep_table(rows)


def test_a_sweep_names_its_best_and_its_cheapest_good_setting():
    settings = [({"walks_per_node": n}, f1, n) for n, f1 in {1: 0.6, 10: 0.79, 80: 0.8}.items()]
    found = dw.best_settings(made_up(settings))
    assert (found.params.walks_per_node, found.best.walks_per_node) == (10, 80)
    assert re.search("best is γ=80.* is γ=10", found._repr_html_())
    assert dw.best_settings(made_up(settings, (-0.001, 0, 0.001))).params == found.best
    for thin in (made_up(settings, [0]), made_up(settings[:1])):
        assert "best" not in dw.best_settings(thin).sentence


def test_the_spread_of_a_poor_setting_is_not_the_noise_of_the_good_ones():
    steady = made_up([({"window": 2}, 0.77, 1), ({"window": 5}, 0.8, 2)])
    shaky = made_up([({"window": 1}, 0.4, 0.5)], (-0.2, 0, 0.2))
    found = dw.best_settings(pd.concat([steady, shaky]))
    assert found.noise == pytest.approx(2 * 0.01 * (2 / 3) ** 0.5) and found.params.window == 5


def test_of_equal_costs_the_smaller_d_wins():
    table = made_up([({"dimensions": 16}, 0.8, 1.0), ({"dimensions": 8}, 0.795, 1.05)])
    assert dw.best_settings(table).params.dimensions == 8


def test_the_overview_says_which_parameter_matters(blocks):
    changes = [{}, {"window": 2}, {"dimensions": 8}, {"walks_per_node": 3}, {"walk_length": 5}]
    table = made_up(zip(changes, (0.8, 0.79, 0.7, 0.5, 0.805), [1] * 5, strict=True))
    assert decision.what_matters(table, Params(), "micro_f1") == (
        "Walks per node γ matters most on this graph: Micro-F1 runs from 50.0% at γ=3 to 80.0% at "
        "γ=80. Next: d (10.0 points). Changing w or t does no more than noise."
    )
    base = Params(dimensions=24, walks_per_node=200, workers=1)
    plan = sweeps.plan_overview(blocks, base)
    changed = [[name for name in decision.SWEPT if trial[name] != base[name]] for trial in plan]
    assert plan[0] == base and max(map(len, changed)) == 1
    assert {name for (name,) in changed[1:5]} == {*PARAMETERS}


def test_stored_rows_are_not_trained_again(blocks, trained, forget_trials):
    plan = sweeps.plan_trials(GRID, 2, Params(**QUICK))
    known = list(sweeps.sweep_rows(blocks, plan[:3], trials.Protocol()))
    forget_trials()
    assert len(list(sweeps.sweep_rows(blocks, plan, trials.Protocol(), known=known))) == 4
    assert len(trained) == 4


def test_a_coarse_clock_never_reads_zero(blocks, monkeypatch):
    monkeypatch.setattr(time, "thread_time", lambda: 0.0)
    assert (dw.sweep(blocks, GRID, 1, **QUICK).seconds > 0).all()


def first_trials(graph, count):
    """The finding after a whole number of batches, which makes it the same on any machine."""
    searcher, rows = search.Search(graph, Params(**QUICK)), []
    protocol = search.search_protocol(graph)
    for batch in searcher.batches(lambda: 0.5):
        for row in trials.TrialRunner(graph).run(batch, protocol):
            searcher.record(row, protocol.metrics[0])
            rows.append(row)
        if len(rows) >= count:
            break
    return search.finding(graph, Params(**QUICK), rows)


def test_the_test_nodes_take_no_part_in_the_choice(blocks, relabel):
    members = blocks.labels.matrix.toarray()
    test = trials.reserved_nodes(blocks.labels)
    members[test] = np.roll(members[test], 1, axis=1)
    honest, spoilt = (first_trials(graph, 12) for graph in (blocks, relabel(blocks, members)))
    assert honest.params == spoilt.params
    assert timeless(honest.trials).equals(timeless(spoilt.trials))
    assert honest.test.micro > 0.85 and spoilt.test.micro < 0.1


def test_the_search_ends_by_itself_on_something_cheap_and_good(blocks, monkeypatch):
    monkeypatch.setattr(search, "PATIENCE", 8)
    settings = {"walks_per_node": 40, "seed": 5, "objective": "negative"}
    found = dw.find_settings(blocks, 1e6, fraction=0.3, **settings)
    assert found.test.micro > 0.9 and found.params.seed == 5
    assert found.ended == "converged" and "no gain" in found.sentence
    assert set(found.trials.objective) == {"negative"} and found.trials.smoothing.nunique() > 1
    assert estimate(blocks, found.params).seconds < estimate(blocks, Params(**settings)).seconds / 2


def test_the_search_keeps_to_its_budget_and_says_so(blocks, trained, monkeypatch):
    clock = SimpleNamespace(perf_counter=lambda: len(trained))  # a trial takes a second
    monkeypatch.setattr(search, "time", clock)
    monkeypatch.setattr(trials, "cores", lambda: 1)
    found = dw.find_settings(blocks, 7.5, **QUICK)
    assert 6 <= len(found.trials) <= 8 and found.ended == "budget" and "time" in found.sentence
    monkeypatch.setattr(search, "time", time)
    with pytest.raises(dw.InputError, match="Allow more time"):
        dw.find_settings(replace(blocks), 1e-9, seed=1, engine="gensim")


def test_one_trial_is_never_called_the_best(blocks):
    protocol = search.search_protocol(blocks)
    plan = sweeps.plan_trials(GRID, 1, Params(**QUICK))
    rows = list(trials.TrialRunner(blocks).run(plan, protocol))
    for some in (rows[:1], rows):
        assert "best" not in search.finding(blocks, Params(), some, "stopped").sentence


def test_the_figures_show_the_means_over_seeds(blocks):
    table = dw.sweep(blocks, GRID | {"window": [1, 3]}, **QUICK)
    mean = table.query("dimensions == 16 and window == 1").micro_f1.mean()
    assert sweep_figures.sweep_heat_map(table, "dimensions", "window").data[0].z[0][
        1
    ] == pytest.approx(mean)
    curves = sweep_figures.sweep_curves(table, "dimensions", "window", netmf=0.5).data
    assert (curves[1].name, curves[1].y[1], curves[-1].y) == (
        "w=1",
        pytest.approx(mean),
        (0.5, 0.5),
    )
    chosen = Params(**QUICK | {"window": 1, "dimensions": 16})
    tried, star = sweep_figures.time_tradeoff(table, chosen=chosen).data
    assert len(tried.y) == 3 and star.y == pytest.approx([mean])
