"""`dw.playground`: a workspace drawn with Jupyter widgets.

Nothing is drawn from a background thread, which some hosts do not pass on. While there is work
under way the front end asks for updates, and each is drawn as the answer to that message.
"""

import base64
import html
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Unpack

import ipywidgets as widgets
import plotly.graph_objects as go
from IPython import get_ipython
from IPython.display import display, update_display

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.scoring import F1
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.live.jobs import JobQueue
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.live.workspace import Workspace
from deepwalk_viz.notebook.components import Poller, Scatter, WalkPlayer
from deepwalk_viz.params import (
    CHOICES,
    NUMBERS,
    PARAMETERS,
    PRESETS,
    RANGES,
    Params,
    Settings,
    params_for,
    preset_of,
    takes_settings,
)
from deepwalk_viz.views import live as views
from deepwalk_viz.views.graph_figures import embedding_figure
from deepwalk_viz.views.live import run_status
from deepwalk_viz.views.static import Figure, to_png
from deepwalk_viz.views.theme import PLOTLY_CONFIG
from deepwalk_viz.views.walk_player import walk_player_data

HEIGHT, CHART_WIDTH, TICK = 430, 350, 0.25
_LABELLED = {"style": {"description_width": "initial"}}

_queue = JobQueue()


@takes_settings
def playground(graph: Graph, **settings: Unpack[Settings]) -> "Playground":
    """Show the Playground in a notebook cell: sliders, walks, the live projection and F1.

    Parameters
    ----------
    graph : Graph
        The graph to train on. A short run starts at once; a long one waits for Train.
    {settings}

    Returns
    -------
    Playground
        The widget. Read `.embedding`, `.f1`, `.params` and `.selection` from it at any time.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> view = dw.playground(dw.load_sample("karate"), dimensions=2)
    >>> view.wait().vectors.shape
    (34, 2)
    >>> view.close()
    """
    workspace = Workspace(_queue, graph=check_graph(graph))
    workspace.change_settings(**params_for(graph, **settings))
    return Playground(workspace)


class Playground(widgets.VBox):
    """Sliders, walks, the live projection and F1. Training runs in the background.

    Attributes
    ----------
    embedding : Embedding or None
        The newest snapshot, or None before the first run.
    f1 : F1 or None
        Its Micro- and Macro-F1.
    params : Params
        The settings on the controls.
    selection : list of str
        The ids that are lassoed, or else the one clicked.
    score_figure : plotly.graph_objects.Figure
        F1 over training.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.graph = workspace, workspace.graph
        self.selection: list[str] = []
        self._drawn: dict[str, object] = {}  # the state that each part was last drawn for
        self._drawing = False
        self._picture_id: str | None = None  # of the output that is saved with the notebook

        self.controls = {name: _slider(name, self.params) for name in PARAMETERS}
        self._typed = {name: _box(name) for name in (*NUMBERS, "seed", *CHOICES)}
        for name, control in [*self.controls.items(), *self._typed.items()]:
            control.observe(partial(self._change, name), "value")
        self._preset = widgets.ToggleButtons(
            options=[(f"{name.capitalize()} settings", name) for name in PRESETS],
            style={"button_width": "auto"},
        )
        self._preset.observe(lambda change: self._send(workspace.use_preset, change.new), "value")
        train = widgets.Button(description="Train", button_style="primary")
        train.on_click(lambda _: self._send(workspace.train, self.graph))
        self._stop = widgets.Button(description="Stop")
        self._stop.on_click(lambda _: self.stop())
        self._progress = widgets.FloatProgress(max=1, layout={"width": "120px"})
        self._status, self._score, self._caption = widgets.Label(), widgets.HTML(), widgets.HTML()
        self._player = WalkPlayer(self._play, HEIGHT)
        self._scatter = Scatter(self._pick, HEIGHT)
        self._poller = Poller(self._draw, TICK)
        self._chart = go.FigureWidget(views.score_figure(self._live))
        self._chart.update_layout(width=CHART_WIDTH, height=HEIGHT - 40)
        self._chart._config = self._chart._config | PLOTLY_CONFIG | {"displayModeBar": False}

        sliders = [_column(220, self.controls[n], _note(p.help)) for n, p in PARAMETERS.items()]
        actions = [self._preset, train, self._stop, self._progress, self._status, self._poller]
        panels = [
            _column(320, _note("Walks: each is read as a sentence"), self._player),
            _column(320, self._caption, self._scatter),
            _column(
                CHART_WIDTH, self._score, *[self._chart] * bool(self._live.subset.split), grow=0
            ),
        ]
        more = widgets.Accordion([_row([*self._typed.values()])], titles=["More settings"])
        super().__init__([_row(sliders), _row(actions), _row(panels), more])
        workspace.runs.is_watched = lambda: self.comm is not None
        self._send(workspace.train_if_quick)

    @property
    def params(self) -> Params:
        return self._workspace.params

    @property
    def embedding(self) -> Embedding | None:
        return self._workspace.embedding

    @property
    def f1(self) -> F1 | None:
        return self._live.f1

    @property
    def score_figure(self) -> go.Figure:
        return Figure(views.score_figure(self._live, self._workspace.runs.previous()))

    def train(self) -> None:
        """Start a run with the current settings, unless that is done or under way."""
        self._workspace.train(self.graph)
        self._draw()

    def stop(self) -> None:
        """End the run, and keep what it has learnt."""
        if job := self._workspace.runs.training:
            job.stop()
        self._draw()

    def wait(self) -> Embedding | None:
        """Block until the run has ended, and return `embedding`. An interrupt stops the run."""
        job = self._workspace.runs.training
        try:
            while job and not job.wait(TICK):
                self._draw()  # a busy kernel hears no request for this
        except KeyboardInterrupt:
            self.stop()
            raise
        self._draw()
        if job and job.error:
            raise InputError(job.error)
        return self.embedding

    def close(self) -> None:
        self._workspace.runs.erase()
        super().close()

    def _ipython_display_(self) -> None:
        """Show the widget, and a plain picture for when the notebook is read without a kernel."""
        display(self._repr_mimebundle_(), raw=True)
        self._picture_id = self._picture_id or secrets.token_hex(8)
        display({"text/plain": ""}, raw=True, display_id=self._picture_id)
        self._drawn.pop("picture", None)
        request = getattr(get_ipython(), "parent_header", {}).get("content", {})
        if request.get("allow_stdin") is False:  # as under nbconvert: nobody will ask for updates
            self.wait()
        self._draw()

    @property
    def _live(self) -> LiveRun:
        return self._workspace.live or LiveRun(self.graph, self.params)

    def _change(self, name: str, change: Any) -> None:
        self._send(partial(self._workspace.change_settings, **{name: change.new}))

    def _send(self, command: Callable[..., object], *arguments: object) -> None:
        if self._drawing:  # the control was moved to match the workspace, and not by the user
            return
        with suppress(InputError):  # the status line says why
            command(*arguments)
        self._workspace.train_if_quick()
        self._draw()

    def _play(self, request: dict[str, Any]) -> None:
        start, first = request.get("start"), request.get("first", 0)
        self._player.show(walk_player_data(self.graph, self.params, start, first))

    def _pick(self, picked: dict[str, Any]) -> None:
        rows = picked.get("lassoed") or [picked.get("row")]
        self.selection = [self.graph.nodes[row] for row in rows if row is not None]

    def _is_stale(self, part: str, *state: object) -> bool:
        drawn, self._drawn[part] = self._drawn.get(part), state
        return drawn != state

    def _draw(self) -> None:
        runs = self._workspace.runs
        job = runs.training
        training = job is not None and not job.done
        busy = training or runs.complete()
        live, status = self._live, run_status(self._workspace)
        self._stop.disabled = not training
        self._progress.value = job.progress if job else 0
        self._progress.layout.display = None if training else "none"
        self._status.value = f"{status.badge}: {status.text}".removeprefix(": ")
        if self._is_stale("settings", self.params):
            self._draw_settings()
        if self._is_stale(
            "run", live.embedding, live.pictures, live.scores, live.subset.filled, busy
        ):
            self._draw_run(live, busy)
        if self._picture_id and not training and live.embedding:
            self._draw_picture(live, live.embedding)
        self._poller.answer(busy)

    def _draw_settings(self) -> None:
        self._drawing = True
        try:
            for name, slider in self.controls.items():
                if self.params[name] not in slider.options:
                    slider.options = list(views.slider_values(name, self.params[name]))
            for name, control in [*self.controls.items(), *self._typed.items()]:
                control.value = self.params[name]
            self._preset.value = preset_of(self.params, self.graph)
        finally:
            self._drawing = False
        self._play({})

    def _draw_run(self, live: LiveRun, busy: bool) -> None:
        hint = "Training…" if self._workspace.runs.training else "Press Train to learn vectors."
        data = views.embedding_data(live, hint) | {"report": True, "lasso": True}
        self._scatter.show(data, whole=not busy)
        self._caption.value = _note(f"Embedding: {views.embedding_caption(live)}").value
        scores = (f"{name} <b>{text}</b>" for name, text in views.score_texts(live).items())
        note = _note(f"{views.score_note(live)} This is {live.params.method}.")
        self._score.value = " &emsp; ".join(scores) + note.value
        self._chart.update(views.score_figure(live, self._workspace.runs.previous()))

    def _draw_picture(self, live: LiveRun, embedding: Embedding) -> None:
        frame = live.pictures.get(embedding.progress)
        if frame is None or not self._is_stale("picture", frame, live.f1):
            return
        scores = ", ".join(f"{name} {text}" for name, text in views.score_texts(live).items())
        title = f"{self.graph.title}: {live.params}" + f"\n{scores}" * bool(live.f1)
        color = self.graph.labels or live.subset.communities
        figures = [embedding_figure(embedding, live.placed(frame), color, title)]
        picture = base64.b64encode(to_png(*figures, *[self.score_figure] * bool(live.f1))).decode()
        self._poller.hide(picture)
        bundle = {"image/png": picture, "text/plain": title}
        update_display(bundle, raw=True, display_id=self._picture_id)


def _slider(name: str, params: Params) -> widgets.SelectionSlider:
    return widgets.SelectionSlider(
        options=list(views.slider_values(name, params[name])),
        description=_title(name),
        continuous_update=False,
        layout={"width": "auto"},
        **_LABELLED,
    )


def _box(name: str) -> widgets.Widget:
    """Takes any allowed value of a setting."""
    options = {"description": _title(name), "layout": {"width": "220px"}, **_LABELLED}
    if name in CHOICES:
        return widgets.Dropdown(options=CHOICES[name], **options)
    low, high = RANGES[name]
    if isinstance(getattr(Params, name), int):
        return widgets.BoundedIntText(low, min=low, max=high, **options)
    return widgets.BoundedFloatText(low, min=low, max=high, step=None, **options)


def _title(name: str) -> str:
    symbol = NUMBERS[name].symbol if name in NUMBERS else name
    return f"{symbol} · {NUMBERS[name].title}" if len(symbol) == 1 else name.capitalize()


def _note(text: str) -> widgets.HTML:
    return widgets.HTML(f'<div style="opacity: 0.7; line-height: 1.4">{html.escape(text)}</div>')


def _row(children: list[Any]) -> widgets.HBox:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "grid_gap": "10px"})


def _column(width: int, *children: Any, grow: int = 1) -> widgets.VBox:
    return widgets.VBox(children, layout={"flex": f"{grow} 1 {width}px", "min_width": "0"})
