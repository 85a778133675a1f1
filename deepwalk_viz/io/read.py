"""From files or objects to a graph, in three stages that the data passes once each.

1. `unpack` opens the source into files and sheets, and `members` chooses among them.
2. `formats` reads a format that declares itself; `table` finds the roles of a table's cells.
3. `build` turns those records into a graph and its report, and `labels` adds the classes.
"""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import asdict, replace
from io import BytesIO
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import Doubt, InputError, warn_of
from deepwalk_viz.graph import Graph
from deepwalk_viz.io import members, saved_run
from deepwalk_viz.io.build import Records, build_graph, counting_ids, matrix_records
from deepwalk_viz.io.formats import read_member
from deepwalk_viz.io.formats.node_link import Network, names_in
from deepwalk_viz.io.labels.classes import with_attribute_classes
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, format_hint
from deepwalk_viz.io.table.cells import as_text, table_from_frame, table_from_lists, texts_of
from deepwalk_viz.io.table.header import named_ends
from deepwalk_viz.io.table.layout import read_table
from deepwalk_viz.io.table.numbers import is_number
from deepwalk_viz.io.unpack import PASTED, Member, bytes_of, name_of, naming, open_members
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport, Report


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
    files = {"source": source, "labels": labels}
    names = {key: _file_name(given) for key, given in files.items() if given is not None}
    told = tuple(item for item in (asdict(options) | names).items() if item[1] is not None)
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
        names = (chosen.name, *(other.name for other in others))
        report = replace(report.noting(f"It also holds {', '.join(names[1:13])}."), members=names)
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


def from_networkx(
    graph: Any, label: str | None = None, *, weight: str | None = "weight", directed: bool = False
) -> Graph:
    """Convert a networkx graph. One whose nodes have networkx's `bipartite` mark is two-mode.

    Parameters
    ----------
    graph : networkx.Graph
        Of any kind. Repeated edges add up.
    label : str, optional
        The node attribute with the classes.
    weight : str or None, default "weight"
        The edge attribute with the weights, where there is one. None leaves them out.
    directed : bool, default False
        Walk edges only from source to target.

    Returns
    -------
    Graph

    Examples
    --------
    >>> import networkx as nx
    >>> from_networkx(nx.karate_club_graph(), label="club").labels.classes
    ('Mr. Hi', 'Officer')
    """
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(f"Expected a networkx graph, not a {type(graph).__name__}.")
    ids = dict(zip(graph, _distinct(graph).tolist(), strict=True))
    flat = list(chain.from_iterable(graph.edges(data=True)))
    sources, targets = ([ids[node] for node in flat[end::3]] for end in (0, 1))
    network = Network(list(ids.values()), list(graph.nodes.values()), sources, targets, flat[2::3])
    unweighted = weight is None or (weight == "weight" and weight not in names_in(flat[2::3]))
    records = network.records("a networkx graph", graph.is_directed(), not unweighted and weight)
    title = str(graph.name or "Graph")
    options = Options(directed=directed, label_column=label or False, spelling="exact")
    built = build_graph(replace(records, report=replace(records.report, source=title)), options)
    warn_of((built := with_attribute_classes(built, options)).report.doubts)
    return replace(built, title=title)


def from_adjacency(
    matrix: Any, nodes: Any = None, labels: Any = None, *, directed: bool = False
) -> Graph:
    """Convert a square matrix whose entries are weights.

    Parameters
    ----------
    matrix : array, sparse matrix or DataFrame
        Repeated entries of a sparse matrix add up.
    nodes : sequence, optional
        The id of each row. By default a DataFrame's index, or else 0, 1, 2 and so on.
    labels : list, array, dict, Series or DataFrame, optional
        A list or array has a class, a list of classes or None for each row, or is a nodes x
        classes matrix of zeros and ones. The others are joined by id, as in `read_graph`.
    directed : bool, default False
        Walk only from a row's node to a column's.

    Returns
    -------
    Graph

    Examples
    --------
    >>> from_adjacency([[0, 1], [1, 0]], nodes=["a", "b"], labels=["x", "y"])
    <Graph 'Graph': 2 nodes, 1 edge>
    """
    if isinstance(matrix, pd.DataFrame):
        nodes = matrix.index if nodes is None else nodes
        matrix = matrix[matrix.index] if set(matrix.index) == set(matrix.columns) else matrix
    try:
        entries = sparse.coo_array(matrix if sparse.issparse(matrix) else np.asarray(matrix, float))
    except (TypeError, ValueError):
        raise InputError("The adjacency matrix must be a table of numbers.") from None
    size = entries.shape[0]
    if entries.shape != (size, size):
        raise InputError(f"The adjacency matrix must be square, not of shape {entries.shape}.")
    ids = counting_ids(size) if nodes is None else _distinct(nodes)
    if len(ids) != size:
        raise InputError(f"There are {len(ids):,} node ids for {size:,} rows. Give one a row.")
    report = Report(source="the array", format="an adjacency matrix")
    options = Options(directed=directed, spelling="exact")
    graph = build_graph(matrix_records(entries, ids, report), options)
    if isinstance(labels, pd.Series | pd.DataFrame) and _has_no_ids(labels, ids):
        counted = counting_ids(size)
        labels = labels.set_axis((counted if ids.isin(counted).all() else ids).rename("id"))
    if isinstance(labels, Mapping | pd.Series | pd.DataFrame):
        warn_of((graph := members.with_labels_from(graph, labels, options)).report.doubts)
        return graph
    found = None if labels is None else _labels_in_order(labels, size)
    return graph.with_labels(found, LabelReport(source="the labels given"))


def _distinct(nodes: Iterable[object]) -> pd.Index:
    if (ids := pd.Index([str(node) for node in nodes], dtype="str")).has_duplicates:
        raise InputError(f"Two nodes have the id {ids[ids.duplicated()][0]!r}. Rename one.")
    return ids


def _has_no_ids(labels: pd.Series | pd.DataFrame, ids: pd.Index) -> bool:
    """Whether pandas only counted the rows, and no column has ids."""
    if labels.index.name or not labels.index.equals(pd.RangeIndex(len(ids))):
        return False
    columns = labels.iloc[:, :20].items() if labels.ndim > 1 and labels.shape[1] > 1 else ()
    found = {name: ids.isin(texts_of(cells)).sum() for name, cells in columns}
    by_chance = max(len(ids) / 2, 2 if "0" in ids else 0)  # 0 and 1 also mark classes
    return "id" not in found and max(found.values(), default=0) <= by_chance


def _labels_in_order(labels: Any, size: int) -> Labels | None:
    given = labels.matrix if isinstance(labels, Labels) else labels
    if (rows := given.shape[0] if hasattr(given, "shape") else len(given)) != size:
        raise InputError(f"There are {rows:,} labels for {size:,} nodes. Give one a node.")
    if isinstance(labels, Labels):
        return labels
    is_table = getattr(labels, "ndim", 1) == 2 and labels.shape[1] > 1
    if sparse.issparse(labels) or (is_table and np.isin(labels, (0, 1)).all()):
        return Labels.from_matrix(labels)
    classes = pd.Series(list(labels), dtype=object).explode().map(as_text)
    classes = classes[classes != ""]
    return Labels.from_pairs(size, classes.index.to_numpy(), classes)
