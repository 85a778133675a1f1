"""Where a graph's labels are: in a second file, in a sheet beside it, or in its attributes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.classes import label_by_attribute
from deepwalk_viz.io.formats import node_link
from deepwalk_viz.io.formats.recognition import recognise
from deepwalk_viz.io.formats.records import attribute_table
from deepwalk_viz.io.label_files import find_join, join_labels
from deepwalk_viz.io.options import LabelOptions
from deepwalk_viz.io.parts import Part, label_parts, named_part, open_parts, other_sheets
from deepwalk_viz.io.table.delimited import DELIMITERS, split_text
from deepwalk_viz.io.table.rows import Rows, rows_from_frame, rows_from_lists
from deepwalk_viz.io.unpack import decode, name_of, parsing

MAX_TRIED = 5


def with_own_labels(graph: Graph, others: list[Part], options: LabelOptions) -> Graph:
    """Classes from a table packed with the graph, or else from the graph's own attributes."""
    if options.member is not None:
        return _join_part(graph, named_part(others, options.member), others, options)
    for part in label_parts(others)[:MAX_TRIED]:
        with suppress(InputError):  # nobody asked for this part, and it may be anything
            joined = _join_part(graph, part, others, options)
            if joined.labels:
                return joined
            graph = joined
    for sheet in other_sheets(others)[:MAX_TRIED]:
        with suppress(InputError):
            joined = _join_part(graph, sheet, others, options)
            if isinstance(options.column, str) or _is_convincing(joined):
                return joined
    return label_by_attribute(graph, options)


def with_labels_from(graph: Graph, source: Any, options: LabelOptions) -> Graph:
    name = name_of(source)
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["id", "class"], dtype=object)
    elif isinstance(source, pd.DataFrame) and source.shape[1] == source.index.nlevels == 1:
        source = source.set_axis(source.index.map(str)).rename_axis("id")
    parts = open_parts(source)
    if len(parts) == 1:
        return join_labels(graph, _label_rows(graph, parts[0], options.encoding), name, options)
    if options.member is not None:
        return _join_part(graph, named_part(parts, options.member), parts, options)
    *earlier, last = label_parts(parts) + other_sheets(parts) or parts
    for part in earlier:
        with suppress(InputError):
            if (joined := _join_part(graph, part, parts, options)).labels:
                return joined
    return _join_part(graph, last, parts, options)


def _is_convincing(graph: Graph) -> bool:
    """A sheet of months or years also matches some numbered nodes, by chance."""
    report = graph.report.labels
    covers = report.matched + report.blank > max(report.unmatched, len(graph) / 5)
    return covers and 0 < 2 * report.classes <= report.matched and not report.multi_label


def _join_part(graph: Graph, part: Part, parts: list[Part], options: LabelOptions) -> Graph:
    graph = join_labels(graph, _label_rows(graph, part, options.encoding), part.name, options)
    members = (part.name, *(other.name for other in parts if other is not part))
    labels = replace(graph.report.labels, members=members)
    return replace(graph, report=replace(graph.report, labels=labels))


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
