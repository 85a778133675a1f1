"""Tables that are matrices: telling one from a list, and reading it."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import Doubt, InputError
from deepwalk_viz.io.build import Records, counting_ids, matrix_records
from deepwalk_viz.io.options import Options, format_hint
from deepwalk_viz.io.table.cells import Table
from deepwalk_viz.io.table.header import kind_of, named_ends, named_weight
from deepwalk_viz.io.table.lists import table_report
from deepwalk_viz.io.table.numbers import check_weights, is_number, to_numbers

_NO_TIE = ("", "0", "-", "–", ".", "NA", "NaN", "nan", "FALSE", "False", "false")
_TIE = ("x", "X", "TRUE", "True", "true")
_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|all")


def is_matrix(table: Table, named: bool) -> bool:
    """Whether what `matrix_parts` gives is a matrix, and not a list that holds numbers."""
    cells = [cell for row in table.sample for cell in row[named:]]
    if not cells or sum(map(_is_entry, cells)) < 0.9 * len(cells):
        return False
    if named and table.uses(0).max() > 1:
        return False
    size, binary = table.width - named, all(map(_is_binary, cells))
    empty = 1 - sum(not _is_zero(cell) for cell in cells) / (size * len(table.sample))
    if not table.header:
        if (table.widths != table.width).any() and table.delimiter == " ":
            return False
        diagonal = ["".join(row[named + n : named + n + 1]) for n, row in enumerate(table.sample)]
        hollow = all(map(_is_zero, diagonal))
        if size == len(table):
            return binary or hollow or (size > 4 and (empty > 0.3 or not "".join(cells).isdigit()))
        return binary and size > 3
    if named and set(_spellings(table.header[1:])) == set(_spellings(table.column(0))):
        return True
    if sum(kind_of(name) is not None for name in table.header[:3]) > 1 and not binary:
        return False  # user, item, rating, time
    if not named:
        has_roles = named_weight(table.header) is not None or (
            named_ends(table.header) and empty < 0.2
        )
        return (size > 3 or binary) and not has_roles
    if binary and (size > 2 or not table.header[0]):
        return named_weight(table.header) is None
    if named_weight(table.header) is not None or (named_ends(table.header) and empty < 0.3):
        return False
    counted = table.column(0).str.isdigit().all()
    if not table.header[0]:
        return not counted or (size > 3 and (empty > 0.3 or size == len(table)))
    return size > 2 and (empty > 0.3 or not counted) and empty > 0.1


def read_matrix(table: Table, named: bool, options: Options) -> Records:
    size = table.width - named
    row_ids = table.column(0) if named else counting_ids(len(table))
    header = table.header and [*table.header, *[""] * (table.width - len(table.header))]
    column_ids = pd.Index(header[named:]) if header else counting_ids(size)
    for side, ids in {"row": row_ids, "column": column_ids}.items():
        if not ids.is_unique or "" in ids:
            raise InputError(
                f"A {side} of the matrix has a missing or repeated name. Give each its own, and "
                "keep to one row of column names."
            )

    row, column, codes = table.flat(named)
    used = np.flatnonzero(np.bincount(codes, minlength=1))
    texts = table.texts[used]
    values = np.zeros(len(table.texts))
    numbers = to_numbers(texts, table.delimiter)
    values[used] = np.select([texts.isin(_NO_TIE), texts.isin(_TIE)], [0, 1], numbers)
    filled = values[codes] != 0
    row, column, codes = row[filled], column[filled] - named, codes[filled]
    if options.weight_column is not False:
        check_weights(values[codes], lambda entry: (
            f"in row {table.lines[row[entry]]}, column {column_ids[column[entry]]!r},",
            table.texts[codes[entry]],
        ))  # fmt: skip

    other_ids = None
    by_position = not (named and header) or column_ids.str.fullmatch(r"V\d+").all()
    same = _spellings(row_ids) == _spellings(column_ids)
    if options.format == "two_mode_matrix" or options.two_mode:
        ids, other_ids = row_ids, column_ids
    elif size == len(table) and (by_position or same):
        ids = row_ids if named or not header else column_ids
    elif (
        size == len(table)
        and (row_ids == column_ids).mean() > 0.7
        and set(row_ids) != set(column_ids)
    ):
        odd = int(np.argmax(row_ids != column_ids))
        raise InputError(
            f"The row {row_ids[odd]!r} stands where the column {column_ids[odd]!r} does. "
            "Spell them alike."
        )
    elif set(row_ids) == set(column_ids) or (
        options.format == "matrix" or (row_ids.isin(column_ids) & ~row_ids.str.isdigit()).any()
    ):
        ids = row_ids.append(column_ids).unique()
        column = ids.get_indexer(column_ids)[column]
    else:
        ids, other_ids = row_ids, column_ids
    shape = (len(ids), len(ids if other_ids is None else other_ids))
    report = table_report(table, "matrix" if other_ids is None else "two_mode_matrix")
    report = report.noting("Every entry other than zero counts as a row.")
    cornered = bool(header and header[0]) and not (values[codes] == 1).all()
    if other_ids is not None and cornered and not (options.format or options.two_mode):
        question = "It was read as a two-mode matrix, with a node for each column. Is that right?"
        report = report.noting(Doubt(question, format_hint("two_mode_matrix", "edges")))
    entries = sparse.coo_array((values[codes], (row, column)), shape=shape)
    return matrix_records(entries, ids, report, other_ids, options.weight_column is not False)


def _is_entry(cell: str) -> bool:
    return cell in _NO_TIE or cell in _TIE or is_number(cell)


def _is_zero(cell: str) -> bool:
    return cell in _NO_TIE or bool(re.fullmatch(r"0[.,]0*(e\+0+)?", cell))


def _is_binary(cell: str) -> bool:
    return _is_zero(cell) or cell in _TIE or bool(re.fullmatch(r"1([.,]0*(e\+0+)?)?", cell))


def matrix_parts(table: Table, header: bool | None) -> tuple[Table, bool]:
    """The rows without the column names and any totals, and whether they begin with a name."""
    if table.header is None and header is not False and len(table) > 1:
        first, rest = table.sample[0], table.take(slice(1, None))
        is_text = not first[0] or not all(map(_is_entry, first))
        if header or (is_text and not _is_named_row(first, rest)) or _numbers_columns(first, rest):
            table = table.with_header()
    if table.header and len(table.header) == table.width - 1 and table.header[0]:
        table = replace(table, header=("", *table.header))
    named = not all(_is_entry(row[0]) for row in table.sample)
    if table.header:
        named = named or len(table.header) != len(table) or not table.header[0]
    return (_without_totals(table) if named else table), named


def _is_named_row(first: list[str], rest: Table) -> bool:
    """Whether "Ann,0,1,0" is the first row of entries, as against the header "name,1,2,3"."""
    entries = first[1:]
    return (
        bool(first[0])
        and all(map(_is_entry, entries))
        and (len(set(entries)) < len(entries) or all(map(_is_binary, entries)) or len(rest) == 1)
    )


def _numbers_columns(first: list[str], rest: Table) -> bool:
    """Whether "0,1,2" stands above a square of that size."""
    counts = any(first == [str(start + n) for n in range(len(first))] for start in (0, 1))
    return counts and len(first) == len(rest) and rest.usual_width >= len(first)


def _spellings(names: Iterable[str]) -> list[str]:
    """R turns the column names "New York" and "1" into "New.York" and "X1"."""
    return [re.sub(r"^X(?=\d)", "", re.sub(r"\W", ".", name)).lower() for name in names]


def _without_totals(table: Table) -> Table:
    """A pivot table ends in a row and a column of sums."""
    if len(table) > 2 and _TOTAL.fullmatch(table.row(len(table) - 1)[0]):
        table = table.skip(slice(-1, None), "totals")
    if table.header and _TOTAL.fullmatch(table.header[-1]):
        header = table.header[:-1]
        table = replace(table, header=header, widths=np.minimum(table.widths, len(header)))
    return table
