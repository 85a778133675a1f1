"""A second file with the nodes' classes, joined to the graph by id."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io import classes as rules
from deepwalk_viz.io.options import LABEL_FORMATS, LabelOptions, position_of
from deepwalk_viz.io.spelling import folded, spreadsheet_safe, tidy_classes
from deepwalk_viz.io.table.headers import NODE_WORDS, header_from_comment, without_titles, words
from deepwalk_viz.io.table.numbers import is_number
from deepwalk_viz.io.table.rows import BLANK, Rows, tidy
from deepwalk_viz.report import LabelReport, count

_MAX_ATTRIBUTES = 60  # more columns than this are features, not facts to colour by


@dataclass(frozen=True)
class Join:
    """How a file's cells find their nodes."""

    column: int
    node_of: np.ndarray  # for each distinct text, its node's row or -1
    found: int
    note: tuple[str, ...] = ()


def find_join(graph: Graph, rows: Rows) -> Join:
    """The column that finds the most nodes: by id or, where that does better, by name or number."""
    ids = pd.Index(graph.nodes, dtype="str")
    keys = {"id": ids}
    if graph.unprefixed:
        for side in graph.side_names:
            own = pd.Index(graph.unprefixed, dtype="str")
            keys[f"id as a {side}"] = own.where(np.array(graph.sides) == side, ids)
    if graph.names:
        keys["name"] = pd.Index(graph.names, dtype="str")
    if graph.attributes is not None and "id" in graph.attributes:
        keys["number in the graph file"] = pd.Index(graph.attributes["id"])
    if rows.texts.str.startswith("'").any():
        keys["id as a spreadsheet holds it"] = pd.Index(spreadsheet_safe(pd.Series(ids)))
    if rows.texts.str.endswith(".0").any():
        keys["id, with 7.0 taken for 7"] = ids + ".0"
    top = rows.header or rows.row(0)
    joins = []
    for kind, key in keys.items():
        if kind != "id" and not key.is_unique:
            continue
        found_at = pc.index_in(
            pa.array(rows.texts), tidy(pa.array(key.to_numpy(), pa.large_string()))
        )
        node_of = found_at.fill_null(-1).to_numpy(zero_copy_only=False).copy()
        node_of[BLANK] = -1
        note = () if kind == "id" else (f"Rows were matched to nodes by their {kind}.",)
        for column in range(min(rows.width, 20)):
            found = int((node_of[pd.unique(rows.codes(column))] >= 0).sum())
            name = "".join(top[column : column + 1])
            # Row numbers and numbered classes find nodes by chance, so a name counts for more.
            trust = 4 if _is_id_name(name) else 0.1 if _is_class_name(name) else 1
            trust *= 0.4 if not name else 2 if column == 0 else 1
            joins.append((found * trust, Join(column, node_of, found, note)))
    return max(joins, key=lambda entry: entry[0])[1]


def _is_id_name(name: str) -> bool:
    return bool(words(name)) and set(words(name)) <= NODE_WORDS


def _is_class_name(name: str) -> bool:
    return not set(words(name)).isdisjoint(rules.CLASS_WORDS)


def _forgiving_case(graph: Graph, rows: Rows, join: Join) -> Join:
    """Let "ann" find the node "Ann", if no other node is spelt alike and no row names Ann."""
    ids = pd.unique(rows.codes(join.column))
    strangers = ids[(join.node_of[ids] < 0) & (ids != BLANK)]
    if not len(strangers) or rows.texts[strangers].str.isdigit().all():
        return join
    nodes = pd.Series(range(len(graph)), folded(pd.Index(graph.nodes, dtype="str")))
    nodes = nodes[~nodes.index.duplicated(keep=False) & ~nodes.isin(join.node_of[ids])]
    found = nodes.reindex(folded(rows.texts[strangers]), fill_value=-1).to_numpy()
    if not (more := int((found >= 0).sum())):
        return join
    node_of = join.node_of.copy()
    node_of[strangers] = found
    note = f"{count(more, 'id')} matched a node but for letter case or spaces."
    return Join(join.column, node_of, join.found + more, (*join.note, note))


def join_labels(graph: Graph, rows: Rows, source: str, options: LabelOptions) -> Graph:
    column, layout = options.column, options.layout

    def find(rows: Rows) -> Join:
        join = find_join(graph, rows)
        return join if options.exact else _forgiving_case(graph, rows, join)

    if not len(rows):
        raise InputError("It is empty.")
    if rows.width < 2 and layout != "class_per_line":
        raise InputError("It has one column. Each row needs a node's id and then its class.")
    rows = rows if rows.header else without_titles(rows)
    rows = _find_header(rows, find(rows))
    if not len(rows):
        raise InputError("It has a header but no rows.")
    join = find(rows)
    layout = layout or ("table" if isinstance(column, str) else _guess_layout(rows, join))
    report = LabelReport(source, LABEL_FORMATS[layout], skipped=rows.skipped, notes=join.note)

    if layout == "table":
        ids = rows.codes(join.column)
        table = _table(rows, join)
        graph = _with_attributes(graph, table, join.node_of[ids])
        chosen, classes, notes = _table_classes(rows, table, column)
        report = replace(report, column=chosen, columns=tuple(table)[-200:]).noting(*notes)
    elif layout == "node_per_line":
        ids = rows.codes(0)
        row, _, codes = rows.flat(1)
        classes = pd.Series(rows.texts[codes], index=row)
        report = report.noting("Each line is a node and its classes.")
    else:
        heads = rows.codes(0)
        named = bool((join.node_of[heads] < 0).all())
        row, _, ids = rows.flat(int(named))
        names = rows.texts[heads] if named else pd.RangeIndex(1, len(rows) + 1).astype("str")
        classes = pd.Series(names[row])
        note = f"Each of the {len(rows):,} lines is one class; every member counts as a row."
        report = report.noting(note)

    nodes = join.node_of[ids]
    if (nodes < 0).all():
        theirs, ours = (", ".join(map(repr, some[:3])) for some in (rows.texts[ids], graph.nodes))
        raise InputError(
            f"None of its ids is in the graph: it has {theirs}, and the graph has {ours}. "
            "Ids are compared as text, so spell them alike in both files."
        )
    absent = pd.DataFrame({"id": ids})[(nodes < 0) & (ids != BLANK)]
    absent = absent.join(classes.rename("class")).fillna("").drop_duplicates()
    classes = classes[nodes[classes.index] >= 0] if column is not False else classes[:0]
    classes, done = (classes, []) if options.exact else tidy_classes(classes)
    matched, unmatched = classes.index.nunique(), int((nodes < 0).sum())
    report = replace(
        report.noting(*done),
        rows=len(ids),
        matched=matched,
        unmatched=unmatched,
        unmatched_examples=tuple(map(repr, rows.texts[pd.unique(ids[nodes < 0])[:3]])),
        blank=len(ids) - matched - unmatched,
        absent_ids=tuple(rows.texts[absent["id"]].tolist()),
        absent_classes=tuple(absent["class"].tolist()),
    )
    labels = rules.make_labels(len(graph), nodes[classes.index], classes)
    return rules.with_labels(graph, labels, report)


def _find_header(rows: Rows, join: Join) -> Rows:
    """A header stands above the first row that names a node, and its cells are not classes."""
    if rows.header:
        return rows
    is_node = join.node_of[rows.codes(join.column)] >= 0
    first = rows.sample[0]
    is_named = any(map(_is_id_name, first)) and any(map(_is_class_name, first))
    if is_named and (not is_node[0] or (rows.codes(1) == rows.codes(1)[0]).sum() == 1):
        return rows.with_header()
    above = rows.sample[: min(int(is_node.argmax()), 30)]
    for index, row in enumerate(above):
        cell = "".join(row[join.column : join.column + 1])
        if len(row) > 1 and (_is_id_name(cell) or (not row[0] and len(row) >= rows.usual_width)):
            return rows.with_header(index)
    for index, row in enumerate(above):
        others = [rows.codes(n) for n in range(min(len(row), 20)) if n != join.column]
        is_new = all((codes == codes[index]).sum() == 1 for codes in others)
        fits = len(row) >= max(2, rows.usual_width - rows.quoted)
        if fits and is_new and not any(map(is_number, row)):
            return rows.with_header(index)
    return header_from_comment(rows, lambda names: _is_id_name(names[0]))


def _guess_layout(rows: Rows, join: Join) -> str:
    if rows.width == 2 or (rows.header and rows.width == len(rows.header)):
        return "table"
    row, _, codes = rows.flat(1)
    further = np.unique(codes)
    uneven = (rows.widths != rows.width).any()
    are_members = len(further) > len(rows) or (uneven and (join.node_of[rows.codes(0)] < 0).all())
    if are_members and (join.node_of[further] >= 0).mean() > 0.5 and not rows.header:
        return "class_per_line"
    if join.column != 0:
        return "table"
    # Further fields are further classes if they draw on the same values, and no line repeats one.
    shared = np.isin(rows.codes(1), rows.flat(2)[2]).any()
    repeats = len(np.unique(row.astype(np.int64) << 32 | codes)) < 0.95 * len(codes)
    in_words = rows.delimiter == " " and not is_number(rows.texts[further[0]])
    if in_words and uneven and not shared and len(rows) > 10:
        line = int(np.argmax(rows.widths > 2))
        raise InputError(
            f"Line {rows.lines[line]} may hold one class with spaces or several classes: "
            f"{' '.join(rows.row(line))[:60]!r}. Part the columns with tabs or commas, or "
            "choose the layout.",
            Hint("label_format", ("node_per_line",)),
        )
    few_values = len(further) <= max(len(rows), 10)
    return "node_per_line" if not repeats and (shared or (uneven and few_values)) else "table"


def _table(rows: Rows, join: Join) -> pd.DataFrame:
    """Every column but the ids and any unnamed row numbers."""
    counter = 0 if rows.header and not rows.header[0] else None
    columns = {
        name: rows.column(number)
        for number, name in enumerate(rows.names)
        if number not in (join.column, counter)
    }
    return pd.DataFrame(columns, index=range(len(rows)), dtype="str")


def _with_attributes(graph: Graph, table: pd.DataFrame, nodes: np.ndarray) -> Graph:
    if len(table.columns) > _MAX_ATTRIBUTES:
        return graph
    facts = table.set_axis(nodes)[nodes >= 0]
    if facts.index.has_duplicates:  # keep the columns that have one value a node
        facts = facts.loc[:, facts.groupby(level=0).nunique().max() == 1]
    facts = facts[~facts.index.duplicated()].reindex(range(len(graph)), fill_value="")
    if facts.columns.empty:
        return graph
    both = facts if graph.attributes is None else graph.attributes.assign(**facts)
    return rules.with_names(replace(graph, attributes=both), facts)


def _table_classes(
    rows: Rows, table: pd.DataFrame, column: str | bool | None
) -> tuple[str | None, pd.Series, list[str]]:
    """The class column's name, the classes under the number of their row, and any note."""
    names, notes = list(table), list[str]()
    if isinstance(column, str):
        column = names[position_of(column, names)]
    elif len(names) > 1 and _is_one_hot(table):
        row, position = np.nonzero(table.isin(["1", "1.0", "True", "TRUE"]).to_numpy())
        return None, pd.Series(table.columns[position], index=row), []
    elif len(names) > _MAX_ATTRIBUTES and not rows.header:
        column = names[-1]  # features, then the class
    else:
        column, notes = rules.class_column(table)
        if not column and len(names) == 1 and not rules.name_column(table):
            column = names[0]
    if not isinstance(column, str):
        return None, pd.Series([], dtype="str", index=np.array([], int)), []
    cells = table[column]
    # NA can be North America. It is a missing value among numbers, and in files that R wrote.
    missing = cells.isin(["NA", "NaN", "nan", "N/A", "NULL"])
    others = cells[~missing & (cells != "")]
    if missing.any() and (others.str.fullmatch(r"[-\d.]+").all() or rows.bare_na):
        cells = cells[~missing]
    return column, rules.split_cells(cells), notes


def _is_one_hot(table: pd.DataFrame) -> bool:
    marks = ["", "0", "1", "0.0", "1.0", "True", "False", "TRUE", "FALSE"]
    if any(name.lower() in rules.CLASS_WORDS and name != "y" for name in table):
        return False
    return all(table[name].isin(marks).all() for name in reversed(table.columns))
