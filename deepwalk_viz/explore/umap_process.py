"""UMAP in a process of its own, so that neither its compiling nor a crash reaches the caller.

This is a plain subprocess because multiprocessing would run the current Streamlit page again in
the child, as `__main__`, and would make Ctrl-C wait for the compiler.
"""

import atexit
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from io import BytesIO
from queue import SimpleQueue
from typing import IO, Any

import numpy as np

from deepwalk_viz.cores import ShouldStop, in_background

MAX_FOR_QUICK = 15_000  # larger projections get a second process, and hold up no small ones
WARM_UP_ROWS = (300, 1_025, 4_096)  # umap-learn uses different kernels at each of these sizes


class UmapProcess:
    """Answers requests in order. It starts on the first, and again after a crash."""

    def __init__(self) -> None:
        self._reset()
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):  # a forked child has no use of its parent's process
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self.process: subprocess.Popen | None = None
        self._requests: SimpleQueue[tuple[Future, Any]] = SimpleQueue()
        self._thread: threading.Thread | None = None
        self._warm_up: Future | None = None
        self._warmed_at = 0.0
        self._lock = threading.RLock()

    def ready(self) -> bool:
        """Whether UMAP has been compiled. Asking sets that going."""
        with self._lock:
            crashed = self.process is not None and self.process.poll() is not None
            rested = time.monotonic() - self._warmed_at > 10  # or a broken UMAP would fill a core
            if self._warm_up is None or (crashed and rested and self._warm_up.done()):
                self._warmed_at = time.monotonic()
                for rows in WARM_UP_ROWS:
                    vectors = np.random.default_rng(0).random((rows, 8), np.float32)
                    self._warm_up = self.submit(vectors, epochs=11)
            assert self._warm_up
            return self._warm_up.done() and not self._warm_up.exception()

    def submit(self, vectors: np.ndarray, **options: Any) -> Future:
        future: Future = Future()
        self._requests.put((future, {"vectors": vectors, **options}))
        with self._lock:
            self._thread = self._thread or in_background(self._forward)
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
            command = [sys.executable, "-P", "-m", "deepwalk_viz.explore.umap_worker"]
            # Threads that spin while they wait would take the cores from the trainer.
            quiet = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "16"}
            # It ends by being killed. Python then frees its locks, and need not say so.
            quiet["PYTHONWARNINGS"] = "ignore:resource_tracker"
            environment = os.environ | quiet | {"PYTHONPATH": os.pathsep.join(sys.path)}
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
        assert self.process.stdin and self.process.stdout
        try:
            send(self.process.stdin, request)
            future.set_result(receive(self.process.stdout)["points"])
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


def umap_points(vectors: np.ndarray, should_stop: ShouldStop = None, **options: Any) -> np.ndarray:
    """`umap_worker.fit` in the other process. Raises CancelledError once `should_stop()` holds."""
    helper = quick if len(vectors) <= MAX_FOR_QUICK else _large
    for _attempt in range(2):  # a crash may have been another request's doing
        future = helper.submit(vectors, **options)
        try:
            while not wait([future], timeout=0.1).done:
                if should_stop and should_stop():
                    raise CancelledError
        except (CancelledError, KeyboardInterrupt):
            if not future.cancel() and helper is _large:
                helper.close()
            raise
        if not future.exception():
            break
    return future.result()


def send(pipe: IO[bytes], values: dict[str, Any]) -> None:
    """Arrays and numbers as an .npz file, after its length."""
    given = {name: value for name, value in values.items() if value is not None}
    np.savez(file := BytesIO(), allow_pickle=False, **given)
    pipe.writelines([file.tell().to_bytes(8), file.getbuffer()])
    pipe.flush()


def receive(pipe: IO[bytes]) -> dict[str, Any]:
    size = int.from_bytes(pipe.read(8))
    if not 0 < size == len(data := pipe.read(size)):
        raise EOFError
    arrays = np.load(BytesIO(data), allow_pickle=False)
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}
