"""A whole run in one .npz file: plain arrays and a JSON description, nothing pickled."""

import json
import os
import zipfile
from contextlib import nullcontext
from dataclasses import asdict, is_dataclass, replace
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.embedding import Embedding, check_trainer_state
from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.files import atomic_write
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.options import check_limit
from deepwalk_viz.io.table.numbers import typed_frame
from deepwalk_viz.io.unpack import name_of, naming, parsing
from deepwalk_viz.labels import Labels
from deepwalk_viz.params import Params
from deepwalk_viz.report import LabelReport, Report, Tally

VERSION = 2  # version 1 lacks p, q, learning_rate and smoothing; it ran at their defaults
_DESCRIPTION = "deepwalk_viz"
_OF_NODES = ("names", "sides", "unprefixed")  # each None, or a text for each node


def save_run(embedding: Embedding, destination: Any) -> None:
    graph, facts = embedding.graph, embedding.graph.attributes
    description = {
        "version": VERSION,
        "params": asdict(embedding.params),
        "walks_done": int(embedding.walks_done),
        "walks_total": int(embedding.walks_total),
        "seconds": float(embedding.seconds),
        **{name: getattr(graph, name) for name in ("title", "nodes", "report", *_OF_NODES)},
        "directed": bool(graph.directed),
        "classes": graph.labels and graph.labels.classes,
        "attributes": None if facts is None else facts.to_dict("list"),
        "attribute_types": {} if facts is None else facts.dtypes.astype(str).to_dict(),
        "doubts": [(doubt.message, doubt.hint) for doubt in graph.report.doubts],
    }
    text = json.dumps(description, default=lambda x: vars(x) if is_dataclass(x) else str(x))
    arrays: dict[str, Any] = {
        _DESCRIPTION: np.frombuffer(text.encode(), np.uint8),
        "vectors": embedding.vectors,
        "trained": embedding.trained,
        **{f"adjacency_{n}": getattr(graph.adjacency, n) for n in ("data", "indices", "indptr")},
    }
    if graph.labels:
        arrays |= {f"labels_{n}": getattr(graph.labels.matrix, n) for n in ("indices", "indptr")}
    if graph.sequences is not None:
        arrays["sequences"] = graph.sequences
    arrays |= {f"trainer_{name}": array for name, array in embedding.trainer_state.items()}
    is_path = isinstance(destination, str | os.PathLike)
    with atomic_write(destination) if is_path else nullcontext(destination) as file:
        np.savez(file, allow_pickle=False, **arrays)


def holds_run(data: bytes) -> bool:
    """Whether this is a saved run. Its first member says so, even if the rest is cut off."""
    return data[:4] == b"PK\x03\x04" and data[30:100].startswith(f"{_DESCRIPTION}.npy".encode())


def load_run(source: Any) -> Embedding:
    """Open a run from a path or a binary file."""
    with naming(name_of(source)):
        if isinstance(source, str | os.PathLike):
            source = os.path.expanduser(source)  # noqa: PTH111
            if not os.path.isfile(source):  # noqa: PTH113
                raise InputError(f"There is no file {source}. Check the path.")
            if not source.lower().endswith(".npz") and not zipfile.is_zipfile(source):
                raise InputError("It is not a saved run. Only one saved as .npz can be reopened.")
        elif hasattr(source, "getvalue"):
            source = BytesIO(source.getvalue())
        with parsing("a saved run"), zipfile.ZipFile(source) as archive:
            # Runs are saved uncompressed and may be of any size; only growth is limited.
            growth = sum(entry.file_size - entry.compress_size for entry in archive.filelist)
            check_limit(growth, "bytes when unpacked")
            if f"{_DESCRIPTION}.npy" not in archive.namelist():
                raise InputError("It is not a saved run. If it holds a graph, use read_graph.")
            arrays = {n[:-4]: np.lib.format.read_array(archive.open(n)) for n in archive.namelist()}
            return check_trainer_state(_run(json.loads(arrays[_DESCRIPTION].tobytes()), arrays))


def _run(facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Embedding:
    if facts["version"] > VERSION:
        raise InputError("It was saved by a newer deepwalk-viz. Upgrade to open it.")
    graph, params = _graph(facts, arrays), Params(**facts["params"])
    vectors, trained = arrays["vectors"].astype(np.float32, copy=False), arrays["trained"]
    if vectors.shape != (len(graph), params.dimensions) or trained.shape != (len(graph),):
        raise ValueError("its vectors do not fit its graph")
    done, total = int(facts["walks_done"]), int(facts["walks_total"])
    if not np.isfinite(vectors).all() or not 0 <= done <= total > 0:
        raise ValueError("its numbers are out of range")
    state = {n.removeprefix("trainer_"): a for n, a in arrays.items() if n.startswith("trainer_")}
    return Embedding(graph, params, vectors, trained > 0, done, total, facts["seconds"], state)


def _graph(facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Graph:
    size, sequences = len(facts["nodes"]), arrays.get("sequences")

    def matrix(name: str, data: np.ndarray, columns: int) -> sparse.csr_array:
        parts = (data, arrays[f"{name}_indices"], arrays[f"{name}_indptr"])
        result = sparse.csr_array(parts, shape=(size, columns))
        result.check_format()  # the kernels trust these indices
        return result

    labels, report = None, _restore(Report, facts["report"])
    if classes := facts["classes"]:
        members = matrix("labels", np.ones(len(arrays["labels_indices"]), bool), len(classes))
        labels = Labels(tuple(classes), members)
    if sequences is not None and not -1 <= sequences.min() <= sequences.max() < size:
        raise ValueError("its sequences do not fit its graph")
    texts: dict[str, Any] = {key: tuple(facts[key]) for key in _OF_NODES if facts.get(key)}
    if any(len(each) != size for each in texts.values()):
        raise ValueError("its names do not fit its graph")
    doubts = facts.get("doubts", [(text, None) for text in report.doubts])
    report = replace(report, doubts=tuple(Doubt(text, _restore(Hint, h)) for text, h in doubts))
    nodes, adjacency = tuple(facts["nodes"]), matrix("adjacency", arrays["adjacency_data"], size)
    graph = Graph(nodes, adjacency, facts["directed"], labels, facts["title"], **texts)
    graph = replace(graph, sequences=sequences, report=report)
    if facts["attributes"]:
        table = pd.DataFrame(facts["attributes"], graph.index.rename("id"))
        graph = replace(graph, attributes=table.astype(facts.get("attribute_types", {})))
    return _from_version_1(graph) if facts["version"] == 1 else graph


def _from_version_1(graph: Graph) -> Graph:
    """Its attributes were all text, and one called "mode" held a two-mode graph's sides."""
    if (table := graph.attributes) is not None:
        graph = replace(graph, attributes=typed_frame(table).set_axis(table.index))
        if "mode" in table and set(table["mode"]) == {"left", "right"}:
            sides = tuple(table["mode"].tolist())
            own = tuple(map(str.removeprefix, graph.nodes, (f"{side}:" for side in sides)))
            graph = replace(graph, sides=sides, unprefixed=None if own == graph.nodes else own)
    return graph.counted() if graph.report.format else graph


def _restore(kind: Any, value: Any) -> Any:
    """Undo JSON: lists become tuples again, and objects the parts of a report."""
    if isinstance(value, list):
        return tuple(_restore(Tally, item) for item in value)
    if isinstance(value, dict):
        known = value.keys() & kind.__dataclass_fields__.keys()
        return kind(**{name: _restore(LabelReport, value[name]) for name in known})
    return value
