"""Adding edges to a graph, and placing the new nodes in its picture."""

from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

import deepwalk_viz as dw
from deepwalk_viz.edit import add_edges
from deepwalk_viz.explore.newcomers import (
    describe_newcomers,
    example_edges,
    place_among,
    place_newcomers,
)
from deepwalk_viz.explore.projection import method_used
from deepwalk_viz.export.formats import python_lines
from deepwalk_viz.io.saved_run import load_run, save_run
from deepwalk_viz.ui.explore.grow import growth_data
from deepwalk_viz.ui.explore.picture import Picture

PAIRS = some.lists(some.lists(some.integers(0, 9), min_size=2, max_size=2, unique=True), min_size=1)


def edges_of(graph):
    return {(graph.nodes[a], graph.nodes[b]): w for (a, b), w in graph.adjacency.todok().items()}


def as_text(pairs):
    return "".join(f"{a},{b}\n" for a, b in pairs)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(PAIRS, PAIRS, some.booleans())
def test_adding_edges_is_reading_them_all_at_once(old, new, directed):
    new = [*new, [new[0][0], 99]]
    graph = dw.read_graph(as_text(old), directed=directed, header=False)
    grown = add_edges(graph, as_text(new))
    assert edges_of(grown) == edges_of(
        dw.read_graph(as_text(old + new), directed=directed, header=False)
    )
    assert grown.nodes[: len(graph)] == graph.nodes and grown.directed == directed
    assert (grown.report.nodes, grown.report.edges) == (len(grown), grown.edge_count)


def test_labels_names_and_attributes_stay_and_a_name_finds_its_node():
    people = "id,name,class,age\n1,Ann,red,30\n2,Bob,blue,41\n3,Bob,red,52\n4,Dee,blue,63\n"
    graph = replace(dw.read_graph("1,2\n2,3\n3,4\n", people), names=("Ann", "Bob", "Bob", "Dee"))
    grown = add_edges(graph, "Eve,Ann\nEve,3\n")
    assert grown.nodes == ("1", "2", "3", "4", "Eve") and grown.names[-2:] == ("Dee", "Eve")
    assert grown.adjacency[[4]].indices.tolist() == [0, 2]
    assert [grown.labels.of(row) for row in (1, 4)] == [["blue"], []]
    assert grown.attributes.age.fillna(0).tolist() == [30, 41, 52, 63, 0]
    with pytest.raises(dw.InputError, match="Several nodes"):
        add_edges(graph, "Eve,Bob\n")


def test_new_edges_are_read_as_the_graph_was():
    columns = {"header": True, "source_column": "payer", "target_column": "payee"}
    graph = dw.read_graph("bank,payer,payee\nX,Ann,Bob\nY,Bob,Cy\n", **columns)
    assert add_edges(graph, "bank,payer,payee\nZ,Cy,Dee\n").nodes == ("Ann", "Bob", "Cy", "Dee")
    # Alone, this first line would pass for a header.
    graph = dw.read_graph("x,user\nuser,y\n")
    assert add_edges(graph, "customer,user\nw,x\n").nodes[3:] == ("customer", "w")
    assert add_edges(graph, "source,target\nw,x\n").nodes[3:] == ("w",)


def test_a_graph_of_sequences_takes_sequences():
    grown = add_edges(dw.read_graph("a b c\nc a\n", format="sequences"), "c d a\n")
    assert [grown.nodes[row] if row >= 0 else "." for row in grown.sequences] == list("abc.ca.cda.")


def test_a_grown_sample_no_longer_passes_for_the_sample(karate):
    grown = karate.update(add_edges(karate.graph, "new,0\n"))
    assert "load_sample" not in python_lines(grown)
    save_run(grown, file := BytesIO())
    assert load_run(file).graph.digest == grown.graph.digest


def test_the_example_adds_only_new_nodes_whatever_the_ids():
    graph = dw.from_networkx(nx.cycle_graph(["new-1", "Smith, J.", 'the "boss"', "a b", "007"]))
    grown = add_edges(graph, example_edges(graph))
    assert grown.nodes[5:] == tuple(f"new-{number}" for number in range(2, 7))
    assert grown.degrees[5:].tolist() == [3] * 5


def test_newcomers_settle_beside_their_friends(digits):
    graph, plotted = digits.graph, np.arange(0, 1797, 2)
    hosts = [0, 1, 2, 3, 4]
    ties = [(f"n{host}", friend) for host in hosts for friend in graph.adjacency[[host]].indices]
    moments = list(
        place_newcomers(digits, add_edges(graph, as_text([*ties, ("far", "off")])), plotted)
    )
    last = moments[-1]
    assert len(moments) > 2 and not any(moment.embedding for moment in moments[:-1])
    assert np.array_equal(last.embedding.vectors[:1797], digits.vectors)

    table = describe_newcomers(digits, last.embedding)
    expected = [graph.labels.of(host)[0] for host in hosts]
    assert table.joined.tolist() == [True] * 5 + [False] * 2
    assert table.predicted.tolist()[:5] == expected
    assert [graph.labels.of(row)[0] for row in plotted[last.anchors[:5, 0]]] == expected


def test_a_newcomer_is_not_drawn_in_the_gap_between_islands():
    points = np.array([[0, 0], [100, 0], [1, 1], [0, 1], [101, 1]], float)
    (x, _), (alone, _) = place_among(points, np.array([[0, 1, 2, 3, 4], [1, 1, 1, 1, 1]]))
    assert x < 5 and alone == pytest.approx(100)


@pytest.mark.parametrize("dimensions", [2, 8])
def test_old_points_are_on_the_same_pixels_in_every_frame(dimensions):
    run = dw.embed(dw.load_sample("karate"), dimensions=dimensions, walks_per_node=10)
    picture = Picture(np.arange(34), dw.project(run, "pca"), method_used((34, dimensions), "pca"))
    for edges, newcomers in [("new,16\nnew,5\nfar,new\n", 2), ("0,33\n", 0)]:
        moments = list(place_newcomers(run, add_edges(run.graph, edges), picture.rows))
        data = growth_data(run, picture, moments, by_label=False)
        frames = [data["parts"][frame] for frame in data["frames"]]
        grids = np.array([np.frombuffer(b64decode(f["grid"]["base64"]), "<u2") for f in frames])
        assert grids.shape == (len(moments) + 1, 2 * (34 + newcomers))
        assert (grids[:, :68] == grids[0, :68]).all()
        assert len({(frame["unit"], *frame["centre"], *frame["half"]) for frame in frames}) == 1
        assert (grids[1] != grids[-1]).any() == bool(newcomers)


@pytest.mark.parametrize("options", [{"smoothing": 2}, {"p": 0.5, "q": 2}], ids=str)
def test_no_old_vector_changes_whatever_the_settings(options):
    embedding = dw.embed(dw.load_sample("karate"), dimensions=16, walks_per_node=20, **options)
    graph = add_edges(embedding.graph, "new,4\nnew,5\nnew,6\n")
    grown = list(place_newcomers(embedding, graph, np.arange(34)))[-1].embedding
    assert np.array_equal(grown.vectors[:34], embedding.vectors)
    assert describe_newcomers(embedding, grown).nearest.item() in {4, 5, 6, 10, 16}


def test_newcomers_to_a_two_mode_graph_stay_on_their_side():
    text = "user,film\n" + "".join(f"{n},{(n + step) % 8}\n" for n in range(8) for step in (0, 1))
    embedding = dw.embed(dw.read_graph(text, two_mode=True), dimensions=8, walks_per_node=10)
    grown = embedding.update(add_edges(embedding.graph, example_edges(embedding.graph)))
    sides, table = np.array(grown.graph.sides), describe_newcomers(embedding, grown)
    assert len(table) == 5 and set(sides[table.index]) == set(sides[table.nearest]) == {"user"}
