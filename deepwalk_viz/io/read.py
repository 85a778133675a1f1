"""From a user's files to a graph, in three stages that the data passes once each.

1. `unpack` opens the source into files and sheets, and `members` chooses among them.
2. `formats` reads a format that declares itself; `table` finds the roles of a table's cells.
3. `build` turns those records into a graph and its report, and `labels` adds the classes.
"""

from collections.abc import Iterable, Iterator, Mapping, Sized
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
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, format_hint
from deepwalk_viz.io.table.cells import table_from_frame, table_from_lists
from deepwalk_viz.io.table.header import named_ends
from deepwalk_viz.io.table.layout import read_table
from deepwalk_viz.io.table.numbers import is_number
from deepwalk_viz.io.unpack import PASTED, Member, bytes_of, name_of, naming, open_members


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
    label_column, weight_column : str or False, optional
        The column or attribute with the classes, and with the weights; False for none.
    directed : bool, default False
        Walk edges only from source to target.
    two_mode : bool, optional
        Whether the two end columns are different kinds of node, so that user 7 is not film 7.
    format, label_format, delimiter, encoding : str, optional
        How the files are laid out, such as "edges", "matrix" or "graphml"; "table"; ";"; "cp1250".
    header, split_labels : bool, optional
        Whether the first row names the columns, and whether "a, b" is several classes.
    source_column, target_column : str, optional
        An edge's ends. Columns without a name are "column 1", "column 2" and so on.
    member, label_member : str, optional
        The file in an archive, the sheet or the variable with the edges, and with the labels.
    label_side : str, optional
        The side of a two-mode graph that the labels are about.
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
    if getattr(source, "ndim", 1) == 2:
        array = np.asarray(source)
        is_turned = len(array) == 2 and array.shape[1] > 3 and not options.format
        table = table_from_frame(pd.DataFrame(array.T if is_turned else array))
        return read_table(replace(table, header=None), options.otherwise(header=False))
    rows = list(source)
    if not all(isinstance(row, Sized) and not isinstance(row, str | Mapping) for row in rows):
        raise InputError("Each item must be a pair of nodes, or a list of them.")
    if any(isinstance(cell, Mapping) for row in rows[:1] for cell in row):
        raise InputError("Edges with attributes are read by from_networkx.")
    table, doubts = table_from_lists(rows), []
    header = bool(len(table) and named_ends(table.row(0), sure=True))
    are_edges = table.width < 4 and len({*map(len, rows)}) < 2 and all(map(is_number, table.top(2)))
    if not (options.format or options.header or header or are_edges):
        question = "Its items are not all pairs, so they were read as sequences. Is that right?"
        doubts.append(Doubt(question, format_hint("sequences", "edges", "adjacency_list")))
    options = options.otherwise(header=header, format="sequences" if doubts else "edges")
    records = read_table(table, options)
    return replace(records, report=records.report.noting(*doubts))


def _file_name(source: Any) -> str | bool:
    """Without its folders, as a saved run may be passed on. False for what is not a file."""
    is_file = isinstance(source, str | PathLike) or hasattr(source, "read")
    return is_file and name_of(source) != PASTED and name_of(source)


def read_more(graph: Graph, source: Any, options: Options) -> tuple[Graph, bool]:
    """The new edges as a graph of their own, and whether they came with weights."""
    if hasattr(source, "read"):  # it is read twice
        source = source if hasattr(source, "getvalue") else BytesIO(bytes_of(source))
    elif isinstance(source, Iterator):
        source = list(source)
    is_frame = isinstance(source, pd.DataFrame)
    try:
        found = read_records(source, options)[0]
        preview = found.report.columns, *found.report.preview
        usual = _usual_layout(graph, preview, bool(found.report.doubts), is_frame)
    except InputError as error:
        if not (usual := _usual_layout(graph, error.preview, True, is_frame)):
            raise
    if usual:
        found = read_records(source, options.otherwise(**usual))[0]
    if isinstance(found, Graph):
        return found, found.weighted
    if found.weights is None and graph.report.weighted:  # so that repeats add up
        return build_graph(replace(found, weights=np.ones(len(found.sources))), options), False
    return build_graph(found, options), found.weights is not None


def _usual_layout(graph: Graph, preview: tuple, is_open: bool, is_frame: bool) -> dict[str, Any]:
    """A few lines say little of their layout, so the graph's own edge list settles what it can."""
    old = graph.report
    if len(preview) < 2 or old.format != GRAPH_FORMATS["edges"] or not old.source_column:
        return {}
    names = old.columns if old.header and old.columns == preview[1] else preview[0]
    numbered = [f"column {n + 1}" for n in range(len(old.columns))]
    headed = not all(name.startswith("column ") for name in names[:2])
    has_header = headed and (is_frame or names == old.columns or not graph.index.isin(names).any())
    usual: dict[str, Any] = {"format": "edges", "header": has_header}
    if len(names) == len(old.columns) and (names == old.columns or not has_header):
        called = dict(zip(old.columns, names if has_header else numbered, strict=True))
        roles = ("source_column", "target_column", "weight_column")
        return usual | {role: called.get(getattr(old, role), False) for role in roles}
    return usual if not has_header and (headed or is_open) else {}
