"""From a user's files to a graph, in three stages that the data passes once each.

1. `unpack` opens the source into files and sheets, and `members` chooses among them.
2. `formats` reads a format that declares itself; `table` finds the roles of a table's cells.
3. `build` turns those records into a graph and its report, and `labels` adds the classes.

Where only one reading fits, it is taken. Where one is much the likelier, it is taken with a doubt
in the report. Otherwise an InputError asks.
"""

from collections.abc import Iterable, Mapping, Sized
from dataclasses import asdict, replace
from io import BytesIO
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import Doubt, InputError, warn_of
from deepwalk_viz.graph import Graph
from deepwalk_viz.io import members, saved_run
from deepwalk_viz.io.build import Records, build_graph
from deepwalk_viz.io.formats import read_member
from deepwalk_viz.io.formats.node_link import Network
from deepwalk_viz.io.options import Options, format_hint
from deepwalk_viz.io.table.cells import as_text, table_from_frame, table_from_lists
from deepwalk_viz.io.table.header import named_ends
from deepwalk_viz.io.table.layout import read_table
from deepwalk_viz.io.table.numbers import is_number
from deepwalk_viz.io.unpack import PASTED, Member, name_of, naming, open_members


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
    label_side: str | None = None,
    split_labels: bool | None = None,
    spelling: str | None = None,
) -> Graph:
    """Read a graph, and its nodes' classes from `labels` or from an attribute.

    A keyword that is None is worked out. If the input could mean two things, you get a
    `ReadingWarning` or an `InputError` that names the keyword to give.

    Parameters
    ----------
    source : path, file, str, DataFrame, list or array
        A file in any of the formats, text of several lines, pairs or an array of edges, or lists
        of nodes with ``format="sequences"``.
    labels : path, file, str, DataFrame, Series or dict, optional
        The nodes' ids and classes, and any other attributes.
    label_column : str or False, optional
        The column or attribute with the classes; False for none.
    directed : bool, default False
        Walk edges only from source to target.
    two_mode : bool, optional
        Whether the two end columns are different kinds of node, so that user 7 is not film 7.
    format : str, optional
        Such as "edges", "adjacency_list", "matrix", "sequences", "graphml" or "pajek".
    header : bool, optional
        Whether the first row names the columns.
    delimiter, encoding : str, optional
        A delimiter of " " means any run of spaces and tabs.
    source_column, target_column : str, optional
        An edge's ends. Columns without a name are "column 1", "column 2" and so on.
    weight_column : str or False, optional
        The weights; False for none.
    member, label_member : str, optional
        The file in an archive, the sheet or the variable with the edges, and with the labels.
    label_format : {"table", "node_per_line", "class_per_line"}, optional
    label_side : str, optional
        The side of a two-mode graph that the labels are about.
    split_labels : bool, optional
        Whether a cell such as "a, b" holds several classes.
    spelling : {"classes", "ids", "exact"}, optional
        Where letter case, spare spaces and placeholders such as "n/a" are tidied.

    Returns
    -------
    Graph
        Its `report` says how the input was understood and what became of every row.

    Examples
    --------
    >>> read_graph("from,to\\nAnn,Bob\\nBob,007\\n").nodes
    ('Ann', 'Bob', '007')
    >>> read_graph([(1, 2), (2, 3)], labels={1: "x", 3: "y"}).labels.classes
    ('x', 'y')
    """
    options = Options.among(locals() | {"directed": directed or None})
    with naming(name_of(source)):
        found, others = read_records(source, options)
        graph = found if isinstance(found, Graph) else build_graph(found, options)
        graph = replace(graph, title=name_of(source))
        if labels is None:
            graph = members.with_own_labels(graph, others, options)
    if labels is not None:
        graph = members.with_labels_from(graph, labels, options)
    files = {"source": _file_name(source), "labels": None if labels is None else _file_name(labels)}
    told: Any = tuple(item for item in (asdict(options) | files).items() if item[1] is not None)
    warn_of(graph.report.doubts)
    return replace(graph, report=replace(graph.report, options=told))


def read_records(source: Any, options: Options) -> tuple[Records | Graph, list[Member]]:
    """The first two stages: the records, or a saved run's graph; and the members not read."""
    name = name_of(source)
    is_other = isinstance(source, str | bytes | dict | pd.DataFrame) or sparse.issparse(source)
    is_other = is_other or hasattr(source, "read") or hasattr(source, "adj")  # a file, networkx
    if isinstance(source, Iterable) and not is_other:
        records = _listed_records(source, options)
        return replace(records, report=replace(records.report, source=name)), []
    if isinstance(source, pd.DataFrame) and len(source) > 3 and source.index.equals(source.columns):
        source = source.set_axis(source.index.map(str))  # a matrix, whose rows have names
    opened = open_members(source)
    chosen = members.edge_member(opened, options.member)
    if isinstance(chosen.content, bytes) and saved_run.holds_run(chosen.content):
        graph = saved_run.load_run(BytesIO(chosen.content)).graph
        return replace(graph, report=replace(graph.report, source=name, doubts=())), []
    others = [member for member in opened if member is not chosen]
    records = members.with_declared_nodes(read_member(chosen, options), others)
    report = replace(records.report, source=f"{chosen.name} in {name}" if others else name)
    if others:
        report = report.noting(f"It also holds {', '.join(other.name for other in others[:12])}.")
        report = replace(report, members=(chosen.name, *(other.name for other in others)))
    return replace(records, report=report), others


def _listed_records(source: Any, options: Options) -> Records:
    """Pairs, triples, an array of edges, or sequences."""
    format, header = options.format, options.header
    if getattr(source, "ndim", 1) == 2:
        array = np.asarray(source)
        if format == "edge_index" or (not format and len(array) == 2 and array.shape[1] > 3):
            array, format = array.T, "edges"
        table = replace(table_from_frame(pd.DataFrame(array)), header=None)
        return read_table(table, replace(options, format=format, header=bool(header)))
    rows = list(source)
    if not all(isinstance(row, Sized) and not isinstance(row, str | Mapping) for row in rows):
        raise InputError("Each item must be a pair of nodes, or a list of them.")
    if rows and all(len(row) == 3 and isinstance([*row][2], Mapping) for row in rows):
        sources, targets = ([as_text(row[end]) for row in rows] for end in (0, 1))
        network = Network([], [], sources, targets, [row[2] for row in rows])
        return network.records("edges", None, options.weight_column)
    table, doubts = table_from_lists(rows), []
    header = bool(len(table) and named_ends(table.row(0), True)) if header is None else header
    are_edges = table.width < 4 and all(map(is_number, table.top(2)[header:]))
    if not (format or header or (are_edges and len(set(map(len, rows))) < 2)):
        question = "Its items are not all pairs, so they were read as sequences. Is that right?"
        doubts.append(Doubt(question, format_hint("sequences", "edges", "adjacency_list")))
    format = format or ("sequences" if doubts else "edges")
    records = read_table(table, replace(options, header=header, format=format))
    return replace(records, report=records.report.noting(*doubts))


def _file_name(source: Any) -> str | bool:
    """Without its folders, as a saved run may be passed on. False for what is not a file."""
    is_file = isinstance(source, str | PathLike) or hasattr(source, "read")
    return is_file and name_of(source) != PASTED and name_of(source)
