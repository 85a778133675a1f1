"""Use the cores for whole tasks, side by side, rather than inside each matrix product."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")
ShouldStop = Callable[[], bool] | None

_lock = threading.Lock()
_limit = ExitStack()
_holders = 0
_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def cores() -> int:
    return joblib.cpu_count()  # heeds affinity and container quotas


class Stopped(Exception):
    """Unwinds work that is of no use unless it finishes."""


def raise_if(should_stop: ShouldStop) -> None:
    if should_stop and should_stop():
        raise Stopped


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Make matrix products round alike whatever the number of cores.

    The limit is process-wide, so the first thread in sets it and the last one out lifts it.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def thread_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads. Closing the iterator drops the tasks that have not started."""
    pool = ThreadPoolExecutor(threads or cores())
    try:
        yield from pool.map(work, tasks)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
