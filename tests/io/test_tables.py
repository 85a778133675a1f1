"""Delimited text, as people save and type it."""

import csv
from collections import Counter
from io import StringIO
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.read import read_graph

PATH = {"a-b": 1, "b-c": 1}
NUMBERED = {"1-2": 1, "2-3": 1}
WEIGHTED = {"a-b": 0.5, "b-c": 2}

CASES = {
    "commas": ("a,b\nb,c\n", PATH),
    "one edge": ("a,b", {"a-b": 1}),
    "spaces after commas": ("a, b\nb , c \n", PATH),
    "old Mac line ends": ("a\tb\rb\tc\r", PATH),
    "doubled line ends": ("a,b\r\r\nb,c\r\r\n", PATH),
    "aligned by hand": ("  a    b\n b\t\tc  \n", PATH),
    "bars": ("a|b\nb|c\n", PATH),
    "drawn table": ("| from | to |\n|---|---|\n| a | b |\n| b | c |\n", PATH),
    "arrows": ("a -> b\nb -> c\n", PATH),
    "triples": ("a knows b\nb likes c\n", PATH),
    "blank rows and columns": (",,,\n,from,to,\n,a,b,\n,,,\n,b,c,\n", PATH),
    "header": ("Source,Target\na,b\nb,c\n", PATH),
    "header of numbered names": ("node_1,node_2\n1,2\n2,3\n", NUMBERED),
    "header of letters": ("A,B\n1,2\n2,3\n", NUMBERED),
    "header of nouns": ("Employee,Manager\na,b\nb,c\n", PATH),
    "header twice": ("from,to\na,b\nfrom,to\nb,c\n", PATH),
    "header in a comment": ("# FromNodeId\tToNodeId\n1\t2\n2\t3\n", NUMBERED),
    "header with a hash": ("#source target\n1 2\n2 3\n", NUMBERED),
    "numbered names that are nodes": ("n1,n2\nn3,n4\n", {"n1-n2": 1, "n3-n4": 1}),
    "letters that are nodes": ("a,b\nc,d\n", {"a-b": 1, "c-d": 1}),
    "names that are nodes": ("Ann,Bob\nCyd,Dan\n", {"Ann-Bob": 1, "Cyd-Dan": 1}),
    "a node called source": ("source,a\na,target\n", {"a-source": 1, "a-target": 1}),
    "title": ("Calls in May\n\nfrom,to\na,b\nb,c\n", PATH),
    "title with a comma": ("Calls, May 2024\nMade by,me\nfrom,to\na,b\nb,c\n", PATH),
    "title over numbers": ("My small network\n1 2\n2 3\n", NUMBERED),
    "Excel's sep line": ("sep=;\na;b\nb;c\n", PATH),
    "comments": ("% one\n#two words\n1 2 # why\n// three\n2 3\n", NUMBERED),
    "comment without a space": ("#my graph\na b\nb c\n", PATH),
    "hashtags": ("#a,#b\n#b,C#\n", {"#a-#b": 1, "#b-C#": 1}),
    "hashtags in one column": ("#a,x\ny,x\n", {"#a-x": 1, "x-y": 1}),
    "spaces in names": (
        "New York,Le Mans\nLe Mans,Rio\n",
        {"Le Mans-New York": 1, "Le Mans-Rio": 1},
    ),
    "commas in names": ("Li, A\tWu, B\nWu, B\tHo, C\n", {"Li, A-Wu, B": 1, "Ho, C-Wu, B": 1}),
    "quoted names": ('"x, y" "z"\n"z" "say ""hi"""\n', {"x, y-z": 1, 'say "hi"-z': 1}),
    "bars in names": ("sp|P1,sp|P2\nsp|P2,x\n", {"sp|P1-sp|P2": 1, "sp|P2-x": 1}),
    "R's write.csv": ('"","V1","V2"\n"1",1,2\n"2",2,3\n', NUMBERED),
    "R's write.table": ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n', PATH),
    "pandas' index": (",0,1\n0,1,2\n1,2,3\n2,3,2\n", NUMBERED),
    "edge ids first": ("id,who,whom\n10,a,b\n11,b,c\n", PATH),
    "dates first": ("when,who,whom\n2024-01-01,a,b\n2024-01-02,b,c\n", PATH),
    "ends come last": ("Id,Type,Target,Source\n0,Directed,b,a\n1,Directed,c,b\n", PATH),
    "start and end are times": ("who,whom,start,end\na,b,1,2\nb,c,2,5\n", PATH),
    "unseen differences": ("Zo\u00eb A,b\nb,Zoe\u0308\xa0A\n", {"Zoë A-b": 1}),
    "a column of floats": ("from,to\n1,2.0\n2,3.0\n4,\n", NUMBERED),
    "tuples": ("(1, 2)\n(2, 3)\n", NUMBERED),
    "a time first": (
        "".join(f"{20 * t} {t % 2 + 1} {(t + 1) % 2 + 1}\n" for t in range(9)),
        {"1-2": 1},
    ),
    "BioGRID": ("#Id\tEntrez Gene A\tEntrez Gene B\n7\t1\t2\n8\t2\t3\n", NUMBERED),
    "footer": ("from,to\na,b\nb,c\nTotal: 2\n", PATH),
    "weights": ("a b 0.5\nb c 2\n", WEIGHTED),
    "weights that are also ids": ("1 2 3\n2 3 1\n3 1 2\n", {"1-2": 3, "2-3": 1, "1-3": 2}),
    "named weights": ("from,to,year,Weight\na,b,2020,5e-1\nb,c,2021,+2\n", WEIGHTED),
    "decimal commas": ("a;b;0,5\nb;c;2\n", WEIGHTED),
    "decimal commas and spaces": ("1 2 0,5\n2 3 2\n", {"1-2": 0.5, "2-3": 2}),
    "thousands": ('from,to,weight\na,b,"1,234.5"\nb,c,2\n', {"a-b": 1234.5, "b-c": 2}),
    "German thousands": ("from;to;weight\na;b;1.234,5\nb;c;2\n", {"a-b": 1234.5, "b-c": 2}),
    "weights add up": ("a b 0.25\nb c 2\nb a 0.25\n", WEIGHTED),
    "repeats are one edge": ("a b\nb a\na b\nb c\n", PATH),
    "zero weight": ("from,to,weight\na,b,0.5\nb,c,2\nc,a,0\n", WEIGHTED),
    "a weight of zero without a header": ("a b 0.5\nb c 2\nc a 0\n", WEIGHTED),
    "a third column with signs": ("a b -1\nb c 1\n", PATH),
    "timestamps": ("1 2 1082040961\n2 3 1082155839\n", NUMBERED),
    "years": ("a b 1999\nb c 2004\n", PATH),
    "two more columns": ("1 2 5 7\n2 3 5 9\n", NUMBERED),
    "a column that is no weight": ("from,to,cost\na,b,3\nb,c,4\n", PATH),
    "a value that is text": ("from,to,value\na,b,x\nb,c,y\n", PATH),
    "networkx's attributes": ("a b {'weight': 0.5, 'x': 1}\nb c {'weight': 2}\n", WEIGHTED),
    "adjacency list": ("1 2 3 4\n2 3\n3\n4\n", {"1-2": 1, "1-3": 1, "1-4": 1, "2-3": 1}),
    "short adjacency list": ("b a c\na b\nc b\n", PATH),
    "adjacency list with colons": ("b: a, c\na: b\nc:\n", PATH),
    "regular adjacency list": (
        "0 1 3\n1 0 2\n2 1 3\n3 2 0\n",
        {"0-1": 1, "1-2": 1, "2-3": 1, "0-3": 1},
    ),
    "SIF": ("b pp a c\nd\n", PATH),
    "matrix": (",a,b,c\na,0,0.5,0\nb,0.5,0,2\nc,0,2,0\n", WEIGHTED),
    "matrix with a corner": ("name;a;b;c\na;;0,5;\nb;;;2\nc;;;\n", WEIGHTED),
    "matrix with columns in another order": (",c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1\n", PATH),
    "matrix without row names": ("a,b,c\n0,1,0\n1,0,1\n0,1,0\n", PATH),
    "matrix with numbers as names": (",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", NUMBERED),
    "matrix with R's names": ('"X1" "X2" "X3"\n"1" 0 1 0\n"2" 1 0 1\n"3" 0 1 0\n', NUMBERED),
    "pivot table": (",a,b,c,Total\na,0,1,0,1\nb,1,0,1,2\nc,0,1,0,1\nTotal,1,2,1,4\n", PATH),
    "matrix in a code fence": ("```\n,A,B,C\na,0,1,0\nb,1,0,1\nc,0,1,0\n```\n", PATH),
    "bare matrix": ("0 1 0\n1 0 1\n0 1 0\n", {"0-1": 1, "1-2": 1}),
    "two-mode matrix": ("who,x,y,z\na,1,0,0\nb,1,,1\n", {"a-x": 1, "b-x": 1, "b-z": 1}),
    "two-mode KONECT": ("% bip unweighted\n1 1\n2 1\n", {"left:1-right:1": 1, "left:2-right:1": 1}),
}


@pytest.mark.parametrize("case", CASES)
def test_text_gives_its_edges(case, upload, edges_of):
    text, expected = CASES[case]
    graph = read_graph(upload(text))
    assert edges_of(graph) == expected
    assert bool(graph.report.doubts) == (case == "a time first")


FAULTS = {
    "": "empty",
    "\n \n": "empty",
    "# nothing\n": "empty",
    "from,to\n": "no edges",
    "a\nb\nc\n": "two nodes",
    "a,a\n": "self loops",
    "from,to,weight\na,b,1\nb,c,-2\n": r"row 3.*negative.*weight_column=False",
    "from,to,weight\na,b,\nb,c,2\n": "row 2.*missing",
    "from,to,weight\n\na,b,1\nb,c,high\n": r"row 4.*not a number \(high\)",
    "from,to,weight\na,b,inf\n": "not a number",
    "from,to,weight\na,b,1e308\nb,a,1e308\n": "too large",
    'from,to,weight\na,b,"1,234"\nb,c,2\n': "1,234 could mean",
    "from,to\na,b\nLi, A,b\n": "Line 3 has 3 cells",
    "a b\na c\nNew York c\n": "Line 3 has 3 cells",
    'a,b\n"b,c\nc,d\n': "line 2 is never closed",
    'a,b\n"b,c\nc,d\n"d,e\n': "stray quotation",
    "# Nodes: 3 Edges: 3\n1 2\n2 3\n": "cut short",
    "% sym unweighted\n% 3 3 3\n1 2\n2 3\n": "cut short",
    ",a,b\na,0,-1\nb,1,0\n": "negative",
    ",a,b,c,d\na,0,1,0,0\nb,1,0,0,0\nc,0,0,0,1\nx,0,0,1,0\n": "row 'x'.*column 'd'",
    "5 5\n2 3 4\n1 3\n1 2\n1 5\n4\n": "METIS",
    "from\tto\tweight\na\tb\t300\nb\tc\t1.200\n": "1.200 could mean",
    "<!DOCTYPE html>\n<html>a b\nc d": "web page",
    "digraph G {\na -> b\n}": "DOT",
}


@pytest.mark.parametrize("text", FAULTS)
def test_a_fault_is_named(text, upload):
    with pytest.raises(InputError, match=f"^edges.csv: .*{FAULTS[text]}"):
        read_graph(upload(text, "edges.csv"))


def test_ids_are_text():
    ids = ["007", "7", "7.0", "NA", "null", "C#", "New York", "12345678901234567890", "=1+1", "é"]
    graph = read_graph("".join(f"{a},{b}\n" for a, b in pairwise(ids)))
    assert graph.nodes == tuple(ids)


def test_ids_that_look_alike_stay_apart_and_are_pointed_out():
    graph = read_graph("Ann,Bob\nann,Cy\n")
    assert len(graph) == 4
    assert "'Ann' and 'ann'" in str(graph.report)


def test_whole_number_ids_are_in_order():
    assert read_graph("10 2\n2 0\n1 10\n").nodes == ("0", "1", "2", "10")


def test_an_unknown_header_is_told_from_an_edge():
    ring = "".join(f"{a},{b}\n" for a, b in zip("abcdefghijkl", "bcdefghijkla", strict=True))
    assert read_graph("Predator,Prey\n" + ring).edge_count == 12
    assert read_graph("Predator,Prey\n" + ring, header=False).edge_count == 13
    assert read_graph("Predator,a\n" + ring).edge_count == 13


def test_a_line_of_sizes_is_no_edge():
    ring = "".join(f"{n} {(n + 1) % 12}\n" for n in range(12))
    assert len(read_graph("12 12\n" + ring)) == 12
    assert read_graph("12 12\n" + ring).report.rows == 12


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
def test_encodings(encoding, upload):
    graph = read_graph(upload("from;to\r\nFrançois;Peña\r\nPeña;Zoë\r\n".encode(encoding)))
    assert graph.nodes == ("François", "Peña", "Zoë")


def test_an_accent_far_down_a_long_file(upload):
    for encoding in ("utf-8", "cp1252"):
        assert (
            read_graph(upload(("a,b\n" * 100_000 + "José,b\n").encode(encoding))).nodes[2] == "José"
        )


def test_choices_overrule_guesses(edges_of):
    text = "p,q,r,cost,weight\na,x,b,0.5,-1\nb,x,c,2,1\n"
    chosen = {"source_column": "p", "target_column": "R"}
    assert edges_of(read_graph(text, **chosen, weight_column="cost")) == WEIGHTED
    assert edges_of(read_graph(text, **chosen, weight_column=False)) == PATH
    assert edges_of(read_graph("a:b\nb:c\n", delimiter=":")) == PATH
    assert edges_of(read_graph("b a c\n", format="adjacency_list")) == PATH
    with pytest.raises(InputError, match=r"no column 'z'.*'cost'"):
        read_graph(text, weight_column="z")


def test_direction_is_the_users_choice(edges_of):
    text = "Source,Target,Type\na,b,Directed\nb,c,Undirected\n"
    assert edges_of(read_graph(text)) == PATH
    assert read_graph(text).report.declared_directed
    assert edges_of(read_graph(text, directed=True)) == {"a-b": 1, "b-c": 1, "c-b": 1}


def test_the_report_accounts_for_each_row():
    text = "# note\nfrom,to,weight,kind\na,b,1,x\nb,a,2,x\n\nc,c,1,x\nd,a,0,x\ne,,1,x\n"
    graph = read_graph(text)
    report = graph.report
    assert graph.nodes == ("a", "b", "c", "d")
    assert (report.rows, report.kept, report.merged, report.isolated) == (5, 1, 1, 2)
    assert [tally.rows for tally in report.dropped] == [1, 1, 1]
    assert report.rows + sum(tally.rows for tally in report.skipped) == text.count("\n")
    for words in ("self loops ('c'–'c')", "zero weight", "second node (line 8)", "Unused: 'kind'"):
        assert words in str(report)


def test_the_report_keeps_markup_as_text():
    html = read_graph("<b>x</b>,<b>x</b>\na,b\n").report._repr_html_()
    assert "&lt;b&gt;x" in html
    assert "<b>x" not in html


def test_sequences():
    graph = read_graph("a b c a\nc c d\n", format="sequences")
    assert graph.sequences.tolist() == [0, 1, 2, 0, -1, 2, 2, 3, -1]
    assert graph.edge_count == 4


def test_data_frames(edges_of):
    frame = pd.DataFrame({"x": [1.0, 2.0, np.nan], "y": [2, 3, 4], "weight": [0.1, 2, 1]})
    assert edges_of(read_graph(frame)) == {"1-2": 0.1, "2-3": 2}
    assert edges_of(read_graph(pd.DataFrame([["a", "b", 0.5], ["b", "c", 2]]))) == WEIGHTED
    assert read_graph(nx.to_pandas_adjacency(nx.karate_club_graph())).edge_count == 78


@pytest.mark.parametrize("seed", range(12))
def test_what_networkx_and_pandas_write(seed, tmp_path, edges_of):
    original = nx.gnp_random_graph(6 + 3 * seed, 0.3, seed=seed)
    if seed % 2:
        original = nx.relabel_nodes(original, lambda node: f"n{node}")
    expected = {"-".join(sorted(map(str, edge))): 1 for edge in original.edges}
    writers = [
        nx.write_adjlist,
        nx.write_edgelist,
        lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path),
        lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
        lambda graph, path: nx.to_pandas_adjacency(graph, dtype=int).to_csv(path, sep="\t"),
    ]
    for write in writers:
        write(original, tmp_path / "graph")
        assert edges_of(read_graph(tmp_path / "graph")) == expected


ID = st.text("ab7 0,;|\"'#é=", min_size=1, max_size=4).filter(
    lambda text: text == text.strip() and not text.startswith("#")
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(ID, ID, st.sampled_from([0, 0.1, 0.7, 3])), max_size=12),
    st.sampled_from(",;\t"),
    st.randoms(),
)
def test_any_list_matches_a_count_by_hand(edges_of, rows, delimiter, random):
    rows = [*rows, ("x", "y", 0.5)]
    expected = Counter()
    for a, b, weight in rows:
        if a != b and weight:
            expected["-".join(sorted([a, b]))] += weight

    def read():
        csv.writer(text := StringIO(), delimiter=delimiter).writerows(
            [("from", "to", "weight"), *rows]
        )
        return read_graph(text)

    graph = read()
    assert edges_of(graph) == pytest.approx(dict(expected))
    assert set(graph.nodes) == {node for row in rows for node in row[:2]}
    assert graph.report.rows == len(rows)
    random.shuffle(rows)
    assert edges_of(read()) == edges_of(graph)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(*[st.text('ab012 ,;\t\n\n\n"#%*.-:', max_size=40)] * 2)
def test_no_text_ends_in_a_traceback(text, labels):
    for source, label_file in ((text, None), ("a,b\n0,1\n1,2\n", StringIO(labels))):
        try:
            graph = read_graph(StringIO(source), label_file)
        except InputError:
            continue
        assert graph.edge_count > 0
