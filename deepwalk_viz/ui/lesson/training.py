"""Step 5: the real trainer, one step at a time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.evaluation.scoring import require_labels
from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.claims import classes_sentence, loss_sentence
from deepwalk_viz.lesson.recording import Moment, moment, window_chances
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui import components
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.views.lesson.training import algorithm_html, loss_figure, vectors_data

NAME, TITLE = "Training", "Each step nudges a few vectors to make one window likelier"


def show(graph: Graph, params: Params) -> str:
    picture, words, controls = slide.areas()
    with picture:
        recording = slide.trained(graph, replace(params, dimensions=2), checkpoints=40)
    now = moment(recording, slide.in_address("at", range(recording.total + 1)))

    if slide.narrow():  # the buttons go right under the picture that they move
        vectors, controls, code, loss = (picture.container() for _ in range(4))
    else:
        code, vectors, loss = picture.columns([10, 11, 8])
    code.html(algorithm_html(recording, now))
    with vectors:
        components.scatter(vectors_data(recording, now), key="lesson-vectors", height=slide.HEIGHT)
    with loss:
        slide.chart(loss_figure(recording, now), "The loss against the steps taken so far")

    strides = {"Position": 1, "Walk": params.walk_length, "Pass": params.walk_length * len(graph)}
    with controls.container(horizontal=True, gap="xsmall"):
        for name, stride in (strides | {"To the end": recording.total}).items():
            kind = "primary" if stride == 1 else "secondary"
            st.button(name, type=kind, on_click=_advance, args=(stride, recording.total))  # type: ignore[arg-type]
        st.button("Reset", type="tertiary", on_click=slide.choose, args=("at", 0))
    controls.markdown(_next_step(now, recording.total))
    slide.say(
        words,
        "The real trainer, with *d* = 2 so that you see the vectors. Each ringed *v* predicts the "
        "centre *u*; then its vector Φ and the forks' vectors Ψ move by the learning rate α. "
        "Nodes that share windows get the same pushes, and drift together.",
        "Take positions, then walks, then passes. "
        f"{classes_sentence(recording.models[-1].phi, require_labels(graph.labels))} "
        f"{loss_sentence(recording.losses)}",
    )
    with slide.arithmetic():
        _arithmetic(graph, now)
    return slide.source(graph.title, recording.params, *PARAMETERS)


def _advance(stride: int, total: int) -> None:
    slide.choose("at", min((slide.chosen("at", 0) // stride + 1) * stride, total))


def _next_step(now: Moment, total: int) -> str:
    if now.position == total:
        return f"Done, after {total:,} steps."
    if not len(now.window):
        return "This walk has met a dead end, so the next step changes nothing."
    before, after = (-np.log(chances).mean() for chances in window_chances(now))
    return (
        f"Next step, at α = {now.rate:.4f}: the mean loss *J* of this window alone "
        f"goes from **{before:.3f}** to **{after:.3f}**."
    )


def _arithmetic(graph: Graph, now: Moment) -> None:
    st.markdown(
        "For each $v$ in the window and each fork $b$ above the centre $u$, the error $g$ is the "
        "turn taken (1 for right) less the chance that it was given. The rate $α$ falls in a "
        "straight line over the run. $Ψ$ starts at zero, so the first steps move mostly $Ψ$. "
        "The paper has the centre predict its window; like the authors' code, the trainer goes "
        "the other way, which comes to the same because a pair is as likely in either order. "
        "On large graphs it adds up the updates at the top forks before it applies them. "
        "The chart's loss is over a fixed sample of pairs. `deepwalk_viz/model/deepwalk.py` "
        "is this algorithm in plain NumPy, and the trainer is tested against it."
    )
    st.latex(
        r"g = \text{turn} - \sigma(\Phi(v) \cdot \Psi(b)) \qquad "
        r"\Phi(v) \mathrel{+}= \alpha\, g\, \Psi(b) \qquad "
        r"\Psi(b) \mathrel{+}= \alpha\, g\, \Phi(v)"
    )
    if len(now.window):
        rows, (before, after) = now.walk[now.window], window_chances(now)
        table = {
            "v": [graph.display_names[row] for row in rows],
            "Φ(v)": [f"{x:.5f}, {y:.5f}" for x, y in now.model.phi[rows]],
            "Φ(v) after the step": [f"{x:.5f}, {y:.5f}" for x, y in now.after.phi[rows]],
            "Pr(u | Φ(v))": before,
            "Pr after the step": after,
        }
        st.dataframe(pd.DataFrame(table), hide_index=True)
