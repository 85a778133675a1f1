"""The widget that `playground` returns."""

import threading
import time
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets
import plotly.graph_objects as go

from deepwalk_viz.cores import in_background
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.scoring import F1
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.run import LiveRun, is_small
from deepwalk_viz.model.cost import check_fits
from deepwalk_viz.notebook.components import Scatter, WalkPlayer
from deepwalk_viz.params import PARAMETERS, RANGES, Params
from deepwalk_viz.views import live as views
from deepwalk_viz.views.theme import PLOTLY_CONFIG
from deepwalk_viz.views.walk_player import walk_player_data
from deepwalk_viz.views.wording import duration

HEIGHT, CHART_WIDTH, TICK = 430, 350, 0.25


class Playground(widgets.VBox):
    """Sliders, walks, the live projection and F1. Training runs in the background."""

    def __init__(self, graph: Graph, params: Params) -> None:
        self.graph, self.params = graph, params
        self.selection: list[str] = []  # the ids that are lassoed, or else the one clicked
        self._live = LiveRun(graph, params)
        self._previous: LiveRun | None = None
        self._stop = threading.Event()
        self._trainer: threading.Thread | None = None
        self._drawing = threading.RLock()
        self._drawn: object = None
        self._timing = (0.0, 0.0)  # when training began, and how far it is
        self._error: Exception | None = None

        self.controls = {name: self._slider(name) for name in PARAMETERS}
        low, high = RANGES["seed"]
        self.controls["seed"] = widgets.BoundedIntText(
            params.seed, min=low, max=high, description="Seed", layout={"width": "170px"}
        )
        for name, control in self.controls.items():
            control.observe(partial(self._change, name), "value")
        train = widgets.Button(description="Train", button_style="primary")
        train.on_click(lambda _: self.train())
        self._stop_button = widgets.Button(description="Stop")
        self._stop_button.on_click(lambda _: self.stop())
        self._progress = widgets.FloatProgress(max=1, layout={"width": "120px"})
        self._status, self._score = widgets.Label(), widgets.HTML()
        self._player = WalkPlayer(self._play, HEIGHT)
        self._scatter = Scatter(self._pick, HEIGHT)
        self._chart = go.FigureWidget(views.score_figure(self._live))
        self._chart.update_layout(width=CHART_WIDTH, height=HEIGHT - 40)
        self._chart._config = self._chart._config | PLOTLY_CONFIG | {"displayModeBar": False}

        sliders = [_column(220, self.controls[n], _small(p.help)) for n, p in PARAMETERS.items()]
        actions = [train, self._stop_button, self.controls["seed"], self._progress, self._status]
        self._caption = _small("")
        panels = [
            _column(320, _small("Walks: each is read as a sentence"), self._player),
            _column(320, self._caption, self._scatter),
            _column(CHART_WIDTH, self._score, self._chart, grow=0),
        ]
        if self._live.subset.split is None:
            panels[-1].children = [self._score]
        wrap = {"flex_flow": "row wrap", "grid_gap": "10px"}
        super().__init__([widgets.HBox(row, layout=wrap) for row in (sliders, actions, panels)])
        self._settle()

    @property
    def embedding(self) -> Embedding | None:
        """The newest snapshot, or None before the first run."""
        return self._live.run

    @property
    def f1(self) -> F1 | None:
        return self._live.f1

    @property
    def score_figure(self) -> go.Figure:
        return go.Figure(views.score_figure(self._live, self._previous))

    def train(self) -> None:
        """Start a run with the current settings, in place of any that is under way."""
        self.stop()
        with self._drawing:
            self._previous = self._live if self._live.scores else self._previous
            self._live, self._stop = LiveRun(self.graph, self.params), threading.Event()
            self._timing, self._error = (time.monotonic(), 0.0), None
            self._trainer = in_background(self._run, self._live, self._stop)
        in_background(self._follow, self._live, self._trainer)

    def stop(self) -> None:
        """End the run, and keep what it has learnt."""
        self._stop.set()

    def wait(self) -> Embedding | None:
        """Block until the run has ended, and return `embedding`. An interrupt stops the run."""
        try:
            while self._trainer and self._trainer.is_alive():
                time.sleep(0.05)
        except KeyboardInterrupt:
            self.stop()
            raise
        if self._error:
            raise self._error
        return self.embedding

    def close(self) -> None:
        self.stop()
        super().close()

    def _slider(self, name: str) -> widgets.SelectionSlider:
        parameter, value = PARAMETERS[name], getattr(self.params, name)
        return widgets.SelectionSlider(
            options=list(views.slider_values(name, value)),
            value=value,
            description=f"{parameter.symbol} · {parameter.title}",
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "auto"},
        )

    def _change(self, name: str, change: dict[str, Any]) -> None:
        self.params = replace(self.params, **{name: change["new"]})
        self._settle()

    def _settle(self) -> None:
        self._play({})
        if is_small(self.graph, self.params):
            self.train()
        self._draw()

    def _play(self, request: dict[str, Any]) -> None:
        start, first = request.get("start"), request.get("first", 0)
        self._player.show(walk_player_data(self.graph, self.params, start, first))

    def _pick(self, picked: dict[str, Any]) -> None:
        rows = picked.get("lassoed") or [picked.get("row")]
        self.selection = [self.graph.nodes[row] for row in rows if row is not None]

    def _run(self, live: LiveRun, stop: threading.Event) -> None:
        def note(progress: float) -> None:
            if live is self._live:
                self._timing = (self._timing[0], progress)

        try:
            live.train(stop.is_set, note)
        except Exception as error:  # a thread's traceback would land under some other cell
            if live is self._live:
                self._error = error

    def _follow(self, live: LiveRun, trainer: threading.Thread) -> None:
        """Redraw while the run trains, then while its replay is filled in."""

        def superseded() -> bool:
            return live is not self._live or self.comm is None

        worker = trainer
        while not superseded() and (worker.is_alive() or live.incomplete):
            self._draw()
            if not worker.is_alive():
                worker = in_background(live.complete, superseded)
                time.sleep(TICK)
            worker.join(TICK)
        self._draw()

    def _draw(self) -> None:
        with self._drawing:
            live = self._live
            busy = self._trainer is not None and not live.ended
            self._stop_button.disabled = not busy
            self._progress.value = self._timing[1]
            self._progress.layout.display = None if busy else "none"
            self._status.value = self._describe(busy)
            state = (live, live.pictures, live.scores, live.subset.filled, busy)
            if state == self._drawn:
                return
            self._drawn = state
            hint = "Training…" if self._trainer else "Press Train to learn vectors."
            self._scatter.show(views.embedding_data(live, hint) | {"report": True, "lasso": True})
            self._caption.value = _small(f"Embedding: {views.embedding_caption(live)}").value
            scores = (f"{name} <b>{text}</b>" for name, text in views.score_texts(live).items())
            self._score.value = f"{' &emsp; '.join(scores)}{_small(views.score_note(live)).value}"
            self._chart.update(views.score_figure(live, self._previous))

    def _describe(self, busy: bool) -> str:
        run, (began, progress) = self._live.run, self._timing
        if busy:
            left = (time.monotonic() - began) * (1 / max(progress, 1e-9) - 1)
            return f"Training: {duration(left)} left" if progress > 0.002 else "Training…"
        try:
            check_fits(self.graph, self.params)
        except InputError as error:
            return str(error)
        if self._error:
            return f"Training failed: {self._error}"
        if run is None or self._live.params != self.params:
            stale = "Out of date. " if run else ""
            return f"{stale}Training takes {views.cost(self.graph, self.params)}."
        return f"{'Trained' if run.progress == 1 else 'Stopped'}: {views.outcome(run)}"


def _small(text: str) -> widgets.HTML:
    return widgets.HTML(f'<div style="opacity: 0.7; line-height: 1.4">{text}</div>')


def _column(width: int, *children: Any, grow: int = 1) -> widgets.VBox:
    return widgets.VBox(children, layout={"flex": f"{grow} 1 {width}px", "min_width": "0"})
