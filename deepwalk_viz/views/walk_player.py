"""The data that `web/walk_player.js` draws: a batch of a run's own walks."""

import numpy as np

from deepwalk_viz.explore import layout
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.model.walks import Walker, step_chances
from deepwalk_viz.params import Params, whole_number
from deepwalk_viz.views.browser import Data, add_part, node_part, pack, pack_positions
from deepwalk_viz.views.scatter import Scale, color_part

MAX_STEPS = 200  # shown of one walk
MAX_CHANCES = 250  # edges of one node on which a chance is drawn: the likeliest
_BATCH, _SMALL_BATCH = 100, 6  # the second is for walks that bring their own scenes or chances
BACK, NEAR, AWAY = range(3)  # a step, by node2vec's distance from the node before


def walk_player_data(
    graph: Graph,
    params: Params,
    start: int | None = None,
    first: int = 0,
    *,
    count: int | None = None,
    color: Labels | Scale | None = None,
) -> Data:
    """Walks from number `first` on, in the trainer's order; or those that begin at row `start`.

    A scene is a drawing of the whole graph or, if that is too large, of one walk's neighbourhood.
    Nodes are coloured by their labels unless `color` is given.
    """
    walker = Walker(graph, params)
    biased = (params.p, params.q) != (1, 1) and graph.sequences is None
    whole = layout.whole_drawing(graph)
    count = count or (_BATCH if whole and not biased else _SMALL_BATCH)
    if start is None:
        first = whole_number("first", first, 0, 2**62) % max(walker.total, 1)
        walks = walker.between(first, min(first + count, walker.total))
    else:
        first = 0
        walks = walker.starting_at(whole_number("start", start, 0, len(graph) - 1), count)

    parts: Data = {}
    scene = whole and add_part(parts, _scene(graph, whole, color))
    shown = []
    for number, (nodes, radii) in enumerate(zip(walks.nodes, walks.radii, strict=True)):
        length = int((nodes >= 0).sum())
        walk = nodes[: min(length, MAX_STEPS)]
        drawing = whole or layout.walk_drawing(graph, walk)
        shown.append(
            {
                "scene": scene or add_part(parts, _scene(graph, drawing, color)),
                "length": length,
                "nodes": pack(np.searchsorted(drawing.rows, walk), "u2"),
                "radii": pack(radii[: len(walk)], "u2"),
            }
        )
        if biased and number < _SMALL_BATCH:
            shown[-1]["chances"] = [
                _chances(graph, params, walk[:steps], drawing.rows) for steps in range(1, len(walk))
            ]
    return {
        "graph": graph.digest,
        "scene": scene,
        "walks": add_part(parts, {"list": shown}),
        "first": first,
        "opening": _furthest(walks.nodes, whole) if whole and whole.space == "globe" else 0,
        "total": walker.total,
        "start": None if start is None else {"row": start, "name": graph.display_names[start]},
        "window": params.window,
        "windows": True,
        "directed": graph.directed,
        "parts": parts,
    }


def _scene(graph: Graph, drawing: layout.Drawing, color: Labels | Scale | None) -> Data:
    return node_part(graph, drawing.rows) | {
        "colors": color_part(graph, color, drawing.rows),
        "positions": pack_positions(drawing.positions),
        "space": drawing.space,
        "unplaced": drawing.unplaced,
        "edges": pack(drawing.edges, "u2"),
        "degrees": pack(graph.degrees[drawing.rows], "i4"),
    }


def _furthest(walks: np.ndarray, drawing: layout.Drawing) -> int:
    """The walk to play first on a map: that whose first steps see the most cells of a grid."""
    cells = (drawing.positions // (np.ptp(drawing.positions, axis=0).max() / 8)) @ [1, 100]
    seen = [len(set(cells[walk[walk >= 0]])) for walk in walks[:_BATCH, :16]]
    return int(np.argmax(seen)) if seen else 0


def _chances(graph: Graph, params: Params, walk: np.ndarray, drawn: np.ndarray) -> Data:
    """Where a walk may go next: the chance of each drawn neighbour, and of each kind of step."""
    previous = int(walk[-2]) if len(walk) > 1 else None
    rows, chances = step_chances(graph, previous, int(walk[-1]), params.p, params.q)
    kinds = np.full(len(rows), AWAY)
    if previous is not None:
        edges = graph.adjacency
        kinds[np.isin(rows, edges.indices[slice(*edges.indptr[previous : previous + 2])])] = NEAR
        kinds[rows == previous] = BACK
    shown = np.flatnonzero(np.isin(rows, drawn))
    shown = shown[np.argsort(-chances[shown], kind="stable")[:MAX_CHANCES]]
    return {
        "nodes": pack(np.searchsorted(drawn, rows[shown]), "u2"),
        "chances": pack(chances[shown], "f4"),
        "kinds": pack(kinds[shown], "u2"),
        "totals": np.bincount(kinds, chances, minlength=3).tolist(),
    }
