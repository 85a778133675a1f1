"""Charts of the table that `sweep` gives.

The last item of a point's customdata describes its setting, so that a click can choose it.
"""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale, unlabel_rgb

from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.tuning.decision import (
    SWEPT,
    along,
    by_setting,
    check_metric,
    describe,
    seconds_text,
    value_text,
)
from deepwalk_viz.params import NUMBERS, Params, one_of
from deepwalk_viz.views import theme
from deepwalk_viz.views.score_figures import STYLES, add_curve, score_axis, score_format

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")


def sweep_curves(
    trials: pd.DataFrame,
    x: str,
    by: str | None = None,
    metric: str | None = None,
    netmf: float | None = None,
) -> go.Figure:
    """A score against one setting, with the spread over seeds.

    Parameters
    ----------
    trials : DataFrame
        The table that `sweep` gives.
    x : str
        The setting along the horizontal axis.
    by : str, optional
        Another setting, or "fraction": there is a curve for each of its values.
    metric : str, optional
        The column to draw; by default micro_f1, or auc on a graph without labels.
    netmf : float, optional
        A score at which to draw the line for endless walks.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> trials = dw.sweep(dw.load_sample("karate"), {"window": [1, 5]}, dimensions=8)
    >>> dw.charts.sweep_curves(trials, "window").data[1].x
    (1, 5)
    """
    if by is None and len(set(getattr(trials, "fraction", ()))) > 1:
        by = "fraction"
    metric = _check(trials, metric, x, by)
    values = sorted(set(trials[x]))
    scale = "category" if x == "objective" else "log" if min(values) > 0 else "linear"
    figure = theme.figure(
        xaxis={"title": title_of_setting(x), "type": scale, "tickvals": values},
        yaxis=score_axis(metric),
        showlegend=by is not None or netmf is not None,
    )
    groups: list[Any] = list(trials.groupby(by)) if by else [(None, trials)]
    for place, (value, rows) in enumerate(groups):
        name, style = "DeepWalk", STYLES["deepwalk"]
        if by:
            name = f"{percent(value)} known" if by == "fraction" else value_text(by, value)
            style = (_shade(place / len(groups)), "solid", SYMBOLS[place % len(SYMBOLS)])
        settings = [_described(point) for _, point in rows.groupby(x)]
        add_curve(figure, rows.groupby(x)[metric], name, style, 2 if by else 3, settings)
    if netmf is not None:
        color, dash, _ = STYLES["netmf"]
        figure.add_scatter(
            x=values,
            y=[netmf] * len(values),
            name="Endless walks (NetMF)",
            mode="lines",
            line={"color": color, "dash": dash},
            hovertemplate="%{y:.1%}",
        )
    return figure


def overview_curve(trials: pd.DataFrame, base: Params, name: str, metric: str) -> go.Figure:
    """One setting varied around `base`, with each value's time, on the scale of all the trials."""
    rows = along(trials, base, name)
    seconds = rows.groupby(name).seconds.median()
    ticks = [f"<b>{value}</b><br>{seconds_text(time)}" for value, time in seconds.items()]
    low, high = trials[metric].min(), trials[metric].max()
    margin = max(0.08 * (high - low), 0.005)
    figure = sweep_curves(rows, name, metric=metric).update_layout(
        xaxis={"ticktext": ticks, "tickangle": 0, "tickfont_size": 11},
        yaxis={"range": [low - margin, high + margin]},
        margin_t=8,
    )
    if base[name] not in seconds.index:
        return figure
    return figure.add_scatter(
        x=[base[name]],
        y=[rows[rows[name] == base[name]][metric].mean()],
        mode="markers",
        marker={"symbol": "circle-open", "size": 16, "color": theme.CONTRAST, "line_width": 2},
        hoverinfo="skip",
        cliponaxis=False,
    )


def sweep_heat_map(trials: pd.DataFrame, x: str, y: str, metric: str | None = None) -> go.Figure:
    """The mean score for each pair of values of two settings.

    Parameters
    ----------
    trials : DataFrame
        The table that `sweep` gives.
    x, y : str
        The settings along the axes.
    metric : str, optional
        As in `sweep_curves`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> trials = dw.sweep(dw.load_sample("karate"), {"p": [1, 2], "q": [1, 2]}, 1, dimensions=8)
    >>> dw.charts.sweep_heat_map(trials, "p", "q").data[0].z.shape
    (2, 2)
    """
    metric = _check(trials, metric, x, y)
    one_of("y", y, SWEPT)
    means, cells = trials.pivot_table(metric, y, x), trials.groupby([x, y])
    figure = theme.figure(
        xaxis={"title": title_of_setting(x), "type": "category", "showgrid": False},
        yaxis={"title": title_of_setting(y), "type": "category", "showgrid": False},
    )
    figure.add_heatmap(
        z=means.to_numpy(),
        x=means.columns.tolist(),
        y=means.index.tolist(),
        xgap=2,
        ygap=2,
        colorscale=theme.SEQUENTIAL,
        showscale=False,
        texttemplate=f"%{{z:{score_format(metric)}}}",
        hoverinfo="skip",
    )
    # Plotly cannot select a cell, so an unseen point lies on each.
    figure.add_scatter(
        x=[cell[0] for cell in cells.groups],
        y=[cell[1] for cell in cells.groups],
        mode="markers",
        marker={"symbol": "square", "size": 44, "color": "rgba(0, 0, 0, 0)"},
        customdata=[[_described(rows)] for _, rows in cells],
        hovertemplate="%{customdata[0]}<extra></extra>",
    )
    return figure.update_layout(
        xaxis_range=[-0.5, means.shape[1] - 0.5], yaxis_range=[-0.5, len(means) - 0.5]
    )


def time_tradeoff(
    trials: pd.DataFrame, metric: str | None = None, chosen: Params | None = None
) -> go.Figure:
    """Each setting's score against its training time, with the spread over seeds.

    Parameters
    ----------
    trials : DataFrame
        The table that `sweep` gives, or a search's `trials`.
    metric : str, optional
        As in `sweep_curves`.
    chosen : Params, optional
        A setting to mark with a star, such as `best_settings(trials).params`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> trials = dw.sweep(dw.load_sample("karate"), {"window": [1, 5]}, dimensions=8)
    >>> len(dw.charts.time_tradeoff(trials).data[0].x)
    2
    """
    metric = _check(
        trials, metric, *(name for name in SWEPT if name in getattr(trials, "columns", ()))
    )
    scores, seconds = by_setting(trials, metric), by_setting(trials, "seconds")
    varied = [name for name in SWEPT if len({setting[name] for setting in scores}) > 1]
    figure = theme.figure(
        xaxis={
            "title": "Training time on one core (s)",
            "type": "log",
            "dtick": "D2",
            "tickformat": "~g",
        },
        yaxis=score_axis(metric),
        showlegend=chosen is not None,
    )
    stars = [setting for setting in scores if chosen and describe(setting) == describe(chosen)]
    for name, settings, marker in (
        ("Tried", [s for s in scores if s not in stars], {"color": theme.ACCENT, "size": 9}),
        ("Cheapest good", stars, {"color": theme.CONTRAST, "size": 16, "symbol": "star"}),
    ):
        spreads = [scores[s].std(ddof=1) if len(scores[s]) > 1 else 0 for s in settings]
        figure.add_scatter(
            x=[np.median(seconds[setting]) for setting in settings],
            y=[scores[setting].mean() for setting in settings],
            error_y={"array": spreads, "thickness": 1, "width": 0},
            name=name,
            mode="markers+text" if len(varied) == 1 else "markers",  # more labels would overlap
            textposition="top center",
            cliponaxis=False,
            marker=marker,
            text=[describe(setting, varied) for setting in settings],
            customdata=[[describe(setting)] for setting in settings],
            hovertemplate=f"%{{text}}<br>%{{y:{score_format(metric)}}} "
            "in %{x:.2~g} s<extra></extra>",
        )
    return figure


def title_of_setting(name: str) -> str:
    if name not in NUMBERS or NUMBERS[name].symbol == name == "smoothing":
        return name.capitalize()
    return f"{NUMBERS[name].title} {NUMBERS[name].symbol}"


def _described(trials: pd.DataFrame) -> str:
    return describe(next(iter(by_setting(trials, "seconds"))))


def _check(trials: pd.DataFrame, metric: str | None, *settings: Any) -> str:
    """Only the seed may vary within a point, or its mean and spread would mislead."""
    metric = check_metric(trials, metric)
    present = [name for name in (*SWEPT, "fraction") if name in trials]
    one_of("A setting to plot", settings[0], [name for name in present if name in SWEPT])
    for name in (shown := [name for name in settings if name]):
        one_of("A setting to plot", name, present)
    for name in present:
        if name not in shown and trials.groupby(shown)[name].nunique().max() > 1:
            raise InputError(
                f"The trials also differ in {name}, which this chart does not show. Choose one "
                f"value, as in trials[trials.{name} == {trials[name].tolist()[0]!r}]."
            )
    return metric


def _shade(position: float) -> str:
    channels = unlabel_rgb(sample_colorscale(list(theme.SEQUENTIAL), 0.15 + 0.85 * position)[0])
    return "#" + bytes(map(round, channels)).hex()
