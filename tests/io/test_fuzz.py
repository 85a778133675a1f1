"""Any input gives a graph or an InputError. FUZZ_ROUNDS=20000 makes a long search of it."""

import contextlib
import os
import random
import re
from pathlib import Path

import pytest

import deepwalk_viz as dw

FILES = sorted(Path(__file__).with_name("reader_cases").glob("*/*"))
SEEDS = [path.read_bytes()[:400] for path in FILES] + [
    b'graph [ node [ id 1 label "a" c 1 ] node [ id 2 ] edge [ source 1 target 2 w 2 ] ]',
    b'<gexf><graph><node id="a"/><edge source="a" target="b" weight="2"/></graph></gexf>',
    b",a,b,c\na,0,1,0\nb,1,0,2\nc,0,2,0\n",
    b"id,name,class,age\n1,Ann,x;y,30\n2,Bob,y,4.5\na,Cy,x,\n",
    b"*Vertices 3 1\n1 a\n*Matrix\n1 1\n*Arcslist\n1 2 3\n",
]
PIECES = [
    *b'0 1 -1 1e9 99999999999999999999 0.5 NA " , ; [ ] { } # * : \xff \xc2\xb2'.split(),
    b"\n",
    b" ",
    b"",
]
OPTIONS = [{}] * 8 + [{"two_mode": True}, {"header": True}, {"spelling": "ids"}, {"directed": True}]
OPTIONS += [{"format": name} for name in ("matrix", "sequences", "sif", "edges")]


def mutated(chance):
    parts = re.split(rb"(\W)", chance.choice(SEEDS))
    for _ in range(chance.randrange(4)):
        at = chance.randrange(len(parts))
        parts[at : at + chance.choice([0, 1, 1, 5, 200])] = [
            chance.choice(chance.choice([PIECES, parts]))
        ]
    return b"".join(parts)


@pytest.mark.filterwarnings("ignore::deepwalk_viz.errors.ReadingWarning")
def test_damaged_files(upload):
    read = 0
    for seed in range(rounds := int(os.environ.get("FUZZ_ROUNDS", 300))):
        chance = random.Random(seed)
        source, other = upload(mutated(chance)), upload(mutated(chance))
        with contextlib.suppress(dw.InputError):
            graph = dw.read_graph(source, **chance.choice(OPTIONS))
            report, read = graph.report, read + 1
            assert graph.edge_count > 0 and len(set(graph.nodes)) == len(graph), seed
            assert report.rows == report.kept + report.merged + sum(t.rows for t in report.dropped)
            str((dw.add_edges(graph, other) if seed % 2 else dw.read_graph(source, other)).report)
    assert read > rounds / 4
