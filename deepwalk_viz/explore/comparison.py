"""Two runs side by side. Their coordinates are unrelated, but their neighbourhoods need not be."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.display import facts_html
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.links import unweighted
from deepwalk_viz.explore.neighbours import (
    lengths,
    nearest,
    overlap,
    unit_vectors,
    usual_count,
)
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.params import whole_number

MAX_MEASURED = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    table: pd.DataFrame  # node and overlap, indexed by the node's row in the first run
    aligned: np.ndarray  # all the second run's vectors, turned and scaled onto the first's
    second_rows: np.ndarray  # the row in the second run of each node in `table`
    common: int  # nodes trained in both runs
    neighbours: int
    caution: str  # empty, unless the graphs look unrelated

    def __repr__(self) -> str:
        return (
            f"<Comparison of {self.common:,} common nodes: {self.overlap:.0%} of their "
            f"{self.neighbours} nearest are the same in both runs>\n{self.caution}"
        ).strip()

    def _repr_html_(self) -> str:
        facts = {
            "Nodes in common": f"{self.common:,}",
            "Overlap": f"{self.overlap:.0%} of a node's {self.neighbours} nearest are the same "
            f"in both runs. Chance would give {self.chance:.1%}.",
        }
        return facts_html("Comparison", facts | ({"Caution": self.caution} if self.caution else {}))

    @property
    def overlap(self) -> float:
        return float(self.table.overlap.mean())

    @property
    def chance(self) -> float:
        """The overlap between unrelated vectors."""
        return self.neighbours / (self.common - 1)


def compare(
    embedding: Embedding,
    other: Embedding,
    neighbours: int | None = None,
    *,
    max_nodes: int | None = MAX_MEASURED,
) -> Comparison:
    """Align two embeddings on the ids that they share, and see which nodes are stable.

    Parameters
    ----------
    embedding, other : Embedding
        They may differ in graph and in settings. If they differ in d, the narrower gains
        columns of zeros.
    neighbours : int, optional
        How many nearest nodes to compare. The default is ten, or fewer on a tiny graph.
    max_nodes : int or None
        Beyond this many common nodes, a random sample is measured. None measures all.

    Returns
    -------
    Comparison
        Its `table` has each node's overlap: the share of its nearest common nodes that are the
        same in both. `overlap` is the mean, and `aligned` holds the vectors of `other`, turned
        onto those of `embedding` by Procrustes. If the graphs look unrelated, `caution` says so,
        and so does a warning.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> dw.compare(embedding, embedding).overlap
    1.0
    """
    embedding, other = check_embedding(embedding), check_embedding(other)
    comparison = measure_overlap(embedding, other, neighbours, max_nodes)
    if comparison.caution:
        warnings.warn(comparison.caution, stacklevel=2)
    return comparison


def measure_overlap(
    first: Embedding,
    second: Embedding,
    neighbours: int | None,
    max_nodes: int | None,
    should_stop: ShouldStop = None,
) -> Comparison:
    """`compare`, for a job that can be stopped."""
    places = second.graph.index.get_indexer(first.graph.index)
    rows = np.flatnonzero((places >= 0) & first.trained & second.trained[places])
    if len(rows) < 2:
        raise InputError(
            f"The runs have fewer than two trained nodes in common: one has ids like "
            f"{first.nodes[0]!r}, the other like {second.nodes[0]!r}. Compare runs on the same "
            "graph, or on versions of it that share ids."
        )
    count = usual_count(len(rows)) if neighbours is None else neighbours
    count = whole_number("neighbours", count, 1, min(len(rows) - 1, 1_000))
    most = len(rows) if max_nodes is None else whole_number("max_nodes", max_nodes, 1, 2**31)
    measured, places = sample_rows(np.arange(len(rows)), most), places[rows]

    units = unit_vectors(first, rows), unit_vectors(second, places)
    lists = [nearest(unit, unit[measured], count, measured, should_stop)[0] for unit in units]
    table = pd.DataFrame(
        {"node": first.graph.index[rows[measured]], "overlap": overlap(*lists)},
        index=rows[measured],
    )
    # Unit vectors weigh every node alike in the rotation, which changes no cosine.
    width = max(unit.shape[1] for unit in units)
    turn, _ = orthogonal_procrustes(widened(units[1], width), widened(units[0], width))
    scale = lengths(first)[rows].mean() / lengths(second)[places].mean()
    aligned = second.vectors @ (scale * turn[: second.vectors.shape[1]])
    caution = _caution(first.graph, rows, second.graph, places)
    return Comparison(table, aligned, places[measured], len(rows), count, caution)


def _caution(first: Graph, rows: np.ndarray, second: Graph, places: np.ndarray) -> str:
    """Graphs whose nodes are numbered share ids by accident, but then they share few edges."""
    ours, theirs = unweighted(first)[rows][:, rows], unweighted(second)[places][:, places]
    fewer, more = sorted((ours.nnz, theirs.nnz))
    shared, chance = ours.multiply(theirs).nnz, more / (len(rows) * (len(rows) - 1))
    if not more or (fewer and shared / fewer >= (1 + chance) / 2):
        return ""
    return (
        f"These graphs look unrelated: between the {len(rows):,} ids that they share, one has "
        f"{ours.nnz // 2:,} edges and the other {theirs.nnz // 2:,}, and only {shared // 2:,} are "
        "in both. Unless an id means the same node in each, this comparison means nothing."
    )


def widened(vectors: np.ndarray, width: int) -> np.ndarray:
    missing = width - vectors.shape[1]
    return np.pad(vectors, [(0, 0), (0, missing)]) if missing else vectors


def both_runs(first: Embedding, comparison: Comparison) -> np.ndarray:
    """The measured nodes' vectors in the first run, above their aligned ones from the second."""
    ours = widened(first.vectors[comparison.table.index], comparison.aligned.shape[1])
    return np.vstack([ours, comparison.aligned[comparison.second_rows]])
