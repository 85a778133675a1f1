"""Threads: run whole tasks on all cores, keep BLAS on one, and stop work that is not wanted."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import joblib
from threadpoolctl import LibController, get_cached_controller

Task = TypeVar("Task")
Result = TypeVar("Result")
ShouldStop = Callable[[], bool] | None

_lock = threading.Lock()
_holders = 0  # blocks of `one_blas_thread` that are open, in any thread
_usual_limits: dict[str, int] = {}  # to restore, by the library's path
# In a task of `thread_map`: an event for each map around it, set once its results are not wanted.
_abandoned: ContextVar[tuple[threading.Event, ...]] = ContextVar("abandoned", default=())


def cores() -> int:
    return joblib.cpu_count()  # heeds affinity and container quotas


class Stopped(Exception):
    """Unwinds work that is of no use unless it finishes."""


def raise_if(should_stop: ShouldStop = None) -> None:
    """Stop if asked to, or if this is a task of a `thread_map` that was closed, as by Ctrl-C."""
    if (should_stop and should_stop()) or any(event.is_set() for event in _abandoned.get()):
        raise Stopped


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Make matrix products round alike whatever the number of cores.

    Where a library's limit is process-wide, the last thread to leave lifts it.
    """
    global _holders
    controller = get_cached_controller()
    libraries = [one for one in controller.lib_controllers if one.user_api == "blas"]
    per_thread = [one.filepath for one in libraries if _limits_each_thread(one)]
    with _lock:
        _holders += 1
    try:
        with _lock:
            usual = {one.filepath: one.num_threads for one in libraries}
            if shared := {
                path: n for path, n in usual.items() if n != 1 and path not in per_thread
            }:
                _usual_limits.update(shared)
                _set_shared_limits(dict.fromkeys(shared, 1))
        with controller.select(filepath=per_thread).limit(limits=1):
            yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders and _usual_limits:
                _set_shared_limits(_usual_limits)
                _usual_limits.clear()


def _limits_each_thread(library: LibController) -> bool:
    name, layer = library.internal_api, getattr(library, "threading_layer", None)
    return name == "mkl" or (name, layer) == ("openblas", "openmp")


def _set_shared_limits(limits: dict[str, int]) -> None:
    """Set them so that any thread may change them again.

    threadpoolctl ignores all other threads until the one that set a limit has left a `with` block.
    """
    controller = get_cached_controller()
    controller.limit(limits=limits)
    with controller.select(filepath=[]).limit():
        pass


def thread_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads.

    Closing the iterator drops the tasks that have not started, and the others stop at their next
    `raise_if`.
    """
    closed = threading.Event()
    events = (*_abandoned.get(), closed)
    pool = ThreadPoolExecutor(threads or cores(), initializer=lambda: _abandoned.set(events))
    try:
        yield from pool.map(work, tasks)
    finally:
        closed.set()
        pool.shutdown(wait=False, cancel_futures=True)


def in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
