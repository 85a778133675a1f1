from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import deepwalk_viz as dw
from deepwalk_viz.evaluation.features import without_class
from deepwalk_viz.evaluation.protocol import paper_table

CLASSES = np.arange(240) // 60


def micro(embedding, source):
    scores = dw.evaluate(embedding, 0.3, 2, [], features={"mine": source})
    return scores.groupby("method").micro_f1.mean()


@pytest.fixture(scope="module")
def frame(run):
    return pd.DataFrame(run.vectors, run.graph.index)


def test_our_own_vectors_score_as_ours_in_any_order_and_container(run, frame):
    strays = pd.concat([frame, frame[:1].set_axis(["nobody"])]).sample(frac=1, random_state=0)
    numbered = frame.set_axis(range(240))[::-1]
    for source in (strays, numbered, run, run.vectors, run.to_keyed_vectors()):
        scores = micro(run, source)
        assert scores.mine == scores.deepwalk


@pytest.mark.parametrize("factor", [1e-4, 1e4])
def test_the_scale_of_a_rival_does_not_flatter_deepwalk(run, frame, factor):
    scores = micro(run, frame * factor)
    assert scores.mine == pytest.approx(scores.deepwalk, abs=0.03)


def test_features_that_know_something_else_help_when_joined(run, make_graph, relabel):
    odd = np.arange(240) % 2
    graph = relabel(run.graph, np.eye(4, dtype=bool)[2 * (CLASSES >= 2) + odd])
    noise = np.random.default_rng(0).normal(size=240)
    tables = {"age": 30 + 20 * odd + noise}, {"team": np.where(odd, "north", "south")}
    for table in tables:
        scores = micro(replace(run, graph=graph), pd.DataFrame(table, graph.index))
        assert max(scores.deepwalk, scores.mine) < 0.6 and scores["deepwalk+mine"] > 0.85
    assert micro(run, pd.Series(noise, graph.index)).mine < 0.33


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".parquet"])
def test_our_exports_come_back_without_their_labels(run, tmp_path, suffix):
    spaced = replace(run.graph, nodes=tuple(f"no. {node}" for node in run.nodes))
    weak = replace(run, graph=spaced, vectors=run.vectors[:, :2].copy())
    weak.save(tmp_path / f"v{suffix}")
    scores = micro(weak, tmp_path / f"v{suffix}")
    assert scores.mine == pytest.approx(scores.deepwalk, abs=0.005) and scores.mine < 0.95


@pytest.mark.parametrize("header", [True, False, [f"f{n}" for n in range(16)]])
@pytest.mark.parametrize("sep", [",", "\t", ";", " "])
def test_tables_as_people_save_them(run, frame, tmp_path, header, sep):
    options = {"lineterminator": "\r\n", "encoding": "utf-8-sig", "index_label": "id"}
    frame.to_csv(tmp_path / "v", sep=sep, header=header, **options)
    scores = micro(run, str(tmp_path / "v"))
    assert scores.mine == scores.deepwalk


def test_what_is_left_out_or_filled_in_is_said(run, frame):
    with pytest.warns(UserWarning, match="No row for 40 labelled nodes"):
        micro(run, frame[:200])
    table = pd.DataFrame(
        {"group": [f"g{c}" for c in CLASSES], "x": np.arange(240) % 7}, frame.index
    )
    with pytest.warns(UserWarning, match="'group' is left out"):
        assert micro(run, table).mine < 0.33
    assert list(without_class(replace(run.graph, attributes=table.assign(code=CLASSES)))) == ["x"]


def test_features_are_named_in_the_verdict_the_table_and_the_chart(run, frame):
    scores = dw.evaluate(run, 0.3, 2, features={"<b>": frame})
    found = dw.verdict(scores, run.graph)
    assert "“<b>” scores" in found.sentence and "“&lt;b&gt;”" in found._repr_html_()
    assert paper_table(scores, "micro_f1").index[-2:].tolist() == ["<b>", "DeepWalk + <b>"]
    assert dw.charts.score_curves(scores).data[-1].name == "DeepWalk + &lt;b&gt;"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither"),
        (b"\xff\xfe\x00\n\x01", "neither"),
        (b"PAR1 and no more", "neither"),
        (b"id,x\nann,1\nbob,2\n", "No id in these features"),
        (b"id,x\n1,1\n1,2\n", "several rows for '1'"),
        (b"id,x\n1,1\n2,1\n", "tells nodes apart"),
    ],
)
def test_bad_files_name_their_cause(run, tmp_path, content, cause):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(dw.InputError, match=cause):
        micro(run, tmp_path / "v")


def test_bad_arguments_name_their_cause(run, frame):
    cases = {"under a name": frame, "no method has": {"wvrn": frame}, "Cannot read": {"a": "none"}}
    for cause, features in (cases | {"a DataFrame": {"a": [1]}}).items():
        with pytest.raises(dw.InputError, match=cause):
            dw.evaluate(run, features=features)
