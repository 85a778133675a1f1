"""Charts of the table that `sweep` gives."""

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale, unlabel_rgb

from deepwalk_viz.errors import InputError, expect_table
from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.scoring import METRICS
from deepwalk_viz.params import PARAMETERS, Params, one_of
from deepwalk_viz.views import theme
from deepwalk_viz.views.score_figures import STYLES, add_curve, score_axis

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")


def sweep_curves(
    trials: pd.DataFrame,
    x: str,
    by: str | None = None,
    metric: str = "micro_f1",
    netmf: float | None = None,
) -> go.Figure:
    """F1 against the parameter `x`, with the spread over seeds.

    There is a curve for each value of `by`, a parameter or "fraction", and a line at `netmf`.
    """
    if by is None and len(set(getattr(trials, "fraction", ()))) > 1:
        by = "fraction"
    _check(trials, metric, x, by)
    figure = theme.figure(
        xaxis={"title": _title(x), "type": "log", "tickvals": sorted(set(trials[x]))},
        yaxis=score_axis(metric),
        hovermode="x unified",
        showlegend=by is not None or netmf is not None,
    )
    if by is None:
        add_curve(figure, trials.groupby(x)[metric], "DeepWalk", STYLES["deepwalk"], 3)
    else:
        groups = trials.groupby(by)
        for place, (value, rows) in enumerate(groups):
            name = (
                f"{percent(value)} known"
                if by == "fraction"
                else f"{PARAMETERS[by].symbol}={value}"
            )
            style = (_shade(place / groups.ngroups), "solid", SYMBOLS[place % len(SYMBOLS)])
            add_curve(figure, rows.groupby(x)[metric], name, style)
    if netmf is not None:
        color, dash, _ = STYLES["netmf"]
        figure.add_scatter(
            x=sorted(set(trials[x])),
            y=[netmf] * trials[x].nunique(),
            name="Endless walks (NetMF)",
            mode="lines",
            line={"color": color, "dash": dash},
            hovertemplate="%{y:.1%}",
        )
    return figure


def sweep_heat_map(trials: pd.DataFrame, x: str, y: str, metric: str = "micro_f1") -> go.Figure:
    """Mean F1 for each pair of values of two parameters."""
    _check(trials, metric, x, y)
    one_of("y", y, PARAMETERS)
    means = trials.pivot_table(metric, y, x)
    figure = theme.figure(
        xaxis={"title": _title(x), "type": "category", "showgrid": False},
        yaxis={"title": _title(y), "type": "category", "showgrid": False},
    )
    return figure.add_heatmap(
        z=means.to_numpy(),
        x=means.columns.tolist(),
        y=means.index.tolist(),
        xgap=2,
        ygap=2,
        colorscale=theme.SEQUENTIAL,
        showscale=False,
        texttemplate="%{z:.1%}",
        hovertemplate=f"{METRICS[metric]} %{{z:.1%}}<extra></extra>",
        hoverongaps=False,
    )


def time_tradeoff(
    trials: pd.DataFrame, metric: str = "micro_f1", chosen: Params | None = None
) -> go.Figure:
    """Each setting's F1 against its training time, with the spread over seeds."""
    _check(trials, metric, *PARAMETERS)
    settings = trials.groupby(list(PARAMETERS), as_index=False).agg(
        seconds=("seconds", "median"), score=(metric, "mean"), spread=(metric, "std")
    )
    names = pd.Series([str(Params(**row)) for row in settings[list(PARAMETERS)].to_dict("records")])
    varied = [name for name in PARAMETERS if settings[name].nunique() > 1]
    labelled = len(varied) == 1 and chosen is None  # any more labels would overlap
    if labelled:
        names = f" {PARAMETERS[varied[0]].symbol}=" + settings[varied[0]].astype(str)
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
    for name, rows, marker in (
        ("Tried", names != str(chosen), {"color": theme.ACCENT, "size": 9}),
        ("Chosen", names == str(chosen), {"color": theme.CONTRAST, "size": 16, "symbol": "star"}),
    ):
        figure.add_scatter(
            x=settings.seconds[rows].tolist(),
            y=settings.score[rows].tolist(),
            error_y={"array": settings.spread[rows].fillna(0).tolist(), "thickness": 1, "width": 0},
            name=name,
            mode="markers+text" if labelled else "markers",
            textposition="top right",
            cliponaxis=False,
            marker=marker,
            text=names[rows].tolist(),
            hovertemplate="%{text}<br>%{y:.1%} in %{x:.2~g} s<extra></extra>",
        )
    return figure


def _check(trials: pd.DataFrame, metric: str, first: str, *others: str | None) -> None:
    """Only the seed may vary within a point, or its mean and spread would mislead."""
    expect_table(trials, "sweep", "fraction", "seconds", *PARAMETERS)
    one_of("metric", metric, METRICS)
    one_of("A setting to plot", first, PARAMETERS)
    for name in filter(None, others):
        one_of("A setting to plot", name, [*PARAMETERS, "fraction"])
    shown = [name for name in (first, *others) if name]
    for name in {*PARAMETERS, "fraction"}.difference(shown):
        if trials.groupby(shown)[name].nunique().max() > 1:
            raise InputError(
                f"The trials also differ in {name}, which this chart does not show. Choose one "
                f"value, as in trials[trials.{name} == {trials[name].iloc[0]}]."
            )


def _title(name: str) -> str:
    return f"{PARAMETERS[name].title} {PARAMETERS[name].symbol}"


def _shade(position: float) -> str:
    channels = unlabel_rgb(sample_colorscale(list(theme.SEQUENTIAL), 0.15 + 0.85 * position)[0])
    return "#" + bytes(map(round, channels)).hex()
