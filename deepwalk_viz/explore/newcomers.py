"""New nodes finding their places in a picture whose old points stay still."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import count

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.scoring import Split, can_score, classify, guess
from deepwalk_viz.explore.neighbours import nearest, unit_vectors
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.model.update import grow

MAX_FOLLOWED, ANCHORS = 2_000, 5
EXAMPLE_NODES, EXAMPLE_EDGES = 5, 3


@dataclass(frozen=True, eq=False)
class Placement:
    """The newcomers at one snapshot. It is small, so that a whole series can be kept."""

    graph: Graph
    progress: float
    rows: np.ndarray  # of the newcomers that are followed
    vectors: np.ndarray
    anchors: np.ndarray  # for each, its nearest old vectors, as places among the plotted nodes
    embedding: Embedding | None  # the result, in the last snapshot only


def place_newcomers(
    embedding: Embedding, graph: Graph, plotted: np.ndarray, should_stop: ShouldStop = None
) -> Iterator[Placement]:
    """Grow onto `graph`, noting which of the `plotted` rows each newcomer is nearest to."""
    pool = unit_vectors(embedding, plotted)
    for grown in grow(embedding, graph, should_stop=should_stop):
        assert grown.newcomers is not None
        rows = sample_rows(grown.newcomers, MAX_FOLLOWED)
        anchors, _ = nearest(pool, unit_vectors(grown, rows), min(ANCHORS, len(pool)))
        result = grown if grown.progress == 1 else None
        yield Placement(graph, grown.progress, rows, grown.vectors[rows], anchors, result)


def place_among(points: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """A point amid each row of `anchors`, the first of which counts most.

    It is their weighted geometric median, since a mean could fall between two islands.
    """
    near, ranks = points[anchors], 1 / np.arange(2, anchors.shape[1] + 2)
    slack = 0.01 * np.ptp(points) + 1e-12
    weights = np.broadcast_to(ranks, anchors.shape)
    for _ in range(6):
        centres = np.einsum("na,nax->nx", weights / weights.sum(axis=1, keepdims=True), near)
        weights = ranks / (np.linalg.norm(near - centres[:, None], axis=2) + slack)
    return centres


def describe_newcomers(embedding: Embedding, grown: Embedding) -> pd.DataFrame:
    """The followed newcomers by row: edges, the nearest old node, and a class if there are any.

    `joined` is False for one that no path ties to a node of `embedding`, whose place means nothing.
    """
    assert grown.newcomers is not None
    graph, rows = grown.graph, sample_rows(grown.newcomers, MAX_FOLLOWED)
    old = graph.index.get_indexer(embedding.graph.index[embedding.trained])
    closest = np.empty_like(rows)
    for side in np.unique(graph.side_codes[rows]):  # a new user is set beside an old user
        pool, asked = old[graph.side_codes[old] == side], graph.side_codes[rows] == side
        places, _ = nearest(unit_vectors(grown, pool), unit_vectors(grown, rows[asked]), 1)
        closest[asked] = pool[places[:, 0]]
    component = graph.components
    table = pd.DataFrame({"edges": graph.degrees[rows], "nearest": closest}, index=rows)
    table["joined"] = np.isin(component[rows], component[old])
    labels = graph.labels
    if len(rows) and can_score(labels) and len(known := np.intersect1d(labels.labelled, old)):
        best = guess(classify(grown.vectors, labels, Split(known, rows)), labels, rows).best
        table["predicted"] = np.where(
            graph.on_labelled_side[rows], np.array(labels.classes)[best], ""
        )
    return table


def example_edges(graph: Graph) -> str:
    """CSV for a few made-up nodes, each joined to an old node and to some of its neighbours.

    In a two-mode graph they are of the first side, and are joined only to those neighbours.
    """
    rng, edges = np.random.default_rng(0), graph.adjacency
    hosts = np.flatnonzero((np.diff(edges.indptr) > 0) & (graph.side_codes == 0))
    hosts = rng.permutation(hosts)[:EXAMPLE_NODES]
    names = (name for number in count(1) if (name := f"new-{number}") not in graph.own_ids)
    writer = csv.writer(text := StringIO(), lineterminator="\n")
    for host, name in zip(hosts, names, strict=False):
        ends = [host] * (not graph.sides) + list(rng.permutation(edges[[host]].indices))
        writer.writerows((name, graph.own_ids[row]) for row in ends[:EXAMPLE_EDGES])
    return text.getvalue()
