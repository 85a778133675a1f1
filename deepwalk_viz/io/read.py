"""From a user's files to a graph."""

import warnings
from dataclasses import asdict, replace
from io import BytesIO
from os import PathLike
from typing import Any

import pandas as pd

from deepwalk_viz.errors import InputError, ReadingWarning
from deepwalk_viz.graph import Graph
from deepwalk_viz.io import saved_run as archive
from deepwalk_viz.io.classes import typed, untyped, with_names
from deepwalk_viz.io.formats.recognition import list_part
from deepwalk_viz.io.label_sources import with_labels_from, with_own_labels
from deepwalk_viz.io.listing import build_graph, merge_spellings
from deepwalk_viz.io.options import FORMATS, LABEL_FORMATS, SPELLINGS, LabelOptions, Options
from deepwalk_viz.io.parts import Part, graph_part, open_parts
from deepwalk_viz.io.unpack import PASTED, name_of, naming
from deepwalk_viz.params import one_of


def read_graph(
    source: Any,
    labels: Any = None,
    *,
    label_column: str | bool | None = None,
    directed: bool = False,
    two_mode: bool | None = None,
    format: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | bool | None = None,
    member: str | None = None,
    label_format: str | None = None,
    label_member: str | None = None,
    spelling: str | None = None,
) -> Graph:
    """Read a graph, and its nodes' classes from `labels` or from an attribute.

    `source` and `labels` are each a path, an open file, a DataFrame or text of several lines.
    The keywords overrule what would be worked out; False for `weight_column` or `label_column`
    means none. `graph.report` says how the input was understood and what became of every row.

    >>> read_graph("from,to\\nAnn,Bob\\nBob,007\\n").nodes
    ('Ann', 'Bob', '007')
    """
    for keyword, value, choices in (
        ("format", format, FORMATS),
        ("label_format", label_format, LABEL_FORMATS),
        ("spelling", spelling, SPELLINGS),
    ):
        if value is not None:
            one_of(keyword, value, choices)
    delimiter = "\t" if delimiter == r"\t" else delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"delimiter must be one character, such as ';', not {delimiter!r}.")
    options = Options(
        format,
        header,
        delimiter,
        encoding,
        source_column,
        target_column,
        weight_column,
        member,
        spelling,
        two_mode,
    )
    of_labels = LabelOptions(
        label_column, label_format, label_member, encoding, spelling == "exact"
    )
    name = name_of(source)
    with naming(name):
        parts = open_parts(source.set_axis(source.index.map(str)) if _is_square(source) else source)
        part = graph_part(parts, member)
        graph = _read_part(part, options, directed)
        others = [other for other in parts if other is not part]
        report = replace(graph.report, source=f"{part.name} in {name}" if others else name)
        if others:
            report = report.noting(f"It also holds {', '.join(o.name for o in others[:12])}.")
            report = replace(report, members=(part.name, *(other.name for other in others)))
        graph = replace(graph, title=name, report=report)
        if labels is None:
            graph = with_own_labels(graph, others, of_labels)
    if labels is not None:
        with naming(name_of(labels)):
            graph = with_labels_from(graph, labels, of_labels)
    told = asdict(options) | {
        "source": _file_name(source),
        "labels": None if labels is None else _file_name(labels),
        "label_column": label_column,
        "label_format": label_format,
        "label_member": label_member,
        "directed": directed or None,
    }
    given = tuple((key, value) for key, value in told.items() if value is not None)
    for doubt in graph.report.doubts:
        warnings.warn(ReadingWarning(doubt), stacklevel=2)
    return typed(replace(graph, report=replace(graph.report, options=given)))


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


def _read_part(part: Part, options: Options, directed: bool) -> Graph:
    if isinstance(part.content, bytes) and archive.holds_run(part.content):
        return untyped(archive.load_run(BytesIO(part.content)).graph)
    listing = list_part(part, options)
    graph = build_graph(
        merge_spellings(listing) if options.spelling == "ids" else listing, directed
    )
    return graph if graph.attributes is None else with_names(graph, graph.attributes)
