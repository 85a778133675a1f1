"""Plotly figures as plain pictures, for a notebook that is read without a kernel or JavaScript.

Plotly's own export needs a Chrome. This redraws, with Matplotlib, the few kinds of trace that
the library's figures use.
"""

import base64
import html
import re
from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.views import theme

_MARKERS = {"square": "s", "triangle-up": "^", "diamond": "D", "triangle-down": "v", "cross": "P"}
_DASHES = {"dash": "--", "longdash": "--", "dot": ":", "dashdot": "-."}


class Figure(go.Figure):
    """A Plotly figure that also leaves a PNG in the notebook, which every viewer can show."""

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if not (bundle := self._repr_mimebundle_()):  # a terminal, where Plotly opens a browser
            return super()._ipython_display_()
        with suppress(NotImplementedError, TypeError, ValueError):  # the user's own kind of trace
            bundle["image/png"] = base64.b64encode(to_png(self)).decode()
        return display(bundle, raw=True)


def to_png(*figures: go.Figure) -> bytes:
    """The figures side by side."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure as Canvas

    style: Any = {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(style | {"text.parse_math": False}):
        canvas = Canvas((3 + 4.5 * len(figures), 4.6), layout="constrained")
        widths = [3] + [2] * (len(figures) - 1)
        parts = canvas.subfigures(1, len(figures), squeeze=False, width_ratios=widths)[0]
        for figure, part in zip(figures, parts, strict=True):
            _draw(figure, part)
        canvas.savefig(file := BytesIO(), format="png", dpi=90)
    return file.getvalue()


def _draw(figure: go.Figure, part: Any) -> None:
    layout = figure.layout
    rows = sorted({getattr(trace, "yaxis", None) or "y" for trace in figure.data}) or ["y"]
    panels = dict(
        zip(rows, part.subplots(len(rows), sharex=True, squeeze=False)[:, 0], strict=True)
    )
    for trace in figure.data:
        if trace.type not in _TRACES:
            raise NotImplementedError(trace.type)
        if trace.type in ("heatmap", "bar") or trace.x is not None:
            _TRACES[trace.type](panels[getattr(trace, "yaxis", None) or "y"], trace)
    headings = [_text(note.text) for note in layout.annotations if note.yref == "paper"]
    for number, (row, panel) in enumerate(panels.items()):
        _style_axis(panel, "y", layout[f"yaxis{row[1:]}"])
        if len(headings) == len(rows) > 1:
            panel.set_title(headings[number], loc="left", fontsize=9)
    _style_axis(panel, "x", layout.xaxis)
    for shape in layout.shapes:
        if shape.type == "line":
            line = panel.axvline if shape.x0 == shape.x1 else panel.axhline
            line(shape.x0 if shape.x0 == shape.x1 else shape.y0, color=theme.MUTED, linestyle=":")
    part.suptitle(_text(layout.title.text), fontsize=10)
    handles, names = panels[rows[0]].get_legend_handles_labels()
    if names and (layout.showlegend or (layout.showlegend is None and len(names) > 1)):
        beside = layout.legend.orientation == "v"
        place = "outside right center" if beside else "outside lower center"
        part.legend(handles, names, loc=place, ncols=1 if beside else 3, frameon=False)


def _style_axis(panel: Any, which: str, axis: Any) -> None:
    from matplotlib.ticker import LogFormatter, PercentFormatter, StrMethodFormatter

    drawn = getattr(panel, f"{which}axis")
    if axis.visible is False:
        drawn.set_visible(False)
        panel.spines["bottom" if which == "x" else "left"].set_visible(False)
    if axis.type == "log":
        panel.set(**{f"{which}scale": "log"})
        drawn.set_major_formatter(StrMethodFormatter("{x:g}"))
        drawn.set_minor_formatter(LogFormatter())
    elif axis.range:
        panel.set(**{f"{which}lim": axis.range})
    if axis.autorange == "reversed":
        drawn.set_inverted(True)
    if axis.scaleanchor:
        panel.set_aspect("equal", adjustable="datalim")
    if axis.tickvals is not None:
        labels = None if axis.ticktext is None else [_text(text) for text in axis.ticktext]
        limits = drawn.get_view_interval().copy()
        drawn.set_ticks(list(axis.tickvals), labels)
        drawn.set_view_interval(*limits, ignore=True)
        drawn.set_ticks([], minor=True)
    if "%" in f"{axis.tickformat}{axis.ticksuffix}":
        drawn.set_major_formatter(PercentFormatter(100 if axis.ticksuffix else 1))
    drawn.set_label_text(_text(axis.title.text))


def _scatter(panel: Any, trace: Any) -> None:
    x, y, marker, mode = (
        np.asarray(trace.x),
        np.asarray(trace.y),
        trace.marker,
        trace.mode or "lines",
    )
    label = _text(trace.name) if trace.showlegend is not False and len(x) else None
    color = _color(trace.line.color or theme.ACCENT)
    if getattr(trace, "fill", None) == "toself":
        panel.fill(x, y, color=_color(trace.fillcolor or theme.GRID), linewidth=0)
        return
    if "lines" in mode:
        dash = _DASHES.get(trace.line.dash, "-")
        panel.plot(x, y, dash, color=color, linewidth=0.75 * (trace.line.width or 2), label=label)
        label = None
    if "markers" in mode:
        symbol = marker.symbol if isinstance(marker.symbol, str) else ""
        colors, hollow = _colors(marker, color), symbol.endswith("-open")
        paint = (
            {"facecolors": "none", "edgecolors": colors} if hollow else {"color": colors, "lw": 0}
        )
        area = 0.5 * np.asarray(6 if marker.size is None else marker.size, float) ** 2
        shape = _MARKERS.get(symbol.removesuffix("-open"), "o")
        panel.scatter(x, y, area, marker=shape, label=label, **paint)


def _bar(panel: Any, trace: Any) -> None:
    across = trace.orientation == "h"
    places, lengths = (trace.y, trace.x) if across else (trace.x, trace.y)
    places = range(len(lengths)) if places is None else places
    places = [_text(place) if isinstance(place, str) else place for place in places]
    # A later series is drawn narrower, over the one before.
    width = 0.8 / (1 + len(panel.containers))
    (panel.barh if across else panel.bar)(
        places, lengths, width, color=_colors(trace.marker), label=_text(trace.name)
    )


def _heatmap(panel: Any, trace: Any) -> None:
    cells = np.array(trace.z, float)
    panel.figure.colorbar(panel.imshow(cells, aspect="auto", origin="lower"), ax=panel)
    for axis, names in ((panel.xaxis, trace.x), (panel.yaxis, trace.y)):
        if names is not None:
            axis.set_ticks(range(len(names)), [_text(name) for name in names])


def _box(panel: Any, trace: Any) -> None:
    if trace.median is None:
        raise NotImplementedError("box")
    places = list(trace.x)
    color = _color(trace.line.color or trace.marker.color or theme.ACCENT)
    if trace.lowerfence is not None:
        panel.vlines(places, trace.lowerfence, trace.upperfence, color=color, linewidth=1)
    panel.bar(places, np.subtract(trace.q3, trace.q1), 0.5, trace.q1, color=color, alpha=0.3)
    panel.scatter(places, trace.median, 300, marker="_", color=color)


def _colors(marker: Any, default: Any = theme.ACCENT) -> Any:
    """One colour, or one for each mark."""
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    if marker.color is None or isinstance(marker.color, str) or not len(marker.color):
        return _color(marker.color if isinstance(marker.color, str) else default)
    if isinstance(marker.color[0], str):
        return [_color(color) for color in marker.color]
    stops = [color for _, color in marker.colorscale or enumerate(theme.SEQUENTIAL)]
    scale = LinearSegmentedColormap.from_list("", [_color(color) for color in stops])
    return scale(Normalize(marker.cmin, marker.cmax)(np.asarray(marker.color, float)))


def _color(color: Any) -> Any:
    if not str(color).startswith("rgb"):
        return color
    red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", color))
    return (red / 255, green / 255, blue / 255, *alpha)


def _text(text: object) -> str:
    """Plotly's tags go; a user's text, which was escaped, comes back as it was."""
    return html.unescape(
        re.sub(r"<[^>]*>", "", str("" if text is None else text).replace("<br>", "\n"))
    )


_TRACES = dict.fromkeys(("scatter", "scattergl", "scatter3d"), _scatter) | {
    "bar": _bar,
    "heatmap": _heatmap,
    "box": _box,
}
