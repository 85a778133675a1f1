"""Real files, as their authors published them, against answers worked out elsewhere."""

import json

import pytest

from deepwalk_viz.io.read import read_graph


def test_graph_files(graph_files):
    answers = json.loads((graph_files / "expected.json").read_text())
    assert answers
    for answer in answers:
        path = graph_files / answer["file"]
        if "labels_for" in answer:
            graph = read_graph(graph_files / answer["labels_for"], path)
            assert len(graph.labels.classes) == answer["classes"]
            continue
        graph = read_graph(path)
        found = {
            "nodes": len(graph),
            "edges": graph.edge_count,
            "self_loops": sum(t.rows for t in graph.report.dropped if "self loop" in t.fate),
            "isolated": (graph.degrees == 0).sum(),
            "declared_directed": graph.report.declared_directed,
        }
        assert answer | found == answer
        weights = answer["weights_in_file"]
        assert graph.report.weighted == bool(weights and not weights["negative"]), path.name
        if graph.report.weighted and not answer["self_loops"]:
            total = weights["sum"] + graph.report.rows - weights["count"]  # the others weigh 1
            assert graph.adjacency.sum() / 2 == pytest.approx(total), path.name


def test_email(datasets):
    stem = datasets / "email_eu_core" / "email-Eu-core"
    graph = read_graph(f"{stem}.txt", f"{stem}-department-labels.txt")
    assert (len(graph), graph.edge_count, len(graph.labels.classes)) == (1_005, 16_064, 42)
    assert graph.report.isolated == 19


def test_dblp_and_its_communities(datasets):
    communities = datasets / "com_dblp" / "com-dblp.top5000.cmty.txt"
    graph = read_graph(datasets / "com_dblp" / "dblp.csv.gz", communities)
    assert (len(graph), graph.edge_count) == (317_080, 1_049_866)
    sizes = [len(line.split()) for line in communities.read_text().splitlines()]
    assert graph.labels.sizes.tolist() == sizes
