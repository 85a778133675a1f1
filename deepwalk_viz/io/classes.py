"""From columns of facts about nodes to their classes and display names."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.graph import Graph
from deepwalk_viz.io.options import LabelOptions, position_of
from deepwalk_viz.io.spelling import lookalikes, tidy_classes
from deepwalk_viz.io.table.headers import words
from deepwalk_viz.io.table.rows import as_text
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport

# Words that name a class column, the surest first.
CLASS_WORDS = """class classes label labels category categories community communities group groups
    club cluster partition target gt groundtruth gnd y louvain department dept division unit
    segment topic topics subject tags genre genres party faction type value""".split()  # noqa: SIM905
_NOT_CLASSES = set(
    """id x y z r g b size color colour shape width height degree indegree outdegree centrality
    pagerank eccentricity triangles weight index mode lat lon latitude longitude start end
    vector""".split()  # noqa: SIM905
)
_NAME_COLUMNS = ["label", "name", "title", "display name", "full name"]


def name_column(table: pd.DataFrame) -> str | None:
    """A column that tells nodes apart, as Gephi's Label does, names them and is no class."""
    for wanted in _NAME_COLUMNS:
        for name in table:
            if " ".join(words(name)) == wanted:
                filled = table[name][table[name] != ""]
                may_be_class = name == "label" and (
                    len(table.columns) == 1
                    and (len(filled) < 4 or filled.str.contains("[;|]").any())
                )
                if len(filled) and filled.nunique() > 0.8 * len(filled) and not may_be_class:
                    return name
    return None


def class_column(table: pd.DataFrame) -> tuple[str | None, list[str]]:
    """A column named as a class; failing that, the one that sorts nodes into the fewest groups.

    Such a guess comes with a note on the others that could be meant.
    """
    names = name_column(table)
    ranks = {name: _rank(name, table) for name in table if name != names}
    best, *others = sorted(filter(ranks.get, ranks), key=ranks.__getitem__) or [""]
    if not others or ranks[best][0] == 0:
        return best or None, []
    return best, [
        f"{best!r} is a guess: the classes may be in {' or '.join(map(repr, others[:3]))}."
    ]


def _rank(name: str, table: pd.DataFrame) -> tuple[int, ...]:
    """Lower is likelier; empty if the column cannot be a class."""
    filled, spelt = table[name][table[name] != ""], words(name)
    distinct = filled.nunique()
    is_measure = filled.str.fullmatch(r"-?\d*[.]\d*[1-9]\d*").mean() > 0.5
    if distinct < 2 or is_measure or (name == "y" and "x" in table):
        return ()
    numeric = bool(filled.str.fullmatch(r"[-\d.,]+").all())
    repeats = distinct <= len(filled) / 2 or distinct < len(filled) < 10
    named = min((CLASS_WORDS.index(word) for word in spelt if word in CLASS_WORDS), default=None)
    if named is not None and (repeats or named < CLASS_WORDS.index("target")):
        return 0, not repeats, named, len(spelt), numeric
    if repeats and distinct <= 100 and _NOT_CLASSES.isdisjoint(spelt):
        return 1, len(filled) < len(table) / 2, numeric, distinct
    return ()


def split_cells(cells: pd.Series) -> pd.Series:
    """One entry a class, under the index of its cell. A cell may hold several: "a;b", "[1, 2]"."""
    cells = cells[(cells != "") & (cells != "#N/A")]
    distinct = pd.Series(cells.unique(), dtype="str")
    if distinct.str.fullmatch(r"\[.*\]").any():
        items = re.compile(r'"((?:[^"\\]|\\.)*)"|\'([^\']*)\'|([^,\s][^,]*)')

        def split(cell: str) -> list[str]:
            found = items.findall(cell[1:-1]) if cell[0] + cell[-1] == "[]" else [(cell,)]
            return [re.sub(r'\\(["\\])', r"\1", "".join(groups)) for groups in found]

        parts = cells.map({cell: split(cell) for cell in distinct})
    elif separator := _separator(distinct):
        parts = cells.str.split(separator, regex=False)
    else:
        return cells
    parts = parts.explode().dropna().astype("str").str.strip()
    return parts[parts != ""]


def _separator(distinct: pd.Series) -> str | None:
    for separator in ";|":
        if distinct.str.contains(separator, regex=False).any():
            return separator
    if distinct.str.fullmatch(r"\d+( +\d+)*").all() and distinct.str.contains(" ").any():
        return " "
    # "Sales, North" is one class. "a,b" is two if a part also stands alone or in another place.
    lists = [[part.strip() for part in cell.split(",")] for cell in distinct]
    alone = {parts[0] for parts in lists if len(parts) == 1}
    first = {parts[0] for parts in lists if len(parts) > 1}
    later = {part for parts in lists for part in parts[1:]}
    tight = distinct.str.contains(r",[^\s\d]").any() or any(len(parts) > 2 for parts in lists)
    return "," if later and (tight or alone & (first | later) or first & later) else None


make_labels = Labels.from_pairs


def typed(graph: Graph) -> Graph:
    """The graph with its attributes indexed by id, and columns of numbers as numbers."""
    if graph.attributes is None:
        return graph
    columns = {}
    for name, cells in graph.attributes.items():
        if cells.dtype == "str":
            cells = cells.where(cells != "")
            if cells.dropna().str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?").all():
                cells = pd.to_numeric(cells)
        columns[name] = cells
    return replace(graph, attributes=pd.DataFrame(columns).set_axis(graph.index.rename("id")))


def untyped(graph: Graph) -> Graph:
    if graph.attributes is None:
        return graph
    return replace(
        graph, attributes=graph.attributes.map(as_text).astype("str").reset_index(drop=True)
    )


def class_attributes(graph: Graph) -> list[str]:
    """The attributes that sort the nodes into groups, and so could be the class."""
    columns = () if graph.attributes is None else graph.attributes.items()
    return [
        str(name)
        for name, cells in columns
        if 2 <= cells.nunique() <= max(2, cells.count() / 2)
        and (cells.dtype == "str" or (cells.nunique() <= 100 and not (cells.dropna() % 1).any()))
    ]


def label_by(graph: Graph, attribute: str) -> Graph:
    """The same graph, with this attribute as its class."""
    labelled = label_by_attribute(untyped(graph), LabelOptions(attribute))
    return replace(labelled, attributes=graph.attributes)


def with_labels(graph: Graph, labels: Labels | None, report: LabelReport) -> Graph:
    if labels:
        bare = np.flatnonzero(labels.per_node == 0)
        report = replace(
            report,
            classes=len(labels.classes),
            unlabelled=len(bare),
            unlabelled_examples=tuple(repr(graph.nodes[row]) for row in bare[:3]),
            multi_label=labels.multi_label,
            notes=tuple(
                dict.fromkeys([*report.notes, *lookalikes(pd.Index(labels.classes), "classes")])
            ),
        )
    elif report.columns:
        choices = ", ".join(map(repr, report.columns[:12]))
        report = report.noting(f"One of these may hold them: {choices}.")
    return replace(graph, labels=labels, report=replace(graph.report, labels=report))


def with_names(graph: Graph, table: pd.DataFrame) -> Graph:
    """Take display names from a table with one row a node."""
    if (column := name_column(table)) is None:
        return graph
    names = tuple(
        name or node for name, node in zip(table[column].tolist(), graph.nodes, strict=True)
    )
    return graph if names == graph.nodes else replace(graph, names=names)


def label_by_attribute(graph: Graph, options: LabelOptions) -> Graph:
    """Classes from a node attribute: the one named, or else the likeliest."""
    table = pd.DataFrame() if graph.attributes is None else graph.attributes
    report = LabelReport(source=graph.report.source, columns=tuple(table))
    column, notes = options.column, list[str]()
    if column is None and graph.labels:
        return with_labels(graph, graph.labels, report)
    if column is None:
        column, notes = class_column(table)
    elif column is not False:
        column = list(table)[position_of(column, list(table), "node attribute")]
    if not column:
        return with_labels(graph, None, report)
    classes = split_cells(table[column])
    classes, done = (classes, []) if options.exact else tidy_classes(classes)
    labels = make_labels(len(graph), classes.index.to_numpy(), classes)
    return with_labels(graph, labels, replace(report, column=str(column), notes=(*notes, *done)))
