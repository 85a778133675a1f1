"""Recognising a file's format, and handing it to that format's reader."""

import re
from dataclasses import replace

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.formats import arrays, markup, node_link, numbered
from deepwalk_viz.io.formats.tables import read_table
from deepwalk_viz.io.listing import Listing
from deepwalk_viz.io.options import FORMATS, Options
from deepwalk_viz.io.parts import Part
from deepwalk_viz.io.table.delimited import split_text
from deepwalk_viz.io.table.rows import Rows
from deepwalk_viz.io.unpack import decode, is_numpy, parsing

_TEXT_READERS = {
    "matrix_market": numbered.read_matrix_market,
    "pajek": numbered.read_pajek,
    "gml": markup.read_gml,
    "graphml": markup.read_graphml,
    "gexf": markup.read_gexf,
    "json": node_link.read_json,
}
# How each format begins, after any comments. Names are not trusted: files are often misnamed.
_OPENINGS = {
    "matrix_market": r"\A\s*%+\s*MatrixMarket",
    "graphml": r"\A\s*<[\s\S]*<(\w+:)?graphml[\s>]|\A\s*<graphml",
    "gexf": r"\A\s*<[\s\S]*<(\w+:)?gexf[\s>]|\A\s*<gexf",
    "pajek": r"^[ \t]*\*vertices\s+\d",
    "gml": r"^[ \t]*graph\s*\[|\Acreator .*\bgraph\s*\[",
    "json": r'\A((//|```).*\n)*\s*(\{\s*["}]|\[\s*[\[{\]]|[\[{]\s*\Z)',
}
_UNSUPPORTED = {
    "a web page, not the data: download the raw file": r"\A\s*<(!doctype html|html)",
    "XML, but neither GraphML nor GEXF: save it as one of them": r"\A\s*<(\?xml|!doctype|graph )",
    "a Git LFS pointer, not the data: download the raw file": r"\Aversion https://git-lfs",
    "a PDF: save the table as CSV or Excel": r"\A%PDF-",
    "in DOT format: save it as GraphML or CSV": r"^\s*(strict )?(di)?graph\b[^\n,]*\s*\{",
    "in UCINET's DL format: save it as Pajek or CSV": r"\A\s*dl[\s,]+n[rm]?\s*=",
    "in GDF format: save it as GraphML or CSV": r"\Anodedef>",
    "in DIMACS format: save it as an edge list": r"^p (edge|sp|col) \d+ \d+",
}
_NODE_AND_COLON = re.compile(r"(?m)^([^\s:,;]+) ?:(?=\s|$)")  # Ann: Bob, Cy
_TUPLE = re.compile(r"(?m)^\(([^(),\n]+,[^()\n]+)\),?\r?$")  # (1, 2)
_SUFFIXES = {".adjlist": "adjacency_list", ".sif": "sif"}


def list_part(part: Part, options: Options) -> Listing:
    content, format = part.content, options.format
    if isinstance(content, Rows):
        return read_table(content, options)
    if format == "mat" or (not format and content[:6] == b"MATLAB" and b"\0" in content[:200]):
        with parsing(FORMATS["mat"]):
            return arrays.read_mat(content, options)
    if format == "npz" or (not format and is_numpy(content)):
        with parsing(FORMATS["npz"]):
            return arrays.read_npz(content, options)
    text, encoding = decode(content, options.encoding)
    listing = _list_text(text, part.name, options)
    if re.match("(?i)utf|ascii", encoding):
        return listing
    note = f"The text was read as {encoding}. If letters look wrong, name its encoding."
    return replace(listing, report=replace(listing.report.noting(note), encoding=encoding))


def _list_text(text: str, name: str, options: Options) -> Listing:
    head = text[:20_000].replace("\r", "\n")
    format = options.format or recognise(head)
    if format in _TEXT_READERS:
        with parsing(FORMATS[format]):
            return _TEXT_READERS[format](text, options)
    if not format and (kind := recognise(head, _UNSUPPORTED)):
        raise InputError(f"It is {kind}.")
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
    format = format or _SUFFIXES.get(name[name.rfind(".") :].lower())
    rows = split_text(text, options.delimiter)
    if not format and numbered.has_size_line(rows):
        with parsing(FORMATS["matrix_market"]):
            return numbered.read_matrix_market(text, options)
    if not format and numbered.is_metis(rows):
        raise InputError("It is in METIS format: save it as an edge list.")
    return read_table(rows, replace(options, format=format))


def recognise(head: str, patterns: dict[str, str] = _OPENINGS) -> str | None:
    flags = re.IGNORECASE | re.MULTILINE
    return next((key for key, pattern in patterns.items() if re.search(pattern, head, flags)), None)
