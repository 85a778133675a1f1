"""Judge settings without labels: hide some edges, train, and see if the vectors find them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from deepwalk_viz.cores import ShouldStop, raise_if
from deepwalk_viz.display import progress_bar
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError, expect_table
from deepwalk_viz.evaluation.protocol import MAX_REPEATS, Row
from deepwalk_viz.evaluation.verdict import WORDS, Outcome, Verdict, compare
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params, Settings, params_for, takes_settings, whole_number

HIDDEN_SHARE, MAX_HIDDEN = 0.1, 10_000
MIN_ASKED, MAX_ASKED, MAX_PAIRS = 500, 2_000, 100_000_000  # recall ranks all nodes for so many
BLOCK_CELLS = 2**22
LINK_METHODS = {
    "deepwalk": "DeepWalk",
    "common_neighbours": "Common neighbours",
    "adamic_adar": "Adamic-Adar",
    "popularity": "Popularity",
}

# A method gives each node a row, and scores the pair (u, v) as left(u) · right[v].
Factors = tuple[Callable[[np.ndarray], Any], Any]  # of arrays, dense or sparse


@dataclass(frozen=True, eq=False)
class HeldOut:
    graph: Graph  # without the hidden edges
    edges: np.ndarray  # 2 x hidden edges
    non_edges: np.ndarray  # 2 x about as many pairs that the whole graph does not join

    @cached_property
    def visible(self) -> sparse.csr_array:
        return unweighted(self.graph)

    @cached_property
    def hidden(self) -> sparse.csr_array:
        return _both_ways(self.edges, len(self.graph))

    @cached_property
    def asked(self) -> np.ndarray:
        """The nodes on which recall is measured: a random sample of the hidden edges' ends."""
        limit = np.clip(MAX_PAIRS // len(self.graph), MIN_ASKED, MAX_ASKED)
        return np.sort(np.random.default_rng(0).permutation(np.unique(self.edges))[:limit])


@takes_settings
def evaluate_links(
    graph: Graph, repeats: int = 3, *, progress: bool | None = None, **settings: Unpack[Settings]
) -> pd.DataFrame:
    """Hide a tenth of the edges, train on the rest, and see which methods find them.

    DeepWalk scores a pair by the cosine of its vectors. Its rivals are common neighbours,
    Adamic-Adar and popularity. In a two-mode graph, only pairs across the sides are scored.

    Parameters
    ----------
    graph : Graph
    repeats : int
        How many times to hide edges. Each time trains once.
    progress : bool, optional
        Whether to show a bar. By default a long call has one, in a terminal or a notebook.
    {settings}

    Returns
    -------
    pandas.DataFrame
        The columns method, repeat, hidden (edges), auc and recall_at_10. AUC is the chance that a
        hidden edge outranks a pair that is no edge. Recall is the mean share of a node's hidden
        edges that are among its ten highest scores. `attrs["verdict"]` says who won.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> scores = dw.evaluate_links(dw.load_sample("les_miserables"), 1, dimensions=16)
    >>> scores.method.tolist()
    ['deepwalk', 'common_neighbours', 'adamic_adar', 'popularity']
    """
    params = params_for(check_graph(graph), **settings)
    repeats = whole_number("repeats", repeats, 1, MAX_REPEATS)
    rows, total = link_scores(graph, params, repeats), repeats * len(link_methods(graph))
    scores = pd.DataFrame(list(progress_bar(rows, "Predicting links", total, progress)))
    scores.attrs["verdict"] = link_verdict(scores).sentence
    return scores


def link_methods(graph: Graph) -> tuple[str, ...]:
    """Nodes on opposite sides never have a neighbour in common."""
    return tuple(name for name in LINK_METHODS if name != "common_neighbours" or not graph.sides)


def link_scores(
    graph: Graph, params: Params, repeats: int, should_stop: ShouldStop = None
) -> Iterator[Row]:
    for repeat in range(repeats):
        held = hold_out(graph, np.random.default_rng([params.seed, repeat]))
        embedding = fit(held.graph, params, should_stop)
        if embedding.progress < 1:
            return
        yield from [  # a stop leaves no repeat half scored
            {"method": method, "repeat": repeat, "hidden": held.edges.shape[1]}
            | {"auc": _auc(factors, held), "recall_at_10": recall(factors, held, 10, should_stop)}
            for method, factors in ({"deepwalk": _cosine(embedding)} | rivals(held)).items()
        ]


def link_auc(embedding: Embedding, held: HeldOut) -> float:
    return _auc(_cosine(embedding), held)


def link_recall(embedding: Embedding, held: HeldOut) -> float:
    return recall(_cosine(embedding), held)


def unweighted(graph: Graph) -> sparse.csr_array:
    """The adjacency with directions and weights ignored."""
    return graph.undirected().astype(bool).astype(np.float32)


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

    rows = np.flatnonzero(graph.degrees)
    sides = (0, 1) if graph.sides else (0, 0)
    ends = [rng.choice(rows[graph.side_codes[rows] == side], 20 * count + 1000) for side in sides]
    pairs = np.sort(ends, axis=0)
    pairs = pairs[:, (pairs[0] != pairs[1]) & (whole[pairs[0], pairs[1]] == 0)]
    non_edges = rng.permutation(np.unique(pairs, axis=1), axis=1)[:, : edges.shape[1]]
    if not non_edges.size:
        raise InputError("Nearly all pairs of nodes are joined, so there is no link to predict.")

    left = graph.adjacency - graph.adjacency * _both_ways(edges, len(graph))
    # Observed sequences would give the hidden edges away.
    return HeldOut(replace(graph, adjacency=left, sequences=None), edges, non_edges)


def _both_ways(edges: np.ndarray, size: int) -> sparse.csr_array:
    one_way = sparse.csr_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(size, size))
    return one_way + one_way.T


def _cosine(embedding: Embedding) -> Factors:
    lengths = np.linalg.norm(embedding.vectors, axis=1, keepdims=True)
    units = embedding.vectors / np.maximum(lengths, 1e-30)
    return units.__getitem__, units


def rivals(held: HeldOut) -> dict[str, Factors]:
    """The simple methods, which see only the edges that are left.

    Adamic-Adar counts a common neighbour as 1 / log(degree). Its two-mode form counts each path
    of three edges, with that weight for both of the nodes on the way.
    """
    edges = held.visible
    degrees = edges.sum(axis=1)[:, None]
    step = (edges / np.log(np.maximum(degrees.T, 2))).tocsr()
    methods: dict[str, Factors] = {
        "common_neighbours": (edges.__getitem__, edges),
        "adamic_adar": (lambda rows: step[rows] @ step if held.graph.sides else step[rows], edges),
        "popularity": (degrees.__getitem__, degrees),
    }
    return {name: methods[name] for name in link_methods(held.graph)[1:]}


def _blocks(count: int, nodes: int) -> list[np.ndarray]:
    """Places from 0 to `count`, so few at a time that a score for all nodes fits in memory."""
    return np.array_split(np.arange(count), min(count, 1 + count * nodes // BLOCK_CELLS))


def _auc(factors: Factors, held: HeldOut) -> float:
    from sklearn.metrics import roc_auc_score

    (left, right), (one, other) = factors, np.hstack([held.edges, held.non_edges])
    parts = _blocks(len(one), len(held.graph) // 16)
    scores = np.concatenate([(left(one[part]) * right[other[part]]).sum(axis=1) for part in parts])
    return float(roc_auc_score(np.arange(len(one)) < held.edges.shape[1], scores))


def recall(
    factors: Factors, held: HeldOut, count: int = 10, should_stop: ShouldStop = None
) -> float:
    """The mean share of a node's hidden edges among its `count` highest scores.

    It is chosen among all nodes that could be joined to it. Ties count as a random order would.
    """
    (left, right), graph, found = factors, held.graph, []
    columns = right.T.tocsr() if sparse.issparse(right) else right.T
    for part in _blocks(len(held.asked), len(graph)):
        raise_if(should_stop)
        rows = held.asked[part]
        scores = left(rows) @ columns
        scores = scores.toarray() if sparse.issparse(scores) else scores
        scores[:, graph.degrees == 0] = -np.inf
        scores[held.visible[rows].nonzero()] = scores[np.arange(len(rows)), rows] = -np.inf
        if graph.sides:
            scores[graph.side_codes[rows, None] == graph.side_codes] = -np.inf
        for line, row in zip(scores, rows, strict=True):
            ends = held.hidden.indices[slice(*held.hidden.indptr[row : row + 2])]
            found.append(np.mean(list(map(partial(_chance_in_top, line, count), line[ends]))))
    return float(np.mean(found))


def _chance_in_top(scores: np.ndarray, count: int, score: float) -> float:
    places = count - np.count_nonzero(scores > score)
    return min(1, places / np.count_nonzero(scores == score)) if places > 0 else 0


def rival_name(method: str) -> str:
    """For the middle of a sentence."""
    return LINK_METHODS[method] if method == "adamic_adar" else LINK_METHODS[method].lower()


def link_verdict(scores: pd.DataFrame) -> Verdict:
    """Judge DeepWalk against the strongest rival by AUC, and again by recall."""
    expect_table(scores, "evaluate_links", "method", "repeat", "hidden", "auc", "recall_at_10")
    draws = min(scores.repeat.nunique(), 5)  # later repeats hide the same edges again
    hidden = int(scores.hidden.iloc[0]) * draws

    def judge(measure: str, spec: str, size: int) -> tuple[Outcome, str, str]:
        table = scores.pivot_table(measure, "repeat", "method", sort=False).dropna()
        rival = table.drop(columns="deepwalk").mean().idxmax()
        outcome, noise = compare(table.deepwalk, table[rival], size)
        figures = f"{table.deepwalk.mean():{spec}} against {table[rival].mean():{spec}}"
        return outcome, rival_name(rival), f"{figures}, where noise can explain {noise:{spec}}"

    by_auc, rival, figures = judge("auc", ".3f", hidden)
    if all(compare(auc, 0.5, hidden)[0] != "better" for _, auc in scores.groupby("method").auc):
        return Verdict(
            "no signal",
            f"There is no useful signal: neither DeepWalk nor {rival}, the strongest simple "
            f"rival, clearly beats a coin toss at finding hidden edges (AUC {figures}).",
        )
    by_recall, second, recalls = judge("recall_at_10", ".1%", min(hidden, MAX_ASKED * draws))
    # DeepWalk is called better only if neither measure says that it is worse.
    outcomes = {by_auc, by_recall} - {"level"}
    return Verdict(
        outcomes.pop() if len(outcomes) == 1 else "level",
        f"At telling hidden edges from other pairs, DeepWalk is {WORDS[by_auc]} {rival}, the "
        f"strongest simple rival: AUC {figures}. At putting them among a node's first ten, it is "
        f"{WORDS[by_recall]} {second}: recall@10 {recalls}.",
    )
