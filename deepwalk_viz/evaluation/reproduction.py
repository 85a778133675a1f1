"""Rerun a table of the DeepWalk paper, and set our figures beside the published ones."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import product
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop, Stopped
from deepwalk_viz.display import progress_bar
from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.evaluation.methods import METHODS, check_method_fits, make_scorer
from deepwalk_viz.evaluation.protocol import MAX_REPEATS, as_list, percent
from deepwalk_viz.evaluation.scoring import METRICS, Row, require_labels, score_splits
from deepwalk_viz.files import Checkpoints, cache_folder
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.read import read_graph
from deepwalk_viz.io.samples import load_sample
from deepwalk_viz.model.cost import choose_workers
from deepwalk_viz.params import Params, one_of, whole_number
from deepwalk_viz.report import count

CITATION = (
    'Perozzi, Al-Rfou and Skiena, "DeepWalk: Online Learning of Social Representations", KDD 2014'
)
TABLES = {"blogcatalog": "Table 2", "flickr": "Table 3", "youtube": "Table 4"}
SIZES = {"blogcatalog": (10_312, 39), "flickr": (80_513, 195), "youtube": (1_138_499, 47)}
DEPARTURES = (
    "DeepWalk runs on this project's trainer, once, at the paper's settings; the splits are ours.",
    "The classifier minimises liblinear's objective with a solver of our own.",
    "Every baseline is rerun here, on the same splits as DeepWalk.",
    "SpectralClustering, Modularity and EdgeCluster have rows of unit length and C=10.",
    "EdgeCluster has 1,000 clusters. With 500, its Macro-F1 falls short of the published one.",
    "wvRN runs for 50 rounds.",
)
PAPER, REPEATS = Params(), 10


def published(dataset: str) -> pd.DataFrame:
    """The paper's figures: method, metric, published (in percent) and fraction."""
    one_of("The data set", dataset, TABLES)
    table = pd.read_csv(Path(__file__).with_name("published_f1.csv"), comment="#")
    table = table[table.pop("dataset") == dataset]
    return table.assign(fraction=table.pop("percent_labelled") / 100).reset_index(drop=True)


def paper_graph(dataset: str, file: object = None, download: bool = False) -> Graph:
    one_of("The data set", dataset, TABLES)
    if file is None and dataset != "blogcatalog":
        raise InputError(
            f"{dataset} does not come with the package. Give its .mat file.", Hint("file")
        )
    graph = load_sample(dataset, download=download) if file is None else read_graph(file)
    if graph.labels is None:
        raise InputError('That file has no labels. It needs the variables "network" and "group".')
    return graph


def reproduce(
    dataset: str,
    file: object = None,
    *,
    repeats: int = REPEATS,
    methods: list[str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    download: bool = False,
    folder: str | Path | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Rerun one of the paper's tables, beside the published figures.

    Parameters
    ----------
    dataset : {"blogcatalog", "flickr", "youtube"}
        The paper's Table 2, 3 or 4.
    file : path, optional
        The data set's .mat file, which flickr and youtube need.
    repeats : int
        How many random splits to make at each labelled share.
    methods : list of str, optional
        By default, all that the table has.
    seed : int
        Of the walks and of the splits.
    workers : int, optional
        As in `embed`.
    download : bool
        Whether to fetch BlogCatalog if it is not on this computer.
    folder : path, optional
        After an interruption the same call resumes from here; by default, the user's cache.
    progress : bool, optional
        Whether to show a bar. By default a long call does, in a terminal or a notebook.

    Returns
    -------
    DataFrame
        metric, method, fraction, and in percent: published, ours, std and difference.
        `attrs["run"]` says how it was made.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> dw.reproduce("flickr")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    deepwalk_viz.errors.InputError: flickr does not come with the package...
    >>> table = dw.reproduce("blogcatalog", download=True)  # doctest: +SKIP
    """
    graph = paper_graph(dataset, file, download)
    repeats = whole_number("repeats", repeats, 1, MAX_REPEATS)
    params = Params(seed=seed, workers=workers)
    if doubt := mismatch(dataset, graph):
        warnings.warn(doubt, stacklevel=2)
    rows = paper_scores(dataset, graph, repeats, methods, folder, params=params)
    total, style = row_count(dataset, repeats, methods), "{l_bar}{bar}| {n}/{total}, {elapsed}"
    scores = list(progress_bar(rows, TABLES[dataset], total, progress, bar_format=style))
    table = beside_published(dataset, scores).dropna(subset="ours", ignore_index=True)
    table.attrs["run"] = (
        f"Ours: deepwalk-viz {version('deepwalk-viz')} on {graph.report.source}, {params}, seed "
        f"{seed}, {count(choose_workers(graph, params), 'worker')}, {count(repeats, 'split')}. "
        f"{doubt}"
    ).strip()
    return table


def mismatch(dataset: str, graph: Graph) -> str:
    """A warning if the graph is plainly not the paper's; otherwise nothing."""
    size = len(graph), len(require_labels(graph.labels).classes)
    if size == SIZES[dataset]:
        return ""
    return (
        "This is not the paper's graph, so the published figures do not apply: it has {:,} nodes "
        "and {:,} classes, and the paper's has {:,} and {:,}.".format(*size, *SIZES[dataset])
    )


def paper_scores(
    dataset: str,
    graph: Graph,
    repeats: int = REPEATS,
    methods: list[str] | None = None,
    folder: str | Path | None = None,
    should_stop: ShouldStop = None,
    params: Params = PAPER,
) -> Iterator[Row]:
    """Rows like those of `evaluate`, as they arrive."""
    labels, methods = require_labels(graph.labels), _methods(dataset, methods)
    splits = list(product(_fractions(dataset), range(repeats)))
    saved = Checkpoints(folder or cache_folder() / "reproduce")
    for name in methods:
        check_method_fits(name, graph, params, len(splits))

    def key(*parts: object) -> tuple:
        return (graph.digest, params, *parts)

    with suppress(Stopped):
        for name in methods:
            features = None
            if make := METHODS[name].features:
                features = saved.get_or_make(key(name), partial(make, graph, params, should_stop))
            known = {job: saved.get(key(name, job)) for job in splits}
            missing = [job for job, f1 in known.items() if f1 is None]
            scorer = make_scorer(name, graph, params, features)
            fresh = score_splits(scorer, labels, missing, params.seed, should_stop=should_stop)
            for job, f1 in known.items():
                if f1 is None:
                    saved.put(key(name, job), f1 := np.array(itemgetter(*METRICS)(next(fresh))))
                scores = dict(zip(METRICS, f1, strict=True))
                yield {"method": name, "fraction": job[0], "repeat": job[1], **scores}
        for name in methods:  # finished, so the next call measures afresh
            for done in (key(name), *(key(name, job) for job in splits)):
                saved.discard(done)


def beside_published(dataset: str, scores: list[Row]) -> pd.DataFrame:
    """Every published figure, with our mean and the difference where `scores` has reached it."""
    keys = ["metric", "method", "fraction"]
    table = published(dataset)[[*keys, "published"]].assign(ours=np.nan, std=np.nan)
    if scores:
        ours = pd.DataFrame(scores).melt(keys[1:], list(METRICS), "metric", "ours")
        ours = 100 * ours.groupby(keys).ours.agg(ours="mean", std="std")
        table = table[[*keys, "published"]].join(ours, on=keys)
    return table.assign(difference=table.ours - table.published)


def as_in_paper(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One metric of `reproduce`'s table: four rows a method, and a column a labelled share."""
    rows = table[table.metric == metric]
    wide = {
        METHODS[name].title: part.set_index("fraction")[
            ["published", "ours", "std", "difference"]
        ].T
        for name, part in rows.groupby("method", sort=False)
    }
    return pd.concat(wide).rename(columns=percent).rename_axis(columns=None)


def report(dataset: str, table: pd.DataFrame) -> str:
    """`reproduce`'s table as text, with its source and our departures from the paper."""
    parts = [f"{TABLES[dataset]} of {CITATION}", table.attrs["run"]]
    for metric, title in METRICS.items():
        figures = as_in_paper(table, metric).to_string(float_format="%.2f", na_rep="")
        parts.append(f"{title} (%)\n{figures}")
    return "\n\n".join([*parts, "\n- ".join(["Departures from the paper:", *DEPARTURES])])


def row_count(dataset: str, repeats: int = REPEATS, methods: list[str] | None = None) -> int:
    """How many rows `paper_scores` gives."""
    return len(_methods(dataset, methods)) * len(_fractions(dataset)) * repeats


def _methods(dataset: str, wanted: list[str] | None = None) -> list[str]:
    offered = [name for name in METHODS if name in set(published(dataset).method)]
    for name in as_list(wanted):
        one_of(f"A method of {TABLES[dataset]}", name, offered)
    return as_list(wanted) or offered


def _fractions(dataset: str) -> list[float]:
    return published(dataset).fraction.unique().tolist()
