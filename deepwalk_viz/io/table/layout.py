"""Which layout a table has: an edge list, lists of neighbours, sequences or a matrix."""

import re
from dataclasses import replace

import numpy as np

from deepwalk_viz.errors import Doubt, InputError
from deepwalk_viz.io.build import Records
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, format_hint
from deepwalk_viz.io.table import header, lists
from deepwalk_viz.io.table.cells import Table
from deepwalk_viz.io.table.header import named_ends
from deepwalk_viz.io.table.matrix import is_matrix, matrix_parts, read_matrix
from deepwalk_viz.io.table.numbers import is_number
from deepwalk_viz.io.table.roles import konect_banner

_SENTENCE = r"\w,? ([^\W\dA-Z_]+,? ){2}\w.*\w[.!?]$|\b(the|to|and|of|is) [a-z]+ \w"


def read_table(table: Table, options: Options) -> Records:
    if not len(table):
        raise InputError("It is empty: no row holds an edge.")
    format = options.format
    if format in ("adjacency_list", "sif", "sequences"):
        named = format == "sif" and options.header is None and _heads_sif(table)
        table = table.with_header() if (options.header or named) and not table.header else table
        is_walks = format == "sequences"
        return lists.read_sequences(table) if is_walks else lists.read_neighbours(table, format)
    if format not in (None, "edges", "edge_index", "matrix", "two_mode_matrix"):
        raise InputError(f"It is a table, which cannot be read as {GRAPH_FORMATS[format]}.")
    told = (options.source_column, options.target_column)
    is_open = not format and told == (None, None) and not isinstance(options.weight_column, str)
    if is_open:
        _refuse_prose(table)
    body = header.without_titles(table)
    is_open = is_open and body.width > 2 and not konect_banner(body)
    if format == "edge_index" or (is_open and _is_edge_index(body)):
        return lists.read_edge_index(body, options)
    if format in ("matrix", "two_mode_matrix") or (is_open and _may_be_matrix(body)):
        entries, has_names = matrix_parts(body, options.header)
        if format or is_matrix(entries, has_names):
            return read_matrix(entries, has_names, options)
    body, doubts = header.find_header(body, options.header)
    format, on_layout = _list_layout(body) if is_open else ("edges", [])
    if format == "edges":
        records = lists.read_edges(body, options)
    elif options.header or is_number(body.sample[-1][0]) or " " in table.sample[0][0]:
        records = lists.read_neighbours(body, format)
    else:  # among names, a lone word on top is a node without neighbours, not a title
        records, doubts = lists.read_neighbours(table, format), []
    return replace(records, report=records.report.noting(*doubts, *on_layout))


def _heads_sif(table: Table) -> bool:
    """Whether the first row says "interaction" or the like where no other row does."""
    first, *below = table.top(1) or [""]
    spoken = named_ends(table.sample[0], sure=True) or header.FACT_WORDS & {*header.words(first)}
    return bool(spoken) and first not in below


def _refuse_prose(table: Table) -> None:
    if table.delimiter not in (" ", ",", ";") or named_ends(table.sample[0]):
        return
    lines = [" ".join(row)[:300] for row in table.sample]
    wordy = [line for line in lines if line.count(" ") > 2]
    cells = [cell for row in table.sample for cell in row[:2] if cell]
    # Titles of papers read like sentences too, but as nodes they come again.
    recur = table.delimiter != " " and len(set(cells)) < 0.9 * len(cells)
    if 2 * sum(bool(re.search(_SENTENCE, line)) for line in wordy) > len(lines) and not recur:
        raise table.question(
            "It reads like prose, not like a graph. List one edge a line, or say what it is.",
            format_hint("edges", "sequences"),
        )


def _is_edge_index(table: Table) -> bool:
    """Two long rows may be the sources and the targets, below pandas' 0, 1, 2 or not."""
    top = [cell for cell in table.sample[0] if cell]
    counted = len(table) == 3 and top == list(map(str, range(len(top))))
    if len(table) - counted != 2 or header.is_named(table) or table.widths[-2:].min() < table.width:
        return False
    one, other = table.sample[-2:]
    if table.width < 4 + ({*one[:2], *other[:2]}.isdisjoint(one[2:] + other[2:]) and not counted):
        return False  # two edges, with a weight or two
    numbers = all(re.fullmatch(r"\d{1,8}(\.0+|\.\d+e\+\d+)?", cell) for cell in one + other)
    if not numbers and (any(map(is_number, one + other)) or not {*one} & {*other}):
        return False
    if numbers and table.width > 10 and len({*one, *other}) > 2:
        return True
    raise table.question(
        "It has two rows. Are they the sources and the targets, or two edges? Choose the format.",
        format_hint("edge_index", "edges", "adjacency_list"),
    )


def _may_be_matrix(table: Table) -> bool:
    """The usual edge lists are settled without a look at the rest."""
    is_long = table.width < 5 and len(table) > 6 and not table.header
    first = table.header or table.sample[0]
    return not named_ends(first, sure=True) and not (is_long and is_number(first[0]))


def _list_layout(table: Table) -> tuple[str, list[str]]:
    """Whether the cells after the second are nodes too, and not weights or other facts."""
    names = table.header or ()
    lengths = np.count_nonzero(np.bincount(table.widths))
    if not len(table) or named_ends(names) or table.width <= len(names) + (lengths == 1):
        return "edges", []
    if not names and all(row[1] in ("pp", "pd") for row in table.sample if len(row) > 1):
        return "sif", []
    one_line_a_node = table.uses(0).max() == 1
    is_regular = lengths < 3 or (table.widths == table.usual_width).mean() > 0.8
    if not one_line_a_node and is_regular and (lengths > 1 or table.width < 4):
        return "edges", []
    table = table if one_line_a_node else table.take(slice(20_000))
    heads, (row, column, codes) = table.codes(0), table.flat(1)
    forth = heads[row].astype(np.int64) << 32 | codes
    back = codes.astype(np.int64) << 32 | heads[row]
    mirrored = one_line_a_node and (forth != back).all() and np.isin(forth, back).all()
    if mirrored and len(table) > 2 + (lengths == 1):
        return "adjacency_list", []  # every edge is listed from both ends
    further = codes[column > 1]
    numbers = all(map(is_number, table.texts[further[:200]]))
    alike = numbers == all(map(is_number, table.top(0) + table.top(1)))
    if not alike or (numbers and not table.texts[further[:200]].str.isdigit().all()):
        return "edges", []
    known = np.isin(further, [heads, table.codes(1)]).mean()
    if lengths == 1:  # walks, or so many nearest neighbours, hold nodes all along
        varied = 2 * len(np.unique(further)) > len(np.unique(heads))
        if names or known < 0.9 or not varied or table.width < 4 + (len(table) < 10):
            return "edges", []
    elif table.width == 3 and numbers and table.widths.min() > 1:
        if known < 0.5 or not one_line_a_node or (table.widths == 2).mean() > 0.9:
            return "edges", []
        question = "Is the third number on some lines a weight, or another neighbour? Choose."
        raise table.question(question, format_hint("edges", "adjacency_list"))
    elif table.width == 3 and ((table.widths == 2).mean() > 0.9 or not one_line_a_node):
        return "edges", []
    elif known >= 0.5 and one_line_a_node:
        return "adjacency_list", []
    elif lengths < 3:
        return "edges", []
    question = "Its lines list several nodes. Is each a node and its neighbours, or a sequence?"
    hint = format_hint("adjacency_list", "sequences", "edges")
    if not one_line_a_node or lengths == 1 or (table.delimiter == " " and not numbers):
        raise table.question(f"{question} Choose the format.", hint)
    return "adjacency_list", [Doubt(f"{question} They were read as neighbours.", hint)]
