import gc
import threading
import time
from dataclasses import dataclass

import numpy as np
import pytest

from deepwalk_viz.errors import InputError
from deepwalk_viz.live.jobs import UNEXPECTED, JobQueue, Limits, SizedCache, size_of


@dataclass(eq=False)
class Visitor:
    away: float = 0

    def seconds_away(self):
        return self.away


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def endless(task):
    yield "begun"
    while not task.should_stop():
        time.sleep(0.002)
    yield "what was learnt"


def instant(task):
    yield "answer"


@pytest.fixture
def make_queue():
    queues = []

    def make(**limits):
        queues.append(JobQueue(Limits(**{"running": 1, "turn_seconds": 600} | limits)))
        return queues[-1]

    yield make
    for queue in queues:
        queue.stop_all()


def test_places_follow_arrival_and_move_up(make_queue):
    queue = make_queue()
    first, second, third = (queue.submit(Visitor(), key, endless) for key in "abc")
    assert [first.place, second.place, third.place] == [0, 1, 2]
    first.stop()
    until(lambda: second.results)
    assert (third.place, third.results) == (1, [])


def test_a_visitors_second_job_waits_for_everybodys_first(make_queue):
    queue, greedy = make_queue(), Visitor()
    own = [queue.submit(greedy, key, endless) for key in "abc"]
    assert queue.submit(Visitor(), "d", endless).place == 1
    assert [job.place for job in own] == [0, 2, 3]


def test_a_full_queue_refuses_new_work_but_still_shares(make_queue):
    queue = make_queue(jobs=2)
    first, _ = (queue.submit(Visitor(), key, endless) for key in "ab")
    with pytest.raises(InputError, match="queue is full"):
        queue.submit(Visitor(), "c", endless)
    assert queue.submit(Visitor(), "a", endless).task is first.task


def test_identical_requests_are_computed_once(make_queue):
    queue, calls, go = make_queue(running=4), [], threading.Event()

    def work(task):
        calls.append(task)
        go.wait()
        yield 42

    jobs = [queue.submit(Visitor(), "same", work) for _ in range(30)]
    go.set()
    until(lambda: all(job.done for job in jobs))
    jobs.append(queue.submit(Visitor(), "same", work))
    assert [job.results for job in jobs] == [[42]] * 31
    assert len(calls) == 1


def test_stop_is_private_until_the_last_watcher_stops(make_queue):
    queue = make_queue()
    mine, yours = (queue.submit(Visitor(), "same", endless) for _ in range(2))
    until(lambda: mine.results)
    mine.stop()
    assert mine.done and mine.stopped
    assert not yours.task.cancelled
    yours.stop()
    until(lambda: yours.done)
    assert (mine.results, yours.results) == (["begun"], ["begun", "what was learnt"])


def test_a_stopped_result_is_not_handed_to_the_next_visitor(make_queue):
    queue = make_queue()
    stopped = queue.submit(Visitor(), "same", endless)
    stopped.stop()
    until(lambda: stopped.done)
    fresh = queue.submit(Visitor(), "same", instant)
    until(lambda: fresh.done)
    assert fresh.results == ["answer"]


def test_huge_jobs_let_small_ones_through_and_go_on(make_queue):
    queue = make_queue(turn_seconds=0.02)
    huge = [queue.submit(Visitor(), key, endless) for key in "abc"]
    small = queue.submit(Visitor(), "small", instant)
    until(lambda: small.done and all(job.task.turns > 2 for job in huge))
    assert small.results == ["answer"]
    assert not any(job.done for job in huge)


@pytest.mark.parametrize(
    ("progress", "earlier", "in_turn", "goes_on"),
    [
        (0.0, 0, 60, True),  # its turn is not over
        (0.0, 0, 700, False),
        (0.1, 0, 700, False),
        (0.5, 0, 700, True),
        (0.9, 6_000, 700, True),  # nearly done after many turns
        (1.0, 0, 3_000, True),  # trained, and waiting for its picture
        (1.0, 0, 7_000, False),  # but not for ever
    ],
)
def test_a_job_that_is_nearly_done_keeps_its_turn(make_queue, progress, earlier, in_turn, goes_on):
    queue, answers = make_queue(), []

    def work(task):
        until(lambda: len(queue._active) == 2)
        task.progress, task.seconds = progress, earlier
        task.turn_began -= in_turn
        task.should_stop()
        yield answers.append("first")

    first = queue.submit(Visitor(), "first", work)
    second = queue.submit(Visitor(), "second", lambda task: [answers.append("second")])
    until(lambda: first.done and second.done)
    assert (answers == ["first", "second"]) == goes_on


def test_no_more_jobs_compute_at_once_than_the_limit(make_queue):
    queue, busy, most = make_queue(running=2, turn_seconds=0.002), set(), []

    def work(task):
        for step in range(20):
            busy.add(task)
            time.sleep(0.001)
            most.append(len(busy))
            busy.remove(task)
            yield step

    jobs = [queue.submit(Visitor(), key, work) for key in range(8)]
    until(lambda: all(job.done for job in jobs))
    assert max(most) == 2
    assert all(job.results == list(range(20)) for job in jobs)


def test_a_job_waits_until_its_memory_is_free(make_queue):
    queue = make_queue(running=3, working_bytes=100)
    first, second = (queue.submit(Visitor(), key, endless, memory=60) for key in "ab")
    small = queue.submit(Visitor(), "small", instant, memory=10)
    until(lambda: small.done)
    assert second.place == 1
    first.stop()
    until(lambda: second.results)


def test_abandoned_jobs_stop_whether_running_or_waiting(make_queue):
    queue, leaver = make_queue(abandoned_seconds=0.05), Visitor()
    running, waiting = (queue.submit(leaver, key, endless) for key in "ab")
    watched = queue.submit(leaver, "c", endless)
    queue.submit(Visitor(), "c", endless)
    until(lambda: running.results)
    leaver.away = 1
    until(lambda: running.done and waiting.done and watched.results)
    assert running.stopped and waiting.results == [] and not watched.stopped


@pytest.mark.parametrize(
    ("error", "shown"), [(InputError("Lower d."), "Lower d."), (KeyError("secret"), UNEXPECTED)]
)
def test_a_failure_is_reported_and_frees_the_queue(make_queue, error, shown):
    def work(task):
        yield 1
        raise error

    queue = make_queue()
    failed, after = queue.submit(Visitor(), "a", work), queue.submit(Visitor(), "b", instant)
    until(lambda: after.done)
    assert (failed.error, failed.results, after.error) == (shown, [1], None)


def test_the_shelf_drops_the_oldest_that_nobody_holds():
    shelf, held = SizedCache(budget=2_500_000), np.zeros(10**6, np.uint8)
    shelf.put("held", held, size_of(held))
    for key in range(5):
        shelf.put(key, np.zeros(10**6, np.uint8), 10**6)
    gc.collect()
    assert [key for key in range(5) if shelf.get(key) is not None] == [3, 4]
    assert shelf.get("held") is held


def test_size_counts_shared_arrays_once():
    array = np.zeros(10**6, np.uint8)
    assert size_of({"a": array, "b": [array, array.copy()]}) == pytest.approx(2e6, rel=0.01)
