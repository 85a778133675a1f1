"""A class for every node, from a classifier that did not see that node's own labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.cores import thread_map
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.evaluation.protocol import check_seed
from deepwalk_viz.evaluation.scoring import (
    Guesses,
    Split,
    classify,
    guess,
    require_classes,
    require_labels,
)
from deepwalk_viz.graph import Graph
from deepwalk_viz.report import count

FOLDS = 5
BANDS = ("up to 0.5", "0.5 to 0.7", "0.7 to 0.9", "over 0.9")


def predict(embedding: Embedding, seed: int = 0) -> pd.DataFrame:
    """Guess each node's class: from all the labels, or by 5-fold cross-validation if it has one.

    Parameters
    ----------
    embedding : Embedding
        Of a graph with at least two classes.
    seed : int
        Of the folds.

    Returns
    -------
    DataFrame
        A row for each node in the graph's order (in a two-mode graph, of the labelled side), and
        then one for each id that is in the label file but in no edge. The columns are:

        node, id       the graph's id, and the input's own, which in a two-mode graph may differ
        side, name     where the graph has them
        label          the true classes, joined by "; ", or missing
        predicted      the most probable class
        confidence     its probability, from 0 to 1
        correct        whether `predicted` is among the true classes; missing without a label
        all_predicted  on multi-label data only: `predicted` and any other class over 0.5
        basis          "known", "guessed", "no path to a labelled node" or "in no edge"

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.read_graph("a,b\\nb,c\\nc,d\\n", labels="a,red\\nb,red\\nd,blue\\ne,red\\n")
    >>> dw.predict(dw.embed(graph)).basis.tolist()
    ['known', 'known', 'guessed', 'known', 'in no edge']
    """
    table, graph = predict_nodes(embedding, seed), embedding.graph
    for name, cells in {"name": graph.names, "side": graph.sides, "id": graph.own_ids}.items():
        if cells:
            table.insert(1, name, cells)
    absent = graph.report.labels.absent()
    absent = absent.set_axis(absent.index + len(graph)).assign(node=lambda rows: rows.id)
    table = table[graph.on_labelled_side]
    if graph.sides and table.side.nunique() == 1:
        absent["side"] = table.side.iloc[0]
    return pd.concat([table, absent.assign(basis="in no edge")]) if len(absent) else table


def predict_nodes(embedding: Embedding, seed: int = 0) -> pd.DataFrame:
    """`predict` with exactly the graph's rows. A two-mode graph's other side gets no guesses."""
    graph = check_embedding(embedding).graph
    labels = require_classes(graph.labels)
    shuffled = np.random.default_rng(check_seed(seed)).permutation(labels.labelled)
    folds = [*np.array_split(shuffled, FOLDS), np.flatnonzero(to_predict(graph))]
    classes = np.array(labels.classes, dtype=object)

    def predict_fold(rows: np.ndarray) -> pd.DataFrame:
        split = Split(np.setdiff1d(labels.labelled, rows), rows)
        guesses = guess(classify(embedding.vectors, labels, split), labels, rows)
        fold = pd.DataFrame({"predicted": classes[guesses.best]}, index=rows)
        fold["confidence"] = _confidence(guesses, labels.multi_label)
        fold["correct"] = pd.array(labels.matrix[rows, guesses.best], dtype="boolean")
        if labels.multi_label:
            fold["all_predicted"] = replace(labels, matrix=guesses.thresholded).joined().array
        return fold

    table = pd.concat(thread_map(predict_fold, filter(len, folds))).reindex(range(len(graph)))
    table.loc[labels.per_node == 0, "correct"] = pd.NA
    table.insert(0, "node", graph.nodes)
    table.insert(1, "label", labels.joined())
    bases = {
        "known": labels.per_node > 0,
        "other side": ~graph.on_labelled_side,
        "guessed": np.isin(graph.components, graph.components[labels.labelled]),
    }
    basis = np.select(list(bases.values()), list(bases), "no path to a labelled node")
    return table.assign(basis=basis)


def to_predict(graph: Graph) -> np.ndarray:
    """Which nodes lack a label and could have one."""
    return (require_labels(graph.labels).per_node == 0) & graph.on_labelled_side


def _confidence(guesses: Guesses, multi_label: bool) -> np.ndarray:
    """Where a node has just one class, the classes share one unit of probability."""
    return guesses.best_score if multi_label else guesses.best_score / guesses.total_score


def confident_mistakes(embedding: Embedding, predictions: pd.DataFrame) -> np.ndarray:
    """The trained nodes that `predict_nodes` got wrong, as rows, the most confident first."""
    wrong = predictions[~predictions.correct.fillna(True) & embedding.trained]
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
    predictions = predictions[predictions.basis.isin(["known", "guessed"])]
    band = pd.cut(predictions.confidence, [-np.inf, 0.5, 0.7, 0.9, np.inf], labels=BANDS)
    correct = predictions.correct.astype(float).groupby(band)
    table = {"guesses": correct.size() - correct.count(), "checked": correct.count()}
    return pd.DataFrame(table | {"right": correct.mean()})[::-1].reset_index()
