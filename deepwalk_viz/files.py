"""Files on disk: where the project keeps its own, and how any is written whole or not at all."""

import hashlib
import os
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO

import numpy as np
import platformdirs
from numpy.typing import ArrayLike

from deepwalk_viz.errors import InputError

PathLike = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent


def project_folder(name: str) -> Path:
    """Find `pages` or `sample_graphs`: inside the package in a wheel, beside it in a checkout."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def cache_folder() -> Path:
    """Downloads, and the finished parts of interrupted commands."""
    return platformdirs.user_cache_path("deepwalk-viz")


def check_writable(path: PathLike) -> Path:
    """The file that writing to `path` would replace, with `~` and links followed."""
    with _write_errors(path, (OSError, RuntimeError, ValueError)):  # also ~nobody, a loop, a null
        real = Path(path).expanduser().resolve()
        exists = real.exists()
    if real.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if exists and not real.is_file():
        raise InputError(f"{path} is not an ordinary file. Choose another place.")
    if not real.parent.is_dir():
        raise InputError(f"The folder {real.parent} does not exist. Create it, or choose another.")
    if not os.access(real.parent, os.W_OK) or (exists and not os.access(real, os.W_OK)):
        raise InputError(f"There is no permission to write {path}. Choose another place.")
    return real


@contextmanager
def atomic_write(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it has been written in full."""
    with atomic_writes(path) as (file,):
        yield file


@contextmanager
def atomic_writes(*names: PathLike) -> Iterator[list[IO[bytes]]]:
    """Files that take the places of these together, once all have been written in full."""
    paths = [check_writable(name) for name in names]
    drafts = [path.with_name(f".{secrets.token_hex(8)}.part") for path in paths]
    with clean_termination(), _write_errors(names[0]):
        try:
            with ExitStack() as stack:
                files: list[IO[bytes]] = [stack.enter_context(draft.open("xb")) for draft in drafts]
                for path, draft in zip(paths, drafts, strict=True):
                    if path.exists():
                        shutil.copymode(path, draft)
                yield files
                for file in files:
                    file.flush()
                    os.fsync(file.fileno())
            _replace_together(drafts, paths)
        finally:
            for draft in drafts:
                with suppress(OSError):
                    draft.unlink()


def _replace_together(drafts: list[Path], paths: list[Path]) -> None:
    """Only one rename is atomic. With several, the old files are set aside until all are done."""
    if len(paths) == 1:
        drafts[0].replace(paths[0])
        return
    backups = [draft.with_suffix(".old") for draft in drafts]
    try:
        for path, backup in zip(paths, backups, strict=True):
            if path.exists():
                path.replace(backup)
        for draft, path in zip(drafts, paths, strict=True):
            draft.replace(path)
    except BaseException:
        for draft, path, backup in zip(drafts, paths, backups, strict=True):
            if backup.exists():
                backup.replace(path)
            elif not draft.exists():
                path.unlink()
        raise
    for backup in backups:
        backup.unlink(missing_ok=True)


@contextmanager
def _write_errors(
    path: PathLike, kinds: tuple[type[Exception], ...] = (OSError,)
) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        reason = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise InputError(f"Could not write {path}: {reason}.") from error


class _Terminated(BaseException):
    """SIGTERM has arrived."""


@contextmanager
def clean_termination() -> Iterator[None]:
    """Let SIGTERM run the `finally` blocks inside, before it ends the process as usual.

    Only the main thread hears signals, and a program's own handler is left in place.
    """
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    arrived = False

    def unwind(*_: object) -> None:
        nonlocal arrived
        arrived = True
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a second one acts at once
        raise _Terminated

    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if arrived:
            signal.raise_signal(signal.SIGTERM)


class Checkpoints:
    """Results kept on disk, so that a long command can go on where it was interrupted.

    Each is an array under a key whose `repr` says all that decides it. With no folder, nothing is
    kept.
    """

    def __init__(self, folder: str | Path | None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser()
        self._version = folder and version("deepwalk-viz")

    def get(self, key: object) -> np.ndarray | None:
        if self.folder is None:
            return None
        try:
            return np.load(self.folder / self._file_name(key), allow_pickle=False)
        except (OSError, ValueError, EOFError):  # absent or damaged: either way, make it again
            return None

    def put(self, key: object, value: ArrayLike) -> None:
        if self.folder is None:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot keep results in {self.folder}: {error.strerror}.") from error
        with atomic_write(self.folder / self._file_name(key)) as file:
            np.save(file, value)

    def get_or_make(self, key: object, make: Callable[[], ArrayLike]) -> np.ndarray:
        if (value := self.get(key)) is None:
            self.put(key, value := np.asarray(make()))
        return value

    def discard(self, key: object) -> None:
        if self.folder:
            with suppress(OSError):  # a leftover only takes up room
                (self.folder / self._file_name(key)).unlink()

    def _file_name(self, key: object) -> str:
        return hashlib.sha256(repr((self._version, key)).encode()).hexdigest()[:32] + ".npy"
