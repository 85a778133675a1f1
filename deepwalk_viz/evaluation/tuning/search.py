"""Find good settings within a time budget: the cheapest that is within noise of the best.

The choice is made on validation nodes or edges, and the result is reported on test ones.
"""

import time
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from statistics import fmean
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop, cores
from deepwalk_viz.display import progress_bar
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.scoring import F1, Row
from deepwalk_viz.evaluation.tuning.decision import (
    SWEPT,
    TRIAL_METRICS,
    Decision,
    choose,
    describe,
    figure,
    seed_noise,
    with_setting,
)
from deepwalk_viz.evaluation.tuning.sweeps import sweep_table
from deepwalk_viz.evaluation.tuning.trials import (
    Protocol,
    TrialRunner,
    make_protocol,
    reserved_count,
    trial_seconds,
)
from deepwalk_viz.evaluation.verdict import WORDS, compare
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.params import PARAMETERS, Params, Settings, params_for, takes_settings

SEEDS, REPEATS = 3, 5
MIN_LABELLED = 4  # to learn from, to choose on and to report on
BATCH, PATIENCE = 4, 60  # settings proposed at once; settings without a gain before it gives up
DOUBLING = 10  # the most that a trial may cost doubles after so many settings
SPARE_SHARE = 0.25  # of the budget, kept for more seeds and for making the best setting cheaper
STEPS: dict[str, tuple[Any, ...]] = {
    "walks_per_node": (2, 5, 10, 20, 40, 80, 160),
    "smoothing": (0, 1, 2, 4),
    "window": (1, 2, 3, 5, 10, 20),
    "dimensions": (8, 16, 32, 64, 128, 256),
    "objective": ("hierarchical", "negative"),
    "learning_rate": (0.025, 0.05, 0.1, 0.2),
    "walk_length": (5, 10, 20, 40, 80),
}
RECIPE = ("objective", "learning_rate", "smoothing")
ENDINGS = {
    "converged": f"The search ended because {PATIENCE} settings in a row brought no gain.",
    "budget": "The search ended because its time was spent.",
    "stopped": "The search was stopped before its end.",
}


class LinkScores(NamedTuple):
    auc: float
    recall_at_10: float


@dataclass(frozen=True, eq=False, repr=False)
class Finding(Decision):
    test: F1 | LinkScores  # of the choice, on nodes or edges that took no part in it
    trials: pd.DataFrame  # as from `sweep`, scored on the validation nodes or edges
    ended: str  # a key of ENDINGS; empty while the search goes on


@takes_settings
def find_settings(
    graph: Graph,
    budget: float = 60,
    *,
    fraction: float | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    **settings: Unpack[Settings],
) -> Finding:
    """Search for the cheapest setting that scores within noise of the best.

    It varies w, d, γ and t; any that you give are what the choice is compared with. It also varies
    objective, learning_rate and smoothing, unless you give them or a preset.

    Parameters
    ----------
    graph : Graph
        With labels it is scored by Micro-F1; without, by the AUC of link prediction.
    budget : float
        The most seconds to spend.
    fraction : float, optional
        The labelled share to learn from; by default, as in `evaluate`.
    scheduler : str, optional
        The address of a Dask scheduler to run the trials on.
    progress : bool, optional
        Whether to show a bar. By default a long call does, in a terminal or a notebook.
    {settings}

    Returns
    -------
    Finding
        `params` is the choice, for `embed(graph, **params)`, and `test` its scores on nodes or
        edges that took no part in it. `best`, `noise` and `trials` are from validation. `ended` is
        "converged" or "budget", and `sentence` says it all.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> found = dw.find_settings(dw.load_sample("karate"), budget=2)
    >>> found.test.micro > 0.7
    True
    """
    current = params_for(check_graph(graph), **settings)
    if not isinstance(budget, Real) or not float(budget) > 0:
        raise InputError(f"The budget is a number of seconds above 0, not {budget!r}.")
    given = {name for name, value in settings.items() if value is not None}
    held = RECIPE if "preset" in given else [name for name in RECIPE if name in given]
    protocol = search_protocol(graph, fraction)
    rows = search_rows(graph, current, protocol, float(budget), held, scheduler=scheduler)
    found = finding(graph, current, progress_bar(rows, "Trying settings", None, progress))
    if found is None:
        raise InputError(f"No setting could be tried in {budget:g} s. Allow more time.")
    return found


def search_protocol(graph: Graph, fraction: float | None = None) -> Protocol:
    protocol = make_protocol(graph, fraction, REPEATS)
    if len(protocol.fractions) > 1:
        raise InputError("A search takes one labelled share, such as fraction=0.1.")
    if protocol.fractions and graph.labels and len(graph.labels.labelled) < MIN_LABELLED:
        raise InputError(f"A search needs at least {MIN_LABELLED} labelled nodes.")
    return replace(protocol, reserve_test=True)


def search_rows(
    graph: Graph,
    current: Params,
    protocol: Protocol,
    budget: float,
    held: Collection[str] = (),
    *,
    scheduler: str | None = None,
    should_stop: ShouldStop = None,
) -> Iterator[Row]:
    """A row for each trial as it finishes, and last {"ended": why}, unless it is stopped."""
    with TrialRunner(graph, scheduler) as runner:
        runner.warm_up(current)
        search = Search(graph, current, held)
        deadline = time.perf_counter() + budget

        def stop() -> bool:
            return bool(should_stop and should_stop()) or time.perf_counter() > deadline

        for trials in search.batches(lambda: cores() * (deadline - time.perf_counter())):
            for row in runner.run(trials, protocol, stop):
                search.record(row, protocol.metrics[0])
                yield row
            if stop():
                break
        if not (should_stop and should_stop()):
            yield {"ended": "converged" if search.converged and not stop() else "budget"}


class Search:
    """Chooses the trials. Optuna's TPE sampler proposes settings, and this keeps their cost down.

    A setting gets one seed, and the other two only if it could be the answer.
    """

    def __init__(self, graph: Graph, current: Params, held: Collection[str] = ()) -> None:
        import optuna

        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)  # or it announces the study
        sampler = optuna.samplers.TPESampler(seed=0)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        optuna.logging.set_verbosity(verbosity)
        self._space: dict[str, Any] = {
            name: optuna.distributions.IntDistribution(0, len(values) - 1)
            for name, values in STEPS.items()
            if name not in held
        }
        self._graph, self._base = graph, replace(current, seed=0, workers=1)
        self._seconds = lambda setting: trial_seconds(graph, setting, REPEATS)
        self._seeds: dict[Params, dict[int, float]] = {}
        self.converged = False

    def record(self, row: Row, metric: str) -> None:
        self._seeds.setdefault(_setting(self._base, row), {})[row["seed"]] = row[metric]

    def batches(self, left: Callable[[], float]) -> Iterator[list[Params]]:
        """Lists of trials to run and record, while `left()` processor seconds remain."""
        budget = left()
        yield from self._explore(lambda: left() - SPARE_SHARE * budget)
        yield self._affordable([self._base], left() / 2)
        while trials := self._more_seeds(
            max(sorted(self._seeds, key=repr), key=self._mean), left()
        ):
            yield trials
        yield from self._descend(left)

    def _explore(self, left: Callable[[], float]) -> Iterator[list[Params]]:
        """Start from the fast preset and the paper's algorithm. Dear trials come only later."""
        from optuna.trial import TrialState, create_trial

        starts = params_for(self._graph, preset="fast"), Params(window=5, walks_per_node=10)
        proposed = [replace(self._base, **{n: start[n] for n in self._space}) for start in starts]
        first, idle, top = min(self._seconds(proposed[0]), left() / 8), 0, -1.0
        while idle < PATIENCE:
            most = max(first, min(first * 2 ** (len(self._seeds) / DOUBLING), left() / 8))
            settings = [self._cut_down(setting, most) for setting in proposed]
            if self._seeds and sum(map(self._seconds, settings)) > left():
                return
            yield [setting for setting in dict.fromkeys(settings) if setting not in self._seeds]
            for setting in settings:
                score = self._mean(setting)
                idle, top = (0, score) if score > top else (idle + 1, top)
                places = self._places(setting)
                self._study.add_trial(
                    create_trial(params=places, distributions=self._space, value=score)
                )
            # A proposal may be cut down before it runs, so the study is told what ran instead.
            asked = [self._study.ask(self._space) for _ in range(BATCH)]
            proposed = [self._at(trial.params) for trial in asked]
            for trial in asked:
                self._study.tell(trial, state=TrialState.FAIL)
        self.converged = True

    def _descend(self, left: Callable[[], float]) -> Iterator[list[Params]]:
        """Step down from the choice for as long as a cheaper setting stays within noise."""
        while True:
            choice, best, noise = _choose(self._graph, self._seeds)
            yield self._affordable((_lower(choice, name) for name in PARAMETERS), left() / 2)
            good = [s for s in self._seeds if self._mean(s) >= self._mean(best) - noise]
            good.sort(key=lambda setting: (self._seconds(setting), repr(setting)))
            cheaper = (s for s in good if self._seconds(s) <= self._seconds(choice))
            if not (
                trials := next(filter(None, (self._more_seeds(s, left()) for s in cheaper)), [])
            ):
                return
            yield trials

    def _places(self, setting: Params) -> dict[str, int]:
        """Where each value stands in `STEPS`, rounding up."""
        return {name: bisect_left(STEPS[name][:-1], setting[name]) for name in self._space}

    def _at(self, places: dict[str, int]) -> Params:
        return replace(self._base, **{name: STEPS[name][place] for name, place in places.items()})

    def _cut_down(self, setting: Params, seconds: float) -> Params:
        """Take fewer walks, then shorter ones and fewer dimensions, until a trial fits."""
        for name in ("walks_per_node", "walk_length", "dimensions"):
            while self._seconds(setting) > seconds and setting != (lower := _lower(setting, name)):
                setting = lower
        return setting

    def _affordable(self, settings: Iterable[Params], seconds: float) -> list[Params]:
        """Those not yet tried that together fit in this time."""
        chosen = []
        for setting in dict.fromkeys(settings):
            if setting not in self._seeds and self._seconds(setting) <= seconds:
                chosen.append(setting)
                seconds -= self._seconds(setting)
        return chosen

    def _more_seeds(self, setting: Params, seconds: float) -> list[Params]:
        trials = [replace(setting, seed=n) for n in range(SEEDS) if n not in self._seeds[setting]]
        return trials if len(trials) * self._seconds(setting) <= seconds else []

    def _mean(self, setting: Params) -> float:
        return fmean(self._seeds[setting].values())


def _choose(graph: Graph, seeds: dict[Params, dict[int, float]]) -> tuple[Params, Params, float]:
    """By estimated cost and in a fixed order, so that no choice depends on a clock."""
    scores = {setting: np.sort([*seeds[setting].values()]) for setting in sorted(seeds, key=repr)}
    # Among many trials some are lucky, so one seed counts only if it leads by more than the noise.
    if sure := [seeds.mean() for seeds in scores.values() if len(seeds) > 1]:
        high = max(sure) + seed_noise({s: v for s, v in scores.items() if len(v) > 1})
        scores = {s: values for s, values in scores.items() if len(values) > 1 or values[0] > high}
    # One standard error, not two: with so many cheap candidates, the choice lands on the margin.
    return choose(scores, lambda setting: trial_seconds(graph, setting, 0), errors=1)


def _setting(base: Params, row: Row) -> Params:
    return replace(base, **{name: row[name] for name in SWEPT})


def _lower(setting: Params, name: str) -> Params:
    """With the next lower value of this setting, if there is one."""
    lower = max((value for value in STEPS[name] if value < setting[name]), default=setting[name])
    return replace(setting, **{name: lower})


def finding(
    graph: Graph, current: Params, results: Iterable[Row], ended: str = ""
) -> Finding | None:
    """What the rows of `search_rows` say so far; None before the first trial."""
    base, tried = replace(current, seed=0, workers=1), dict[Params, list[Row]]()
    for row in results:
        if "ended" in row:
            ended = row["ended"]
        else:
            tried.setdefault(_setting(base, row), []).append(row)
    if not tried:
        return None
    trials = sweep_table(row for rows in tried.values() for row in rows)
    first, second = trials.filter(TRIAL_METRICS)
    seeds = {setting: {row["seed"]: row[first] for row in rows} for setting, rows in tried.items()}
    choice, best, noise = _choose(graph, seeds)

    def mean(setting: Params, column: str) -> float:
        return fmean(row[column] for row in tried[setting])

    test = {name: mean(choice, f"test_{name}") for name in (first, second)}
    size, labelled = reserved_count(graph, "fraction" in trials), "fraction" in trials
    if len(tried) == 1:
        claim = "is the only setting that was tried, so nothing says that it is a good one"
    elif len(tried[best]) == 1:
        claim = f"is among the highest of {len(tried)} tried, but there was no time for more seeds"
    else:
        claim = f"is the cheapest setting within noise of the best, out of {len(tried)} tried"
    figures = " and ".join(f"{TRIAL_METRICS[name]} {figure(test[name], name)}" for name in test)
    given = f", with {percent(trials.fraction[0])} of the other labels known" if labelled else ""
    sentences = [
        f"{describe(choice)} {claim}.",
        f"On {size:,} {'test nodes' if labelled else 'hidden edges'} that took no part in the "
        f"choice it scores {figures}{given}.",
    ]
    if base not in tried:
        sentences.append(f"It has not been compared with {describe(base)}.")
    elif choice != base:
        before = mean(base, f"test_{first}")
        sentences.append(
            f"That is {WORDS[compare(test[first], before, size)[0]]} {describe(base)} "
            f"({figure(before, first)}), in {mean(choice, 'seconds') / mean(base, 'seconds'):.1%} "
            "of its training time."
        )
    sentence = " ".join([*sentences, ENDINGS.get(ended, "")]).strip()
    choice, best = (with_setting(current, setting) for setting in (choice, best))
    scores = (F1 if labelled else LinkScores)(*test.values())
    return Finding(choice, best, noise, sentence, scores, trials, ended)
