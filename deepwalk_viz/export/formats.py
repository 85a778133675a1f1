"""Every form in which a run can be saved."""

import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.predictions import predict
from deepwalk_viz.export import writers
from deepwalk_viz.export.script import python_lines
from deepwalk_viz.export.tables import Positions, filled_in, node_table, points_of, result_table
from deepwalk_viz.files import atomic_write, check_writable
from deepwalk_viz.io.saved_run import save_run
from deepwalk_viz.params import one_of
from deepwalk_viz.views.graph_figures import embedding_figure, offline_html

NO_WALKS = "An updated run has no single set of walks. Save those of the run before it."


@dataclass(frozen=True)
class Results:
    """A run, and how its dearer columns are to be made if a format has them."""

    run: Embedding
    positions: Positions = "pca"
    predictions: bool = True


@dataclass(frozen=True)
class Format:
    title: str
    help: str
    suffixes: tuple[str, ...]  # the usual one first
    write: Callable[[Results, IO[bytes]], object]
    has_positions: bool = False


def _csv(results: Results, file: IO[bytes]) -> None:
    writers.write_csv(result_table(**vars(results)), file)


def _parquet(results: Results, file: IO[bytes]) -> None:
    result_table(**vars(results)).to_parquet(
        file, index=False, use_dictionary=["label", "prediction"]
    )


def _excel(results: Results, file: IO[bytes]) -> None:
    writers.write_excel(filled_in(results.run, predict(results.run)), file)


def _word2vec(results: Results, file: IO[bytes]) -> None:
    writers.write_word2vec(results.run.nodes, results.run.vectors, file)


def _projector(results: Results, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        with archive.open("vectors.tsv", "w", force_zip64=True) as member:
            writers.write_projector_vectors(results.run.vectors, member)
        with archive.open("metadata.tsv", "w") as member:
            writers.write_projector_metadata(node_table(results.run), member)


def _graphml(results: Results, file: IO[bytes]) -> None:
    table = result_table(**vars(results), vectors=False)
    table = table.rename(columns={"name": "label", "label": "class"})  # as Gephi means "label"
    writers.write_graphml(table, results.run.graph.adjacency, results.run.graph.directed, file)


def _walks(results: Results, file: IO[bytes]) -> None:
    from deepwalk_viz.model.walks import Walker

    run = results.run
    if run.newcomers is not None:
        raise InputError(NO_WALKS)
    walker = Walker(run.graph, run.params)
    step = max(1, 500_000 // walker.length)
    starts = range(0, run.walks_done, step)
    blocks = (walker.between(start, min(start + step, run.walks_done)).nodes for start in starts)
    writers.write_walks(run.nodes, blocks, file)


def _html(results: Results, file: IO[bytes]) -> None:
    points = points_of(results.run, results.positions)
    file.write(offline_html(embedding_figure(results.run, points)).encode())


def _run(results: Results, file: IO[bytes]) -> None:
    save_run(results.run, file)


def _python(results: Results, file: IO[bytes]) -> None:
    file.write(python_lines(results.run).encode())


# fmt: off
EXPORTS = {
    "csv": Format("Table (CSV)", "Id, name, label, prediction, position and vector of each node.",
                  (".csv",), _csv, has_positions=True),
    "parquet": Format("Table (Parquet)", "The same table, smaller and with exact types.",
                      (".parquet",), _parquet, has_positions=True),
    "excel": Format("Predictions (Excel)", "Each node's known class, or else a guess.",
                    (".xlsx",), _excel),
    "word2vec": Format("Vectors (word2vec text)", "For gensim and most embedding tools.",
                       (".txt", ".vec", ".emb", ".embeddings", ".w2v"), _word2vec),
    "projector": Format("TensorBoard Projector", "vectors.tsv and metadata.tsv, in a zip.",
                        (".zip", ".tsv"), _projector),
    "graphml": Format("Graph for Gephi (GraphML)", "With positions, labels and predictions.",
                      (".graphml",), _graphml, has_positions=True),
    "html": Format("Picture (HTML)", "The projection, to explore offline.",
                   (".html",), _html, has_positions=True),
    "walks": Format("Walks (text)", "The walks that were trained on, one a line.",
                    (".walks.txt", ".walks"), _walks),
    "run": Format("Whole run (.npz)", "Reopens here, and with load_embedding.",
                  (".npz",), _run),
    "python": Format("Python script", "The lines that repeat this run.",
                     (".py",), _python),
}
# fmt: on


def check_destination(path: str | os.PathLike[str], format: str | None = None) -> str:
    """The format that `path` would be saved in. Call it before a long run, to fail early."""
    name = check_writable(path).name.lower()
    if format is not None:
        one_of("format", format, EXPORTS)
        return format
    known = {suffix: key for key, entry in EXPORTS.items() for suffix in entry.suffixes}
    if fitting := [suffix for suffix in known if name.endswith(suffix)]:
        return known[max(fitting, key=len)]
    raise InputError(f"Cannot tell a format from {name!r}. End it in one of {', '.join(known)}.")


def save_results(
    run: Embedding,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    positions: Positions = "pca",
    predictions: bool = True,
) -> None:
    """Write a run in one of `EXPORTS`, by default the one that the suffix names.

    The file appears whole or not at all. `positions` and `predictions` are as in `result_table`.
    """
    format, path = check_destination(path, format), Path(path)
    with atomic_write(path) as file:
        if format == "projector" and path.suffix.lower() != ".zip":
            writers.write_projector_vectors(run.vectors, file)
            with atomic_write(path.with_suffix(".metadata.tsv")) as metadata:
                writers.write_projector_metadata(node_table(run), metadata)
        else:
            EXPORTS[format].write(Results(run, positions, predictions), file)
