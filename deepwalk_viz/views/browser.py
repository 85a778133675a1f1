"""What the two browser components share: their source text and the form of their data.

Data is a JSON-safe dict. Its bulky pieces sit in `data["parts"]` under ids made from their
content, so that a host can leave out those that the browser already has.
"""

import base64
import hashlib
import json
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.views import theme

Data = dict[str, Any]

_FOLDER = Path(__file__).with_name("web")
_IMPORTS = {"scatter": ("scatter_drawing", "scatter_saving"), "walk_player": ("walk_drawing",)}
STYLE = (_FOLDER / "components.css").read_text(encoding="utf-8")
_NAN = 65_535  # stands for a position that is not a number


@cache
def module_source(name: str) -> str:
    """The ES module "scatter" or "walk_player", which exports `mount(element, data, emit)`."""
    # Hosts load a module from text, where a relative import has nothing to be relative to.
    files = ("stage", *_IMPORTS[name], name)
    source = "".join((_FOLDER / f"{file}.js").read_text(encoding="utf-8") for file in files)
    return re.sub(r"^import \{[^}]*\} from .*$", "", source, flags=re.MULTILINE)


def add_part(parts: Data, part: Data) -> str:
    """Put `part` in `parts` and return its id."""
    part_id = hashlib.sha256(json.dumps(part).encode()).hexdigest()[:16]
    parts[part_id] = part
    return part_id


def without_parts(data: Data, sent: Collection[str]) -> Data:
    """`data` with None in place of the parts whose ids are in `sent`."""
    parts = {key: None if key in sent else part for key, part in data["parts"].items()}
    return data | {"parts": parts}


def pack(values: np.ndarray, dtype: str) -> Data:
    """An array that arrives as a flat typed array; `dtype` is "u2", "i4" or "f4"."""
    raw = np.asarray(values).astype(f"<{dtype}").tobytes()
    return {"dtype": dtype, "base64": base64.b64encode(raw).decode()}


def pack_positions(positions: np.ndarray, extent: np.ndarray | None = None) -> Data:
    """Points as two bytes a coordinate, on a grid over their bounding box or that of `extent`."""
    extent = positions if extent is None else extent
    inside = extent[np.isfinite(extent).all(axis=1)].astype(float)
    inside = inside if len(inside) else np.zeros((1, 2))
    known = np.isfinite(positions).all(axis=1, keepdims=True)
    low, high = inside.min(axis=0), inside.max(axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    unit = float(half.max()) or 1.0
    grid = np.rint(((positions - centre) / unit + 1) * (_NAN - 1) / 2)
    return {
        "grid": pack(np.where(known, grid, _NAN), "u2"),
        "half": (half / unit).tolist(),
        "centre": centre.tolist(),
        "unit": unit,
    }


def node_part(graph: Graph, rows: np.ndarray) -> Data:
    names = graph.display_names
    return {"rows": pack(rows, "i4"), "names": [names[row] for row in rows.tolist()]}


def class_part(labels: Labels | None, rows: np.ndarray) -> Data:
    """The classes that occur in these rows, and each row's share of them as a sparse matrix."""
    if labels is None:
        return {"classes": [], "plain": theme.PLAIN}
    matrix = labels.matrix[rows]
    present, members, sizes = np.unique(matrix.indices, return_inverse=True, return_counts=True)
    classes = [
        {
            "name": labels.classes[index],
            "color": theme.class_color(index),
            "symbol": theme.class_symbol(index),
            "size": size,
        }
        for index, size in zip(present.tolist(), sizes.tolist(), strict=True)
    ]
    return {
        "classes": classes,
        "starts": pack(matrix.indptr, "i4"),
        "members": pack(members, "i4"),
        "plain": theme.UNLABELLED,
    }
