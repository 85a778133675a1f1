"""Train and score a grid of settings, over several seeds."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop, cores
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.protocol import MAX_REPEATS, Row, as_list, check_fractions
from deepwalk_viz.evaluation.tuning.trials import COLUMNS, Protocol, TrialRunner
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.params import PARAMETERS, Params, make_params, one_of, whole_number
from deepwalk_viz.progress import progress_bar

MAX_TRIALS = 10_000
# The paper's sensitivity figures: F1 against γ and against d, a curve for each labelled share.
SENSITIVITY: dict[str, tuple[int, ...]] = {
    "walks_per_node": (1, 3, 10, 30, 80),
    "dimensions": (16, 32, 64, 128, 256),
}
SENSITIVITY_FRACTIONS = (0.1, 0.2, 0.5, 0.9)


def sweep(
    graph: Graph,
    grid: Mapping[str, Iterable[int]],
    seeds: int | Iterable[int] = 3,
    *,
    fractions: Iterable[float] | float | None = None,
    repeats: int = 3,
    scheduler: str | None = None,
    folder: str | Path | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Try every combination in `grid`, with the other `settings` as in `embed`.

    Returns a row for each setting, seed and labelled share: window, dimensions, walks_per_node,
    walk_length, seed, fraction, micro_f1 and macro_f1 (means over `repeats` splits), and seconds
    of training. Apart from the seconds, a Dask `scheduler` gives the same table.

    Finished trials outlast an interruption: in this process, and in `folder` if one is given.

    >>> import deepwalk_viz as dw
    >>> dw.sweep(dw.load_sample("karate"), {"dimensions": [4, 16]}, seeds=2).dimensions.tolist()
    [4, 4, 16, 16]
    """
    check_graph(graph)
    if "fraction" in settings:
        raise InputError("A sweep takes a list of labelled shares, such as fractions=[0.1].")
    trials = plan_trials(grid, seeds, make_params(**settings))
    protocol = Protocol(
        check_fractions(fractions, graph), whole_number("repeats", repeats, 1, MAX_REPEATS)
    )
    rows = sweep_rows(graph, trials, protocol, scheduler=scheduler, folder=folder)
    total = len(trials) * len(protocol.fractions)
    return sweep_table(progress_bar(rows, "Sweeping", total, progress))


def plan_trials(
    grid: Mapping[str, Iterable[int]], seeds: int | Iterable[int], base: Params
) -> list[Params]:
    """One seed of every setting, then the next, so that a stopped sweep still covers its grid."""
    if not isinstance(grid, Mapping) or not grid:
        raise InputError('Say what to sweep, such as {"dimensions": [16, 64]}.')
    values = {name: as_list(given) for name, given in grid.items()}
    for name in values:
        one_of("A setting to sweep", name, PARAMETERS)
    if not isinstance(seeds, Iterable):
        seeds = range(base.seed, base.seed + whole_number("seeds", seeds, 1, MAX_TRIALS))
    values = {"seed": as_list(seeds), **values}
    for name, given in values.items():
        if not given:
            raise InputError(f"Give at least one value for {name}.")
    if (count := math.prod(map(len, values.values()))) > MAX_TRIALS:
        raise InputError(f"That is {count:,} trials, and the limit is {MAX_TRIALS:,}. Sweep fewer.")
    # A fixed number of workers makes a trial come out the same on any number of cores.
    base = replace(base, workers=base.workers or 1)
    return [
        replace(base, **dict(zip(values, one, strict=True))) for one in product(*values.values())
    ]


def sweep_rows(
    graph: Graph,
    trials: Sequence[Params],
    protocol: Protocol,
    *,
    scheduler: str | None = None,
    folder: str | Path | None = None,
    should_stop: ShouldStop = None,
) -> Iterator[Row]:
    """The rows of `sweep`, as they arrive."""
    with TrialRunner(graph, scheduler, folder) as runner:
        for params, scores in runner.run(trials, protocol, should_stop):
            yield from trial_rows(params, protocol, scores)


def trial_rows(params: Params, protocol: Protocol, scores: np.ndarray) -> Iterator[Row]:
    setting = {name: getattr(params, name) for name in (*PARAMETERS, "seed")}
    for fraction, values in zip(protocol.fractions, scores.tolist(), strict=True):
        measured = {k: v for k, v in zip(COLUMNS, values, strict=True) if not math.isnan(v)}
        yield {**setting, "fraction": fraction, **measured}


def sweep_table(rows: Iterable[Row]) -> pd.DataFrame:
    """Rows in an order that does not depend on which trial finished first."""
    order = [*PARAMETERS, "seed", "fraction"]
    table = pd.DataFrame(list(rows) or None, columns=[*order, *COLUMNS[:3]])
    return table.sort_values(order, ignore_index=True)


def sweep_seconds(graph: Graph, trials: Sequence[Params]) -> float:
    """Roughly how long these trials train on the local cores."""
    return sum(estimate(graph, params).seconds for params in trials) / min(cores(), len(trials))
