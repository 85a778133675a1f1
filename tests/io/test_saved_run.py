"""A saved run comes back whole. The files in runs_version_1 were written by release 0.1.0."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import deepwalk_viz as dw
from deepwalk_viz.io.saved_run import load_run, save_run

OLD = Path(__file__).with_name("runs_version_1")


def reopened(embedding):
    save_run(embedding, file := BytesIO())
    return load_run(file)


@pytest.mark.parametrize("name", ["people", "two-mode", "sequences"])
def test_version_1_opens_whole_and_saves_again(name):
    embedding = dw.load_embedding(OLD / f"{name}.npz")
    with np.load(OLD / f"{name}.npz") as arrays:
        assert np.array_equal(embedding.vectors, arrays["vectors"])
        assert np.array_equal(embedding.graph.adjacency.data, arrays["adjacency_data"])
        assert np.array_equal(embedding.trainer_state["psi"], arrays["trainer_psi"])
    params = embedding.params
    assert (params.window, params.seed, params.is_deepwalk) == (2, 3, True)
    again = reopened(embedding).graph
    assert (again.digest, again.report) == (embedding.graph.digest, embedding.graph.report)


def test_version_1_gains_types_and_sides(classes_of):
    people = dw.load_embedding(OLD / "people.npz").graph
    assert people.names == ("Ann Lee", "Bob Ray", "James", "ann")
    assert classes_of(people) == {"Ann": "x+y", "Bob": "y", "007": "x"}
    assert people.attributes.loc["007", ["age", "zip"]].tolist() == [41, "030"]
    assert people.attributes["age"].isna().sum() == 2
    for words in ("'Ann' and 'ann'", "not in the graph ('Zed')", "1 node is a dead end"):
        assert words in str(people.report)
    graph = dw.load_embedding(OLD / "two-mode.npz").graph
    assert graph.sides == ("left", "left", "right", "right")
    assert (graph.nodes[2], graph.own_ids[2]) == ("right:1", "1")


def test_all_that_is_new_is_stored():
    films = (
        "id,genre,year,score,seen\n1,x,1999,0.1,true\n2,y,2001,,true\n3,y,2002,2,false\n9,x,,,\n"
    )
    with pytest.warns(dw.ReadingWarning):
        graph = dw.read_graph("user_id,widget_id\n1,1\n1,2\n2,3\n", films, label_side="widget")
    old = dw.load_embedding(OLD / "people.npz")
    params = replace(old.params, p=0.5, q=2.0, learning_rate=0.1, smoothing=1)
    embedding = dw.Embedding(
        graph, params, np.ones((5, 2), np.float32), np.ones(5, bool), 1, 1, 0.1
    )
    back = reopened(embedding)
    assert back.params == params
    assert (back.graph.sides, back.graph.own_ids) == (graph.sides, graph.own_ids)
    pd.testing.assert_frame_equal(back.graph.attributes, graph.attributes)
    assert back.graph.report == graph.report
    assert back.graph.report.labels.absent_ids == ("9",)
    assert back.graph.report.doubts[0].hint == graph.report.doubts[0].hint
