"""Say in one sentence what scores mean, allowing for noise."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deepwalk_viz.display import facts_html
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError, expect_table
from deepwalk_viz.evaluation.methods import JOINED, METHODS, score_baseline
from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.scoring import Split, check_fraction, require_labels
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
    """Judge DeepWalk by Micro-F1 against the strongest baseline that was run, allowing for noise.

    Parameters
    ----------
    scores : DataFrame
        The table that `evaluate` gives.
    graph : Graph
        The graph that was scored.
    fraction : float, optional
        The labelled share to judge at; by default, the smallest in the table.

    Returns
    -------
    Verdict
        `outcome` is "better", "level", "worse" or "no signal". `sentence` names the baseline and
        gives the figures, and also those of any `features`.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.load_sample("karate")
    >>> scores = dw.evaluate(dw.embed(graph), baselines=["degree"])
    >>> dw.verdict(scores, graph)  # doctest: +ELLIPSIS
    With 50% of the labels known, DeepWalk is better than a classifier on degree alone: ...
    """
    expect_table(scores, "evaluate", "method", "fraction", "repeat", "micro_f1")
    rows = require_labels(check_graph(graph).labels).labelled
    fraction = scores.fraction.min() if fraction is None else check_fraction(fraction)
    at_share = scores[np.isclose(scores.fraction, fraction)]
    table = at_share.pivot_table("micro_f1", "repeat", "method", sort=False).dropna()
    baselines = [name for name in METHODS if name in table and name != "deepwalk"]
    if "deepwalk" not in table or not baselines:
        raise InputError(
            f"A verdict needs DeepWalk's and a baseline's scores at {percent(fraction)}."
        )
    means = table.mean()
    strongest = means[baselines].idxmax()
    rival = METHODS[strongest].phrase or METHODS[strongest].title
    # Given every label: from a few, the majority falls below chance, and anything would beat it.
    chance = score_baseline("majority", graph, Split(rows, rows)).micro

    outcome, noise = compare(table.deepwalk, table[strongest], len(rows))
    if any(
        compare(table[name], chance, len(rows))[0] == "better" for name in ("deepwalk", strongest)
    ):
        rival += f", the strongest of {len(baselines)} baselines" * (len(baselines) > 1)
        finding = (
            f"DeepWalk is {WORDS[outcome]} {rival}: Micro-F1 {means.deepwalk:.1%} against "
            f"{means[strongest]:.1%}, where noise can explain {100 * noise:.1f} points."
        )
    else:
        outcome, who = "no signal", f"DeepWalk (Micro-F1 {means.deepwalk:.1%})"
        if strongest == "majority":
            who = f"{who} does not clearly beat"
        else:
            who = f"neither {who} nor {rival} ({means[strongest]:.1%}) clearly beats"
        finding = f"there is no useful signal: {who} {METHODS['majority'].phrase} ({chance:.1%})."

    def against_ours(name: str) -> str:
        return f"{means[name]:.1%}, {WORDS[compare(table[name], table.deepwalk, len(rows))[0]]}"

    others = (
        f"“{name}” scores {against_ours(name)} DeepWalk; the two joined score "
        f"{against_ours(JOINED + name)} DeepWalk alone."
        for name in table
        if JOINED + name in table
    )
    given = f"With {percent(fraction)} of the labels known,"
    return Verdict(outcome, " ".join([given, finding, *others]))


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
