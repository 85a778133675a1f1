"""The protocol on scikit-learn alone: the reference that our quicker scoring is held to."""

import warnings

import numpy as np
import pandas as pd

from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.scoring import (
    F1,
    Split,
    make_split,
    require_labels,
    score_vectors,
)
from deepwalk_viz.labels import Labels

MAX_CELLS = 50_000_000  # labelled nodes x classes, which scikit-learn holds all at once


def audit(run: Embedding, fraction: float = 0.1, seed: int = 0) -> pd.DataFrame:
    """Micro- and Macro-F1 on the first split of `evaluate`, by scikit-learn and by this package."""
    check_embedding(run)
    labels = require_labels(run.graph.labels)
    if not can_audit(labels):
        raise InputError(f"An audit needs two classes, and at most {MAX_CELLS:,} nodes x classes.")
    split = make_split(labels, fraction, 0, seed)
    scorers = {"scikit-learn": plain_f1, "deepwalk-viz": score_vectors}
    rows = [score(run.vectors, labels, split) for score in scorers.values()]
    return pd.DataFrame(rows, list(scorers), ["micro_f1", "macro_f1"])


def can_audit(labels: Labels, most_cells: int = MAX_CELLS) -> bool:
    return len(labels.classes) > 1 and len(labels.labelled) * len(labels.classes) <= most_cells


def plain_f1(vectors: np.ndarray, labels: Labels, split: Split) -> F1:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier

    known, truth = (labels.matrix[rows].toarray() for rows in split)
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
    with warnings.catch_warnings(action="ignore"):  # about classes that no training node has
        model.fit(vectors[split.train], known)
    order = np.argsort(-model.predict_proba(vectors[split.test]), kind="stable")
    top_k = np.argsort(order) < truth.sum(axis=1, keepdims=True)
    return F1(*(f1_score(truth, top_k, average=kind, zero_division=np.nan) for kind in F1._fields))
