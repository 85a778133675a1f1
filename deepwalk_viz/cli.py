"""The `deepwalk-viz` command. Each subcommand imports what it needs, so that help is instant."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import deepwalk_viz as dw
from deepwalk_viz.errors import KEYWORD_HINT, InputError
from deepwalk_viz.files import cache_folder
from deepwalk_viz.io.options import FORMATS, LABEL_FORMATS, SPELLINGS
from deepwalk_viz.params import CHOICES, PARAMETERS, PRESETS, Params, make_params, one_of

Decorator = Callable[[Any], Any]


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(printable(KEYWORD_HINT.sub(flag, str(error)))) from error


class Numbers(click.ParamType):
    name = "N[,N...]"

    def __init__(self, kind: click.ParamType) -> None:
        self.kind = kind

    def convert(self, value: Any, param: Any, ctx: Any) -> list[Any]:
        return [self.kind.convert(part, param, ctx) for part in str(value).split(",")]


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def flag(hint: re.Match[str]) -> str:
    """The flag for a keyword that a message names."""
    if hint[1] == "weight_column":
        return " (--no-weights)"
    return f" (--{hint[1].replace('_', '-')} {hint[2]}".replace('"', "").rstrip() + ")"


def say(text: object, err: bool = False) -> None:
    click.echo(printable(KEYWORD_HINT.sub(flag, str(text))), err=err)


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


def refuse_to_overwrite(output: Path, *inputs: str | None) -> None:
    if output.exists() and any(
        name and Path(name).exists() and output.samefile(name) for name in inputs
    ):
        raise InputError(f"{output} is one of the input files. Choose another name for the output.")


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves a whole room.")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free from 8501]")
@click.version_option(package_name="deepwalk-viz")
@click.pass_context
def main(ctx: click.Context, host: str, port: int | None) -> None:
    """Explore DeepWalk. With no command, open the app."""
    if ctx.invoked_subcommand is None:
        from deepwalk_viz.ui.server import serve

        serve(host, port)


@main.command()
@graph_options
def inspect(**options: Any) -> None:
    """Say how a graph file is read."""
    say(read(**options).report)


@main.command()
@click.option("-o", "--output", type=Path, required=True, help="Its suffix names the format.")
@click.option(
    "--positions",
    type=click.Choice(["pca", "umap"]),
    default="pca",
    show_default=True,
    help="How x and y are made.",
)
@click.option(
    "--predictions/--no-predictions", default=True, help="Whether tables predict classes."
)
@training_options(click.INT)
@graph_options
def embed(output: Path, positions: str, predictions: bool, **options: Any) -> None:
    """Train on a graph file and save the result.

    The output may be a table (.csv, .parquet), word2vec text (.txt), the whole run (.npz), a graph
    for Gephi (.graphml), a picture (.html), the TensorBoard Projector pair (.zip, .tsv), the walks
    (.walks.txt), predictions (.xlsx) or a script that repeats the run (.py).
    """
    from deepwalk_viz.exports import check_destination

    settings = take_settings(options)
    make_params(**settings)  # fail before the slow parts
    check_destination(output)
    refuse_to_overwrite(output, options["graph"], options["labels"])
    graph = read(**options)
    say(graph.report, err=True)
    embedding = dw.embed(graph, progress=True, **settings)
    embedding.save(output, positions=positions, predictions=predictions)
    say(f"Saved {len(graph):,} vectors ({embedding.params}) in {output}.", err=True)


@main.command()
@click.option("-o", "--output", type=Path, required=True, help="An .xlsx or .csv file.")
@training_options(click.INT)
@graph_options
def predict(output: Path, **options: Any) -> None:
    """Guess the classes of the unlabelled nodes, and say how far to trust them."""
    from deepwalk_viz.analysis.results import filled_in
    from deepwalk_viz.analysis.scores.predictions import trust
    from deepwalk_viz.analysis.scores.scoring import require_labels
    from deepwalk_viz.io.atomic import atomic_write, check_writable
    from deepwalk_viz.io.export import write_csv, write_excel

    settings, writers = take_settings(options), {".xlsx": write_excel, ".csv": write_csv}
    one_of("The output's suffix", output.suffix.lower(), writers)
    refuse_to_overwrite(check_writable(output), options["graph"], options["labels"])
    graph = read(**options)
    say(graph.report, err=True)
    require_labels(graph.labels)
    embedding = dw.embed(graph, progress=True, **settings)
    predictions = dw.predict(embedding)
    table = filled_in(embedding, predictions)
    with atomic_write(output) as file:
        writers[output.suffix.lower()](table, file)
    say(f"Saved {(table.basis == 'guessed').sum():,} guesses in {output}. {trust(predictions)}")


@main.command()
@click.option("-o", "--output", type=Path, help="A CSV file for every trial's scores.")
@click.option("--seeds", default=3, show_default=True, help="How many seeds of each setting.")
@click.option(
    "--fractions",
    type=Numbers(click.FLOAT),
    default="0.1",
    show_default=True,
    help="Shares of the labelled nodes that the classifier sees.",
)
@click.option("--budget", type=float, metavar="SECONDS", help="Search for good settings instead.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
@click.option("--resume", type=Path, metavar="FOLDER", help="Keep finished trials here.")
@training_options(Numbers(click.INT))
@graph_options
def sweep(
    output: Path | None,
    seeds: int,
    fractions: list[float],
    budget: float | None,
    scheduler: str | None,
    resume: Path | None,
    **options: Any,
) -> None:
    """Score every combination of the values given, as in: -d 16,64,128 -g 10,80

    Stopped with Ctrl-C, the same command goes on from the trials that had finished.
    """
    from deepwalk_viz.io.atomic import atomic_write, check_writable

    settings = take_settings(options)
    grid = {name: settings.pop(name) for name in PARAMETERS if name in settings}
    if bool(grid) == (budget is not None):
        raise InputError("Give either values to try, such as -d 16,64, or a --budget in seconds.")
    if output:
        refuse_to_overwrite(check_writable(output), options["graph"], options["labels"])
    graph, shared = read(**options), {"scheduler": scheduler, "progress": True, **settings}
    if budget is not None:
        finding = dw.find_settings(graph, budget, fraction=fractions[0], **shared)
        trials = finding.trials
        click.echo(finding.sentence)
    else:
        folder = resume or cache_folder() / "sweeps"
        trials = dw.sweep(graph, grid, seeds, fractions=fractions, folder=folder, **shared)
        by_setting = trials.groupby([*grid, "fraction"])[["micro_f1", "macro_f1", "seconds"]]
        click.echo(by_setting.agg(["mean", "std"]).round(3).reset_index().to_string(index=False))
    if output:
        with atomic_write(output) as file:
            trials.to_csv(file, index=False)


@main.command()
@click.argument("dataset", type=click.Choice(["blogcatalog", "flickr", "youtube"]))
@click.option("--file", help="The data set's .mat file; flickr and youtube need it.")
@click.option("--download", is_flag=True, help="Fetch BlogCatalog if it is not on this computer.")
@click.option("--repeats", default=10, show_default=True, help="Splits for each labelled share.")
@click.option("--method", "methods", multiple=True, help="Only this method; may be repeated.")
def reproduce(dataset: str, file: str | None, methods: tuple[str, ...], **options: Any) -> None:
    """Rerun one of the paper's tables, beside the published figures.

    Stopped with Ctrl-C, the same command goes on from where it was.
    """
    from deepwalk_viz.analysis.scores.reproduction import report

    table = dw.reproduce(dataset, file, methods=list(methods) or None, progress=True, **options)
    click.echo(report(dataset, table))
