"""The data that `web/walk_player.js` draws: a batch of a run's own walks."""

import numpy as np

from deepwalk_viz.explore import layout
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import Params, whole_number
from deepwalk_viz.views.browser import Data, add_part, class_part, node_part, pack, pack_positions

MAX_STEPS = 200  # shown of one walk
_BATCH, _BATCH_WITH_OWN_SCENES = 100, 6


def walk_player_data(
    graph: Graph, params: Params, start: int | None = None, first: int = 0
) -> Data:
    """Walks from number `first` on, in the trainer's order; or those that begin at row `start`."""
    walker = Walker(graph, params)
    whole = layout.fits_in_one_picture(graph)
    batch = _BATCH if whole else _BATCH_WITH_OWN_SCENES
    if start is None:
        first = whole_number("first", first, 0, 2**62) % max(walker.total, 1)
        walks = walker.between(first, min(first + batch, walker.total))
    else:
        first = 0
        walks = walker.starting_at(whole_number("start", start, 0, len(graph) - 1), batch)

    parts: Data = {}
    rows = np.arange(len(graph) if whole else 0)
    scene = add_part(parts, _scene(graph, rows, *layout.whole_graph(graph))) if whole else None
    shown = []
    for nodes, radii in zip(walks.nodes, walks.radii, strict=True):
        length = int((nodes >= 0).sum())
        walk = nodes[: min(length, MAX_STEPS)]
        if not whole:
            rows, edges = layout.neighbourhood(graph, walk)
            scene = add_part(parts, _scene(graph, rows, layout.positions(len(rows), edges), edges))
        shown.append(
            {
                "scene": scene,
                "length": length,
                "nodes": pack(np.searchsorted(rows, walk), "u2"),
                "radii": pack(radii[: len(walk)], "u2"),
            }
        )
    return {
        "graph": graph.digest,
        "scene": scene if whole else None,
        "walks": add_part(parts, {"list": shown}),
        "first": first,
        "total": walker.total,
        "start": None if start is None else {"row": start, "name": graph.display_names[start]},
        "window": params.window,
        "windows": True,
        "directed": graph.directed,
        "parts": parts,
    }


def _scene(graph: Graph, rows: np.ndarray, positions: np.ndarray, edges: np.ndarray) -> Data:
    return node_part(graph, rows) | {
        "colors": class_part(graph.labels, rows),
        "positions": pack_positions(positions),
        "edges": pack(edges, "u2"),
        "degrees": pack(graph.degrees[rows], "i4"),
    }
