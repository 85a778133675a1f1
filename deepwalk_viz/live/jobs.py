"""The fair queue that all background work goes through, and its cache of results.

Each job has a thread, but only a few may compute at once. They take turns, and whoever has had
the fewest goes first, so a small job waits for one turn of a huge one and not for its end.
"""

import copy
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Protocol
from weakref import WeakValueDictionary

import numpy as np
import psutil

from deepwalk_viz.errors import InputError

UNEXPECTED = "Something went wrong. The terminal that runs the app has the details."
# A job that should end within the first of these numbers of turns may go on for the second.
NEARLY_DONE_TURNS, LONGEST_TURNS = 3, 10


def size_of(value: Any, seen: set[int] | None = None) -> int:
    """Roughly the bytes that a value keeps alive, counting shared parts once."""
    seen = set() if seen is None else seen
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return size_of(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, BytesIO):
        return len(value.getvalue())
    if hasattr(value, "memory_usage"):
        return int(np.sum(value.memory_usage()))
    if isinstance(value, Mapping):
        value = list(value.values())
    elif hasattr(value, "__dict__"):
        value = list(vars(value).values())
    if not isinstance(value, list | tuple):
        return sys.getsizeof(value)
    parts = value[:: len(value) // 100 + 1]  # a sample will do for a million ids
    return sum(size_of(part, seen) for part in parts) * len(value) // max(len(parts), 1)


class SizedCache:
    """Finds every value that is in use, and keeps the newest others that fit in `budget` bytes.

    The very newest stays whatever its size, so that a lone user never loses a large run.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._alive: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._kept: dict[Hashable, tuple[Any, int]] = {}
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        return self._alive.get(key)

    def put(self, key: Hashable, value: Any, size: int) -> None:
        size = max(size, 10_000)  # bounds the number of entries too
        with self._lock:
            self._bytes += size - self._kept.pop(key, (None, 0))[1]
            self._alive[key] = value
            self._kept[key] = (value, size)
            while self._bytes > self._budget and len(self._kept) > 1:
                self._bytes -= self._kept.pop(next(iter(self._kept)))[1]


class Watcher(Protocol):
    def seconds_away(self) -> float: ...


@dataclass(frozen=True)
class Limits:
    running: int = max(2, (os.cpu_count() or 2) // 2)
    jobs: int = 120
    turn_seconds: float = 3.0
    abandoned_seconds: float = 60.0
    working_bytes: int = psutil.virtual_memory().total // 2
    result_bytes: int = 64 * 2**20  # of finished jobs that no visitor holds


class Task:
    """One computation, shared by all who asked for it. The work gets it as its argument."""

    def __init__(self, queue: "JobQueue", key: Hashable, memory: int, turns: int) -> None:
        self._queue = queue
        self.key, self.memory, self.turns = key, memory, turns
        self.watchers: set[Watcher] = set()
        self.listeners: list[Callable[[], object]] = []  # called after each result, and at the end
        self.results: list[Any] = []
        self.progress = 0.0
        self.error: str | None = None
        self.started = self.cancelled = self.done = False
        self.turn_began: float | None = None  # None while it waits
        self.seconds = 0.0  # in earlier turns

    @property
    def seconds_in_turn(self) -> float:
        began = self.turn_began
        return 0.0 if began is None else time.monotonic() - began

    @property
    def seconds_left(self) -> float:
        """At its pace so far."""
        spent, progress = self.seconds + self.seconds_in_turn, min(self.progress, 1)
        return spent * (1 / progress - 1) if progress > 0 else np.inf

    def should_stop(self) -> bool:
        """Ask this often: it is also where a long job waits while others have their turn."""
        return self._queue.take_turns(self)

    def on_progress(self, fraction: float) -> None:
        self.progress = fraction

    def tell_listeners(self) -> None:
        for listener in list(self.listeners):
            listener()


Work = Callable[[Task], Iterable[Any]]


class JobQueue:
    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._active: list[Task] = []  # in order of arrival
        self._finished = SizedCache(self.limits.result_bytes)
        self._changed = threading.Condition()

    @property
    def crowded(self) -> bool:
        return len(self._active) > 6

    def submit(
        self, watcher: Watcher, key: Hashable, work: Work, memory: int = 0, last: bool = False
    ) -> "Job":
        """Join the task with this key, or start one. With `last`, it lets new jobs go first."""
        with self._changed:
            same = (task for task in self._active if task.key == key and not task.cancelled)
            task = next(same, None) or self._finished.get(key)
            if task is None:
                if len(self._active) >= self.limits.jobs:
                    raise InputError("The queue is full. Try again in a minute.")
                # A visitor's second job comes after everybody's first.
                turns = last + sum(watcher in task.watchers for task in self._active)
                task = Task(self, key, memory, turns)
                self._active.append(task)
                threading.Thread(target=self._run, args=(task, work), daemon=True).start()
            job = self.join(watcher, task)
            self._hand_out_turns()
            return job

    def join(self, watcher: Watcher, task: Task) -> "Job":
        with self._changed:
            if not task.done:
                task.watchers.add(watcher)
        return Job(self, task, watcher)

    def leave(self, watcher: Watcher, task: Task) -> None:
        """A task stops when the last of its watchers has left."""
        with self._changed:
            task.watchers.discard(watcher)
            if not task.watchers and not task.done:
                task.cancelled = True
                self._changed.notify_all()

    def stop_all(self) -> None:
        with self._changed:
            for task in self._active:
                task.cancelled = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._active, timeout=2)

    def wait_for(self, condition: Callable[[], bool], seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(condition, seconds)

    def place(self, task: Task) -> int:
        """1 for the next to run; 0 for a task that is not waiting."""
        with self._changed:
            line = self._line()
            return line.index(task) + 1 if task in line else 0

    def take_turns(self, task: Task) -> bool:
        """Return once the task may compute (False) or must stop (True)."""
        with self._changed:
            # Cutting short jobs that are nearly done would make a whole class finish last.
            turn = self.limits.turn_seconds
            if task.seconds_left < NEARLY_DONE_TURNS * turn:
                turn *= LONGEST_TURNS
            if task.seconds_in_turn > turn:
                task.seconds += task.seconds_in_turn
                task.turns += 1
                task.turn_began = None
                self._hand_out_turns()
            while not task.done:
                patience = self.limits.abandoned_seconds
                task.cancelled |= all(w.seconds_away() > patience for w in task.watchers)
                if task.cancelled or task.turn_began is not None:
                    break
                self._changed.wait(timeout=patience / 4)
            return task.cancelled

    def _line(self) -> list[Task]:
        waiting = (t for t in self._active if t.turn_began is None and not t.cancelled)
        return sorted(waiting, key=lambda task: task.turns)

    def _hand_out_turns(self) -> None:
        free = self.limits.running - sum(task.turn_began is not None for task in self._active)
        for task in self._line():
            taken = sum(other.memory for other in self._active if other.started)
            fits = task.started or not taken or taken + task.memory <= self.limits.working_bytes
            if free > 0 and (fits or not task.memory):
                task.started, task.turn_began = True, time.monotonic()
                free -= 1
                self._changed.notify_all()

    def _run(self, task: Task, work: Work) -> None:
        if sys.platform == "linux" and len(self._active) > self.limits.running:
            os.nice(10)  # on a busy server pages come first; only Linux applies this to one thread
        try:
            if not task.should_stop():
                for result in work(task):
                    task.results.append(result)
                    task.tell_listeners()
                    if task.should_stop():
                        break
        except InputError as error:
            task.error = str(error)
        except MemoryError:
            task.error = "The machine ran out of memory. Try a smaller graph or a lower d."
        except Exception:
            if not task.cancelled:
                logging.getLogger(__name__).exception("A background job failed")
                task.error = UNEXPECTED
        size = size_of((task.key, task.results))
        with self._changed:
            self._active.remove(task)
            if not task.cancelled and not task.error:
                self._finished.put(task.key, task, size)
            task.done = True
            task.watchers.clear()
            self._hand_out_turns()
            self._changed.notify_all()
        task.tell_listeners()
        task.listeners = []


class Job:
    """One visitor's view of a task."""

    def __init__(self, queue: JobQueue, task: Task, watcher: Watcher | None) -> None:
        self._queue, self.task, self._watcher = queue, task, watcher
        self._kept: list[Any] | None = None  # what there was on leaving a task that went on
        self._listeners: set[Callable[[Job], object]] = set()

    @classmethod
    def ended(
        cls, queue: JobQueue, key: Hashable, results: list[Any], progress: float, stopped: bool
    ) -> "Job":
        """A job that ended before the server last started."""
        task = Task(queue, key, 0, 0)
        task.results, task.progress, task.cancelled, task.done = results, progress, stopped, True
        return cls(queue, task, None)

    def listen(self, listener: Callable[["Job"], object]) -> None:
        """Call `listener` now, after each result and at the end, from whichever thread that is."""
        if not self.done and listener not in self._listeners:
            self._listeners.add(listener)
            self.task.listeners.append(lambda: listener(self))
        listener(self)

    @property
    def results(self) -> list[Any]:
        """Everything yielded so far."""
        return list(self.task.results) if self._kept is None else self._kept

    @property
    def latest(self) -> Any:
        results = self.results
        return results[-1] if results else None

    @property
    def stopped(self) -> bool:
        return self._kept is not None or self.task.cancelled

    @property
    def done(self) -> bool:
        """Finished, stopped or failed: nothing more will come."""
        return self._kept is not None or self.task.done

    @property
    def error(self) -> str | None:
        return self.task.error

    @property
    def progress(self) -> float:
        return min(max(self.task.progress, 0.0), 1.0)

    @property
    def place(self) -> int:
        return self._queue.place(self.task)

    @property
    def seconds_left(self) -> float | None:
        settled = self.progress and self.task.seconds + self.task.seconds_in_turn > 1.5
        return self.task.seconds_left if settled else None

    def wait(self, seconds: float) -> bool:
        """Return as soon as the job is done (True), or after so many seconds (False)."""
        return self.done or self._queue.wait_for(lambda: self.done, seconds)

    def stop(self) -> None:
        """Keep what has come so far. Others who share the task do not notice."""
        if self._watcher and not self.done:
            self._queue.leave(self._watcher, self.task)
            if not self.task.cancelled:
                self._kept = [copy.copy(result) for result in self.results]
                for listener in self._listeners:
                    listener(self)

    def shared_with(self, watcher: Watcher) -> "Job":
        return self if self.done else self._queue.join(watcher, self.task)
