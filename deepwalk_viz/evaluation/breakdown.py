"""Where the classifier goes right and wrong, class by class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.cores import thread_map
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.evaluation.predictions import to_predict
from deepwalk_viz.evaluation.protocol import MAX_REPEATS, check_seed, choose_fraction
from deepwalk_viz.evaluation.scoring import classify, guess, make_split, require_labels, tally
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import whole_number
from deepwalk_viz.report import count

CONFUSION_CLASSES = 30


@dataclass(frozen=True, eq=False, repr=False)
class Breakdown:
    per_class: pd.DataFrame  # class, nodes, precision, recall, f1; in the order of the classes
    confusion: pd.DataFrame | None  # true x predicted; None where nodes have several labels

    def __repr__(self) -> str:
        return self.per_class.to_string(index=False, float_format="{:.1%}".format)

    def _repr_html_(self) -> str:
        shares = "{:.1%}".format
        parts = [self.per_class.to_html(index=False, float_format=shares, na_rep="", max_rows=60)]
        if self.confusion is not None:
            parts += ["<b>True (rows) against predicted (columns)</b>", self.confusion.to_html()]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def break_down(
    embedding: Embedding, fraction: float | None = None, repeats: int = 10, seed: int = 0
) -> Breakdown:
    """Score each class, over the test nodes of all `evaluate`'s splits.

    Parameters
    ----------
    embedding : Embedding
        Of a graph with labels.
    fraction : float, optional
        The share of the labelled nodes to learn from; by default, as in `evaluate`.
    repeats : int
        How many random splits to pool.
    seed : int
        Of the splits.

    Returns
    -------
    Breakdown
        `per_class` has class, nodes, precision, recall and f1. `confusion` counts true against
        predicted classes, with all but the 30 largest as one; it is None on multi-label data.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> dw.break_down(dw.embed(dw.load_sample("karate"))).per_class.nodes.tolist()
    [17, 17]
    """
    check_embedding(embedding)
    labels = require_labels(embedding.graph.labels)
    repeats, seed = whole_number("repeats", repeats, 1, MAX_REPEATS), check_seed(seed)
    share = choose_fraction(fraction, embedding.graph)

    def answer(repeat: int) -> tuple[sparse.csr_array, sparse.csr_array]:
        split = make_split(labels, share, repeat, seed)
        guesses = guess(classify(embedding.vectors, labels, split), labels, split.test)
        return guesses.top_k, labels.matrix[split.test]

    answers = zip(*thread_map(answer, range(repeats)), strict=True)
    guessed, truth = (sparse.vstack(parts, format="csr") for parts in answers)
    counts = tally(guessed, truth)
    per_class = pd.DataFrame({"class": labels.classes, "nodes": labels.sizes})
    per_class["precision"] = pd.Series(counts.right) / counts.guessed
    per_class["recall"] = pd.Series(counts.right) / counts.actual
    per_class["f1"] = counts.per_class
    if labels.multi_label:
        return Breakdown(per_class, None)

    shown = np.sort(labels.largest(CONFUSION_CLASSES))
    names = [labels.classes[column] for column in shown]
    if rest := len(labels.classes) - len(shown):
        names.append(f"({rest:,} smaller)")
    place = np.full(len(labels.classes), len(shown))
    place[shown] = np.arange(len(shown))
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (place[truth.indices], place[guessed.indices]), 1)
    return Breakdown(per_class, pd.DataFrame(confusion, names, names))


def label_notes(graph: Graph, fraction: float) -> list[str]:
    """What a reader of the scores should know about the labels."""
    labels = require_labels(graph.labels)
    unlabelled = int(to_predict(graph).sum())
    isolated = int((graph.degrees[labels.labelled] == 0).sum())
    missed = (labels.sizes == 1) | ((1 - fraction) ** labels.sizes > 0.1)
    rare = int((missed & (labels.sizes > 0)).sum())
    notes = {
        f"The scores leave out {count(unlabelled, 'node')} without a label.": unlabelled,
        f"Nothing was learnt about {count(isolated, 'scored node')} without edges.": isolated,
        f"The known labels often miss {count(rare, 'small class', 'small classes')}, which lowers "
        "Macro-F1.": rare,
    }
    return [note for note, number in notes.items() if number]
