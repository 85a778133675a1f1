"""A save is whole or changes nothing, and leaves nothing behind."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from deepwalk_viz.errors import InputError
from deepwalk_viz.export.writers import save_table
from deepwalk_viz.files import atomic_write, atomic_writes

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("fault", [OSError(errno.EIO, "Input/output error"), KeyboardInterrupt()])
@pytest.mark.parametrize("before", [{}, {"a": b"old"}, {"a": b"old", "b": b"old"}])
def test_files_change_together_whichever_step_fails(before, fault, tmp_path, monkeypatch):
    def failing(step):
        def attempt(*arguments):
            steps.append(step)
            if len(steps) == failing_step:
                raise fault
            return step(*arguments)

        return attempt

    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setattr(os, "fsync", failing(os.fsync))
    monkeypatch.setattr(Path, "replace", failing(Path.replace))
    for failing_step in range(1, 10):  # noqa: B007
        steps = []
        try:
            with atomic_writes(tmp_path / "a", tmp_path / "b") as files:
                for file in files:
                    file.write(b"new")
            break
        except (InputError, KeyboardInterrupt):
            assert contents(tmp_path) == before
    assert failing_step == 5 + len(before)
    assert contents(tmp_path) == {"a": b"new", "b": b"new"}


@posix
def test_sigterm_leaves_the_old_file_and_no_draft(tmp_path):
    code = """
import signal
from deepwalk_viz.files import atomic_write
with atomic_write("out") as file:
    file.write(b"half")
    signal.raise_signal(signal.SIGTERM)
"""
    (tmp_path / "out").write_bytes(b"old")
    ended = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert (ended.returncode, ended.stderr) == (-signal.SIGTERM, b"")
    assert contents(tmp_path) == {"out": b"old"}


@posix
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_full_disk_is_a_plain_error_and_leaves_nothing(suffix, tmp_path, monkeypatch):
    import resource

    table = pd.DataFrame({"id": [f"node {number}" for number in range(3_000)]})
    save_table(table, path := tmp_path / f"out{suffix}")
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(InputError, match="File too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, limits[1]))
        try:
            save_table(table, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


def test_a_link_is_followed_and_a_loop_refused(tmp_path):
    (tmp_path / "link").symlink_to("real")
    with atomic_write(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() == b"new"
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="loop"), atomic_write(tmp_path / "loop"):
        pass
