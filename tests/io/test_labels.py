import pandas as pd
import pytest

import deepwalk_viz as dw
from deepwalk_viz.edit import class_attributes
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


def sheet(cells, name="class"):
    return pd.DataFrame({"id": range(1, len(cells) + 1), name: cells})


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["Food, Drink, and Tobacco", "Oil, Gas", "Retail", "Retail"], 3),
        (["R&amp;D", "Sales &amp; Marketing", "R&amp;D", "HR"], 3),
        (["Portland, OR", "Portland, ME", "Salem, OR", "Austin, TX"], 4),
        (["Smith,John", "Lee,Ann", "Smith,John", "Wu,Bo"], 3),
        (["Action|Comedy", "Action|Drama", "War", "Drama|Crime|Noir"], 6),
        (["R&amp;D;HR", "HR", "R&amp;D", "HR"], 2),
        (["red, blue", "blue, green", "red", "green"], 3),
    ],
)
def test_a_cell_is_split_only_where_its_parts_recur(cells, classes):
    graph = read_graph(GRAPH, sheet(cells))
    assert (len(graph.labels.classes), graph.report.doubts) == (classes, ())
    whole = read_graph(GRAPH, sheet(cells), split_labels=False)
    assert set(whole.labels.classes) == set(cells)


def test_parts_that_never_recur_raise_a_doubt():
    labels = sheet(["a;b", "c;d", "e", "e"])
    with pytest.warns(dw.ReadingWarning, match="one class or several.*split_labels="):
        assert read_graph(GRAPH, labels).labels.classes == ("a;b", "c;d", "e")
    assert read_graph(GRAPH, labels, split_labels=True).labels.classes == tuple("abcde")


@pytest.mark.parametrize("price", ["{}.99", "${}.50", "{},95", "{}0"])
def test_prices_are_no_classes(price):
    path = [(n, n + 1) for n in range(1, 90)]
    labels = sheet([price.format(n % 30 + 1) for n in range(90)], "price")
    with pytest.warns(dw.ReadingWarning, match="'price' holds amounts, with 30 different"):
        graph = read_graph(path, labels)
    assert graph.labels is None and list(graph.attributes) == ["price"]
    assert (
        len(read_graph(path, labels, label_column="price", split_labels=False).labels.classes) == 30
    )


def test_one_column_has_the_class_of_each_number_in_turn(classes_of):
    for text in ("x\nx\ny\ny\n", "label\nx\nx\ny\ny\n"):
        assert classes_of(read_graph(GRAPH, text)) == SINGLE
    for graph, text in ((GRAPH, "x\nx\ny\n"), ("a b\nb c\n", "x\nx\ny\n"), (GRAPH, "4\n3\n2\n1\n")):
        with pytest.raises(InputError, match="one column"):
            read_graph(graph, text)


def test_ids_alone_below_a_title_give_no_classes():
    assert read_graph(GRAPH, "Some ids\n\n1\n2\n3\n").labels is None


def test_those_in_no_edge_are_kept():
    absent = read_graph(GRAPH, "id,class\n1,x;y\n2,y\n8,x;y\n9,\n").report.labels.absent()
    assert absent.fillna("none").to_numpy().tolist() == [["8", "x; y"], ["9", "none"]]


RATINGS = "userId,movieId\n1,1\n1,2\n2,3\n2,4\n3,5\n"
FILMS = {"movie:1": "x", "movie:2": "x", "movie:3": "y"}


@pytest.mark.parametrize(
    "text",
    [
        "movieId,genre\n1,x\n2,x\n3,y\n",
        "title,movie,genre\nA,1,x\nB,2,x\nC,3,y\n",
        "film,genre\n1,x\n2,x\n3,y\n",
        "id,side,class\n1,movie,x\n2,movie,x\n3,movie,y\n",
        "movie:1,x\nmovie:2,x\nmovie:3,y\n",
    ],
)
def test_labels_join_to_the_side_that_they_name(text, classes_of):
    graph = read_graph(RATINGS, text)
    assert (classes_of(graph), graph.report.doubts) == (FILMS, ())
    assert graph.on_labelled_side.tolist() == [False] * 3 + [True] * 5
    assert graph.report.labels.unlabelled == 2


def test_labels_that_name_no_side(classes_of, upload):
    with pytest.warns(dw.ReadingWarning, match="label_side='movie' or 'user'"):
        assert "movie:5" in classes_of(read_graph(RATINGS, "1,x\n2,x\n3,y\n4,y\n5,y\n"))
    with pytest.raises(InputError, match="label_side="):
        read_graph(RATINGS, "1,x\n2,y\n")
    assert list(classes_of(read_graph(RATINGS, "1,x\n2,y\n", label_side="user"))) == [
        "user:1",
        "user:2",
    ]
    assert classes_of(read_graph(RATINGS, upload("1,x\n2,x\n3,y\n", "movies.csv"))) == FILMS
    # Film 2 is in no edge, and user 2 must not get its class.
    graph = read_graph("userId,movieId\n1,7\n2,8\n", "movieId,genre\n2,x\n7,x\n8,y\n")
    assert (classes_of(graph), graph.report.labels.absent_ids) == ({"7": "x", "8": "y"}, ("2",))


def test_attributes_keep_their_types_under_their_ids():
    text = "id,class,age,height,zip,member\n4,y,40,1.5,007,true\n1,x,10,NA,010,false\n"
    text += "2,x,20,2,020,true\n3,y,30,,,true\n"
    facts = read_graph(GRAPH, text).attributes
    assert facts.dtypes.astype(str).tolist() == ["str", "int64", "float64", "str", "bool"]
    assert facts.loc["4"].tolist() == ["y", 40, 1.5, "007", True]
    assert facts.isna().sum().tolist() == [0, 0, 2, 1, 0]
    wide = pd.DataFrame({"id": [1, 2, 3], **{f"f{n}": [n, 0.5, 1] for n in range(300)}})
    facts = read_graph(GRAPH, wide, label_column=False).attributes
    assert facts.shape == (4, 300) and facts.loc["1"].tolist() == list(range(300))


def test_an_attribute_becomes_the_class(classes_of):
    graph = read_graph(
        GRAPH, "id,name,class,floor,pay\n1,A,x,1,1.5\n2,B,x,2,2.5\n3,C,y,1,3.5\n4,C2,y,,4.5\n"
    )
    assert class_attributes(graph) == ["class", "floor"]
    assert classes_of(dw.label_by(graph, "floor")) == {"1": "1", "2": "2", "3": "1"}
    assert dw.label_by(dw.label_by(graph, "floor"), "class").digest == graph.digest
    assert graph.row("B") == 1


def test_from_adjacency_joins_by_id(classes_of):
    ring, expected = [[0, 1, 1], [1, 0, 1], [1, 1, 0]], {"a": "x", "b": "y", "c": "y"}
    series = pd.Series(expected, name="team")[::-1]
    for labels in (
        series,
        series.to_frame(),
        series.rename_axis("who").reset_index(),
        series.to_frame().assign(n=1.5),
        pd.Series(["x", "y", "y"]),
    ):
        assert classes_of(dw.from_adjacency(ring, "abc", labels)) == expected
    stray = dw.from_adjacency(ring, "abc", series.rename({"b": "z"}))
    assert (classes_of(stray), stray.report.labels.unmatched) == ({"a": "x", "c": "y"}, 1)
    numbered = pd.DataFrame({"team": ["x", "y", "y"], "n": 1.5}, [2, 1, 0])
    assert classes_of(dw.from_adjacency(ring, labels=numbered))["2"] == "x"
    assert classes_of(dw.from_adjacency(ring, [2, 1, 0], numbered.sort_index()))["2"] == "x"
