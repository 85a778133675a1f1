"""UMAP in a process of its own, so that neither its compiling nor a crash reaches the caller.

This is a plain subprocess because multiprocessing would run the current Streamlit page again in
the child, as `__main__`, and would make Ctrl-C wait for the compiler.
"""

import atexit
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from io import BytesIO
from queue import SimpleQueue
from typing import IO, Any

import numpy as np

from deepwalk_viz.cores import in_background
from deepwalk_viz.explore.projection import umap_points

MAX_FOR_QUICK = 15_000  # larger projections get a second process, and hold up no small ones


class UmapProcess:
    """Answers requests in order. It starts on the first, and again after a crash."""

    def __init__(self) -> None:
        self.process: subprocess.Popen | None = None
        self._requests: SimpleQueue[tuple[Future, Any]] = SimpleQueue()
        self._warm_up: Future | None = None
        self._warmed_at = 0.0
        self._lock = threading.Lock()
        in_background(self._forward)
        atexit.register(self.close)

    def ready(self) -> bool:
        """Whether UMAP has been compiled. Asking sets that going."""
        with self._lock:
            crashed = self.process is not None and self.process.poll() is not None
            rested = time.monotonic() - self._warmed_at > 10  # or a broken UMAP would fill a core
            if self._warm_up is None or (crashed and rested and self._warm_up.done()):
                self._warmed_at = time.monotonic()
                vectors = np.random.default_rng(0).random((300, 8), np.float32)
                self._warm_up = self.submit(vectors, epochs=20)
            return self._warm_up.done() and not self._warm_up.exception()

    def submit(self, vectors: np.ndarray, **options: Any) -> Future:
        future: Future = Future()
        self._requests.put((future, {"vectors": vectors, **options}))
        return future

    def close(self) -> None:
        if self.process:
            self.process.kill()

    def _forward(self) -> None:
        while True:
            self._answer(*self._requests.get())

    def _answer(self, future: Future, request: Any) -> None:
        if not future.set_running_or_notify_cancel():
            return
        if self.process is None or self.process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__]
            # Threads that spin while they wait would take the cores from the trainer.
            quiet = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "16"}
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=os.environ | quiet
            )
        assert self.process.stdin and self.process.stdout
        try:
            _send(self.process.stdin, request)
            future.set_result(_receive(self.process.stdout)["points"])
        except (OSError, EOFError):
            self.process.kill()
            with suppress(OSError):
                self.process.communicate()
            future.set_exception(ChildProcessError("The UMAP process ended without an answer."))


quick, _large = UmapProcess(), UmapProcess()


def ready() -> bool:
    return quick.ready()


def close() -> None:
    quick.close()
    _large.close()


def umap_elsewhere(
    vectors: np.ndarray, should_stop: Callable[[], bool] = lambda: False, **options: Any
) -> np.ndarray:
    """`umap_points` in the other process. Raises CancelledError once `should_stop()` is true."""
    helper = quick if len(vectors) <= MAX_FOR_QUICK else _large
    for _attempt in range(2):  # a crash may have been another request's doing
        future = helper.submit(vectors, **options)
        while not wait([future], timeout=0.1).done:
            if should_stop():
                if not future.cancel() and helper is _large:
                    helper.close()
                raise CancelledError
        if not future.exception():
            break
    return future.result()


def _send(pipe: IO[bytes], values: dict[str, Any]) -> None:
    """Arrays and numbers as an .npz file, after its length."""
    given = {name: value for name, value in values.items() if value is not None}
    np.savez(file := BytesIO(), allow_pickle=False, **given)
    pipe.writelines([file.tell().to_bytes(8), file.getbuffer()])
    pipe.flush()


def _receive(pipe: IO[bytes]) -> dict[str, Any]:
    size = int.from_bytes(pipe.read(8))
    if not 0 < size == len(data := pipe.read(size)):
        raise EOFError
    arrays = np.load(BytesIO(data), allow_pickle=False)
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when this ends
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(3)  # pages and training come first
    with suppress(EOFError, BrokenPipeError):
        while True:
            _send(answers, {"points": umap_points(**_receive(sys.stdin.buffer))})


if __name__ == "__main__":
    _serve()
