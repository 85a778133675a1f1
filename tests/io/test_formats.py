"""Graph formats, containers and limits. networkx and SciPy write the files where they can."""

import bz2
import gzip
import json
import lzma
import tarfile
import tracemalloc
import zipfile
from io import BytesIO

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

import deepwalk_viz as dw
from deepwalk_viz.edit import largest_component
from deepwalk_viz.errors import InputError
from deepwalk_viz.io.options import MAX_INPUT
from deepwalk_viz.io.read import from_adjacency, from_networkx, read_graph

EDGES = b"from,to\na,b\nb,c\n"
PATH = {"a-b": 1, "b-c": 1}
MATRIX = np.array([[0, 2, 0], [2, 0, 1], [0, 1, 0]])


def dump_json(convert):
    return lambda graph, path: path.write_text(json.dumps(convert(graph)))


WRITERS = {
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "gml": nx.write_gml,
    "pajek": nx.write_pajek,
    "node-link": dump_json(nx.node_link_data),
    "adjacency": dump_json(nx.adjacency_data),
    "cytoscape": dump_json(nx.cytoscape_data),
}


@pytest.fixture
def original():
    graph = nx.MultiDiGraph()
    for node, club in {"007": "x", "7": "x", "New York": "y", "é<&>": "y", "alone": "y"}.items():
        graph.add_node(node, club=club)
    graph.add_weighted_edges_from(
        [
            ("007", "7", 1.5),
            ("7", "007", 1),
            ("007", "7", 1),
            ("7", "7", 1),
            ("New York", "é<&>", 2),
        ]
    )
    return graph


def zipped(files):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := BytesIO())
    return data.getvalue()


def saved(save, *arguments, **keywords):
    save(data := BytesIO(), *arguments, **keywords)
    return data.getvalue()


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_without_a_suffix(writer, original, tmp_path, edges_of, classes_of):
    WRITERS[writer](original, path := tmp_path / "graph")
    graph = read_graph(path)
    assert graph.nodes == tuple(original)
    assert edges_of(graph) == {"007-7": 3.5, "New York-é<&>": 2}
    assert edges_of(read_graph(path, directed=True))["007-7"] == 2.5
    assert (graph.report.rows, graph.report.merged, graph.report.declared_directed) == (5, 2, True)
    assert writer == "pajek" or classes_of(graph) == dict(original.nodes(data="club"))


@pytest.mark.parametrize("writer", WRITERS.keys() - {"pajek"})
def test_a_file_cut_short(writer, original, tmp_path, upload):
    WRITERS[writer](original, path := tmp_path / "graph")
    data = path.read_bytes()
    for share in (0.2, 0.5, 0.9):
        with pytest.raises(InputError, match="cut short"):
            read_graph(upload(data[: int(share * len(data))]))


TEXTS = {
    "D3 by position": '{"nodes":[{"name":"a"},{"name":"b"},{"name":"c"}],'
    '"links":[{"source":0,"target":1},{"source":1,"target":2}]}',
    "D3 by name": '{"nodes":[{"name":"a"},{"name":"b"},{"name":"c"}],'
    '"links":[{"source":"a","target":"b"},{"source":"b","target":"c"}]}',
    "old networkx": '{"nodes":[{"id":"a"},{"id":"b"},{"id":"c"}],'
    '"links":[{"source":0,"target":1},{"source":1,"target":2}]}',
    "graphology": '{"nodes":[{"key":"a"},{"key":"b"},{"key":"c"}],"edges":[{"source":"a",'
    '"target":"b","attributes":{"weight":1}},{"source":"b","target":"c"}]}',
    "JSON lines": '{"from":"a","to":"b"}\n{"from":"b","to":"c"}\n',
    "JSON pairs": '[["a","b"],["b","c"]]',
    "JSON neighbours": '{"b":["a","c"]}',
    "Pajek lists": '% note\n*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n*Edgeslist\n2 1 3\n',
    "Pajek matrix": "*vertices 3\n1 a\n2 b\n3 c\n*matrix\n0 1 0\n1 0 1\n0 1 0\n",
    "Pajek two-mode": "*Vertices 3 1\n1 b\n2 a\n3 c\n*Matrix\n1 1\n",
    "Pajek with colours": "*Network x\n*Vertices 3\n1 a\n2 b\n3 c\n*Edges\n1 2 c Red\n2 3 1\n",
    "GML on one line": 'graph [ node [ id 0 label "a" ] node [ id 1 label "b" ] node [ id 2 label '
    '"c" graphics [ x 1 ] ] edge [ source 0 target 1 ] edge [ source 1 target 0 ] '
    "edge [ source 1 target 2 ] ]",
    "bare GraphML": '<graphml><graph><edge source="a" target="b"/><edge source="b" target="c"/>'
    "</graph></graphml>",
}


@pytest.mark.parametrize("case", TEXTS)
def test_dialects(case, upload, edges_of):
    assert edges_of(read_graph(upload(TEXTS[case]))) == PATH


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("form", [np.array, sparse.coo_array])
def test_matrix_market(form, symmetry, upload, edges_of):
    data = saved(scipy_io.mmwrite, form(MATRIX), symmetry=symmetry)
    assert edges_of(read_graph(upload(data))) == {"1-2": 2, "2-3": 1}
    assert len(edges_of(read_graph(upload(data), directed=True))) == 4


def test_matrix_market_without_its_banner():
    with pytest.warns(dw.ReadingWarning, match="'9 9 6', a header or an edge"):
        graph = read_graph("9 9 6\n" + "".join(f"{n} {n + 1}\n" for n in range(1, 7)))
    assert (len(graph), graph.edge_count) == (7, 6)


def test_arrays(upload, edges_of, classes_of):
    matrix, expected = sparse.csr_array(MATRIX), {"0-1": 2, "1-2": 1}
    members = sparse.csc_array([[1, 1], [0, 1], [0, 0]])
    graph = read_graph(upload(saved(scipy_io.savemat, {"network": matrix, "group": members})))
    assert (edges_of(graph), classes_of(graph)) == (expected, {"0": "0+1", "1": "1"})
    parts = {f"adj_{n}": getattr(matrix, n) for n in ("data", "indices", "indptr", "shape")}
    graph = read_graph(upload(saved(np.savez, **parts, labels=[5, 5, 6], extra=np.array([{}]))))
    assert (edges_of(graph), classes_of(graph)) == (expected, {"0": "5", "1": "5", "2": "6"})
    assert "unpickling: extra" in str(graph.report)
    for data in (saved(sparse.save_npz, matrix), saved(np.save, MATRIX)):
        assert edges_of(read_graph(upload(data))) == expected
    listed = saved(scipy_io.savemat, {"s": {"adj": [[1, 2], [2, 3], [3, 3]]}})
    assert edges_of(read_graph(upload(listed))) == {"1-2": 1, "2-3": 1}


def test_two_matrices_need_a_choice(upload):
    data = saved(scipy_io.savemat, {"work": MATRIX, "play": np.ones((4, 4))})
    with pytest.raises(InputError, match=r"work \(3 x 3\), play"):
        read_graph(upload(data))
    assert len(read_graph(upload(data), member="play")) == 4


def test_parquet_keeps_long_numbers(upload):
    frame = pd.DataFrame({"src": [2**62 + 1, None], "dst": [7, 8]}, dtype="Int64")
    assert read_graph(upload(saved(frame.to_parquet))).nodes == (str(2**62 + 1), "7")


def test_a_workbook_as_nodexl_saves_it(upload, edges_of, classes_of):
    data = workbook(
        {
            "Notes": [["Read me"]],
            "Edges": [
                [None, None, "Visual"],
                ["Vertex 1", "Vertex 2", "Color"],
                [7, "007"],
                [7.0, "x"],
            ],
            "Vertices": [
                ["Who is who"],
                [],
                ["Vertex", "Team"],
                [7, "red"],
                ["x", "red"],
                ["007", 2],
            ],
        }
    )
    graph = read_graph(upload(data))
    assert edges_of(graph) == {"007-7": 1, "7-x": 1}
    assert classes_of(graph) == {"7": "red", "x": "red", "007": "2"}
    assert classes_of(read_graph("7 x\nx y\n", upload(data))) == {"7": "red", "x": "red"}


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_compression(pack, upload, edges_of):
    assert edges_of(read_graph(upload(pack(EDGES)))) == PATH
    with pytest.raises(InputError, match="cut short"):
        read_graph(upload(pack(EDGES)[:-12]))


def test_archives(upload, edges_of, classes_of):
    files = {
        "set/README.txt": b"Some words",
        "__MACOSX/set/._edges.csv": b"\0\5",
        "set/nodes.csv": b"a\nb\nc\n",
        "set/group-edges.csv": b"a,1\nb,2\n",
        "set/edges.csv": EDGES,
    }
    with tarfile.open(fileobj=(tar := BytesIO()), mode="w:bz2") as archive:
        for name, content in files.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, BytesIO(content))
    for data in (zipped(files), tar.getvalue()):
        graph = read_graph(upload(data))
        assert (edges_of(graph), classes_of(graph)) == (PATH, {"a": "1", "b": "2"})


def test_two_graphs_in_a_zip_need_a_choice(upload):
    data = zipped({"x/may.csv": EDGES, "x/june.csv": EDGES + b"c,d\n"})
    with pytest.raises(InputError, match=r"'x/may\.csv', 'x/june\.csv'"):
        read_graph(upload(data))
    assert read_graph(upload(data), member="june.csv").edge_count == 3


FAULTS = {
    "binary": np.random.default_rng(0).bytes(2_000),
    "zip": zipped({"edges.csv": EDGES})[:-30],
    "no data file": zipped({"README.md": b"Hello"}),
    "entities": '<!DOCTYPE x [<!ENTITY e "a">]><graphml><graph><node id="&e;"/></graph></graphml>',
    "limit of 10,000,000 nodes": "*Vertices 2000000000\n*Edges\n1 2\n",
    "limit": "%%MatrixMarket matrix coordinate pattern general\n3000000000 3000000000 1\n1 2\n",
    "promises 3": "%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n",
    "Line 3 has '9'": "*Vertices 2\n*Edges\n1 9\n",
    "edge 1.*negative": '{"edges":[{"source":1,"target":2,"weight":-1}]}',
    "MATLAB": saved(scipy_io.savemat, {"network": np.ones((40, 40))})[:-500],
    "NumPy": saved(np.savez, adj_data=[1], adj_indices=[9], adj_indptr=[0, 1, 1], adj_shape=[2, 2]),
    "stray values": workbook({"Edges": [["a", "b"], *[[]] * 20_000, {"XFD": 1}]}),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(message, upload):
    with pytest.raises(InputError, match=message):
        read_graph(upload(FAULTS[message]))


def test_a_missing_file(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot open"):
            read_graph(path)


def test_sizes_past_the_limits_are_refused_in_little_memory(upload, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_INPUT["bytes"] + 1)
    swelling = gzip.compress(b"1 2\n" * 2_500_000) * 60
    tracemalloc.start()
    for source in (tmp_path / "huge", upload(swelling)):
        with pytest.raises(InputError, match="limit of 500,000,000 bytes"):
            read_graph(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_a_damaged_mat_file_does_not_reach_scipy(upload):
    data = bytearray(saved(scipy_io.savemat, {"network": sparse.csc_array(MATRIX)}))
    data[184] = 99  # the type of the row indices
    with pytest.raises(InputError, match="unknown type"):
        read_graph(upload(bytes(data)))


def test_packed_files_past_the_limit(upload, monkeypatch):
    monkeypatch.setitem(MAX_INPUT, "bytes when unpacked", 10)
    mat = saved(scipy_io.savemat, {"network": MATRIX}, do_compression=True)
    for data in (mat, zipped({"edges.csv": EDGES})):
        with pytest.raises(InputError, match="when unpacked"):
            read_graph(upload(data))


def test_from_networkx(original, edges_of, classes_of):
    graph = from_networkx(original, label="club")
    assert edges_of(graph) == {"007-7": 3.5, "New York-é<&>": 2}
    assert classes_of(graph) == dict(original.nodes(data="club"))
    assert not from_networkx(original, weight=None).weighted
    with pytest.raises(InputError, match=r"no node attribute 'team'.*'club'"):
        from_networkx(original, label="team")
    with pytest.raises(InputError, match="Two nodes have the id '1'"):
        from_networkx(nx.Graph([(1, "1")]))


def test_from_adjacency(edges_of, classes_of):
    matrix = sparse.csr_array(MATRIX.astype(float))
    for labels in ([["x", "y"], "y", None], {"a": ["x", "y"], "b": "y"}):
        graph = from_adjacency(matrix, "abc", labels)
        assert edges_of(graph) == {"a-b": 2, "b-c": 1}
        assert classes_of(graph) == {"a": "x+y", "b": "y"}
    assert matrix.data.flags.writeable
    faults = [(np.ones((2, 3)),), (-MATRIX,), (MATRIX, "ab"), (MATRIX, None, [1]), ("text",), (3,)]
    for arguments in faults:
        with pytest.raises(InputError):
            from_adjacency(*arguments)


def test_the_largest_component(edges_of, classes_of):
    whole = read_graph("x y\na b c\n", "x,1\na,2\nb,3\n", format="sequences")
    graph = largest_component(whole)
    assert (edges_of(graph), graph.labels.classes) == (PATH, ("2", "3"))
    assert graph.sequences.tolist() == [0, 1, 2, -1]
    assert "3 nodes and 2 edges" in str(graph.report)
    assert largest_component(graph) is graph


@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_goes_to_networkx_and_comes_back(directed):
    edges, labels = "from,to,weight\na,b,2\nb,c,0.5\nc,a,1\n", "id,class\na,x;y\nb,y\n"
    graph = dw.read_graph(edges, labels, directed=directed)
    network = graph.to_networkx()
    assert network.is_directed() == directed
    assert network.has_edge("b", "a") != directed
    assert network["b"]["c"] == {"weight": 0.5}
    assert dict(network.nodes(data="label")) == {"a": "x; y", "b": "y", "c": None}
    assert dw.from_networkx(network, "label", directed=directed).digest == graph.digest


def test_xml_is_decoded_as_it_declares(upload):
    for encoding, node in {"Shift_JIS": "東京", "KOI8-R": "Мир", "UTF-16": "Łódź"}.items():
        edge = f'<gexf><graph><edge source="{node}" target="b"/></graph></gexf>'
        data = f"<?xml version='1.0' encoding='{encoding}'?>\n{edge}".encode(encoding)
        assert read_graph(upload(data)).nodes == (node, "b")


def test_a_nested_graph_has_its_own_direction(upload, edges_of):
    inner = '<graph edgedefault="directed"><edge source="b" target="c"/></graph>'
    edges = f'<edge source="a" target="b"/><node id="b">{inner}</node><edge source="a" target="d"/>'
    text = f'<graphml><graph edgedefault="undirected">{edges}</graph></graphml>'
    assert set(edges_of(read_graph(upload(text), directed=True))) == {
        "a-b",
        "b-a",
        "b-c",
        "a-d",
        "d-a",
    }


def test_the_weights_of_each_period_add_up(upload, edges_of):
    periods = "".join(f'<attvalue for="weight" value="{n}" start="{n}"/>' for n in (1, 2, 4))
    edges = f'<edge source="a" target="b"><attvalues>{periods}</attvalues></edge>'
    text = f'<gexf><graph><edges>{edges}<edge source="b" target="c"/></edges></graph></gexf>'
    assert edges_of(read_graph(upload(text))) == {"a-b": 7, "b-c": 1}


@pytest.mark.parametrize("form", [np.array, sparse.csc_array])
def test_matlab_version_4(form, upload, edges_of):
    data = saved(
        scipy_io.savemat, {"network": form(MATRIX * 1.0), "group": [[5, 5, 6]]}, format="4"
    )
    graph = read_graph(upload(data))
    assert (edges_of(graph), graph.labels.classes) == ({"0-1": 2, "1-2": 1}, ("5", "6"))


def test_repeated_entries_of_a_sparse_matrix_add_up(edges_of):
    matrix = sparse.coo_array(([1, 1, 1], ([0, 0, 1], [1, 1, 2])), shape=(3, 3))
    assert edges_of(from_adjacency(matrix)) == {"0-1": 2, "1-2": 1}


def test_a_document_is_named(upload):
    with pytest.raises(InputError, match="Word document"):
        read_graph(upload(zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"})))


def test_a_sheet_of_people_that_matches_nothing_says_so(upload):
    data = workbook(
        {"Edges": [["a", "b"], ["b", "c"]], "People": [["id", "team"], [1, "x"], [2, "y"]]}
    )
    with pytest.warns(dw.ReadingWarning, match="'People'.*None of its ids.*'1'.*'a'"):
        assert read_graph(upload(data)).labels is None


def test_a_benchmark_archive_counts_its_nodes(upload, classes_of):
    files = {
        "edge.csv": "1,2\n2,3\n",
        "node-label.csv": "7\n7\n8\n8\n9\n",
        "num-node-list.csv": "5\n",
    }
    files |= {"edge-feat.csv": "0.5,1\n0.5,2\n", "node-feat.csv": "0.5,1\n" * 5}
    assert classes_of(read_graph(upload(zipped(files)))) == dict(zip("01234", "77889", strict=True))
    with pytest.raises(InputError, match="many small graphs"):
        read_graph(upload(zipped(files | {"num-node-list.csv": "2\n3\n"})))
