"""The data of the live scatter, which `web/scatter.js` draws."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.views import theme
from deepwalk_viz.views.browser import Data, add_part, class_part, node_part, pack, pack_positions


@dataclass(frozen=True, eq=False)
class Frame:
    positions: np.ndarray  # plotted rows x 2, in any units
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Scale:
    """Colour by a number. Nodes whose value is NaN are grey."""

    title: str
    values: np.ndarray  # one for each row of the graph
    log: bool = False
    limits: tuple[float, float] | None = None  # by default, the lowest and highest value drawn


def scatter_data(
    graph: Graph,
    frames: Sequence[Frame],
    *,
    rows: np.ndarray | None = None,
    color: Labels | Scale | None = None,
    highlight: Iterable[int] = (),
    note: str = "",
    lasso: bool = False,
    lassoed: np.ndarray | None = None,
    axes: bool = False,
    steady: bool = False,
) -> Data:
    """Plot `rows` of the graph (default: all), coloured by its labels unless `color` is given.

    Several frames, aligned with each other, get a timeline. `highlight` rings and names some rows,
    the first most strongly. `axes` is for coordinates that mean something, such as vectors at d=2.
    Each frame fills the view, unless `steady` puts all on one scale. `lasso` offers that tool,
    and `lassoed` says which rows are in it, where the page keeps that.
    """
    rows = np.arange(len(graph)) if rows is None else np.asarray(rows)
    if any(frame.positions.shape != (len(rows), 2) for frame in frames):
        raise ValueError(f"Each frame needs {len(rows)} x 2 positions, one pair a plotted row.")
    extent = np.concatenate([frame.positions for frame in frames]) if steady and frames else None
    parts: Data = {}
    return {
        "graph": graph.digest,
        "nodes": add_part(parts, node_part(graph, rows)),
        "colors": add_part(parts, color_part(graph, color, rows)),
        "frames": [add_part(parts, pack_positions(frame.positions, extent)) for frame in frames],
        "captions": [frame.caption for frame in frames],
        "highlight": [int(row) for row in highlight],
        "note": note,
        "lasso": lasso,
        "lassoed": lassoed is not None and add_part(parts, {"rows": pack(lassoed, "i4")}),
        "axes": axes,
        "parts": parts,
    }


def color_part(graph: Graph, color: Labels | Scale | None, rows: np.ndarray) -> Data:
    """The colours of these rows. One side of a two-mode graph is hollow: that without labels."""
    if isinstance(color, Scale):
        part = _scale_part(color, rows)
    else:
        part = class_part(color or graph.labels, rows)
    if len(graph.side_names) < 2:
        return part
    solid = int(graph.side_codes[graph.on_labelled_side.argmax()])
    sides = [graph.side_names[solid], graph.side_names[1 - solid]]
    return part | {"sides": sides, "hollow": pack(graph.side_codes[rows] != solid, "u2")}


def _scale_part(scale: Scale, rows: np.ndarray) -> Data:
    values = np.asarray(scale.values, dtype=float)[rows]
    usable = values[np.isfinite(values) & ((values > 0) | (not scale.log))]
    low, high = (float(usable.min()), float(usable.max())) if len(usable) else (1.0, 1.0)
    low, high = scale.limits or (low, high)
    ramp = {"title": scale.title, "log": scale.log, "low": low, "high": high}
    return {
        "classes": [],
        "plain": theme.UNLABELLED,
        "ramp": ramp | {"colors": theme.SEQUENTIAL},
        "values": pack(values, "f4"),
    }
