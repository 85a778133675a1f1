"""The `deepwalk-viz` command. Each subcommand imports what it needs, so that help is instant."""

from pathlib import Path
from typing import Any

import click

import deepwalk_viz as dw
from deepwalk_viz.cli.options import Numbers, graph_options, read, take_settings, training_options
from deepwalk_viz.cli.output import Commands, check_output, resumable, save_table, say
from deepwalk_viz.errors import InputError
from deepwalk_viz.files import atomic_write, cache_folder
from deepwalk_viz.params import PARAMETERS, make_params, one_of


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
    from deepwalk_viz.export.formats import format_of

    settings = take_settings(options)
    make_params(**settings)  # fail before the slow parts
    format_of(output)
    check_output(output, options["graph"], options["labels"])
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
    from deepwalk_viz.evaluation.predictions import trust
    from deepwalk_viz.evaluation.scoring import require_labels
    from deepwalk_viz.export.tables import filled_in
    from deepwalk_viz.export.writers import write_csv, write_excel

    settings, writers = take_settings(options), {".xlsx": write_excel, ".csv": write_csv}
    one_of("The output's suffix", output.suffix.lower(), writers)
    check_output(output, options["graph"], options["labels"])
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
    settings = take_settings(options)
    grid = {name: settings.pop(name) for name in PARAMETERS if name in settings}
    if bool(grid) == (budget is not None):
        raise InputError("Give either values to try, such as -d 16,64, or a --budget in seconds.")
    check_output(output, options["graph"], options["labels"])
    graph, shared = read(**options), {"scheduler": scheduler, "progress": True, **settings}
    if budget is not None:
        finding = dw.find_settings(graph, budget, fraction=fractions[0], **shared)
        trials = finding.trials
        click.echo(finding.sentence)
    else:
        folder = resume or cache_folder() / "sweeps"
        with resumable():
            trials = dw.sweep(graph, grid, seeds, fractions=fractions, folder=folder, **shared)
        by_setting = trials.groupby([*grid, "fraction"])[["micro_f1", "macro_f1", "seconds"]]
        click.echo(by_setting.agg(["mean", "std"]).round(3).reset_index().to_string(index=False))
    save_table(trials, output)


@main.command()
@click.argument("dataset", type=click.Choice(["blogcatalog", "flickr", "youtube"]))
@click.option("--file", help="Your copy of the data set's .mat file; flickr and youtube need it.")
@click.option("--download", is_flag=True, help="Fetch BlogCatalog if it is not on this computer.")
@click.option("-o", "--output", type=Path, help="A CSV file for the figures.")
@click.option("--repeats", default=10, show_default=True, help="Splits for each labelled share.")
@click.option("--method", "methods", multiple=True, help="Only this method; may be repeated.")
@click.option("--seed", default=0, show_default=True, help="Of the walks and of the splits.")
@click.option("--workers", type=int, help="[default: the cores, up to 8]")
def reproduce(
    dataset: str, file: str | None, output: Path | None, methods: tuple[str, ...], **options: Any
) -> None:
    """Rerun one of the paper's tables, beside the published figures.

    Stopped with Ctrl-C, the same command goes on from where it was.
    """
    from deepwalk_viz.evaluation.reproduction import report

    check_output(output, file)
    with resumable():
        table = dw.reproduce(dataset, file, methods=list(methods) or None, progress=True, **options)
    say(report(dataset, table))
    save_table(table, output)
