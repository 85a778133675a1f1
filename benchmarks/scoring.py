"""The paper's protocol on BlogCatalog, against a plain one-vs-rest liblinear loop."""

import time

import pandas as pd

import deepwalk_viz as dw
from deepwalk_viz.evaluation.protocol import PAPER_FRACTIONS, plain_f1
from deepwalk_viz.evaluation.scoring import METRICS, make_split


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
