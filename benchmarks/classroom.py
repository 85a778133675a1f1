"""Thirty visitors at once, each training the digits sample with a seed of their own.

One more visitor goes from page to page on the karate club, first on the idle server and then under
that load.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import numpy as np

from benchmarks.server import Server, running_app
from benchmarks.visitor import Visitor

PAGES = ("graph", "learn", "explore", "evaluate", "tune", "")
PAUSE = 0.2  # between page changes


def run(rounds: int = 10, visitors: int = 30, walks_per_node: int = 80) -> Iterator[dict]:
    if not (1 <= rounds <= 50 and 1 <= visitors <= 100):
        raise ValueError("Use 1 to 50 rounds and 1 to 100 visitors.")
    with running_app() as server, Visitor(server) as browsing:
        train = partial(_train, server, walks_per_node)
        train(0)  # compiles the trainer and UMAP
        browsing.open(sample="karate")
        for page in PAGES:
            browsing.open(page)
            browsing.watch()
        idle = np.array([_tour(browsing) for _ in range(20)])
        for number in range(rounds):
            yield _round(server, train, browsing, number, visitors, idle)


def _train(server: Server, walks_per_node: int, seed: int) -> float:
    """Seconds from opening the app to the finished UMAP and F1; then stay until the page rests."""
    with Visitor(server) as visitor:
        seconds = visitor.open()
        seconds += (
            visitor.open(sample="digits", g=walks_per_node, seed=seed) + visitor.watch_training()
        )
        visitor.watch()
        return seconds


def _tour(visitor: Visitor) -> list[float]:
    seconds = []
    for page in PAGES:
        time.sleep(PAUSE)
        seconds.append(visitor.open(page))
    return seconds


def _round(
    server: Server,
    train: Callable[[int], float],
    browsing: Visitor,
    number: int,
    count: int,
    idle: np.ndarray,
) -> dict:
    seeds = range(1 + number * count, 1 + (number + 1) * count)
    tours, memory = [], []
    with ThreadPoolExecutor(count) as pool:
        visits = [pool.submit(train, seed) for seed in seeds]
        while not tours or wait(visits, timeout=0).not_done:
            tours.append(_tour(browsing))
            memory.append(server.memory())
    waits = [visit.result() for visit in visits]  # raises if any visitor met an error
    loaded, rested = (float(np.percentile(seconds, 95)) for seconds in (tours, idle))
    return {
        "round": number + 1,
        "visitors finished": len(waits),
        "median wait, s": round(float(np.median(waits)), 1),
        "longest wait, s": round(max(waits), 1),
        "page change p95, idle, ms": round(1e3 * rested),
        "page change p95, loaded, ms": round(1e3 * loaded),
        "loaded / idle": round(loaded / rested, 2),
        "peak memory, GB": round(max(memory) / 1e9, 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--walks-per-node", type=int, default=80)
    for row in run(**vars(parser.parse_args())):
        print(row, flush=True)
