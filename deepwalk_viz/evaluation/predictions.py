"""A class for every node, from a classifier that did not see that node's own labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.cores import thread_map
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.evaluation.scoring import Guesses, Split, classify, guess, require_labels
from deepwalk_viz.report import count

FOLDS = 5
BANDS = ("up to 0.5", "0.5 to 0.7", "0.7 to 0.9", "over 0.9")


def predict(run: Embedding, seed: int = 0) -> pd.DataFrame:
    """One row a node, in the graph's order.

    Unlabelled nodes are predicted from all the labels, labelled ones by 5-fold cross-validation.

    node           the id
    label          the true classes, joined by "; ", or missing
    predicted      the most probable class
    confidence     its probability, from 0 to 1
    correct        whether `predicted` is among the true classes; missing without a label
    all_predicted  on multi-label data only: `predicted` and any other class over 0.5
    """
    check_embedding(run)
    labels = require_labels(run.graph.labels)
    shuffled = np.random.default_rng(seed).permutation(labels.labelled)
    folds = [*np.array_split(shuffled, FOLDS), np.flatnonzero(labels.per_node == 0)]
    classes = np.array(labels.classes, dtype=object)

    def predict_fold(rows: np.ndarray) -> pd.DataFrame:
        split = Split(np.setdiff1d(labels.labelled, rows), rows)
        guesses = guess(classify(run.vectors, labels, split), labels, rows)
        fold = pd.DataFrame({"predicted": classes[guesses.best]}, index=rows)
        fold["confidence"] = _confidence(guesses, labels.multi_label)
        fold["correct"] = pd.array(labels.matrix[rows, guesses.best], dtype="boolean")
        if labels.multi_label:
            fold["all_predicted"] = replace(labels, matrix=guesses.thresholded).joined().array
        return fold

    table = pd.concat(thread_map(predict_fold, filter(len, folds))).sort_index()
    table.loc[labels.per_node == 0, "correct"] = pd.NA
    table.insert(0, "node", run.nodes)
    table.insert(1, "label", labels.joined())
    return table.reset_index(drop=True)


def _confidence(guesses: Guesses, multi_label: bool) -> np.ndarray:
    """Where a node has just one class, the classes share one unit of probability."""
    return guesses.best_score if multi_label else guesses.best_score / guesses.total_score


def confident_mistakes(run: Embedding, predictions: pd.DataFrame) -> np.ndarray:
    """The rows that `predict` got wrong, surest first, but for blind guesses at untrained nodes."""
    wrong = predictions[~predictions.correct.fillna(True) & run.trained]
    return wrong.sort_values("confidence", ascending=False, kind="stable").index.to_numpy()


def likely_classes(predictions: pd.DataFrame) -> pd.Series:
    """All that `predict` says of each node's classes, as one text."""
    return predictions.get("all_predicted", predictions.predicted)


def trust(predictions: pd.DataFrame) -> str:
    """How often `predict` was right where the answer is known."""
    checked = predictions.correct.dropna()
    rate = (checked.sum() + 2) / (len(checked) + 4)  # Agresti and Coull's interval
    margin = 2 * np.sqrt(rate * (1 - rate) / (len(checked) + 4))
    return (
        f"Expect about {checked.mean():.0%} of the guesses to be right, give or take "
        f"{count(max(round(100 * margin), 1), 'point')}. That is how the {len(checked):,} labelled "
        "nodes fared when each was guessed without its own label."
    )


def by_confidence(predictions: pd.DataFrame) -> pd.DataFrame:
    """For each band of confidence: unlabelled nodes, labelled ones, and their share right."""
    band = pd.cut(predictions.confidence, [-np.inf, 0.5, 0.7, 0.9, np.inf], labels=BANDS)
    correct = predictions.correct.astype(float).groupby(band)
    table = {"guesses": correct.size() - correct.count(), "checked": correct.count()}
    return pd.DataFrame(table | {"right": correct.mean()})[::-1].reset_index()
