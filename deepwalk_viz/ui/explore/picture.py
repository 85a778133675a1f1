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
from deepwalk_viz.explore.geometry import JUDGED_NODES, faithfulness
from deepwalk_viz.explore.neighbours import usual_count
from deepwalk_viz.explore.projection import method_used, project_rows
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.live.run import MIN_DIST
from deepwalk_viz.live.subset import subset_of
from deepwalk_viz.params import RANGES
from deepwalk_viz.report import count
from deepwalk_viz.ui import downloads, jobs
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.explore import answers
from deepwalk_viz.ui.explore.focus import menu, switch
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import remembered
from deepwalk_viz.views import colouring
from deepwalk_viz.views.explore_figures import faithfulness_curve
from deepwalk_viz.views.scatter import Frame

MAX_POINTS = 100_000
PROJECTION_TITLES = {"umap": "UMAP", "pca": "PCA", "vectors": "The vectors themselves"}
DEFAULTS: dict[str, Any] = {"method": "umap", "n_neighbors": 15, "min_dist": MIN_DIST, "seed": 0}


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
    method = switch("Projection", "explore method", {"umap": "UMAP", "pca": "PCA"})
    with st.popover("UMAP settings", disabled=method != "umap"), st.container(width=280):
        neighbours, binding = remembered("explore neighbours", DEFAULTS["n_neighbors"])
        st.slider("Neighbours", 2, 100, neighbours, **binding)
        st.caption("Few bring out small groups; many, the overall shape.")
        distance, binding = remembered("explore distance", DEFAULTS["min_dist"])
        st.slider("Minimum distance", 0.0, 1.0, float(distance), 0.05, **binding)
        st.caption("How tightly points may pack.")
        seed, binding = remembered("explore seed", DEFAULTS["seed"])
        st.number_input("Seed", RANGES["seed"][0], RANGES["seed"][1], seed, **binding)
        st.caption("What changes with the seed is UMAP's doing, not the vectors'.")
    return {"method": method, "n_neighbors": neighbours, "min_dist": distance, "seed": seed}


def rows_control(embedding: Embedding) -> np.ndarray | None:
    """More rows to draw than the Playground's sample of a large graph, if they are wanted."""
    trained, plotted = np.flatnonzero(embedding.trained), subset_of(embedding.graph).plotted
    if len(plotted) >= len(trained):
        return None
    more, binding = remembered("explore more nodes", False)
    st.toggle(f"Draw {min(len(trained), MAX_POINTS):,} nodes", more, **binding)
    others = sample_rows(np.setdiff1d(trained, plotted), MAX_POINTS - len(plotted))
    return np.union1d(plotted, others) if more else None


def picture_of(
    embedding: Embedding,
    settings: dict[str, Any],
    dimensions: int = 2,
    rows: np.ndarray | None = None,
) -> Picture:
    """The Playground's own picture, until a control asks for another."""
    if settings == DEFAULTS and dimensions == 2 and rows is None:
        picture = _playground_picture(embedding)
    else:
        rows = subset_of(embedding.graph).plotted if rows is None else rows
        points, method = projected(embedding, "explore", rows, dimensions, **settings)
        if method == "umap" and dimensions == 2:
            points = turned_like_playground(embedding, rows, points)
        picture = Picture(rows, points, method)
    if dimensions == 2:
        downloads.note_picture(embedding, picture.rows, Frame(picture.points, picture.caption))
    return picture


def _drawn(embedding: Embedding) -> Picture | None:
    live = workspace().live
    frame = live.pictures.get(embedding.progress) if live and live.embedding is embedding else None
    return Picture(live.subset.plotted, frame.points, frame.method) if live and frame else None


def _playground_picture(embedding: Embedding) -> Picture:
    rows, runs, picture = subset_of(embedding.graph).plotted, workspace().runs, _drawn(embedding)
    best = method_used((len(rows), embedding.vectors.shape[1]), "umap")
    if picture and picture.method == best:
        return picture

    def is_coming() -> bool:
        training, drawn = runs.training, _drawn(embedding)
        if drawn and drawn.method == best:
            return False
        return bool(training and not training.done) or runs.complete()

    @st.fragment(run_every=jobs.tick(0.5))
    def wait() -> None:
        if not is_coming():
            st.rerun()
        if best == "umap":
            st.caption(f"{_waiting()}…")

    if is_coming():
        wait()
    elif job := jobs.latest_job("replay"):
        jobs.show(job, "Drawing", stoppable=False)  # its error, if it failed
    return _drawn(embedding) or Picture(rows, *projected(embedding, "explore", rows, method="pca"))


def _waiting() -> str:
    doing = "UMAP is being worked out" if umap_process.ready() else "UMAP compiles"
    return f"Showing PCA while {doing}"


def turned_like_playground(
    embedding: Embedding, rows: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """`points`, which start with those of `rows`, turned to lie like the Playground's picture."""
    from scipy.linalg import orthogonal_procrustes

    if (shown := _drawn(embedding)) is None:
        return points
    _, ours, theirs = np.intersect1d(rows, shown.rows, return_indices=True)
    if len(ours) < 3:
        return points
    pairs = [one - one.mean(axis=0) for one in (points[ours], shown.points[theirs])]
    return points @ orthogonal_procrustes(*pairs)[0]


def projected(
    embedding: Embedding,
    kind: str,
    rows: np.ndarray | None = None,
    dimensions: int = 2,
    method: str = "umap",
    **options: Any,
) -> tuple[np.ndarray, str]:
    """The points of `project` and their method: PCA, under a line of progress, until UMAP's come.

    Two projections on one page need different values of `kind`.
    """
    draw = partial(project_rows, embedding, rows=rows, dimensions=dimensions, **options)
    size = len(embedding.vectors if rows is None else rows)
    method = method_used((size, embedding.vectors.shape[1]), method, dimensions)
    if method != "umap":
        return draw(method="pca"), method
    key = (kind, embedding, size, dimensions, *sorted(options.items()))
    points = job_result(key, lambda task: draw(should_stop=task.should_stop), _waiting())
    return (draw(method="pca"), "pca") if points is None else (points, "umap")


def left_out(embedding: Embedding, picture: Picture) -> str:
    trained, size, notes = int(embedding.trained.sum()), len(embedding.graph), []
    if len(picture.rows) < trained:
        notes.append(f"A random sample of {len(picture.rows):,} of the {trained:,} nodes.")
    if trained < size:
        notes.append(f"Not shown: {count(size - trained, 'node')} without edges.")
    return " ".join(notes)


def show_faithfulness(embedding: Embedding, picture: Picture) -> None:
    table = job_result(
        ("faithfulness", embedding, hash(picture.points.tobytes())),
        lambda _: faithfulness(embedding, picture.rows, picture.points),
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


def predictions_of(embedding: Embedding) -> pd.DataFrame | None:
    if not can_score(embedding.graph.labels):
        return None
    return job_result(
        ("predictions", embedding), lambda _: predict_nodes(embedding), "Predicting classes"
    )


def colour_choices(graph: Graph) -> dict[str, str]:
    """Those of the graph, with those that need the vectors after the first."""
    first, *rest = colouring.choices(graph).items()
    guesses = {"prediction": "Prediction", "correct": "Right or wrong"}
    learnt = (guesses if can_score(graph.labels) else {}) | {"cluster": "Cluster"}
    return dict([first, *learnt.items(), *rest])


def colour_menu(name: str, titles: dict[str, str]) -> str:
    st.markdown("Colour by", width="content")
    return menu("Colour by", name, titles, width=150)


def colours(
    embedding: Embedding, choice: str, predictions: pd.DataFrame | None
) -> colouring.Colouring:
    """By label until what was chosen has been worked out."""
    graph, found = embedding.graph, None
    if choice == "cluster":
        found = (clusters := answers.clusters_of(embedding)) and clusters.labels
    elif choice in ("prediction", "correct"):
        if graph.labels and predictions is not None and choice == "prediction":
            return colouring.by_prediction(graph.labels, predictions)
        if predictions is not None:
            return colouring.by_correctness(predictions)
    elif choice != "label":
        key = ("colours", graph, choice)
        found = job_result(key, lambda _: colouring.by_choice(graph, choice), "Colouring")
    return found or graph.labels
