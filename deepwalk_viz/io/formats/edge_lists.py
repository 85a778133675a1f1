"""Tables with one edge a row: plain CSV, SNAP, KONECT, Gephi, STRING and the like."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Doubt, InputError
from deepwalk_viz.io.listing import Listing, number_nodes, two_mode_ids
from deepwalk_viz.io.options import FORMATS, Options, position_of
from deepwalk_viz.io.table.headers import (
    find_header,
    named_ends,
    named_weight,
    surely_weight,
    words,
)
from deepwalk_viz.io.table.numbers import are_times, check_weights, is_date, is_number, to_numbers
from deepwalk_viz.io.table.rows import BLANK, SAMPLE, Rows, tally
from deepwalk_viz.report import Report

_COUNTER = re.compile(r"(edge |link )?(id|index|row|no)|unnamed 0|")
_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")


def table_report(rows: Rows, format: str) -> Report:
    return Report(
        format=FORMATS[format],
        delimiter=rows.delimiter,
        header=rows.header is not None,
        columns=tuple(rows.names[:200]),
        preview=tuple(tuple(cell[:200] for cell in row[:200]) for row in rows.sample[:5]),
        skipped=rows.skipped,
    )


def is_konect(rows: Rows) -> bool:
    return bool(rows.comments and _KONECT.match(rows.comments[0]))


def read_edge_list(rows: Rows, options: Options) -> Listing:
    rows = _without_size_line(find_header(rows, options.header))
    if not len(rows) or rows.width < 2:
        raise InputError(
            "It holds no edges. Each row needs two nodes, parted by a comma, semicolon, tab or "
            "space; name any other delimiter."
        )
    _check_widths(rows)
    source, target = _choose_ends(rows, options)
    report = _with_promised_count(table_report(rows, "edges"), rows)

    whole = (rows.codes(source) != BLANK) & (rows.codes(target) != BLANK)
    if not whole.all():
        report = replace(report, dropped=(tally("for lack of a second node", rows.lines[~whole]),))
        rows = replace(rows.take(whole), header=tuple(rows.names) if rows.header else None)
    names = report.columns if len(report.columns) > len(rows.names) else rows.names
    weight, weights, note = _choose_weights(rows, options, (source, target))
    declared, two_way = _declared_direction(rows)
    used = (source, target, weight)
    report = replace(
        report.noting(*note),
        source_column=names[source],
        target_column=names[target],
        weight_column=None if weight is None else names[weight],
        unused=tuple(name for column, name in enumerate(names) if column not in used),
        declared_directed=declared,
    )

    rows, sources, targets = _one_spelling(rows, rows.codes(source), rows.codes(target))
    if options.two_mode or (
        options.two_mode is None and is_konect(rows) and "bip" in rows.comments[0]
    ):
        left, from_left = number_nodes(rows.texts, sources)
        right, from_right = number_nodes(rows.texts, targets)
        ids, kinds = two_mode_ids(left, right, _side_names(rows, source, target))
        report = report.noting("It is two-mode: the two columns number different nodes.")
        targets = from_right[targets] + len(left)
        return Listing(ids, from_left[sources], targets, weights, report, two_way, kinds)
    ids, positions = number_nodes(rows.texts, sources, targets)
    for node in ids[ids.str.contains("\n", regex=False)][:100] if rows.delimiter else ():
        if all(rows.delimiter in line for line in node.split("\n")[:-1]):
            raise InputError(f"A stray quotation mark runs rows together at {node[:40]!r}.")
    report = replace(report, doubts=_doubts(sources, targets, names[target]))
    return Listing(ids, positions[sources], positions[targets], weights, report, two_way)


def _side_names(rows: Rows, *ends: int) -> tuple[str, str]:
    one, other = (" ".join(w for w in words(rows.names[end]) if w != "id") for end in ends)
    return (one, other) if rows.header and one and other and one != other else ("left", "right")


def _doubts(sources: np.ndarray, targets: np.ndarray, target_name: str) -> tuple[Doubt, ...]:
    """A label file reads as an edge list too: each node once, joined to one of a few classes."""
    ones, others = np.bincount(sources), np.bincount(targets)
    many, few = int((ones > 0).sum()), int((others > 0).sum())
    if many < max(20, 0.95 * len(sources), 5 * few) or ones[: len(others)] @ others[: len(ones)]:
        return ()
    return (
        Doubt(
            f"This looks like a table of labels, not of edges: {target_name!r} has only {few:,} "
            "different values, and each node comes once. Is it the right file or sheet?"
        ),
    )


def _one_spelling(rows: Rows, *ends: np.ndarray) -> tuple[Rows, np.ndarray, np.ndarray]:
    """pandas writes 7.0 throughout a column that has a gap, and 7 in the other."""
    if len(rows) and sum(rows.texts[codes[0]].endswith(".0") for codes in ends) == 1:
        pointed, plain = sorted(
            (rows.texts[codes] for codes in ends), key=lambda ids: "." not in ids[0]
        )
        if pointed.str.fullmatch(r"\d+\.0").all() and plain.str.isdigit().all():
            codes, texts = rows.texts.str.removesuffix(".0").factorize()
            return (
                replace(rows, texts=texts, cells=codes[rows.cells]),
                codes[ends[0]],
                codes[ends[1]],
            )
    return rows, ends[0], ends[1]


def _without_size_line(rows: Rows) -> Rows:
    """Some lists open with the number of nodes and the number of edges."""
    first = rows.sample[0] if len(rows) > 10 and not rows.header else []
    if len(first) != 2 or first[1] != str(len(rows) - 1):
        return rows
    ends = np.unique([rows.codes(0)[1:], rows.codes(1)[1:]])
    is_size = (
        first[0] == str(len(ends)) and not np.isin([rows.codes(0)[0], rows.codes(1)[0]], ends).all()
    )
    return rows.skip(slice(1), "size line") if is_size else rows


def _check_widths(rows: Rows) -> None:
    """A row with cells to spare has usually been cut in the middle of a name."""
    expected = len(rows.header) if rows.header else max(rows.usual_width, 2)
    long = rows.take(rows.widths > expected)
    if rows.delimiter is None or not len(long):
        return
    for line, row in zip(long.lines, long.sample, strict=False):
        numbers_only = all(map(is_number, row[2:]))
        if (rows.header and len(long) < len(rows)) or (not numbers_only and len(long) < len(rows)):
            raise InputError(
                f"Line {line} has {len(row)} cells where {expected} are expected: "
                f"{rows.delimiter.join(row)[:80]!r}. Put names that hold the delimiter in double "
                "quotes, or choose another delimiter or format."
            )


def _choose_ends(rows: Rows, options: Options) -> tuple[int, int]:
    is_told = options.source_column is not None and options.target_column is not None
    guess = (0, 1) if is_told else named_ends(rows.header or ()) or _unnamed_ends(rows)
    source, target = (
        None if name is None else position_of(name, rows.names)
        for name in (options.source_column, options.target_column)
    )
    if source is None:
        source = guess[0] if guess[0] != target else guess[1]
    if target is None:
        target = guess[1] if guess[1] != source else guess[0]
    if source == target:
        raise InputError("The source and target columns are the same. Choose two different ones.")
    return source, target


def _unnamed_ends(rows: Rows) -> tuple[int, int]:
    """The first two columns, passing over row numbers, dates and the kind of relation."""
    if rows.width == 2:
        return 0, 1
    header = rows.header or ()
    columns = []
    for column in range(min(rows.width, 20)):
        cells = [row[column] for row in rows.sample if column < len(row) and row[column]]
        if not all(map(is_date, cells)) and column != named_weight(header):
            columns.append(column)
    is_counter = header and _COUNTER.fullmatch(" ".join(words(header[0])))
    if is_counter and len(columns) > 2 and columns[0] == 0:
        first = rows.column(0)
        shares_ids = rows.column(columns[1]).isin(first).all() and header[0]
        crossed = np.isin(rows.codes(columns[1]), rows.codes(columns[2])).any()
        if first.is_unique and (crossed or not shares_ids):
            columns = columns[1:]
    if len(columns) < 2:
        return 0, 1
    ends = [cell for row in rows.sample for cell in row[:2]]
    amounts = sum(bool(re.fullmatch(r"0|\d+[.,]\d+", cell)) for cell in ends)
    if len(columns) > 5 and amounts > 0.9 * len(ends):
        raise InputError(
            "Its first columns hold amounts, not nodes. If it is a matrix, put the names in the "
            "first row and column; if not, choose the source and target columns."
        )
    three = [rows.codes(column) for column in columns[:3]]
    if len(three) == 3 and _is_relation(rows, *three):
        return columns[0], columns[2]
    if len(three) == 3 and _is_stamp(rows, *three):
        return columns[1], columns[2]
    return columns[0], columns[1]


def _is_stamp(rows: Rows, first: np.ndarray, one: np.ndarray, other: np.ndarray) -> bool:
    """Whether rows read like "31220 Ann Bob": a number that only rises, then two ends."""
    stamps = rows.texts[first[:SAMPLE]]
    if (
        len(rows) < 8
        or not stamps.str.fullmatch("[0-9]+").all()
        or not stamps.astype(float).is_monotonic_increasing
    ):
        return False
    ids = pd.unique(one)
    return bool(np.isin(ids, other).mean() > 0.5 and np.isin(pd.unique(first), ids).mean() < 0.1)


def _is_relation(rows: Rows, one: np.ndarray, middle: np.ndarray, other: np.ndarray) -> bool:
    """Whether rows read like "Ann knows Bob": the outer columns share ids, the middle has none."""
    if is_number(rows.texts[middle[0]]) or np.isin(middle, [one, other]).any():
        return False
    may_be_weight = is_number(rows.texts[other[0]]) and len(np.unique(middle)) > 3
    return bool(np.isin(other, one).any()) and not may_be_weight


def _choose_weights(
    rows: Rows, options: Options, ends: tuple[int, int]
) -> tuple[int | None, np.ndarray | None, list[str]]:
    """The weight column, its values, and a note if the choice needs one."""
    if options.weight_column is False or not len(rows):
        return None, None, []
    if options.weight_column not in (None, True):
        column = position_of(options.weight_column, rows.names)
    elif rows.header and rows.header != ("0", "1", "2"):
        named = named_weight(rows.header)
        if named is None or named in ends:
            return None, None, []
        column, cells = named, rows.column(named)
        if not surely_weight(rows.header[column]) and not any(map(is_number, cells[:100])):
            return None, None, []
    elif rows.width == 3 and max(ends) < 2:
        weights = to_numbers(rows.column(2), rows.delimiter)
        if not (np.isfinite(weights) & (weights > 0)).all():
            return None, None, ["Column 3 is no weight: it is not a positive number in every row."]
        if are_times(weights):
            return None, None, ["Column 3 is no weight: it looks like a timestamp."]
        return 2, weights, []
    else:
        return None, None, []
    texts = rows.column(column)

    def describe(row: int) -> tuple[str, str]:
        return f"in row {rows.lines[row]}, column {rows.names[column]!r},", texts[row]

    return column, check_weights(to_numbers(texts, rows.delimiter), describe), []


def _declared_direction(rows: Rows) -> tuple[bool | None, np.ndarray | bool]:
    """What the file says of itself, and which of its edges go both ways."""
    if is_konect(rows):
        directed = "asym" in rows.comments[0]
        return directed, not directed
    if said := re.search(r"(?i)\b(un)?directed\b", " ".join(rows.comments)):
        return not said[1], bool(said[1])
    for column, name in enumerate(rows.header or ()):
        if name.lower() == "type":  # Gephi
            kinds = rows.column(column).str.lower()
            if kinds.isin(["directed", "undirected"]).all():
                return bool((kinds == "directed").any()), np.asarray(kinds == "undirected")
    return None, False


def _with_promised_count(report: Report, rows: Rows) -> Report:
    """SNAP and KONECT say how many edges follow, which gives away a file that was cut short."""
    pattern = r"(?m)^%\s*(\d+) \d+ \d+\s*$" if is_konect(rows) else r"Nodes: \d+,? Edges: (\d+)"
    promised = re.search(pattern, "\n".join(rows.comments))
    if promised and len(rows) < int(promised[1]):
        raise InputError(
            f"Its heading promises {int(promised[1]):,} edges but {len(rows):,} follow, so it "
            "seems cut short. Download it again, or delete that line to read what is there."
        )
    return report
