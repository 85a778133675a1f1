"""The parts of the Evaluate page that have controls and jobs of their own."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import streamlit as st

from deepwalk_viz.analysis import reproduction
from deepwalk_viz.analysis.audit import audit, can_audit
from deepwalk_viz.analysis.baselines import VOTERS
from deepwalk_viz.analysis.breakdown import fair_fraction
from deepwalk_viz.analysis.evaluation import METRICS, PAPER_FRACTIONS, Row, percent
from deepwalk_viz.analysis.links import link_scores, link_verdict
from deepwalk_viz.analysis.methods import METHODS, check_method_fits, method_cost
from deepwalk_viz.errors import InputError
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.run import Run
from deepwalk_viz.ui import jobs, state
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.evaluating import (
    UNASKED_SECONDS,
    counted,
    download,
    keep_going,
    latest_job,
    result_of,
    scoring_job,
    show_table,
    show_verdict,
)
from deepwalk_viz.ui.job_queue import Task
from deepwalk_viz.ui.text import plain
from deepwalk_viz.views.score_figures import link_bars
from deepwalk_viz.views.wording import duration, memory

SHARES = {"10–90%": PAPER_FRACTIONS, "1–10%": tuple(n / 100 for n in range(1, 11))}
REPEATS = (1, 3, 10)
AUDITED_CELLS = 1_000_000  # labelled nodes x classes; scikit-learn takes a second or so for these


def second_opinion(run: Run, fraction: float) -> None:
    if run.graph.labels is None or not can_audit(run.graph.labels, AUDITED_CELLS):
        return
    both = result_of(("audit", run, fraction), lambda: audit(run, fraction), "Checking")
    if both is not None:
        theirs, ours = (f"{micro:.1%} and {macro:.1%}" for micro, macro in both.to_numpy())
        st.caption(
            f"A second opinion: on the first split at {percent(fraction)}, scikit-learn's "
            f"liblinear gives a Micro- and Macro-F1 of {theirs}, where this page has {ours}."
        )


def usual_repeats(run: Run) -> int:
    """The paper's ten, unless the graph is so large that they would take minutes."""
    each = method_cost("deepwalk", run.graph, run.params, len(PAPER_FRACTIONS)).seconds
    return max(repeats for repeats in REPEATS if repeats == 1 or repeats * each < 60)


def protocol(run: Run) -> tuple[tuple[float, ...], float, int]:
    """Folded controls: the labelled shares, the one for the verdict, and the number of splits."""

    def remembered(name: str) -> dict[str, Any]:
        return {"key": f"{name} {run.graph.digest}", "persist_state": "session"}

    with st.expander("Protocol"):
        span = st.radio("Labels known", SHARES, horizontal=True, **remembered("shares"))
        fractions = SHARES[span]
        usual = fractions.index(min(fair_fraction(run.graph), fractions[-1]))
        fraction = st.selectbox("Verdict at", fractions, usual, percent, **remembered(span))
        usual = REPEATS.index(usual_repeats(run))
        repeats = st.radio("Random splits", REPEATS, usual, horizontal=True, **remembered("splits"))
    return fractions, fraction, repeats


def chosen_scores(run: Run, fractions: tuple[float, ...], repeats: int) -> pd.DataFrame:
    """A tick box for each baseline, with its cost and progress. Returns the scores so far."""
    graph, splits, rows = run.graph, len(fractions) * repeats, []
    for name, method in METHODS.items():
        kind, cost = f"evaluate {name}", method_cost(name, graph, run.params, splits)
        try:
            if latest_job(kind) is None:
                check_method_fits(name, graph, run.params, splits)
        except InputError as error:
            st.checkbox(method.title, disabled=True, key=f"unfit {name}")
            st.caption(plain(str(error).removesuffix(" Leave it out.")))
            continue
        cheap = cost.seconds <= UNASKED_SECONDS
        usual = name in VOTERS or (cheap and name != "netmf") or latest_job(kind) is not None
        price = "" if cheap else f" :gray[about {duration(cost.seconds)}]"
        wanted = name == "deepwalk" or st.checkbox(
            method.title + ", ask the neighbours" * (name == "wvrn") + price,
            usual,
            key=f"{kind} {graph.digest}",
            help=method.help + f" Needs about {memory(cost.bytes)}." * (cost.bytes > 1e8),
            persist_state="session",
        )
        if wanted:
            key, work, needs = scoring_job(kind, name, graph, run.params, fractions, repeats, run)
            rows += keep_going(key, work, method.title, needs).results
        else:
            jobs.forget(kind)
    return pd.DataFrame(rows)


def link_prediction() -> None:
    graph, params = state.current_graph(), state.current_params()
    each = estimate(graph, params).seconds
    repeats = 5 if 5 * each <= UNASKED_SECONDS else 3 if each < 20 else 1
    key = ("links", graph, params)
    st.markdown(
        "Without labels there is no F1. Instead, a tenth of the edges are hidden before any walk "
        f"is taken, and DeepWalk ({params}) must tell them from pairs that are not joined."
    )
    if repeats * each > UNASKED_SECONDS and not jobs.find(key):
        label = f"Hide edges and train (about {duration(repeats * each)})"
        if not st.button(label, type="primary", icon=":material/play_arrow:"):
            return
    work = counted(lambda stop: link_scores(graph, params, repeats, stop), 2 * repeats)
    rows = keep_going(key, work, "Predicting links", estimate(graph, params).bytes).results
    if len(rows) >= 2:
        scores = pd.DataFrame(rows)
        show_verdict(link_verdict(scores))
        chart(link_bars(scores), key="links")
        st.caption(
            "AUC is the chance that a hidden edge outranks a pair that is not joined. Whiskers "
            f"show the standard deviation of {len(rows) // 2} draws of {rows[0]['hidden']:,} edges."
        )
        download("Scores", scores, "link-prediction")


def reproduce_paper() -> None:
    names = {"blogcatalog": "BlogCatalog", "flickr": "Flickr", "youtube": "YouTube"}
    dataset = st.segmented_control(
        "Data set",
        names,
        default="blogcatalog",
        required=True,
        key="paper table",
        persist_state="session",
        format_func=lambda name: f"{names[name]} ({reproduction.TABLES[name]})",
    )
    job = latest_job("reproduce")
    job = job if job and job.task.key[1] == dataset else None  # type: ignore[index]
    file, label = None, "Reproduce"
    if dataset != "blogcatalog":
        file = st.file_uploader(f"Your {names[dataset]} file", "mat", key=dataset)
    elif not SAMPLES[dataset].at_hand:
        label = f"Download {memory(SAMPLES[dataset].download_bytes)} and reproduce"

    def work(task: Task) -> Iterator[Row]:
        graph = reproduction.paper_graph(dataset, file, download=True)
        yield from counted(
            lambda stop: reproduction.paper_scores(dataset, graph, should_stop=stop),
            reproduction.row_count(dataset),
        )(task)

    with st.container(horizontal=True, vertical_alignment="center"):
        busy, unready = bool(job and not job.done), dataset != "blogcatalog" and file is None
        label = "Resume" if job and job.stopped else label
        if st.button(label, type="primary", icon=":material/play_arrow:", disabled=busy or unready):
            jobs.submit(("reproduce", dataset, file and file.file_id), work, again=True)
            st.rerun()
        wait = "a few minutes" if dataset == "blogcatalog" else "hours"
        st.caption(f"Reruns every method ten times at each share, which can take {wait}.")
    if job:
        jobs.show(job, "Reproducing")

    table = reproduction.beside_published(dataset, job.results if job else [])
    for metric, title in METRICS.items():
        st.subheader(f"{title} (%)", anchor=False)
        wide = reproduction.as_in_paper(table, metric)
        if table.ours.isna().all():
            wide = wide.xs("published", level=1, drop_level=False)
        figures = dict.fromkeys(
            wide, st.column_config.NumberColumn(format="%.2f", alignment="left")
        )
        show_table(wide.rename_axis(["Method", "Figure"]).reset_index(), figures)
    if table.ours.notna().any():
        download("Table", table, f"reproduced-{dataset}")
    st.caption(f"Published: {reproduction.TABLES[dataset]} of {reproduction.CITATION}.")
    st.markdown("\n- ".join(["**Departures from the paper**", *reproduction.DEPARTURES]))
