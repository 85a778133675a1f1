"""Small inputs that invite a wrong reading. Each must give its graph, a doubt or a question."""

import json
import re
import warnings
from pathlib import Path

import pytest

import deepwalk_viz as dw

FOLDER = Path(__file__).with_name("reader_cases")
ANSWERS = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
# The cases that are not read, with the words that the error must have
REFUSED = {
    "cytoscape-edge-table": "Cytoscape",
    "dot": "DOT",
    "edge-index-two-rows": "edge_index",
    "lgl": "LGL",
    "metis": "METIS",
    "multiline-adjlist": "multiline adjacency list",
    "nul-padded": "NUL bytes",
    "prose": "prose",
    "tgf": "TGF",
    "triples-disjoint-ends": "source_column=",
    "ucinet-dl": "UCINET",
}


@pytest.mark.parametrize("case", ANSWERS)
def test_case(case, edges_of, classes_of):
    answer = ANSWERS[case]
    files = [FOLDER / case / answer[key] for key in ("file", "labels") if key in answer]
    if case in REFUSED:
        assert answer["outcome"] in ("refuse", "read or ask")
        with pytest.raises(dw.InputError, match=re.escape(REFUSED[case])):
            dw.read_graph(*files)
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", dw.ReadingWarning)
        graph = dw.read_graph(*files)
    doubts = graph.report.doubts
    assert [w.message.args[0] for w in caught if w.category is dw.ReadingWarning] == list(doubts)
    assert answer["outcome"] != "refuse"
    assert not doubts or answer["outcome"] != "read"
    if answer["outcome"] == "read or doubt" and len(graph) != answer["nodes"]:
        (doubt,) = doubts
        graph = dw.read_graph(*files, **{doubt.hint.keyword: doubt.hint.values[1]})
    assert len(graph) == answer["nodes"]
    if isinstance(answer["edges"], int):
        assert graph.edge_count == answer["edges"]
    else:
        assert edges_of(graph) == {"-".join(sorted(e[:2])): e[2] for e in answer["edges"]}
    assert len(graph.labels.classes if graph.labels else ()) == answer.get("classes", 0)
    assert classes_of(graph) == answer.get("class_of", classes_of(graph))
