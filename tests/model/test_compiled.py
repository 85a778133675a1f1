import importlib.util

import pytest
from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock

from deepwalk_viz.model import compiled


@pytest.fixture
def twice(tmp_path):
    """Gives a function as a new process would see it."""
    (tmp_path / "sums.py").write_text("def twice(x):\n    return 2 * x\n")
    spec = importlib.util.spec_from_file_location("builtins", tmp_path / "sums.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return lambda: compiled.compiled(module.twice)


def test_code_is_compiled_again_after_an_edit_to_an_included_file(twice, monkeypatch):
    def comes_from_the_cache():
        function = twice()
        assert function(2) == 4
        return bool(function.stats.cache_hits)

    assert [comes_from_the_cache(), comes_from_the_cache()] == [False, True]
    assert "fast/simd.py" in compiled._INCLUDED
    monkeypatch.setattr(compiled, "_DIGEST", compiled.hashlib.sha256(b"edited"))
    assert not comes_from_the_cache()


@pytest.mark.parametrize(
    "owner, method",
    [(caching._CacheLocator, "ensure_cache_path"), (caching.IndexDataCacheFile, "save")],
)
def test_a_read_only_or_full_disk_only_costs_the_cache(twice, owner, method, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(owner, method, fail)
    assert twice()(2) == 4


def test_the_clock_stands_still_while_this_thread_compiles(monkeypatch):
    now = [0]
    monkeypatch.setattr(compiled.time, "perf_counter", lambda: now[0])
    started = compiled.clock()
    with global_compiler_lock:
        now[0] += 100
        with global_compiler_lock:
            now[0] += 100
    now[0] += 1
    assert compiled.clock() - started == pytest.approx(1)
