"""`find_settings` against random search and Optuna, by test Micro-F1 at equal time.

Each trial is really trained and scored, once, and its scores and processor seconds are kept in the
user's cache folder. The searchers then run against a simulated clock of one core, which a trial
advances by those seconds. So the figures do not depend on what else the machine is doing.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import optuna
import pandas as pd

import deepwalk_viz as dw
from benchmarks.tables import print_tables
from deepwalk_viz.evaluation.tuning import search, trials
from deepwalk_viz.evaluation.tuning.decision import SWEPT
from deepwalk_viz.files import Checkpoints, cache_folder
from deepwalk_viz.params import Params

GRAPHS, BUDGETS = ("airports", "cora", "flights", "lastfm"), (10, 60)
SAMPLER_SECONDS = 0.01  # charged to every searcher for each proposal


class Replay:
    """Trials on one graph, against a simulated clock."""

    def __init__(self, graph: dw.Graph, budget: float) -> None:
        self.graph, self.left, self.rows = graph, budget, []
        self.protocol = search.search_protocol(graph, 0.1)

    def run(self, params: Params) -> dict | None:
        """A trial's row; None if the time runs out during it."""
        if self.left < 0.6 * trials.trial_seconds(self.graph, params, search.REPEATS):
            self.left = 0  # it cannot finish, so it need not be trained
            return None
        row = self.measure(params)
        self.left -= row["total"]
        if self.left < 0:
            return None
        self.rows.append(row)
        return row

    def measure(self, params: Params) -> dict:
        def train() -> list[float]:
            trials._compile(params)
            began = time.thread_time()
            scores = trials.run_trial(self.graph, params, self.protocol)[0]
            return [*scores, time.thread_time() - began]

        kept = Checkpoints(cache_folder() / "searching")
        values = kept.get_or_make((self.graph.digest, params), train)
        row = {name: params[name] for name in (*SWEPT, "seed")} | {"fraction": 0.1}
        return row | dict(zip([*self.protocol.columns, "total"], values, strict=True))


def ours(replay: Replay, _seed: int, which: str = "params") -> Params:
    searcher = search.Search(replay.graph, Params())
    for batch in searcher.batches(lambda: replay.left):
        for params in batch:
            if row := replay.run(params):
                searcher.record(row, "micro_f1")
        replay.left -= SAMPLER_SECONDS * len(batch)
        if replay.left <= 0:
            break
    found = search.finding(replay.graph, Params(), replay.rows)
    return replace(getattr(found, which), workers=1)


def with_optuna(sampler: type) -> Callable[[Replay, int], Params | None]:
    """One seed a setting, on the values that our search can reach; the best score wins."""

    def searcher(replay: Replay, seed: int) -> Params | None:
        study = optuna.create_study(direction="maximize", sampler=sampler(seed=seed))
        scores = {}
        while replay.left > 0:
            trial = study.ask()
            values = {n: v[trial.suggest_int(n, 0, len(v) - 1)] for n, v in search.STEPS.items()}
            params = Params(**values, workers=1)
            if params not in scores and (row := replay.run(params)):
                scores[params] = row["micro_f1"]
            replay.left -= SAMPLER_SECONDS
            study.tell(trial, scores.get(params, 0))
        return max(scores, key=scores.__getitem__, default=None)

    return searcher


SEARCHERS = {
    "ours": ours,
    "our best": partial(ours, which="best"),
    "random": with_optuna(optuna.samplers.RandomSampler),
    "Optuna": with_optuna(optuna.samplers.TPESampler),
}


def run(
    graphs: tuple[str, ...] = GRAPHS, budgets: tuple = BUDGETS, seeds: int = 1
) -> Iterator[dict]:
    """A cell has the test Micro-F1 and the training time of the choice, as means over seeds."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    for budget in budgets:
        for name in graphs:
            graph, row = dw.load_sample(name), {"graph": name, "seconds": budget}
            for title, searcher in SEARCHERS.items():
                count = 1 if title.startswith("our") else seeds  # ours draws no lots
                choices = [searcher(Replay(graph, budget), seed) for seed in range(count)]
                rows = [Replay(graph, 0).measure(choice) for choice in choices if choice]
                means = pd.DataFrame(rows, columns=["test_micro_f1", "seconds"]).mean()
                row[title] = f"{100 * means.test_micro_f1:.1f} in {means.seconds:.2f} s"
                row[title] += f" ({count - len(rows)} found nothing)" * (len(rows) < count)
            yield row


if __name__ == "__main__":
    print_tables(run(seeds=int(sys.argv[1]) if sys.argv[1:] else 1))
