"""One HTML file that is the exploration: the app's components, with no server and no network."""

import json
from base64 import b64decode
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template

import numpy as np

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.protocol import evaluate
from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.evaluation.verdict import verdict
from deepwalk_viz.explore import layout
from deepwalk_viz.explore.neighbours import nearest, unit_vectors
from deepwalk_viz.explore.projection import method_used, project
from deepwalk_viz.export.tables import Positions, points_of
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.live.subset import MAX_POINTS
from deepwalk_viz.params import NUMBERS, PARAMETERS
from deepwalk_viz.report import count
from deepwalk_viz.views import browser, colouring
from deepwalk_viz.views.live import METHOD_NAMES, shown_frames
from deepwalk_viz.views.scatter import Frame, color_part, scatter_data
from deepwalk_viz.views.walk_player import walk_player_data

NEAREST = 10
MAX_COLOURINGS = 30
MAX_WALK_STEPS = 300_000  # of all the walks in a page
SOME_WALKS = 24  # where there is no room for one from every node


@dataclass(frozen=True, eq=False)
class Timeline:
    """Pictures of these rows, in order. The last is of the embedding as it is saved."""

    rows: np.ndarray
    frames: list[Frame]

    def points(self, embedding: Embedding) -> np.ndarray | None:
        """The last picture as `project` would give it, unless it is of a sample."""
        if len(self.rows) < embedding.trained.sum():
            return None
        points = np.full((len(embedding.nodes), 2), np.nan, np.float32)
        points[self.rows] = self.frames[-1].positions
        return points

    def ends_like(self, other: "Timeline") -> bool:
        return np.array_equal(self.frames[-1].positions, other.frames[-1].positions)


def timeline_of(live: LiveRun, embedding: Embedding) -> Timeline | None:
    """The pictures that the Playground shows, if they have reached this snapshot."""
    frames = {at: frame for at, frame in shown_frames(live).items() if at <= embedding.progress}
    if embedding.progress not in frames:
        return None
    return Timeline(live.subset.plotted, list(frames.values()))


def page_html(embedding: Embedding, positions: Positions | Timeline = "umap") -> str:
    graph, params = embedding.graph, embedding.params
    timeline = _sampled(embedding, positions)
    rows, player = timeline.rows, _walks(embedding)
    scenes = {key: _rows_of(part) for key, part in player["parts"].items() if "rows" in part}
    colors: browser.Data = {}  # a scene of the same nodes as the map shares its colours

    def coloured(color: colouring.Colouring, rows: np.ndarray) -> str:
        return browser.add_part(colors, color_part(graph, color, rows))

    data = {
        "scatter": scatter_data(graph, timeline.frames, rows=rows),
        "player": player,
        "colourings": [
            {
                "title": title,
                "map": coloured(color, rows),
                "scenes": {key: coloured(color, drawn) for key, drawn in scenes.items()},
            }
            for title, color in _colourings(graph)
        ],
        "colors": colors,
        "ids": list(graph.index[rows]) if graph.names else None,
        "degrees": browser.pack(graph.degrees[rows], "i4"),
        "nearest": _nearest(embedding, rows),
    }
    observed = graph.sequences is not None
    texts = {
        "title": graph.title,
        "size": f"{count(len(graph), 'node')} · {count(graph.edge_count, 'edge')}",
        "source": "follows observed sequences" if observed else "takes random walks",
        "dimensions": str(params.dimensions),
        "left_out": _left_out(embedding, rows),
        "method": f"This run is {params.method}.",
        "credit": _credit(graph),
    }
    markup = {
        "score": _score_html(embedding),
        "settings": _settings_html(embedding),
        "data": json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
        "style": browser.STYLE + _asset("css"),
        "player": browser.module_source("walk_player"),
        "script": browser.module_source("scatter") + _asset("js"),
    }
    escaped = {name: escape(text) for name, text in texts.items()}
    return Template(_asset("html")).substitute(escaped | markup)


def _asset(suffix: str) -> str:
    return Path(__file__).with_suffix(f".{suffix}").read_text(encoding="utf-8")


def _sampled(embedding: Embedding, positions: Positions | Timeline) -> Timeline:
    """The pictures, of no more nodes than a page takes."""
    if isinstance(positions, Timeline):
        places = sample_rows(np.arange(len(positions.rows)), MAX_POINTS)
        frames = [Frame(frame.positions[places], frame.caption) for frame in positions.frames]
        return Timeline(positions.rows[places], frames)
    rows = sample_rows(np.flatnonzero(embedding.trained), MAX_POINTS)
    if not isinstance(positions, str):
        return Timeline(rows, [Frame(points_of(embedding, positions)[rows])])
    points = project(embedding, positions, rows=rows)
    method = method_used((len(rows), embedding.params.dimensions), positions)
    return Timeline(rows, [Frame(points, METHOD_NAMES[method])])


def _colourings(graph: Graph) -> list[tuple[str, colouring.Colouring]]:
    """With their titles. The page opens on the first."""
    titles = colouring.choices(graph)
    if graph.labels:  # finding communities would take longer than all the rest
        titles["label"] = graph.report.labels.column or "Label"
        del titles["community"]
    for name, cells in () if graph.attributes is None else graph.attributes.items():
        # Text that seldom repeats, such as an address, makes no colouring and should not travel.
        if cells.dtype.kind not in "biuf" and not 0 < 2 * cells.nunique() <= cells.count():
            titles.pop(f"{colouring.ATTRIBUTE}{name}", None)
    return [(titles[key], colouring.by_choice(graph, key)) for key in list(titles)[:MAX_COLOURINGS]]


def _nearest(embedding: Embedding, rows: np.ndarray) -> browser.Data:
    """For each of these rows, the places among them of its nearest, and their cosines."""
    unit, each = unit_vectors(embedding, rows), min(NEAREST, len(rows) - 1)
    places, cosines = nearest(unit, unit, each, np.arange(len(rows)))
    return {
        "each": each,
        "places": browser.pack(places, "u2"),
        "cosines": browser.pack(cosines, "f4"),
    }


def _walks(embedding: Embedding) -> browser.Data:
    """The run's first walks: one from every node, if the graph is drawn whole and they fit."""
    graph, params = embedding.graph, embedding.params
    complete = (
        layout.whole_drawing(graph) is not None
        and graph.sequences is None
        and len(graph) * params.walk_length <= MAX_WALK_STEPS
    )
    walks = max(len(graph), 100) if complete else SOME_WALKS
    return walk_player_data(graph, params, count=walks) | {"fixed": not complete}


def _rows_of(scene: browser.Data) -> np.ndarray:
    return np.frombuffer(b64decode(scene["rows"]["base64"]), "<i4")


def _left_out(embedding: Embedding, rows: np.ndarray) -> str:
    trained, notes = int(embedding.trained.sum()), []
    if len(rows) < trained:
        notes.append(
            f"The second picture and the search hold a random sample of {len(rows):,} of "
            f"the {trained:,} nodes, and list the nearest within it."
        )
    if isolated := len(embedding.nodes) - trained:
        notes.append(f"Not shown: {count(isolated, 'node')} without edges.")
    return " ".join(notes)


def _score_html(embedding: Embedding) -> str:
    if not can_score(embedding.graph.labels):
        return "<p>There is no Micro-F1, as it needs labelled nodes of two classes or more.</p>"
    scores = evaluate(embedding, progress=False)
    f1 = scores.micro_f1[scores.method == "deepwalk"].mean()
    judged = verdict(scores, embedding.graph)
    return (
        f"<div><strong>{f1:.1%}</strong><span><b>Micro-F1</b> The share of hidden labels "
        f"guessed right</span></div><p>{escape(judged.sentence)}</p>"
    )


def _settings_html(embedding: Embedding) -> str:
    params = embedding.params
    facts = [
        (one.title + f" ({one.symbol})" * (len(one.symbol) == 1), f"{params[name]:,g}", one.help)
        for name, one in NUMBERS.items()
        if name in PARAMETERS or params[name] != one.default
    ]
    facts.append(("Seed", str(params.seed), "With the same seed, the run repeats exactly."))
    if embedding.progress < 1:
        facts.append(("Stopped at", f"{embedding.progress:.0%}", "Training did not reach its end."))
    if embedding.newcomers is not None:
        facts.append(
            ("Added later", f"{len(embedding.newcomers):,}", "Nodes placed after training.")
        )
    return "".join(
        f"<div><dt>{escape(title)} <b>{value}</b></dt><dd>{escape(help)}</dd></div>"
        for title, value, help in facts
    )


def _credit(graph: Graph) -> str:
    sample = SAMPLES.get(graph.report.sample or "")
    return f"Data: {sample.credit}." if sample else ""
