"""Rerun a table of the DeepWalk paper, and set our figures beside the published ones."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop, Stopped, raise_if, thread_map
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.methods import (
    METHODS,
    Scorer,
    check_method_fits,
    make_features,
    make_scorer,
)
from deepwalk_viz.evaluation.protocol import MAX_REPEATS, METRICS, Row, as_list, percent
from deepwalk_viz.evaluation.scoring import F1, make_split, require_labels, top_k_f1
from deepwalk_viz.files import Checkpoints, cache_folder
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.read import read_graph
from deepwalk_viz.io.samples import load_sample
from deepwalk_viz.model.cost import choose_workers
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params, one_of, whole_number
from deepwalk_viz.progress import progress_bar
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
        raise InputError(f"{dataset} does not come with the package. Give its .mat file (file=).")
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
    """Columns metric, method, fraction, and in percent: published, ours, std and difference.

    `dataset` is blogcatalog, flickr or youtube; the last two need their .mat `file`. After an
    interruption the same call resumes from `folder`, by default in the user's cache. The table's
    `attrs["run"]` says how it was made.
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

    def vectors(name: str) -> np.ndarray:
        if name != "deepwalk":
            return make_features(name, graph, params, should_stop)
        if (run := fit(graph, params, should_stop)).progress < 1:
            raise Stopped
        return run.vectors

    def prepare(name: str) -> Scorer:
        return make_scorer(
            name, graph, lambda: saved.get_or_make(key(name), partial(vectors, name))
        )

    def score(name: str, scorer: Scorer, job: tuple[float, int]) -> Row:
        def measure() -> F1:
            raise_if(should_stop)
            split = make_split(labels, *job, params.seed)
            return top_k_f1(scorer(split), labels, split)

        f1 = dict(zip(METRICS, saved.get_or_make(key(name, job), measure), strict=True))
        return {"method": name, "fraction": job[0], "repeat": job[1], **f1}

    with suppress(Stopped):
        for name in methods:
            yield from thread_map(partial(score, name, prepare(name)), splits)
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
