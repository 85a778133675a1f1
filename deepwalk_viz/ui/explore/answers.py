"""The lists beside the map that can be taken away: similar nodes, suggested links and clusters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.answers import with_names
from deepwalk_viz.explore.clusters import MAX_CLUSTERS, cluster_table
from deepwalk_viz.explore.neighbours import groups_of, highest, members, similar_table
from deepwalk_viz.explore.suggestions import Suggester, trial_params
from deepwalk_viz.export.writers import table_bytes
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.explore.focus import Focus, chosen, menu
from deepwalk_viz.ui.explore.node_list import names_of, node_list
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import mirror, press
from deepwalk_viz.views.colouring import by_cluster

COUNT, LISTED, LINES, MAX_GROUPS = 10, 100, 13, 300
UNASKED_NODES = 20_000  # a table for more nodes than this takes long enough to need a progress bar
DOWNLOAD: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}

Listing = Callable[..., None]  # `node_list`, with its click and its classes


def download(label: str, name: str, graph: Graph, table: Callable[[], pd.DataFrame]) -> None:
    def content() -> bytes:
        return table_bytes(with_names(table(), graph))

    st.download_button(label, content, f"{name}.csv", "text/csv", **DOWNLOAD)


def _whole_table(
    name: str, embedding: Embedding, compute: Callable[..., pd.DataFrame], *about: object
) -> None:
    """Offer the table for all nodes. On a large graph, it is worked out first, on request."""
    label, rows = f"{COUNT} for each node", np.flatnonzero(embedding.trained)
    if len(rows) <= UNASKED_NODES:
        download(label, name, embedding.graph, partial(compute, rows))
        return

    def work(task: Task) -> Iterator[pd.DataFrame]:
        done = 0

        def advance(more: int) -> None:
            nonlocal done
            task.on_progress((done := done + more) / len(rows))

        yield compute(rows, should_stop=task.should_stop, on_rows=advance)

    key = (name, embedding, *about)
    if job := jobs.find(key):
        jobs.show(job, "Making the table")
    if job and job.results:
        download(label, name, embedding.graph, lambda: job.latest)
    elif job is None or job.done:
        start = partial(jobs.submit, key, work, again=True, memory=4 * embedding.vectors.nbytes)
        st.button(f"Make the table of {label}", **press(name, start, key))


def _among_titles(graph: Graph) -> dict[str, str]:
    usual = "Nearest on its side" if graph.sides else "Nearest vectors"
    return {"": usual} | {name: f"Nearest in {name}" for name in groups_of(graph)[:MAX_GROUPS]}


def among_menu(graph: Graph) -> str:
    return menu("Look among", "explore among", _among_titles(graph))


def pool_for(embedding: Embedding, row: int, among: str | None = None) -> np.ndarray:
    """The rows among which to look for nodes like this one: the chosen group, or else its side."""
    graph = embedding.graph
    among = chosen("explore among", _among_titles(graph)) if among is None else among
    offered = members(graph, among) if among else graph.side_codes == graph.side_codes[row]
    return np.flatnonzero(offered & embedding.trained)


def _similar(embedding: Embedding, among: str, count: int, rows: np.ndarray, **hooks: Any) -> Any:
    sides = embedding.graph.side_codes[rows]
    parts = [rows[sides == side] for side in pd.unique(sides)]
    tables = [
        similar_table(embedding, part, count, pool_for(embedding, part[0], among), **hooks)
        for part in parts
    ]
    return pd.concat(tables, ignore_index=True)


def similar(embedding: Embedding, listing: Listing) -> None:
    graph = embedding.graph
    st.caption(
        "The best connected nodes, each with the one most like it. Click a node, here or on the "
        "map, to see why it is there. Or lasso some, to find more like them."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        among = among_menu(graph)
        _whole_table("similar", embedding, partial(_similar, embedding, among, COUNT), among)
    hubs = highest(np.where(embedding.trained, graph.degrees, np.nan), LISTED)
    key = ("most alike", embedding, among)
    table = jobs.job_result(key, lambda _: _similar(embedding, among, 1, hubs), "Searching")
    if table is not None:
        columns = {"Most like it": names_of(graph, graph.rows(table.other)), "Cosine": table.cosine}
        listing("Similar nodes", graph, graph.rows(table.id), columns, lines=LINES)


def suggester_of(embedding: Embedding) -> Suggester | None:
    def work(task: Task) -> Iterator[Suggester]:
        yield Suggester(embedding, COUNT, task.should_stop)

    memory = 2 * estimate(embedding.graph, trial_params(embedding)).bytes
    found = jobs.keep_going({"Testing on hidden edges": (("ranker", embedding), work, memory)})
    return found[0] if found else None


def links(embedding: Embedding, listing: Listing) -> None:
    if (suggester := suggester_of(embedding)) is None:
        st.caption(
            "To learn which pairs to suggest, some edges are hidden and a second run is trained "
            "without them. Your run stays as it is."
        )
        return
    graph = embedding.graph
    # In a two-mode graph, suggestions are for the first side: items for users.
    asked = embedding.trained & (graph.side_codes == 0)
    hubs = highest(np.where(asked, graph.degrees, np.nan), LISTED)
    others, scores = (found[:, 0] for found in suggester.best(hubs))
    st.caption(f"The best connected nodes, each with the link it likeliest lacks. {suggester.note}")
    if not (kept := others >= 0).any():
        st.info("Every pair that could be joined is joined already.")
        return
    _whole_table("suggested-links", embedding, suggester.table)
    columns = {"Suggested link": names_of(graph, others[kept]), "Score": scores[kept]}
    listing("Suggested links", graph, hubs[kept], columns, lines=LINES - 2)


@dataclass(frozen=True, eq=False)
class Clusters:
    table: pd.DataFrame
    labels: Labels


def _cluster_count(embedding: Embedding) -> tuple[int | None, int]:
    """The number asked for, if any, and the highest that can be."""
    wanted, high = workspace().choice("clusters"), min(int(embedding.trained.sum()), MAX_CLUSTERS)
    return wanted and min(wanted, high), high


def clusters_of(embedding: Embedding, show_progress: bool = True) -> Clusters | None:
    def compute(task: Task) -> Clusters:
        table = cluster_table(embedding, wanted, should_stop=task.should_stop)
        return Clusters(table, by_cluster(embedding.graph, table))

    key = ("clusters", embedding, wanted := _cluster_count(embedding)[0])
    if not show_progress and (job := jobs.find(key)) and not job.stopped:
        return job.latest
    return jobs.job_result(key, compute, "Finding clusters")


def clusters(embedding: Embedding, focus: Focus, on_map: bool) -> None:
    """With `on_map`, the map's colouring has asked for them already, and shows the progress."""
    graph, (wanted, high) = embedding.graph, _cluster_count(embedding)
    note, controls = st.container(), st.container(horizontal=True, vertical_alignment="center")
    controls.markdown("How many", width="content")
    controls.number_input(
        "Number of clusters",
        1,
        high,
        wanted,
        placeholder="Automatic",
        label_visibility="collapsed",
        width=150,
        **mirror("clusters", wanted, partial(focus.here.choose, "clusters"), high),
    )
    if (found := clusters_of(embedding, not on_map)) is None:
        note.caption("Groups of nodes with similar vectors, by k-means.")
        return
    note.caption(plain(found.table.attrs["note"]))
    with controls:
        download("Each node's cluster", "clusters", graph, lambda: found.table)
    facts, matrix = pd.DataFrame(found.table.attrs["clusters"]), found.labels.matrix

    def open_cluster(row: int) -> None:
        (name,) = found.labels.of(row)
        inside = matrix[:, found.labels.classes.index(name)].toarray()
        focus.gather(np.flatnonzero(inside), name.lower())

    node_list(
        "Clusters",
        graph,
        graph.rows(found.table.groupby("cluster").id.first()),
        {"Size": facts["size"], "Stability": facts.stability},
        first=("Typical members", facts.cluster.astype(str) + ": " + facts.typical.str.join(", ")),
        on_click=open_cluster,
        classes=found.labels,
        lines=LINES - 1,
    )
