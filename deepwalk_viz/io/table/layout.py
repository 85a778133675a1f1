"""Which layout a table has: an edge list, lists of neighbours, sequences or a matrix."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import Doubt, InputError
from deepwalk_viz.io.build import Records, counting_ids, matrix_records
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, format_hint
from deepwalk_viz.io.table import header, lists
from deepwalk_viz.io.table.cells import Table
from deepwalk_viz.io.table.header import named_ends
from deepwalk_viz.io.table.numbers import check_weights, is_number, to_numbers
from deepwalk_viz.io.table.roles import konect_banner

_NO_TIE = re.compile(r"|0([.,]0*(e\+0+)?)?|[-–.]|NA|NaN|nan|(?i:false)")
_TIE = re.compile(r"1([.,]0*(e\+0+)?)?|(?i:x|true)")
_BINARY = re.compile(f"{_NO_TIE.pattern}|{_TIE.pattern}")
_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|all")
_SENTENCE = r"\w,? ([^\W\dA-Z_]+,? ){2}\w.*\w[.!?]$|\b(the|to|and|of|is) [a-z]+ \w"


def read_table(table: Table, options: Options) -> Records:
    if not len(table):
        raise InputError("It is empty: no row holds an edge.")
    if (format := options.format) in ("adjacency_list", "sif", "sequences"):
        middle, *below = table.top(1) or [""]  # SIF's header says "interaction" or the like
        of_ends = named_ends(table.sample[0], True) or header.names_nodes(table.sample[0][-1])
        says = of_ends or header.FACT_WORDS & {*header.words(middle)}
        named = says and format == "sif" and middle not in below and options.header is None
        table = table.with_header() if (options.header or named) and not table.header else table
        return lists.read_lines(table, format)
    if format not in (None, "edges", "matrix", "two_mode_matrix"):
        raise InputError(f"It is a table, which cannot be read as {GRAPH_FORMATS[format]}.")
    told = (format, options.source_column, options.target_column)
    is_open = told == (None,) * 3 and not isinstance(options.weight_column, str)
    if is_open := is_open and not konect_banner(table):
        _refuse_lookalikes(table)
    body = header.without_titles(table)
    is_open = is_open and body.width > 2
    if format in ("matrix", "two_mode_matrix") or is_open:
        entries, has_names = _matrix_parts(body, options.header)
        if format or _is_matrix(entries, has_names):
            return _read_matrix(entries, has_names, options)
    body, doubts = header.find_header(body, options.header)
    if (format := _list_layout(body) if is_open else "edges") == "edges":
        records = lists.read_edges(body, options)
    elif options.header or is_number(body.sample[-1][0]) or " " in table.sample[0][0]:
        records = lists.read_lines(body, format)
    else:  # among names, a lone word on top is a node without neighbours, not a title
        return lists.read_lines(table, format)
    return replace(records, report=records.report.noting(*doubts))


def _refuse_lookalikes(table: Table) -> None:
    """Prose splits into cells too, and two long rows could pass for two edges."""
    lines = [" ".join(row)[:300] for row in table.sample]
    sentences = [line for line in lines if line.count(" ") > 2 and re.search(_SENTENCE, line)]
    cells = [cell for row in table.sample for cell in row[:2] if cell]
    # Titles of papers read like sentences too, but as nodes they come again.
    is_text = table.delimiter == " " or len({*cells}) >= 0.9 * len(cells)
    is_text = is_text and table.delimiter in (" ", ",", ";") and not named_ends(table.sample[0])
    if is_text and 2 * sum(map(len, sentences)) > sum(map(len, lines)):
        message = "It reads like prose, not like a graph. List one edge a line, or say what it is."
        raise table.question(message, format_hint("edges", "sequences"))
    top, (one, other) = [*filter(None, table.sample[0])], [[], *table.sample][-2:]
    counted = len(table) == 3 and top == list(map(str, range(len(top))))  # by pandas
    if len(table) - counted == 2 and len(one) == len(other) > 2 and not header.is_named(table):
        numbers = all(re.fullmatch(r"\d{1,8}(\.0+|\.\d+e\+\d+)?", cell) for cell in one + other)
        # Three or four columns may be two weighted edges, unless they count nodes up from 0.
        counts = {*one, *other} == {*map(str, range(max(3, len({*one, *other}))))}
        recurs = len(one) > 3 and {*one[:2], *other[:2]} & {*one[2:], *other[2:]}
        if numbers and (len(one) > 4 or recurs or (counts and all(map(str.__ne__, one, other)))):
            message = "Its two rows look like an edge_index. Transpose it, or choose the format."
            raise table.question(message, format_hint("edges", "adjacency_list"))


def _list_layout(table: Table) -> str:
    """Whether the cells after the second are nodes too, and not weights or other facts."""
    names, lengths = table.header or (), np.count_nonzero(np.bincount(table.widths))
    if not len(table) or named_ends(names) or table.width <= len(names) + (lengths == 1):
        return "edges"
    if not names and all(row[1] in ("pp", "pd") for row in table.sample if len(row) > 1):
        return "sif"
    one_line_a_node = table.uses(0).max() == 1
    is_regular = lengths < 3 or (table.widths == table.usual_width).mean() > 0.8
    if not one_line_a_node and (table.width < 4 or (is_regular and lengths > 1)):
        return "edges"
    table = table if one_line_a_node else table.take(slice(20_000))
    heads, (row, column, codes) = table.codes(0), table.flat(1)
    forth, back = (np.int64(a) << 32 | b for a, b in ((heads[row], codes), (codes, heads[row])))
    mirrored = one_line_a_node and (forth != back).all() and np.isin(forth, back).all()
    if mirrored and len(table) > 2 + (lengths == 1):
        return "adjacency_list"  # every edge is listed from both ends
    further = codes[column > 1]
    digits = all(map(str.isdigit, cells := table.texts[further[:200]]))
    if any(map(is_number, cells)) != digits or digits != all(map(is_number, table.top(0))):
        return "edges"
    known = np.isin(further, [heads, table.codes(1)]).mean()
    if lengths == 1:  # walks, or so many nearest neighbours, hold nodes all along
        varied = 2 * len(np.unique(further)) > len(np.unique(heads))
        is_open = not names and known >= 0.9 and varied and table.width > 3 + (len(table) < 10)
    elif table.width == 3 and (table.widths == 2).mean() > 0.9:
        is_open = False
    elif table.width == 3 and digits and table.widths.min() > 1:
        is_open = known >= 0.5  # a weight on some lines, or another neighbour
    elif one_line_a_node and (known >= 0.5 or (digits and lengths > 2)):
        return "adjacency_list"
    else:
        is_open = lengths > 2
    if not is_open:
        return "edges"
    question = "Is each line an edge, a node and its neighbours, or a sequence? Choose the format."
    raise table.question(question, format_hint("edges", "adjacency_list", "sequences"))


def _matrix_parts(table: Table, has_header: bool | None) -> tuple[Table, bool]:
    """The rows without the column names and any totals, and whether they begin with a name."""
    if table.header is None and has_header is not False and len(table) > 1:
        corner, *cells = first = table.sample[0]
        # "Ann,0,1,0" is a row of entries, "name,1,2,3" a header, and so is "0,1,2" above a square.
        is_row = len({*cells}) < len(cells) or all(map(_BINARY.fullmatch, cells))
        is_row = is_row or len(table) == 2 or _is_entry(corner)
        is_row = is_row and corner != "" and all(map(_is_entry, cells))
        counts = any(first == [str(start + n) for n in range(len(first))] for start in (0, 1))
        counts = counts and len(first) == len(table) - 1 and table.usual_width >= len(first)
        table = table.with_header() if has_header or counts or not is_row else table
    if table.header and len(table.header) == table.width - 1 and table.header[0]:
        table = replace(table, header=("", *table.header))
    names, named = table.header, not all(_is_entry(row[0]) for row in table.sample)
    named = named or bool(names and (len(names) != len(table) or not names[0]))
    if named and len(table) > 2 and _TOTAL.fullmatch(table.row(len(table) - 1)[0]):
        table = table.skip(slice(-1, None), "totals")
    if named and names and _TOTAL.fullmatch(names[-1]):
        table = replace(table, header=names[:-1], widths=np.minimum(table.widths, len(names) - 1))
    return table, named


def _is_matrix(table: Table, named: bool) -> bool:
    """Whether what `_matrix_parts` gives is a matrix, and not a list that holds numbers."""
    names, size = table.header or (), table.width - named
    cells = [cell for row in table.sample for cell in row[named:]]
    if named_ends(names, sure=True) or (named and table.uses(0).max() > 1) or not cells:
        return False
    if (not names and size < 4 < len(table)) or sum(map(_is_entry, cells)) < 0.9 * len(cells):
        return False
    binary = all(map(_BINARY.fullmatch, cells))
    empty = 1 - sum(not _NO_TIE.fullmatch(cell) for cell in cells) / (size * len(table.sample))
    if not names:
        if (table.widths != table.width).any() and table.delimiter == " ":
            return False
        diagonal = ("".join(row[named + n : named + n + 1]) for n, row in enumerate(table.sample))
        plain = all(map(_NO_TIE.fullmatch, diagonal))
        plain = plain or (size > 4 and (empty > 0.3 or not "".join(cells).isdigit()))
        return (binary or plain) if size == len(table) else (binary and size > 3)
    if named and {*_spellings(names[1:])} == {*_spellings(table.column(0))}:
        return True
    has_ends = sum(map(header.names_nodes, names[:3])) > 1 or (named_ends(names) and empty < 0.3)
    if header.named_weight(names) is not None or (has_ends and not binary):
        return False
    if not named or (binary and (size > 2 or not names[0])):
        return binary or size > 3
    counted = table.column(0).str.isdigit().all()
    if not names[0]:
        return not counted or (size > 3 and (empty > 0.3 or size == len(table)))
    return size > 2 and empty > (0.3 if counted else 0.1)


def _read_matrix(table: Table, named: bool, options: Options) -> Records:
    size, names = table.width - named, table.header and (*table.header, *[""] * table.width)
    row_ids = table.column(0) if named else counting_ids(len(table))
    column_ids = pd.Index(names[named : table.width]) if names else counting_ids(size)
    if not all(ids.is_unique and "" not in ids for ids in (row_ids, column_ids)):
        raise table.question("A row or column of the matrix has a missing or repeated name.")
    row, column, codes = table.flat(named)
    places, used = pd.factorize(codes)
    texts = table.texts[used]
    marks = [texts.str.fullmatch(mark.pattern) for mark in (_NO_TIE, _TIE)]
    values = np.select(marks, [0, 1], to_numbers(texts, table.delimiter))[places]
    row, column, codes, values = (x[values != 0] for x in (row, column - named, places, values))
    if use_weights := options.weight_column is not False:
        at, lines = "in row {}, column {!r},".format, table.lines[row]
        check_weights(values, lambda n: (at(lines[n], column_ids[column[n]]), texts[codes[n]]))

    ids, other_ids, is_square = row_ids, None, size == len(table)
    by_position = not (named and names) or column_ids.str.fullmatch(r"V\d+").all()
    strays = np.flatnonzero(~row_ids.isin(column_ids))
    shares_names = row_ids.delete(strays).str.contains(r"\D").any()
    if options.format == "two_mode_matrix" or options.two_mode:
        other_ids = column_ids
    elif is_square and (by_position or _spellings(row_ids) == _spellings(column_ids)):
        ids = row_ids if named or not names else column_ids
    elif is_square and len(strays) and (row_ids == column_ids).mean() > 0.7:
        one, other = row_ids[strays[0]], column_ids[strays[0]]
        raise InputError(f"The row {one!r} faces the column {other!r}. Spell them alike.")
    elif options.format or (is_square and not len(strays)) or shares_names:
        ids = row_ids.append(column_ids).unique()
        column = ids.get_indexer(column_ids)[column]
    else:
        other_ids = column_ids
    report = lists.table_report(table, "matrix" if other_ids is None else "two_mode_matrix")
    report = report.noting("Every entry other than zero counts as a row.")
    is_close = other_ids is not None and names and names[0] and (values != 1).any()
    if is_close and not (options.format or options.two_mode):
        question = "It was read as a two-mode matrix, with a node for each column. Is that right?"
        report = report.noting(Doubt(question, format_hint("two_mode_matrix", "edges")))
    entries = sparse.coo_array((values, (row, column)), (len(ids), max(len(ids), size)))
    return matrix_records(entries, ids, report, other_ids, use_weights)


def _is_entry(cell: str) -> bool:
    return is_number(cell) or bool(_BINARY.fullmatch(cell))


def _spellings(names: Iterable[str]) -> list[str]:
    """R turns the column names "New York" and "1" into "New.York" and "X1"."""
    return [re.sub(r"^X(?=\d)", "", re.sub(r"\W", ".", name)).lower() for name in names]
