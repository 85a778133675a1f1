"""Say in one sentence what scores mean, allowing for noise."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deepwalk_viz.display import facts_html
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError, expect_table
from deepwalk_viz.evaluation.methods import score_baseline
from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.scoring import Split, require_labels
from deepwalk_viz.graph import Graph, check_graph

Outcome = Literal["better", "level", "worse", "no signal"]
WORDS = {"better": "better than", "level": "level with", "worse": "worse than"}


class Verdict(NamedTuple):
    outcome: Outcome
    sentence: str

    def __str__(self) -> str:
        return self.sentence

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        return facts_html("Verdict", {self.outcome.capitalize(): self.sentence})


def compare(ours: ArrayLike, theirs: ArrayLike, nodes: int) -> tuple[Outcome, float]:
    """Set two series of scores from the same splits against each other: the outcome and the noise.

    The noise is two standard errors. More splits shrink one part of it. The other comes from
    having only these `nodes` to test on, however often they are shuffled.
    """
    ours, theirs = np.atleast_1d(ours), np.atleast_1d(theirs)
    gaps, level = ours - theirs, (ours.mean() + theirs.mean()) / 2
    between_splits = gaps.var(ddof=1) / len(gaps) if len(gaps) > 1 else 0
    level = (level * nodes + 1) / (nodes + 2)  # a perfect score on a few nodes is not certainty
    noise = 2 * float(np.sqrt(between_splits + level * (1 - level) / nodes))
    return (
        "level" if abs(gaps.mean()) <= noise else "better" if gaps.mean() > 0 else "worse"
    ), noise


def verdict(scores: pd.DataFrame, graph: Graph, fraction: float | None = None) -> Verdict:
    """Judge DeepWalk against wvRN by Micro-F1, from the table that `evaluate` gives.

    Without a `fraction`, the smallest labelled share in the table is taken.
    """
    expect_table(scores, "evaluate", "method", "fraction", "repeat", "micro_f1")
    check_graph(graph)
    fraction = scores.fraction.min() if fraction is None else fraction
    table = scores[np.isclose(scores.fraction, fraction)].pivot_table(
        "micro_f1", "repeat", "method"
    )
    if not {"deepwalk", "wvrn"} <= set(table):
        raise InputError(f"A verdict needs scores of deepwalk and wvrn at {percent(fraction)}.")
    ours, theirs = table[["deepwalk", "wvrn"]].dropna().to_numpy().T
    rows = require_labels(graph.labels).labelled
    # Given every label: from a few, the majority falls below chance, and anything would beat it.
    chance = score_baseline("majority", graph, Split(rows, rows)).micro
    given = f"With {percent(fraction)} of the labels known"
    figures = f"Micro-F1 {ours.mean():.1%} against {theirs.mean():.1%}"

    if all(compare(method, chance, len(rows))[0] != "better" for method in (ours, theirs)):
        return Verdict(
            "no signal",
            f"{given}, there is no useful signal: neither DeepWalk (Micro-F1 {ours.mean():.1%}) "
            f"nor asking the neighbours ({theirs.mean():.1%}) clearly beats always guessing the "
            f"most common class ({chance:.1%}).",
        )
    outcome, noise = compare(ours, theirs, len(rows))
    return Verdict(
        outcome,
        f"{given}, DeepWalk is {WORDS[outcome]} asking the neighbours: {figures}, "
        f"where noise can explain {100 * noise:.1f} points.",
    )


def compare_runs(
    first: Embedding, second: Embedding, first_f1: ArrayLike, second_f1: ArrayLike
) -> Verdict:
    """Judge the second run against the first, from their Micro-F1 on the same splits."""
    if first.graph.digest != second.graph.digest:
        return Verdict("level", "These runs are on different graphs, so neither is the better one.")
    gap = f"{100 * abs(np.subtract(second_f1, first_f1).mean()):.1f} points"
    settings = [
        (replace(run.params, seed=0, workers=None), run.progress) for run in (first, second)
    ]
    if settings[0] == settings[1]:
        return Verdict("level", f"These runs have the same settings, so the gap of {gap} is noise.")
    outcome, noise = compare(second_f1, first_f1, len(require_labels(first.graph.labels).labelled))
    return Verdict(
        outcome,
        f"The second run is {WORDS[outcome]} the first: the gap in Micro-F1 is {gap}, "
        f"where noise can explain {100 * noise:.1f}.",
    )
