"""The figures of the lesson."""

from typing import Any

import plotly.graph_objects as go

_IN_PIXELS = {"size", "width", "xshift", "yshift", "t"}


def magnified(figure: go.Figure, factor: float) -> go.Figure:
    """The figure with its type, markers, lines and top margin enlarged."""

    def scaled(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: scaled(item, name) for name, item in value.items()}
        if key in ("data", "annotations"):
            return [scaled(item) for item in value]
        return value * factor if key in _IN_PIXELS and isinstance(value, int | float) else value

    return figure if factor == 1 else go.Figure(scaled(figure.to_dict()))
