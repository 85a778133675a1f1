"""Formats that declare how many nodes there are and number them from 1: Pajek, Matrix Market."""

import re
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.build import Records, counting_ids, matrix_records, two_sides
from deepwalk_viz.io.formats.node_link import prefer_names
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, check_limit
from deepwalk_viz.io.table.cells import Table, table_from_text
from deepwalk_viz.io.table.numbers import check_weights, to_numbers, whole_numbers
from deepwalk_viz.report import Report


def is_metis(table: Table, so_named: bool) -> bool:
    """After "nodes edges flags", line n lists the neighbours of node n without naming it."""
    first = table.sample[0] if len(table) > 2 and not table.header else []
    if not re.fullmatch(r"\d{1,9} \d{1,9}( [01]{1,3}( \d)?)?", " ".join(first)):
        return False
    nodes, edges, flags, weights = map(int, first + ["0", "1"][len(first) - 2 :])
    per_node = flags // 100 + flags // 10 % 10 * weights
    cells = nodes * per_node + 2 * edges * (1 + flags % 10)
    fits = len(table) - 1 <= nodes and table.widths[1:].sum() == cells
    uneven = table.widths[1:].min() < table.width or table.width > 3
    return bool(fits and (so_named or uneven or (len(table) > nodes and "0" not in table.texts)))


def read_matrix_market(text: str, options: Options) -> Records:
    banner = text[:200].lstrip().lower().partition("\n")[0]
    table = table_from_text(text.replace("%MatrixMarket", "%% ", 1), " ")
    # Some collections turn the size line into a comment.
    said = re.fullmatch(r"%\s*(\d+)\s+(\d+)\s+(\d+)\s*", "".join(table.comments[-1:]))
    in_comment = said and (int(said[3]) >= len(table) or len(table.sample[0]) < 3)
    height, width, *promised = map(int, said.groups() if said and in_comment else table.sample[0])
    ids = counting_ids(height, 1)
    column_ids = None if width == height else counting_ids(width, 1)
    table = table if in_comment else table.skip(slice(1), "size line")
    report = Report(format=GRAPH_FORMATS["matrix_market"], skipped=table.skipped)
    use_weights = options.weight_column is not False
    if "array" in banner:
        from scipy.io import mmread

        check_limit(height * width, "cells")
        entries = sparse.coo_array(mmread(StringIO(text)))
        return matrix_records(entries, ids, report, column_ids, use_weights)
    if len(table) < promised[0]:
        raise ValueError(f"it promises {promised[0]:,} entries but holds {len(table):,}")
    sources, targets = (_positions(table, table.codes(n), (height, width)[n]) for n in (0, 1))
    weights = _weights(table, table.column(2)) if table.width > 2 and use_weights else None
    if "symmetric" in banner or "hermitian" in banner:
        report = replace(report, declared_directed=False)
        return Records(ids, sources, targets, weights, report, two_way=True)
    values = np.ones(len(table)) if weights is None else weights
    entries = sparse.coo_array((values, (sources, targets)), shape=(height, width))
    return matrix_records(entries, ids, report, column_ids, weights is not None)


def read_pajek(text: str, options: Options) -> Records:
    text = re.sub(r"\n[ \t]*\d+:", "\n", text)  # "2: 7 8" is an edge of relation 2
    table = table_from_text(text, " ")
    marks = np.flatnonzero(np.asarray(table.texts.str.startswith("*"))[table.codes(0)])
    report = Report(format=GRAPH_FORMATS["pajek"], skipped=table.skipped)
    columns, size, left = {}, None, 0
    parts = []  # sources, targets, weights or None, whether two-way
    listed = None  # the name of a partition, vector or the like, whose *Vertices come next
    for start, stop in zip(marks, [*marks[1:], len(table)], strict=True):
        keyword, *rest = table.row(start)
        keyword, body = keyword.lower(), table.take(slice(start + 1, stop))
        if keyword in ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy"):
            is_column = keyword in ("*partition", "*vector", "*permutation")
            listed = f"{keyword[1:]} {' '.join(rest)}".strip() if is_column else None
        elif keyword == "*vertices" and listed:
            columns[listed], listed = body.column(0), None
        elif keyword == "*vertices" and size is None:
            size, left = int(rest[0]), int(rest[1]) if rest[1:] else 0
            check_limit(size, "nodes")
            names = np.zeros(size, np.int32)
            names[_positions(body, body.codes(0), size)] = body.codes(1)
            if names.any():
                columns["label"] = body.spelt(names)
        elif keyword == "*vertices":
            report = report.noting("The file holds more networks; only the first was read.")
            break
        elif size is not None and len(body):
            parts.append(_pajek_section(keyword, body, size, left, options))
    if size is None or not parts:
        raise InputError("It has no *Vertices followed by *Edges or *Arcs. It may be cut short.")
    sources, targets, weights, two_way = zip(*parts, strict=True)
    filled = [np.ones(len(s)) if w is None else w for s, w in zip(sources, weights, strict=True)]
    facts = {name: cells for name, cells in columns.items() if len(cells) == size}
    records = Records(
        counting_ids(size, 1),
        np.concatenate(sources),
        np.concatenate(targets),
        np.concatenate(filled) if any(w is not None for w in weights) else None,
        replace(report, declared_directed=not all(two_way)),
        np.repeat(two_way, [len(part) for part in sources]),
        pd.DataFrame(facts) if facts else None,
        sides=two_sides(left, size - left) if 0 < left < size else None,
    )
    return prefer_names(records, "label")


def _pajek_section(
    keyword: str, table: Table, size: int, left: int, options: Options
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, bool]:
    use_weights, two_way = options.weight_column is not False, keyword.startswith("*edges")
    if keyword in ("*edges", "*arcs"):
        sources, targets = (_positions(table, table.codes(end), size) for end in (0, 1))
        texts = table.column(2)
        given = np.asarray(texts.str.match(r"[-+.\d]"))  # else drawing hints, such as "c Blue"
        weights = _weights(table, texts.where(given, "1")) if use_weights and given.any() else None
        return sources, targets, weights, two_way
    if keyword in ("*edgeslist", "*arcslist"):
        row, _, codes = table.flat(1)
        sources = _positions(table, table.codes(0), size)[row]
        return sources, _positions(table.take(row), codes, size), None, two_way
    if keyword == "*matrix":
        values = to_numbers(table.texts[table.flat()[2]]).reshape(left or size, size - left)
        entries = sparse.coo_array(values)
        entries = sparse.coo_array((entries.data, (entries.row, entries.col + left)), (size, size))
        found = matrix_records(entries, counting_ids(size, 1), Report(), use_weights=use_weights)
        return found.sources, found.targets, found.weights, bool(found.two_way)
    raise InputError(f"The section {keyword} is not understood. Remove it, or save as GraphML.")


def _positions(table: Table, codes: np.ndarray, size: int) -> np.ndarray:
    numbers = whole_numbers(table.texts)[codes]
    if len(bad := np.flatnonzero((numbers < 1) | (numbers > size))):
        line, text = table.lines[bad[0]], table.texts[codes[bad[0]]]
        raise InputError(f"Line {line} has {text!r} where a number from 1 to {size:,} belongs.")
    return numbers - 1


def _weights(table: Table, texts: pd.Index) -> np.ndarray:
    return check_weights(to_numbers(texts), lambda row: (f"in row {table.lines[row]}", texts[row]))
