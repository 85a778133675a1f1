"""A table of facts about nodes, joined to the graph by id."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.graph import Graph, places_of
from deepwalk_viz.io.labels import classes as rules
from deepwalk_viz.io.options import LABEL_FORMATS, Options, check_limit, position_of
from deepwalk_viz.io.table import header, numbers
from deepwalk_viz.io.table.cells import BLANK, Table, table_from_frame, texts_of, tidy
from deepwalk_viz.io.table.numbers import MISSING, is_number
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport, count, folded

Columns = dict[str, np.ndarray]  # the codes of each column, by name


@dataclass(frozen=True)
class Join:
    """How a table's cells find their nodes."""

    column: int
    node_of: np.ndarray  # for each distinct text, its node's row or -1
    found: int
    notes: tuple[str, ...] = ()


def join_labels(graph: Graph, table: Table, source: str, options: Options) -> Graph:
    layout, remarks = options.label_format, list[str]()
    if not len(table):
        raise InputError("It is empty.")
    if table.width < 2 and layout != "class_per_line":
        table = _by_position(graph, table)
    table = header.without_titles(table)
    table = numbers.with_whole_numbers(numbers.with_whole_numbers(table, 0), 1)
    side, table = _find_side(graph, table, source, options, remarks)
    top, join = table.header or (*table.sample[0],), find_join(graph, table, side)
    if not len(table := _find_header(table, join)):
        raise InputError("It has a header but no rows.")
    join = find_join(graph, table, side) if table.header not in (None, top) else join
    join = join if options.spelling == "exact" else _forgiving_case(graph, table, join, side)
    layout = layout or ("table" if isinstance(options.label_column, str) else _layout(table, join))
    report = LabelReport(source, LABEL_FORMATS[layout], skipped=table.skipped, notes=join.notes)

    if layout == "table":
        ids = table.codes(join.column)
        columns = _other_columns(table, join.column, len(graph), remarks)
        facts = numbers.typed_columns(table, columns)
        chosen, classes = _table_classes(table, facts, columns, options, remarks)
        report = replace(report, column=chosen, columns=tuple(columns)[-200:])
        graph = _with_attributes(graph, table, facts, columns, join.node_of[ids], chosen)
        kept = () if graph.attributes is None else graph.attributes.columns
        if lost := [name for name in columns if name != chosen and name not in kept]:
            remarks.append(f"Not kept, as a node has several values: {', '.join(lost[:12])}.")
    elif layout == "node_per_line":
        ids, (row, _, codes) = table.codes(0), table.flat(1)
        classes = rules.tidy_classes(pd.Series(table.spelt(codes), row), options, remarks)
        remarks.append("Each line is a node and its classes.")
    else:
        named = bool((join.node_of[heads := table.codes(0)] < 0).all())
        row, _, ids = table.flat(int(named))
        classes = pd.Series(table.spelt(heads[row]) if named else (row + 1).astype(str))
        classes = rules.tidy_classes(classes, options, remarks)
        remarks.append("Each line is one class; every member counts as a row.")

    nodes = join.node_of[ids]
    if (nodes < 0).all():
        theirs, ours = (str([*some])[1:-1] for some in (table.texts[ids[:3]], graph.own_ids[:3]))
        raise InputError(f"None of its ids is in the graph: it has {theirs}, and the graph {ours}.")
    classes = classes[:0] if options.label_column is False else classes
    strangers = pd.DataFrame({"id": ids})[(nodes < 0) & (ids != BLANK)]
    absent = strangers.join(classes.rename("class")).fillna("").drop_duplicates()
    classes = classes[nodes[classes.index] >= 0]
    matched, unmatched = classes.index.nunique(), int((nodes < 0).sum())
    report = replace(
        report,
        rows=len(ids),
        matched=matched,
        unmatched=unmatched,
        unmatched_examples=tuple(map(repr, table.texts[pd.unique(ids[nodes < 0])[:3]])),
        blank=len(ids) - matched - unmatched,
        absent_ids=tuple(table.spelt(absent["id"].to_numpy()).tolist()),
        absent_classes=tuple(absent["class"].tolist()),
    )
    labels = Labels.from_pairs(len(graph), nodes[classes.index], classes)
    return graph.with_labels(labels, report, *remarks)


def _by_position(graph: Graph, table: Table) -> Table:
    """A lone column has the class of each node in turn, where the nodes are numbered."""
    facts = {} if graph.attributes is None else graph.attributes
    places = numbers.whole_numbers(pd.Index(facts.get("number", graph.index)).astype("str"))
    name = table.sample[0][0]
    if not table.header and not is_number(name) and table.top(0).count(name) == 1:
        has_header = rules.is_class_name(name) or len(table) == len(graph) + 1
        table = table.with_header() if has_header else table
    first, size = int(places.min() > 0), len(table)
    # From 0, more rows may follow for nodes in no edge, unless a blank line has shifted them.
    spare = size - (places.max() + 1 - first)
    fits = places.min() >= 0 and (spare == 0 or (spare > 0 and not first))
    fits = fits and (size == len(graph) or np.diff(table.lines).max(initial=1) == 1)
    if not fits or (size > 3 and table.uses(0).max() == 1):
        raise InputError("It has one column, and not a class for each number in turn. Add the ids.")
    ids = np.arange(first, first + size).astype(str).astype(object)
    ids[places - first] = graph.nodes
    frame = pd.DataFrame({"id": ids, "class": table.column(0)})
    return replace(table_from_frame(frame), skipped=table.skipped)


def _find_side(
    graph: Graph, table: Table, source: str, options: Options, remarks: list[str]
) -> tuple[str | None, Table]:
    """The side of a two-mode graph that the table is about, if it is about one; and its rows."""
    if not (sides := list(graph.side_names)):
        return None, table
    top = [*(table.header or table.sample[0])]
    marks = table.column(top.index("side")) if "side" in top else pd.Index([])
    named = [side for side in sides if side in marks]  # as in our own exports
    for text in [top[0], source.rpartition("/")[2].partition(".")[0], *top[1:20]]:
        named = named or [side for side in sides if header.stem(text) == header.stem(side) != ""]
    if not named and (kind := header.kind_of(top[0])) is not None:
        named = [side for side in sides if header.kind_of(side) == kind]
    if options.label_side is not None:
        named = [sides[position_of(options.label_side, sides, "side", "label_side")]]
    if len(named) == 1:
        others = np.flatnonzero(marks.isin(sides) & (marks != named[0]))
        return named[0], table.skip(others, "of the other side")
    found = np.array([find_join(graph, table, side).found for side in sides])
    together, best = find_join(graph, table).found, sides[int(found.argmax())]
    if not found.all() or together >= found.sum():  # no id fits both sides
        by_chance = 10 * found.min() < found.max() and graph.own_ids[0].isdigit()
        return best if by_chance or (graph.unprefixed and not together) else None, table
    question = f"Are the labels for {sides[0]!r} or for {sides[1]!r}? The ids fit both."
    hint = Hint.of("label_side", {side: side for side in sides}, best)
    if found.min() == found.max():
        raise table.question(f"{question} Choose the side.", hint)
    remarks.append(Doubt(f"{question} They were joined to {best!r}.", hint))
    return best, table


def find_join(graph: Graph, table: Table, side: str | None = None) -> Join:
    """The column that finds the most nodes: by id or, where that does better, by name or number."""
    keys = {"id": pd.Index(graph.own_ids if side else graph.nodes, dtype="str")}
    facts = {} if graph.attributes is None else graph.attributes
    keys |= {"name": pd.Index(graph.names, dtype="str")} if graph.names else {}
    keys |= {f"own {n}": pd.Index(texts_of(facts[n])) for n in ("number", "id") if n in facts}
    top, joins = table.header or table.sample[0], []
    texts = [pa.array(t) for t in (table.texts, table.texts.str.removeprefix("'"))]  # as exported
    for kind, key in keys.items():
        key = key.where(np.array(graph.sides) == side, "") if side else key
        key = key if kind == "id" else key.where(~key.duplicated(keep=False), "")
        known = tidy(pa.array(key.to_numpy(), pa.large_string()))
        found_at = (pc.index_in(each, known) for each in texts[: 2 - texts[0].equals(texts[1])])
        node_of = np.array(pc.coalesce(*found_at).fill_null(-1))
        node_of[BLANK] = -1
        notes = () if kind == "id" else (f"Rows were matched to nodes by their {kind}.",)
        for column in range(min(table.width, 20)):
            found = int((node_of[pd.unique(table.codes(column))] >= 0).sum())
            name = "".join(top[column : column + 1])
            # Row numbers and numbered classes find nodes by chance, so a name counts for more.
            is_class = rules.is_class_name(name) and (column > 0 or not _is_id_name(name))
            trust = 0.1 if is_class else 4 if _is_id_name(name) else 1
            trust *= 0.4 if not name else 2 if column == 0 else 1
            joins.append((found * trust, Join(column, node_of, found, notes)))
    return max(joins, key=lambda entry: entry[0])[1]


def _is_id_name(name: str) -> bool:
    return set() < set(header.words(name)) <= header.NODE_WORDS


def _forgiving_case(graph: Graph, table: Table, join: Join, side: str | None) -> Join:
    """Let "ann" find the node "Ann", if no other node is spelt alike and no row names Ann."""
    ids = pd.unique(table.codes(join.column))
    strangers = ids[(join.node_of[ids] < 0) & (ids != BLANK)]
    if not len(strangers) or table.texts[strangers].str.isdigit().all():
        return join
    keys = folded(pd.Index(graph.own_ids, dtype="str"))
    keys = keys.where(np.array(graph.sides) == side, "") if side else keys
    found = places_of(folded(table.texts[strangers]), keys)
    found[np.isin(found, join.node_of[ids])] = -1
    join.node_of[strangers], more = found, int((found >= 0).sum())
    note = f"{count(more, 'id')} matched a node but for letter case or spaces."
    return replace(join, notes=(*join.notes, note)) if more else join


def _find_header(table: Table, join: Join) -> Table:
    """A header stands above the first row that names a node, and its cells are not classes."""
    if table.header:
        return table
    is_node = join.node_of[table.codes(join.column)] >= 0
    first = table.sample[0]
    is_named = any(map(_is_id_name, first)) and any(map(rules.is_class_name, first))
    if is_named and (not is_node[0] or (table.codes(1) == table.codes(1)[0]).sum() == 1):
        return table.with_header()
    above = table.sample[: min(int(is_node.argmax()), 30)]
    for index, row in enumerate(above):
        cell = "".join(row[join.column : join.column + 1])
        if len(row) > 1 and (_is_id_name(cell) or (not row[0] and len(row) >= table.usual_width)):
            return table.with_header(index)
    for index, row in enumerate(above):
        others = (table.codes(n) for n in range(min(len(row), 20)) if n != join.column)
        fits = len(row) >= max(2, table.usual_width - table.quoted) and not any(map(is_number, row))
        if fits and all((codes == codes[index]).sum() == 1 for codes in others):
            return table.with_header(index)
    return header.header_from_comment(table, lambda names: _is_id_name(names[0]))


def _layout(table: Table, join: Join) -> str:
    if table.width <= 2 or (table.header and table.width == len(table.header)):
        return "table"
    row, _, codes = table.flat(1)
    further = np.unique(codes)
    uneven = (table.widths != table.width).any()
    are_members = len(further) > len(table) or (uneven and (join.node_of[table.codes(0)] < 0).all())
    if are_members and (join.node_of[further] >= 0).mean() > 0.5 and not table.header:
        return "class_per_line"
    if join.column != 0:
        return "table"
    # Further fields are further classes if they draw on the same values, and no line repeats one.
    shared = np.isin(table.codes(1), table.flat(2)[2]).any()
    repeats = len(np.unique(row.astype(np.int64) << 32 | codes)) < 0.95 * len(codes)
    in_words = table.delimiter == " " and not is_number(table.texts[further[0]])
    if in_words and uneven and not shared and len(table) > 10:
        message = "Does a line hold several classes? If not, part the columns with tabs or commas."
        raise table.question(message, Hint.of("label_format", {"node_per_line": "Several classes"}))
    few_values = len(further) <= max(len(table), 10)
    return "node_per_line" if not repeats and (shared or (uneven and few_values)) else "table"


def _other_columns(table: Table, ids: int, nodes: int, remarks: list[str]) -> Columns:
    """Every column but the ids, unnamed row numbers and those that are empty."""
    filled = np.bincount(table.flat()[1], minlength=table.width)
    filled[[ids, 0 if table.header and not table.header[0] else ids]] = 0
    uses = {column: filled[column] for column in np.flatnonzero(filled).tolist()}
    kept = rules.worth_keeping(uses, len(table), remarks)
    check_limit(len(kept) * max(len(table), nodes), "cells")
    return {table.names[column]: table.codes(column) for column in kept}


def _with_attributes(
    graph: Graph, table: Table, facts: pd.DataFrame, columns: Columns, nodes: Any, chosen: Any
) -> Graph:
    """Add the columns that have one value a node. `nodes` has each row's node, or -1."""
    rows, row_of = np.flatnonzero(nodes >= 0), np.full(len(graph), -1)
    row_of[nodes[rows]] = rows
    last = row_of[nodes[rows]]
    if not (single := [n for n, codes in columns.items() if (codes[rows] == codes[last]).all()]):
        return graph
    facts = facts[single].reindex(row_of).set_axis(graph.index.rename("id"))
    if (column := rules.name_column(facts)) and column != chosen:
        written = pd.DataFrame({"name": table.spelt(np.append(columns[column], BLANK)[row_of])})
        graph = replace(graph, names=rules.display_names(graph, written))
    if (old := graph.attributes) is not None:
        both = old.columns.intersection(single)
        for name in both:  # nodes that the table does not name keep their value
            facts[name] = facts[name].where(row_of >= 0, old[name]).infer_objects()
        facts = pd.concat([old.drop(columns=both), facts], axis=1)
    return replace(graph, attributes=facts)


def _table_classes(
    table: Table, facts: pd.DataFrame, columns: Columns, options: Options, remarks: list[str]
) -> tuple[str | None, pd.Series]:
    """The class column's name, and the classes under the number of their row."""
    names, told, column = list(columns), options.label_column, None
    marks = table.texts.isin(["1", "1.0", "True", "TRUE"])
    blanks = table.texts.isin(["", "0", "0.0", "False", "FALSE"])
    may_be_marks = len(names) > 1 and {*map(str.lower, names)} & {*rules.CLASS_WORDS} <= {"y"}
    if isinstance(told, str):
        column = names[position_of(told, names, "column", "label_column")]
    elif may_be_marks and all((marks | blanks)[columns[name]].all() for name in names[::-1]):
        row, position = np.nonzero(np.column_stack([marks[codes] for codes in columns.values()]))
        return None, pd.Series(facts.columns[position], index=row)  # a column for each class
    elif told is not False and len(names) > 60 and not table.header:
        column = names[-1]  # features, then the class
    elif told is not False:
        column = rules.class_column(facts, remarks, take_lone=True)
    if column is None:
        return None, pd.Series([], dtype="str", index=np.array([], int))
    cells = pd.Series(table.spelt(columns[column]), name=column)
    # NA can be North America. It is a missing value among numbers, and in files that R wrote.
    if facts[column].dtype.kind in "if" or table.bare_na:
        cells = cells[~cells.isin(MISSING)]
    return column, rules.classes_in(cells, options, remarks)
