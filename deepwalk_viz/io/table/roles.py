"""The roles of an edge list's columns. Each function adds its doubts to `remarks`, or asks."""

import re
from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.io.options import MODES, Options, position_of
from deepwalk_viz.io.table import header, numbers
from deepwalk_viz.io.table.cells import BLANK, Table, overlap
from deepwalk_viz.io.table.numbers import MISSING, check_weights, is_date, is_number
from deepwalk_viz.report import count

Ends = tuple[int, int]
Sides = tuple[str, str]

_COUNTER = re.compile(r"(edge |link )?(id|index|row|no)|unnamed 0|column 1")
_END_KEYWORDS = ("source_column", "target_column")
_NO_NODE = re.compile(r"(?i)[\W_]+|true|false|(un)?directed")


def konect_banner(table: Table) -> str:
    """KONECT's first line, such as "% bip posweighted"; empty in any other file."""
    first = "".join(table.comments[:1])
    return first if re.match(r"%\s*(sym|asym|bip)\b", first) else ""


def are_amounts(cells: list[str]) -> bool:
    """Whether these are dates, or numbers that are not all whole."""
    fractions = (re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in cells)
    return all(map(is_date, cells)) or (all(map(is_number, cells)) and any(fractions))


def find_ends(table: Table, options: Options, remarks: list[str]) -> Ends:
    names, told = table.names, {}
    for end, keyword in enumerate(_END_KEYWORDS):
        if (name := getattr(options, keyword)) is not None:
            told[end] = position_of(name, names, "column", keyword)
    if len(told) == 2 and told[0] == told[1]:
        raise InputError("The source and target columns are the same. Choose two.")

    def fitting(columns: Sequence[int]) -> list[Ends]:
        pairs = permutations(columns, 2) if told else combinations(columns, 2)
        return [pair for pair in pairs if all(pair[end] == told[end] for end in told)]

    declared = header.named_ends(table.header or ())
    if table.width > 3 and all(row[-1] == "." and row[0][:1] in "<_" for row in table.sample):
        declared = 0, 2  # N-Triples
    elif table.width == 2 or konect_banner(table):
        declared = declared or (0, 1)
    if pairs := fitting([*told.values()] if len(told) == 2 else declared or ()):
        return pairs[0]
    columns = sorted({*_node_columns(table), *told.values()})
    pairs = fitting(columns)
    ends, *rivals = _likeliest(table, columns, pairs) if len(pairs) > 1 else pairs
    if ends is None:
        choices = tuple(names[column] for column in columns if column not in told.values())
        message = f"Which column holds an edge's {'target' if told else 'source'}? Choose one."
        raise table.question(message, Hint(_END_KEYWORDS[len(told)], choices))
    for rival in () if told else rivals[:1]:
        one, other = (f"{names[a]!r} to {names[b]!r}" for a, b in (ends, rival))
        end = int(ends[0] == rival[0])
        hint = Hint(_END_KEYWORDS[end], (names[ends[end]], names[rival[end]]))
        remarks.append(Doubt(f"Edges were read from {one}. Do they run from {other}?", hint))
    return ends


def _is_counter(table: Table, column: int) -> bool:
    return bool(table.header and _COUNTER.fullmatch(" ".join(header.words(table.names[column]))))


def _node_columns(table: Table) -> list[int]:
    """The first few columns that could hold nodes: not dates, amounts, arrows or row numbers."""
    weight, columns, amounts = header.named_weight(table.header or ()), [], 0
    for column, name in enumerate(map(header.words, table.names[:30])):
        cells = table.top(column)
        if 2 * len(cells) < len(table.sample) or column == weight or header.FACT_WORDS & {*name}:
            continue
        if are_amounts(cells):
            amounts += column < 2 and is_number(cells[0])
        elif not all(map(_NO_NODE.fullmatch, cells)):
            columns.append(column)
    if amounts == 2 and table.width < 6 and overlap(table.uses(0), table.uses(1)):
        return [0, 1]  # ids such as arXiv's 0704.0001
    if amounts == 2 and len(columns) < 2:
        message = "Its first columns hold amounts, not nodes. Choose the source and target columns."
        raise table.question(message, Hint("source_column", tuple(table.names[:30])))
    if len(columns) > 2 and _is_counter(table, columns[0]):
        first, *others = map(table.uses, columns[:8])
        # In "id,name,manager" the ids are nodes. In "id,who,whom" they only number the edges.
        points_back = sum(first[uses > 0].all() for uses in others) == 1
        points_back = points_back and table.names[columns[0]] != "column 1"
        if first.max() == 1 and (overlap(*others[:2]) or not points_back):
            columns = columns[1:]
    return columns[:8] if len(columns) > 1 else [0, 1]


def _likeliest(table: Table, columns: list[int], pairs: list[Ends]) -> list[Any]:
    """The likeliest ends, or None if nothing tells; and then any rivals worth a question.

    An edge's ends draw on the same nodes. Columns of numbers also do that by chance.
    """
    uses = {column: table.uses(column) for column in columns}
    sizes = {column: int(np.count_nonzero(uses[column])) for column in columns}
    texts = [c for c in columns if not all(is_number(x) or x in MISSING for x in table.top(c))]
    shared = {(a, b): overlap(uses[a], uses[b]) for a, b in pairs}
    size = {(a, b): min(sizes[a], sizes[b]) for a, b in pairs}
    numeric = {pair for pair in pairs if {*pair}.isdisjoint(texts)}
    first, names = pairs[0], table.names

    named = [pair for pair in pairs if all(header.names_nodes(names[end]) for end in pair)]
    if len(named) > 1 and numeric >= {*named}:
        return [None]  # order_id, customer_id, product_id
    for a, b in named if len(named) == 1 else ():
        if shared[a, b] or not any(shared.values()) or header.named_sides(names[a], names[b])[0]:
            return named

    def is_likely(pair: Ends) -> bool:
        if pair == first or pair not in numeric:
            return shared[pair] > 0
        if first not in numeric:
            return shared[pair] >= 0.5 and size[pair] >= size[first]
        # Rows of numbers begin with the ends, unless "time, one, other" or "one, type, other" fits
        # far better. A few small ratings that are also ids do not show that.
        varied = size[pair] > 10 or (first[0] not in pair and sizes[first[0]] == len(table))
        return len(table) >= 8 and varied and shared[pair] > max(0.5, 3 * shared[first])

    if likely := {pair: shared[pair] for pair in pairs if is_likely(pair)}:
        close = [pair for pair in likely if 2 * likely[pair] >= max(likely.values())]
        ends = max(close, key=lambda pair: size[pair] * (2 if pair == first else 1))
        if ends != first and numeric & {ends, first}:
            return [ends, first]
        return [ends, *(p for p in close if len({*p, *ends}) == 3 and size[p] > 0.75 * size[ends])]
    middle_is_relation = texts == columns[1:2] and sizes[texts[0]] <= sizes[columns[2]]
    is_open = (len(texts) > 1 and {*texts} != {*first}) or middle_is_relation
    return [None if is_open and first[1] != pairs[1][1] else first]  # unless the target was told


def find_weight(table: Table, options: Options, ends: Ends, remarks: list[str]) -> int | None:
    told, names = options.weight_column, table.names
    if told is not None and told is not True:
        return None if told is False else position_of(told, names, "column", "weight_column")
    if not header.is_named(table):
        return _unnamed_weight(table, max(ends) + 1, remarks)
    if (named := header.named_weight(names)) is not None and named not in ends:
        is_weight = header.surely_weight(names[named]) or any(map(is_number, table.top(named)))
        return named if is_weight else None
    # A table of all pairs marks those that are no edge with a 0, under any name.
    others = [n for n in range(min(table.width, 30)) if n not in ends and not _is_counter(table, n)]
    if len(others) == 1 and header.TIME_WORDS.isdisjoint(header.words(name := names[others[0]])):
        cells = table.top(others[0])
        if all(map(is_number, cells)) and 5 * (cells.count("0") + cells.count("0.0")) > len(cells):
            question = f"Rows with a 0 in {name!r} were read as edges too. Is it the weight?"
            remarks.append(_weight_doubt(question, name, False))
    return None


def weights_in(table: Table, column: int, remarks: list[str]) -> np.ndarray:
    """Where no header says that every row has a weight, a missing one is 1."""
    codes, weights = table.codes(column), _numbers(table, column)
    absent = table.texts.isin(["", *MISSING])[codes]
    if not header.is_named(table) and absent.any():
        weights[absent] = 1
        remarks.append(f"Rows without a weight ({absent.sum():,}) got the weight 1.")
    at, name = "in row {}, column {!r},".format, table.names[column]
    return check_weights(weights, lambda n: (at(table.lines[n], name), table.texts[codes[n]]))


def _numbers(table: Table, column: int) -> np.ndarray:
    places, codes = pd.factorize(table.codes(column))
    return numbers.to_numbers(table.texts[codes], table.delimiter)[places]


def _unnamed_weight(table: Table, column: int, remarks: list[str]) -> int | None:
    """One more column of numbers after the ends is the weight, and so is KONECT's third."""
    banner = konect_banner(table)
    if table.width <= column or "unweighted" in banner or (table.width > column + 1 and not banner):
        return None
    name, codes = table.names[column], table.codes(column)
    given = _numbers(table, column)[~table.texts.isin(MISSING)[codes] & (codes != BLANK)]
    if not (np.isfinite(given) & (given >= 0)).all() or not given.any():
        note = f"{name!r} is no weight: not every row has a number from zero up."
        is_close = 0 < 2 * np.isnan(given).sum() < len(given)
        remarks.append(Doubt(note, numbers.NO_WEIGHTS) if is_close else note)
    elif numbers.are_times(given):
        remarks.append(f"{name!r} is no weight: it looks like a timestamp.")
    elif given.all() or (given % 1).any() or banner:
        return column
    else:
        question = f"{name!r} was read as the weight, so rows with a 0 are no edges. Is that right?"
        remarks.append(_weight_doubt(question, name, name))
        return column
    return None


def _weight_doubt(question: str, name: str, taken: str | bool) -> Doubt:
    return Doubt(question, Hint.of("weight_column", {name: "Use it", False: "No weights"}, taken))


def find_sides(table: Table, options: Options, ends: Ends, remarks: list[str]) -> Sides | None:
    """The names of the two kinds of node, or None if there is one kind."""
    one, other = (table.names[end] for end in ends)
    sides, sure = header.named_sides(one, other) if header.is_named(table) else (None, False)
    stems = header.stem(one), header.stem(other)
    spoken = header.is_named(table) and all(stems) and not header.named_ends([one, other])
    names = sides or (stems if spoken and stems[0] != stems[1] else ("left", "right"))
    if options.two_mode is not None or konect_banner(table):
        told = "bip" in konect_banner(table) if options.two_mode is None else options.two_mode
        return names if told else None
    in_both = np.flatnonzero(table.uses(ends[0]) * table.uses(ends[1]))
    numbered = all(cell.isdecimal() for end in ends for cell in table.top(end))
    if not in_both.size or (sure and (numbered or not sides or ":" in one)):  # ":" is Neo4j's
        return sides
    # A name in both columns is one thing unless the header says not, but a number need not be.
    likely = _look_two_mode(table, ends, bool(sides)) if numbered else sure or None
    if likely is not None:
        taken = f"{table.texts[in_both[0]]} is in both, and was read as {count(1 + likely, 'node')}"
        question = f"Do {one!r} and {other!r} hold different things, like users and films? {taken}."
        remarks.append(Doubt(question, Hint.of("two_mode", MODES, likely)))
    return names if likely else None


def _look_two_mode(table: Table, ends: Ends, named: bool) -> bool | None:
    """True if two numberings are likelier than one, False if only possible, None if no sign."""
    scale, times = (table.top(max(ends) + n) for n in (1, 2))
    rated = len({*scale}) > 1 and all(re.fullmatch(r"([0-9]|10)([.,][05])?", x) for x in scale)
    timed = times and all(is_date(cell) or re.fullmatch(r"\d{9,}", cell) for cell in times)
    few, many = sorted(np.count_nonzero(table.uses(end)) for end in ends)
    is_long, is_declared = len(table) >= 20, "directed" in " ".join(table.comments).lower()
    if not named and (is_declared or not (rated or (is_long and many >= 1.5 * few))):
        return None
    values = numbers.whole_numbers(table.texts)
    sources, targets = (values[table.codes(end)] for end in ends)
    if not (timed or named) and ((sources < targets).all() or (sources > targets).all()):
        return None  # each pair is written in order, so the two are of one numbering
    # Two numberings both begin at about 1, end far apart, and pair 7 with 7 by chance.
    low, high = sorted([sources.max(), targets.max()])
    uneven = high >= 1.5 * low and max(sources.min(), targets.min()) <= 1 + low / 10
    if named:
        by_chance = table.uses(ends[0]) @ table.uses(ends[1]) / len(table)
        return bool(uneven or by_chance < 2 or (sources == targets).any())
    like_ratings = rated and (timed or (sources == targets).any())
    if uneven and (like_ratings or (rated and is_long)):
        return True
    return False if like_ratings or (uneven and is_long) else None
