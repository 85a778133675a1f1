"""Formats that declare how many nodes there are and number them from 1: Pajek, Matrix Market."""

from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.formats.records import prefer_names
from deepwalk_viz.io.limits import check_limit
from deepwalk_viz.io.listing import Listing, counting_ids, list_matrix
from deepwalk_viz.io.options import FORMATS, Options
from deepwalk_viz.io.table.delimited import split_text
from deepwalk_viz.io.table.numbers import check_weights, to_numbers
from deepwalk_viz.io.table.rows import Rows
from deepwalk_viz.report import Report


def has_size_line(rows: Rows) -> bool:
    """Matrix Market that has lost its banner still opens with "rows columns entries"."""
    first = rows.sample[0] if len(rows) > 5 else []
    return len(first) == 3 and first[0] == first[1] and first[2] == str(len(rows) - 1)


def is_metis(rows: Rows) -> bool:
    """After "nodes edges", line n lists the neighbours of node n without naming it."""
    first = rows.sample[0] if len(rows) > 5 else []
    return first[:2] == [str(len(rows) - 1), str(rows.widths[1:].sum() // 2)] and rows.width > 2


def read_matrix_market(text: str, options: Options) -> Listing:
    banner = text[:200].lstrip().lower().partition("\n")[0]
    rows = split_text(text.replace("%MatrixMarket", "%% ", 1), " ")
    height, width, *promised = map(int, rows.sample[0])
    ids = counting_ids(height, 1)
    column_ids = None if width == height else counting_ids(width, 1)
    rows = rows.skip(slice(1), "size line")
    report = Report(format=FORMATS["matrix_market"], skipped=rows.skipped)
    use_weights = options.weight_column is not False
    if "array" in banner:
        from scipy.io import mmread

        check_limit(height * width, "cells")
        entries = sparse.coo_array(mmread(StringIO(text)))
        return list_matrix(entries, ids, report, column_ids, use_weights)
    if len(rows) < promised[0]:
        raise InputError(
            f"It promises {promised[0]:,} entries but holds {len(rows):,}, so it seems cut short. "
            "Download it again."
        )
    sources = _positions(rows, rows.codes(0), height)
    targets = _positions(rows, rows.codes(1), width)
    weights = _weights(rows, rows.column(2)) if rows.width > 2 and use_weights else None
    if "symmetric" in banner or "hermitian" in banner:
        report = replace(report, declared_directed=False)
        return Listing(ids, sources, targets, weights, report, two_way=True)
    values = np.ones(len(rows)) if weights is None else weights
    entries = sparse.coo_array((values, (sources, targets)), shape=(height, width))
    return list_matrix(entries, ids, report, column_ids)


def read_pajek(text: str, options: Options) -> Listing:
    rows = split_text(text, " ")
    marks = np.flatnonzero(rows.column(0).str.startswith("*"))
    report = Report(format=FORMATS["pajek"], skipped=rows.skipped)
    attributes, size, left = pd.DataFrame(), None, 0
    parts = []  # sources, targets, weights or None, whether two-way
    partition = None
    for start, stop in zip(marks, [*marks[1:], len(rows)], strict=True):
        keyword, *rest = rows.row(start)
        keyword, body = keyword.lower(), rows.take(slice(start + 1, stop))
        if keyword in ("*partition", "*vector"):
            partition = f"{keyword[1:]} {' '.join(rest)}".strip()
        elif keyword == "*vertices" and partition:
            if len(body) == size:
                attributes[partition] = body.column(0)
            partition = None
        elif keyword == "*vertices" and size is None:
            size, left = int(rest[0]), int(rest[1]) if rest[1:] else 0
            attributes = pd.DataFrame({"id": counting_ids(size, 1), "label": ""})
            attributes.iloc[_positions(body, body.codes(0), size), 1] = body.column(1)
        elif keyword == "*vertices":
            report = report.noting("The file holds more networks; only the first was read.")
            break
        elif size is not None and len(body):
            parts.append(_pajek_section(keyword, body, size, left, options))
    if not parts:
        raise InputError("It has no *Vertices followed by *Edges or *Arcs. It may be cut short.")
    sources, targets, weights, two_way = zip(*parts, strict=True)
    filled = [np.ones(len(s)) if w is None else w for s, w in zip(sources, weights, strict=True)]
    listing = Listing(
        pd.Index(attributes.pop("id")),
        np.concatenate(sources),
        np.concatenate(targets),
        np.concatenate(filled) if any(w is not None for w in weights) else None,
        replace(report, declared_directed=not all(two_way)),
        np.repeat(two_way, [len(part) for part in sources]),
        attributes,
    )
    return prefer_names(listing, "label")


def _pajek_section(
    keyword: str, rows: Rows, size: int, left: int, options: Options
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, bool]:
    use_weights, two_way = options.weight_column is not False, keyword.startswith("*edges")
    if keyword in ("*edges", "*arcs"):
        sources, targets = (_positions(rows, rows.codes(end), size) for end in (0, 1))
        texts = rows.column(2)
        given = np.asarray(texts.str.match(r"[-+.\d]"))  # else drawing hints, such as "c Blue"
        weights = _weights(rows, texts.where(given, "1")) if use_weights and given.any() else None
        return sources, targets, weights, two_way
    if keyword in ("*edgeslist", "*arcslist"):
        row, _, codes = rows.flat(1)
        sources = _positions(rows, rows.codes(0), size)[row]
        return sources, _positions(rows.take(row), codes, size), None, two_way
    if keyword == "*matrix":
        values = to_numbers(rows.texts[rows.flat()[2]]).reshape(left or size, size - left)
        entries = sparse.coo_array(values)
        entries = sparse.coo_array((entries.data, (entries.row, entries.col + left)), (size, size))
        found = list_matrix(entries, counting_ids(size, 1), Report(), use_weights=use_weights)
        return found.sources, found.targets, found.weights, bool(found.two_way)
    raise InputError(f"The section {keyword} is not understood. Remove it, or save as GraphML.")


def _positions(rows: Rows, codes: np.ndarray, size: int) -> np.ndarray:
    is_whole = rows.texts.str.fullmatch("[0-9]{1,9}")
    numbers = rows.texts.where(is_whole, "0").astype("int32[pyarrow]").to_numpy(np.int32)[codes]
    if len(bad := np.flatnonzero((numbers < 1) | (numbers > size))):
        raise InputError(
            f"Line {rows.lines[bad[0]]} has {rows.texts[codes[bad[0]]]!r} where a node's number "
            f"from 1 to {size:,} belongs. Correct it, or the declared number of nodes."
        )
    return numbers - 1


def _weights(rows: Rows, texts: pd.Index) -> np.ndarray:
    return check_weights(to_numbers(texts), lambda row: (f"in row {rows.lines[row]}", texts[row]))
