"""Rerunning the paper's tables."""

from collections.abc import Iterator

import streamlit as st

from deepwalk_viz.evaluation import reproduction
from deepwalk_viz.evaluation.protocol import Row
from deepwalk_viz.evaluation.scoring import METRICS
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.jobs import counted, latest_job
from deepwalk_viz.ui.widgets import download, show_table
from deepwalk_viz.views.wording import memory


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

    def work(task: Task) -> Iterator[Row | str]:
        graph = reproduction.paper_graph(dataset, file, download=True)
        yield reproduction.mismatch(dataset, graph)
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

    doubt, *scores = (job and job.results) or [""]
    if doubt:
        st.warning(doubt)
    table = reproduction.beside_published(dataset, scores)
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
