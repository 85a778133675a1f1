"""Files as people type them: placeholders, letter case, and sheets with everyday names."""

from io import BytesIO

import pytest
from openpyxl import Workbook

import deepwalk_viz as dw

RING = "".join(f"p{n},p{(n + 1) % 24}\n" for n in range(24))
TEAMS = [(f"p{n}", "Sales" if n < 12 else "HR") for n in range(24)]
EDGES = [("Employee", "Works with"), *(line.split(",") for line in RING.split())]


def as_text(rows):
    return "".join(f"{one},{other}\n" for one, other in rows)


def workbook(**sheets):
    book = Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := BytesIO())
    return file


def test_typed_labels_read_like_clean_ones():
    typed = dict(TEAMS) | {"p0": "SALES", "p13": " hr.", "p1": "?", "p2": "TBD", "p3": "Unknown"}
    typed["P5"] = typed.pop("p5")
    clean = dw.read_graph(RING, as_text(TEAMS[:1] + TEAMS[4:]))
    graph = dw.read_graph(RING, as_text(typed.items()))
    assert graph.digest == clean.digest
    assert (graph.report.labels.matched, graph.report.labels.blank) == (21, 3)
    assert "no label: '?', 'TBD', 'Unknown', in 3 cells" in str(graph.report)

    exact = dw.read_graph(RING, as_text(typed.items()), spelling="exact")
    assert set(exact.labels.classes) == {"Sales", "SALES", "HR", "hr.", "?", "TBD", "Unknown"}
    assert exact.report.labels.unmatched_examples == ("'P5'",)


@pytest.mark.parametrize("classes", [("A", "a"), ("+", "-", "0"), ("known", "unknown")])
def test_classes_that_only_look_untidy_are_kept(classes):
    rows = [(f"p{n}", classes[n % len(classes)]) for n in range(24)]
    assert set(dw.read_graph(RING, as_text(rows)).labels.classes) == set(classes)


def test_a_label_does_not_stray_to_a_node_that_is_spelt_alike(classes_of):
    graph = dw.read_graph("ab,AB\nAB,cd\ncd,ef\n", "aB,x\ncd,y\nCD,x\nef,x\n")
    assert classes_of(graph) == {"cd": "y", "ef": "x"}


def test_ids_stay_apart_until_the_user_merges_them():
    typed = "Ann Lee,Bob\nANN LEE,Cy\nAnn  Lee,Dee\nAnn Lee,Dee\n"
    apart = dw.read_graph(typed)
    assert len(apart) == 6
    assert "(2 in all)" in apart.report.doubts[0]
    merged = dw.read_graph(typed, spelling="ids")
    assert merged.digest == dw.read_graph("Ann Lee,Bob\nAnn Lee,Cy\nAnn Lee,Dee\n").digest
    assert not merged.report.doubts
    assert (merged.report.kept, merged.report.merged) == (3, 1)


def test_sheets_are_told_apart_by_what_they_hold():
    staff = [("Employee", "Office", "Dept"), *((n, "AB"[len(n) % 2], team) for n, team in TEAMS)]
    book = workbook(Staff=staff, Collaboration=EDGES, Notes=[("Incomplete",)])
    clean = dw.read_graph(RING, as_text(TEAMS))
    assert dw.read_graph(book).digest == dw.read_graph(book, book).digest == clean.digest


def test_the_label_sheet_can_be_chosen():
    floors = [(node, f"floor {n % 3}") for n, (node, _) in enumerate(TEAMS)]
    book = workbook(Collaboration=EDGES, Staff=TEAMS, Seating=floors)
    assert dw.read_graph(book).report.labels.members == ("Staff", "Seating")
    assert len(dw.read_graph(book, label_member="seating").labels.classes) == 3
    with pytest.raises(dw.InputError, match=r"no file or sheet 'Desks'.*'Staff'"):
        dw.read_graph(book, label_member="Desks")


def test_a_sheet_that_matches_by_chance_gives_no_labels():
    edges = [(n, n + 1) for n in range(30)]
    budget = [("Month", "Spent"), *((month, 100 * month) for month in range(1, 13))]
    assert dw.read_graph(workbook(Calls=edges, Budget=budget)).labels is None


def test_a_label_file_given_as_the_graph_is_doubted():
    assert "table of labels" in dw.read_graph(as_text(TEAMS)).report.doubts[0]
    assert not dw.read_graph(RING).report.doubts
