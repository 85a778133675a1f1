"""The tab that reruns the paper's tables."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import streamlit as st

from deepwalk_viz.display import memory, plain
from deepwalk_viz.evaluation import reproduction
from deepwalk_viz.evaluation.scoring import METRICS, Row
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.ui import jobs, state
from deepwalk_viz.ui.evaluate.scores import show_whole
from deepwalk_viz.ui.widgets import drop_zone, press, remembered

NAMES = {"blogcatalog": "BlogCatalog", "flickr": "Flickr", "youtube": "YouTube"}


def show() -> None:
    here = state.workspace()
    dataset, binding = remembered("paper table", "blogcatalog")
    st.segmented_control(
        "Data set",
        NAMES,
        default=dataset,
        required=True,
        format_func=lambda name: f"{NAMES[name]} ({reproduction.TABLES[name]})",
        **binding,
    )
    slot, label, total = f"paper file {dataset}", "Reproduce", reproduction.row_count(dataset)
    entry = here.choice(slot)
    if dataset != "blogcatalog":
        title = f"Your {NAMES[dataset]} file" + (f": {plain(entry[0])}" if entry else "")
        drop_zone(title, slot, partial(here.attach, slot), type="mat")
    elif not SAMPLES[dataset].at_hand:
        label = f"Download {memory(SAMPLES[dataset].download_bytes)} and reproduce"

    def work(task: Task) -> Iterator[Row | str]:
        file = here.saved.file(entry)
        graph = reproduction.paper_graph(dataset, file and file.open(), download=True)
        yield reproduction.mismatch(dataset, graph)
        rows = partial(reproduction.paper_scores, dataset, graph)
        yield from jobs.counted(lambda stop: rows(should_stop=stop), total)(task)

    key = ("reproduce", dataset, entry and entry[1])
    job = jobs.find(key, keep=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Resume" if job and job.stopped else label,
            type="primary",
            icon=":material/play_arrow:",
            disabled=bool(job and not job.done) or (dataset != "blogcatalog" and not entry),
            **press("reproduce", lambda: here.runs.submit(key, work, again=True, keep=True), key),
        )
        wait = "a few minutes" if dataset == "blogcatalog" else "hours"
        st.caption(f"Reruns every method ten times at each share, which can take {wait}.")
    if job:
        jobs.show(job, "Reproducing")

    doubt, *scores = (job and job.results) or [""]
    if doubt:
        st.warning(doubt)
    if job and job.done and job.stopped:
        st.caption(f"Stopped after {len(scores):,} of {total:,} scores.")
    # Splits arrive share by share, so only the last cell can be short of some.
    whole = scores[: len(scores) - len(scores) % reproduction.REPEATS]
    table = reproduction.beside_published(dataset, whole)
    wide = pd.concat({f"{t} (%)": reproduction.as_in_paper(table, m) for m, t in METRICS.items()})
    wide = wide.dropna(how="all").round(2).rename_axis(["Score", "Method", "Figure"])
    figures = dict.fromkeys(wide, st.column_config.NumberColumn(format="%.2f", alignment="left"))
    show_whole(wide.reset_index(), f"reproduced-{dataset}", figures)
    st.caption(f"Published: {reproduction.TABLES[dataset]} of {reproduction.CITATION}.")
    st.markdown("\n- ".join(["**Departures from the paper**", *reproduction.DEPARTURES]))
