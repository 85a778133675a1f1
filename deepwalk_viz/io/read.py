"""From a user's files to a graph."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from io import BytesIO
from os import PathLike
from typing import Any

import pandas as pd

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io import archive
from deepwalk_viz.io.cells.delimited import DELIMITERS, split_text
from deepwalk_viz.io.cells.rows import Rows, rows_from_frame, rows_from_lists
from deepwalk_viz.io.classes import label_by_attribute, with_names
from deepwalk_viz.io.label_files import find_join, join_labels
from deepwalk_viz.io.listing import build_graph
from deepwalk_viz.io.options import FORMATS, LABEL_FORMATS, Options
from deepwalk_viz.io.parts import Part, graph_part, label_parts, open_parts
from deepwalk_viz.io.readers import node_link
from deepwalk_viz.io.readers.recognition import list_part, recognise
from deepwalk_viz.io.readers.records import attribute_table
from deepwalk_viz.io.sources import PASTED, decode, name_of, naming, parsing
from deepwalk_viz.params import one_of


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
            report = replace(report, members=(part.name, *(other.name for other in others)))
        graph = replace(graph, title=name, report=report)
        if labels is None:
            graph = _own_labels(graph, others, label_column, label_format)
    if labels is not None:
        with naming(name_of(labels)):
            graph = _join_file(graph, labels, label_column, label_format, encoding)
    told = asdict(options) | {
        "source": _file_name(source),
        "labels": None if labels is None else _file_name(labels),
        "label_column": label_column,
        "label_format": label_format,
        "directed": directed or None,
    }
    given = tuple((key, value) for key, value in told.items() if value is not None)
    return replace(graph, report=replace(graph.report, options=given))


def _file_name(source: Any) -> str | bool:
    """Without its folders, as a saved run may be passed on. False for what is not a file."""
    name = name_of(source)
    return (
        name != PASTED and (isinstance(source, str | PathLike) or hasattr(source, "read")) and name
    )


def _is_square(source: Any) -> bool:
    return (
        isinstance(source, pd.DataFrame) and len(source) > 3 and source.index.equals(source.columns)
    )


def _has_ids_as_index(frame: pd.DataFrame) -> bool:
    return frame.shape[1] == 1 and frame.index.nlevels == 1


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(frame.index.map(str))


def _read_part(part: Part, options: Options, directed: bool) -> Graph:
    if isinstance(part.content, bytes) and archive.holds_run(part.content):
        return archive.load_run(BytesIO(part.content)).graph
    graph = build_graph(list_part(part, options), directed)
    return graph if graph.attributes is None else with_names(graph, graph.attributes)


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
    elif isinstance(source, pd.DataFrame) and _has_ids_as_index(source):
        source = _with_index(source).rename_axis("id")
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
    format = recognise(text[:20_000])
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
                if len(again := split_text(text, delimiter)) and find_join(graph, again).found:
                    return again
    return rows
