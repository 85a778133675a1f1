"""The paper's protocol on BlogCatalog, against a plain one-vs-rest liblinear loop."""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

import deepwalk_viz as dw
from deepwalk_viz.analysis.evaluation import METRICS, PAPER_FRACTIONS
from deepwalk_viz.analysis.scoring import Split, make_split
from deepwalk_viz.labels import Labels


def plain_f1(vectors: np.ndarray, labels: Labels, split: Split) -> list[float]:
    """Micro- and Macro-F1 as one would write them with scikit-learn. The tests' oracle, too."""
    members = labels.matrix.toarray()
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
    with warnings.catch_warnings(action="ignore"):  # about classes that no training node has
        model.fit(vectors[split.train], members[split.train])
    ranks = np.argsort(np.argsort(-model.predict_proba(vectors[split.test])))
    truth = members[split.test]
    top_k = ranks < truth.sum(axis=1, keepdims=True)
    return [f1_score(truth, top_k, average=a, zero_division=np.nan) for a in ("micro", "macro")]


def run(sample: str = "blogcatalog", repeats: int = 10) -> list[dict]:
    embedding = dw.embed(dw.load_sample(sample))
    labels = embedding.graph.labels

    began = time.perf_counter()
    ours = dw.evaluate(embedding, PAPER_FRACTIONS, repeats, baselines=[])
    our_seconds = time.perf_counter() - began
    splits = [make_split(labels, *pair) for pair in zip(ours.fraction, ours.repeat, strict=True)]
    began = time.perf_counter()
    plain = [plain_f1(embedding.vectors, labels, split) for split in splits]
    plain_seconds = time.perf_counter() - began

    gaps = 100 * (ours[list(METRICS)] - pd.DataFrame(plain, columns=list(METRICS)))
    return [
        {
            "job": f"{sample}, {len(PAPER_FRACTIONS)} shares x {repeats} splits",
            "seconds": round(our_seconds, 1),
            "liblinear loop, seconds": round(plain_seconds, 1),
            "times faster": round(plain_seconds / our_seconds, 1),
            "largest gap in a mean F1, points": round(
                gaps.groupby(ours.fraction).mean().abs().max(axis=None), 3
            ),
        }
    ]
