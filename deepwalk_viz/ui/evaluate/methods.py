"""The protocol and the methods to score, and their jobs."""

from typing import Any

import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.methods import (
    DEFAULT_BASELINES,
    METHODS,
    check_method_fits,
    method_cost,
)
from deepwalk_viz.evaluation.protocol import (
    PAPER_FRACTIONS,
    audit,
    can_audit,
    method_scores,
    percent,
)
from deepwalk_viz.evaluation.scoring import usual_fraction
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.jobs import Work
from deepwalk_viz.params import Params
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.jobs import UNASKED_SECONDS, counted, job_result, latest_job
from deepwalk_viz.ui.text import plain
from deepwalk_viz.views.wording import duration, memory

SHARES = {"10–90%": PAPER_FRACTIONS, "1–10%": tuple(n / 100 for n in range(1, 11))}
REPEATS = (1, 3, 10)
AUDITED_CELLS = 1_000_000  # labelled nodes x classes; scikit-learn takes a second or so for these


def second_opinion(run: Embedding, fraction: float) -> None:
    if run.graph.labels is None or not can_audit(run.graph.labels, AUDITED_CELLS):
        return
    both = job_result(("audit", run, fraction), lambda _: audit(run, fraction), "Checking")
    if both is not None:
        theirs, ours = (f"{micro:.1%} and {macro:.1%}" for micro, macro in both.to_numpy())
        st.caption(
            f"A second opinion: on the first split at {percent(fraction)}, scikit-learn's "
            f"liblinear gives a Micro- and Macro-F1 of {theirs}, where this page has {ours}."
        )


def usual_repeats(run: Embedding) -> int:
    """The paper's ten, unless the graph is so large that they would take minutes."""
    each = method_cost("deepwalk", run.graph, run.params, len(PAPER_FRACTIONS)).seconds
    return max(repeats for repeats in REPEATS if repeats == 1 or repeats * each < 60)


def protocol(run: Embedding) -> tuple[tuple[float, ...], float, int]:
    """Folded controls: the labelled shares, the one for the verdict, and the number of splits."""

    def remembered(name: str) -> dict[str, Any]:
        return {"key": f"{name} {run.graph.digest}", "persist_state": "session"}

    with st.expander("Protocol"):
        span = st.radio("Labels known", SHARES, horizontal=True, **remembered("shares"))
        fractions = SHARES[span]
        usual = fractions.index(min(usual_fraction(run.graph.labels), fractions[-1]))
        fraction = st.selectbox("Verdict at", fractions, usual, percent, **remembered(span))
        usual = REPEATS.index(usual_repeats(run))
        repeats = st.radio("Random splits", REPEATS, usual, horizontal=True, **remembered("splits"))
    return fractions, fraction, repeats


def chosen_jobs(run: Embedding, fractions: tuple[float, ...], repeats: int) -> dict[str, Any]:
    """A tick box for each baseline, with its cost. Returns what `keep_going` is to run."""
    graph, splits, works = run.graph, len(fractions) * repeats, {}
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
        usual = (
            name in DEFAULT_BASELINES or (cheap and name != "netmf") or latest_job(kind) is not None
        )
        price = "" if cheap else f" :gray[about {duration(cost.seconds)}]"
        wanted = name == "deepwalk" or st.checkbox(
            method.title + ", ask the neighbours" * (name == "wvrn") + price,
            usual,
            key=f"{kind} {graph.digest}",
            help=method.help + f" Needs about {memory(cost.bytes)}." * (cost.bytes > 1e8),
            persist_state="session",
        )
        if wanted:
            works[f"Scoring {method.title}"] = scoring_job(
                kind, name, graph, run.params, fractions, repeats, run
            )
        else:
            jobs.forget(kind)
    return works


def scoring_job(
    kind: str,
    name: str,
    graph: Graph,
    params: Params,
    fractions: tuple[float, ...],
    repeats: int,
    run: Embedding | None = None,
) -> tuple[jobs.Key, Work, int]:
    """The key, work and memory to score one method. A baseline's job outlasts a new run."""
    depends_on = {"deepwalk": run, "netmf": (params.window, params.dimensions)}.get(name)
    splits = len(fractions) * repeats
    vectors = run.vectors if run and name == "deepwalk" else None
    work = counted(
        lambda stop: method_scores(
            name, graph, params, fractions, repeats, vectors=vectors, should_stop=stop
        ),
        splits,
    )
    memory = method_cost(name, graph, params, splits).bytes
    return (kind, graph, depends_on, fractions, repeats), work, memory
