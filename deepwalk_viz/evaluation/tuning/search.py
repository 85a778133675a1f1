"""Find good settings within a time budget: the cheapest that is within noise of the best.

The choice is made on validation nodes, and the result is reported on test nodes.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.protocol import Row
from deepwalk_viz.evaluation.scoring import F1, check_fraction, require_labels
from deepwalk_viz.evaluation.tuning.sweeps import sweep_seconds, sweep_table, trial_rows
from deepwalk_viz.evaluation.tuning.trials import Protocol, TrialRunner, reserved_nodes
from deepwalk_viz.evaluation.verdict import WORDS, compare
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.params import Params, make_params
from deepwalk_viz.progress import progress_bar

SEEDS, REPEATS = 3, 5
MIN_LABELLED = 4  # to learn from, to choose on and to report on
LADDERS = {
    "dimensions": (8, 16, 32, 64, 128, 256),
    "window": (2, 3, 5, 10, 20),
    "walks_per_node": (2, 5, 10, 20, 40, 80, 160),
    "walk_length": (5, 10, 20, 40, 80),
}
START = {"window": 5, "dimensions": 32, "walks_per_node": 10, "walk_length": 20}


@dataclass(frozen=True, eq=False)
class Finding:
    params: Params  # the choice
    best: Params  # the highest mean on the validation nodes
    noise: float  # gaps in validation Micro-F1 up to this are put down to the seed
    test: F1  # of the choice, on nodes that took no part in it
    sentence: str
    trials: pd.DataFrame  # as from `sweep`, scored on the validation nodes

    def __repr__(self) -> str:
        return self.sentence


def find_settings(
    graph: Graph,
    budget: float = 60,
    *,
    fraction: float = 0.1,
    scheduler: str | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Finding:
    """Search w, d, γ and t for up to `budget` seconds. The choice is compared with `settings`."""
    check_graph(graph)
    findings = search(graph, make_params(**settings), budget, fraction, scheduler=scheduler)
    *_, last = progress_bar(findings, "Trying settings", None, progress)
    return last


def search(
    graph: Graph,
    current: Params,
    budget: float,
    fraction: float = 0.1,
    *,
    scheduler: str | None = None,
    should_stop: ShouldStop = None,
) -> Iterator[Finding]:
    """Yield the finding so far after each setting, until time or promising settings run out."""
    if not isinstance(budget, Real) or not float(budget) > 0:
        raise InputError(f"The budget is a number of seconds above 0, not {budget!r}.")
    if len(require_labels(graph.labels).labelled) < MIN_LABELLED:
        raise InputError(f"A search needs at least {MIN_LABELLED} labelled nodes.")
    protocol = Protocol((check_fraction(fraction),), REPEATS, reserve_test=True)
    base = replace(current, seed=0, workers=1)
    deadline = time.monotonic() + budget
    tried: dict[Params, pd.DataFrame] = {}

    def stop() -> bool:
        return bool(should_stop and should_stop()) or time.monotonic() > deadline

    with TrialRunner(graph, scheduler) as runner:
        while setting := _next_setting(graph, base, tried, deadline - time.monotonic()):
            rows: list[Row] = []
            for params, scores in runner.run(_seeds(setting), protocol, stop):
                rows += trial_rows(params, protocol, scores)
            if len(rows) < SEEDS:
                break
            tried[setting] = pd.DataFrame(rows).sort_values("seed")
            yield _finding(graph, current, tried)
    if not tried and not (should_stop and should_stop()):
        raise InputError(f"No setting could be tried in {budget:g} s. Allow more time.")


def choose(graph: Graph, validation: dict[Params, np.ndarray]) -> tuple[Params, Params, float]:
    """From each setting's score by seed: the cheapest within noise, the best, and the noise."""
    ranked = sorted(validation, key=lambda setting: -validation[setting].mean())
    # Three seeds say little about a spread, so the leading settings pool theirs.
    variance = np.mean([validation[setting].var(ddof=1) for setting in ranked[:5]])
    noise = 2 * float(np.sqrt(2 * variance / SEEDS))
    close = [s for s in ranked if validation[s].mean() >= validation[ranked[0]].mean() - noise]
    return min(close, key=lambda setting: estimate(graph, setting).seconds), ranked[0], noise


def _validation(tried: dict[Params, pd.DataFrame]) -> dict[Params, np.ndarray]:
    return {setting: trials.micro_f1.to_numpy() for setting, trials in tried.items()}


def _seeds(setting: Params) -> list[Params]:
    return [replace(setting, seed=seed) for seed in range(SEEDS)]


def _next_setting(
    graph: Graph, base: Params, tried: dict[Params, pd.DataFrame], seconds_left: float
) -> Params | None:
    """Climb from a cheap setting to the best, one rung at a time, then descend to save time."""

    def fits(setting: Params, share: float = 1) -> bool:
        return sweep_seconds(graph, _seeds(setting)) <= share * seconds_left

    start = replace(base, **START)  # type: ignore[arg-type]
    if not tried:
        lighter = [replace(start, walks_per_node=walks) for walks in (10, 5)]
        return next((s for s in lighter if fits(s, 0.2)), replace(start, walks_per_node=2))
    if base not in tried and fits(base, 0.4):
        return base
    choice, best, _ = choose(graph, _validation(tried))
    cheaper = sorted(_steps(choice, -1), key=lambda setting: estimate(graph, setting).seconds)
    # The parameter that has been varied least goes first; a climb must leave time to descend.
    varied = {name: len({getattr(setting, name) for setting in tried}) for name in LADDERS}
    dearer = [s for s in _steps(best, +1, sorted(LADDERS, key=varied.__getitem__)) if fits(s, 0.3)]
    candidates = [*dearer, *cheaper, *_steps(best, -1)]
    if best == base:  # a dear place to climb from, so look for savings first
        candidates = [*cheaper, *candidates]
    return next((s for s in candidates if s not in tried and fits(s)), None)


def _steps(setting: Params, direction: int, names: Iterable[str] = LADDERS) -> Iterator[Params]:
    for name in names:
        rungs = LADDERS[name][::direction]
        beyond = [rung for rung in rungs if direction * (rung - getattr(setting, name)) > 0]
        if beyond:
            yield replace(setting, **{name: beyond[0]})  # type: ignore[arg-type]


def _finding(graph: Graph, current: Params, tried: dict[Params, pd.DataFrame]) -> Finding:
    choice, best, noise = choose(graph, _validation(tried))
    chosen, base = tried[choice], replace(current, seed=0, workers=1)
    test = F1(float(chosen.test_micro_f1.mean()), float(chosen.test_macro_f1.mean()))
    nodes = len(reserved_nodes(require_labels(graph.labels)))
    sentence = (
        f"{choice} is the cheapest setting within noise of the best, out of {len(tried)} tried. "
        f"On {nodes:,} test nodes that took no part in the choice it scores Micro-F1 "
        f"{test.micro:.1%} and Macro-F1 {test.macro:.1%}."
    )
    if base in tried and choice != base:
        before = tried[base]
        outcome, _ = compare(chosen.test_micro_f1, before.test_micro_f1, nodes)
        sentence += (
            f" That is {WORDS[outcome]} {base} (Micro-F1 {before.test_micro_f1.mean():.1%}), "
            f"in {chosen.seconds.mean() / before.seconds.mean():.1%} of its training time."
        )
    elif base not in tried:
        sentence += f" It has not been compared with {base}."
    choice, best = (replace(s, seed=current.seed, workers=current.workers) for s in (choice, best))
    table = sweep_table(pd.concat(tried.values()).to_dict("records"))
    return Finding(choice, best, noise, test, sentence, table)
