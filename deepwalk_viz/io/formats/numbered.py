"""Formats that number their nodes: Matrix Market, Pajek, MATLAB and NumPy."""

import math
import re
import struct
import zlib
from dataclasses import replace
from io import BytesIO, StringIO
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.io.build import Records, counting_ids, matrix_records, two_sides
from deepwalk_viz.io.formats.node_link import prefer_names
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, check_limit, position_of
from deepwalk_viz.io.table.cells import Table, table_from_text, texts_of
from deepwalk_viz.io.table.numbers import check_weights, to_numbers, whole_numbers
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import Report

_GRAPH_NAMES = ["network", "adj", "adjacency", "adj_matrix", "a", "w", "graph", "net", "g"]
_EDGE_NAMES = ["edges", "edge_index", "edgelist", "edge_list", "links", "adj", "arr_0"]
_CLASS_NAMES = ["group", "groups", "labels", "label", "node_labels", "gnd", "groundtruth", "y"]
# The types of element in a MATLAB file
_PLAIN, _NESTED, _PACKED = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}, 14, 15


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
        return matrix_records(mmread(StringIO(text)), ids, report, column_ids, use_weights)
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
    parts = []  # of each section: sources, targets, weights or None, whether two-way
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


def _pajek_section(keyword: str, table: Table, size: int, left: int, options: Options) -> tuple:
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
        ids, others = counting_ids(len(values), 1), counting_ids(size - left) if left else None
        found = matrix_records(values, ids, Report(), others, use_weights)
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


def read_mat(data: bytes, options: Options) -> Records:
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7.3"):
        raise InputError("It is in MATLAB's HDF5 format. Save it again with save(..., '-v7').")
    if data.startswith(b"MATLAB 5"):
        _check_elements(memoryview(data)[128:], "<" if data[126:128] == b"IM" else ">")
    for _, shape, kind in whosmat(BytesIO(data)):
        is_sparse = kind in ("sparse", "logical")
        check_limit(*(max(shape), "nodes") if is_sparse else (math.prod(shape), "cells"))
    variables: dict[str, Any] = {}
    for name, value in loadmat(BytesIO(data), simplify_cells=True).items():
        if not name.startswith("__"):
            variables |= value if isinstance(value, dict) else {name: value}  # a struct's fields
    return _read_variables(variables, "mat", options)


def _check_elements(data: memoryview, order: str) -> None:
    """SciPy crashes the process on an element of unknown type, and unpacks without limit."""
    pending, unpacked = [data], 0
    while pending:
        data = pending.pop()
        while len(data) >= 8:
            kind, size = struct.unpack_from(f"{order}II", data)
            kind, size = (kind & 0xFFFF, 0) if kind >> 16 else (kind, size)  # the short form
            content, data = data[8 : 8 + size], data[8 + size + (kind != _PACKED) * (-size % 8) :]
            if kind == _PACKED:
                start = zlib.decompressobj().decompress(content, 8)
                unpacked += (size := struct.unpack(f"{order}II", start)[1] + 8)
                check_limit(unpacked, "bytes when unpacked")
                pending.append(memoryview(zlib.decompressobj().decompress(content, size)))
            elif kind == _NESTED:
                pending.append(content)
            elif kind not in _PLAIN:
                raise ValueError("it has an element of unknown type")


def read_npz(data: bytes, options: Options) -> Records:
    loaded = np.load(BytesIO(data), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return _read_variables({"arr_0": loaded}, "npz", options)
    variables, refused = {}, []
    for name in loaded:
        try:
            variables[name] = loaded[name]
        except ValueError:
            refused.append(name)
    if "format" in variables and "shape" in variables:  # scipy.sparse.save_npz
        check_limit(int(variables["shape"].max()), "nodes")
        variables = {"adj": sparse.load_npz(BytesIO(data))}
    for prefix in [name.removesuffix("indptr") for name in variables if name.endswith("indptr")]:
        *parts, shape = (variables.pop(prefix + x) for x in ("data", "indices", "indptr", "shape"))
        variables[prefix.rstrip("_.")] = sparse.csr_array(tuple(parts), shape=tuple(shape))
    note = [f"Left unread, as they would need unpickling: {', '.join(refused)}."] if refused else []
    if not variables:
        raise InputError(f"It holds no plain arrays. {''.join(note)}")
    records = _read_variables(variables, "npz", options)
    return replace(records, report=records.report.noting(*note))


def _read_variables(variables: dict[str, Any], format: str, options: Options) -> Records:
    arrays = {n: a for n, a in variables.items() if getattr(a, "ndim", 0) in (1, 2)}
    for array in (array for array in arrays.values() if hasattr(array, "check_format")):
        array.check_format()  # SciPy's kernels trust the indices
    name = _graph_variable(arrays, options.member)
    matrix, use_weights = arrays.pop(name), options.weight_column is not False
    report = Report(format=GRAPH_FORMATS[format], notes=(f"The edges are those of {name!r}.",))
    height, width = matrix.shape
    if _is_edge_array(name, matrix):
        edges = matrix if width in (2, 3) else matrix.T
        ends = edges[:, :2].astype(np.int64)
        first = int(ends.min() > 0 and format == "mat")
        sizes = [array.shape[0] for key, array in arrays.items() if key.lower() in _CLASS_NAMES]
        ids = counting_ids(max([int(ends.max()) + 1 - first, *sizes]), first)
        weights = edges[:, 2].astype(np.float64) if edges.shape[1] == 3 and use_weights else None
        if weights is not None:
            check_weights(weights, lambda row: (f"in row {row + 1}", f"{edges[row, 2]:g}"))
        records = Records(ids, ends[:, 0] - first, ends[:, 1] - first, weights, report)
    else:
        column_ids = None if width == height and not options.two_mode else counting_ids(width)
        ids = counting_ids(height)
        records = matrix_records(matrix, ids, report, column_ids, use_weights)
    return _with_node_arrays(records, arrays)


def _graph_variable(arrays: dict[str, Any], chosen: str | None) -> str:
    tables = {n: a for n, a in arrays.items() if a.ndim == 2 and a.dtype.kind in "biuf"}
    if chosen is not None:
        return list(tables)[position_of(chosen, list(tables), "matrix", "member")]
    fitting = [n for n, a in tables.items() if a.shape[0] == a.shape[1] or _is_edge_array(n, a)]
    named = [n for usual in _GRAPH_NAMES + _EDGE_NAMES for n in tables if n.lower() == usual]
    choice = [n for n in named if n in fitting][:1] or fitting or named[:1] or list(tables)
    if len(choice) == 1:
        return choice[0]
    found = ", ".join(f"{n} ({' x '.join(map(str, a.shape))})" for n, a in arrays.items())
    message = f"It holds {found or 'no arrays'}. Choose the one with the edges."
    raise InputError(message, Hint("member", tuple(tables)))


def _is_edge_array(name: str, array: Any) -> bool:
    if sparse.issparse(array) or array.shape[0] == array.shape[1] or not array.size:
        return False
    ends = array[:, :2] if array.shape[1] in (2, 3) else array
    fits = 2 in ends.shape and name.lower() in _EDGE_NAMES
    return fits and bool(((ends >= 0) & (ends % 1 == 0)).all())


def _with_node_arrays(records: Records, arrays: dict[str, Any]) -> Records:
    """Arrays with one row a node are its classes or its attributes."""
    size, columns, labels, notes = len(records.ids), {}, None, []
    for name, array in arrays.items():
        is_class = name.lower() in _CLASS_NAMES
        array = array.T if is_class and array.shape[0] != size else array
        if array.shape[0] != size or (sparse.issparse(array) and not is_class):
            continue
        array = array.reshape(size, -1)
        if is_class and array.shape[1] > 1 and array.dtype.kind in "biuf" and array.max() <= 1:
            labels = Labels.from_matrix(array)
        elif array.shape[1] <= 10:
            array = array.toarray() if sparse.issparse(array) else array
            values = [texts_of(pd.Series(column.tolist())).str.strip() for column in array.T]
            values = [column for column in values if (column != records.ids).any()]
            for number, column in enumerate(values, 1):
                columns[name if len(values) == 1 else f"{name} {number}"] = column
        else:
            notes.append(f"Left unread, as it has over 10 columns: {name}.")
    facts = pd.DataFrame(columns) if columns else None
    return replace(records, labels=labels, attributes=facts, report=records.report.noting(*notes))
