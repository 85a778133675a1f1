"""A table of facts about nodes, joined to the graph by id."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.labels import classes as rules
from deepwalk_viz.io.options import LABEL_FORMATS, Options, check_limit, position_of
from deepwalk_viz.io.table.cells import BLANK, Table, table_from_frame, texts_of, tidy
from deepwalk_viz.io.table.header import (
    NODE_WORDS,
    header_from_comment,
    kind_of,
    stem,
    without_titles,
    words,
)
from deepwalk_viz.io.table.numbers import MISSING, is_number, typed_columns, with_whole_numbers
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport, count


@dataclass(frozen=True)
class Join:
    """How a table's cells find their nodes."""

    column: int
    node_of: np.ndarray  # for each distinct text, its node's row or -1
    found: int
    notes: tuple[str, ...] = ()


def join_labels(graph: Graph, table: Table, source: str, options: Options) -> Graph:
    layout = options.label_format
    if not len(table):
        raise InputError("It is empty.")
    if table.width < 2 and layout != "class_per_line":
        table = _by_position(graph, table)
    table = with_whole_numbers(with_whole_numbers(without_titles(table), 0), 1)
    side, table, remarks = _find_side(graph, table, source, options)
    table = _find_header(table, join := find_join(graph, table, side))
    if not len(table):
        raise InputError("It has a header but no rows.")
    join = find_join(graph, table, side) if table.header else join
    join = join if options.spelling == "exact" else _forgiving_case(graph, table, join, side)
    layout = layout or ("table" if isinstance(options.label_column, str) else _layout(table, join))
    report = LabelReport(source, LABEL_FORMATS[layout], skipped=table.skipped, notes=join.notes)

    if layout == "table":
        ids = table.codes(join.column)
        columns, on_columns = _other_columns(table, join.column, len(graph))
        facts = typed_columns(table, columns)
        chosen, classes, on_classes = _table_classes(table, facts, columns, options)
        graph, on_attributes = _with_attributes(
            graph, table, facts, columns, join.node_of[ids], chosen
        )
        report = replace(report, column=chosen, columns=tuple(columns)[-200:])
        remarks += on_columns + on_classes + on_attributes
    else:
        heads = table.codes(0)
        if layout == "node_per_line":
            ids, (row, _, codes) = heads, table.flat(1)
            classes = pd.Series(table.spelt(codes), index=row)
            remarks.append("Each line is a node and its classes.")
        else:
            named = bool((join.node_of[heads] < 0).all())
            row, _, ids = table.flat(int(named))
            classes = pd.Series(table.spelt(heads[row]) if named else (row + 1).astype(str))
            remarks.append(
                f"Each of the {len(table):,} lines is one class; every member counts as a row."
            )
        classes, done = (
            (classes, []) if options.spelling == "exact" else rules.tidy_classes(classes)
        )
        remarks += done

    nodes = join.node_of[ids]
    if (nodes < 0).all():
        theirs, ours = (
            ", ".join(map(repr, some)) for some in (table.texts[ids[:3]], graph.own_ids[:3])
        )
        raise InputError(
            f"None of its ids is in the graph: it has {theirs}, and the graph has {ours}. "
            "Ids are compared as text, so spell them alike in both files."
        )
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
    return rules.with_labels(graph, labels, report, *remarks)


def _by_position(graph: Graph, table: Table) -> Table:
    """A lone column has the class of each node in turn, where the nodes are numbered."""
    facts = {} if graph.attributes is None else graph.attributes
    numbers = np.asarray(pd.to_numeric(facts.get("number", graph.index), errors="coerce"), float)
    if (
        not table.header
        and not is_number(name := table.sample[0][0])
        and table.uses(0)[table.codes(0)[0]] == 1
    ):
        table = (
            table.with_header()
            if rules.is_class_name(name) or len(table) == len(graph) + 1
            else table
        )
    first, gaps = int(numbers.min() > 0), len(table) > 1 and np.diff(table.lines).max() > 1
    fits = numbers.max() + 1 - first == len(table) or (
        numbers.min() == 0 and numbers.max() < len(table)
    )
    if (
        not fits
        or graph.unprefixed
        or (gaps and len(table) != len(graph))
        or table.uses(0).max(initial=0) == 1 < len(table) - 2
    ):
        raise InputError(
            f"It has one column, of {count(len(table), 'row')}. Each row needs a node's id and "
            "then its class, unless there is one class for each of the nodes' numbers in turn."
        )
    ids = np.arange(first, first + len(table)).astype(str).astype(object)
    ids[numbers.astype(int) - first] = graph.nodes
    frame = pd.DataFrame({"id": ids, "class": table.column(0)})
    return replace(table_from_frame(frame), skipped=table.skipped)


def _find_side(
    graph: Graph, table: Table, source: str, options: Options
) -> tuple[str | None, Table, list[str]]:
    """The side of a two-mode graph that the table is about, if it is about one."""
    sides = list(graph.side_names)
    if not sides:
        return None, table, []
    top = table.header or table.sample[0]
    marks = table.column(list(top).index("side")) if "side" in top else pd.Index([])
    named = [side for side in sides if side in marks]  # as in our own exports
    for text in [*top[:1], source.rpartition("/")[2].partition(".")[0], *top[1:20]]:
        named = named or [side for side in sides if stem(text) == stem(side) != ""]
    named = named or [
        side for side in sides if kind_of(side) is not None and kind_of(side) == kind_of(top[0])
    ]
    if options.label_side is not None:
        named = [sides[position_of(options.label_side, sides, "side", "label_side")]]
    if len(named) == 1:
        others = np.flatnonzero(marks.isin(sides) & (marks != named[0]))
        return named[0], table.skip(others, "of the other side"), []
    found = np.array([find_join(graph, table, side).found for side in sides])
    shares, together = found / np.bincount(graph.side_codes), find_join(graph, table).found
    best = int(np.argmax(found * shares))
    if not found.all() or together >= found.sum():  # no id is in doubt
        by_chance = 10 * found.min() < found.max() and graph.own_ids[0].isdigit()
        return sides[best] if by_chance or (graph.unprefixed and not together) else None, table, []
    question = f"Is it about {sides[best]!r} or about {sides[1 - best]!r}? Both have such ids."
    hint = Hint("label_side", (sides[best], sides[1 - best]))
    if found[best] <= found[1 - best] and (shares[best] < 0.9 or shares.min() == shares.max()):
        raise table.question(f"{question} Choose the side.", hint)
    return (
        sides[best],
        table,
        [Doubt(f"{source}: {question} It was joined to {sides[best]!r}.", hint)],
    )


def find_join(graph: Graph, table: Table, side: str | None = None) -> Join:
    """The column that finds the most nodes: by id or, where that does better, by name or number."""
    ids = pd.Index(graph.own_ids if side else graph.nodes, dtype="str")
    keys = {"id": ids}
    if graph.names:
        keys["name"] = pd.Index(graph.names, dtype="str")
    for name in ("number", "id"):
        if graph.attributes is not None and name in graph.attributes:
            keys[f"{name} in the graph file"] = pd.Index(texts_of(graph.attributes[name]))
    texts, top, joins = pa.array(table.texts), table.header or table.sample[0], []
    for kind, key in keys.items():
        key = key.where(np.array(graph.sides) == side, "") if side else key
        key = key if kind == "id" else key.where(~key.duplicated(keep=False), "")
        known = tidy(pa.array(key.to_numpy(), pa.large_string()))
        found_at = pc.index_in(texts, known)
        if found_at.null_count and table.texts.str.startswith("'").any():  # a spreadsheet's guard
            found_at = pc.coalesce(
                found_at, pc.index_in(pa.array(table.texts.str.removeprefix("'")), known)
            )
        node_of = found_at.fill_null(-1).to_numpy(zero_copy_only=False).copy()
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
    return bool(words(name)) and set(words(name)) <= NODE_WORDS


def _forgiving_case(graph: Graph, table: Table, join: Join, side: str | None) -> Join:
    """Let "ann" find the node "Ann", if no other node is spelt alike and no row names Ann."""
    ids = pd.unique(table.codes(join.column))
    strangers = ids[(join.node_of[ids] < 0) & (ids != BLANK)]
    if not len(strangers) or table.texts[strangers].str.isdigit().all():
        return join
    nodes = pd.Series(range(len(graph)), rules.folded(pd.Index(graph.own_ids, dtype="str")))
    nodes = nodes[np.array(graph.sides) == side] if side else nodes
    nodes = nodes[~nodes.index.duplicated(keep=False) & ~nodes.isin(join.node_of[ids])]
    found = nodes.reindex(rules.folded(table.texts[strangers]), fill_value=-1).to_numpy()
    if not (more := int((found >= 0).sum())):
        return join
    node_of = join.node_of.copy()
    node_of[strangers] = found
    note = f"{count(more, 'id')} matched a node but for letter case or spaces."
    return Join(join.column, node_of, join.found + more, (*join.notes, note))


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
        others = [table.codes(n) for n in range(min(len(row), 20)) if n != join.column]
        is_new = all((codes == codes[index]).sum() == 1 for codes in others)
        fits = len(row) >= max(2, table.usual_width - table.quoted)
        if fits and is_new and not any(map(is_number, row)):
            return table.with_header(index)
    return header_from_comment(table, lambda names: _is_id_name(names[0]))


def _layout(table: Table, join: Join) -> str:
    if table.width == 2 or (table.header and table.width == len(table.header)):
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
        line = int(np.argmax(table.widths > 2))
        raise table.question(
            f"Line {table.lines[line]} may hold one class with spaces or several classes: "
            f"{' '.join(table.row(line))[:60]!r}. Part the columns with tabs or commas, or "
            "choose the layout.",
            Hint("label_format", ("node_per_line",), ("Several classes",)),
        )
    few_values = len(further) <= max(len(table), 10)
    return "node_per_line" if not repeats and (shared or (uneven and few_values)) else "table"


def _other_columns(table: Table, ids: int, nodes: int) -> tuple[dict[str, np.ndarray], list[str]]:
    """The codes of every column but the ids, unnamed row numbers and those that are empty."""
    filled = np.bincount(table.flat()[1], minlength=table.width)
    filled[[ids, *[0] * bool(table.header and not table.header[0])]] = 0
    numbers = np.flatnonzero(filled).tolist()
    kept = [n for place, n in enumerate(numbers) if place < 200 or 100 * filled[n] >= len(table)]
    check_limit(len(kept) * max(len(table), nodes), "cells")
    note = f"Left out {count(len(numbers) - len(kept), 'column')} that hardly any row fills."
    return {table.names[n]: table.codes(n) for n in kept}, [note] * (len(kept) < len(numbers))


def _with_attributes(
    graph: Graph,
    table: Table,
    facts: pd.DataFrame,
    columns: dict[str, np.ndarray],
    nodes: np.ndarray,
    chosen: str | None,
) -> tuple[Graph, list[str]]:
    """Add the columns that have one value a node, and say which do not."""
    rows = np.flatnonzero(nodes >= 0)
    row_of = np.full(len(graph), -1)
    row_of[nodes[rows]] = rows
    single = [
        name for name, codes in columns.items() if (codes[rows] == codes[row_of[nodes[rows]]]).all()
    ]
    others = [repr(name) for name in columns.keys() - {*single, chosen}]
    notes = [f"Not kept, as a node has several values: {', '.join(sorted(others)[:12])}."] * bool(
        others
    )
    if not single:
        return graph, notes
    facts = facts[single].reindex(row_of).set_axis(graph.index.rename("id"))
    names = graph.names
    if (column := rules.name_column(facts)) and column != chosen:
        written = table.spelt(np.append(columns[column], BLANK)[row_of])
        names = rules.display_names(graph, pd.DataFrame({"name": written}))
    if (old := graph.attributes) is not None:
        both = old.columns.intersection(single)
        for name in both:  # nodes that the table does not name keep their value
            facts[name] = facts[name].where(row_of >= 0, old[name]).infer_objects()
        facts = pd.concat([old.drop(columns=both), facts], axis=1)
    return replace(graph, attributes=facts, names=names), notes


def _table_classes(
    table: Table, facts: pd.DataFrame, columns: dict[str, np.ndarray], options: Options
) -> tuple[str | None, pd.Series, list[str]]:
    """The class column's name, the classes under the number of their row, and remarks."""
    names, column, remarks = list(columns), options.label_column, list[str]()
    if isinstance(column, str):
        column = names[position_of(column, names, "column", "label_column")]
    elif column is False:
        column = None
    elif len(names) > 1 and _is_one_hot(table, columns):
        marked = table.texts.isin(["1", "1.0", "True", "TRUE"])
        row, position = np.nonzero(np.column_stack([marked[codes] for codes in columns.values()]))
        return None, pd.Series(facts.columns[position], index=row), []
    elif len(names) > 60 and not table.header:
        column = names[-1]  # features, then the class
    else:
        column, remarks = rules.class_column(facts)
        if not column and len(names) == 1:
            remarks = rules.doubt_of_amounts(names[0], facts[names[0]])
            column = None if remarks or rules.name_column(facts) else names[0]
    if not isinstance(column, str):
        return None, pd.Series([], dtype="str", index=np.array([], int)), remarks
    cells = pd.Series(table.spelt(columns[column]), name=column)
    # NA can be North America. It is a missing value among numbers, and in files that R wrote.
    if facts[column].dtype.kind in "if" or table.bare_na:
        cells = cells[~cells.isin(MISSING)]
    if facts[column].dtype.kind == "f" and re.search(r"e\+\d\d$", cells.iloc[0]):
        cells = texts_of(facts[column]).rename(column)  # as numpy.savetxt writes whole numbers
    classes, done = rules.classes_in(cells, options)
    return column, classes, remarks + done


def _is_one_hot(table: Table, columns: dict[str, np.ndarray]) -> bool:
    marks = table.texts.isin(["", "0", "1", "0.0", "1.0", "True", "False", "TRUE", "FALSE"])
    if any(name.lower() in rules.CLASS_WORDS and name != "y" for name in columns):
        return False
    return all(marks[codes].all() for codes in reversed(columns.values()))
