import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  (it brings a second BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from deepwalk_viz.cores import Stopped, one_blas_thread, raise_if, thread_map
from deepwalk_viz.evaluation.classifier import fit_weights


def blas_threads():
    return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}


def test_the_last_thread_to_leave_lifts_the_limit():
    usual = blas_threads()
    if usual <= {1}:
        pytest.skip("BLAS has one thread anyway")
    early, late = one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        first.submit(early.__enter__).result()
        second.submit(late.__enter__).result()
        first.submit(early.__exit__, None, None, None).result()
        assert second.submit(blas_threads).result() == {1}
        second.submit(late.__exit__, None, None, None).result()
        assert blas_threads() == usual  # while the thread that set the limit still lives


def test_a_users_own_limit_is_kept():
    usual = blas_threads()
    with threadpool_limits(1):
        with one_blas_thread():
            pass
        assert blas_threads() <= {1}
    assert blas_threads() == usual


def test_closing_a_map_stops_its_running_tasks():
    started, closed, outcome = threading.Event(), threading.Event(), []
    ended = threading.Event()

    def work(task):
        raise_if()
        if task == "quick":
            return started.wait(30)
        started.set()
        closed.wait(30)
        try:
            fit_weights(np.eye(4), np.eye(4, dtype=bool))  # as when a table is being saved
        except Stopped:
            outcome.append("stopped")
        return ended.set()

    results = thread_map(work, ["quick", "slow"], threads=2)
    assert next(results)
    results.close()
    closed.set()
    assert ended.wait(30) and outcome == ["stopped"]
    raise_if()  # the caller's own thread goes on
