"""Never a wrong graph in silence: what is read with no fuss, with a doubt, or only when told."""

import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import deepwalk_viz as dw

pytestmark = pytest.mark.filterwarnings("ignore::deepwalk_viz.errors.ReadingWarning")

PATH = {"a-b": 1, "b-c": 1}
NUMBERED = {"1-2": 1, "2-3": 1}
WEIGHTED = {"a-b": 0.5, "b-c": 2}
PEOPLE = "Ann Bob Cyd Dan Eve Flo Gus Hal Ivy Joe Kim Lou Max Ned Ola Pia".split()  # noqa: SIM905


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def ratings(users=30, films=80, rows=200, timed=True):
    random = np.random.default_rng(0)
    pairs = {(int(u), int(f)) for u, f in random.integers(1, [users + 1, films + 1], (rows, 2))}
    return [
        (*pair, random.integers(1, 6), 880_000_000 + n)[: 3 + timed] for n, pair in enumerate(pairs)
    ]


GRAPHS = {
    "karate": nx.karate_club_graph(),
    "random, directed": nx.gnm_random_graph(40, 150, seed=1, directed=True),
    "hubs": nx.barabasi_albert_graph(60, 2, seed=1),
    "newest first": nx.gn_graph(50, seed=1),
    "tree": nx.balanced_tree(3, 3),
    "ring": nx.cycle_graph(7),
    "triangle": nx.cycle_graph(3),
}
IDS = {
    "from 0": str,
    "from 1": lambda n: n + 1,
    "codes": "n{}".format,
    "names": lambda n: f"{PEOPLE[n % 16]}{'xyzw'[n // 16]}",
}
HEADERS = [None, "source target", "node1 node2", "follower followee", "employee_id manager_id"]
THIRDS = {None: None, "weight": lambda n: n % 5 + 1, "value": lambda n: 0.25 + n / 8}


@pytest.mark.parametrize("shape", GRAPHS)
@pytest.mark.parametrize("ids", IDS)
def test_an_ordinary_edge_list_raises_no_question(shape, ids, edges_of):
    pairs = [tuple(map(IDS[ids], edge)) for edge in GRAPHS[shape].edges]
    for number, (header, third) in enumerate((h, t) for h in HEADERS for t in THIRDS):
        if header and number % 3 != len(header) % 3:
            continue
        rows = [(*pair, THIRDS[third](n)) if third else pair for n, pair in enumerate(pairs)]
        top = [[*header.split(), third][: len(rows[0])]] if header else []
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            graph = dw.read_graph(lines(top + rows, ",\t ;"[number % 4]))
        assert set(edges_of(graph)) == {"-".join(sorted(map(str, pair))) for pair in pairs}
        assert (graph.sides, graph.report.weighted) == (None, bool(third))


SURE = {
    "neighbours with weights": (
        '{"a": {"b": 0.5}, "b": {"a": 0.5, "c": 2}, "c": {"b": 2}}',
        WEIGHTED,
    ),
    "networkx's dict of dicts": (
        '{"a": {"b": {"weight": 0.5}}, "b": {"c": {"weight": 2}}}',
        WEIGHTED,
    ),
    "Cytoscape's bare list": (
        '[{"group": "edges", "data": {"id": "e", "source": "a", "target": "b"}},'
        '{"data": {"id": "a"}},'
        '{"data": {"source": "b", "target": "c"}}]',
        PATH,
    ),
    "graphology with an id attribute": (
        '{"nodes": [{"key": "a", "attributes": {"id": "b"}}, '
        '{"key": "b", "attributes": {"id": "x"}},'
        '{"key": "c"}], "edges": [{"source": "a", "target": "b"}, {"source": "b", "target": "c"}]}',
        PATH,
    ),
    "double colons between names": ("a::b::0.5\nb::c::2\n", WEIGHTED),
    "double colons in names": ("x::a x::b\nx::b x::c\n", {"x::a-x::b": 1, "x::b-x::c": 1}),
    "some weights": ("a,b,0.5\nb,c\nc,d,2\n", {"a-b": 0.5, "b-c": 1, "c-d": 2}),
    "few weights": ("a b\nb c 2\nc d\nd e\n", {"a-b": 1, "b-c": 2, "c-d": 1, "d-e": 1}),
    "some weights between numbers": ("1 2 0.5\n2 3\n3 4 2\n", {"1-2": 0.5, "2-3": 1, "3-4": 2}),
    "a first weight that is missing": ("Ann,Bob,NA\nCy,Di,3\nDi,Ed,2\n", None),
    "KONECT with counts and times": (
        "% asym positive\n% 2 3 3\n1 2 3 99\n2 3 1 100\n",
        {"1-2": 3, "2-3": 1},
    ),
    "KONECT without weights": ("% sym unweighted\n1 2 1 99\n1 2 1 100\n2 3 1 101\n", NUMBERED),
    "R's missing ids": ('"","a","b"\n"1","a","b"\n"2",NA,"b"\n"3","b","c"\n', PATH),
    "NULL among numbers": ("id,boss\n1,2\n2,3\n3,NULL\n", NUMBERED),
    "MySQL's missing ids": ("a\tb\nb\tc\nc\t\\N\n", PATH),
    "Namibia": ("ZA,NA\nBW,NA\nZA,BW\n", {"NA-ZA": 1, "BW-NA": 1, "BW-ZA": 1}),
    "Matrix Market's size in a comment": (
        "%%MatrixMarket matrix coordinate real symmetric\n% by me\n% 3 3 2\n2 1 1\n3 2 1\n",
        NUMBERED,
    ),
    "Neo4j with one id space": (
        ":END_ID(P),since:int,:START_ID(P),:TYPE\n2,2001,1,K\n3,2002,2,K\n",
        NUMBERED,
    ),
    "APOC": (
        '"_id","_labels","name","_start","_end","_type"\n"1",":P","x",,,\n,,,"1","2","K"\n,,,"2","3","K"\n',
        NUMBERED,
    ),
    "Pajek's relations": ('*Vertices 3\n*Arcs :1 "x"\n1 2\n*Edges\n2: 2 3\n', NUMBERED),
    "Pajek's cluster": ("*Network n\n*Vertices 3\n*Edges\n1 2\n2 3\n*Cluster c\n1\n3\n", NUMBERED),
    "R's table": ("x,y,Freq\na,b,0.5\na,c,0\nb,c,2\n", WEIGHTED),
    "counts": ("word1 word2 n\na b 0.5\nb c 2\n", WEIGHTED),
    "R's row names and numbers": ("from to\n1 1 2\n2 2 3\n3 3 2\n", NUMBERED),
    "R's row names and weights": ("from\tto\tweight\n3\ta\tb\t0.5\n7\tb\tc\t2\n", WEIGHTED),
    "R's row names and other words": ("payer payee\n1 a b\n2 b c\n", PATH),
    "floats for ids": ("1.000000,2.000000\n2.000000,3.000000\n", NUMBERED),
    "R's large ids": ("from,to\n1e+05,2\n2,100000\n", {"100000-2": 1}),
    "arXiv ids": (
        "0704.01 0704.02 3\n0704.02 0704.10 1\n",
        {"0704.01-0704.02": 3, "0704.02-0704.10": 1},
    ),
    "named triples": ("plant,relation,habitat\na,in,b\nc,on,b\n", PATH),
    "N-Triples with nothing in common": (
        '<a> <p> <b> .\n<c> <q> "d e" .\n',
        {"<a>-<b>": 1, "<c>-d e": 1},
    ),
    "a relation that is a node": (
        "a\tknows\tb\nb\tknows\tc\nc\tlikes\ta\ns\tabout\tknows\n",
        {**PATH, "a-c": 1, "knows-s": 1},
    ),
    "an id, a name and a manager": ("id,name,manager_id\n1,Ann,2\n2,Bob,3\n3,Cy,\n", NUMBERED),
    "ends far to the right": (
        "kind,note,x_name,x_type,y_name,y_type\nk,n,a,gene,b,drug\nk,m,b,drug,c,gene\n",
        PATH,
    ),
    "ends with their groups": (
        "a,b,x,y\nb,c,y,x\nc,d,x,x\nd,e,x,y\n",
        {**PATH, "c-d": 1, "d-e": 1},
    ),
    "a header over codes": ("Zug,Ziel\nn1,n2\nn2,n3\n", {"n1-n2": 1, "n2-n3": 1}),
    "a header with one known word": ("Employee,Works with\na,b\nb,c\n", PATH),
    "arrows between full names": ("A x -> B y\nB y -> C z\n", {"A x-B y": 1, "B y-C z": 1}),
    "a lone comment mark between edges": ("a b\nb c\na b\n#\nb a\n", PATH),
    "two edges with weights of one": ("0 1 1\n1 2 1\n", {"0-1": 1, "1-2": 1}),
    "Pathway Commons": ("PARTICIPANT_A\tINTERACTION_TYPE\tPARTICIPANT_B\na\tx\tb\nb\ty\tc\n", PATH),
    "a doer and the done to": ("Trustor,Trustee\na,b\nb,c\n", PATH),
    "home and away": ("home,away\na,b\nb,c\n", PATH),
    "titles as nodes": (
        "On the use of graphs,Life of the ant\nLife of the ant,Art of the deal\n",
        None,
    ),
}


@pytest.mark.parametrize("case", SURE)
def test_what_has_one_reading_is_read_with_no_fuss(case, upload, edges_of):
    text, expected = SURE[case]
    graph = dw.read_graph(upload(text))
    assert not graph.report.doubts
    if expected:
        assert edges_of(graph) == expected
    else:
        assert graph.edge_count == text.count("\n")


RING = lines(zip(PEOPLE[2:], PEOPLE[3:] + PEOPLE[2:3], strict=True))
# The text, the keyword that the doubt names, and the number of edges under each of its answers
DOUBTED = {
    "a first edge apart": ("Ann,Bob\n" + RING, "header", [14, 15]),
    "a header in a short list": ("Hunter,Hunted\nfox,hen\nfox,hare\nhawk,hen\n", "header", [4, 3]),
    "ratings with times": (lines(ratings(), "\t"), "two_mode", [len(ratings()), None]),
    "ratings": (lines(ratings(timed=False)), "two_mode", [len(ratings()), None]),
    "a few ratings": ("1,1,4\n1,2,5\n2,1,3\n3,2,4\n", "two_mode", [4, 2]),
    "purchases": (lines(row[:2] for row in ratings()), "two_mode", [None, len(ratings())]),
    "ids of unknown things": ("user_id,widget_id\n1,1\n1,2\n2,1\n", "two_mode", [3, 1]),
    "two roles": ("student_id,teacher_id\n1,1\n1,2\n2,1\n", "two_mode", [3, 1]),
    "two known roles": ("buyer,seller\n1,1\n1,2\n2,1\n", "two_mode", [3, 1]),
    "two roles that never pair 7 with 7": (
        "lender_id,borrower_id\n" + lines(nx.complete_graph(5, nx.DiGraph).edges),
        "two_mode",
        [10, 20],
    ),
    "a name on both sides": ("owner,company\nAnn,Acme\nAcme,Ann\n", "two_mode", [2, 1]),
    "a hub of nones": ("a,b\nb,none\nc,none\nc,a\n", "spelling", [2, 4]),
    "whole weights with a zero": ("a b 3\nb c 0\nc d 1\n", "weight_column", [2, 3]),
    "pairs that are no edges": ("from,to,linked\na,b,1\na,c,0\nb,c,1\n", "weight_column", [3, 2]),
    "a hub of missing values": ("a,b\nb,NULL\nc,NULL\nc,a\n", "spelling", [2, 4]),
    "a node that may be missing": ("a,b\nb,NA\n", "spelling", [2, 1]),
    "ids in two spellings": ("Ann,Bob\nann,Bob\nann,Cy\n", "spelling", [3, 2]),
    "numbered triples": (
        "01\t_a\t02\n02\t_b\t03\n03\t_a\t01\n03\t_a\t04\n",
        "target_column",
        [4, 3],
    ),
    "a third person": ("a,b,c\nb,c,a\nc,d,b\nd,a,d\ne,a,e\n", "target_column", [5, 3]),
    "a time series": ("day,sales\n2024-01-01,5\n2024-01-02,7\n2024-01-03,5\n", "format", [3]),
    "many lone cells": ("a 2\nb\nc\nb 1\nc\n", "format", [2, 2]),
    "a hub of question marks": ("a,b\nb,?\nc,?\nc,a\n", "spelling", [2, 4]),
    "a list of things to do": ("buy milk\ncall mum\nfix bike\npay rent\n", "format", [4]),
    "neighbours in one cell": ('a,"b;c"\nb,"a;d"\nc,a\nd,"b;c"\n', "format", [4]),
}


@pytest.mark.parametrize("case", DOUBTED)
def test_a_likelier_reading_comes_with_a_doubt_that_any_answer_ends(case):
    text, keyword, counts = DOUBTED[case]
    with pytest.warns(dw.ReadingWarning, match=f"{keyword}="):
        graph = dw.read_graph(text)
    (doubt,) = graph.report.doubts
    assert doubt in str(graph.report)
    assert doubt.hint.keyword == keyword
    assert dw.read_graph(text, **{keyword: doubt.hint.values[0]}).digest == graph.digest
    for value, edges in zip(doubt.hint.values, counts, strict=True):
        if edges:
            answered = dw.read_graph(text, **{keyword: value})
            assert answered.edge_count == edges
            assert keyword not in [d.hint.keyword for d in answered.report.doubts]


# The text, the answers to its questions in turn, and the edges then
ASKED = {
    "triples with nothing in common": (
        "a,in,b\nc,on,b\n",
        {"source_column": "column 1", "target_column": "column 3"},
        PATH,
    ),
    "numbered triples with nothing in common": (
        "1 r 2\n3 r 2\n5 s 6\n",
        {"source_column": "column 1", "target_column": "column 3"},
        {**NUMBERED, "5-6": 1},
    ),
    "three ids": (
        "order_id,customer_id,product_id\n1,7,8\n2,7,9\n",
        {"source_column": "customer_id", "target_column": "product_id"},
        {"7-8": 1, "7-9": 1},
    ),
    "a weight or a neighbour": (
        "1 2 3\n2 3\n3 4 2\n4 1\n",
        {"format": "edges"},
        {"1-2": 3, "2-3": 1, "3-4": 2, "1-4": 1},
    ),
    "walks of one length": ("1 2 3 2 1\n2 3 2 1 2\n3 2 1 2 3\n", {"format": "sequences"}, NUMBERED),
    "baskets": ("a,b,c\na,b\nb,c,b,a\n", {"format": "sequences"}, PATH),
    "ids numbered by type": (
        "x_id,x_type,y_id,y_type\n1,gene,1,drug\n",
        {"two_mode": True},
        {"left:1-right:1": 1},
    ),
    "another delimiter": ("a>b\nb>c\n", {"delimiter": ">"}, PATH),
}


@pytest.mark.parametrize("case", ASKED)
def test_an_open_question_is_asked_with_a_preview(case, edges_of):
    text, answers, expected = ASKED[case]
    told = {}
    for keyword, value in answers.items():
        with pytest.raises(dw.InputError, match=f"{keyword}=") as caught:
            dw.read_graph(text, **told)
        error = caught.value
        assert f"{keyword}=" not in error.message
        assert value in error.hint.values or keyword == "delimiter"
        assert error.preview[1][-1] in text
        told[error.hint.keyword] = value
    assert edges_of(dw.read_graph(text, **told)) == expected


REFUSED = {
    "Call Bob about the van, and pay him.\nThe rent is due, so move the money.\n": "prose",
    "# Minutes\n\n- We agreed to ship in May\n- Ann is to plan it\n- Next call\n": "prose",
    "Wir sehen uns am Montag.\nDas Budget ist noch offen.\nBitte bald lesen.\n": "prose|format",
    "alpha beta gamma delta\nepsilon zeta eta\ntheta iota kappa lambda mu\n": "format",
    '{"server": {"port": 80}, "limits": {"size": 5}}\n': "links",
    "userId,movieId\n": "only a header",
    "Employee;Manager\n": "only a header",
    "node1\tnode2\tscore\n": "only a header",
    "who,whom\n": "only a header",
    "a,b\nb,c\n\0\0": "NUL",
    "% a comment\n3 2\n2\n1 3\n2\n": "METIS",
    "3 2 011\n5 2 1\n6 1 1 3 2\n7 2 2\n": "METIS",
    "3 3\n2 3\n1 3\n1 2\n": "METIS",
    "5 2\n2\n1 3\n2\n\n\n": "METIS",
    "1 2 1 2\n2 3 2 3\n": "edge_index",
    "0 1 2\n1 2 3\n": "edge_index",
    "0,0,1,1\n2,3,4,5\n": "edge_index",
    "[[0, 1, 2, 3], [1, 2, 3, 0]]\n": "edge_index",
    "a Alice\nb Bob\nc Carol\n#\na b\nb c\n": "TGF",
    "1\t10\n2\t20\n#\n1\t2\n": "TGF",
    "#a\nb 1\nc 2\n#b\nc 3\n": "LGL",
    "Dear Sam,\nThanks for the call, it was useful.\nBest,\nJo\n": "prose",
    ",0,1,2,3\n0,1,2,1,2\n1,2,3,2,3\n": "edge_index",
    "u1,x,y,z\nu2,p\nu3,q,r\n": "format='edges' or 'adjacency_list'",
    '[{"payer": "a", "payee": "b"}]\n': "source_column='payer' or 'payee'",
    "# x\ny\nz\n# y\nz\n": "LGL",
    "1 First node\n2 Second node\n#\n1 2 An edge\n": "TGF",
    "1\n2\n3\n#\n1 2\n2 3\n": "TGF",
    'strict digraph "a b"\n{\ngraph [rankdir=LR];\na -> b\n}\n': "DOT",
    "dl\nn = 3\nformat = fullmatrix\ndata:\n0 1 0\n1 0 1\n0 1 0\n": "UCINET",
    "# made by networkx\n0 1\n1 {'weight': 2}\n1 0\n": "multiline",
    "@prefix x: <http://example.org/> .\nx:a x:knows x:b .\n": "Turtle",
    "shared name,interaction,EdgeBetweenness\nA (interacts with) B,interacts with,2\n": "Cytoscape",
    "5.1,3.5,1.4,0.2,setosa\n4.9,3.0,1.4,0.2,setosa\n6.3,3.3,6.0,2.5,virginica\n": "amounts",
}


@pytest.mark.parametrize("text", REFUSED)
def test_what_is_no_graph_is_refused_by_name(text):
    with pytest.raises(dw.InputError, match=REFUSED[text]):
        dw.read_graph(text)


@pytest.mark.parametrize(
    ("header", "sides"),
    {
        "userId,movieId": ("user", "movie"),
        "customer_id,product_id": ("customer", "product"),
        "Gene,Disease": ("gene", "disease"),
        "UserID,ISBN": ("user", "isbn"),
        "authorid,paperid": ("author", "paper"),
        ":START_ID(Cook),:END_ID(Dish)": ("Cook", "Dish"),
        "follower,followee": (),
        "employee_id,manager_id": (),
        "user_id,friend_id": (),
        "mentor_id,mentee_id": (),
        "emp_id,mgr_id": (),
        "staff_id,supervisor_id": (),
        "course_id,prerequisite_id": (),
        "user_id,target_id": (),
        "manager_id,project_id": ("manager", "project"),
        "product_id,related_product_id": (),
        "citing_paper_id,cited_paper_id": (),
        "page_id,parent_id": (),
        "source_id,target_id": (),
        "user1,user2": (),
    }.items(),
)
def test_a_header_that_names_two_kinds_makes_two_sides(header, sides):
    graph = dw.read_graph(f"{header}\n1,1\n1,2\n2,3\n")
    assert (graph.side_names, graph.report.doubts) == (sides, ())
    assert (len(graph), graph.edge_count) == ((5, 3) if sides else (3, 2))


def test_a_two_mode_graph_keeps_the_users_own_ids():
    graph = dw.read_graph("userId,movieId\n7,7\n8,7\n8,9\n")
    assert graph.nodes == ("user:7", "user:8", "movie:7", "movie:9")
    assert graph.own_ids == ("7", "8", "7", "9")
    assert graph.sides == ("user", "user", "movie", "movie")
    assert graph.rows([8, "movie:7", "9"]).tolist() == [1, 2, 3]
    with pytest.raises(dw.InputError, match="'user:7' or 'movie:7'"):
        graph.row(7)
    assert "two-mode: 2 'user' and 2 'movie'" in str(graph.report)
    assert dw.read_graph("userId,movieId\n7,7\n8,7\n8,9\n", two_mode=False).nodes == ("7", "8", "9")
    assert dw.read_graph("a,x\nb,x\n", two_mode=True).nodes == ("a", "b", "x")


def test_formats_declare_two_sides():
    rows = '[{"userId": 1, "movieId": 1}, {"userId": 2, "movieId": 1}]\n'
    assert len(dw.read_graph(rows, source_column="userId", target_column="movieId")) == 3
    assert len(dw.read_graph("Who,,What\nuserId,movieId,rating\n1,1,4\n2,1,5\n")) == 3
    women = nx.davis_southern_women_graph()
    assert dw.from_networkx(women).sides == ("left",) * 18 + ("right",) * 14
    assert dw.read_graph("*Vertices 3 1\n*Edges\n1 2\n1 3\n").sides == ("left", "right", "right")
    assert len(dw.read_graph("% bip unweighted\n1 1\n2 1\n2 2\n", two_mode=False)) == 2
    assert len(dw.read_graph("0 1 0\n1 0 1\n0 1 0\n", two_mode=True)) == 6


def test_json_asks_whether_two_roles_share_a_numbering():
    rows = '[{"doctor": 1, "patient": 1}, {"doctor": 2, "patient": 1}]\n'
    ends = {"source_column": "doctor", "target_column": "patient"}
    with pytest.raises(dw.InputError, match="two_mode="):
        dw.read_graph(rows, **ends)
    assert [len(dw.read_graph(rows, two_mode=told, **ends)) for told in (True, False)] == [3, 2]


def test_a_sif_header_that_names_nodes_is_no_edge(upload, edges_of):
    file = upload("regulator\teffect\tgene\na\tup\tb\nb\tdown\tc\n", "g.sif")
    assert edges_of(dw.read_graph(file)) == PATH


def test_a_small_sheet_with_a_stray_id_is_joined_by_id(classes_of):
    sheet = pd.DataFrame({"who": ["c", "a", "stray"], "class": ["z", "x", "y"]})
    graph = dw.from_adjacency(1 - np.eye(3), ["a", "b", "c"], sheet)
    assert classes_of(graph) == {"a": "x", "c": "z"}


def test_objects_in_memory(edges_of):
    pairs = [(1, 2), (2, 3)]
    for source in (
        pairs,
        iter(pairs),
        set(pairs),
        np.array(pairs),
        np.array(pairs, float),
        nx.Graph(pairs).edges,
    ):
        graph = dw.read_graph(source)
        assert (edges_of(graph), graph.report.doubts) == (NUMBERED, ())
    assert edges_of(dw.read_graph(np.array([[1, 2, 1, 2], [2, 3, 2, 3]]))) == NUMBERED
    triples = [("a", "b", 0.5), ("b", "c", 2)]
    for source in (triples, np.array(triples, object), pd.DataFrame(triples)):
        assert edges_of(dw.read_graph(source)) == WEIGHTED
    assert (
        dw.read_graph([("Ann", "Bob")] + [line.split(",") for line in RING.split()]).edge_count
        == 15
    )
    walks = [["a", "b", "c"], ["c", "b"]]
    for told in ({}, {"format": "sequences"}):
        assert dw.read_graph(walks, **told).sequences.tolist() == [0, 1, 2, -1, 2, 1, -1]
    for wrong in ([1, 2], ["ab", "cd"], [], {"a": "b"}, 3, nx.Graph(pairs), np.arange(3)):
        with pytest.raises(dw.InputError):
            dw.read_graph(wrong)


def test_a_directed_graph_reports_its_dead_ends():
    assert "2 nodes are dead ends (50%)" in str(
        dw.read_graph("a,b\nb,c\nb,d\n", directed=True).report
    )
    assert "dead end" not in str(dw.read_graph("a,b\nb,c\nb,d\n").report)
    assert "dead end" not in str(dw.read_graph("a,b\nb,a\nc,c\n", directed=True).report)
