"""DeepWalk and its baselines on the same splits, by the paper's protocol."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any

import pandas as pd

from deepwalk_viz.cores import ShouldStop, Stopped, raise_if, thread_map
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.methods import (
    BASELINES,
    METHODS,
    check_method_fits,
    make_features,
    make_scorer,
)
from deepwalk_viz.evaluation.scoring import (
    check_fraction,
    guess,
    make_split,
    require_labels,
    tally,
)
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import RANGES, Params, one_of, whole_number
from deepwalk_viz.progress import progress_bar

Row = dict[str, Any]

PAPER_FRACTIONS = tuple(percent / 100 for percent in range(10, 100, 10))
METRICS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
MAX_REPEATS, MAX_VALUES = 1_000, 10_000


def evaluate(
    embedding: Embedding,
    fractions: Iterable[float] | float = (0.1,),
    repeats: int = 10,
    baselines: Iterable[str] | str | None = ("majority", "wvrn"),
    seed: int = 0,
    *,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Learn from a share of the labelled nodes, and score on the rest.

    Returns the columns method, fraction, repeat, micro_f1 and macro_f1 (0 to 1). These follow the
    paper: each test node gets as many classes as it truly has. Multi-label data also gets
    micro_f1_thresholded and macro_f1_thresholded, for which that number is not given away.

    `baselines` are any of majority, wvrn, spectral, modularity, edge_cluster and netmf.

    >>> import deepwalk_viz as dw
    >>> scores = dw.evaluate(dw.embed(dw.load_sample("karate")), fractions=[0.5], repeats=3)
    >>> scores.method.unique().tolist(), scores.shape
    (['deepwalk', 'majority', 'wvrn'], (9, 5))
    """
    check_embedding(embedding)
    if embedding.graph.labels is None:
        raise InputError(
            "F1 needs labels and this graph has none. Read it with labels=, or judge the settings "
            "by link prediction with evaluate_links(graph)."
        )
    fractions, baselines = check_fractions(fractions), as_list(baselines)
    repeats = whole_number("repeats", repeats, 1, MAX_REPEATS)
    seed = whole_number("seed", seed, *RANGES["seed"])
    splits = len(fractions) * repeats
    for name in baselines:
        one_of("A baseline", name, BASELINES)
        check_method_fits(name, embedding.graph, embedding.params, splits)

    methods = ["deepwalk", *baselines]
    rows = (
        row
        for name in methods
        for row in method_scores(
            name, embedding.graph, embedding.params, fractions, repeats, seed, run=embedding
        )
    )
    return pd.DataFrame(list(progress_bar(rows, "Scoring", len(methods) * splits, progress)))


def method_scores(
    name: str,
    graph: Graph,
    params: Params,
    fractions: Sequence[float],
    repeats: int,
    seed: int = 0,
    *,
    run: Embedding | None = None,
    should_stop: ShouldStop = None,
) -> Iterator[Row]:
    """One method's rows of `evaluate`, as they arrive. Only "deepwalk" needs a `run`."""
    labels = require_labels(graph.labels)

    def score(job: tuple[float, int]) -> Row:
        raise_if(should_stop)
        split = make_split(labels, *job, seed)
        guesses, truth = guess(scorer(split), labels, split.test), labels.matrix[split.test]
        row: Row = {"method": name, "fraction": job[0], "repeat": job[1]}
        row.update(zip(METRICS, tally(guesses.top_k, truth).f1, strict=True))
        if labels.multi_label:
            micro, macro = tally(guesses.thresholded, truth).f1
            row.update(micro_f1_thresholded=micro, macro_f1_thresholded=macro)
        return row

    def vectors() -> Any:
        if run and name == "deepwalk":
            return run.vectors
        return make_features(name, graph, params, should_stop)

    with suppress(Stopped):
        scorer = make_scorer(name, graph, vectors)
        yield from thread_map(score, product(fractions, range(repeats)))


def paper_table(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Mean ± standard deviation in percent, laid out as in the paper: methods by shares."""

    def cell(f1: pd.Series) -> str:
        return f"{100 * f1.mean():.1f}" + f" ± {100 * f1.std():.1f}" * (len(f1) > 1)

    table = scores.pivot_table(metric, "method", "fraction", cell, "", sort=False)
    return table.sort_index(axis=1).rename(index=lambda name: METHODS[name].title, columns=percent)


def percent(fraction: float) -> str:
    return f"{100 * fraction:g}%"


def as_list(values: Any) -> list:
    """One value or several, without repeats."""
    if values is None:
        return []
    values = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    if len(values := list(islice(values, MAX_VALUES + 1))) > MAX_VALUES:
        raise InputError(f"A list of values may be up to {MAX_VALUES:,} long. Give fewer.")
    return list({str(value): value for value in values}.values())


def check_fractions(fractions: Any) -> tuple[float, ...]:
    if not (checked := tuple(map(check_fraction, as_list(fractions)))):
        raise InputError("Give at least one labelled share, such as fractions=[0.1].")
    return checked
