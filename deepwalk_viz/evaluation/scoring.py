"""The paper's protocol: split the labelled nodes, rank classes for the test nodes, count F1."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from scipy import sparse

from deepwalk_viz.cores import ShouldStop, raise_if, thread_map
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.classifier import fit_weights, probabilities
from deepwalk_viz.labels import Labels

BLOCK_CELLS = 4_000_000  # nodes x classes held at once, so that any number of classes fits
THRESHOLD = 0.5
METRICS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}

# What every method gives, a block of classes at a time: their columns, and test nodes x those
# classes of scores from 0 to 1. Classes that no training node has are left out.
ScoreBlocks = Iterator[tuple[np.ndarray, np.ndarray]]


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


Scorer = Callable[[Split], ScoreBlocks]
Row = dict[str, Any]


class F1(NamedTuple):
    micro: float
    macro: float


@dataclass(frozen=True, eq=False)
class Guesses:
    """One method's answers, a row for each test node."""

    best: np.ndarray  # the most probable class
    best_score: np.ndarray
    total_score: np.ndarray  # over all classes
    top_k: sparse.csr_array  # the paper's rule: as many classes as the node truly has
    thresholded: sparse.csr_array  # the best class, and any other that scores over THRESHOLD


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """Counts of test nodes, one entry a class."""

    right: np.ndarray
    guessed: np.ndarray
    actual: np.ndarray

    @property
    def per_class(self) -> np.ndarray:
        """F1, which is undefined (NaN) for a class that is neither present nor guessed."""
        with np.errstate(invalid="ignore"):
            return 2 * self.right / (self.guessed + self.actual)

    @property
    def f1(self) -> F1:
        micro = 2 * self.right.sum() / (self.guessed.sum() + self.actual.sum())
        return F1(float(micro), float(np.nanmean(self.per_class)))


def can_score(labels: Labels | None) -> TypeGuard[Labels]:
    """It takes two classes to tell apart, a node to learn from and another to test on."""
    return labels is not None and len(labels.labelled) >= 2 and _classes_used(labels) >= 2


def require_labels(labels: Labels | None) -> Labels:
    if labels is None or len(labels.labelled) < 2:
        raise InputError(
            "This needs at least two labelled nodes. Add a label file to the graph, or judge it by "
            "link prediction with evaluate_links."
        )
    return labels


def require_classes(labels: Labels | None) -> Labels:
    """With one class every guess would be right, and mean nothing."""
    if labels and _classes_used(labels) == 1:
        raise InputError(
            "Two classes are needed, and the labelled nodes have only one. Label some nodes of "
            "another class, or give the marked ones to similar as a basket, to find more like them."
        )
    return require_labels(labels)


def usual_fraction(labels: Labels | None) -> float:
    """The labelled share wherever none is named: the paper's 10%, or half where that is too few.

    Too few is under 100 nodes, and also under five nodes a class.
    """
    labels = require_classes(labels)
    return 0.1 if len(labels.labelled) >= min(1_000, 50 * _classes_used(labels)) else 0.5


def _classes_used(labels: Labels) -> int:
    return int(np.count_nonzero(labels.sizes))


def check_fraction(fraction: object) -> float:
    if not isinstance(fraction, Real) or not 0 < float(fraction) < 1:
        raise InputError(
            f"A labelled share must lie between 0 and 1, such as 0.1 for 10%, not {fraction!r}."
        )
    return float(fraction)


def make_split(labels: Labels, fraction: float, repeat: int = 0, seed: int = 0) -> Split:
    """Rows of a random `fraction` of the labelled nodes, and of the rest. Neither is empty."""
    return _split_rows(require_labels(labels).labelled, fraction, repeat, seed)


def _split_rows(rows: np.ndarray, fraction: float, repeat: int, seed: int) -> Split:
    rows = np.random.default_rng([seed, repeat]).permutation(rows)
    size = min(max(round(check_fraction(fraction) * len(rows)), 1), len(rows) - 1)
    return Split(np.sort(rows[:size]), np.sort(rows[size:]))


def class_blocks(known: sparse.csr_array, nodes: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The classes in the label rows `known`, in blocks: their columns, and those made dense."""
    seen = np.unique(known.indices)
    width = max(BLOCK_CELLS // nodes, 16)
    for start in range(0, len(seen), width):
        columns = seen[start : start + width]
        yield columns, known[:, columns].toarray()


def classify(vectors: np.ndarray, labels: Labels, split: Split, c: float = 1.0) -> ScoreBlocks:
    """Scores from the protocol's classifier."""
    train, test = vectors[split.train], vectors[split.test]
    for columns, members in class_blocks(labels.matrix[split.train], len(train) + len(test)):
        scores = probabilities(test, fit_weights(train, members, c))
        scores[:, members.all(axis=0)] = 1  # as scikit-learn treats a class that everyone has
        yield columns, scores


def guess(blocks: ScoreBlocks, labels: Labels, rows: np.ndarray) -> Guesses:
    """Choose classes for the nodes in `rows`. Ties go to the earlier class."""
    wanted = np.maximum(labels.per_node[rows], 1)
    total = np.zeros(len(rows))
    leaders, likely = [], []  # (node, class, score) and (node, class), as parallel arrays
    for columns, scores in blocks:
        total += scores.sum(axis=1)
        node, column = np.nonzero(scores > THRESHOLD)
        likely.append((node, columns[column]))
        for rank in range(min(wanted.max(), len(columns))):
            node = np.flatnonzero(wanted > rank)
            column = scores[node].argmax(axis=1)
            leaders.append((node, columns[column], scores[node, column]))
            scores[node, column] = -1
        node, column, score = map(np.concatenate, zip(*leaders, strict=True))
        order = np.lexsort((-score, node))
        ranks = np.arange(len(order)) - np.searchsorted(node[order], node[order])
        kept = order[ranks < wanted[node[order]]]
        leaders = [(node[kept], column[kept], score[kept])]

    def matrix(node: np.ndarray, column: np.ndarray) -> sparse.csr_array:
        shape = (len(rows), len(labels.classes))
        return sparse.csr_array((np.ones(len(node), bool), (node, column)), shape=shape)

    node, column, score = leaders[0]
    first = np.searchsorted(node, np.arange(len(rows)))
    likely.append((node[first], column[first]))
    thresholded = matrix(*map(np.concatenate, zip(*likely, strict=True)))
    return Guesses(column[first], score[first], total, matrix(node, column), thresholded)


def tally(guessed: sparse.csr_array, truth: sparse.csr_array) -> ClassCounts:
    matrices = (guessed.multiply(truth), guessed, truth)
    return ClassCounts(*(np.bincount(m.indices, minlength=truth.shape[1]) for m in matrices))


def top_k_f1(blocks: ScoreBlocks, labels: Labels, split: Split) -> F1:
    return tally(guess(blocks, labels, split.test).top_k, labels.matrix[split.test]).f1


def score_vectors(vectors: np.ndarray, labels: Labels, split: Split) -> F1:
    """Micro- and Macro-F1, from 0 to 1, on the test nodes."""
    return top_k_f1(classify(vectors, labels, split), labels, split)


def score_splits(
    scorer: Scorer,
    labels: Labels,
    splits: Iterable[tuple[float, int]],
    seed: int = 0,
    *,
    test: np.ndarray | None = None,
    threads: int | None = None,
    should_stop: ShouldStop = None,
) -> Iterator[Row]:
    """The scoring loop: a row of scores for each labelled share and repeat in `splits`.

    With `test`, those nodes are never learnt from, and are scored apart as test_micro_f1 and
    test_macro_f1.
    """
    held_back = np.array([], int) if test is None else test
    rows = np.setdiff1d(labels.labelled, held_back, assume_unique=True)

    def score(job: tuple[float, int]) -> Row:
        raise_if(should_stop)
        train, rest = _split_rows(rows, *job, seed)
        both, own = np.concatenate([rest, held_back]), slice(len(rest))
        guesses, truth = guess(scorer(Split(train, both)), labels, both), labels.matrix[both]
        parts = {"{}": (guesses.top_k, own)}
        if labels.multi_label:
            parts["{}_thresholded"] = guesses.thresholded, own
        if test is not None:
            parts["test_{}"] = guesses.top_k, slice(len(rest), None)
        row: Row = {"fraction": job[0], "repeat": job[1]}
        for column, (guessed, part) in parts.items():
            f1 = tally(guessed[part], truth[part]).f1
            row.update(zip(map(column.format, METRICS), f1, strict=True))
        return row

    return map(score, splits) if threads == 1 else thread_map(score, splits, threads)
