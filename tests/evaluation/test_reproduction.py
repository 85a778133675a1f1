import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

import deepwalk_viz as dw
from deepwalk_viz.evaluation import methods, reproduction, scoring
from deepwalk_viz.evaluation.reproduction import published, reproduce


@pytest.fixture
def mat_file(blocks, tmp_path):
    """A file in the form of the paper's."""
    parts = {"network": blocks.adjacency, "group": blocks.labels.matrix}
    savemat(tmp_path / "g.mat", {k: sparse.csc_matrix(v, dtype=float) for k, v in parts.items()})
    return tmp_path / "g.mat"


@pytest.mark.parametrize(("dataset", "count"), [("flickr", 6), ("youtube", 4)])
def test_every_published_figure_gets_ours_beside_it(mat_file, tmp_path, dataset, count):
    with pytest.warns(UserWarning, match="not the paper's graph.* 240 nodes"):
        table = reproduce(dataset, mat_file, repeats=2, folder=tmp_path / "saved")
    assert "do not apply" in table.attrs["run"] and table["std"].max() > 0
    assert len(table) == len(published(dataset)) == count * 2 * 10
    assert sorted(set(table.fraction)) == [percent / 100 for percent in range(1, 11)]
    assert np.allclose(table.difference, table.ours - table.published)

    ours = table.query("method == 'deepwalk' and metric == 'micro_f1' and fraction == 0.1").ours
    direct = dw.evaluate(dw.embed(dw.read_graph(mat_file)), 0.1, 2, [])
    assert ours.item() == pytest.approx(100 * direct.micro_f1.mean())
    assert f"{ours.item():.2f}" in reproduction.report(dataset, table)


@pytest.mark.filterwarnings("ignore:This is not the paper")
def test_it_resumes_without_training_again_and_then_clears_up(mat_file, tmp_path, monkeypatch):
    options = {"repeats": 2, "methods": ["deepwalk", "wvrn"], "folder": tmp_path / "saved"}
    whole = reproduce("flickr", mat_file, **options)
    assert not list(options["folder"].iterdir())

    rows = reproduction.paper_scores("flickr", dw.read_graph(mat_file), **options)
    for _ in range(25):
        next(rows)
    rows.close()
    min(options["folder"].glob("*.npy"), key=lambda file: file.stat().st_size).write_bytes(b"")
    splits, guess = [], scoring.guess
    monkeypatch.setattr(methods, "fit", lambda *_: pytest.fail("It trained again"))
    monkeypatch.setattr(scoring, "guess", lambda *a: splits.append(a) or guess(*a))
    assert reproduce("flickr", mat_file, **options).equals(whole)
    assert len(splits) <= 16


def test_the_quick_baselines_match_table_2(datasets, tmp_path):
    table = reproduce("blogcatalog", repeats=2, methods=["majority", "wvrn"], folder=tmp_path)
    assert len(table) == 36 and table.difference.abs().max() < 3


@pytest.mark.parametrize(("dataset", "cause"), [("flickr", r"\.mat file"), ("cora", "'youtube'")])
def test_what_cannot_be_reproduced_is_explained(dataset, cause):
    with pytest.raises(dw.InputError, match=cause):
        reproduce(dataset)
