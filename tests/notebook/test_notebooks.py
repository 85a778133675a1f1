import base64
import re
import threading
from io import BytesIO
from pathlib import Path

import ipywidgets
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from PIL import Image

import deepwalk_viz as dw
from deepwalk_viz.views import theme

FOLDER = Path(__file__).parents[2] / "notebooks"


def printed_by(name, tmp_path):
    notebook = nbformat.read(FOLDER / name, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("application/vnd.jupyter.widget-view+json" in o.get("data", {}) for o in outputs)
    return "\n".join(o.get("text") or o["data"]["text/plain"] for o in outputs)


def test_the_tour_shows_f1_rising_from_chance(tmp_path):
    scores = re.findall(r"trained: Micro-F1 ([\d.]+)%", printed_by("tour.ipynb", tmp_path))
    assert float(scores[0]) < 15 < 90 < float(scores[-1])


def test_your_own_graph_is_learnt_from_two_files(tmp_path):
    printed = printed_by("your_own_graph.ipynb", tmp_path)
    assert float(re.search(r"deepwalk +([\d.]+)", printed)[1]) > 0.8


def test_a_converted_notebook_shows_the_widget_and_the_figures_as_pictures(tmp_path):
    cells = [
        'import deepwalk_viz as dw\ngraph = dw.load_sample("karate")',
        "dw.charts.class_balance(graph)",
        'dw.embed(graph, dimensions=2).plot("pca")',
        "dw.playground(graph, dimensions=2)",  # last, so that nothing else waits for its run
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=600, store_widget_state=False).execute()
    page, _ = HTMLExporter().from_notebook_node(notebook)
    pictures = re.findall(r'<img[^>]* src="data:image/png;base64,([^"]+)"', page)
    assert len(pictures) == 3
    for picture in pictures:
        pixels = Image.open(BytesIO(base64.b64decode(picture))).convert("RGB")
        colors = {"#" + bytes(color).hex().upper() for _, color in pixels.getcolors(10**6)}
        assert {theme.class_color(0), theme.class_color(1)} <= colors


@pytest.fixture
def open_playground():
    opened = []
    yield lambda *graph, **options: opened.append(dw.playground(*graph, **options)) or opened[-1]
    for view in opened:
        view.close()


def test_the_widgets_embedding_is_the_librarys_and_follows_the_sliders(open_playground):
    graph = dw.load_sample("karate")
    view = open_playground(graph, dimensions=2, seed=3)
    view.controls["window"].value = 4
    expected = dw.embed(graph, dimensions=2, seed=3, window=4)
    assert np.array_equal(view.wait().vectors, expected.vectors)
    assert next(view.score_figure.select_traces({"name": "DeepWalk"})).y[-1] == 100 * view.f1.micro


def test_a_large_graph_waits_for_train_and_can_be_stopped(open_playground):
    view = open_playground(dw.load_sample("power_law"), dimensions=2, walks_per_node=100_000)
    assert view.wait() is None
    view.train()
    view.stop()
    assert view.wait().progress < 1


def test_the_widget_is_drawn_only_when_its_front_end_asks(open_playground, monkeypatch):
    senders, answers = set(), []
    monkeypatch.setattr(
        ipywidgets.Widget, "_send", lambda *_, **__: senders.add(threading.current_thread())
    )
    view = open_playground(dw.load_sample("karate"), dimensions=2, walks_per_node=300)
    view._poller.send = answers.append
    while not answers or answers[-1]["again"]:
        view._poller._handle_custom_msg({}, [])
    assert view._status.value.startswith("Trained: 10,200 walks")
    assert f"{view.f1.micro:.1%}" in view._score.value
    assert senders == {threading.current_thread()}


def test_the_preset_and_typed_settings_move_the_sliders(open_playground):
    graph = dw.load_sample("karate")
    view = open_playground(graph, dimensions=2, p=0.5)
    view._typed["dimensions"].value = 24
    assert view.controls["dimensions"].value == 24
    assert np.array_equal(view.wait().vectors, dw.embed(graph, dimensions=24, p=0.5).vectors)
    view._preset.value = "fast"
    assert np.array_equal(view.wait().vectors, dw.embed(graph, preset="fast").vectors)
    assert view.controls["window"].value == view.params.window
