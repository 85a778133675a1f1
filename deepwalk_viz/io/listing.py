"""A graph as a file lists it, and the one place where the rules turn that into a Graph."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.limits import check_limit
from deepwalk_viz.io.spelling import folded, lookalikes, usual_spellings
from deepwalk_viz.io.table.numbers import check_weights
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import Report, Tally, count


@dataclass(frozen=True, eq=False)
class Listing:
    """What every reader returns: one entry a record, repeats and self loops included."""

    ids: pd.Index
    sources: np.ndarray  # positions in `ids`
    targets: np.ndarray
    weights: np.ndarray | None
    report: Report  # as far as the reader knows it
    two_way: np.ndarray | bool = False  # the records that the file declares undirected
    attributes: pd.DataFrame | None = None  # text, one row an id
    labels: Labels | None = None
    sequences: np.ndarray | None = None


def build_graph(listing: Listing, directed: bool) -> Graph:
    """Drop self loops and zero weights, merge repeats, and count all of it."""
    ids, sources, targets, weights = listing.ids, listing.sources, listing.targets, listing.weights
    check_limit(len(ids), "nodes")
    pa.default_memory_pool().release_unused()
    loops = sources == targets
    zeros = np.zeros_like(loops) if weights is None else (weights == 0) & ~loops
    dropped = list(listing.report.dropped)
    for fate, which in {"as self loops": loops, "for a zero weight": zeros}.items():
        first = np.flatnonzero(which)[:3]
        examples = (f"{ids[sources[row]]!r}–{ids[targets[row]]!r}" for row in first)
        dropped.append(Tally(fate, int(which.sum()), tuple(examples)))
    dropped = [tally for tally in dropped if tally.rows]
    keep = ~(loops | zeros)
    if not keep.any():
        reasons = "".join(f"; dropped {tally}" for tally in dropped)
        raise InputError(f"It holds no edge between two nodes{reasons}. List one pair a line.")

    two_way = keep & (listing.two_way if directed else True)
    low, high = np.minimum(sources, targets), np.maximum(sources, targets)
    pairs = _merge(len(ids), low, high, weights, two_way)
    arcs = _merge(len(ids), sources, targets, weights, keep & ~two_way)
    adjacency = sparse.csr_array(pairs + pairs.T + arcs if arcs.nnz else pairs + pairs.T)
    if weights is None:
        adjacency.data[:] = 1
    elif not np.isfinite(adjacency.data.sum()):
        raise InputError("The weights are too large to add up. Scale them down.")

    graph = Graph(tuple(ids.tolist()), adjacency, directed, listing.labels,
                  attributes=listing.attributes, sequences=listing.sequences)  # fmt: skip
    if (table := graph.attributes) is not None and "_side" in table:
        own = tuple(table["_own"].tolist())
        graph = replace(
            graph,
            attributes=None,
            sides=tuple(table["_side"].tolist()),
            unprefixed=None if own == graph.nodes else own,
        )
    kept = pairs.nnz + arcs.nnz
    merged = listing.report.merged + int(keep.sum()) - kept
    report = replace(
        listing.report,
        doubts=(*listing.report.doubts, *lookalikes(ids, "ids")),
        rows=kept + merged + sum(tally.rows for tally in dropped),
        kept=kept,
        merged=merged,
        dropped=tuple(dropped),
        nodes=len(graph),
        edges=graph.edge_count,
        isolated=int((graph.degrees == 0).sum()),
        directed=directed,
        weighted=weights is not None,
    )
    return replace(graph, report=report)


def _merge(
    size: int, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None, which: np.ndarray
) -> sparse.csr_array:
    rows, columns = rows[which].astype(np.int32), columns[which].astype(np.int32)
    values = np.ones(len(rows)) if weights is None else weights[which]
    matrix = sparse.csr_array((values, (rows, columns)), shape=(size, size))
    if matrix.nnz < len(values) and (values % 1).any():
        # Fractions are added in one order, so that the order of the rows changes no bit.
        order = np.lexsort((values, columns, rows))
        matrix = sparse.csr_array((values[order], (rows[order], columns[order])), matrix.shape)
    return matrix


def merge_spellings(listing: Listing) -> Listing:
    """Make one node of ids that differ only in case or spaces, under the most used of them."""
    ids, sources, targets = listing.ids, listing.sources, listing.targets
    uses = np.bincount(np.concatenate([sources, targets]), minlength=len(ids))
    kept, places = np.unique(usual_spellings(folded(ids), uses), return_inverse=True)
    if len(kept) == len(ids):
        return listing
    labels, facts, steps = listing.labels, listing.attributes, listing.sequences
    note = f"{count(len(ids) - len(kept), 'id')} merged with another spelling of the same."
    return replace(
        listing,
        ids=ids[kept],
        sources=places[sources],
        targets=places[targets],
        report=listing.report.noting(note),
        attributes=None if facts is None else facts.iloc[kept].reset_index(drop=True),
        labels=labels and replace(labels, matrix=labels.matrix[kept]),
        sequences=None if steps is None else np.append(places, -1)[steps].astype(np.int32),
    )


def number_nodes(texts: pd.Index, *columns: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    """The ids among `texts` that these codes use, and the position that each code gets.

    Ids that are all whole numbers are put in order; others stay in order of appearance.
    """
    used = np.zeros(len(texts), bool)
    for codes in columns:
        used[codes] = True
    order = np.flatnonzero(used)
    if texts[order].str.fullmatch("[0-9]{1,18}").all():
        numbers = texts[order].astype("int64[pyarrow]").to_numpy(np.int64)
        order = order[np.argsort(numbers, kind="stable")]
    positions = np.full(len(texts), -1, np.int32)
    positions[order] = np.arange(len(order))
    return texts[order], positions


def counting_ids(size: int, first: int = 0) -> pd.Index:
    check_limit(size, "nodes")
    return pd.Index(np.arange(first, first + size), dtype="int64[pyarrow]").astype("str")


def two_mode_ids(
    left: pd.Index, right: pd.Index, names: tuple[str, str] = ("left", "right")
) -> tuple[pd.Index, pd.DataFrame]:
    """Ids for two kinds of node, marked where they would clash, and the kind as an attribute."""
    kinds = pd.DataFrame(
        {"_side": np.repeat(names, [len(left), len(right)]), "_own": left.append(right)}
    )
    if left.isin(right).any():
        left, right = f"{names[0]}:" + left, f"{names[1]}:" + right
    return left.append(right), kinds


def list_matrix(
    entries: sparse.coo_array,
    ids: pd.Index,
    report: Report,
    column_ids: pd.Index | None = None,
    use_weights: bool = True,
) -> Listing:
    """The entries of a matrix. With `column_ids`, its columns are other nodes than its rows."""
    rows, columns, values = entries.row, entries.col, entries.data.astype(np.float64)
    attributes = None
    if column_ids is not None:
        columns = columns + len(ids)
        ids, attributes = two_mode_ids(ids, column_ids)
    if not use_weights:
        values = (values != 0).astype(np.float64)

    def describe(entry: int) -> tuple[str, str]:
        return f"in row {ids[rows[entry]]}, column {ids[columns[entry]]}", f"{values[entry]:g}"

    check_weights(values, describe)
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(ids), len(ids)))
    symmetric = not (matrix != matrix.T).nnz
    if symmetric:  # an entry and its mirror image are one edge, not one of twice the weight
        upper = rows <= columns
        report = replace(report, merged=int((~upper).sum()))
        rows, columns, values = rows[upper], columns[upper], values[upper]
    elif column_ids is None and report.declared_directed is None:
        report = report.noting("The matrix is not symmetric, so it may be meant as directed.")
    if np.isin(values, (0, 1)).all():
        zeros = Tally("for a zero weight", int((values == 0).sum()))
        report = replace(report, dropped=(*report.dropped, zeros))
        return Listing(
            ids, rows[values > 0], columns[values > 0], None, report, symmetric, attributes
        )
    return Listing(ids, rows, columns, values, report, symmetric, attributes)
