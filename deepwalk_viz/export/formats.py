"""Every form in which a run can be saved.

A format imports its tables when it is written, so that a command that needs none starts sooner.
"""

import hashlib
import re
import textwrap
import zipfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING

import pandas as pd

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.export import writers
from deepwalk_viz.files import PathLike, atomic_writes, check_writable
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.saved_run import save_run
from deepwalk_viz.params import PARAMETERS, one_of

if TYPE_CHECKING:
    from deepwalk_viz.export.page import Timeline
    from deepwalk_viz.export.tables import Positions


@dataclass(frozen=True)
class Export:
    """An embedding, and how to make the positions and predictions of a format that has them."""

    embedding: Embedding
    positions: "Positions | None" = None  # None: UMAP for the page, PCA for tables
    predictions: bool = True
    timeline: "Timeline | None" = None  # for the page, in place of `positions`

    def table(self, vectors: bool = True) -> pd.DataFrame:
        from deepwalk_viz.export.tables import result_table

        positions = "pca" if self.positions is None else self.positions
        return result_table(
            self.embedding, positions, predictions=self.predictions, vectors=vectors
        )


@dataclass(frozen=True)
class Format:
    title: str
    help: str
    suffixes: tuple[str, ...]  # the usual one first
    write: Callable[[Export, IO[bytes]], object]


def _csv(export: Export, file: IO[bytes]) -> None:
    writers.write_csv(export.table(), file)


def _parquet(export: Export, file: IO[bytes]) -> None:
    writers.write_parquet(export.table(), file)


def _excel(export: Export, file: IO[bytes]) -> None:
    from deepwalk_viz.evaluation.predictions import predict
    from deepwalk_viz.export.tables import filled_in

    writers.write_excel(filled_in(export.embedding, predict(export.embedding)), file)


def _word2vec(export: Export, file: IO[bytes]) -> None:
    writers.write_word2vec(export.embedding.nodes, export.embedding.vectors, file)


def _projector(export: Export, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        with archive.open("vectors.tsv", "w", force_zip64=True) as member:
            writers.write_projector_vectors(export.embedding.vectors, member)
        with archive.open("metadata.tsv", "w") as member:
            _metadata(export.embedding, member)


def _metadata(embedding: Embedding, file: IO[bytes]) -> None:
    from deepwalk_viz.export.tables import node_table

    writers.write_projector_metadata(node_table(embedding), file)


def _graphml(export: Export, file: IO[bytes]) -> None:
    graph, table = export.embedding.graph, export.table(vectors=False)
    if graph.unprefixed:  # a GraphML id must be unique across the sides
        table = table.assign(own_id=table["id"], id=graph.nodes)
    table = table.rename(columns={"name": "label", "label": "class"})  # as Gephi means "label"
    writers.write_graphml(table, graph.adjacency, graph.directed, file)


def _walks(export: Export, file: IO[bytes]) -> None:
    from deepwalk_viz.model.walks import Walker

    embedding = export.embedding
    walker = Walker(embedding.graph, embedding.params)
    step = max(1, 500_000 // walker.length)
    starts = range(0, embedding.walks_done, step)
    blocks = (
        walker.between(start, min(start + step, embedding.walks_done)).nodes for start in starts
    )
    writers.write_walks(embedding.nodes, blocks, file)


def _html(export: Export, file: IO[bytes]) -> None:
    from deepwalk_viz.export.page import page_html

    positions = "umap" if export.positions is None else export.positions
    file.write(page_html(export.embedding, export.timeline or positions).encode(errors="replace"))


def _run(export: Export, file: IO[bytes]) -> None:
    save_run(export.embedding, file)


def _python(export: Export, file: IO[bytes]) -> None:
    file.write(python_lines(export.embedding).encode())


# fmt: off
EXPORTS = {
    "csv": Format("Table (CSV)", "Id, name, label, prediction, position and vector of each node.",
                  (".csv",), _csv),
    "parquet": Format("Table (Parquet)", "The same table, smaller and with exact types.",
                      (".parquet",), _parquet),
    "excel": Format("Predictions (Excel)", "Each node's known class, or else a guess.",
                    (".xlsx",), _excel),
    "word2vec": Format("Vectors (word2vec text)", "For gensim and most embedding tools.",
                       (".txt", ".vec", ".emb", ".embeddings", ".w2v"), _word2vec),
    "projector": Format("TensorBoard Projector", "vectors.tsv and metadata.tsv, in a zip.",
                        (".zip", ".tsv"), _projector),
    "graphml": Format("Graph for Gephi (GraphML)", "With positions, labels and predictions.",
                      (".graphml",), _graphml),
    "html": Format("Page to explore (HTML)", "The walks, the map and a search box, offline.",
                   (".html",), _html),
    "walks": Format("Walks (text)", "The walks that were trained on, one a line.",
                    (".walks.txt", ".walks"), _walks),
    "run": Format("Whole run (.npz)", "Reopens here, and with load_embedding.",
                  (".npz",), _run),
    "python": Format("Python script", "The lines that repeat this run.",
                     (".py",), _python),
}
# fmt: on


_FORMAT_OF = {suffix: name for name, entry in EXPORTS.items() for suffix in entry.suffixes}


def format_of(path: PathLike) -> str:
    return _FORMAT_OF[writers.suffix_of(path, _FORMAT_OF)]


def files_of(path: PathLike, format: str) -> list[Path]:
    """Every file that saving to `path` writes."""
    path = Path(path)
    if format == "projector" and path.suffix.lower() != ".zip":
        return [path, path.with_suffix(".metadata.tsv")]
    return [path]


def file_stem(embedding: Embedding) -> str:
    """A name of this run's own: the graph's, w, d, γ and t, and a digest of all the rest."""
    graph, params = embedding.graph, embedding.params
    title = re.sub(r"\W+", "-", PurePath(graph.title).stem).strip("-").lower()[:60] or "graph"
    settings = (f"{one.flag}{params[name]}" for name, one in PARAMETERS.items())
    digest = hashlib.sha256(repr((graph.digest, params, embedding.walks_done)).encode())
    digest.update(embedding.vectors[-1].tobytes())  # tells an updated run from a fresh one
    return f"{title}{''.join(settings)}-{digest.hexdigest()[:6]}"


def check_format(format: str, graph: Graph, updated: bool = False) -> None:
    """Refuse a format that a run on this graph cannot fill. It needs no training to know."""
    if format == "excel":
        from deepwalk_viz.evaluation.scoring import can_score

        if not can_score(graph.labels):
            raise InputError(
                "An Excel file holds predictions, which need labelled nodes of two classes or more "
                "to learn from. For the vectors, save a .csv or .parquet table."
            )
        writers.check_rows(".xlsx", len(graph))
    if format == "walks" and updated:
        raise InputError("An updated run has no single set of walks. Save those of the run before.")


def save_results(
    embedding: Embedding,
    path: PathLike,
    format: str | None = None,
    *,
    positions: "Positions | None" = None,
    predictions: bool = True,
) -> None:
    """Write an embedding in one of `EXPORTS`, by default the one that the suffix names.

    The files appear whole or not at all. `positions` and `predictions` are as in `result_table`.
    """
    check_writable(path)
    one_of("format", format := format or format_of(path), EXPORTS)
    check_format(format, embedding.graph, embedding.newcomers is not None)
    with atomic_writes(*files_of(path, format)) as (file, *sidecar):
        if sidecar:
            writers.write_projector_vectors(embedding.vectors, file)
            _metadata(embedding, *sidecar)
        else:
            EXPORTS[format].write(Export(embedding, positions, predictions), file)


def python_lines(embedding: Embedding) -> str:
    """A script that gives these vectors again, run in the folder that holds the graph's files."""
    if embedding.newcomers is not None:
        return (
            "import deepwalk_viz as dw\n\n"
            "# No one training repeats an updated run. Save the whole run as run.npz.\n"
            "embedding = dw.load_embedding('run.npz')\n"
        )
    settings = [f"{name}={value!r}" for name, value in asdict(embedding.params).items()]
    lines = ["import deepwalk_viz as dw", *_graph_lines(embedding.graph)]
    lines.append(f"# This is {embedding.params.method}.".replace("α", "learning_rate"))
    if embedding.progress < 1:
        lines.append(
            f"# The run was stopped at {embedding.progress:.0%}. This one goes to the end."
        )
    rows = textwrap.wrap(
        ", ".join(["graph", *settings]), 44, initial_indent="    ", subsequent_indent="    "
    )
    return "\n".join([*lines, "embedding = dw.embed(", *rows, ")", ""])


def _graph_lines(graph: Graph) -> list[str]:
    report, options = graph.report, dict(graph.report.options)
    trimmed, source = options.pop("largest_component", False), options.pop("source", False)
    as_read = (report.nodes, report.edges) == (len(graph), graph.edge_count)
    if as_read and report.sample:
        call = f"dw.load_sample({report.sample!r})"
    elif as_read and source and options.get("labels") is not False:
        keywords = (f"{name}={value!r}" for name, value in options.items() if name.isidentifier())
        call = f"dw.read_graph({', '.join([repr(source), *keywords])})"
    else:
        comment = "# The graph came from no file. Save the whole run as run.npz, which holds it."
        return ["", comment, "graph = dw.load_embedding('run.npz').graph"]
    if trimmed:
        call = f"dw.largest_component({call})"
    return ["", f"graph = {call}"]
