import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial
from inspect import signature
from io import StringIO
from pathlib import Path

import networkx as nx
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


@pytest.fixture
def saved():
    embedding = dw.embed(dw.read_graph(EDGES, LABELS), dimensions=8, walks_per_node=20)
    embedding.save("run.npz")
    return embedding


@pytest.fixture
def no_training(monkeypatch):
    for name in ("embed", "sweep"):
        monkeypatch.setattr(dw, name, lambda *_, **__: pytest.fail("It trained"))


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_embed_gives_the_librarys_vectors():
    flags = shlex.split("-o out.csv -w 3 -d 4 -g 5 -t 6 --seed 7")
    result = run("embed", EDGES, "--labels", LABELS, *flags)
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


def test_every_keyword_is_a_flag():
    keywords = {*signature(dw.read_graph).parameters, *signature(dw.embed).parameters}
    assert keywords - {one.name for one in main.commands["embed"].params} == {"source", "progress"}


def test_inspect_prints_the_report():
    printed = run("inspect", EDGES, "--labels", LABELS).stdout
    assert printed.strip() == str(dw.read_graph(EDGES, LABELS).report)


def test_names_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "a\x1b[2J.csv").write_text("1,2\n2,3\n")
    assert "a\\x1b[2J.csv" in run("inspect", "a\x1b[2J.csv").stdout


def test_sweep_scores_the_grid():
    flags = shlex.split("-d 4,8 -g 5 --seeds 2 -o trials.csv")
    result = run("sweep", EDGES, "--labels", LABELS, *flags)
    trials = pd.read_csv("trials.csv")
    assert trials["dimensions"].tolist() == [4, 4, 8, 8]
    assert str(round(trials["micro_f1"][:2].mean(), 3)) in result.stdout


def test_sweep_varies_real_numbers_even_without_labels():
    flags = shlex.split("-q 0.5,2 --smoothing 1 -g 2 -d 4 --seeds 1 -o trials.csv")
    assert "not the paper's DeepWalk" in run("sweep", EDGES, *flags).stderr
    trials = pd.read_csv("trials.csv")
    assert (trials.q.tolist(), trials.smoothing.tolist()) == ([0.5, 2], [1, 1])
    assert trials.auc.between(0, 1).all()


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
        (("predict", EDGES, "-o", "out.csv"), "labelled"),
        (("reproduce", "youtube"), ".mat"),
    ],
)
def test_faults_are_told_plainly(words, cause):
    result = run(*words)
    assert result.exit_code == 1
    assert cause in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        "embed edges.csv -o ./edges.csv",
        "embed edges.csv -o soft.csv",
        "embed soft.csv -o edges.csv",
        "embed edges.csv -o hard.csv",
        "embed edges.csv --labels club.metadata.tsv -o club.tsv",
        "predict edges.csv --labels=~/l.csv -o ~/l.csv",
        "predict edges.csv --labels=~/l.csv -o l.csv",
        "sweep edges.csv --labels l.csv -d 2 --output=~/l.csv",
        "export run.npz -o run.npz",
        "update run.npz edges.csv -o run.npz",
        "update run.npz edges.csv -o edges.csv",
        "evaluate run.npz --features l.csv -o l.csv",
        "cluster run.npz --labels l.csv -o l.csv",
        "reproduce flickr --file l.csv -o l.csv",
    ],
)
def test_no_input_is_overwritten(line, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("edges.csv", "l.csv", "club.metadata.tsv", "run.npz"):
        Path(name).write_text("1,2\n2,3\n")
    Path("soft.csv").symlink_to("edges.csv")
    Path("hard.csv").hardlink_to("edges.csv")
    result = run(*line.split())
    assert result.exit_code == 1 and "one of the input files" in result.stderr
    assert {path.read_text() for path in tmp_path.iterdir()} == {"1,2\n2,3\n"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("embed", EDGES, "-o", "out.xlsx"), "need labelled nodes"),
        (("embed", EDGES, "-o", "x" * 300 + ".csv"), "name too long"),
        (("embed", EDGES, "-o", "~nobody-at-all/out.csv"), "Could not write"),
        (("embed", EDGES, "-o", "out.csv", "-q", "0"), "q must be"),
        (("predict", EDGES, "--labels", LABELS, "-o", "out.txt"), ".xlsx"),
        (("sweep", EDGES, "--labels", LABELS, "-d", "4", "-o", "out.json"), ".xlsx"),
        (("export", EDGES, "-o", "out.csv"), "embed GRAPH -o run.npz"),
    ],
)
def test_faults_are_found_before_training(words, cause, no_training):
    result = run(*words)
    assert result.exit_code == 1 and cause in result.stderr


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("t.xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("t.parquet", pd.read_parquet),
        ("t.TSV", pd.read_table),
    ],
)
def test_a_table_takes_the_format_of_its_suffix(name, read):
    run("sweep", EDGES, "--labels", LABELS, "-d", "4,8", "-g", "1", "--seeds", "1", "-o", name)
    assert read(name)["dimensions"].tolist() == [4, 8]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_printing_never_fails():
    code = f"""
from deepwalk_viz.cli import main
main(["inspect", "γ.csv"], standalone_mode=False)
import os
for stream in (1, 2):
    os.dup2(os.open("/dev/full", os.O_WRONLY), stream)
main(["embed", {EDGES!r}, "-g", "1", "-o", "out.txt"])
"""
    Path("γ.csv").write_text("1,2\n2,3\n")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=windows)
    assert rb"\u03b3.csv" in printed
    assert Path("out.txt").read_text().startswith("34 128")


def test_real_numbers_are_flags_and_the_script_repeats_them():
    flags = shlex.split("-p 0.5 -q 2 --learning-rate 0.05 --smoothing 1 -g 2 -d 4")
    assert "is the paper's DeepWalk" in run("embed", EDGES, "-g", "2", "-o", "plain.npz").stderr
    assert "not the paper's DeepWalk" in run("embed", EDGES, *flags, "-o", "run.npz").stderr
    settings = {"p": 0.5, "q": 2, "learning_rate": 0.05, "smoothing": 1}
    expected = dw.embed(dw.read_graph(EDGES), walks_per_node=2, dimensions=4, **settings)
    assert np.array_equal(dw.load_embedding("run.npz").vectors, expected.vectors)
    run("export", "run.npz", "-o", "again.py")
    shutil.copy(EDGES, ".")
    exec(Path("again.py").read_text(), names := {})
    assert np.array_equal(names["embedding"].vectors, expected.vectors)


def test_a_saved_run_is_exported_and_predicted_without_training(saved, no_training):
    run("export", "run.npz", "-o", "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), saved.to_frame())
    truth = pd.read_csv(LABELS)
    truth[::2].to_csv("half.csv", index=False)
    result = run("predict", "run.npz", "--labels", "half.csv", "-o", "out.csv")
    assert "Saved 17 guesses" in result.stdout
    assert (pd.read_csv("out.csv").label == truth.iloc[:, 1]).mean() > 0.9


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("similar -n 3", lambda run: dw.similar(run, 3)),
        ("similar --node 0 --node 5", lambda run: dw.similar(run, nodes=["0", "5"])),
        ("similar --node 0 --node 5 --basket", lambda run: dw.similar(run, basket=["0", "5"])),
        ("suggest-links -n 2", lambda run: dw.suggest_links(run, 2)),
        ("cluster -n 3", lambda run: dw.cluster(run, 3)),
        ("evaluate --repeats 2", lambda run: dw.evaluate(run, repeats=2)),
        (
            "evaluate --features mine.txt --baseline degree --fractions 0.3",
            lambda run: dw.evaluate(run, 0.3, baselines="degree", features={"mine": "mine.txt"}),
        ),
        ("evaluate --links --repeats 1", lambda run: dw.evaluate_links(run.graph, 1, **run.params)),
    ],
)
def test_a_saved_run_gives_the_librarys_tables(line, call, saved):
    saved.save("mine.txt")
    assert run(*line.split(), "run.npz", "-o", "out.parquet").exit_code == 0
    assert pd.read_parquet("out.parquet").to_dict("split") == call(saved).to_dict("split")


def test_an_answer_in_a_pipe_is_csv_alone(saved):
    table = pd.read_csv(StringIO(run("similar", "run.npz", "--node", "0").stdout), dtype="str")
    assert table.other.tolist() == [node for node, _ in saved.most_similar("0")]


def test_the_manuals_commands_run_in_order():
    manual = (Path(__file__).parent.parent / "docs/commands.md").read_text(encoding="utf-8")
    Path("sample_graphs").symlink_to(project_folder("sample_graphs"))
    Path("new-edges.csv").write_text("Ada,0\nAda,1\n")
    for line in re.findall(r"^deepwalk-viz ((?!sweep).*)", manual, re.MULTILINE):
        assert run(*line.split()).exit_code == 0, line
    assert "Ada" in pd.read_csv("suggestions.csv", dtype="str").id.tolist()


def test_predictions_list_those_in_no_edge(saved):
    Path("people.csv").write_text(Path(LABELS).read_text() + "Newcomer,\n")
    run("predict", "run.npz", "--labels", "people.csv", "-o", "out.csv")
    table = pd.read_csv("out.csv", dtype="str").set_index("id")
    assert len(table) == 35 and table.basis["Newcomer"] == "in no edge"
    assert {"id", *table} <= set(dw.predict(saved))


def test_no_store_reaches_the_app(monkeypatch):
    monkeypatch.setenv("DEEPWALK_VIZ_STORE", "somewhere")
    monkeypatch.setattr(
        "deepwalk_viz.ui.server.serve", lambda *_: print(os.environ["DEEPWALK_VIZ_STORE"])
    )
    assert (run().stdout, run("--no-store").stdout) == ("somewhere\n", "off\n")


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_update_places_the_newcomers(preset):
    (saved := dw.embed(dw.read_graph(EDGES), preset=preset, dimensions=8)).save("run.npz")
    Path("new.csv").write_text("Ada,0\nAda,1\n")
    run("update", "run.npz", "new.csv", "-o", "grown.npz")
    expected = saved.update(dw.add_edges(saved.graph, "new.csv"))
    grown = dw.load_embedding("grown.npz")
    assert grown.nodes[-1] == "Ada" and np.array_equal(grown.vectors, expected.vectors)


def test_two_mode_exports_give_own_ids_and_sides():
    Path("seen.csv").write_text("user,film\n1,1\n1,2\n2,2\n")
    run("embed", "seen.csv", "--two-mode", "-g", "1", "-o", "run.npz")
    run("export", "run.npz", "-o", "out.csv")
    table = pd.read_csv("out.csv")
    assert sorted(zip(table.side, table.id, strict=True)) == [
        (side, node) for side in ("film", "user") for node in (1, 2)
    ]
    run("export", "run.npz", "-o", "out.graphml")
    nodes = nx.read_graphml("out.graphml").nodes
    assert (nodes["film:2"]["side"], nodes["film:2"]["own_id"]) == ("film", "2")


def test_a_doubt_is_one_line_on_stderr_in_every_command():
    Path("e.csv").write_text("Ann,Bob\nANN,Cy\nBob,Cy\nCy,Dee\n")
    Path("l.csv").write_text("id,team\nAnn,x\nANN,x\nBob,y\nCy,y\n")
    for line in (
        "inspect e.csv",
        "embed e.csv -g 1 -o run.npz",
        "predict e.csv --labels l.csv -g 1 -o out.csv",
        "sweep e.csv --labels l.csv -g 1 --seeds 1 --fractions 0.5",
        "export run.npz -o out.txt",
        "similar run.npz",
    ):
        result = run(*line.split())
        [told] = [one for one in result.stderr.splitlines() if "'ANN'" in one]
        assert told.startswith("Warning: ") and "--spelling ids" in told


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import deepwalk_viz.cli", {"numpy", "pandas", "numba", "streamlit"}),
        ("import deepwalk_viz.export.formats", {"numba", "plotly", "sklearn"}),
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
    assert "--spelling ids)" in run("inspect", "Ann,Bob\nANN,Cy\n").stdout
    assert "(--no-weights)" in run("inspect", "from,to,weight\na,b,-1\n").stderr
