"""One visitor's stored work: files, recent graphs, runs, results, workspaces and shared links."""

import hashlib
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from functools import partial
from io import BytesIO
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.scoring import F1
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.saved_run import load_run, save_run
from deepwalk_viz.live.run import Frame, LiveRun, is_quick
from deepwalk_viz.live.source import File, Source, shared, structure
from deepwalk_viz.live.store import Store
from deepwalk_viz.params import Params

MAX_RECENT, MAX_RUNS, MAX_RESULTS, MAX_WORKSPACES, MAX_CHOICES = 12, 20, 200, 50, 300
GONE = "{} is no longer stored. Please upload it again."


def fingerprint(value: Any) -> str:
    """A short name for a value, which is the same in any process."""

    def plain(part: Any) -> Any:
        if isinstance(part, Graph | File):
            return part.digest
        if isinstance(part, Embedding):
            return part.graph.digest, run_name(part)
        if is_dataclass(part):
            return [plain(getattr(part, field.name)) for field in fields(part)]
        if isinstance(part, Mapping):
            return plain(list(part.items()))
        return [plain(item) for item in part] if isinstance(part, list | tuple) else part

    return hashlib.sha256(repr(plain(value)).encode()).hexdigest()[:32]


@cached(WeakKeyDictionary(), key=lambda embedding: embedding)
def run_name(embedding: Embedding) -> str:
    """The same whichever labels the graph has, since they play no part in training."""
    some = embedding.vectors[:: len(embedding.vectors) // 64 + 1].tobytes()
    identity = fingerprint((embedding.params, embedding.walks_done, some))
    return f"{structure(embedding.graph)[:32]}/{identity}"


def recent_name(source: Source) -> str:
    """Other reading choices for the same files replace an entry; other files make a new one."""
    return fingerprint([file and (file.name, file) for file in source.files])


@dataclass(frozen=True)
class SavedWork:
    store: Store
    owner: str

    def put(self, name: str, value: Any, most: int | None = None, **options: Any) -> None:
        """Store an item, and keep only the newest `most` of its kind, such as "recent"."""
        self.store.put(self.owner, name, value, **options)
        kind = name.rpartition("/")[0]
        for old in list(self.items(kind))[most:] if most else ():
            self.store.delete(self.owner, f"{kind}/{old}")

    def get(self, name: str) -> Any:
        return self.store.get(self.owner, name)

    def items(self, kind: str) -> dict[str, Any]:
        """The values of one kind by their names, newest first."""
        found = self.store.items(self.owner, f"{kind}/")
        return {name.removeprefix(f"{kind}/"): value for name, value in found.items()}

    def erase(self) -> None:
        self.store.flush()
        self.store.delete(self.owner)

    def put_file(self, file: File | None) -> list[str] | None:
        """Returns what `file` takes to find it again."""
        if file and not self.get(f"file/{file.digest}"):
            self.put(f"file/{file.digest}", True, write=lambda out: out.write(file.data))
        return [file.name, file.digest] if file else None

    def file(self, entry: list[str] | None) -> File | None:
        if entry is None:
            return None
        name, digest = entry
        file = File(name, self.store.read(self.owner, f"file/{digest}") or b"")
        if file.digest != digest:
            raise InputError(GONE.format(name))
        return file

    def put_source(self, source: Source) -> dict[str, Any]:
        """Returns what `source` takes to find it again."""
        edges, labels = map(self.put_file, source.files)
        return vars(source) | {"edges": edges, "labels": labels}

    def source(self, entry: dict[str, Any]) -> Source:
        edges, labels = self.file(entry["edges"]), self.file(entry["labels"])
        return replace(Source(**entry), edges=edges, labels=labels)

    def put_recent(self, source: Source, graph: Graph) -> None:
        entry = {"source": self.put_source(source), "title": graph.title, "nodes": len(graph)}
        self.put(f"recent/{recent_name(source)}", entry, MAX_RECENT)
        if source.labels:  # the same graph without them is one click away, on the graph page
            self.store.delete(self.owner, f"recent/{recent_name(source.with_labels(None))}")

    def put_run(self, live: LiveRun) -> None:
        """Store a run with its pictures and scores, in the background."""
        embedding, pictures, scores = live.embedding, live.pictures, live.scores
        if not (self.store.on_disk and embedding and embedding.walks_done):
            return

        def write() -> None:
            name, cheap = run_name(embedding), 1 + is_quick(embedding.graph, embedding.params)
            keep = partial(self.put, most=MAX_RUNS, cheap=cheap)
            if not self.get(f"run/{name}"):
                keep(f"run/{name}", asdict(embedding.params), write=partial(save_run, embedding))
            if pictures:
                facts = {
                    "graph": live.graph.digest,
                    "methods": [(at, picture.method) for at, picture in pictures.items()],
                    "scores": [(at, f1.micro, f1.macro) for at, f1 in scores.items()],
                }
                points = np.stack([picture.points for picture in pictures.values()])
                keep(f"pictures/{name}", facts, write=lambda out: np.save(out, points))

        self.store.later((self.owner, id(live)), write)

    def run(self, name: str, graph: Graph) -> LiveRun | None:
        """A stored run, moved onto `graph` if that has the same nodes and edges."""
        try:
            embedding = load_run(BytesIO(self.store.read(self.owner, f"run/{name}") or b""))
        except InputError:
            return None
        alike = structure(embedding.graph) == structure(graph)
        live = LiveRun.of(replace(embedding, graph=graph if alike else shared(embedding.graph)))
        facts, points = (
            self.get(f"pictures/{name}"),
            self.store.read(self.owner, f"pictures/{name}"),
        )
        with suppress(ValueError, EOFError):  # they are drawn again
            if facts and points:
                frames = zip(facts["methods"], np.load(BytesIO(points)), strict=True)
                live.pictures = {at: Frame(points, method) for (at, method), points in frames}
                if facts["graph"] == live.graph.digest:
                    live.scores = {at: F1(*f1) for at, *f1 in facts["scores"]}
        return live

    def newest_run(self, graph: Graph, params: Params | None = None) -> LiveRun | None:
        """The last run on this graph, or the last with these settings."""
        for name, settings in self.items("run").items():
            used = Params(**settings | {"workers": None})
            if name.startswith(structure(graph)[:32]) and params in (None, used):
                return self.run(name, graph)
        return None

    def share(self, source: Source, title: str, params: Params, run: str | None) -> None:
        """Let anyone who has a new secret open these files, until it is withdrawn."""
        token = secrets.token_urlsafe(16)
        entry = {"source": self.put_source(source), "title": title, "params": asdict(params)}
        self.put(f"share/{token}", entry | {"run": run, "recent": recent_name(source)})

    def link_to(self, source: Source) -> str | None:
        """The secret under which these files are shared, if they are."""
        shares = self.items("share")
        return next(
            (t for t, entry in shares.items() if entry["recent"] == recent_name(source)), None
        )

    def sender_of(self, token: str) -> tuple["SavedWork", dict[str, Any]]:
        """Whose link this is, and what it shares."""
        sender = SavedWork(self.store, self.store.owner_of(f"share/{token}") or "")
        if entry := sender.get(f"share/{token}"):
            return sender, entry
        raise InputError(
            "This link has been withdrawn, or has expired. Ask its sender for another."
        )

    def withdraw(self, token: str) -> None:
        self.store.delete(self.owner, f"share/{token}")
