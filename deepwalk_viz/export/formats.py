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
class Export:
    """An embedding, and how to make the positions and predictions of a format that has them."""

    embedding: Embedding
    positions: Positions = "pca"
    predictions: bool = True


@dataclass(frozen=True)
class Format:
    title: str
    help: str
    suffixes: tuple[str, ...]  # the usual one first
    write: Callable[[Export, IO[bytes]], object]
    has_positions: bool = False


def _csv(export: Export, file: IO[bytes]) -> None:
    writers.write_csv(result_table(**vars(export)), file)


def _parquet(export: Export, file: IO[bytes]) -> None:
    result_table(**vars(export)).to_parquet(
        file, index=False, use_dictionary=["label", "prediction"]
    )


def _excel(export: Export, file: IO[bytes]) -> None:
    writers.write_excel(filled_in(export.embedding, predict(export.embedding)), file)


def _word2vec(export: Export, file: IO[bytes]) -> None:
    writers.write_word2vec(export.embedding.nodes, export.embedding.vectors, file)


def _projector(export: Export, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        with archive.open("vectors.tsv", "w", force_zip64=True) as member:
            writers.write_projector_vectors(export.embedding.vectors, member)
        with archive.open("metadata.tsv", "w") as member:
            writers.write_projector_metadata(node_table(export.embedding), member)


def _graphml(export: Export, file: IO[bytes]) -> None:
    table = result_table(**vars(export), vectors=False)
    table = table.rename(columns={"name": "label", "label": "class"})  # as Gephi means "label"
    writers.write_graphml(
        table, export.embedding.graph.adjacency, export.embedding.graph.directed, file
    )


def _walks(export: Export, file: IO[bytes]) -> None:
    from deepwalk_viz.model.walks import Walker

    embedding = export.run
    if embedding.newcomers is not None:
        raise InputError(NO_WALKS)
    walker = Walker(embedding.graph, embedding.params)
    step = max(1, 500_000 // walker.length)
    starts = range(0, embedding.walks_done, step)
    blocks = (
        walker.between(start, min(start + step, embedding.walks_done)).nodes for start in starts
    )
    writers.write_walks(embedding.nodes, blocks, file)


def _html(export: Export, file: IO[bytes]) -> None:
    points = points_of(export.embedding, export.positions)
    file.write(offline_html(embedding_figure(export.embedding, points)).encode())


def _run(export: Export, file: IO[bytes]) -> None:
    save_run(export.embedding, file)


def _python(export: Export, file: IO[bytes]) -> None:
    file.write(python_lines(export.embedding).encode())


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
    embedding: Embedding,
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
            writers.write_projector_vectors(embedding.vectors, file)
            with atomic_write(path.with_suffix(".metadata.tsv")) as metadata:
                writers.write_projector_metadata(node_table(embedding), metadata)
        else:
            EXPORTS[format].write(Export(embedding, positions, predictions), file)
