"""Charts of how well a run scores."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from deepwalk_viz.errors import expect_table
from deepwalk_viz.evaluation.links import LINK_METHODS
from deepwalk_viz.evaluation.methods import title_of
from deepwalk_viz.evaluation.tuning.decision import TRIAL_METRICS
from deepwalk_viz.params import one_of
from deepwalk_viz.views import theme

# Colour, dash and marker, so that no two methods differ by colour alone.
STYLES = {
    "deepwalk": (theme.ACCENT, "solid", "circle"),
    "majority": (theme.MUTED, "dot", "line-ns"),
    "wvrn": (theme.CONTRAST, "solid", "square"),
    "degree": ("#B5566A", "dashdot", "x"),
    "spectral": ("#009E73", "dash", "diamond"),
    "modularity": ("#CC79A7", "dash", "triangle-up"),
    "edge_cluster": ("#56B4E9", "dash", "triangle-down"),
    "netmf": ("#B59A00", "dashdot", "star"),
}
# For any other method, in turn. A user's features come in pairs: alone, and joined to ours.
SPARE_STYLES = [
    (color, dash, symbol + fill)
    for color, symbol in (("#12A5B0", "hexagon"), ("#E0457B", "cross"), ("#7A9A01", "pentagon"))
    for dash, fill in (("longdash", "-open"), ("solid", ""))
]
MAX_BARS = 40


def add_curve(
    figure: go.Figure,
    scores: "pd.api.typing.SeriesGroupBy",
    name: str,
    style: tuple[str, str, str],
    width: float = 2,
    notes: list[str] | None = None,
) -> None:
    """A line through each group's mean, in a band of one standard deviation either way.

    `notes` has a line for each point's tooltip.
    """
    color, dash, symbol = style
    mean, spread = scores.mean(), scores.std().fillna(0)
    x, digits = mean.index.tolist(), score_format(str(mean.name))
    figure.add_scatter(
        x=x + x[::-1],
        y=[*(mean + spread).clip(upper=1), *(mean - spread).clip(lower=0)[::-1]],
        mode="none",
        fill="toself",
        fillcolor=theme.translucent(color, 0.12),
        hoverinfo="skip",
        legendgroup=name,
        showlegend=False,
    )
    figure.add_scatter(
        x=x,
        y=mean.tolist(),
        name=name,
        legendgroup=name,
        mode="lines+markers",
        line={"color": color, "dash": dash, "width": width},
        marker={"symbol": symbol, "size": 7},
        customdata=list(zip(spread, notes or [""] * len(x), strict=True)),
        hovertemplate=f"%{{y:{digits}}} ± %{{customdata[0]:{digits}}}"
        + "<br>%{customdata[1]}<extra></extra>" * bool(notes),
    )


def score_format(metric: str) -> str:
    return ".3f" if metric == "auc" else ".1%"


def score_axis(metric: str) -> dict:
    title = TRIAL_METRICS[metric.removesuffix("_thresholded")]
    return {
        "title": title + ", thresholded" * (metric not in TRIAL_METRICS),
        "tickformat": ".3~f" if metric == "auc" else ".1~%",
    }


def score_curves(scores: pd.DataFrame, metric: str = "micro_f1") -> go.Figure:
    """One column of `evaluate`'s table against the labelled share, a curve for each method.

    Parameters
    ----------
    scores : DataFrame
        The table that `evaluate` gives.
    metric : str
        The column to draw.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> scores = dw.evaluate(dw.embed(dw.load_sample("karate")), [0.2, 0.5], repeats=2)
    >>> dw.charts.score_curves(scores, "macro_f1").data[1].x
    (0.2, 0.5)
    """
    expect_table(scores, "evaluate", "method", "fraction", "micro_f1")
    one_of("metric", metric, [name for name in scores if "_f1" in name])
    figure = theme.figure(
        xaxis={"title": "Share of the labels known", "tickformat": ".1~%"},
        yaxis=score_axis(metric),
        hovermode="x unified",
        showlegend=True,
    )
    spare = cycle(SPARE_STYLES)
    for name, rows in scores.groupby("method", sort=False):
        style, width = STYLES.get(name) or next(spare), 3.5 if name == "deepwalk" else 1.8
        title = theme.shortened(title_of(name), 30)
        add_curve(figure, rows.groupby("fraction")[metric], title, style, width)
    figure.update_traces(zorder=1, selector={"name": "DeepWalk"})
    means = scores.groupby(["method", "fraction"])[metric].mean()
    # Baselines so far below would squeeze the others into one line. A click brings them back.
    weak = [name for name in ("majority", "degree") if name in means]
    rest = means.drop(weak)
    for name in weak:
        if rest.min() - means[name].max() > max(0.3, 2 * (rest.max() - rest.min())):
            figure.update_traces(visible="legendonly", selector={"legendgroup": title_of(name)})
    return figure


def class_bars(per_class: pd.DataFrame) -> go.Figure:
    """F1 of the largest classes, each in its colour, from `break_down`."""
    shown = per_class.nlargest(MAX_BARS, "nodes")
    title = f"F1 of the {len(shown)} largest classes" if len(shown) < len(per_class) else "F1"
    figure = theme.figure(
        xaxis={"title": title, "tickformat": ".0%", "range": [0, 1], "side": "top"},
        yaxis=_class_axis(shown["class"]) | {"autorange": "reversed"},
        height=max(110 + 18 * len(shown), 240),
    )
    return figure.add_bar(
        x=shown.f1.tolist(),
        orientation="h",
        marker_color=[theme.class_color(index) for index in shown.index],
        customdata=list(zip(map(theme.escape, shown["class"]), shown.nodes, strict=True)),
        hovertemplate="%{customdata[0]}<br>F1 %{x:.1%}, %{customdata[1]:,} nodes<extra></extra>",
    )


def confusion_matrix(confusion: pd.DataFrame) -> go.Figure:
    """What share of each true class was predicted as each class, from `break_down`."""
    shares = confusion.div(confusion.sum(axis=1), axis=0)
    names = [theme.escape(name) for name in confusion.index]
    figure = theme.figure(
        xaxis=_class_axis(confusion.columns) | {"title": "Predicted"},
        yaxis=_class_axis(confusion.index) | {"title": "True", "autorange": "reversed"},
        height=max(180 + 18 * len(names), 420),
    )
    return figure.add_heatmap(
        z=shares.to_numpy(),
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        colorscale=[theme.translucent(theme.ACCENT, 0.04), theme.ACCENT],
        showscale=len(names) > 12,
        colorbar={"tickformat": ".0%", "thickness": 10},
        text=shares.map(_cell_text).to_numpy(),
        textfont_size=12,
        texttemplate="%{text}" if len(names) <= 12 else "",
        customdata=[[f"{true} predicted as {guess}" for guess in names] for true in names],
        hovertemplate="%{customdata}: %{z:.1%}<extra></extra>",
        hoverongaps=False,
    )


def link_bars(scores: pd.DataFrame, metric: str = "auc") -> go.Figure:
    """Each method's score at finding hidden edges, with the spread over repeats.

    Parameters
    ----------
    scores : DataFrame
        The table that `evaluate_links` gives.
    metric : {"auc", "recall_at_10"}
        The column to draw.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> scores = dw.evaluate_links(dw.load_sample("karate"), repeats=1, dimensions=8)
    >>> dw.charts.link_bars(scores).data[0].y[0]
    'DeepWalk'
    """
    expect_table(scores, "evaluate_links", "method", "auc")
    one_of("metric", metric, [name for name in TRIAL_METRICS if name in scores])
    by_method = scores.groupby("method", sort=False)[metric]
    means = by_method.mean()
    figure = theme.figure(
        xaxis=score_axis(metric) | ({"range": [0, 1]} if metric == "auc" else {}),
        yaxis_autorange="reversed",
        height=110 + 36 * len(means),
    )
    figure.add_bar(
        x=means.tolist(),
        y=[LINK_METHODS[name] for name in means.index],
        error_x={"array": by_method.std().fillna(0).tolist(), "color": theme.MUTED},
        orientation="h",
        marker_color=[
            theme.ACCENT if "deepwalk" in name else theme.CONTRAST for name in means.index
        ],
        hovertemplate=f"%{{x:{score_format(metric)}}}<extra></extra>",
    )
    if metric == "auc":
        line, note = {"color": theme.MUTED, "dash": "dot"}, {"text": "coin toss"}
        figure.add_vline(0.5, line=line, annotation=note, annotation_position="top")
    return figure


def _cell_text(share: float) -> str:
    """Plotly's own choice of text colour cannot see through a translucent cell."""
    color = "white" if share > 0.55 else "currentColor"
    return f'<span style="color:{color}">{share:.0%}</span>' if share >= 0.005 else ""


def _class_axis(names: pd.Series | pd.Index) -> dict:
    """Classes by position, as Plotly would read names like "1" or "2020-01" as numbers or dates."""
    short = [theme.shortened(name, 24) for name in names]
    return {"tickvals": list(range(len(short))), "ticktext": short, "showgrid": False}
