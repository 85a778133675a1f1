"""The projection that the tabs share: its controls, its points and their colours."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.predictions import predict_nodes
from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.explore import umap_process
from deepwalk_viz.explore.communities import detect_communities
from deepwalk_viz.explore.geometry import JUDGED_NODES, faithfulness
from deepwalk_viz.explore.neighbours import cosines_to, highest, usual_count
from deepwalk_viz.explore.projection import method_used, project_rows
from deepwalk_viz.explore.surroundings import NEAREST
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.params import RANGES
from deepwalk_viz.report import count
from deepwalk_viz.ui import downloads, jobs
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.views import colouring
from deepwalk_viz.views.explore_figures import faithfulness_curve
from deepwalk_viz.views.scatter import Frame, scatter_data

MAX_POINTS = 100_000
PROJECTION_TITLES = {"umap": "UMAP", "pca": "PCA", "vectors": "The vectors themselves"}
ATTRIBUTE = "Attribute: "
KEPT: dict[str, Any] = {"persist_state": "session"}


@dataclass(frozen=True, eq=False)
class Picture:
    rows: np.ndarray
    points: np.ndarray
    method: str  # as drawn, which is PCA while UMAP is on its way

    @property
    def caption(self) -> str:
        return PROJECTION_TITLES[self.method]


def method_controls() -> dict[str, Any]:
    """The keywords for `project`."""
    method = st.segmented_control(
        "Projection",
        ["umap", "pca"],
        default="umap",
        required=True,
        format_func=PROJECTION_TITLES.__getitem__,
        label_visibility="collapsed",
        key="explore method",
        **KEPT,
    )
    with st.popover("UMAP settings", disabled=method != "umap"), st.container(width=300):
        neighbours = st.slider("Neighbours", 2, 100, 15, key="explore neighbours", **KEPT)
        st.caption("Few bring out small groups; many, the overall shape.")
        distance = st.slider("Minimum distance", 0.0, 1.0, 0.1, 0.05, key="explore gap", **KEPT)
        st.caption("How tightly points may pack.")
        low, high = RANGES["seed"]
        seed = st.number_input("Seed", low, high, 0, key="explore seed", **KEPT)
        st.caption("What changes with the seed is UMAP's doing, not the vectors'.")
    return {"method": method, "n_neighbors": neighbours, "min_dist": distance, "seed": seed}


def dimensions_control() -> int:
    return st.segmented_control(
        "Dimensions",
        [2, 3],
        default=2,
        required=True,
        format_func="{}D".format,
        label_visibility="collapsed",
        key="explore dimensions",
        **KEPT,
    )


def picture_of(run: Embedding, settings: dict[str, Any], dimensions: int = 2) -> Picture:
    rows = sample_rows(np.flatnonzero(run.trained), MAX_POINTS)
    drawn = projected(run, kind="explore", rows=rows, dimensions=dimensions, **settings)
    picture = Picture(rows, *drawn)
    if dimensions == 2:
        downloads.note_picture(run, rows, Frame(picture.points, picture.caption))
    return picture


def left_out(run: Embedding, picture: Picture) -> str:
    trained, notes = int(run.trained.sum()), []
    if len(picture.rows) < trained:
        notes.append(f"A random sample of {len(picture.rows):,} of the {trained:,} nodes.")
    if trained < len(run.graph):
        notes.append(f"Not shown: {count(len(run.graph) - trained, 'node')} without edges.")
    return " ".join(notes)


def map_data(
    run: Embedding, picture: Picture, color: colouring.Colouring, row: int | None
) -> dict[str, Any]:
    """The picture for the scatter, with one node and its nearest vectors ringed."""
    ringed, note = [], left_out(run, picture)
    if row is not None and run.trained[row]:
        ringed = [row, *highest(cosines_to(run, row), NEAREST)]
        note += " The chosen node is not among them." * (row not in picture.rows)
    return scatter_data(
        run.graph,
        [Frame(picture.points, picture.caption)],
        rows=picture.rows,
        color=color,
        highlight=ringed,
        note=note,
        lasso=True,
        axes=picture.method == "vectors",
    )


def show_faithfulness(run: Embedding, picture: Picture) -> None:
    table = job_result(
        ("faithfulness", run, hash(picture.points.tobytes())),
        lambda _: faithfulness(run, picture.rows, picture.points),
        "Checking the picture",
    )
    if table is None:
        return
    k = usual_count(len(picture.rows))
    share = f"{table.kept[k]:.0%}" if table.kept[k] >= 0.01 else "under 1%"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(
            f"Of a node's {count(k, 'nearest vector')}, **{share}** are its nearest "
            "points here too.",
            width="content",
        )
        more = st.popover("How faithful is that?", type="tertiary", key="faith", on_change="rerun")
    if more.open:
        with more, st.container(width=420):
            chart(faithfulness_curve(table), key="faithfulness")
            st.caption(
                "Each node's nearest points in the picture are compared with its nearest vectors, "
                f"by cosine, for up to {JUDGED_NODES:,} nodes. No flat picture keeps them all: "
                "trust the lists over the picture, and read little into the gaps between islands."
            )


def predictions_of(run: Embedding) -> pd.DataFrame | None:
    if not can_score(run.graph.labels):
        return None
    return job_result(("predictions", run), lambda _: predict_nodes(run), "Predicting classes")


def colour_control(graph: Graph) -> str:
    choices = ["Label"] * bool(graph.labels)
    choices += ["Prediction", "Right or wrong"] * can_score(graph.labels)
    choices += ["Community", "Degree"]
    if graph.attributes is not None:
        choices += [ATTRIBUTE + name for name in graph.attributes]
    return colour_menu(choices)


def colour_menu(choices: list[str]) -> str:
    st.markdown("Colour by", width="content")
    return st.selectbox(
        "Colour by",
        choices,
        label_visibility="collapsed",
        width=170,
        key=f"explore colour {hash(tuple(choices))}",
        **KEPT,
    )


def colours(graph: Graph, choice: str, predictions: pd.DataFrame | None) -> colouring.Colouring:
    """By label until what was chosen has been worked out."""
    found = None
    if choice == "Degree":
        found = colouring.by_degree(graph)
    elif choice == "Community":
        found = job_result(
            ("colours", graph), lambda _: detect_communities(graph), "Finding communities"
        )
    elif choice.startswith(ATTRIBUTE) and graph.attributes is not None:
        cells = graph.attributes[choice.removeprefix(ATTRIBUTE)]
        found = job_result(
            ("colours", graph, choice), lambda _: colouring.by_attribute(cells), "Reading"
        )
    elif choice == "Prediction" and graph.labels and predictions is not None:
        return colouring.by_prediction(graph.labels, predictions)
    elif choice == "Right or wrong" and predictions is not None:
        return colouring.by_correctness(predictions)
    return found or graph.labels


def projected(
    run: Embedding,
    method: str = "umap",
    *,
    kind: str = "projection",
    rows: np.ndarray | None = None,
    dimensions: int = 2,
    **options: Any,
) -> tuple[np.ndarray, str]:
    """The points of `project`, and the method that made them.

    That is PCA, under a line of progress, until the UMAP arrives and the page reruns. Two
    projections on one page need different values of `kind`.
    """
    draw = partial(project_rows, run, rows=rows, dimensions=dimensions, **options)
    count = int((run.trained if rows is None else run.trained[rows]).sum())
    method = method_used((count, run.vectors.shape[1]), method, dimensions)
    if method != "umap":
        return draw(method="pca"), method

    def compute(task: Task) -> np.ndarray:
        return draw(should_stop=task.should_stop)

    chosen = None if rows is None else np.asarray(rows).tobytes()
    key = (kind, run, chosen, dimensions, *sorted(options.items()))
    doing = "UMAP is being worked out" if umap_process.ready() else "UMAP compiles"
    points = jobs.job_result(key, compute, f"Showing PCA while {doing}")
    return (draw(method="pca"), "pca") if points is None else (points, "umap")
