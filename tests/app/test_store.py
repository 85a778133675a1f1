"""Stored work: who can read it, how long it stays, and what a bad disk does to it."""

import errno
import os
import sqlite3
import stat
import subprocess
import sys
import tempfile
import threading
import time

import numpy as np
import pytest

import deepwalk_viz as dw
from deepwalk_viz.live import store as module
from deepwalk_viz.live.jobs import JobQueue
from deepwalk_viz.live.saved import SavedWork
from deepwalk_viz.live.source import File
from deepwalk_viz.live.store import Store, data_folder
from deepwalk_viz.live.workspace import Workspace

EDGES = File("secret.csv", b"source,target\nZebediah,Bob\nBob,Cy\nCy,Zebediah\n")
SETTINGS = {"dimensions": 2, "walks_per_node": 3}

KILLED = """
import os, sys, time
from pathlib import Path
from deepwalk_viz.live.store import Store

store = Store(Path(sys.argv[1]))
store.put("me", "whole", 1, lambda file: file.write(b"old"))
store.put("me", "last", 2)
store.put("me", "whole", 3, lambda file: (file.write(b"ne"), file.flush(), os.kill(os.getpid(), 9)))
"""


def tab(store, owner="me"):
    return Workspace(JobQueue(), SavedWork(store, owner))


def finish(job):
    ended = threading.Event()
    job.listen(lambda job: job.done and ended.set())
    assert ended.wait(120)
    return job


def trained(store):
    workspace = tab(store)
    workspace.change_settings(**SETTINGS)
    workspace.take_edges(EDGES)
    workspace.train(workspace.graph)
    finish(workspace.runs.training)
    store.flush()
    return workspace


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def put(store, name, size, **options):
    store.put("me", name, 0, lambda file: file.write(bytes(size)), **options)


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a profile private by other means")
def test_only_the_user_can_read_the_folder(tmp_path):
    before = os.umask(0)
    try:
        trained(Store(tmp_path / "data"))
    finally:
        os.umask(before)
    paths = list(tmp_path.rglob("*"))
    assert len(paths) >= 7
    for path in paths:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_a_kill_during_a_write_leaves_the_old_item_whole(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode
    for file in (tmp_path / "work/files").iterdir():
        os.utime(file, (0, 0))
    store = Store(tmp_path)
    assert store.items("me", "") == {"last": 2, "whole": 1}
    assert store.read("me", "whole") == b"old"
    assert len(list((tmp_path / "work/files").iterdir())) == 1


def test_another_visitor_finds_nothing_until_it_is_shared_and_after_it_is_withdrawn(tmp_path):
    mine = trained(store := Store(tmp_path))
    yours = tab(store, "you")
    assert not yours.restore(mine.id) and not yours.saved.items("recent")
    yours.choose_recent(*mine.saved.items("recent"))
    assert yours.source.edges is None

    mine.share(mine.source)
    yours.open_shared(token := mine.saved.link_to(mine.source))
    assert np.array_equal(yours.embedding.vectors, mine.embedding.vectors)
    yours.saved.withdraw(token)  # not theirs to withdraw
    tab(store, "third").open_shared(token)
    mine.saved.withdraw(token)
    with pytest.raises(dw.InputError, match="withdrawn"):
        tab(store, "fourth").open_shared(token)


def test_deleting_leaves_no_trace_and_spares_others(tmp_path):
    workspace = trained(store := Store(tmp_path))
    store.put("you", "yours", "kept")
    assert b"Zebediah" in everything_in(tmp_path)
    workspace.reset()
    workspace.saved.erase()
    assert b"Zebediah" not in everything_in(tmp_path) and b"secret" not in everything_in(tmp_path)
    assert store.get("you", "yours") == "kept"
    assert workspace.source.edges is None and not workspace.runs.history()


def test_the_budget_evicts_quick_runs_then_slow_ones_then_files(tmp_path):
    store = Store(tmp_path, budget=100_000)
    for name, cheap in (("file", 0), ("slow", 1), ("quick", 2)):
        put(store, name, 30_000, cheap=cheap)
    for number, left in enumerate((["slow", "file"], ["file"], [])):
        put(store, f"new {number}", 30_000)
        assert [name for name in store.items("me", "") if "new" not in name] == left
    assert sum(file.stat().st_size for file in (tmp_path / "work/files").iterdir()) == 90_000
    put(store, "huge", 200_000, cheap=1)
    assert "more than" in store.fault and len(store.items("me", "")) == 3


def test_work_expires_unless_its_owner_comes_back(tmp_path, monkeypatch):
    store, now = Store(tmp_path), time.time()
    put(store, "mine", 10)
    store.put("you", "yours", 1)
    for days, left in ((29, ["mine"]), (31, [])):
        monkeypatch.setattr(module.time, "time", lambda days=days: now + days * 86_400)
        store.visit("you")
        assert list(store.items("me", "")) == left
    assert store.get("you", "yours") == 1
    assert not list((tmp_path / "work/files").iterdir())


def test_turned_off_it_writes_nothing_and_still_lists_recent_graphs(monkeypatch):
    monkeypatch.setenv("DEEPWALK_VIZ_STORE", "off")
    assert data_folder() is None
    workspace = trained(store := Store(data_folder()))
    workspace.choose_sample("karate")
    workspace.choose_recent(*workspace.saved.items("recent"))
    assert workspace.embedding.nodes[0] == "Zebediah"
    assert (store.on_disk, store.fault) == (False, None)


def test_a_full_disk_gives_a_notice_and_the_work_goes_on(tmp_path, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = Store(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "NamedTemporaryFile", full)
        workspace = trained(store)
        workspace.choose_sample("karate")
        workspace.choose_recent(*workspace.saved.items("recent"))
        assert workspace.embedding.nodes[0] == "Zebediah"
        store.flush()
        assert store.fault == "no space left on device"
    put(store, "again", 100_000)
    assert store.fault is None


@pytest.mark.parametrize("fault", ["not a directory", "not a database", "newer"])
def test_a_folder_that_cannot_be_used_is_left_alone(tmp_path, fault):
    folder = tmp_path / "data"
    if fault == "not a directory":
        tmp_path.joinpath("file").touch()
        folder = tmp_path / "file" / "data"
    else:
        (folder / "work").mkdir(parents=True)
        if fault == "newer":
            sqlite3.connect(folder / "work/index.sqlite").execute("PRAGMA user_version = 2").close()
        else:
            (folder / "work/index.sqlite").write_text("notes " * 100)
    before = everything_in(tmp_path)
    store = Store(folder)
    assert fault in store.fault
    assert trained(store).embedding.progress == 1
    assert everything_in(tmp_path) == before


def test_a_stopped_sweep_and_a_stopped_run_come_back_after_a_restart(tmp_path):
    workspace, go_on = tab(store := Store(tmp_path)), threading.Event()
    workspace.take_edges(EDGES)
    workspace.change_settings(dimensions=2, walks_per_node=100_000, walk_length=1_000)

    def work(task):
        task.on_progress(0.5)
        yield {"f1": np.float32(0.5)}
        go_on.wait(120)

    sweep = workspace.runs.submit(("sweep", workspace.graph, workspace.params), work, keep=True)
    workspace.train(workspace.graph)
    while not (sweep.results and workspace.embedding and workspace.embedding.walks_done):
        time.sleep(0.005)
    for job in (sweep, workspace.runs.training):
        job.stop()
        go_on.set()
        finish(job)
    store.flush()

    again = tab(Store(tmp_path))
    assert again.restore(workspace.id)
    found = again.runs.find(("sweep", again.graph, again.params), keep=True)
    assert (found.results, found.progress, found.stopped) == ([{"f1": 0.5}], 0.5, True)
    assert again.runs.find(("sweep", again.graph, again.params.with_next_seed()), keep=True) is None
    assert 0 < again.embedding.progress < 1 and again.up_to_date and again.can_train
    assert np.array_equal(again.embedding.vectors, workspace.embedding.vectors)
