"""Step 7: four limits, each shown by an experiment."""

from functools import partial

import numpy as np
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.explore import umap_process
from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson import claims, limits
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui import components, state
from deepwalk_viz.ui import controls as settings
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.ui.widgets import mirror
from deepwalk_viz.views import theme
from deepwalk_viz.views.lesson import limits as figures
from deepwalk_viz.views.lesson.graphs import graph_figure
from deepwalk_viz.views.scatter import Frame, scatter_data

NAME, TITLE = "Limits", "Four things that DeepWalk and its pictures will not do for you"
SLIDERS = ("window", "dimensions")
_ROLE_COLORS = 16  # from here on, the palette shares no colour or shape with the teams


def current_limit() -> str:
    return slide.in_address("limit", list(EXPERIMENTS))


def show(graph: Graph, params: Params) -> str:
    areas = slide.areas()
    with areas[2]:
        limit = current_limit()
        st.segmented_control(
            "Limit",
            list(EXPERIMENTS),
            default=limit,
            required=True,
            label_visibility="collapsed",
            **mirror("limit", limit, partial(slide.choose, "limit")),
        )
    return EXPERIMENTS[limit](graph, params, areas)


def _roles(_graph: Graph, params: Params, areas: slide.Areas) -> str:
    picture, words, controls = areas
    with controls:
        settings.slider("window")
    with picture:
        scores = slide.worked_out(
            ("lesson roles", params), "Training", lambda _: limits.role_scores(params)
        )
    left, middle, bars = picture.columns(3)
    by_team, by_role = limits.teams_and_roles()
    with left:
        slide.chart(graph_figure(by_team), "A ring of teams, coloured by team")
    with middle:
        slide.chart(graph_figure(by_role, _ROLE_COLORS), "The same ring, coloured by role")
    with bars:
        slide.chart(figures.role_scores_figure(scores), "Micro-F1 for teams and for roles")
    slide.say(
        words,
        f"**It learns who is near, not who is alike.** {claims.roles_sentence(scores)} "
        "Yet counting a node's edges gives its role away, as a pupil has only one.",
        "Look for a *w* at which DeepWalk does as well on roles.",
    )
    with slide.arithmetic():
        st.markdown(
            f"There are {limits.TEAMS} teams of {limits.PAIRS_IN_TEAM} mentors who all know each "
            "other, and each mentor has one pupil. Scores are means over ten splits with half the "
            "labels known. *Counting edges* gives the same classifier one feature, the degree."
        )
    return slide.source("A made-up graph", params, *PARAMETERS)


def _size(graph: Graph, params: Params, areas: slide.Areas) -> str:
    picture, words, controls = areas
    with controls:
        settings.slider("dimensions")
    with picture:
        slide.chart(figures.size_figure(len(graph), params.dimensions), "Memory against nodes")
    count = limits.parameter_count(len(graph), params.dimensions)
    slide.say(
        words,
        "**The model is a table with a row for every node.** Nothing is shared between nodes, so "
        f"it grows with the graph: **{count:,} parameters** of 4 bytes here, to describe "
        f"{graph.edge_count:,} edges. "
        "A node that was not there in training has no vector until it is walked too.",
        "Lower *d*. The line drops, but its slope stays.",
    )
    with slide.arithmetic():
        st.latex(
            r"\underbrace{|V|\,d}_{\Phi} + \underbrace{(|V| - 1)\,d}_{\Psi}"
            rf"= (2 \cdot {len(graph)} - 1) \cdot {params.dimensions} = {count}"
            r"\text{ numbers of 4 bytes}"
        )
    return f"{plain(graph.title)} and three larger graphs: d={params.dimensions}."


def _seeds(graph: Graph, params: Params, areas: slide.Areas) -> str:
    picture, words, controls = areas
    controls.button("Next seed", on_click=_next_seed, icon=":material/casino:")
    with picture:
        runs = slide.worked_out(
            ("lesson seeds", graph, params),
            "Training twice",
            lambda _: limits.two_seeds(graph, params),
        )
    seeds = runs[0].params.seed, runs[1].params.seed
    coordinates, similarities = limits.agreement(*runs)
    morph, left, right = picture.columns([4, 3, 3])
    with morph:
        frames = [Frame(run.vectors[:, :2], f"Seed {run.params.seed}") for run in runs]
        data = scatter_data(
            graph, frames, note=f"The first 2 of {runs[0].params.dimensions} coordinates"
        )
        components.scatter(data, key="lesson-seeds", height=slide.HEIGHT)
    with left:
        figure = figures.agreement_figure(coordinates, "Coordinates", seeds, theme.CONTRAST)
        slide.chart(figure, "Each coordinate under one seed against the same under the other")
    with right:
        figure = figures.agreement_figure(similarities, "Similarities", seeds, theme.ACCENT)
        slide.chart(figure, "Each pair's similarity under one seed against the other")
    slide.say(
        words,
        "**A coordinate means nothing by itself.** "
        f"{claims.seeds_sentence(coordinates, similarities)} So never mix vectors from two runs, "
        "or from two graphs, without aligning them first.",
        "Take the next seed, and watch each *r*.",
    )
    with slide.arithmetic():
        st.markdown(
            "The loss sees only dot products, and any rotation $R$ leaves those as they are, so "
            "the random start picks the axes. Similarity is the cosine, and $r$ is Pearson's "
            "correlation."
        )
        st.latex(r"R\,\Phi(v) \cdot R\,\Psi(b) = \Phi(v) \cdot \Psi(b)")
    return slide.source(graph.title, runs[0].params, *PARAMETERS) + f" Then seed {seeds[1]}."


def _umap(_graph: Graph, params: Params, areas: slide.Areas) -> str:
    picture, words, controls = areas
    controls.button("Next seed", on_click=_next_seed, icon=":material/casino:")
    truth = limits.clouds(params.seed)
    wide, far = limits.proportions(truth)
    slide.say(
        words,
        "**A UMAP picture keeps neighbours, not distances.** These made-up vectors lie in a plane, "
        f"so we can see the truth: C is {wide:.0f}× as wide as B, and {far:.0f}× as far from A. "
        "Trust who is next to whom, but not sizes or gaps: UMAP can even tear one cloud in two.",
        "Take the next seed. How near does UMAP come to the true widths and gaps?",
    )

    def project(task: Task) -> np.ndarray:
        return limits.through_umap(truth, params.seed, task.should_stop)

    left, right = picture.columns(2, gap="large")
    with left:
        slide.chart(
            figures.clouds_figure(truth, _proportions("The truth", truth)),
            "Three clouds as they are",
        )
    with right:
        label = "Running UMAP" if umap_process.ready() else "UMAP is compiling, which it does once"
        drawn = slide.worked_out(("lesson umap", params.seed), label, project)
        slide.chart(
            figures.clouds_figure(drawn, _proportions("UMAP", drawn)), "The clouds after UMAP"
        )
    with slide.arithmetic():
        st.markdown(
            "UMAP joins each point to its nearest few, with weights scaled by $ρ_i$, the distance "
            "to its nearest, and $σ_i$, the spread round it. That scaling erases a cloud's width. "
            "Clouds with no neighbours in common are not joined at all: their gap is whatever "
            "the start (here PCA) and their mutual repulsion leave."
        )
        st.latex(r"w_{ij} = \exp\left(-\frac{\text{distance}(i, j) - \rho_i}{\sigma_i}\right)")
    return slide.source("Made-up points", params)


def _proportions(name: str, points: np.ndarray) -> str:
    wide, far = limits.proportions(points)
    return f"{name}: C is {wide:.1f}× as wide, {far:.1f}× as far"


def _next_seed() -> None:
    here = state.workspace()
    here.change_settings(seed=here.params.with_next_seed().seed)


EXPERIMENTS = {"Roles": _roles, "Size": _size, "Seeds": _seeds, "UMAP": _umap}
