"""Results kept on disk, so that a long command can go on where it was interrupted."""

import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.atomic import atomic_write

_VERSION = version("deepwalk-viz")


class Checkpoints:
    """Arrays under keys whose `repr` says all that decides them. No folder: nothing is kept."""

    def __init__(self, folder: str | Path | None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser()

    def get(self, key: object) -> np.ndarray | None:
        if self.folder is None:
            return None
        try:
            return np.load(self.folder / _file_name(key), allow_pickle=False)
        except (OSError, ValueError, EOFError):  # absent or damaged: either way, make it again
            return None

    def put(self, key: object, value: ArrayLike) -> None:
        if self.folder is None:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot keep results in {self.folder}: {error.strerror}.") from error
        with atomic_write(self.folder / _file_name(key)) as file:
            np.save(file, value)

    def get_or_make(self, key: object, make: Callable[[], ArrayLike]) -> np.ndarray:
        if (value := self.get(key)) is None:
            self.put(key, value := np.asarray(make()))
        return value

    def discard(self, key: object) -> None:
        if self.folder:
            (self.folder / _file_name(key)).unlink(missing_ok=True)


def _file_name(key: object) -> str:
    return hashlib.sha256(repr((_VERSION, key)).encode()).hexdigest()[:32] + ".npy"
