"""The `deepwalk-viz` command. Each subcommand imports what it needs, so that help is instant."""

import os
from pathlib import Path
from typing import Any

import click

import deepwalk_viz as dw
from deepwalk_viz.cli.options import (
    Several,
    export_options,
    given,
    graph_options,
    is_saved_run,
    open_run,
    read,
    reading_keywords,
    reading_options,
    run_options,
    table_output,
    take_settings,
    training_options,
)
from deepwalk_viz.cli.output import (
    Commands,
    InputFile,
    answer,
    flag,
    resumable,
    save_embedding,
    saved_first,
    say,
    say_report,
    say_run,
)
from deepwalk_viz.errors import InputError
from deepwalk_viz.params import PARAMETERS

MEASURES = ["micro_f1", "macro_f1", "auc", "recall_at_10", "seconds"]

fractions_option = click.option(
    "--fractions",
    type=Several(float),
    help="Shares of the labelled nodes that the classifier sees. [default: 0.1; 0.5 if few]",
)
count_option = click.option("-n", "--count", default=10, show_default=True, help="For each node.")
node_option = click.option(
    "--node", "nodes", metavar="ID", multiple=True, help="Ask only about this id or name; repeat."
)
answer_output = table_output("Save it, in place of printing it")


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves a whole room.")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free from 8501]")
@click.option("--no-store", is_flag=True, help="Keep none of the app's graphs and runs on disk.")
@click.version_option(package_name="deepwalk-viz")
@click.pass_context
def main(ctx: click.Context, host: str, port: int | None, no_store: bool) -> None:
    """Explore DeepWalk. With no command, open the app.

    `embed GRAPH -o run.npz` trains once. The commands that take a RUN work from that file.
    """
    if ctx.invoked_subcommand is None:
        if no_store:
            os.environ["DEEPWALK_VIZ_STORE"] = "off"
        from deepwalk_viz.ui.server import serve

        serve(host, port)


@main.command()
@graph_options
def inspect(**options: Any) -> None:
    """Say how a graph file is read."""
    say(read(**options).report.worded(flag))


@main.command()
@export_options
@training_options()
@graph_options
def embed(output: Path, positions: str | None, predictions: bool, **options: Any) -> None:
    """Train on a graph file and save the result.

    The output may be the whole run (.npz), a table (.csv, .parquet), word2vec text (.txt), a page
    to explore (.html), a graph for Gephi (.graphml), the TensorBoard Projector pair (.zip, .tsv),
    the walks (.walks.txt), predictions (.xlsx) or a script that repeats the run (.py).
    """
    from deepwalk_viz.export.formats import check_format, format_of

    settings = take_settings(options)
    graph = read(**options)
    say_report(graph.report)
    check_format(format_of(output), graph)
    embedding = dw.embed(graph, progress=True, **settings)
    save_embedding(embedding, output, positions=positions, predictions=predictions)


@main.command()
@export_options
@run_options
def export(output: Path, positions: str | None, predictions: bool, **options: Any) -> None:
    """Save a run in another format, as embed would."""
    save_embedding(open_run(**options), output, positions=positions, predictions=predictions)


@main.command()
@click.argument("run", type=InputFile())
@click.argument("edges", type=InputFile())
@export_options
@click.option("--refine", is_flag=True, help="Let old nodes near a change go on learning.")
@reading_options
def update(
    run: str,
    edges: str,
    output: Path,
    positions: str | None,
    predictions: bool,
    refine: bool,
    **options: Any,
) -> None:
    """Add edges to a run, and place the new nodes.

    The old vectors stay as they are, unless you pass --refine.
    """
    from deepwalk_viz.export.formats import check_format, format_of

    before = open_run(run)
    graph = dw.add_edges(before.graph, edges, **reading_keywords(**options))
    say_report(graph.report)
    check_format(format_of(output), graph, updated=True)
    after = before.update(graph, refine=refine)
    save_embedding(after, output, positions=positions, predictions=predictions)


@main.command()
@table_output("A file for the table", required=True)
@training_options()
@graph_options
def predict(output: Path, graph: str, **options: Any) -> None:
    """Guess the missing classes, and say how far to trust them.

    GRAPH may be a saved run. Its vectors are then used, unless a flag calls for training.
    """
    from deepwalk_viz.evaluation.predictions import trust
    from deepwalk_viz.evaluation.scoring import require_classes
    from deepwalk_viz.export.tables import filled_in
    from deepwalk_viz.export.writers import check_rows, save_table
    from deepwalk_viz.report import count as counted

    settings = take_settings(options)
    same_edges = all("label" in name or name == "encoding" for name in reading_keywords(**options))
    if is_saved_run(graph) and same_edges and not settings:
        embedding = open_run(graph, **options)
    else:
        source = read(graph, **options)
        say_report(source.report)
        require_classes(source.labels)
        check_rows(output.suffix.lower(), len(source))
        embedding = dw.embed(source, progress=True, **settings)
    predictions = dw.predict(embedding)
    save_table(table := filled_in(embedding, predictions), output)
    guesses = counted((table.basis == "guessed").sum(), "guess", "guesses")
    say_run(embedding)
    say(f"Saved {guesses} in {output}. {trust(predictions)}")


@main.command()
@table_output("A file for every split's scores")
@fractions_option
@click.option("--repeats", type=int, help="Splits for each share. [default: 10; 3 with --links]")
@click.option(
    "--baseline",
    "baselines",
    metavar="NAME",
    multiple=True,
    help="Compare with this method, in place of the usual ones; repeat.",
)
@click.option(
    "--features",
    type=InputFile(),
    multiple=True,
    help="Score these vectors too: word2vec text, or a table with ids; repeat.",
)
@click.option("--attributes", is_flag=True, help="Score the nodes' attributes too.")
@click.option("--links", is_flag=True, help="Hide edges and find them. This trains afresh.")
@click.option("--seed", type=int, help="Of the splits. [default: 0]")
@run_options
def evaluate(
    output: Path | None,
    fractions: list[float] | None,
    repeats: int | None,
    baselines: tuple[str, ...],
    features: tuple[str, ...],
    attributes: bool,
    links: bool,
    seed: int | None,
    **options: Any,
) -> None:
    """Score a run against simple rivals, on the same splits."""
    from deepwalk_viz.evaluation.links import link_verdict
    from deepwalk_viz.evaluation.methods import METHODS
    from deepwalk_viz.evaluation.protocol import paper_table
    from deepwalk_viz.evaluation.scoring import METRICS

    embedding = open_run(**options)
    graph, shared = embedding.graph, given({"repeats": repeats})
    say_run(embedding)
    if links:
        if fractions or baselines or features or attributes or seed is not None:
            raise InputError("Of the flags about scoring, --links takes only --repeats.")
        scores = dw.evaluate_links(graph, **shared, **embedding.params)
        with saved_first(scores, output):
            means = scores.groupby("method", sort=False)[["auc", "recall_at_10"]].mean()
            say(f"{means.round(3).reset_index().to_string(index=False)}\n\n{link_verdict(scores)}")
        return
    if graph.labels is None:
        raise InputError("F1 needs labels. Give some with --labels, or score by --links.")
    if attributes and graph.attributes is None:
        raise InputError("The nodes of this run have no attributes.")
    others: dict[str, Any] = {"attributes": graph.attributes} if attributes else {}
    for path in features:
        name = Path(path).stem
        others[path if name in others or name in METHODS else name] = path
    shared |= given({"baselines": baselines or None, "seed": seed, "features": others})
    scores = dw.evaluate(embedding, fractions, **shared)
    with saved_first(scores, output):
        for metric, title in METRICS.items():
            table = paper_table(scores, metric).rename_axis(index=None, columns=title)
            say(f"{table.to_string()}\n")
        say(dw.verdict(scores, graph))


@main.command()
@answer_output
@count_option
@click.option("--among", metavar="NAME", help="Only nodes of this side or class.")
@node_option
@click.option("--basket", is_flag=True, help="One list for all the --node ids together.")
@run_options
def similar(
    output: Path | None,
    count: int,
    among: str | None,
    nodes: tuple[str, ...],
    basket: bool,
    **options: Any,
) -> None:
    """List the nodes nearest to each node."""
    if basket and not nodes:
        raise InputError("Name the members of the basket, each with --node.")
    embedding = open_run(**options)
    asked: dict[str, Any] = {"basket" if basket else "nodes": list(nodes) or None}
    answer(dw.similar(embedding, count, among, **asked), embedding, output)


@main.command()
@answer_output
@count_option
@node_option
@run_options
def suggest_links(output: Path | None, count: int, nodes: tuple[str, ...], **options: Any) -> None:
    """List the likeliest missing edges of each node.

    To learn how to rank them and to say how well that does, it trains briefly on a copy of the
    graph with some edges hidden. The run's vectors stay as they are.
    """
    embedding = open_run(**options)
    answer(dw.suggest_links(embedding, count, nodes=list(nodes) or None), embedding, output)


@main.command()
@answer_output
@click.option("-n", "--count", type=int, help="How many clusters. [default: chosen for you]")
@click.option("--seed", default=0, show_default=True)
@run_options
def cluster(output: Path | None, count: int | None, seed: int, **options: Any) -> None:
    """Put the nodes in groups by their vectors."""
    from deepwalk_viz.report import count as counted

    embedding = open_run(**options)
    answer(table := dw.cluster(embedding, count, seed=seed), embedding, output)
    for one in table.attrs["clusters"]:
        size, typical = counted(one["size"], "node"), ", ".join(one["typical"])
        say(f"Cluster {one['cluster']}: {size}, such as {typical}", err=True)


@main.command()
@table_output("A file for every trial's scores")
@click.option("--seeds", default=3, show_default=True, help="How many seeds of each setting.")
@fractions_option
@click.option("--budget", type=float, metavar="SECONDS", help="Search for good settings instead.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
@click.option("--resume", type=Path, metavar="FOLDER", help="Keep finished trials here.")
@training_options(Several)
@graph_options
def sweep(
    output: Path | None,
    seeds: int,
    fractions: list[float] | None,
    budget: float | None,
    scheduler: str | None,
    resume: Path | None,
    **options: Any,
) -> None:
    """Score every combination of the values given.

    For example: -d 16,64,128 -g 10,80 -q 0.5,2. Stopped with Ctrl-C, the same command goes on
    from the trials that had finished.
    """
    from deepwalk_viz.files import cache_folder

    settings = take_settings(options)
    grid = {name: values for name, values in settings.items() if isinstance(values, list)}
    varied = [name for name, values in grid.items() if name in PARAMETERS or len(values) > 1]
    if (budget is None and not grid) or (budget is not None and varied):
        raise InputError("Give either values to try, such as -d 16,64, or a --budget in seconds.")
    fixed = {name: value for name, value in settings.items() if name not in grid}
    if budget is not None or varied:
        fixed |= {name: grid.pop(name)[0] for name in grid.keys() - varied}
    graph, shared = read(**options), {"scheduler": scheduler, "progress": True, **fixed}
    if budget is not None:
        share = given({"fraction": fractions and fractions[0]})
        finding = dw.find_settings(graph, budget, **share, **shared)
        with saved_first(finding.trials, output):
            say(finding.sentence)
            say(f"That choice is {finding.params.method}.", err=True)
        return
    shared |= given({"fractions": fractions, "folder": resume or cache_folder() / "sweeps"})
    with resumable():
        trials = dw.sweep(graph, grid, seeds, **shared)
    with saved_first(trials, output):
        measures = trials.columns.intersection(MEASURES)
        by_setting = trials.groupby([*grid, *trials.columns.intersection(["fraction"])])[measures]
        say(by_setting.agg(["mean", "std"]).round(3).reset_index().to_string(index=False))
        say((decision := dw.best_settings(trials)).sentence)
        say(f"The best setting is {decision.best.method}.", err=True)


@main.command()
@click.argument("dataset", type=click.Choice(["blogcatalog", "flickr", "youtube"]))
@click.option(
    "--file", type=InputFile(), help="Your copy of the .mat file; flickr and youtube need it."
)
@click.option("--download", is_flag=True, help="Fetch BlogCatalog if it is not on this computer.")
@table_output("A file for the figures")
@click.option("--repeats", default=10, show_default=True, help="Splits for each labelled share.")
@click.option("--method", "methods", multiple=True, help="Only this method; repeat.")
@click.option("--seed", default=0, show_default=True, help="Of the walks and of the splits.")
@click.option("--workers", type=int, help="[default: chosen from the graph]")
def reproduce(
    dataset: str, file: str | None, output: Path | None, methods: tuple[str, ...], **options: Any
) -> None:
    """Rerun a table of the paper, beside its own figures.

    Stopped with Ctrl-C, the same command goes on from where it was.
    """
    from deepwalk_viz.evaluation.reproduction import report

    with resumable():
        table = dw.reproduce(dataset, file, methods=list(methods) or None, progress=True, **options)
    with saved_first(table, output):
        say(report(dataset, table))
