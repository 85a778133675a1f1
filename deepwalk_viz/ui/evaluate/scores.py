"""The Scores tab: the protocol, the methods and features to score, and what came of them."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st
from cachetools import cached

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.display import duration, memory, plain
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.breakdown import label_notes
from deepwalk_viz.evaluation.features import make_features, read_features, without_class
from deepwalk_viz.evaluation.methods import (
    BASELINES,
    DEFAULT_BASELINES,
    JOINED,
    METHODS,
    method_cost,
    why_unfit,
)
from deepwalk_viz.evaluation.predictions import to_predict
from deepwalk_viz.evaluation.protocol import (
    PAPER_FRACTIONS,
    audit,
    can_audit,
    method_scores,
    paper_table,
    percent,
)
from deepwalk_viz.evaluation.scoring import METRICS, Row, usual_fraction
from deepwalk_viz.evaluation.verdict import verdict
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.jobs import Work
from deepwalk_viz.live.source import structure
from deepwalk_viz.params import Params
from deepwalk_viz.report import count
from deepwalk_viz.ui import jobs, state
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.jobs import UNASKED_SECONDS, counted, job_result, keep_going, latest_job
from deepwalk_viz.ui.widgets import download, drop_zone, press, remembered, show_table, show_verdict
from deepwalk_viz.views.score_figures import score_curves

SHARES = {"10–90%": PAPER_FRACTIONS, "1–10%": tuple(n / 100 for n in range(1, 11))}
REPEATS = (1, 3, 10)
RULES = {
    "": "Each node gets as many classes as it truly has, as in the paper. A user cannot know that.",
    "_thresholded": "Thresholded: each node gets its best class and any other over 0.5.",
}
AUDITED_CELLS = 1_000_000  # labelled nodes x classes; scikit-learn takes a second or so for these
MAX_FILES = 3

_attributes = cached(WeakKeyDictionary[Graph, pd.DataFrame](), lambda graph: graph)(without_class)

Scoring = tuple[jobs.Key, Work, int]  # a job's key, work and memory


class Splits(NamedTuple):
    fractions: tuple[float, ...]
    repeats: int

    @property
    def total(self) -> int:
        return len(self.fractions) * self.repeats


def show(embedding: Embedding) -> None:
    graph = embedding.graph
    headline, status = st.container(), st.container()
    main, side = st.columns([7, 2], gap="medium")
    with side:
        st.markdown("**Compare with**")
        choices, uploads = st.container(gap="xsmall"), st.container()
        splits, fraction = _protocol(embedding)
    with choices:
        works = _methods(embedding, splits)
    with uploads:
        features = _features(embedding, splits)
    with status:
        slow = method_cost("deepwalk", graph, embedding.params, splits.total).seconds > 10
        rows = keep_going(works | features, keep=slow)
        scores = pd.DataFrame(row for row in rows if "note" not in row)
        every = [job for key, *_ in (works | features).values() if (job := jobs.find(key))]
        busy, planned = not all(job.done for job in every), len(works) + 2 * len(features)
        if not busy and any(job.stopped for job in every):
            st.caption(f"Stopped after {len(scores):,} of {planned * splits.total:,} scores.")
    if scores.empty:
        return

    # A verdict and a chart wait for all the splits of a point.
    sizes = scores.groupby(["method", "fraction"]).repeat.transform("size")
    complete = scores[sizes == splits.repeats]
    ready = set(complete[complete.fraction == fraction].method)
    awaited = [name for name in DEFAULT_BASELINES if f"Scoring {METHODS[name].title}" in works]
    if "deepwalk" in ready and ready & {*BASELINES} and (ready.issuperset(awaited) or not busy):
        with headline:
            show_verdict(verdict(complete, graph, fraction))
            if to_predict(graph).any():
                st.caption(
                    "This test hides most of your labels on purpose. The Predictions tab learns "
                    "from them all, and says how far to trust its guesses."
                )
    with main:
        if len(shown := complete if busy else scores):
            _results(shown, complete, splits.repeats)
        notes = [row["note"] for row in rows if "note" in row] + label_notes(graph, fraction)
        st.caption(plain(" ".join(notes)))
        if not busy:
            _second_opinion(embedding, fraction)


def _results(scores: pd.DataFrame, complete: pd.DataFrame, repeats: int) -> None:
    rules, tables = [rule for rule in RULES if f"micro_f1{rule}" in scores], {}
    for rule in rules:
        if len(rules) > 1:
            st.caption(RULES[rule])
        with st.grid(2, min_column_width=300):
            for metric, title in METRICS.items():
                if len(complete):
                    chart(score_curves(complete, metric + rule), key=metric + rule, height=400)
                name = f"{title}{rule.replace('_', ', ')} (%)"
                tables[name] = paper_table(scores, metric + rule, repeats)
    table = pd.concat(tables, names=["Score", "Method"]).reset_index()
    show_whole(table, "scores")
    if len(complete) < len(scores):
        st.caption(
            f"A cell is the mean of {repeats} random splits, unless it says how many it has."
        )
    elif repeats > 1:
        st.caption(f"Means of {repeats} random splits; bands and ± show one standard deviation.")


def show_whole(table: pd.DataFrame, name: str, columns: dict[str, Any] | None = None) -> None:
    """A table whose text is never clipped, and a download of that same table."""
    widths = {
        column: {"width": 14 + round(6.5 * min(cells.str.len().max(), 40))}
        for column, cells in table.select_dtypes("str").items()
        if len(cells)
    }
    show_table(table, widths | (columns or {}))
    download("This table", table, name)


def _second_opinion(embedding: Embedding, fraction: float) -> None:
    if embedding.graph.labels is None or not can_audit(embedding.graph.labels, AUDITED_CELLS):
        return
    both = job_result(
        ("audit", embedding, fraction), lambda _: audit(embedding, fraction), "Checking"
    )
    if both is not None:
        theirs, ours = (f"{micro:.1%} and {macro:.1%}" for micro, macro in both.to_numpy())
        st.caption(
            f"A second opinion: on the first split at {percent(fraction)}, scikit-learn's "
            f"liblinear gives a Micro- and Macro-F1 of {theirs}, where this page has {ours}."
        )


def usual_repeats(embedding: Embedding) -> int:
    """The paper's ten, unless the graph is so large that they would take minutes."""
    each = method_cost("deepwalk", embedding.graph, embedding.params, len(PAPER_FRACTIONS)).seconds
    return max(repeats for repeats in REPEATS if repeats == 1 or repeats * each < 60)


def _protocol(embedding: Embedding) -> tuple[Splits, float]:
    """Folded controls: the splits, and the labelled share for the verdict."""
    graph = embedding.graph
    with st.expander("Protocol"):
        span, binding = remembered(f"shares {graph.digest}", "10–90%")
        st.radio("Labels known", SHARES, list(SHARES).index(span), horizontal=True, **binding)
        shares = SHARES[span]
        usual = min(usual_fraction(graph.labels), shares[-1])
        fraction, binding = remembered(f"verdict at {span} {graph.digest}", usual)
        st.selectbox("Verdict at", shares, shares.index(fraction), percent, **binding)
        repeats, binding = remembered(f"splits {graph.digest}", usual_repeats(embedding))
        st.radio("Random splits", REPEATS, REPEATS.index(repeats), horizontal=True, **binding)
    # The usual share is scored first, so that the verdict comes soon.
    return Splits(tuple(sorted(shares, key=lambda share: share != usual)), repeats), fraction


def _methods(embedding: Embedding, splits: Splits) -> dict[str, Scoring]:
    """A tick box for each baseline, with its cost. Returns the jobs of those that are ticked."""
    graph, params = embedding.graph, embedding.params
    works = {
        "Scoring DeepWalk": scoring_job("evaluate", "deepwalk", graph, params, splits, embedding)
    }
    for name in BASELINES:
        method, kind = METHODS[name], f"evaluate {name}"
        if latest_job(kind) is None and (reason := why_unfit(name, graph, params, splits.total)):
            st.checkbox(method.title, disabled=True, key=f"unfit {name}")
            st.caption(plain(reason))
            continue
        cost = method_cost(name, graph, params, splits.total)
        cheap = cost.seconds <= UNASKED_SECONDS
        usual = name in DEFAULT_BASELINES or (cheap and name != "netmf")
        wanted, binding = remembered(f"{kind} {graph.digest}", usual)
        price = "" if cheap else f" (about {duration(cost.seconds)})"
        st.checkbox(
            method.title + ", ask the neighbours" * (name == "wvrn") + price,
            wanted,
            help=method.help + f" Needs about {memory(cost.bytes)}." * (cost.bytes > 1e8),
            **binding,
        )
        if wanted:
            works[f"Scoring {method.title}"] = scoring_job(kind, name, graph, params, splits)
        else:
            jobs.forget(kind)
    return works


def scoring_job(
    kind: str,
    name: str,
    graph: Graph,
    params: Params,
    splits: Splits,
    embedding: Embedding | None = None,
) -> Scoring:
    """The job that scores one method. A baseline's job outlasts a new embedding."""
    depends_on = (params.window, params.dimensions) if name == "netmf" else embedding
    rows = partial(
        method_scores,
        name,
        graph,
        params,
        *splits,
        vectors=embedding.vectors if embedding else None,
    )
    work = counted(lambda stop: rows(should_stop=stop), splits.total)
    size = method_cost(name, graph, params, splits.total).bytes
    return (kind, graph, depends_on, splits), work, size


def _features(embedding: Embedding, splits: Splits) -> dict[str, Scoring]:
    """The node attributes and the user's files of vectors. Returns the jobs that score them."""
    here, graph, works = state.workspace(), embedding.graph, dict[str, Scoring]()

    def score(kind: str, name: str, source: object, load: Callable[[], pd.DataFrame]) -> None:
        while name in METHODS or name.startswith(JOINED) or f"Scoring {plain(name)}" in works:
            name = f"my {name}"
        work = counted(partial(_feature_rows, embedding, splits, name, load), 2 * splits.total)
        works[f"Scoring {plain(name)}"] = (kind, embedding, name, source, splits), work, 0

    if graph.attributes is not None and (attributes := _attributes(graph)).size:
        wanted, binding = remembered(f"evaluate attributes {graph.digest}", False)
        names = plain(", ".join(map(str, attributes.columns[:8])))
        hint = f"Scored alone, and joined to the vectors: {names}"
        st.checkbox("Node attributes", wanted, help=hint, **binding)
        if wanted:
            content = int(pd.util.hash_pandas_object(attributes).sum())
            score("attributes", "Attributes", content, lambda: attributes)
        else:
            jobs.forget("attributes")

    slots = [f"features {place} {structure(graph)}" for place in range(MAX_FILES)]
    for slot in slots:
        if not (entry := here.choice(slot)):
            jobs.forget(slot)
            continue
        remove = press(f"remove {slot}", partial(_detach, slot, entry), entry)
        st.button(plain(entry[0]), icon=":material/close:", help="Remove this file", **remove)
        score(slot, PurePath(entry[0]).stem, tuple(entry), partial(_read, here.saved.file, entry))

    def attach(file: Any) -> None:
        held = [here.choice(slot) for slot in slots]
        alike = (
            slot for slot, entry in zip(slots, held, strict=True) if entry and entry[0] == file.name
        )
        free = slots[held.index(None)] if None in held else slots[-1]
        here.attach(next(alike, free), file)

    with st.expander("Other vectors"):
        drop_zone("word2vec text, or a table with ids first", "features", attach, structure(graph))
        st.caption(f"Up to {count(MAX_FILES, 'file')}, each scored alone and joined to ours.")
    return works


def _detach(slot: str, entry: list[str]) -> None:
    if (here := state.workspace()).choice(slot) == entry:
        here.attach(slot, None)


def _read(stored: Callable[[list[str]], Any], entry: list[str]) -> pd.DataFrame:
    return read_features(stored(entry).data)


def _feature_rows(
    embedding: Embedding,
    splits: Splits,
    name: str,
    load: Callable[[], pd.DataFrame],
    should_stop: ShouldStop,
) -> Iterator[Row]:
    graph = embedding.graph
    try:
        features = make_features(load(), graph)
    except InputError as error:
        raise InputError(f"{name}: {error.message}") from error
    yield from ({"note": f"{name}: {note}"} for note in features.notes)
    for method, vectors in features.methods(name, embedding.vectors).items():
        yield from method_scores(
            method, graph, embedding.params, *splits, vectors=vectors, should_stop=should_stop
        )
