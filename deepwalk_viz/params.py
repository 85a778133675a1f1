"""One table of parameters, which feeds validation, sliders, flags and docs."""

from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

from deepwalk_viz.errors import InputError


@dataclass(frozen=True)
class Parameter:
    name: str
    symbol: str
    flag: str
    title: str
    low: int
    high: int
    slider_high: int  # sliders stop short of `high`, to keep the usual values easy to hit
    help: str


# fmt: off
PARAMETERS = {p.name: p for p in (
    Parameter("window", "w", "-w", "Window", 1, 1_000, 20,
              "How many steps apart two nodes still count as related."),
    Parameter("dimensions", "d", "-d", "Dimensions", 2, 512, 512,
              "How many numbers describe each node."),
    Parameter("walks_per_node", "γ", "-g", "Walks per node", 1, 100_000, 160,
              "How many walks start from each node."),
    Parameter("walk_length", "t", "-t", "Walk length", 2, 1_000, 100,
              "How many nodes each walk visits."),
)}
# fmt: on

FIRST_RATE, LAST_RATE = 0.025, 0.0001

RANGES = {name: (p.low, p.high) for name, p in PARAMETERS.items()} | {
    "seed": (0, 2**32 - 1),
    "workers": (1, 256),
}
CHOICES = {"objective": ("hierarchical", "negative"), "engine": ("native", "gensim")}

# Each preset lists only what differs from the defaults, which are the paper's settings.
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "fast": {"objective": "negative", "window": 5, "walks_per_node": 60},
}


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, or say which values `name` takes."""
    if isinstance(value, float) and value.is_integer():  # as in a row of a DataFrame
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def one_of(name: str, value: object, choices: Any) -> None:
    if value not in tuple(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


@dataclass(frozen=True)
class Params:
    """Everything that, with a graph, decides a run's vectors."""

    window: int = 10
    dimensions: int = 128
    walks_per_node: int = 80
    walk_length: int = 40
    objective: str = "hierarchical"
    engine: str = "native"
    seed: int = 0
    workers: int | None = None  # None: chosen from the graph's size and the machine's cores

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if name != "workers" or self.workers is not None:
                object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))
        for name, choices in CHOICES.items():
            one_of(name, getattr(self, name), choices)

    def keys(self) -> list[str]:
        """With `__getitem__`, this allows `embed(graph, **params)`."""
        return list(vars(self))

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def with_next_seed(self) -> "Params":
        return replace(self, seed=(self.seed + 1) % (RANGES["seed"][1] + 1))

    def __str__(self) -> str:
        return ", ".join(f"{p.symbol}={getattr(self, name)}" for name, p in PARAMETERS.items())


def make_params(preset: str = "paper", **settings: Any) -> Params:
    """A preset, with any settings laid over it."""
    one_of("preset", preset, PRESETS)
    for name in settings:
        one_of("A setting", name, [field.name for field in fields(Params)])
    return Params(**PRESETS[preset] | settings)
