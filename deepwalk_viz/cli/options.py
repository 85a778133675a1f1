"""The flags that several commands share, and the inputs that they open."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import deepwalk_viz as dw
from deepwalk_viz.cli.output import InputFile, OutputFile
from deepwalk_viz.io.options import GRAPH_FORMATS, LABEL_FORMATS, SPELLINGS
from deepwalk_viz.params import CHOICES, NUMBERS, PRESETS, Params, params_for

Decorator = Callable[[Any], Any]


class Several(click.ParamType):
    """Values separated by commas."""

    def __init__(self, kind: Any) -> None:
        self.kind = click.types.convert_type(kind)
        self.name = "NAME[,NAME...]" if isinstance(kind, click.Choice) else "N[,N...]"

    def convert(self, value: Any, param: Any, ctx: Any) -> list[Any]:
        return [self.kind.convert(part, param, ctx) for part in str(value).split(",")]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def switch(name: str, help: str) -> Decorator:
    """A pair of flags that overrule the reader either way."""
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


def table_output(help: str, required: bool = False) -> Decorator:
    help = f"{help}: .csv, .tsv, .xlsx or .parquet."
    return click.option("-o", "--output", type=OutputFile(table=True), required=required, help=help)


export_options = together(
    click.option(
        "-o", "--output", type=OutputFile(), required=True, help="Its suffix names the format."
    ),
    click.option(
        "--positions",
        type=click.Choice(["pca", "umap"]),
        help="How x and y are made. [default: umap for .html, else pca]",
    ),
    click.option(
        "--predictions/--no-predictions", default=True, help="Whether tables predict classes."
    ),
)

label_options = together(
    click.option("--labels", type=InputFile(), help="A file with the nodes' classes."),
    click.option(
        "--label-column", metavar="NAME", help="The column or attribute with the classes."
    ),
    click.option("--label-format", type=click.Choice(list(LABEL_FORMATS))),
    click.option("--label-member", metavar="NAME", help="The file or sheet with the classes."),
    click.option("--label-side", metavar="NAME", help="In a two-mode graph, whose the labels are."),
    switch("split-labels", "Whether a cell may list several classes."),
    click.option("--encoding", metavar="NAME"),
)

reading_options = together(
    label_options,
    click.option("--no-labels", is_flag=True, help="Take no classes from the graph's own file."),
    switch("directed", "Whether to walk edges only from source to target."),
    switch("two-mode", "Whether the two ends of an edge are different kinds of node."),
    click.option(
        "--format",
        type=click.Choice(list(GRAPH_FORMATS)),
        metavar="NAME",
        help=", ".join(GRAPH_FORMATS),
    ),
    switch("header", "Whether the first row names columns."),
    click.option("--delimiter", metavar="CHARACTER"),
    click.option("--source-column", metavar="NAME"),
    click.option("--target-column", metavar="NAME"),
    click.option("--weight-column", metavar="NAME"),
    click.option("--no-weights", is_flag=True, help="Treat all edges alike."),
    click.option("--member", metavar="NAME", help="A file in an archive, a sheet or a variable."),
    click.option(
        "--spelling",
        type=click.Choice(list(SPELLINGS)),
        help="Where letter case and spare spaces are ignored. [default: classes]",
    ),
)

graph_options = together(click.argument("graph", type=InputFile()), reading_options)
run_options = together(click.argument("run", type=InputFile()), label_options)


def training_options(kind: Callable[[Any], Any] = lambda one: one) -> Decorator:
    """A flag for each setting. A sweep passes `Several` as the `kind` of those that it varies."""
    numbers = (
        click.option(
            *dict.fromkeys([parameter.flag, "--" + name.replace("_", "-")]),
            name,
            type=kind(parameter.kind),
            help=f"{parameter.help} [default: {parameter.default:g}]",
        )
        for name, parameter in NUMBERS.items()
    )
    return together(
        *numbers,
        click.option(
            "--objective",
            type=kind(click.Choice(CHOICES["objective"])),
            help="Hierarchical softmax or negative sampling. [default: hierarchical]",
        ),
        click.option("--preset", type=click.Choice(list(PRESETS)), help="[default: paper]"),
        click.option("--engine", type=click.Choice(CHOICES["engine"]), help="[default: native]"),
        click.option("--seed", type=int, help="[default: 0]"),
        click.option("--workers", type=int, help="[default: chosen from the graph]"),
    )


def take_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the training options, and return those that were given, checked."""
    settings = given({name: options.pop(name) for name in ("preset", *vars(Params()))})
    for name, values in settings.items():
        for value in values if isinstance(values, list) else [values]:
            params_for(None, **{name: value})
    return settings


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def reading_keywords(
    no_weights: bool = False, no_labels: bool = False, **options: Any
) -> dict[str, Any]:
    """The reading options that were given, as `read_graph` takes them."""
    if no_weights:
        options["weight_column"] = False
    if no_labels:
        options["label_column"] = False
    return given(options)


def read(graph: str, **options: Any) -> "dw.Graph":
    return dw.read_graph(graph, **reading_keywords(**options))


def is_saved_run(name: str) -> bool:
    from deepwalk_viz.io.saved_run import holds_run

    path = os.path.expanduser(name)  # noqa: PTH111  (pathlib's raises for an unknown user)
    if not os.path.isfile(path):  # noqa: PTH113  (reading a pipe would use it up)
        return False
    with Path(path).open("rb") as file:
        return holds_run(file.read(200))


def open_run(run: str, **options: Any) -> "dw.Embedding":
    """A saved run. Label options replace its labels and leave its vectors as they are."""
    if os.path.isfile(run) and not is_saved_run(run):  # noqa: PTH113
        raise dw.InputError(
            f"{run} is not a saved run. Make one with: deepwalk-viz embed GRAPH -o run.npz"
        )
    embedding = dw.load_embedding(run)
    if not reading_keywords(**options):
        for doubt in embedding.graph.report.doubts:
            warnings.warn(dw.ReadingWarning(doubt), stacklevel=1)
        return embedding
    graph = replace(read(run, **options), title=embedding.graph.title)
    return replace(embedding, graph=graph)
