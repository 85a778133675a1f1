"""The Learn page, run without a browser, and the exercises in the teaching notes."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
from scipy import sparse
from streamlit.testing.v1 import AppTest

import deepwalk_viz as dw

ROOT = Path(__file__).parents[2]
QUESTIONS, ANSWERS = (ROOT / "docs/teaching.md").read_text(encoding="utf-8").split("### Answers")
BEFORE, AFTER = (
    re.findall(r"\]\(http://localhost:8501/learn\?(.*?)\)", part) for part in (QUESTIONS, ANSWERS)
)
FIGURES = [re.findall(r"\*\*(.*?)\*\*", answer) for answer in re.split(r"\n\d\. ", ANSWERS)[1:]]
SLIDES = [f"step={step}" for step in range(1, 8)] + ["step=7&limit=Size", "step=7&limit=Seeds"]


def learn(graph, page):
    import runpy

    from deepwalk_viz.ui import address, state
    from deepwalk_viz.ui.lesson import slide

    slide.PATIENCE = 120
    address.read()
    if graph is not None:
        state.workspace().choose_graph(graph)
    runpy.run_path(page)


def opened(query, graph=None):
    app = AppTest.from_function(
        learn, args=(graph, str(ROOT / "pages/learn.py")), default_timeout=180
    )
    app.query_params.update(parse_qsl(query))
    app.run()
    assert not app.exception
    assert not app.error
    assert re.search(r"seed \d|d=\d", app.caption[-1].value)  # the page ran to its last line
    return app


def words(app):
    return " ".join(element.value for element in [*app.markdown, *app.caption])


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


@pytest.mark.parametrize("number", range(6))
def test_each_exercise_leads_to_its_answer_without_giving_it_away(number):
    def figures_shown(link):
        app = opened(link)
        shown = words(app) + " ".join(chart.proto.spec for chart in app.get("plotly_chart"))
        return [f for f in FIGURES[number] if f"**{f}**" in shown or f"b\\u003e{f}\\u003c" in shown]

    assert len(BEFORE) == len(AFTER) == len(FIGURES) == 6
    assert figures_shown(AFTER[number]) == FIGURES[number] != []
    assert not figures_shown(BEFORE[number])


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("step=5&d=64", "Karate club: w=10, d=2, γ=2"),
        ("step=7&limit=Roles", "A made"),
        ("step=7&limit=Seeds&d=4", "Karate club: w=10, d=16, γ=2"),
    ],
)
def test_the_foot_names_the_data_and_settings_that_the_slide_used(query, start):
    assert opened(f"sample=karate&g=2&{query}").caption[-1].value.startswith(start)


def test_the_tree_lists_nodes_by_hops_and_the_address_takes_their_names():
    app = opened("sample=karate&step=4&g=2&v=0&u=33")
    box = app.selectbox[-1]
    assert box.options[box.index] == "33 (2 hops)"
    assert box.options[0] == "0 (itself)"
    assert box.options[-1].endswith("(3 hops)")
    box.set_value(dw.load_sample("karate").nodes.index("26")).run()
    assert "Pr(26 | Φ(0))" in words(app)
    assert dict(app.query_params)["u"] in ("26", ["26"])


def awkward_graphs():
    path = sparse.eye_array(6, k=1).tolil()
    path[4, 5] = 0  # a directed path, with a dead end, and a node on its own
    several = np.array([[1, 1], [1, 0], [0, 1], [0, 0], [1, 1], [0, 0]])
    return {
        "two nodes": dw.from_adjacency(np.array([[0, 1], [1, 0]])),
        "dead ends": dw.from_adjacency(path.tocsr(), labels=several, directed=True),
    }


@pytest.mark.parametrize("name", ["two nodes", "dead ends"])
@pytest.mark.parametrize("query", [*SLIDES, "step=5&at=7", "step=5&at=999999"])
def test_every_step_works_on_awkward_graphs(name, query):
    app = opened(f"{query}&g=5&t=10", awkward_graphs()[name])
    assert app.get("plotly_chart")
    assert not re.search(r"\b(nan|inf)\b", words(app))


def test_a_large_graph_is_cut_down_and_the_page_says_so():
    text = words(opened("sample=power_law&step=4"))
    assert "uses the 4,000 nodes nearest" in text
    assert "γ=12" in text
    assert "lower than yours" in text


def test_the_lesson_is_on_the_karate_club_until_a_graph_is_chosen():
    app = opened("step=1")
    assert app.session_state["workspace"].graph.title == "World flights"
    assert app.caption[-1].value.startswith("Karate club")
    assert app.selectbox[0].set_value("flights").run().caption[-1].value.startswith("World flights")


def test_names_stay_text():
    names = tuple(f"<img src=x> ![a](b) {i}" for i in range(34))
    graph = replace(dw.load_sample("karate"), names=names, title="![a](b)")
    for step in (3, 4, 5):
        app = opened(f"step={step}&g=2", graph)
        assert "![a](b)" not in words(app)
        assert not any("<img" in element.proto.body for element in app.get("html"))
        assert not any("\\u003cimg" in chart.proto.spec for chart in app.get("plotly_chart"))


def test_the_buttons_step_the_trainer_and_the_address_follows():
    app = opened("step=5&g=3&t=10")
    for label, at in [("Position", 1), ("Walk", 10), ("Walk", 20), ("Pass", 340), ("Reset", 0)]:
        assert dict(press(app, label).query_params)["at"] in (str(at), [str(at)])
    assert "Done, after 1,020 steps" in words(press(app, "To the end"))


@pytest.mark.parametrize(("query", "step"), [("step=0", 1), ("step=99", 7), ("step=two", 1)])
def test_a_step_that_does_not_exist_gives_the_nearest(query, step):
    assert opened(f"{query}&g=2").session_state["workspace"].choice("lesson step") == step


@pytest.mark.parametrize("query", ["step=3&centre=40", "step=4&v=33&u=20", "step=5&at=2000"])
def test_choices_made_on_one_graph_do_not_break_a_smaller_one(query):
    app = opened(f"{query}&g=2")
    app.session_state["workspace"].choose_graph(awkward_graphs()["dead ends"])
    assert not app.run().exception
    assert app.get("plotly_chart")
