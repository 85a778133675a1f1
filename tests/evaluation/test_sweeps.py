import itertools
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from deepwalk_viz.evaluation.tuning import search, sweeps, trials
from deepwalk_viz.params import Params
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
    assert again.to_dict("records") == rows and trained == [quick]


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


def test_the_choice_is_the_cheapest_within_noise(blocks):
    poor, good, best = (Params(walks_per_node=walks) for walks in (1, 10, 80))
    seeds = np.array([-0.01, 0, 0.01])
    assert search.choose(blocks, {poor: 0.6 + seeds, good: 0.79 + seeds, best: 0.8 + seeds})[
        :2
    ] == (good, best)
    assert search.choose(blocks, {good: 0.79 + seeds / 10, best: 0.8 + seeds / 10})[0] == best


def test_the_test_nodes_take_no_part_in_the_choice(blocks, relabel):
    members = blocks.labels.matrix.toarray()
    test = trials.reserved_nodes(blocks.labels)
    members[test] = np.roll(members[test], 1, axis=1)
    honest, spoilt = (
        list(itertools.islice(search.search(graph, Params(**QUICK), 1e6, 0.3), 8))[-1]
        for graph in (blocks, relabel(blocks, members))
    )
    assert honest.params == spoilt.params and timeless(honest.trials).equals(
        timeless(spoilt.trials)
    )
    assert honest.test.micro > 0.85 and spoilt.test.micro < 0.1


def test_the_search_ends_by_itself_on_something_cheap_and_good(blocks):
    found = search.find_settings(blocks, 1e6, fraction=0.3, walks_per_node=40, seed=5)
    assert found.test.micro > 0.9 and found.params.seed == 5
    dear, chosen = (
        sweeps.sweep_seconds(blocks, [p]) for p in (Params(walks_per_node=40), found.params)
    )
    assert chosen < dear / 2


def test_the_search_keeps_to_its_budget(blocks, trained, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: len(trained))  # a trial takes a second
    monkeypatch.setattr(search, "time", clock)
    assert len(search.find_settings(blocks, 7.5, **QUICK).trials) == 6
    monkeypatch.setattr(search, "time", time)
    with pytest.raises(dw.InputError, match="Allow more time"):
        search.find_settings(replace(blocks), 1e-9, objective="negative")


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
