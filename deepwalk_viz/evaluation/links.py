"""Judge settings without labels: hide some edges, train, and see if the vectors find them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.protocol import MAX_REPEATS, Row
from deepwalk_viz.evaluation.verdict import WORDS, Verdict, compare
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params, make_params, whole_number
from deepwalk_viz.progress import progress_bar

HIDDEN_SHARE, MAX_HIDDEN = 0.1, 10_000
LINK_METHODS = {"deepwalk": "DeepWalk", "common_neighbours": "Common neighbours"}


@dataclass(frozen=True, eq=False)
class HeldOut:
    graph: Graph  # without the hidden edges
    edges: np.ndarray  # 2 x hidden edges
    non_edges: np.ndarray  # 2 x about as many pairs that the whole graph does not join


def evaluate_links(
    graph: Graph, repeats: int = 3, *, progress: bool | None = None, **settings: Any
) -> pd.DataFrame:
    """Link prediction by DeepWalk (cosine of the vectors) and by counting common neighbours.

    Takes the settings of `embed`, and trains once a repeat. Returns the columns method, repeat,
    hidden (edges) and auc: the chance that a hidden edge outranks a pair that is no edge.
    """
    check_graph(graph)
    repeats = whole_number("repeats", repeats, 1, MAX_REPEATS)
    rows = link_scores(graph, make_params(**settings), repeats)
    return pd.DataFrame(list(progress_bar(rows, "Predicting links", 2 * repeats, progress)))


def link_scores(
    graph: Graph, params: Params, repeats: int, should_stop: ShouldStop = None
) -> Iterator[Row]:
    from sklearn.metrics import roc_auc_score

    for repeat in range(repeats):
        held = hold_out(graph, np.random.default_rng([params.seed, repeat]))
        embedding = fit(held.graph, params, should_stop)
        if embedding.progress < 1:
            return
        one, other = np.hstack([held.edges, held.non_edges])
        hidden = held.edges.shape[1]
        units = embedding.vectors / np.linalg.norm(embedding.vectors, axis=1, keepdims=True)
        joined = held.graph.undirected().astype(bool)
        guesses = np.vecdot(units[one], units[other]), (joined[one] * joined[other]).sum(axis=1)
        for method, scores in zip(LINK_METHODS, guesses, strict=True):
            auc = roc_auc_score(np.arange(len(one)) < hidden, scores)
            yield {"method": method, "repeat": repeat, "hidden": hidden, "auc": auc}


def hold_out(graph: Graph, rng: np.random.Generator) -> HeldOut:
    """Hide edges, in both directions, but none of a random spanning forest: nothing falls apart."""
    whole = graph.undirected()
    upper = sparse.triu(whole, format="csr")
    upper.data = 1 + rng.random(upper.nnz)
    spare = np.array((upper - minimum_spanning_tree(upper)).nonzero())
    count = min(max(round(HIDDEN_SHARE * upper.nnz), 1), MAX_HIDDEN)
    edges = rng.permutation(spare, axis=1)[:, :count]
    if not edges.size:
        raise InputError("This graph has no cycle, so no edge can be hidden without cutting it.")

    pairs = np.sort(rng.choice(np.flatnonzero(graph.degrees), (2, 20 * count + 1000)), axis=0)
    pairs = pairs[:, (pairs[0] != pairs[1]) & (whole[pairs[0], pairs[1]] == 0)]
    non_edges = rng.permutation(np.unique(pairs, axis=1), axis=1)[:, : edges.shape[1]]
    if not non_edges.size:
        raise InputError("Nearly all pairs of nodes are joined, so there is no link to predict.")

    mask = sparse.csr_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=whole.shape)
    left = graph.adjacency - graph.adjacency * (mask + mask.T)
    # Observed sequences would give the hidden edges away.
    return HeldOut(replace(graph, adjacency=left, sequences=None), edges, non_edges)


def link_verdict(scores: pd.DataFrame) -> Verdict:
    table = scores.pivot_table("auc", "repeat", "method")
    ours, theirs = table[list(LINK_METHODS)].dropna().to_numpy().T
    draws = min(len(ours), 5)  # later repeats hide the same edges again
    hidden = int(scores.hidden.iloc[0]) * draws
    figures = f"AUC {ours.mean():.3f} against {theirs.mean():.3f}"
    if all(compare(method, 0.5, hidden)[0] != "better" for method in (ours, theirs)):
        return Verdict(
            "no signal",
            "There is no useful signal: neither DeepWalk nor counting common neighbours clearly "
            f"beats a coin toss at finding hidden edges ({figures}).",
        )
    outcome, noise = compare(ours, theirs, hidden)
    return Verdict(
        outcome,
        f"At finding hidden edges, DeepWalk is {WORDS[outcome]} counting common neighbours: "
        f"{figures}, where noise can explain {noise:.3f}.",
    )
