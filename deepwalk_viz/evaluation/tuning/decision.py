"""What a table of trials says: the best setting, the cheapest good one, and what matters."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.display import facts_html
from deepwalk_viz.errors import InputError, expect_table
from deepwalk_viz.evaluation.scoring import METRICS, check_fraction
from deepwalk_viz.params import NUMBERS, PARAMETERS, Params, one_of

SWEPT = (*NUMBERS, "objective")
TRIAL_METRICS = METRICS | {"auc": "AUC", "recall_at_10": "Recall@10"}
LEADERS = (
    5  # a few seeds say little about a spread, so up to this many leading settings pool theirs
)
COST_TIE = 1.1  # costs within this factor of each other count as equal

Scores = Mapping[Params, np.ndarray]  # each setting's score for each of its seeds


@dataclass(frozen=True, repr=False)
class Decision:
    params: Params  # the cheapest setting within noise of the best
    best: Params  # the highest mean over seeds
    noise: float  # gaps up to this are put down to the seed; NaN if no setting has two seeds
    sentence: str

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        facts = {"Use": describe(self.params), "Why": self.sentence}
        return facts_html("Settings", facts)


def best_settings(
    trials: pd.DataFrame, metric: str | None = None, fraction: float | None = None
) -> Decision:
    """Name a sweep's best setting, and the cheapest that is within noise of it.

    Parameters
    ----------
    trials : DataFrame
        The table that `sweep` gives.
    metric : str, optional
        The column to judge by: micro_f1 by default, or auc on a graph without labels.
    fraction : float, optional
        The labelled share to judge at; by default, the smallest in the table.

    Returns
    -------
    Decision
        `params` is the cheapest good setting and `best` the highest mean; `embed(graph, **params)`
        trains either. `noise` is the gap that seeds can explain, and `sentence` says it all.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> trials = dw.sweep(dw.load_sample("digits"), {"dimensions": [2, 16]}, walks_per_node=2)
    >>> dw.best_settings(trials).params.dimensions
    16
    """
    metric = check_metric(trials, metric)
    if "fraction" in trials:
        share = trials.fraction.min() if fraction is None else check_fraction(fraction)
        trials = trials[np.isclose(trials.fraction, share)]
    if trials.empty:
        raise InputError("There is no trial to choose from.")
    scores, seconds = by_setting(trials, metric), by_setting(trials, "seconds")
    cheapest, best, noise = choose(scores, lambda setting: np.median(seconds[setting]))
    varied = [name for name in SWEPT if len({setting[name] for setting in scores}) > 1]

    def told(setting: Params) -> str:
        score = figure(scores[setting].mean(), metric)
        cost = seconds_text(np.median(seconds[setting]))
        return f"{describe(setting, varied)} ({TRIAL_METRICS[metric]} {score} in {cost})"

    lead = f"The best is {told(best)}."
    if len(scores[best]) == 1:
        lead = f"{told(best)} scored highest, but on one seed, so its lead may be noise."
    if len(scores) == 1:
        sentence = f"Only one setting was tried, so there is nothing to compare: {told(best)}."
    elif np.isnan(noise):
        sentence = lead
    elif cheapest == best:
        sentence = f"{lead} Nothing cheaper comes within noise of it ({gap(noise, metric)})."
    else:
        sentence = (
            f"{lead} The cheapest within noise of it ({gap(noise, metric)}) is {told(cheapest)}."
        )
    return Decision(cheapest, best, noise, sentence)


def choose(
    scores: Scores, cost: Callable[[Params], float], errors: int = 2
) -> tuple[Params, Params, float]:
    """The cheapest setting within noise of the best, the best, and the noise."""
    best, noise = (
        max(scores, key=lambda setting: scores[setting].mean()),
        seed_noise(scores, errors),
    )
    enough = scores[best].mean() - np.nan_to_num(noise)
    costs = {setting: cost(setting) for setting in scores if scores[setting].mean() >= enough}
    tied = [setting for setting in costs if costs[setting] <= COST_TIE * min(costs.values())]
    return min(tied, key=lambda setting: (setting.dimensions, costs[setting])), best, noise


def seed_noise(scores: Scores, errors: int = 2) -> float:
    """So many standard errors of the gap between two good settings' means.

    Poor settings vary far more from seed to seed, so only the better half has a say.
    """
    ranked = sorted(scores.values(), key=np.mean, reverse=True)
    if not (repeated := [seeds for seeds in ranked if len(seeds) > 1]):
        return np.nan
    leaders = repeated[: min(LEADERS, math.ceil(len(repeated) / 2))]
    variance = np.mean([seeds.var(ddof=1) for seeds in leaders])
    return errors * math.sqrt(2 * variance / np.median([len(seeds) for seeds in ranked[:LEADERS]]))


def what_matters(trials: pd.DataFrame, base: Params, metric: str) -> str:
    """Rank w, d, γ and t by how far each moves the score, from trials that vary one at a time."""
    noise = seed_noise(by_setting(trials, metric))
    curves = {
        name: means
        for name in PARAMETERS
        if len(means := along(trials, base, name).groupby(name)[metric].mean()) > 1
    }
    if not curves or np.isnan(noise):
        return ""
    spans = {name: np.ptp(means) for name, means in curves.items()}
    ranked = sorted(spans, key=spans.__getitem__, reverse=True)
    # The widest gap among several values is larger than that between two, even by chance.
    strong = [name for name in ranked if spans[name] > 1.5 * noise]
    *others, last = [PARAMETERS[name].symbol for name in ranked[len(strong) :]] or [""]
    weak = f"{', '.join(others)} or {last}" if others else last
    if not strong:
        return f"No value of {weak} shown here moves {TRIAL_METRICS[metric]} beyond noise."
    first, means = PARAMETERS[strong[0]], curves[strong[0]]
    low, high = (
        f"{figure(means[value], metric)} at {first.symbol}={value}"
        for value in (means.idxmin(), means.idxmax())
    )
    then = ", ".join(
        f"{PARAMETERS[name].symbol} ({gap(spans[name], metric)})" for name in strong[1:]
    )
    return (
        f"{first.title} {first.symbol} matters most on this graph: {TRIAL_METRICS[metric]} runs "
        f"from {low} to {high}."
        + f" Next: {then}." * bool(then)
        + f" Changing {weak} does no more than noise." * bool(weak)
    )


def along(trials: pd.DataFrame, base: Params, name: str) -> pd.DataFrame:
    """The trials that differ from `base` in this setting alone."""
    others = [other for other in SWEPT if other != name and other in trials]
    return trials[(trials[others] == [base[other] for other in others]).all(axis=1)]


def by_setting(trials: pd.DataFrame, column: str) -> dict[Params, np.ndarray]:
    names = [name for name in SWEPT if name in trials]
    return {
        Params(**dict(zip(names, values, strict=True))): rows.to_numpy()
        for values, rows in trials.groupby(names)[column]
    }


def with_setting(base: Params, setting: Params) -> Params:
    """`setting`, but with the seed, workers and engine of `base`."""
    return replace(base, **{name: setting[name] for name in SWEPT})


def check_metric(trials: pd.DataFrame, metric: str | None) -> str:
    """The column to judge a sweep by: `metric`, or else the table's first."""
    expect_table(trials, "sweep", "seconds", *PARAMETERS)
    present = [name for name in TRIAL_METRICS if name in trials]
    one_of("metric", metric := metric or [*present, "micro_f1"][0], present)
    return metric


def describe(setting: Params, names: Any = None) -> str:
    """These settings of a run; by default w, d, γ, t and whatever else is not the paper's."""
    names = names or [
        name for name in SWEPT if name in PARAMETERS or setting[name] != Params()[name]
    ]
    return ", ".join(value_text(name, setting[name]) for name in names)


def value_text(name: str, value: Any) -> str:
    if name == "objective":
        return "negative sampling" if value == "negative" else "hierarchical softmax"
    return f"{NUMBERS[name].symbol}={value:g}"


def figure(score: float, metric: str) -> str:
    return f"{score:.3f}" if metric == "auc" else f"{score:.1%}"


def gap(size: float, metric: str) -> str:
    return f"{size:.3f}" if metric == "auc" else f"{100 * size:.1f} points"


def seconds_text(seconds: float) -> str:
    if seconds < 0.095:
        return f"{max(1000 * seconds, 1):.0f} ms"
    return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:,.0f} s"
