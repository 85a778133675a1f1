"""What the vectors say about the graph, and how much of that a picture keeps."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from deepwalk_viz.cores import ShouldStop, raise_if
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.neighbours import (
    cosines_to,
    lengths,
    nearest,
    overlap,
    unit_vectors,
)
from deepwalk_viz.explore.surroundings import MAX_HOPS, hops_from
from deepwalk_viz.graph import sample_rows

JUDGED_NODES, MAX_K = 1_000, 100
MIN_SOURCES, MAX_SOURCES, MAX_PAIRS = 20, 300, 5_000_000
FURTHER = MAX_HOPS + 1


def faithfulness(embedding: Embedding, rows: np.ndarray, points: np.ndarray) -> pd.DataFrame:
    """How many of a node's k nearest vectors are also its k nearest points, in a picture of `rows`.

    Indexed by k. `kept` is the mean share over a sample of nodes; `chance` is what points thrown
    at random would keep.
    """
    widest = min(MAX_K, len(rows) - 1)
    judged, unit = sample_rows(np.arange(len(rows)), JUDGED_NODES), unit_vectors(embedding, rows)
    in_space, _ = nearest(unit, unit[judged], widest, own=judged)
    _, on_page = KDTree(points).query(points[judged], widest + 1)
    # Among points on one spot, a node need not come first in its own list.
    itself_last = np.argsort(on_page == judged[:, None], kind="stable")
    on_page = np.take_along_axis(on_page, itself_last, 1)
    counts = np.arange(1, widest + 1)
    kept = [overlap(in_space[:, :k], on_page[:, :k]).mean() for k in counts]
    return pd.DataFrame({"kept": kept, "chance": counts / (len(rows) - 1)}, index=counts)


def hop_sources(embedding: Embedding) -> np.ndarray:
    """The nodes that `similarity_by_hops` measures from."""
    most = int(np.clip(MAX_PAIRS // len(embedding.graph), MIN_SOURCES, MAX_SOURCES))
    return sample_rows(np.flatnonzero(embedding.trained), most)


def similarity_by_hops(embedding: Embedding, should_stop: ShouldStop = None) -> pd.DataFrame:
    """The cosines from some nodes to all others, as percentiles for each distance in the graph.

    Indexed by hops, with directions ignored. FURTHER stands for all longer ways, and for none.
    """
    adjacency, hops, cosines = embedding.graph.undirected(), [], []
    for row in hop_sources(embedding):
        raise_if(should_stop)
        similar = cosines_to(embedding, row)
        others = ~np.isnan(similar)
        hops.append(hops_from(adjacency, row)[0][others])
        cosines.append(similar[others])
    distance, cosine = np.concatenate(hops), np.concatenate(cosines)
    distance[distance < 0] = FURTHER
    pairs = np.bincount(distance)
    present = np.flatnonzero(pairs)
    return pd.DataFrame(
        [np.percentile(cosine[distance == far], [5, 25, 50, 75, 95]) for far in present],
        index=pd.Index(present, name="hops"),
        columns=["p5", "p25", "median", "p75", "p95"],
    ).assign(pairs=pairs[present])


def length_by_degree(embedding: Embedding) -> pd.DataFrame:
    """The degree and the vector's length of each trained node, indexed by its row."""
    table = pd.DataFrame({"degree": embedding.graph.degrees, "length": lengths(embedding)})
    return table[embedding.trained]


def lengths_vary(table: pd.DataFrame) -> bool:
    """Whether they differ by more than rounding, which would still have a rank correlation."""
    return bool(np.ptp(table.length) > 1e-4 * table.length.mean())


def rank_correlation(table: pd.DataFrame) -> float:
    """Spearman's, between degree and length; NaN if either never varies."""
    return float(table.corr("spearman").iloc[0, 1]) if lengths_vary(table) else np.nan
