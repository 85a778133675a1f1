"""The visitor's runs, and any two of them side by side."""

from functools import partial
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.protocol import method_scores
from deepwalk_viz.evaluation.scoring import METRICS, can_score, usual_fraction
from deepwalk_viz.evaluation.verdict import compare_runs
from deepwalk_viz.params import PARAMETERS
from deepwalk_viz.ui import shell, state
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.widgets import download, mirror, show_table, show_verdict

SPLITS = 3

_scores: WeakKeyDictionary[Embedding, pd.DataFrame] = WeakKeyDictionary()


def show() -> None:
    runs = state.run_history()
    if len(runs) < 2:
        st.info("Your runs are listed here. Train two, and compare them side by side.")
        st.page_link(
            shell.page("playground"), label="Go to the Playground", icon=":material/play_circle:"
        )
    if not runs or not job_result(("history", *runs), lambda _: list(map(_score, runs)), "Scoring"):
        return
    if len(runs) >= 2:
        _side_by_side(runs)
    table = pd.DataFrame({"Run": str(n), **_facts(run)} for n, run in enumerate(runs, 1))
    show_table(table)
    download("This table", table, "history")
    st.caption(f"F1 is the mean of {SPLITS} splits, the same for every run on a graph.")


def _side_by_side(runs: list[Embedding]) -> None:
    names = {
        f"{number}. {run.graph.title}: {run.params}, seed {run.params.seed}": run
        for number, run in enumerate(runs, 1)
    }
    headline, pair = st.container(), []
    for column, label, back in zip(st.columns(2), ("First run", "Second run"), (2, 1), strict=True):
        chosen = state.workspace().choice(label)
        chosen = chosen if chosen in names else list(names)[-back]
        binding = mirror(label, chosen, partial(state.workspace().choose, label), list(names))
        column.selectbox(label, names, list(names).index(chosen), **binding)
        pair.append(run := names[chosen])
        with column.container(horizontal=True, border=True):
            for fact in (*METRICS.values(), "Time"):
                st.metric(fact, _facts(run)[fact])
    first, second = pair
    if first in _scores and second in _scores:
        with headline:
            show_verdict(compare_runs(first, second, *(_scores[run].micro_f1 for run in pair)))


def _score(run: Embedding) -> None:
    if run not in _scores and can_score(run.graph.labels):
        fractions = [usual_fraction(run.graph.labels)]
        rows = method_scores(
            "deepwalk", run.graph, run.params, fractions, SPLITS, vectors=run.vectors
        )
        _scores[run] = pd.DataFrame(rows)


def _facts(run: Embedding) -> dict[str, str]:
    params, f1 = run.params, _scores.get(run)
    return {
        "Graph": run.graph.title,
        **{p.symbol: str(getattr(params, name)) for name, p in PARAMETERS.items()},
        "Seed": str(params.seed),
        "Method": params.method + ", by gensim" * (params.engine == "gensim"),
        "Trained": f"{run.progress:.0%}",
        "Time": f"{run.seconds:,.2f} s",
        **{title: "–" if f1 is None else f"{f1[m].mean():.1%}" for m, title in METRICS.items()},
    }
