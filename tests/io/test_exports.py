"""Each export is read back by the library that would consume it."""

import json
import re
import zipfile
from base64 import b64decode
from dataclasses import replace
from html import escape
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

import deepwalk_viz as dw
from deepwalk_viz.edit import largest_component
from deepwalk_viz.errors import InputError
from deepwalk_viz.export import page, writers
from deepwalk_viz.export.formats import EXPORTS, python_lines, save_results
from deepwalk_viz.export.tables import result_table
from deepwalk_viz.io.read import read_graph
from deepwalk_viz.io.samples import load_sample
from deepwalk_viz.io.saved_run import load_run
from deepwalk_viz.model.training import fit
from deepwalk_viz.model.walks import sample_walks
from deepwalk_viz.params import Params

IDS = ["007", "7", "NA", "New York", "New%20York", "=1+1", "'=1+1", "<b>x</b>", 'é,"', "-1", "a\tb"]
PARAMS = Params(window=2, dimensions=5, walks_per_node=3, walk_length=6)


@pytest.fixture(scope="module")
def run():
    edges = pd.DataFrame(
        {"from": [*IDS, "alone"], "to": [*IDS[1:], IDS[0], "alone"], "weight": 0.5}
    )
    labels = pd.DataFrame({"id": IDS[:8], "class": ["@x", "<i>y</i>"] * 4})
    labels["name"] = "+" + labels["id"]
    return fit(read_graph(edges, labels, spelling="exact"), PARAMS)


@pytest.fixture
def save(run, tmp_path):
    def saved(name, **options):
        save_results(run, tmp_path / name, **options)
        return tmp_path / name

    return saved


def test_excel_holds_text_as_text(save):
    header, *rows = load_workbook(save("out.xlsx")).active.rows
    assert [cell.value for cell in header] == ["id", "name", "label", "basis", "confidence"]
    assert [row[0].value for row in rows] == [*IDS, "alone"]
    assert {cell.data_type for row in rows[:8] for cell in row[:4]} == {"s"}
    assert [row[2].value for row in rows[:2]] == ["@x", "<i>y</i>"]
    assert rows[8][3].value == "guessed" and 0.5 <= rows[8][4].value <= 1


def test_the_table(run):
    points = np.arange(24.0).reshape(12, 2)
    table = result_table(run, points)
    assert list(table)[:8] == ["id", "name", "label", "prediction", "trained", "x", "y", "v0"]
    assert table.loc[0, ["id", "name", "label"]].tolist() == ["007", "+007", "@x"]
    assert table.prediction.isin(run.graph.labels.classes).all()
    assert table.trained.tolist() == [True] * 11 + [False]
    assert np.array_equal(table[["x", "y"]], points)
    assert result_table(replace(run, graph=replace(run.graph, labels=None))).prediction.isna().all()


def test_csv(run, save):
    table = pd.read_csv(save("out.csv"), dtype={"id": str}, keep_default_na=False)
    assert tuple(table.id.str.removeprefix("'")) == run.nodes
    assert np.array_equal(table.loc[:, "v0":].to_numpy(np.float32), run.vectors)
    for column in ("id", "name", "label", "prediction"):
        assert not table[column].str.startswith(("=", "+", "@")).any()


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text("'=+-@ 1a%20\t\n\",é", min_size=1), min_size=1))
def test_any_id_can_be_recovered(ids):
    data = writers.table_bytes(pd.DataFrame({"id": ids, "n": 0}))
    cells = pd.read_csv(BytesIO(data), dtype=str, keep_default_na=False).id
    assert cells.str.removeprefix("'").tolist() == ids
    assert not any(re.match(r"\s*([=+@]|-(?!\d+$))", cell) for cell in cells)
    assert [unquote(word) for word in " ".join(writers.as_words(ids)).split()] == ids


def test_parquet(run, save):
    pd.testing.assert_frame_equal(pd.read_parquet(save("out.parquet")), result_table(run))


def test_word2vec(run, save):
    models = pytest.importorskip("gensim.models")
    loaded = models.KeyedVectors.load_word2vec_format(save("out.txt"))
    assert tuple(map(unquote, loaded.index_to_key)) == run.nodes
    assert np.array_equal(loaded.vectors, run.vectors)


def test_projector(run, save):
    path = save("out.tsv")
    assert np.array_equal(np.loadtxt(path, np.float32, delimiter="\t"), run.vectors)
    metadata = path.with_name("out.metadata.tsv").read_bytes()
    rows = [line.split("\t") for line in metadata.decode().splitlines()]
    assert [len(row) for row in rows] == [4] * 13
    assert rows[4][0] == "New York"
    with zipfile.ZipFile(save("out.zip")) as archive:
        assert archive.read("vectors.tsv") == path.read_bytes()
        assert archive.read("metadata.tsv") == metadata


def test_graphml(run, save):
    path = save("out.graphml", positions=np.arange(24.0).reshape(12, 2))
    loaded = nx.read_graphml(path)
    assert tuple(loaded) == run.nodes
    assert (nx.to_scipy_sparse_array(loaded) != run.graph.adjacency).nnz == 0
    facts = loaded.nodes["7"]
    assert facts | {"label": "+7", "class": "<i>y</i>", "x": 2, "y": 3} == facts
    assert read_graph(path).digest == run.graph.digest


def test_walks(run, save):
    lines = save("out.walks.txt").read_text(encoding="utf-8").splitlines()
    walks = sample_walks(run.graph, PARAMS.walks_per_node, PARAMS.walk_length)
    expected = [[run.nodes[row] for row in walk if row >= 0] for walk in walks]
    assert [list(map(unquote, line.split(" "))) for line in lines] == expected


def page_data(path):
    html = path.read_text(encoding="utf-8")
    return html, json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def unpacked(packed):
    return np.frombuffer(b64decode(packed["base64"]), packed["dtype"])


def test_the_page_holds_the_true_neighbours_and_score(run, save):
    html, data = page_data(save("out.html", positions="pca"))
    assert "<b>x" not in html and "<i>y" not in html
    assert "Not shown: 1 node without edges." in html
    nearest = unpacked(data["nearest"]["places"]).reshape(len(IDS), -1)
    for node, places in zip(IDS, nearest, strict=True):
        assert [IDS[place] for place in places] == [other for other, _ in run.most_similar(node)]
    scores = dw.evaluate(run)
    assert f"<strong>{scores.groupby('method').micro_f1.mean()['deepwalk']:.1%}" in html
    assert escape(dw.verdict(scores, run.graph).sentence) in html


def test_the_page_of_a_large_graph_is_a_sample_and_says_so(save, monkeypatch):
    monkeypatch.setattr(page, "MAX_POINTS", 6)
    html, data = page_data(save("out.html", positions="pca"))
    assert "a random sample of 6 of the 11 nodes" in html
    assert len(data["scatter"]["parts"][data["scatter"]["nodes"]]["names"]) == 6


def test_plot_takes_a_colour_and_a_title():
    people = pd.DataFrame({"id": list("abcd"), "team": list("xxyy"), "town": list("pqqq")})
    graph = read_graph("a,b\nb,c\nc,d\n", people, label_column="team")
    embedding = dw.embed(graph, **PARAMS)

    def groups(color):
        return {one.name: "".join(one.hovertext) for one in embedding.plot("pca", color=color).data}

    assert groups(None) == groups("label") == {"x": "ab", "y": "cd"}
    assert groups("town") == groups(list("pqqq")) == {"p": "a", "q": "bcd"}
    assert groups({"d": "p", "a": "q"}) == {"p": "d", "q": "a", "No label": "bc"}
    clusters = pd.DataFrame({"id": list("dcba"), "cluster": [1, 1, 1, 2]})
    assert groups(clusters) == {"Cluster 1": "bcd", "Cluster 2": "a"}
    figure = embedding.plot("pca", color="degree", title="a <b>")
    assert list(figure.data[0].marker.color) == [1, 2, 2, 1]
    assert figure.layout.title.text == "a &lt;b&gt;"
    with pytest.raises(InputError, match="'town'"):
        embedding.plot(color="twon")


def test_the_whole_run(run, save):
    loaded = load_run(save("out.npz"))
    for name in ("digest", "names", "title", "report"):
        assert getattr(loaded.graph, name) == getattr(run.graph, name)
    pd.testing.assert_frame_equal(loaded.graph.attributes, run.graph.attributes)
    assert (loaded.params, loaded.progress, loaded.seconds) == (run.params, 1, run.seconds)
    np.testing.assert_equal(dict(loaded.trainer_state), dict(run.trainer_state))
    np.testing.assert_equal([loaded.vectors, loaded.trained], [run.vectors, run.trained])
    assert read_graph(save("out.npz")).digest == run.graph.digest


def test_a_run_on_sequences(tmp_path):
    run = fit(read_graph("a b c\nc a\n", format="sequences", directed=True), PARAMS)
    save_results(run, tmp_path / "run.npz")
    assert load_run(tmp_path / "run.npz").graph.digest == run.graph.digest


def test_a_version_1_file_still_opens():
    run = load_run(Path(__file__).with_name("karate-version-1.npz"))
    assert run.graph.digest == load_sample("karate").digest
    assert run.vectors.shape == (34, 2)
    assert "34 nodes and 78 edges" in str(run.graph.report)


def test_runs_that_cannot_be_opened(save, tmp_path):
    with np.load(save("out.npz"), allow_pickle=False) as file:
        arrays = dict(file)
    newer = json.dumps(json.loads(arrays["deepwalk_viz"].tobytes()) | {"version": 99})
    changes = {
        "newer": {"deepwalk_viz": np.frombuffer(newer.encode(), np.uint8)},
        "do not fit": {"vectors": arrays["vectors"][1:]},
        "damaged": {"adjacency_indices": arrays["adjacency_indices"] + 99},
        "pickle": {"vectors": np.array([{}])},
    }
    for message, change in changes.items():
        np.savez(tmp_path / "bad.npz", **arrays | change)
        with pytest.raises(InputError, match=message):
            load_run(tmp_path / "bad.npz")
    np.savez(tmp_path / "bad.npz", other=[1])
    with pytest.raises(InputError, match="not a saved run"):
        load_run(tmp_path / "bad.npz")


def test_the_python_lines_repeat_the_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("it's.csv").write_text("p,q,cost\na,b,2\nb,c,1\nx,y,1\n")
    own = read_graph("it's.csv", weight_column="cost", directed=True)
    save_results(run, "run.npz")
    graphs = (load_sample("karate"), own, largest_component(own))
    for original in (run, *(fit(graph, PARAMS) for graph in graphs)):
        exec(python_lines(original), names := {})
        assert np.array_equal(names["embedding"].vectors, original.vectors)
        assert ("run.npz" in python_lines(original)) == (original is run)


def test_a_failed_write_leaves_the_old_file(save, tmp_path, monkeypatch):
    def fill_the_disk(results, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    before = save("out.csv").read_bytes()
    monkeypatch.setitem(EXPORTS, "csv", replace(EXPORTS["csv"], write=fill_the_disk))
    with pytest.raises(InputError, match="No space left"):
        save("out.csv")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_failed_projector_save_changes_neither_file(save, tmp_path, monkeypatch):
    def fill_the_disk(table, file):
        raise OSError(28, "No space left on device")

    for name in ("out.tsv", "out.metadata.tsv"):
        (tmp_path / name).write_text("old")
    monkeypatch.setattr(writers, "write_projector_metadata", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        save("out.tsv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old", "old"]


@pytest.mark.parametrize(("name", "message"), [("out.xyz", r"\.csv"), ("no/out.csv", "not exist")])
def test_a_bad_destination(name, message, save):
    with pytest.raises(InputError, match=message):
        save(name)
