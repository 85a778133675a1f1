import pandas as pd
import pytest

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.read import read_graph

GRAPH = "1 2\n2 3\n3 4\n"
SINGLE = {"1": "x", "2": "x", "3": "y", "4": "y"}
SEVERAL = {"1": "x+y", "2": "x", "3": "y+z"}

CASES = {
    "no header": ("4,y\n3,y\n2,x\n1,x\n", SINGLE),
    "header": ("node label\n1 x\n2 x\n3 y\n4 y\n", SINGLE),
    "unknown header": ("Nummer;Farbe\n1;x\n2;x\n3;y\n4;y\n", SINGLE),
    "title": ("Staff list\n\nid,team\n1,x\n2,x\n3,y\n4,y\n", SINGLE),
    "a stranger first": ("9,x\n1,x\n2,x\n3,y\n4,y\n", SINGLE),
    "class first": ("x,1\nx,2\ny,3\ny,4\n", SINGLE),
    "row numbers": ('"","id","kind"\n"1",4,"y"\n"2",3,"y"\n"3",2,"x"\n"4",1,"x"\n', SINGLE),
    "row numbers, unknown names": (",Nr,Farbe\n1,4,y\n2,3,y\n3,2,x\n4,1,x\n", SINGLE),
    "R's row names": ('"kind"\n"1" "x"\n"2" "x"\n"3" "y"\n"4" "y"\n', SINGLE),
    "Gephi": ("Id,Label,age,sex\n1,A,30,x\n2,B,31,x\n3,C,32,y\n4,D,33,y\n", SINGLE),
    "a named class wins": ("id,sex,class\n1,f,x\n2,m,x\n3,f,y\n4,m,y\n", SINGLE),
    "features, then the class": ("1 0 0 1 x\n2 1 1 0 x\n3 0 1 1 y\n4 1 0 0 y\n", SINGLE),
    "ids saved as floats": ("id,team\n1.0,x\n2.0,x\n3.0,y\n4.0,y\n", SINGLE),
    "JSON": ('{"1": "x", "2": "x", "3": "y", "4": "y"}', SINGLE),
    "Pajek partition": ("*Vertices 4\nx\nx\ny\ny\n", SINGLE),
    "repeated rows": ("1,x\n1,y\n2,x\n3,y\n3,z\n3,z\n", SEVERAL),
    "semicolons in a cell": ("id,labels\n1,x;y\n2,x\n3,y; z\n4,\n", SEVERAL),
    "semicolons in every cell": ("1,x;y\n3,y;z\n", {"1": "x+y", "3": "y+z"}),
    "bars in a cell": ("id,label\n1,x|y\n2,x\n3,y|z\n", SEVERAL),
    "commas in a cell": ('1,"x, y"\n2,x\n3,"y, z"\n', SEVERAL),
    "commas after a space": ("1 x,y\n2 x\n3 y,z\n", SEVERAL),
    "lists in a cell": ("id\ttags\n1\t['x', 'y']\n2\t['x']\n3\t['y', 'z']\n4\t[]\n", SEVERAL),
    "several fields": ("1 x y\n2 x\n3 y z\n4\n", SEVERAL),
    "several numbered fields": (
        "1 1 2\n2 1\n3 2\n4 2\n",
        {"1": "1+2", "2": "1", "3": "2", "4": "2"},
    ),
    "fields under a short header": ("id,labels\n1,x,y\n2,x\n3,y,z\n", SEVERAL),
    "a column for each class": ("id,x,y,z\n1,1,1,0\n2,1,0,0\n3,0,1,1\n4,0,0,0\n", SEVERAL),
    "a community a line": ("1\t2\t3\n3\t4\n", {"1": "1", "2": "1", "3": "1+2", "4": "2"}),
    "named communities": ("x 1 2\ny 1 3\nz 3\n", SEVERAL),
    "a comma in a class": (
        '1,"Sales, North"\n2,"Sales, South"\n',
        {"1": "Sales, North", "2": "Sales, South"},
    ),
    "North America": ("1,NA\n2,EU\n", {"1": "NA", "2": "EU"}),
    "R's missing value": ('"id","kind"\n1,NA\n2,"x"\n3,"y"\n', {"2": "x", "3": "y"}),
    "only display names": ("Id,Label\n1,A\n2,B\n3,C\n4,D\n", {}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_label_file_gives_its_classes(case, upload, classes_of):
    text, expected = CASES[case]
    graph = read_graph(GRAPH, upload(text))
    assert classes_of(graph) == expected
    report = graph.report.labels
    assert report.rows == report.matched + report.unmatched + report.blank


def test_labels_in_memory(classes_of):
    series = pd.Series(SINGLE).rename(int)
    for labels in (SINGLE, series, series.to_frame("team"), series.rename("team").reset_index()):
        assert classes_of(read_graph(GRAPH, labels)) == SINGLE


def test_gephis_label_names_and_another_column_can_be_chosen(classes_of):
    text = CASES["Gephi"][0]
    assert read_graph(GRAPH, text).names == ("A", "B", "C", "D")
    assert read_graph(GRAPH, text, label_column="age").labels.classes == ("30", "31", "32", "33")
    assert read_graph(GRAPH, text, label_column=False).labels is None
    with pytest.raises(InputError, match=r"no column 'job'.*'sex'"):
        read_graph(GRAPH, text, label_column="job")


def test_the_report_has_the_unmatched_and_the_unlabelled():
    report = read_graph(GRAPH, "1,x\n2,y\n03,x\n4,\n").report
    assert (report.labels.matched, report.labels.unmatched, report.labels.blank) == (2, 1, 1)
    assert "not in the graph ('03')" in str(report)
    assert "2 nodes have no label ('3', '4')" in str(report)


def test_labels_for_another_graph_are_refused(upload):
    with pytest.raises(InputError, match=r"^teams\.csv: None of its ids.*'p'.*'1'"):
        read_graph(GRAPH, upload("p,x\nq,x\nr,y\n", "teams.csv"))


def test_pajek_nodes_are_found_by_name_or_number(classes_of):
    pajek = "*Vertices 2\n1 Ann\n2 Bob\n*Edges\n1 2\n"
    for labels in ("Bob,y\nAnn,x\n", "2,y\n1,x\n"):
        assert classes_of(read_graph(pajek, labels)) == {"Ann": "x", "Bob": "y"}


def test_classes_are_in_natural_order():
    assert read_graph(GRAPH, "1,c10\n2,c9\n3,c9\n").labels.classes == ("c9", "c10")
