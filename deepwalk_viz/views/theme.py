"""Colours and figure defaults, so that every picture looks alike in light and dark."""

import html
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import plotly.graph_objects as go

ACCENT = "#5B5BD6"  # DeepWalk's own results
CONTRAST = "#D9730D"  # what they are set against
MUTED = "#7B818C"  # baselines, notes and axis text; legible on white and on near-black
UNLABELLED = "#A3A8B1"  # among labelled nodes
PLAIN = "#3F9AAE"  # every node of a graph without labels
GRID = "rgba(128, 134, 145, 0.2)"
# Viridis without its ends, which vanish on a dark or a light page.
SEQUENTIAL = ("#54439B", "#38649F", "#26878E", "#22A884", "#6CCB5A", "#D8D219")

# Six of Okabe and Ito's colours, and four that stay apart from them in each kind of colour
# blindness. No eye tells 39 colours apart, so every further ten classes take a new shape too.
_COLORS = (
    *("#0072B2", "#E69F00", "#CC79A7", "#009E73", "#56B4E9", "#D55E00"),
    *("#9C78FC", "#843C48", "#B4D89C", "#F0CC00"),
)
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")
_SHADES = (0.0, 0.2, -0.15, 0.1, -0.08, 0.28, -0.2)  # towards white, or towards black

PLOTLY_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"format": "png", "scale": 2},
}

BARE = {"visible": False, "fixedrange": True}  # the axes of a drawing
_AXIS = {
    "gridcolor": GRID,
    "linecolor": GRID,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 8},
}
# Streamlit lays its own text and grid colours over a template; elsewhere these apply.
_TEMPLATE = {
    "layout": {
        "font": {"family": "Source Sans, system-ui, sans-serif", "size": 13, "color": MUTED},
        "colorway": _COLORS,
        "colorscale": {"sequential": SEQUENTIAL},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
    }
}


def class_color(index: int) -> str:
    """The colour of `labels.classes[index]`, on every page."""
    lap, place = divmod(int(index), len(_COLORS))
    shade = _SHADES[lap % len(_SHADES)]
    towards = 255 if shade > 0 else 0
    channels = (round(c + (towards - c) * abs(shade)) for c in _channels(_COLORS[place]))
    return "#" + bytes(channels).hex().upper()


def class_symbol(index: int) -> str:
    """The marker shape of `labels.classes[index]`, by its Plotly name."""
    return _SYMBOLS[index // len(_COLORS) % len(_SYMBOLS)]


def translucent(color: str, alpha: float) -> str:
    red, green, blue = _channels(color)
    return f"rgba({red}, {green}, {blue}, {alpha})"


def escape(text: object) -> str:
    """Keep a user's text literal in Plotly, which reads tags but does not decode `&quot;`."""
    return html.escape(str(text), quote=False)


def shortened(name: str, most: int = 18) -> str:
    """A user's text, escaped, and cut to fit an axis."""
    return escape(name if len(name) <= most else name[: most - 1] + "…")


def figure(**layout: Any) -> "go.Figure":
    """An empty figure on a clear background, with `layout` laid over the defaults."""
    from deepwalk_viz.views.static import Figure

    defaults = {
        "template": _TEMPLATE,  # explicit, as importing Streamlit replaces Plotly's default
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "margin": {"l": 8, "r": 8, "t": 32, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "modebar": {"bgcolor": "rgba(0, 0, 0, 0)", "color": MUTED, "activecolor": ACCENT},
    }
    return Figure(layout=defaults).update_layout(**layout)


def _channels(color: str) -> bytes:
    return bytes.fromhex(color.removeprefix("#"))


def segments(starts: np.ndarray, ends: np.ndarray, **line: object) -> "go.Scatter":
    """Straight lines between matching points, as one trace."""
    import plotly.graph_objects as go

    x, y = np.stack([starts, ends, np.full(np.shape(starts), np.nan)], axis=1).reshape(-1, 2).T
    return go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)
