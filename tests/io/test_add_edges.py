"""Adding edges agrees with reading both files together."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import deepwalk_viz as dw

NODE = st.sampled_from("abcdef")
ROWS = st.lists(st.tuples(NODE, NODE, st.sampled_from(["", " 0.5", " 2"])), min_size=1, max_size=6)


def as_text(rows):
    return "".join(f"{a} {b}{weight}\n" for a, b, weight in rows)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(ROWS, ROWS, st.booleans())
def test_any_two_lists(edges_of, old, new, directed):
    old, new = [("x", "a", " 1.5"), *old], [("y", "a", ""), *new]
    graph = dw.read_graph(as_text(old), directed=directed, format="edges")
    together = dw.read_graph(as_text(old + new), directed=directed, format="edges")
    assert edges_of(dw.add_edges(graph, as_text(new))) == edges_of(together)


def test_weights_add_up_unless_the_input_is_the_whole_graph(edges_of):
    graph = dw.read_graph("from,to,weight\np,q,0.5\nq,r,5\n")
    grown = dw.add_edges(graph, "q,p,2\nr,s\n")
    assert edges_of(grown) == {"p-q": 2.5, "q-r": 5, "r-s": 1}
    assert "1 node and 1 edge were added" in str(grown.report)
    assert "repeats 1 old edge; 1 weight changed" in str(grown.report)
    whole = dw.add_edges(graph, "from,to,weight\np,q,0.5\nq,r,2\nr,s,7\n")
    assert edges_of(whole) == {"p-q": 0.5, "q-r": 2, "r-s": 7}
    assert "whole graph; 1 weight changed" in str(whole.report)
    assert edges_of(dw.add_edges(graph, "p,q\nq,r\nr,s\n")) == {"p-q": 0.5, "q-r": 5, "r-s": 1}
    with pytest.raises(dw.InputError, match="already"):
        dw.add_edges(dw.read_graph("p,q\nq,r\n", {"p": "x"}), "r,q\n")


def test_new_rows_have_the_columns_of_the_old(edges_of):
    graph = dw.read_graph("day,from,to,cost\n1,p,q,9\n2,q,r,9\n")
    assert edges_of(dw.add_edges(graph, "3,r,s,9\n")) == {"p-q": 1, "q-r": 1, "r-s": 1}
    numbers = dw.read_graph("1 2 5\n2 3 5\n3 1 5\n")
    assert edges_of(dw.add_edges(numbers, "1 4 2\n2 4\n4 3 1\n"))["1-4"] == 2
    assert dw.add_edges(numbers, pd.DataFrame([[1, 4, 2]])).edge_count == 4
    assert not dw.add_edges(numbers, [(7, 1), (8, 2), (9, 3), (10, 11)]).report.doubts


def test_labels_come_with_the_edges(classes_of):
    graph = dw.read_graph("a,b\nb,c\n", "id,class\na,x\nb,y\nc,y\nd,x\nf,y\n")
    grown = dw.add_edges(graph, "c,d\nd,e\n", labels="id,class\ne,z\nb,x\n")
    assert classes_of(grown) == {"a": "x", "b": "x", "c": "y", "d": "x", "e": "z"}
    assert grown.report.labels.absent_ids == ("f",)
    assert "labels 2 nodes, of which 1 had other classes" in str(grown.report)
    assert classes_of(dw.add_edges(dw.read_graph("a,b\nb,c\n"), "c,d\n", {"d": "x"})) == {"d": "x"}


def test_a_newcomer_that_differs_only_in_case_is_pointed_out():
    graph = dw.read_graph("Ann,Bob\nBob,Cy\n")
    with pytest.warns(dw.ReadingWarning, match="'ann' and 'Ann'"):
        assert len(dw.add_edges(graph, "ann,Cy\n")) == 4
    assert dw.add_edges(graph, "ann,Cy\n", spelling="ids").edge_count == 3


def test_new_edges_keep_to_the_sides():
    graph = dw.read_graph("userId,movieId\n1,1\n2,1\n")
    for text in ("2,2\n3,1\n", "movieId,userId\n2,2\n1,3\n", "user:2,2\n3,movie:1\n"):
        grown = dw.add_edges(graph, text)
        assert sorted(grown.nodes[3:]) == ["movie:2", "user:3"]
        assert grown.adjacency[grown.row("user:3"), grown.row("movie:1")] == 1
    plain = dw.add_edges(dw.read_graph("userId,movieId\n1,7\n2,7\n"), "7,1\n")
    assert (plain.nodes[3:], plain.own_ids[3:]) == (("user:7", "movie:1"), ("7", "1"))
