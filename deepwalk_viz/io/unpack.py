"""From a path, an upload or pasted text to the files inside it."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

import chardet

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.limits import LIMITS, check_limit

PASTED = "pasted text"
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["cp1252", "gb18030"]  # more code pages, and a few accents pass for Cyrillic

_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_STREAMS |= {b"BZh%d1AY" % level: bz2 for level in range(1, 9)}
_CLUTTER = re.compile(
    r"__MACOSX|(^|/)(\.[^/.]|~\$|read_?me|licen[cs]e|copying|citation\.|meta\.|thumbs\.db)"
    r"|\.(md|rst|pdf|docx?|html?|png|jpe?g|svg|bib|py|r|ini)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class File:
    name: str
    data: bytes


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Libraries raise errors of every type on damaged input; users get one."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"It could not be read as {kind}: {str(error)[:200] or type(error).__name__}. "
            "It may be damaged or cut short; save or download it again."
        ) from error


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file a fault is in."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error.message}", error.hint, error.preview) from error


def name_of(source: Any) -> str:
    if isinstance(source, str) and "\n" in source:
        return PASTED
    if isinstance(source, str | os.PathLike):
        return Path(source).name or str(source)
    if hasattr(source, "read"):
        return Path(str(getattr(source, "name", PASTED))).name
    return f"the {type(source).__name__}"


def open_file(source: Any) -> File:
    """Take a path, a file object, or the text itself if it has more than one line."""
    most = LIMITS["bytes"] + 1
    if isinstance(source, str) and "\n" in source:
        content = source
    elif isinstance(source, str | os.PathLike):
        try:
            path = Path(source).expanduser()
            check_limit(path.stat().st_size, "bytes")
            with path.open("rb") as file:
                content = file.read(most)  # type: ignore[assignment]
        except (OSError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            reason = getattr(error, "strerror", error)
            raise InputError(f"Cannot open {source}: {reason}. Check the path.") from None
    elif hasattr(source, "read"):
        with parsing("a file"):
            content = source.getvalue() if hasattr(source, "getvalue") else source.read(most)
    else:
        raise InputError("Give a path, an open file or a DataFrame.")
    check_limit(len(content), "bytes")
    return File(name_of(source), content.encode() if isinstance(content, str) else content)


def is_workbook(data: bytes) -> bool:
    marks = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
    return data.startswith(b"\xd0\xcf\x11\xe0") or not marks.isdisjoint(zip_names(data))


def is_numpy(data: bytes) -> bool:
    names = zip_names(data)
    return data.startswith(b"\x93NUMPY") or (bool(names) and all(n[-4:] == ".npy" for n in names))


def zip_names(data: bytes) -> list[str]:
    """The members of a zip, once its size is known to be within limits; none for other data."""
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return []
    with parsing("a zip"), zipfile.ZipFile(BytesIO(data)) as archive:
        check_limit(len(archive.filelist), "files")
        check_limit(sum(entry.file_size for entry in archive.filelist), "bytes when unpacked")
        return archive.namelist()


def unpack(file: File) -> list[File]:
    """Take off compression and open archives, leaving out READMEs and the like."""
    files = [file]
    for _ in range(3):  # enough for a .tar.gz in a .zip
        opened: list[File] = []
        for outer in files:
            opened += _open_layer(outer)
            check_limit(sum(len(inner.data) for inner in opened), "bytes when unpacked")
        files = opened
    if not files:
        raise InputError("The archive holds no data file.")
    return files


def _open_layer(file: File) -> list[File]:
    data = file.data
    for magic, codec in _STREAMS.items():
        if data.startswith(magic):
            name = re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name)
            return [File(name, _decompress(codec, data))]
    if data[257:262] == b"ustar" and b"\0" in data[:257]:
        with parsing("a tar archive"), tarfile.open(fileobj=BytesIO(data)) as tar:
            entries = [entry for entry in tar if entry.isfile() and _is_data(entry.name)]
            check_limit(sum(entry.size for entry in entries), "bytes when unpacked")
            return [File(e.name, tar.extractfile(e).read()) for e in entries]  # type: ignore[union-attr]
    if (names := zip_names(data)) and not is_workbook(data) and not is_numpy(data):
        with parsing("a zip"), zipfile.ZipFile(BytesIO(data)) as archive:
            entries_ = [archive.getinfo(name) for name in names if _is_data(name)]
            return [File(e.filename, archive.open(e).read(e.file_size)) for e in entries_]
    return [file]


def _is_data(name: str) -> bool:
    return not name.endswith("/") and not _CLUTTER.search(PurePosixPath(name).as_posix())


def _decompress(codec: Any, data: bytes) -> bytes:
    with parsing("a compressed file"), codec.open(BytesIO(data)) as stream:
        start = stream.read(2**26)
        # Seeking measures the rest without holding it.
        size = stream.seek(LIMITS["bytes when unpacked"] + 1)
        check_limit(size, "bytes when unpacked")
        if size == len(start):
            return start
        stream.seek(0)
        return stream.read()


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    encoding = encoding or chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=ENCODINGS
    ).get("encoding")
    if not encoding:
        raise InputError(
            "It is a binary file of an unknown kind, or text in a rare encoding. "
            "Save it as UTF-8 CSV, Excel or GraphML, or name its encoding."
        )
    with parsing(f"{encoding} text"):
        return data.decode(encoding), encoding
