import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import deepwalk_viz as dw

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
    assert view.score_figure.data[3].y[-1] == 100 * view.f1.micro


def test_a_large_graph_waits_for_train_and_can_be_stopped(open_playground):
    view = open_playground(dw.load_sample("power_law"), dimensions=2, walks_per_node=100_000)
    assert view.wait() is None
    view.train()
    view.stop()
    assert view.wait().progress < 1
