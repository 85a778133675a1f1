"""A store of results with a bound on its memory."""

import sys
import threading
from collections.abc import Hashable, Mapping
from io import BytesIO
from typing import Any
from weakref import WeakValueDictionary

import numpy as np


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
