"""Train and score a grid of settings, over several seeds."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from deepwalk_viz.cores import ShouldStop, cores
from deepwalk_viz.display import progress_bar
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.protocol import MAX_REPEATS, as_list
from deepwalk_viz.evaluation.scoring import Row
from deepwalk_viz.evaluation.tuning.decision import SWEPT, TRIAL_METRICS
from deepwalk_viz.evaluation.tuning.trials import (
    Protocol,
    TrialRunner,
    make_protocol,
    trial_seconds,
)
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.params import (
    PARAMETERS,
    Params,
    Settings,
    one_of,
    params_for,
    takes_settings,
    whole_number,
)

MAX_TRIALS = 10_000
# The paper's sensitivity figures: F1 against γ and against d, a curve for each labelled share.
SENSITIVITY: dict[str, tuple[int, ...]] = {
    "walks_per_node": (1, 3, 10, 30, 80),
    "dimensions": (16, 32, 64, 128, 256),
}
SENSITIVITY_FRACTIONS = (0.1, 0.2, 0.5, 0.9)


@takes_settings
def sweep(
    graph: Graph,
    grid: Mapping[str, Iterable[Any]],
    seeds: int | Iterable[int] = 3,
    *,
    fractions: Iterable[float] | float | None = None,
    repeats: int = 3,
    scheduler: str | None = None,
    folder: str | Path | None = None,
    progress: bool | None = None,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Train and score every combination in `grid`. `best_settings` says which to use.

    Parameters
    ----------
    graph : Graph
        With labels it is scored by F1; without, by link prediction.
    grid : dict
        The values to try, for any of window, dimensions, walks_per_node, walk_length, p, q,
        learning_rate, smoothing and objective.
    seeds : int or list of int
        How many seeds to train each setting with, or which.
    fractions : float or list of float, optional
        The labelled shares to learn from; by default, as in `evaluate`.
    repeats : int
        How many random splits each score is the mean of. Every trial gets the same ones.
    scheduler : str, optional
        The address of a Dask scheduler. Apart from the seconds, it gives the same table.
    folder : path, optional
        Finished trials are kept here, so that an interrupted sweep can go on.
    progress : bool, optional
        Whether to show a bar. By default a long call does, in a terminal or a notebook.
    {settings}

    Returns
    -------
    DataFrame
        A row for each setting, seed and labelled share: window, dimensions, walks_per_node,
        walk_length, any other setting that is swept or not the paper's, seed, fraction, micro_f1,
        macro_f1 and seconds of training. Without labels, auc and recall_at_10 take the place of
        fraction, micro_f1 and macro_f1.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> dw.sweep(dw.load_sample("karate"), {"q": [0.5, 2]}, seeds=2).q.tolist()
    [0.5, 0.5, 2.0, 2.0]
    """
    check_graph(graph)
    if "fraction" in settings:
        raise InputError("A sweep takes a list of labelled shares, such as fractions=[0.1].")
    trials = plan_trials(grid, seeds, params_for(graph, **settings))
    protocol = make_protocol(graph, fractions, whole_number("repeats", repeats, 1, MAX_REPEATS))
    rows = sweep_rows(graph, trials, protocol, scheduler=scheduler, folder=folder)
    total = len(trials) * protocol.rows_per_trial
    return sweep_table(progress_bar(rows, "Sweeping", total, progress), grid)


def plan_trials(
    grid: Mapping[str, Iterable[Any]], seeds: int | Iterable[int], base: Params
) -> list[Params]:
    """One seed of every setting, then the next, so that a stopped sweep still covers its grid."""
    if not isinstance(grid, Mapping) or not grid:
        raise InputError('Say what to sweep, such as {"dimensions": [16, 64]}.')
    values = {name: as_list(given) for name, given in grid.items()}
    for name in values:
        one_of("A setting to sweep", name, SWEPT)
    if not isinstance(seeds, Iterable):
        first = base.seed
        seeds = ((first + n) % 2**32 for n in range(whole_number("seeds", seeds, 1, MAX_TRIALS)))
    values = {"seed": as_list(seeds), **values}
    for name, given in values.items():
        if not given:
            raise InputError(f"Give at least one value for {name}.")
    if (count := math.prod(map(len, values.values()))) > MAX_TRIALS:
        raise InputError(f"That is {count:,} trials, and the limit is {MAX_TRIALS:,}. Sweep fewer.")
    # The cores are better spent on several trials at once than on one trial's workers.
    base = replace(base, workers=base.workers or 1)
    combinations = (dict(zip(values, one, strict=True)) for one in product(*values.values()))
    return list(dict.fromkeys(replace(base, **one) for one in combinations))


def plan_overview(graph: Graph, base: Params, seeds: int = 3) -> list[Params]:
    """Trials that vary w, d, γ and t one at a time around `base`, the most telling first.

    First come `base` and each parameter's lowest other value. The rest follow by cost, but later
    seeds wait, except for one of `base` that measures the noise.
    """
    first, extremes, rest = replace(base, workers=base.workers or 1), [], []
    for name, parameter in PARAMETERS.items():
        lower = [value for value in parameter.usual if value < 0.8 * base[name]][-4:]
        higher = [value for value in parameter.usual if value > 1.25 * base[name]]
        values = [*lower, *higher[: max(1, 3 - len(lower))], base[name]]
        extreme, *others = plan_trials({name: values}, seeds, base)
        extremes.append(extreme)
        rest += others

    def cost(trial: Params) -> float:
        early = trial.seed == base.seed or trial == first.with_next_seed()
        return trial_seconds(graph, trial, 0) * (1 if early else 8)

    return list(dict.fromkeys([first, *sorted(extremes, key=cost), *sorted(rest, key=cost)]))


def sweep_rows(
    graph: Graph,
    trials: Sequence[Params],
    protocol: Protocol,
    *,
    scheduler: str | None = None,
    folder: str | Path | None = None,
    known: Iterable[Row] = (),
    should_stop: ShouldStop = None,
) -> Iterator[Row]:
    """The rows of `sweep`, as they arrive. Trials whose rows are all `known` are not run again."""
    names, rows = (*SWEPT, "seed"), dict[tuple, list[Row]]()
    for row in known:
        rows.setdefault(tuple(row[name] for name in names), []).append(row)
    todo = []
    for trial in trials:
        if (
            len(kept := rows.get(tuple(trial[name] for name in names), []))
            == protocol.rows_per_trial
        ):
            yield from kept
        else:
            todo.append(trial)
    with TrialRunner(graph, scheduler, folder) as runner:
        yield from runner.run(todo, protocol, should_stop)


def sweep_table(rows: Iterable[Row], swept: Iterable[str] = ()) -> pd.DataFrame:
    """Rows in an order that does not depend on which trial finished first.

    A setting beyond w, d, γ and t has a column only if it is `swept`, or is not the paper's.
    """
    table, shown = pd.DataFrame(list(rows)), {*PARAMETERS, *swept}
    settings = [name for name in SWEPT if name in shown or (table[name] != Params()[name]).any()]
    order = [*settings, "seed", *["fraction"] * ("fraction" in table)]
    return table.filter([*order, *TRIAL_METRICS, "seconds"]).sort_values(order, ignore_index=True)


def sweep_seconds(graph: Graph, trials: Sequence[Params], protocol: Protocol) -> float:
    """Roughly how long these trials take on the local cores."""
    splits = protocol.repeats * protocol.rows_per_trial
    seconds = sum(trial_seconds(graph, trial, splits) for trial in trials)
    return seconds / max(1, min(cores(), len(trials)))
