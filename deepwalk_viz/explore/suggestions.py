"""Suggested links: a small ranker learns, on edges hidden from a second run, which pairs to offer.

The cosine alone ignores popularity and common neighbours, and loses to both on many graphs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.special import expit

from deepwalk_viz.cores import ShouldStop, one_blas_thread, raise_if, thread_map
from deepwalk_viz.display import progress_bar
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.links import HeldOut, hold_out, recall, rival_name, rivals
from deepwalk_viz.explore.answers import Nodes, answer, check_count, ids_of, trained_rows
from deepwalk_viz.explore.candidates import Candidates, rule_of_thumb
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params

MAX_COUNT, MIN_CANDIDATES, PAIRS_PER_TASK = 500, 100, 100_000
MAX_TRIAL_STEPS = 35_000_000  # the second run takes fewer walks if it would have more steps
MIN_EXAMPLES, MAX_TEACHERS, NEGATIVES_PER_NODE, FOLDS = 20, 4_000, 15, 3
PRODUCT_SCALE = 0.15

Scorer = Callable[[np.ndarray], np.ndarray]  # from features to log-odds


@dataclass(frozen=True)
class Ranker:
    score: Scorer
    note: str  # how well it did on hidden edges


_rankers: WeakKeyDictionary[Embedding, dict[int, Ranker]] = WeakKeyDictionary()


def suggest_links(
    embedding: Embedding,
    count: int = 10,
    *,
    nodes: Nodes | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """For each node, the edges that it is likeliest to be missing.

    A suggestion is never an edge of the graph, in either direction, and in a two-mode graph it
    crosses the sides. The ranking weighs the vectors, short paths and popularity. To learn the
    weights and to test them, the first call hides some edges and trains once more without them.

    Parameters
    ----------
    embedding : Embedding
    count : int
        How many to give for each node, up to 500.
    nodes : list, optional
        Ask about these ids or display names. The default is every node that has an edge.
    progress : bool, optional
        Whether to show a bar. By default a long call has one, in a terminal or a notebook.

    Returns
    -------
    pandas.DataFrame
        The columns id, other and score, best first for each id. Scores run from 0 to 1, and
        are for ranking. `attrs["note"]` says how often such suggestions found hidden edges.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=16)
    >>> links = dw.suggest_links(embedding, 3)
    >>> list(links), len(links)
    (['id', 'other', 'score'], 102)
    """
    rows = trained_rows(check_embedding(embedding), nodes)
    count = check_count(count, len(rows), len(embedding.graph), MAX_COUNT)
    with progress_bar(None, "Suggesting links", len(rows), progress) as bar:
        return Suggester(embedding, count).table(rows, on_rows=bar.update)


class Suggester:
    """Slow to make, and then quick to ask about any nodes."""

    def __init__(self, embedding: Embedding, count: int, should_stop: ShouldStop = None) -> None:
        known = _rankers.setdefault(embedding, {})
        if count not in known:
            known[count] = _learn_ranker(embedding, count, should_stop)
        self.graph, self.count, self.ranker = embedding.graph, count, known[count]
        self.candidates = Candidates(embedding, width := _width(count))
        shortlist = f" Not exact: only the {width} likeliest candidates of each node are ranked."
        self.note = self.ranker.note + shortlist * (len(self.graph) > width)

    def best(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows x count other rows, with -1 where there are no more, and their scores."""
        with one_blas_thread():
            others, features = self.candidates.of(rows)
            return _best(others, self.ranker.score(features), self.count)

    def table(
        self,
        rows: np.ndarray,
        should_stop: ShouldStop = None,
        on_rows: Callable[[int], object] = lambda done: None,
    ) -> pd.DataFrame:
        parts, width = [], self.candidates.width
        for part in thread_map(
            self.best, np.array_split(rows, 1 + len(rows) * width // PAIRS_PER_TASK)
        ):
            raise_if(should_stop)
            parts.append(part)
            on_rows(len(part[0]))
        others, scores = map(np.concatenate, zip(*parts, strict=True))
        kept = others >= 0
        return answer(
            self.note,
            id=ids_of(self.graph, rows.repeat(kept.sum(axis=1))),
            other=ids_of(self.graph, others[kept]),
            score=scores[kept],
        )


def _width(count: int) -> int:
    return max(MIN_CANDIDATES, 2 * count)


def _best(others: np.ndarray, odds: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(np.where(others >= 0, -odds, np.inf), kind="stable")[:, :count]
    return np.take_along_axis(others, order, 1), expit(np.take_along_axis(odds, order, 1))


def trial_params(embedding: Embedding) -> Params:
    """The settings of the second run: as many walks as this one took, within a budget."""
    params = embedding.params
    allowed = MAX_TRIAL_STEPS / (len(embedding.graph) * params.walk_length)
    walks = min(params.walks_per_node * embedding.progress, allowed)
    return replace(params, walks_per_node=max(1, round(walks)), engine="native")


def _learn_ranker(embedding: Embedding, count: int, should_stop: ShouldStop) -> Ranker:
    params, rng = trial_params(embedding), np.random.default_rng([embedding.params.seed, 0])
    try:
        held = hold_out(embedding.graph, rng)
    except InputError as error:
        return Ranker(rule_of_thumb, f"{error} These suggestions are therefore untested.")
    # The embedding has seen every edge, so it would flatter both the weights and the test.
    trial = fit(held.graph, params, should_stop)
    raise_if(should_stop)
    rows = np.r_[held.asked, rng.permutation(np.setdiff1d(held.edges, held.asked))][:MAX_TEACHERS]
    with one_blas_thread():
        others, features = Candidates(trial, _width(count)).of(rows)
    right = _is_hidden(held, rows, others)
    negatives = rng.random(right.shape) < NEGATIVES_PER_NODE / others.shape[1]
    examples, enough = (others >= 0) & (right | negatives), right.sum() >= MIN_EXAMPLES
    fold_of, odds = rng.integers(FOLDS, size=len(held.graph)), np.empty(right.shape)

    def learn(fold: int) -> Scorer:
        """Learn from the pairs that have neither end in this fold, and score the fold's nodes."""
        raise_if(should_stop)
        tested = fold_of[rows] == fold
        taught = examples & ~tested[:, None] & (fold_of[others] != fold)
        with one_blas_thread():
            score = _fit(features[taught], right[taught]) if enough else rule_of_thumb
            odds[tested] = score(features[tested])
        return score

    *_, score = thread_map(learn, range(FOLDS + 1))  # the last fold is empty, so it learns from all

    asked = held.asked
    found = _is_hidden(held, asked, _best(others, odds, count)[0][: len(asked)])
    ours = np.mean(found.sum(axis=1) / np.diff(held.hidden.indptr)[asked])
    theirs = {name: recall(one, held, count, should_stop) for name, one in rivals(held).items()}
    rival, hidden = max(theirs, key=theirs.__getitem__), held.edges.shape[1]
    shorter = f" at γ={params.walks_per_node}" * (
        params.walks_per_node != embedding.params.walks_per_node
    )
    return Ranker(
        score,
        f"In a test that hid {hidden:,} of the edges and trained again{shorter}, a node's "
        f"top {count} held {ours:.1%} of its hidden edges, against {theirs[rival]:.1%} for "
        f"{rival_name(rival)}, the strongest simple rival."
        + " So few edges make these figures rough."
        * (hidden < 100),
    )


def _is_hidden(held: HeldOut, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return held.hidden[rows[:, None], others].toarray() & (others >= 0)


def _fit(features: np.ndarray, right: np.ndarray) -> Scorer:
    """Logistic regression on the features and their products, as one quadratic form."""
    from sklearn.linear_model import LogisticRegression

    if right.all() or not right.any():
        return rule_of_thumb
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.05
    low, high = features.min(axis=0), features.max(axis=0)

    def scaled(features: np.ndarray) -> np.ndarray:
        """Clipped, since a square runs wild beyond the examples; and with a column of ones."""
        values = (features.clip(low, high) - mean) / spread
        return np.concatenate([values, np.ones_like(values[..., :1])], axis=-1)

    values = scaled(features).astype(np.float64)
    one, other = np.triu_indices(values.shape[1])
    # Products are shrunk, which penalises them more: with few examples the model is nearly linear.
    scale = np.where(other == other.max(), 1, PRODUCT_SCALE)
    model = LogisticRegression(C=0.3, solver="newton-cholesky")
    model.fit(values[:, one] * values[:, other] * scale, right)
    form = np.zeros((values.shape[1],) * 2, np.float32)
    form[one, other] = model.coef_[0] * scale
    form[-1, -1] += model.intercept_[0]

    def score(features: np.ndarray) -> np.ndarray:
        values = scaled(features)
        return np.einsum("...f,...f->...", values @ form, values)

    return score
