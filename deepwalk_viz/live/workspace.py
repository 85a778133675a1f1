"""The one owner of state. The app and the notebook draw a workspace and send it commands.

A command carries only what the user just did. Where that makes sense for one graph, one set of
files or one run alone, the command names it, and does nothing once another has taken its place.
Repeating a command changes nothing.
"""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.jobs import JobQueue
from deepwalk_viz.live.run import LiveRun, is_quick
from deepwalk_viz.live.runs import Runs
from deepwalk_viz.live.saved import MAX_CHOICES, MAX_WORKSPACES, SavedWork, recent_name
from deepwalk_viz.live.source import File, Pending, Source, labels_carry_over, shared
from deepwalk_viz.live.store import Store
from deepwalk_viz.params import Params, params_for, preset_of

DEFAULT_SAMPLE = "flights"

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def command(
    method: Callable[Concatenate["Workspace", Arguments], Result],
) -> Callable[Concatenate["Workspace", Arguments], Result]:
    """Commands run one at a time, and the state that each leaves is stored before it returns."""

    @wraps(method)
    def run(workspace: "Workspace", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with workspace.lock:
            result = method(workspace, *args, **kwargs)
            workspace.save()
            return result

    return run


class Workspace:
    """A graph with its files and reading choices, the settings, the runs and the pages' choices."""

    def __init__(
        self, queue: JobQueue, saved: SavedWork | None = None, graph: Graph | None = None
    ) -> None:
        self.id = secrets.token_urlsafe(9)
        self.saved = saved or SavedWork(Store(), "")
        self._begin(queue, graph)

    def _begin(self, queue: JobQueue, graph: Graph | None = None) -> None:
        self.source = Source(DEFAULT_SAMPLE if graph is None else None)
        self.graph_chosen = graph is not None
        self.params = Params()
        self.pending: Pending | None = None
        self.spare_labels: File | None = None  # those of the graph before, left off this one
        self.as_read = graph or self.source.read()  # before the choice of class or component
        self._choices: dict[str, Any] = {}
        self._stored: dict[str, Any] = {}
        self._stored_source: Source | None = None
        self.runs = Runs(self.as_read, queue, self.saved)
        self.runs.on_run_ended, self.lock = self.save, self.runs.lock

    # What a front end draws

    @property
    def graph(self) -> Graph:
        return self.runs.graph

    @property
    def live(self) -> LiveRun | None:
        return self.runs.live

    @property
    def embedding(self) -> Embedding | None:
        """The newest snapshot on the current graph."""
        return live.embedding if (live := self.live) else None

    @property
    def up_to_date(self) -> bool:
        return self.runs.are_for(self.params)

    @property
    def class_attribute(self) -> str | None:
        return self.source.class_attribute

    @property
    def offered(self) -> Source:
        """The files that the user is working on: those that are pending, or else those in force."""
        return self.pending.source if self.pending else self.source

    def choice(self, name: str, default: Any = None) -> Any:
        """What a page has kept under this name."""
        return self._choices.get(name, default)

    # Choosing a graph

    @command
    def choose_sample(self, name: str) -> None:
        if name != self.source.sample:
            self._open(Source(name))
        self.pending, self.graph_chosen = None, True

    @command
    def choose_recent(self, name: str) -> None:
        """Go back to one of the visitor's own graphs, with its last run and that run's settings."""
        if name != recent_name(self.source) and (entry := self.saved.get(f"recent/{name}")):
            self._open(self.saved.source(entry["source"]), any_run=True)
        self.pending = None

    @command
    def choose_graph(self, graph: Graph) -> None:
        """A graph made in Python. It has no files, so it is not stored."""
        self._switch(Source(), shared(graph), shared(graph))

    @command
    def take_files(self, edges: File, labels: File | None) -> None:
        self._offer(Source(edges=edges, labels=labels))

    @command
    def take_edges(self, edges: File) -> None:
        """Labels that are waiting go with them."""
        if edges != self.source.edges:
            if edges != self.offered.edges:
                waiting = self.offered.labels if self.offered.labels != self.source.labels else None
                self._offer(Source(edges=edges, labels=waiting))
            return
        self.pending = None
        if not self.source.largest_component:
            self._adopt_vectors(self.source.saved_run())

    @command
    def take_labels(self, labels: File) -> None:
        """They wait for a graph of the user's own, if there is none yet."""
        if self.offered.edges is None:
            self.pending = Pending(Source(labels=labels))
        else:
            self._offer(self.offered.with_labels(labels))

    @command
    def use_spare_labels(self, source: Source) -> None:
        if self.spare_labels and source.files == self.source.files:
            self._offer(self.source.with_labels(self.spare_labels))

    @command
    def remove_labels(self, labels: File) -> None:
        if labels == self.offered.labels and self.offered.edges is None:
            self.pending = None
        elif labels == self.offered.labels:
            self._offer(self.offered.with_labels(None))

    @command
    def dismiss(self, source: Source) -> None:
        """Give up on pending files. The graph in force has kept its files and choices."""
        if self.pending and self.pending.source == source:
            self.pending = None

    @command
    def read_as(self, source: Source, **options: Any) -> None:
        """Read these files again with other options of `read_graph`. None is automatic."""
        for target in (self.offered, self.source):
            if target.edges and target.files == source.files:
                return self._offer(target.with_options(options))
        return None

    @command
    def keep_largest_component(self, source: Source, keep: bool) -> None:
        if (source.sample, source.edges) == (self.source.sample, self.source.edges):
            self._open(replace(self.source, largest_component=keep))

    @command
    def set_class(self, graph: Graph, attribute: str | None) -> None:
        """Make an attribute the class, or with None go back to the labels. The vectors stay."""
        if graph.nodes == self.graph.nodes:
            self._open(replace(self.source, class_attribute=attribute))

    @command
    def keep_grown(self, embedding: Embedding, grown: Embedding) -> bool:
        """Go on with the graph and the run that grew from `embedding`. True if that was done."""
        if embedding is not self.embedding:
            return False
        graph = shared(grown.graph)
        self._switch(Source(edges=File.of_run(grown)), graph, graph)
        self._adopt_vectors(grown)
        return True

    # Settings and training

    @command
    def change_settings(self, **settings: Any) -> None:
        self.params = replace(self.params, **settings)

    @command
    def use_preset(self, name: str) -> None:
        self.params = self._preset(name, self.graph)

    def _preset(self, name: str, graph: Graph) -> Params:
        own = {setting: self.params[setting] for setting in ("seed", "engine", "workers")}
        return params_for(graph, preset=name, **own)

    @command
    def recall_run(self) -> None:
        """Bring back the stored run with the current settings, in place of training it again."""
        job = self.runs.training
        idle = not self.up_to_date and (job is None or job.done)
        if idle and (live := self.runs.recall(self.params)):
            self._adopt(live)

    @command
    def use_settings(self, graph: Graph, params: Params) -> None:
        """Take up settings that were found for this graph, and train with them."""
        if graph is self.graph:
            self.params = replace(params, workers=None)
            self.train(graph)

    @command
    def train(self, graph: Graph) -> None:
        if graph.nodes == self.graph.nodes and self.can_train:
            self.runs.train(self.params)

    @property
    def can_train(self) -> bool:
        """False if training would only repeat the run that is shown or under way."""
        job, embedding = self.runs.training, self.embedding
        if not self.up_to_date:
            return True
        if job:
            return bool(job.stopped or job.error)
        return embedding is None or embedding.progress < 1 or embedding.newcomers is not None

    def train_if_quick(self) -> None:
        """Start a short run at once. A long one waits for `train`, unless it has been done."""
        with self.lock, suppress(InputError):  # Train is offered instead, and says why not
            if self.up_to_date:
                return
            opening = not self.graph_chosen and self.params == Params()  # also on a slow machine
            if opening or is_quick(self.graph, self.params):
                self.train(self.graph)
            else:
                self.recall_run()

    # What pages keep

    @command
    def choose(self, name: str, value: Any) -> None:
        """Keep a page's own choice, which must be a value that JSON can hold."""
        self._choices.pop(name, None)
        self._choices[name] = json.loads(json.dumps(value, default=lambda array: array.tolist()))
        if len(self._choices) > MAX_CHOICES:
            del self._choices[next(iter(self._choices))]

    def attach(self, name: str, file: File | None) -> None:
        """Keep a page's own file."""
        self.choose(name, self.saved.put_file(file))

    # Sharing and deleting

    @command
    def share(self, source: Source) -> None:
        """Make a link to these files, with the settings and the run as they are now."""
        if source.edges and source == self.source and not self.saved.link_to(source):
            self.saved.share(source, self.graph.title, self.params, self.runs.names()["current"])

    @command
    def open_shared(self, token: str) -> None:
        """Take a copy of the files and the run behind someone's link."""
        sender, entry = self.saved.sender_of(token)
        self._open(sender.source(entry["source"]))
        self.params = Params(**entry["params"])
        live = entry["run"] and sender.run(entry["run"], self.graph)
        if live and live.graph is self.graph:
            self.runs.adopt(live)

    def reset(self) -> None:
        """Forget everything, as the visitor's stored work is about to be erased."""
        with self.lock:
            old = self.runs
            old.erase()
            self._begin(old.queue)
            self.runs.is_watched, self.runs.lock, self.lock = old.is_watched, old.lock, old.lock

    # From one tab, or one start of the server, to the next

    def save(self) -> None:
        same = self.source is self._stored_source
        state = {
            "source": self._stored["source"] if same else self.saved.put_source(self.source),
            "graph_chosen": self.graph_chosen,
            "params": asdict(self.params),
            "choices": dict(self._choices),
            "runs": self.runs.names(),
        }
        if state != self._stored:
            self.saved.put(f"workspace/{self.id}", state, None if self._stored else MAX_WORKSPACES)
        self._stored, self._stored_source = state, self.source

    def restore(self, id: str) -> bool:
        """Become the visitor's workspace with this id, if it is stored.

        Raises InputError if its files are gone, having restored the rest.
        """
        if not (state := self.saved.get(f"workspace/{id}")):
            return False
        self.id = id
        self.params, self._choices = Params(**state["params"]), state["choices"]
        source = self.saved.source(state["source"])
        self.as_read = source.read()
        self.source, self.graph_chosen = source, state["graph_chosen"]
        self.runs.move_to(source.refine(self.as_read))
        self.runs.restore(**state["runs"])
        if self.live is None:
            self._find_run(None)
            self.params = Params(**state["params"])
        return True

    def size(self) -> int:
        """Roughly the bytes that it keeps in memory."""
        files = {*self.source.files, *self.offered.files}
        return self.runs.size() + sum(len(file.data) for file in files if file)

    def copy(self) -> "Workspace":
        """For a second tab, which goes its own way from here."""
        with self.lock:
            twin = Workspace(self.runs.queue, self.saved, self.graph)
            for name in ("source", "graph_chosen", "params", "pending", "spare_labels", "as_read"):
                setattr(twin, name, getattr(self, name))
            twin._choices = dict(self._choices)
            twin.runs.copy_from(self.runs)
        twin.save()
        return twin

    def _offer(self, source: Source) -> None:
        """Put these files in force. If they are refused, nothing else changes.

        The labels in force go on to new edges only if they belong there, or else are set aside.
        """
        is_new = source.edges != self.source.edges and not (source.labels or source.is_run)
        if labels := self.source.labels if is_new else None:
            with suppress(InputError):
                labelled = source.with_labels(labels)
                if labels_carry_over(self.as_read, graph := labelled.read()):
                    self._switch(labelled, graph, graph)
                    return
        try:
            self._open(source)
            self.pending, self.spare_labels = None, labels or self.spare_labels
        except InputError as error:
            self.pending = Pending.refused(source, error)

    def _open(self, source: Source, any_run: bool = False) -> None:
        if source == self.source:
            return
        as_read = self.as_read if source.reads_like(self.source) else source.read()
        if source.class_attribute not in getattr(as_read.attributes, "columns", ()):
            source = replace(source, class_attribute=None)
        is_new = source.edges != self.source.edges
        self._switch(source, as_read, source.refine(as_read))
        if is_new and not any_run and source.is_run and not source.largest_component:
            self._adopt_vectors(source.saved_run())
        elif self.live is None and self.runs.training is None:
            self._find_run(None if any_run else self.params)

    def _switch(self, source: Source, as_read: Graph, graph: Graph) -> None:
        if source.files != self.source.files or source.sample != self.source.sample:
            self.pending = self.spare_labels = None
        self.source, self.as_read, self.graph_chosen = source, as_read, True
        if preset := preset_of(self.params, self.graph):  # its values depend on the graph
            self.params = self._preset(preset, graph)
        self.runs.move_to(graph)
        if source.edges:
            self.saved.put_recent(source, graph)

    def _find_run(self, params: Params | None) -> None:
        """Bring back the last run with these settings, or with any."""
        if live := self.runs.recall(params):
            self._adopt(live)
        elif not self.source.largest_component:
            self._adopt_vectors(self.source.saved_run())

    def _adopt_vectors(self, embedding: Embedding | None) -> None:
        if embedding:
            self._adopt(LiveRun.of(replace(embedding, graph=self.graph)))

    def _adopt(self, live: LiveRun) -> None:
        self.runs.adopt(live)
        self.params = replace(live.params, workers=None)
