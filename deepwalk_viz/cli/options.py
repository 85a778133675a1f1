"""The flags that several commands share."""

from collections.abc import Callable
from typing import Any

import click

import deepwalk_viz as dw
from deepwalk_viz.io.options import FORMATS, LABEL_FORMATS, SPELLINGS
from deepwalk_viz.params import CHOICES, PARAMETERS, PRESETS, Params

Decorator = Callable[[Any], Any]


class Numbers(click.ParamType):
    name = "N[,N...]"

    def __init__(self, kind: click.ParamType) -> None:
        self.kind = kind

    def convert(self, value: Any, param: Any, ctx: Any) -> list[Any]:
        return [self.kind.convert(part, param, ctx) for part in str(value).split(",")]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


graph_options = together(
    click.argument("graph"),
    click.option("--labels", metavar="FILE", help="A second file, with the nodes' classes."),
    click.option(
        "--label-column", metavar="NAME", help="The column or attribute with the classes."
    ),
    click.option("--label-format", type=click.Choice(list(LABEL_FORMATS))),
    click.option("--directed", is_flag=True, help="Walk edges only from source to target."),
    click.option(
        "--format", type=click.Choice(list(FORMATS)), metavar="NAME", help=", ".join(FORMATS)
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row names columns."),
    click.option("--delimiter", metavar="CHARACTER"),
    click.option("--encoding", metavar="NAME"),
    click.option("--source-column", metavar="NAME"),
    click.option("--target-column", metavar="NAME"),
    click.option("--weight-column", metavar="NAME"),
    click.option("--no-weights", is_flag=True, help="Treat all edges alike."),
    click.option("--member", metavar="NAME", help="A file in an archive, a sheet or a variable."),
    click.option("--label-member", metavar="NAME", help="The file or sheet with the classes."),
    click.option(
        "--spelling",
        type=click.Choice(list(SPELLINGS)),
        help="Where letter case and spare spaces are ignored. [default: classes]",
    ),
)


def training_options(kind: click.ParamType) -> Decorator:
    return together(
        *(
            click.option(
                p.flag,
                "--" + name.replace("_", "-"),
                type=kind,
                help=f"{p.help} [default: {getattr(Params(), name)}]",
            )
            for name, p in PARAMETERS.items()
        ),
        click.option("--preset", type=click.Choice(list(PRESETS)), help="[default: paper]"),
        *(click.option(f"--{name}", type=click.Choice(values)) for name, values in CHOICES.items()),
        click.option("--seed", type=int, help="[default: 0]"),
        click.option("--workers", type=int, help="[default: the cores, up to 8]"),
    )


def take_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the training options, and return those that were given."""
    taken = {name: options.pop(name) for name in ("preset", *vars(Params()))}
    return {name: value for name, value in taken.items() if value is not None}


def read(graph: str, no_weights: bool, **options: Any) -> "dw.Graph":
    if no_weights:
        options["weight_column"] = False
    return dw.read_graph(graph, **options)
