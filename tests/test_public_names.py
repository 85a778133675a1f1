"""What a user can reach from `dw.`: the charts, and the slips that every function must catch."""

import inspect
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import deepwalk_viz as dw


@pytest.fixture(scope="module")
def embedding():
    return dw.embed(dw.load_sample("karate"), dimensions=8)


@pytest.fixture(scope="module")
def trials(embedding):
    grid = {"dimensions": [2, 8], "window": [1, 5]}
    return dw.sweep(embedding.graph, grid, 2, fractions=[0.1, 0.8], walks_per_node=2)


def functions():
    named = [getattr(dw, name) for name in dw.__all__]
    named += [chart for name, chart in vars(dw.charts).items() if not name.startswith("_")]
    found = [one for one in dict.fromkeys(named) if inspect.isfunction(one)]
    return [one for one in found if one.__name__ not in NOT_FOR_USERS]


NOT_FOR_USERS = {"expect", "check_embedding", "check_graph", "surroundings"}  # imported by charts


@pytest.mark.parametrize("function", functions(), ids=lambda function: function.__name__)
def test_the_wrong_kind_of_argument_is_an_input_error(function):
    parameters = inspect.signature(function).parameters.values()
    needed = [p for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    with pytest.raises(dw.InputError):
        function(*[{"a set"}] * len(needed))


@pytest.mark.parametrize("function", functions(), ids=lambda function: function.__name__)
def test_a_function_explains_itself(function):
    text, parameters = inspect.getdoc(function), inspect.signature(function).parameters
    assert all(f"{section}\n---" in text for section in ("Parameters", "Returns", "Examples"))
    assert [name for name in parameters if name not in text] == []
    assert not {"run", "umap", "should_stop"} & set(parameters)
    assert not any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def test_the_version_is_that_of_the_changelog():
    changelog = (Path(__file__).parent.parent / "CHANGELOG.md").read_text(encoding="utf-8")
    assert changelog.split("\n## ")[1].startswith(dw.__version__)


def test_a_networkx_graph_is_called_by_its_name():
    with pytest.raises(dw.InputError, match=r"from_networkx.*got a networkx Graph"):
        dw.sample_walks(nx.path_graph(3))


def test_settings_can_be_passed_on(embedding, trials):
    assert np.array_equal(dw.embed(embedding.graph, **embedding.params).vectors, embedding.vectors)
    row = trials.iloc[-1][["window", "dimensions"]]
    assert str(dw.embed(embedding.graph, **row).params) == "w=5, d=8, γ=80, t=40"


def test_a_sweeps_chart_averages_over_nothing_but_seeds(trials):
    wide = trials[trials.window == 5]
    lines = {line.name: line for line in dw.charts.sweep_curves(wide, "dimensions").data}
    means = wide[wide.fraction == 0.8].groupby("dimensions").micro_f1.mean()
    assert lines["80% known"].y == pytest.approx(tuple(means))
    with pytest.raises(dw.InputError, match="also differ in window"):
        dw.charts.sweep_curves(trials, "dimensions")
    with pytest.raises(dw.InputError, match="also differ in fraction"):
        dw.charts.sweep_heat_map(trials, "dimensions", "window")


def test_charts_hold_the_numbers_of_their_source(embedding):
    graph, charts, found = embedding.graph, dw.charts, dw.break_down(embedding, 0.5)
    network = nx.karate_club_graph()
    dots = charts.degrees(graph).data[0]
    assert list(dots.y) == [n for n in nx.degree_histogram(network) if n]
    assert list(charts.components(graph).data[0].x) == [34]
    assert list(charts.class_balance(graph).data[0].x) == [17, 17]
    assert list(charts.class_mix(graph, [0, 1, 2, 33]).data[0].x) == [0.75, 0.25]
    assert set(network[0]) < set(charts.neighbourhood(embedding, 0).data[-1].customdata)
    assert sum(len(trace.z) for trace in charts.cloud(embedding, "pca").data) == 34
    assert charts.faithfulness(embedding, "pca").data[0].y[-1] == 1
    assert len(charts.similarity_by_hops(embedding).data[0].median) == nx.diameter(network)
    lengths = np.linalg.norm(embedding.vectors, axis=1)
    assert charts.length_by_degree(embedding).data[0].y == pytest.approx(lengths)
    assert charts.overlap(dw.compare(embedding, embedding)).data[0].y[-1] == 34
    assert list(charts.class_bars(found).data[0].x) == found.per_class.f1.tolist()
    assert np.diag(charts.confusion(found).data[0].z) == pytest.approx(found.per_class.recall)
