"""MATLAB and NumPy files: finding the graph and its classes among the variables."""

import math
import struct
import zlib
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.io.build import Records, counting_ids, matrix_records
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, check_limit, position_of
from deepwalk_viz.io.table.cells import texts_of
from deepwalk_viz.io.table.numbers import check_weights
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import Report

_GRAPH_NAMES = ["network", "adj", "adjacency", "adj_matrix", "a", "w", "graph", "net", "g"]
_EDGE_NAMES = ["edges", "edge_index", "edgelist", "edge_list", "links", "adj", "arr_0"]
_CLASS_NAMES = ["group", "groups", "labels", "label", "node_labels", "gnd", "groundtruth", "y"]
# The types of element in a MATLAB file
_PLAIN, _NESTED, _PACKED = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}, 14, 15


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
        records = matrix_records(to_entries(matrix), ids, report, column_ids, use_weights)
    return _with_node_arrays(records, arrays)


def to_entries(matrix: Any) -> sparse.coo_array:
    return sparse.coo_array(matrix if sparse.issparse(matrix) else np.asarray(matrix, np.float64))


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


def membership(matrix: Any) -> Labels:
    """Labels from a nodes x classes matrix."""
    members = sparse.csr_array(sparse.csr_array(to_entries(matrix)) > 0)
    return Labels(tuple(map(str, range(members.shape[1]))), members)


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
            labels = membership(array)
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
