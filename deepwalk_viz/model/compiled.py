"""How functions are compiled and cached, and a clock that leaves compiling out.

This file and fast/simd.py use Numba's internals, which is why pyproject.toml bounds its version.
"""

import hashlib
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache

# Numba checks only a function's own file for edits. These files are compiled into others too.
_INCLUDED = ("compiled.py", "fast/simd.py", "fast/kernel.py")
_DIGEST = hashlib.sha256(b"".join((Path(__file__).parent / f).read_bytes() for f in _INCLUDED))


class _Cache(FunctionCache):
    def _index_key(self, *arguments: Any) -> Any:
        return super()._index_key(*arguments), _DIGEST.digest()

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)  # a full disk only means compiling again next time


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that releases the GIL, and keep its code on disk where that is allowed."""
    dispatcher: Any = njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no cache folder can be written
        dispatcher._cache = _Cache(function)
    return dispatcher


# Without Numba's runtime there is no reference counting in the loops, and no allocation.
kernel = partial(compiled, _nrt=False)
inlined: Any = njit(forceinline=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]


class _Compiling(threading.local):
    """How long each thread has compiled, loaded compiled code, or waited for another to."""

    depth, since, seconds = 0, 0.0, 0.0

    def notify(self, happening: event.Event) -> None:
        now = time.perf_counter()
        if self.depth:
            self.seconds += now - self.since
        self.depth, self.since = max(0, self.depth + (1 if happening.is_start else -1)), now


_compiling = _Compiling()
event.Listener.register(_Compiling)
event.register("numba:compiler_lock", _compiling)


def clock() -> float:
    """Seconds, like `perf_counter`, but standing still while this thread waits for the compiler."""
    return time.perf_counter() - _compiling.seconds
