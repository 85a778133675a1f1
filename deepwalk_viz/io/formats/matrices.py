"""Tables that are matrices: telling one from a list, and reading it."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.formats.edge_lists import table_report
from deepwalk_viz.io.listing import Listing, counting_ids, list_matrix
from deepwalk_viz.io.options import Options
from deepwalk_viz.io.table.headers import named_ends, named_weight
from deepwalk_viz.io.table.numbers import check_weights, is_number, to_numbers
from deepwalk_viz.io.table.rows import Rows

_NO_TIE = ("", "0", "-", "–", ".", "NA", "NaN", "nan", "FALSE", "False", "false")
_TIE = ("x", "X", "TRUE", "True", "true")
_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|all")


def is_matrix(rows: Rows, header: bool | None) -> bool:
    if named_ends(rows.header or rows.sample[0], sure=True):
        return False
    if rows.width < 5 and len(rows) > 6 and not rows.header and is_number(rows.sample[0][0]):
        return False  # the usual long edge list, settled without a look at the rest
    rows, named = _matrix_parts(rows, header)
    rows = _without_totals(rows) if named else rows
    cells = [cell for row in rows.sample for cell in row[named:]]
    if not cells or sum(map(_is_entry, cells)) < 0.9 * len(cells):
        return False
    if named and not rows.column(0).is_unique:
        return False
    size, binary = rows.width - named, all(map(_is_binary, cells))
    empty = 1 - sum(not _is_zero(cell) for cell in cells) / (size * len(rows.sample))
    if not rows.header:
        if (rows.widths != rows.width).any() and rows.delimiter == " ":
            return False
        diagonal = ["".join(row[named + n : named + n + 1]) for n, row in enumerate(rows.sample)]
        hollow = all(map(_is_zero, diagonal))
        if size == len(rows):
            return binary or hollow or (size > 4 and (empty > 0.3 or not "".join(cells).isdigit()))
        return binary and size > 3
    if named and set(_spellings(rows.header[1:])) == set(_spellings(rows.column(0))):
        return True
    if not named:
        has_roles = named_weight(rows.header) is not None or (
            named_ends(rows.header) and empty < 0.2
        )
        return (size > 3 or binary) and not has_roles
    if binary and (size > 2 or not rows.header[0]):
        return named_weight(rows.header) is None
    if named_weight(rows.header) is not None or (named_ends(rows.header) and empty < 0.3):
        return False
    counted = rows.column(0).str.isdigit().all()
    if not rows.header[0]:
        return not counted or (size > 3 and (empty > 0.3 or size == len(rows)))
    return size > 2 and (empty > 0.3 or not counted) and empty > 0.1


def read_matrix(rows: Rows, options: Options) -> Listing:
    rows, named = _matrix_parts(rows, options.header)
    rows = _without_totals(rows) if named else rows
    size = rows.width - named
    row_ids = rows.column(0) if named else counting_ids(len(rows))
    header = rows.header and [*rows.header, *[""] * (rows.width - len(rows.header))]
    column_ids = pd.Index(header[named:]) if header else counting_ids(size)
    for side, ids in {"row": row_ids, "column": column_ids}.items():
        if not ids.is_unique or "" in ids:
            raise InputError(
                f"A {side} of the matrix has a missing or repeated name. Give each its own, and "
                "keep to one row of column names."
            )

    row, column, codes = rows.flat(named)
    used = np.flatnonzero(np.bincount(codes, minlength=1))
    texts = rows.texts[used]
    values = np.zeros(len(rows.texts))
    numbers = to_numbers(texts, rows.delimiter)
    values[used] = np.select([texts.isin(_NO_TIE), texts.isin(_TIE)], [0, 1], numbers)
    filled = values[codes] != 0
    row, column, codes = row[filled], column[filled] - named, codes[filled]
    if options.weight_column is not False:
        check_weights(values[codes], lambda entry: (
            f"in row {rows.lines[row[entry]]}, column {column_ids[column[entry]]!r},",
            rows.texts[codes[entry]],
        ))  # fmt: skip

    other_ids = None
    by_position = not (named and header) or column_ids.str.fullmatch(r"V\d+").all()
    same = _spellings(row_ids) == _spellings(column_ids)
    if options.format == "two_mode_matrix":
        ids, other_ids = row_ids, column_ids
    elif size == len(rows) and (by_position or same):
        ids = row_ids if named or not header else column_ids
    elif (
        size == len(rows)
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
    report = table_report(rows, "matrix" if other_ids is None else "two_mode_matrix")
    report = report.noting("Every entry other than zero counts as a row.")
    entries = sparse.coo_array((values[codes], (row, column)), shape=shape)
    return list_matrix(entries, ids, report, other_ids, options.weight_column is not False)


def _is_entry(cell: str) -> bool:
    return cell in _NO_TIE or cell in _TIE or is_number(cell)


def _is_zero(cell: str) -> bool:
    return cell in _NO_TIE or bool(re.fullmatch(r"0[.,]0*(e\+0+)?", cell))


def _is_binary(cell: str) -> bool:
    return _is_zero(cell) or cell in _TIE or bool(re.fullmatch(r"1([.,]0*(e\+0+)?)?", cell))


def _matrix_parts(rows: Rows, header: bool | None) -> tuple[Rows, bool]:
    """The rows with the column names taken off, and whether they begin with a name."""
    if rows.header is None and header is not False and len(rows) > 1:
        first, rest = rows.sample[0], rows.take(slice(1, None))
        is_text = not first[0] or not all(map(_is_entry, first))
        if header or (is_text and not _is_named_row(first, rest)) or _numbers_columns(first, rest):
            rows = rows.with_header()
    if rows.header and len(rows.header) == rows.width - 1 and rows.header[0]:
        rows = replace(rows, header=("", *rows.header))
    if rows.header:
        square = len(rows.header) == len(rows) and bool(rows.header[0])
        return rows, not square or not all(_is_entry(row[0]) for row in rows.sample)
    return rows, not all(_is_entry(row[0]) for row in rows.sample)


def _is_named_row(first: list[str], rest: Rows) -> bool:
    """Whether "Ann,0,1,0" is the first row of entries, as against the header "name,1,2,3"."""
    entries = first[1:]
    return (
        bool(first[0])
        and all(map(_is_entry, entries))
        and (len(set(entries)) < len(entries) or all(map(_is_binary, entries)) or len(rest) == 1)
    )


def _numbers_columns(first: list[str], rest: Rows) -> bool:
    """Whether "0,1,2" stands above a square of that size."""
    counts = any(first == [str(start + n) for n in range(len(first))] for start in (0, 1))
    return counts and len(first) == len(rest) and rest.usual_width >= len(first)


def _spellings(names: Iterable[str]) -> list[str]:
    """R turns the column names "New York" and "1" into "New.York" and "X1"."""
    return [re.sub(r"^X(?=\d)", "", re.sub(r"\W", ".", name)).lower() for name in names]


def _without_totals(rows: Rows) -> Rows:
    """A pivot table ends in a row and a column of sums."""
    if len(rows) > 2 and _TOTAL.fullmatch(rows.row(len(rows) - 1)[0]):
        rows = rows.skip(slice(-1, None), "totals")
    if rows.header and _TOTAL.fullmatch(rows.header[-1]):
        header = rows.header[:-1]
        rows = replace(rows, header=header, widths=np.minimum(rows.widths, len(header)))
    return rows
