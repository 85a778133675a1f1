"""The roles of an edge list's columns: its two ends, their kinds of node, and the weight.

Evidence ranks: what the user said, then the columns' names, and last the shape of the data. Each
function gives its choice and its remarks, which are notes or doubts, or else asks.
"""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.io.options import Options, position_of
from deepwalk_viz.io.table import header
from deepwalk_viz.io.table.cells import BLANK, Table, overlap
from deepwalk_viz.io.table.numbers import (
    MISSING,
    are_times,
    check_weights,
    is_date,
    is_number,
    to_numbers,
)

Ends = tuple[int, int]

_COUNTER = re.compile(r"(edge |link )?(id|index|row|no)|unnamed 0|")
_NO_NODE = re.compile(r"(?i)[\W_]+|true|false|(un)?directed")
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")


def konect_banner(table: Table) -> str:
    """KONECT's first line, such as "% bip posweighted"; empty in any other file."""
    first = "".join(table.comments[:1])
    return first if re.match(r"%\s*(sym|asym|bip)\b", first) else ""


def find_ends(table: Table, options: Options) -> tuple[Ends, list[str]]:
    source, target = told = [
        None
        if (name := getattr(options, key)) is None
        else position_of(name, table.names, "column", key)
        for key in ("source_column", "target_column")
    ]
    if source is not None and target is not None:
        if source == target:
            raise InputError("The source and target columns are the same. Choose two.")
        return (source, target), []

    def fitting(pairs: list[Ends]) -> list[Ends]:
        either_way = (way for pair in pairs for way in (pair, (pair[1], pair[0])))
        if told == [None, None]:
            return pairs
        return [pair for pair in either_way if source == pair[0] or target == pair[1]]

    declared = header.named_ends(table.header or ())
    if all(row[-1] == "." and row[0].startswith(("<", "_:")) for row in table.sample):
        declared = (0, 2) if table.width > 3 else None  # N-Triples
    elif table.width == 2 or konect_banner(table):
        declared = declared or (0, 1)
    if declared and (pairs := fitting([declared])):
        return pairs[0], []
    columns = sorted({*_node_columns(table), *(column for column in told if column is not None)})
    pairs = fitting(list(combinations(columns, 2)))
    ends, rival = _likeliest(table, columns, pairs) if len(pairs) > 1 else (pairs[0], None)
    if ends is None:
        names = tuple(table.names[column] for column in columns if column != source)
        raise table.question(
            f"Which columns hold an edge's two ends? Any of {', '.join(map(repr, names))} could. "
            f"Choose the {'source' if source is None else 'target'}.",
            Hint("source_column" if source is None else "target_column", names),
        )
    if rival is None or told != [None, None]:
        return ends, []
    end = int(ends[0] == rival[0])
    one, other = (" to ".join(repr(table.names[n]) for n in pair) for pair in (ends, rival))
    hint = Hint(
        ("source_column", "target_column")[end], (table.names[ends[end]], table.names[rival[end]])
    )
    return ends, [Doubt(f"Edges were read from {one}. Do they run from {other} instead?", hint)]


def _node_columns(table: Table) -> list[int]:
    """The first few columns that could hold nodes: not dates, amounts, arrows or row numbers."""
    names = [header.words(name) for name in (table.header or ())[:30]]
    names += [["?"]] * (min(table.width, 30) - len(names))
    weight, columns, amounts = header.named_weight(table.header or ()), [], 0
    for column, name in enumerate(names):
        cells = table.top(column)
        if 2 * len(cells) < len(table.sample) or column == weight or header.FACT_WORDS & {*name}:
            continue
        if all(map(is_number, cells)) and any(map(_FRACTION.fullmatch, cells)):
            amounts += column < 2
        elif not all(is_date(cell) or _NO_NODE.fullmatch(cell) for cell in cells):
            columns.append(column)
    if amounts == 2 and overlap(table.uses(0), table.uses(1)) and table.width < 6:
        return [0, 1]  # ids such as arXiv's 0704.0001
    if amounts == 2 and len(columns) < 2:
        raise table.question(
            "Its first columns hold amounts, not nodes. If it is a matrix, put the names in the "
            "first row and column; if not, choose the source and target columns.",
            Hint("source_column", tuple(table.names[:30])),
        )
    if len(columns) > 2 and _COUNTER.fullmatch(" ".join(names[columns[0]])):
        first, *others = map(table.uses, columns[:8])
        # In "id,name,manager" the ids are nodes. In "id,who,whom" they only number the edges.
        points_back = names[columns[0]] and sum(first[uses > 0].all() for uses in others) == 1
        if first.max() == 1 and (overlap(*others[:2]) or not points_back):
            columns = columns[1:]
    return columns[:8] if len(columns) > 1 else [0, 1]


def _likeliest(
    table: Table, columns: list[int], pairs: list[Ends]
) -> tuple[Ends | None, Ends | None]:
    """The likeliest ends, or None if nothing tells; and any rival worth a question.

    An edge's ends draw on the same nodes. Columns of numbers also do that by chance.
    """
    uses = {column: table.uses(column) for column in columns}
    sizes = {column: np.count_nonzero(uses[column]) for column in columns}
    texts = [c for c in columns if not all(is_number(x) or x in MISSING for x in table.top(c))]
    shared = {pair: overlap(uses[pair[0]], uses[pair[1]]) for pair in pairs}
    first, names = pairs[0], table.names

    def numeric(pair: Ends) -> bool:
        return {*pair}.isdisjoint(texts)

    def size(pair: Ends) -> int:
        return int(min(sizes[pair[0]], sizes[pair[1]]))

    of_nodes = {
        c
        for c in columns
        if header.words(names[c])[-1:] == ["id"] or header.kind_of(names[c]) is not None
    }
    named = [pair for pair in pairs if {*pair} <= of_nodes]
    if len(named) == 1:
        ends = named[0]
        if (
            shared[ends]
            or not any(shared.values())
            or header.named_sides(names[ends[0]], names[ends[1]])[0]
        ):
            return ends, None
    elif named and all(map(numeric, named)):
        return None, None  # order_id, customer_id, product_id

    def counts(pair: Ends) -> bool:
        if pair == first or not numeric(pair):
            return shared[pair] > 0
        if not numeric(first):
            return shared[pair] >= 0.5 and size(pair) >= size(first)
        # Rows of numbers begin with the ends, unless "time, one, other" or "one, type, other" fits
        # far better. A few small ratings that are also ids do not show that.
        varied = size(pair) > 10 or (first[0] not in pair and sizes[first[0]] == len(table))
        return len(table) >= 8 and varied and shared[pair] > max(0.5, 3 * shared[first])

    likely = [pair for pair in pairs if counts(pair)]
    if likely := [
        pair for pair in likely if 2 * shared[pair] >= max(map(shared.__getitem__, likely))
    ]:
        ends = max(likely, key=lambda pair: size(pair) * (2 if pair == first else 1))
        if ends != first and (numeric(ends) or numeric(first)):
            return ends, first
        rivals = (p for p in likely if len({*p, *ends}) == 3 and size(p) > 0.75 * size(ends))
        return ends, next(rivals, None)
    middle_is_relation = texts == columns[1:2] and sizes[texts[0]] <= sizes[columns[2]]
    is_open = (len(texts) > 1 and {*texts} != {*first}) or middle_is_relation
    if is_open and first[1] != pairs[1][1]:  # unless the target was told
        return None, None
    return first, None


def find_weights(
    table: Table, options: Options, ends: Ends
) -> tuple[int | None, np.ndarray | None, list[str]]:
    """The weight column, its values, and remarks."""
    told, names = options.weight_column, table.names
    if told is False:
        return None, None, []
    if told is not None and told is not True:
        column = position_of(told, names, "column", "weight_column")
    elif not header.is_named(table):
        return _unnamed_weights(table, ends)
    elif (named := header.named_weight(names)) is None or named in ends:
        return None, None, _doubt_of_zeros(table, ends)
    elif header.surely_weight(names[named]) or any(map(is_number, table.top(named))):
        column = named
    else:
        return None, None, []
    weights = _numbers(table, column)
    if not table.header:
        weights[table.codes(column) == BLANK] = 1

    def describe(row: int) -> tuple[str, str]:
        place = f"in row {table.lines[row]}, column {names[column]!r},"
        return place, table.texts[table.codes(column)[row]]

    return column, check_weights(weights, describe), []


def _numbers(table: Table, column: int) -> np.ndarray:
    places, codes = pd.factorize(table.codes(column))
    return to_numbers(table.texts[codes], table.delimiter)[places]


def _unnamed_weights(table: Table, ends: Ends) -> tuple[int | None, np.ndarray | None, list[str]]:
    """One more column of numbers after the ends is the weight, and so is KONECT's third."""
    column, banner = max(ends) + 1, konect_banner(table)
    if table.width <= column or "unweighted" in banner or (table.width > column + 1 and not banner):
        return None, None, []
    name, weights = table.names[column], _numbers(table, column)
    absent = table.texts.isin(["", *MISSING])[table.codes(column)]
    given = weights[~absent]
    if not (np.isfinite(given) & (given >= 0)).all() or not given.any():
        note = f"{name!r} is no weight: not every row has a number from zero up."
        odd = 0 < np.isnan(given).mean() < 0.5 if len(given) else False
        return (
            None,
            None,
            [Doubt(note, Hint("weight_column", (False,), ("Use no weights",))) if odd else note],
        )
    if are_times(given):
        return None, None, [f"{name!r} is no weight: it looks like a timestamp."]
    remarks = [f"Rows without a weight ({absent.sum():,}) got the weight 1."] * bool(absent.any())
    if not given.all() and not (given % 1).any() and not banner:
        if len(given) >= 10 and (np.diff(given) >= 0).all():
            question = f"{name!r} only rises from 0, so it was taken for a time. Is it the weight?"
            return None, None, [Doubt(question, _weight_hint(False, name))]
        question = f"{name!r} was read as the weight, so rows with a 0 are no edges. Is that right?"
        remarks.append(Doubt(question, _weight_hint(name, False)))
    return column, np.where(absent, 1, weights), remarks


def _doubt_of_zeros(table: Table, ends: Ends) -> list[str]:
    """A table of all pairs marks those that are no edge with a 0, under any name."""
    others = [n for n in range(min(table.width, 30)) if n not in ends and table.top(n)]
    others = (
        [
            n
            for n in others
            if not _COUNTER.fullmatch(
                " ".join(header.words((*table.header, "")[min(n, len(table.header))]))
            )
        ]
        if table.header
        else others
    )
    if len(others) != 1 or header.TIME_WORDS & {*header.words(name := table.names[others[0]])}:
        return []
    cells = table.top(others[0])
    if not all(map(is_number, cells)) or 5 * (cells.count("0") + cells.count("0.0")) < len(cells):
        return []
    question = f"Rows with a 0 in {name!r} were read as edges like any other. Is it the weight?"
    return [Doubt(question, _weight_hint(False, name))]


def _weight_hint(*values: str | bool) -> Hint:
    answers = tuple("Use it as the weight" if value else "Use no weights" for value in values)
    return Hint("weight_column", values, answers)


def find_sides(
    table: Table, options: Options, ends: Ends
) -> tuple[tuple[str, str] | None, list[str]]:
    """The names of the two kinds of node, or None if there is one kind; and remarks."""
    one, other = (table.names[end] for end in ends)
    sides, sure = header.named_sides(one, other) if header.is_named(table) else (None, False)
    stems = header.stem(one), header.stem(other)
    spoken = header.is_named(table) and all(stems) and not header.named_ends([one, other])
    names = sides or (stems if spoken and stems[0] != stems[1] else ("left", "right"))
    if options.two_mode is not None:
        return (names if options.two_mode else None), []
    if banner := konect_banner(table):
        return (names if "bip" in banner else None), []
    if sure:
        return sides, []
    left, right = (table.uses(end) > 0 for end in ends)
    if not (left & right).any():
        return sides, []
    if not all(cell.isdecimal() and len(cell) < 19 for end in ends for cell in table.top(end)):
        return None, []  # a name in both columns is one thing, but a number need not be
    has_ids = sides is not None and all(header.words(name)[-1] == "id" for name in (one, other))
    likely = True if has_ids else _look_two_mode(table, ends, left, right)
    if likely is None:
        return None, []
    example = table.texts[np.argmax(left & right)]
    answers = {True: "Two kinds of node", False: "One kind"}
    doubt = Doubt(
        f"Do {one!r} and {other!r} number different things, such as users and films? {example} "
        f"is in both, and was read as {'two nodes' if likely else 'one node'}.",
        Hint("two_mode", (likely, not likely), (answers[likely], answers[not likely])),
    )
    return (names if likely else None), [doubt]


def _look_two_mode(table: Table, ends: Ends, left: np.ndarray, right: np.ndarray) -> bool | None:
    """True if two numberings are likelier than one, False if only possible, None if no sign."""
    if re.search(r"(?i)\b(un)?directed\b", " ".join(table.comments)):
        return None
    after = [table.top(column) for column in range(max(ends) + 1, min(table.width, 5))]
    scale = {*after[0]} if after else set()
    rated = len(scale) > 1 and all(re.fullmatch(r"([0-9]|10)([.,][05])?", x) for x in scale)
    timed = len(after) > 1 and all(is_date(x) or re.fullmatch(r"\d{9,}", x) for x in after[1])
    few, many = sorted([np.count_nonzero(left), np.count_nonzero(right)])
    if not rated and (len(table) < 20 or many < 1.5 * few):
        return None
    is_whole = table.texts.str.fullmatch("[0-9]{1,18}")
    numbers = table.texts.where(is_whole, "0").astype("int64[pyarrow]").to_numpy(np.int64)
    sources, targets = (numbers[table.codes(end)] for end in ends)
    if not timed and ((sources < targets).all() or (sources > targets).all()):
        return None  # each pair is written in order, so the two are of one numbering
    # Two numberings both begin at about 1, end far apart, and pair 7 with 7 by chance.
    low, high = sorted([sources.max(), targets.max()])
    uneven = high >= 1.5 * low and max(sources.min(), targets.min()) <= 1 + low / 10
    pairs_alike = (sources == targets).any()
    if rated and uneven and (timed or pairs_alike or len(table) >= 20):
        return True
    return False if (rated and (timed or pairs_alike)) or (uneven and len(table) >= 20) else None
