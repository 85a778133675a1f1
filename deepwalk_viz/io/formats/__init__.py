"""Formats that declare themselves. Whatever declares none is read as a table."""

import re
from dataclasses import replace

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.build import Records
from deepwalk_viz.io.formats import markup, node_link, numbered
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, format_hint
from deepwalk_viz.io.table.cells import Table, table_from_text
from deepwalk_viz.io.table.layout import read_table
from deepwalk_viz.io.unpack import Member, decode, is_numpy, parsing

_TEXT_READERS = {"gml": markup.read_gml, "graphml": markup.read_graphml, "gexf": markup.read_gexf}
_TEXT_READERS |= {"matrix_market": numbered.read_matrix_market, "pajek": numbered.read_pajek}
_TEXT_READERS |= {"json": node_link.read_json}
# How each format begins, after any comments. This outranks a suffix: files are often misnamed.
_OPENINGS = {
    "matrix_market": r"\A\s*%+\s*MatrixMarket",
    "graphml": r"\A\s*<[\s\S]*<(\w+:)?graphml[\s>]|\A\s*<graphml",
    "gexf": r"\A\s*<[\s\S]*<(\w+:)?gexf[\s>]|\A\s*<gexf",
    "pajek": r"^[ \t]*\*vertices\s+\d",
    "gml": r"\A[^{]*^[ \t]*graph\s*\[|\Acreator .*\bgraph\s*\[",
    "json": r'\A((//|```).*\n)*\s*(\{\s*["}]|\[\s*[\[{\]]|[\[{]\s*\Z)',
}
_NO_DATA = {
    "a web page, not the data. Download the raw file": r"\A\s*<(!doctype html|html)",
    "a Git LFS pointer, not the data. Download the raw file": r"\Aversion https://git-lfs",
}
# Rare formats, which would be misread as tables. The suffix is looked at as a first line.
_REFUSED = {
    "XML, but neither GraphML nor GEXF": r"\A.*\n\s*<(\?xml|!doctype|graph )",
    "a PDF or RTF document": r"^(%PDF-|\{\\rtf)",
    "DOT": r"\A(dot|gv)$|^[ \t]*(strict )?(di)?graph\b[^\n,{]*\s*\{",
    "UCINET's DL": r"\Adl$|\A.*\s*^dl[\s,]+(n[rmc]?\s*=|n \d|format)",
    "Mermaid": r"^(graph|flowchart) (TD|TB|LR|RL|BT)\b",
    "VNA": r"^\*(node|tie) data",
    "GDF": r"^nodedef>",
    "DIMACS": r"^p (edge|sp|col|max|min|tw) \d+ \d+",
    "RDF Turtle": r"\Attl$|^@?prefix \w*: <",
    "LGL": r"\Algl$|\A.*\n(?=# ?\S+\n)(?=[\s\S]*^([^#\s]+)( [\d.]+)?\n[\s\S]*^# ?\1$)",
    "networkx's multiline adjacency list": r"^[^\s,]+[ \t,]\d+\n[^\s,]+[ \t,]\{.*\}$",
    "TGF": r"\Atgf$|\A.*\n(?=([^#\n].*\n)+# *\n(\S+)[ \t]+(\S+))"  # an edge below a lone "#",
    r"(?=([^#\n].*\n)*\2\s)(?=([^#\n].*\n)*\3\s)"  # whose ends begin lines above it,
    r"(?!([^#\n].*\n)*(\S+)([ \t].*)?\n([^#\n].*\n)*\7\s)",  # where no two lines begin alike
}
_CONVERT = "Save it as GraphML, or as a CSV file of edges"
_SUFFIXES = {"adjlist": "adjacency_list", "sif": "sif", "ncol": "edges"}
_MATLAB = rb"(?s)MATLAB.{,200}\0|[\0-\x34]\0\0\0.{8}[\0\1]\0\0\0[\2-\x40]\0\0\0[A-Za-z]"  # 5, or 4
_NODE_AND_COLON = re.compile(r"(?m)^([^\s:,;]+) ?:(?=\s|$)")  # Ann: Bob, Cy
_TUPLE = re.compile(r"(?m)^\(([^(),\n]+,[^()\n]+)\),?$")  # (1, 2)
_ARROW = " (--?>?|–|→) "  # Ann Lee -> Bob Roy


def read_member(member: Member, options: Options) -> Records:
    content, format = member.content, options.format
    if isinstance(content, Table):
        return read_table(content, options)
    format = format or ("mat" if re.match(_MATLAB, content) else "npz" if is_numpy(content) else "")
    if format in ("mat", "npz"):
        with parsing(GRAPH_FORMATS[format]):
            return (numbered.read_mat if format == "mat" else numbered.read_npz)(content, options)
    text, encoding = decode(content, options.encoding)
    records = _read_text(text, member.base.lower(), options)
    if re.match("(?i)utf|ascii", encoding):
        return records
    note = f"The text was read as {encoding}. If letters look wrong, name its encoding."
    return replace(records, report=replace(records.report.noting(note), encoding=encoding))


def declared_format(text: str, openings: dict[str, str] = _OPENINGS) -> str | None:
    head = text[:20_000]
    return next((key for key in openings if re.search(f"(?im){openings[key]}", head)), None)


def _read_text(text: str, name: str, options: Options) -> Records:
    head, suffix = text[:5_000], name.rpartition(".")[2] if "." in name else "?"
    format = options.format or declared_format(text)
    if format in _TEXT_READERS:
        with parsing(GRAPH_FORMATS[format]):
            return _TEXT_READERS[format](text, options)
    if not format and (kind := declared_format(head, _NO_DATA)):
        raise InputError(f"It is {kind}.")
    if not format and (kind := declared_format(f"{suffix}\n{head}", _REFUSED)):
        raise InputError(f"Its format is {kind}, which cannot be read. {_CONVERT}.")
    lines = [line for line in head.split("\n")[:50] if line.strip() and line[0] != "#"] or [""]
    if format in (None, "edges") and node_link.EDGE_WITH_DICT.fullmatch(lines[0][:500]):
        with parsing("a networkx edge list"):
            return node_link.read_edges_with_dicts(text, options)
    if format in (None, "adjacency_list") and all(map(_NODE_AND_COLON.match, lines)):
        delimiter = "," if "," in head else " "
        text, format = _NODE_AND_COLON.sub(rf"\1{delimiter}", text), "adjacency_list"
        options = replace(options, delimiter=delimiter)
    elif all(map(_TUPLE.fullmatch, lines)):
        text = _TUPLE.sub(r"\1", text)
    elif all(re.fullmatch(rf"[^\d,;|\t]+{_ARROW}[^\d,;|\t]+", line) for line in lines):
        text = re.sub(_ARROW, "\t", text)
    table = table_from_text(text, options.delimiter)
    if not format and numbered.is_metis(table, suffix in ("graph", "metis")):
        message = f"It is in METIS format. {_CONVERT}, or say that it is a list of edges."
        raise table.question(message, format_hint("edges"))
    return read_table(table, replace(options, format=format or _SUFFIXES.get(suffix)))
