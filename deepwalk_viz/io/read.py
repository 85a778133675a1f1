"""From a user's files to a graph: finding the format, and handing over to its reader."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from io import BytesIO
from typing import Any

import pandas as pd

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io import archive, arrays, markup, node_link, numbered
from deepwalk_viz.io.classes import label_by_attribute, with_names
from deepwalk_viz.io.delimited import DELIMITERS, split_text
from deepwalk_viz.io.label_files import find_join, join_labels
from deepwalk_viz.io.listing import Listing, build_graph
from deepwalk_viz.io.options import FORMATS, LABEL_FORMATS, Options
from deepwalk_viz.io.parts import Part, graph_part, label_parts, open_parts
from deepwalk_viz.io.records import attribute_table
from deepwalk_viz.io.rows import Rows, rows_from_frame, rows_from_lists
from deepwalk_viz.io.sources import decode, is_numpy, name_of, naming, parsing
from deepwalk_viz.io.tables import read_table
from deepwalk_viz.params import one_of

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
    "json": r'\A\s*(\{\s*["}]|\[\s*[\[{\]]|[\[{]\s*\Z)',
}
_UNSUPPORTED = {
    "a web page, not the data: download the raw file": r"\A\s*<(!doctype html|html)",
    "XML, but neither GraphML nor GEXF: save it as one of them": r"\A\s*<(\?xml|!doctype|graph )",
    "a Git LFS pointer, not the data: download the raw file": r"\Aversion https://git-lfs",
    "a PDF: save the table as CSV or Excel": r"\A%PDF-",
    "in Graphviz's DOT language: save it as GraphML or CSV": r"^\s*(strict )?(di)?graph\b[^\n,]*\s*\{",
    "in UCINET's DL format: save it as Pajek or CSV": r"\A\s*dl[\s,]+n[rm]?\s*=",
    "in GDF format: save it as GraphML or CSV": r"\Anodedef>",
    "in DIMACS format: save it as an edge list": r"^p (edge|sp|col) \d+ \d+",
}
_SUFFIXES = {".adjlist": "adjacency_list", ".sif": "sif"}


def read_graph(
    source: Any,
    labels: Any = None,
    *,
    label_column: str | bool | None = None,
    directed: bool = False,
    format: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | bool | None = None,
    member: str | None = None,
    label_format: str | None = None,
) -> Graph:
    """Read a graph, and its nodes' classes from `labels` or from an attribute.

    `source` and `labels` are each a path, an open file, a DataFrame or text of several lines.
    The keywords overrule what would be worked out; False for `weight_column` or `label_column`
    means none. `graph.report` says how the input was understood and what became of every row.

    >>> read_graph("from,to\\nAnn,Bob\\nBob,007\\n").nodes
    ('Ann', 'Bob', '007')
    """
    if format is not None:
        one_of("format", format, FORMATS)
    if label_format is not None:
        one_of("label_format", label_format, LABEL_FORMATS)
    delimiter = "\t" if delimiter == r"\t" else delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"delimiter must be one character, such as ';', not {delimiter!r}.")
    options = Options(
        format, header, delimiter, encoding, source_column, target_column, weight_column, member
    )
    name = name_of(source)
    with naming(name):
        parts = open_parts(_with_index(source) if _is_square(source) else source)
        part = graph_part(parts, member)
        graph = _read_part(part, options, directed)
        others = [other for other in parts if other is not part]
        report = replace(graph.report, source=f"{part.name} in {name}" if others else name)
        if others:
            report = report.noting(f"It also holds {', '.join(o.name for o in others[:12])}.")
        graph = replace(graph, title=name, report=report)
        if labels is None:
            graph = _own_labels(graph, others, label_column, label_format)
    if labels is not None:
        with naming(name_of(labels)):
            graph = _join_file(graph, labels, label_column, label_format, encoding)
    told = asdict(options) | {
        "labels": None if labels is None else _reference(labels),
        "source": _reference(source),
        "label_column": label_column,
        "label_format": label_format,
        "directed": directed or None,
    }
    given = tuple((key, value) for key, value in told.items() if value is not None)
    return replace(graph, report=replace(graph.report, options=given))


def _reference(source: Any) -> str:
    """The file's name, without the folders that would tell a run's readers about its author."""
    return name_of(source)


def _is_square(source: Any) -> bool:
    return (
        isinstance(source, pd.DataFrame) and len(source) > 3 and source.index.equals(source.columns)
    )


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(frame.index.map(str))


def _read_part(part: Part, options: Options, directed: bool) -> Graph:
    if isinstance(part.content, bytes) and archive.holds_run(part.content):
        return archive.load_run(BytesIO(part.content)).graph
    graph = build_graph(_list_part(part, options), directed)
    return graph if graph.attributes is None else with_names(graph, graph.attributes)


def _list_part(part: Part, options: Options) -> Listing:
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
    note = f"The text was read as {encoding}. If letters look wrong, save it as UTF-8."
    return replace(listing, report=listing.report.noting(note))


def _list_text(text: str, name: str, options: Options) -> Listing:
    head = text[:20_000].replace("\r", "\n")
    format = options.format or _recognise(head, _OPENINGS)
    if format in _TEXT_READERS:
        with parsing(FORMATS[format]):
            return _TEXT_READERS[format](text, options)
    if not format and (kind := _recognise(head, _UNSUPPORTED)):
        raise InputError(f"It is {kind}.")
    lines = [line for line in head.split("\n")[:50] if line.strip() and line[0] != "#"]
    if lines and format in (None, "edges") and node_link.EDGE_WITH_DICT.fullmatch(lines[0][:500]):
        with parsing("a networkx edge list"):
            return node_link.read_edges_with_dicts(text, options)
    if (
        lines
        and format in (None, "adjacency_list")
        and all(re.match(r"[^\s:,;]+ ?:(\s|$)", line) for line in lines)
    ):  # "Ann: Bob, Cy"
        delimiter = "," if "," in head else " "
        text, format = re.sub(r"(?m)^([^\s:]+) ?:", rf"\1{delimiter}", text), "adjacency_list"
        options = replace(options, delimiter=delimiter)
    format = format or _SUFFIXES.get(name[name.rfind(".") :].lower())
    rows = split_text(text, options.delimiter)
    if not format and numbered.has_size_line(rows):
        with parsing(FORMATS["matrix_market"]):
            return numbered.read_matrix_market(text, options)
    return read_table(rows, replace(options, format=format))


def _recognise(head: str, patterns: dict[str, str]) -> str | None:
    flags = re.IGNORECASE | re.MULTILINE
    return next((key for key, pattern in patterns.items() if re.search(pattern, head, flags)), None)


def _own_labels(
    graph: Graph, others: list[Part], column: str | bool | None, layout: str | None
) -> Graph:
    """Classes from a table packed with the graph, or else from the graph's own attributes."""
    for part in label_parts(others)[:5]:
        with suppress(InputError):  # nobody asked for this part, and it may be anything
            joined = join_labels(graph, _label_rows(graph, part), part.name, column, layout)
            if joined.labels:
                return joined
            graph = joined
    return label_by_attribute(graph, column)


def _join_file(
    graph: Graph, source: Any, column: str | bool | None, layout: str | None, encoding: str | None
) -> Graph:
    name = name_of(source)
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["id", "class"], dtype=object)
    elif isinstance(source, pd.DataFrame) and not any(source.index.names):
        if source.shape[1] == 1 or not find_join(graph, rows_from_frame(source)).found:
            source = _with_index(source)
    parts = open_parts(source)
    *earlier, last = label_parts(parts) or parts
    for part in earlier:
        with suppress(InputError):
            joined = join_labels(graph, _label_rows(graph, part, encoding), name, column, layout)
            if joined.labels:
                return joined
    return join_labels(graph, _label_rows(graph, last, encoding), name, column, layout)


def _label_rows(graph: Graph, part: Part, encoding: str | None = None) -> Rows:
    if isinstance(part.content, Rows):
        return part.content
    text, _ = decode(part.content, encoding)
    format = _recognise(text[:20_000], _OPENINGS)
    if format == "json":  # {"id": "class"}, or a list of nodes
        with parsing("JSON"):
            found = node_link.parse_json(text)
            found = found.get("nodes", found) if isinstance(found, dict) else found
            if isinstance(found, dict):
                return replace(rows_from_lists(found.items()), header=("id", "class"))
            return rows_from_frame(attribute_table(found))
    if format == "pajek":  # a partition: the class of each vertex in turn
        return replace(
            rows_from_lists(enumerate(split_text(text).column(0)[1:], 1)), header=("id", "class")
        )
    rows = split_text(text)
    if len(rows) and not find_join(graph, rows).found:  # "7 a,b" has its id before the space
        for delimiter in DELIMITERS:
            with suppress(InputError):
                if find_join(graph, again := split_text(text, delimiter)).found:
                    return again
    return rows
