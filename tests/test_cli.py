import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.io import savemat

import deepwalk_viz as dw
from deepwalk_viz.cli import main
from deepwalk_viz.files import project_folder

EDGES, LABELS = (
    str(project_folder("sample_graphs") / f"karate-{part}.csv") for part in ("edges", "labels")
)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_embed_gives_the_librarys_vectors():
    result = run(
        "embed",
        EDGES,
        "--labels",
        LABELS,
        "-o",
        "out.csv",
        "-w",
        "3",
        "-d",
        "4",
        "-g",
        "5",
        "-t",
        "6",
        "--seed",
        "7",
    )
    assert "Training: 100%" in result.stderr
    expected = dw.embed(
        dw.read_graph(EDGES), window=3, dimensions=4, walks_per_node=5, walk_length=6, seed=7
    )
    table = pd.read_csv("out.csv", dtype={"id": str})
    assert tuple(table["id"]) == expected.nodes
    assert np.array_equal(table.filter(regex=r"^v\d").astype(np.float32), expected.vectors)
    assert table["label"].nunique() == 2


def test_flags_override_the_preset():
    run("embed", EDGES, "-o", "out.npz", "--preset", "fast", "-g", "2")
    params = dw.load_embedding("out.npz").params
    assert (params.objective, params.walks_per_node) == ("negative", 2)


def test_inspect_prints_the_report():
    printed = run("inspect", EDGES, "--labels", LABELS).stdout
    assert printed.strip() == str(dw.read_graph(EDGES, LABELS).report)


def test_names_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "a\x1b[2J.csv").write_text("1,2\n2,3\n")
    assert "a\\x1b[2J.csv" in run("inspect", "a\x1b[2J.csv").stdout


def test_sweep_scores_the_grid():
    result = run(
        "sweep",
        EDGES,
        "--labels",
        LABELS,
        "-d",
        "4,8",
        "-g",
        "5",
        "--seeds",
        "2",
        "-o",
        "trials.csv",
    )
    trials = pd.read_csv("trials.csv")
    assert trials["dimensions"].tolist() == [4, 4, 8, 8]
    assert str(round(trials["micro_f1"][:2].mean(), 3)) in result.stdout


@pytest.mark.filterwarnings("ignore:This is not the paper")
def test_reproduce_sets_a_file_beside_the_paper():
    digits = dw.load_sample("digits")
    savemat("own.mat", {"network": digits.adjacency, "group": digits.labels.matrix.astype(float)})
    result = run(
        "reproduce", "flickr", "--file", "own.mat", "--repeats", "1", "--method", "majority"
    )
    assert "Table 3" in result.stdout
    assert "published" in result.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("embed", "missing.csv", "-o", "out.csv"), "missing.csv"),
        (("embed", EDGES, "-o", "out.what"), "Cannot tell a format"),
        (("embed", EDGES, "-o", "nowhere/out.csv"), "does not exist"),
        (("embed", EDGES, "-o", "out.csv", "-d", "1"), "from 2 to 512"),
        (("sweep", EDGES), "--budget"),
        (("sweep", EDGES, "-d", "4,8"), "labelled"),
        (("reproduce", "youtube"), ".mat"),
    ],
)
def test_faults_are_told_plainly(words, cause):
    result = run(*words)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "edges.csv").write_text("1,2\n2,3\n")
    assert run("embed", "edges.csv", "-o", "./edges.csv").exit_code == 1
    assert (tmp_path / "edges.csv").read_text() == "1,2\n2,3\n"


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import deepwalk_viz.cli", {"pandas", "numba", "streamlit"}),
        (
            "import deepwalk_viz as dw; dw.embed(dw.load_sample('karate'))",
            {"streamlit", "umap", "gensim", "plotly", "sklearn"},
        ),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(loaded.split())


def test_predict_fills_in_the_missing_labels():
    truth = pd.read_csv(LABELS)
    truth[::2].to_csv("half.csv", index=False)
    result = run("predict", EDGES, "--labels", "half.csv", "-o", "out.csv")
    assert "Saved 17 guesses" in result.stdout and "17 labelled nodes" in result.stdout
    table = pd.read_csv("out.csv")
    assert table.basis.tolist() == ["known", "guessed"] * 17
    assert (table.label == truth.iloc[:, 1]).mean() > 0.9


def test_messages_name_flags_and_not_keywords():
    assert "(--spelling ids)" in run("inspect", "Ann,Bob\nANN,Cy\n").stdout
    assert "(--no-weights)" in run("inspect", "from,to,weight\na,b,-1\n").stderr
