"""The last stage of reading: from a file's records to a graph and its report."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.labels.classes import display_names, usual_spellings
from deepwalk_viz.io.options import Options, check_limit
from deepwalk_viz.io.table.numbers import check_weights, typed_frame
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import Report, Tally, count, folded, lookalikes


@dataclass(frozen=True, eq=False)
class Records:
    """What every format's reader returns: one entry an edge, repeats and self loops included."""

    ids: pd.Index  # in a two-mode graph, an id may come once on each side
    sources: np.ndarray  # positions in `ids`
    targets: np.ndarray
    weights: np.ndarray | None
    report: Report  # as far as the reader knows it
    two_way: np.ndarray | bool = False  # the records that the file declares undirected
    attributes: pd.DataFrame | None = None  # text, one row an id
    labels: Labels | None = None
    sequences: np.ndarray | None = None
    sides: pd.Index | None = None


def build_graph(records: Records, options: Options) -> Graph:
    """Drop self loops and zero weights, merge repeats, and count all of it."""
    records = _as_told(records, options)
    ids, sources, targets, weights = records.ids, records.sources, records.targets, records.weights
    check_limit(len(ids), "nodes")
    pa.default_memory_pool().release_unused()
    if prefixed := records.sides is not None and ids.has_duplicates:
        ids = records.sides + ":" + ids
    loops = sources == targets
    zeros = np.zeros_like(loops) if weights is None else (weights == 0) & ~loops
    dropped = list(records.report.dropped)
    for fate, which in {"as self loops": loops, "for a zero weight": zeros}.items():
        first = np.flatnonzero(which)[:3]
        examples = (f"{ids[sources[row]]!r}–{ids[targets[row]]!r}" for row in first)
        dropped.append(Tally(fate, int(which.sum()), tuple(examples)))
    dropped = [tally for tally in dropped if tally.rows]
    keep = ~(loops | zeros)
    if not keep.any():
        reasons = "".join(f"; dropped {tally}" for tally in dropped)
        raise InputError(f"It holds no edge between two nodes{reasons}. List one pair a line.")

    two_way = keep & (records.two_way if options.directed else True)
    low, high = np.minimum(sources, targets), np.maximum(sources, targets)
    pairs = _add_up(len(ids), low, high, weights, two_way)
    arcs = _add_up(len(ids), sources, targets, weights, keep & ~two_way)
    adjacency = sparse.csr_array(pairs + pairs.T + arcs if arcs.nnz else pairs + pairs.T)
    if weights is None:
        adjacency.data[:] = 1

    kept = pairs.nnz + arcs.nnz
    merged = records.report.merged + int(keep.sum()) - kept
    report = replace(
        records.report.noting(*[] if options.spelling else lookalikes(ids, "ids")),
        rows=kept + merged + sum(tally.rows for tally in dropped),
        kept=kept,
        merged=merged,
        dropped=tuple(dropped),
        weighted=weights is not None,
    )
    graph = Graph(tuple(ids.tolist()), adjacency, bool(options.directed), records.labels)
    graph = replace(graph, sequences=records.sequences, report=report)
    if records.sides is not None:
        own = tuple(records.ids.tolist()) if prefixed else None
        graph = replace(graph, sides=tuple(records.sides.tolist()), unprefixed=own)
    if (facts := records.attributes) is not None:
        nameable = facts.drop(columns=[options.label_column], errors="ignore")
        attributes = typed_frame(facts).set_axis(graph.index.rename("id"))
        graph = replace(graph, attributes=attributes, names=display_names(graph, nameable))
    return graph.counted()


def _add_up(size: int, rows: Any, columns: Any, weights: Any, which: Any) -> sparse.csr_array:
    rows, columns = rows[which].astype(np.int32), columns[which].astype(np.int32)
    values = np.ones(len(rows)) if weights is None else weights[which]
    matrix = sparse.csr_array((values, (rows, columns)), shape=(size, size))
    if matrix.nnz < len(values) and (values % 1).any():
        # Fractions are added in one order, so that the order of the rows changes no bit.
        order = np.lexsort((values, columns, rows))
        matrix = sparse.csr_array((values[order], (rows[order], columns[order])), matrix.shape)
    return matrix


def _as_told(records: Records, options: Options) -> Records:
    """Split or merge nodes as `two_mode` and `spelling` ask."""
    if options.two_mode and records.sides is None:
        if records.sequences is not None:
            raise InputError("Sequences have no two columns, so they cannot be two-mode.")
        records = split_sides(records, ("left", "right"))
    elif options.two_mode is False and records.sides is not None:
        records = _merged(replace(records, sides=None), records.ids)
    if options.spelling == "ids":
        keys = folded(records.ids)
        return _merged(records, keys if records.sides is None else records.sides + ":" + keys)
    return records


def _merged(records: Records, keys: pd.Index) -> Records:
    """Make one node of those with the same key, under the most used of their ids."""
    uses = np.bincount(np.concatenate([records.sources, records.targets]), minlength=len(keys))
    kept, places = np.unique(usual_spellings(keys, uses), return_inverse=True)
    if (steps := records.sequences) is not None:
        records = replace(records, sequences=np.append(places, -1)[steps].astype(np.int32))
    notes = [f"{count(len(keys) - len(kept), 'id')} merged with another."] * keys.has_duplicates
    return _renumbered(replace(records, report=records.report.noting(*notes)), kept, places, places)


def split_sides(records: Records, names: tuple[str, str]) -> Records:
    """Make the sources one kind of node and the targets another."""
    right = np.bincount(records.targets, minlength=len(records.ids)) > 0
    left = (np.bincount(records.sources, minlength=len(records.ids)) > 0) | ~right
    rows = np.concatenate([np.flatnonzero(left), np.flatnonzero(right)])
    split = _renumbered(records, rows, np.cumsum(left) - 1, np.cumsum(right) - 1 + left.sum())
    return replace(split, sides=two_sides(left.sum(), right.sum(), names))


def _renumbered(records: Records, rows: np.ndarray, as_source: Any, as_target: Any) -> Records:
    """With the nodes in `rows`, given the new position of each old one at either end."""
    facts, labels, sides = records.attributes, records.labels, records.sides
    return replace(
        records,
        ids=records.ids[rows],
        sources=as_source[records.sources],
        targets=as_target[records.targets],
        attributes=None if facts is None else facts.iloc[rows].reset_index(drop=True),
        labels=labels and replace(labels, matrix=labels.matrix[rows]),
        sides=None if sides is None else sides[rows],
    )


def two_sides(left: int, right: int, names: tuple[str, str] = ("left", "right")) -> pd.Index:
    return pd.Index(names, dtype="str").repeat([left, right])


def counting_ids(size: int, first: int = 0) -> pd.Index:
    check_limit(size, "nodes")
    return pd.Index(np.arange(first, first + size), dtype="int64[pyarrow]").astype("str")


def once_each(records: Records) -> Records:
    """If every edge is listed from both ends, the two are one edge, of the same weight."""
    sources, targets, size = records.sources, records.targets, len(records.ids)
    weights = np.ones(len(sources)) if (given := records.weights) is None else given
    matrix = sparse.csr_array((weights, (sources, targets)), shape=(size, size))
    if (matrix != matrix.T).nnz:
        return records
    upper = sources <= targets
    report = replace(records.report, merged=int((~upper).sum()))
    records = replace(records, sources=sources[upper], targets=targets[upper], report=report)
    return replace(records, weights=None if given is None else given[upper], two_way=True)


def matrix_records(
    matrix: Any, ids: pd.Index, report: Report, column_ids: Any = None, use_weights: bool = True
) -> Records:
    """The entries of a matrix. With `column_ids`, its columns are other nodes than its rows."""
    form = sparse.csc_array if getattr(matrix, "format", "") == "csc" else sparse.csr_array
    entries, sides = form(matrix, dtype=float).tocoo(), None  # repeated entries add up
    (rows, columns), values = entries.coords, entries.data if use_weights else entries.data != 0
    if column_ids is not None:
        columns, sides = columns + len(ids), two_sides(len(ids), len(column_ids))
        ids = ids.append(column_ids)
    at = "in row {}, column {}".format
    check_weights(values, lambda n: (at(ids[rows[n]], ids[columns[n]]), f"{values[n]:g}"))
    filled = values > 0
    report = replace(report, dropped=(Tally("for a zero weight", int((~filled).sum())),))
    weights = None if (values[filled] == 1).all() else values[filled]
    records = once_each(Records(ids, rows[filled], columns[filled], weights, report, sides=sides))
    if records.two_way or sides is not None:
        return records
    return replace(records, report=report.noting("The matrix is not symmetric: is it directed?"))
