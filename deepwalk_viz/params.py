"""The settings of a run. One table feeds validation, sliders, flags, signatures and docs.

To add a number: give it a row in EXTENSIONS, and a line in `Params` and in `Settings`.
"""

import inspect
import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Protocol, TypedDict, TypeVar

from deepwalk_viz.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Parameter:
    """A setting that is a number."""

    name: str
    symbol: str
    flag: str
    title: str
    kind: type
    low: Any
    high: Any
    slider_high: Any  # sliders stop short of `high`, to keep the usual values easy to hit
    usual: tuple[Any, ...]  # a few values worth trying
    help: str

    @property
    def default(self) -> Any:
        return getattr(Params, self.name)

    def check(self, value: object) -> Any:
        """Return `value` as this kind of number, or say which values are allowed."""
        check = whole_number if self.kind is int else real_number
        return check(self.name, value, self.low, self.high)


# fmt: off
PARAMETERS = {p.name: p for p in (  # the paper's four, which have sliders
    Parameter("window", "w", "-w", "Window", int, 1, 1_000, 20, (1, 2, 5, 10, 20),
              "How many steps apart two nodes still count as related."),
    Parameter("dimensions", "d", "-d", "Dimensions", int, 2, 512, 512, (8, 16, 32, 64, 128),
              "How many numbers describe each node."),
    Parameter("walks_per_node", "γ", "-g", "Walks per node", int, 1, 100_000, 160,
              (1, 3, 10, 30, 80), "How many walks start from each node."),
    Parameter("walk_length", "t", "-t", "Walk length", int, 2, 1_000, 100, (5, 10, 20, 40, 80),
              "How many nodes each walk visits."),
)}
EXTENSIONS = {p.name: p for p in (  # at their defaults, a run is the paper's
    Parameter("p", "p", "-p", "Return", float, 0.001, 1_000, 4.0, (0.25, 0.5, 1.0, 2.0, 4.0),
              "node2vec's p. Below 1 a walk often steps back; above 1 it seldom does."),
    Parameter("q", "q", "-q", "In-out", float, 0.001, 1_000, 4.0, (0.25, 0.5, 1.0, 2.0, 4.0),
              "node2vec's q. Below 1 a walk heads outwards; above 1 it stays close."),
    Parameter("learning_rate", "α", "--learning-rate", "Learning rate", float, 0.0001, 0.5, 0.2,
              (0.01, 0.025, 0.05, 0.1, 0.2),
              "The size of the first steps of training. It falls in a straight line."),
    Parameter("smoothing", "smoothing", "--smoothing", "Smoothing", int, 0, 20, 5, (0, 1, 2, 3, 5),
              "How many times each trained vector is averaged with its neighbours'."),
)}
# fmt: on
NUMBERS = PARAMETERS | EXTENSIONS

RANGES = {name: (p.low, p.high) for name, p in NUMBERS.items()} | {
    "seed": (0, 2**32 - 1),
    "workers": (1, 256),
}
CHOICES = {"objective": ("hierarchical", "negative"), "engine": ("native", "gensim")}
LAST_RATE = 0.0001  # where α ends


@dataclass(frozen=True)
class Params:
    """Everything that, with a graph, decides a run's vectors. The defaults are the paper's."""

    window: int = 10
    dimensions: int = 128
    walks_per_node: int = 80
    walk_length: int = 40
    objective: str = "hierarchical"
    engine: str = "native"
    seed: int = 0
    workers: int | None = None  # None: chosen from the graph's size
    p: float = 1.0
    q: float = 1.0
    learning_rate: float = 0.025
    smoothing: int = 0

    def __post_init__(self) -> None:
        for name, parameter in NUMBERS.items():
            object.__setattr__(self, name, parameter.check(self[name]))
        for name in ("seed",) if self.workers is None else ("seed", "workers"):
            object.__setattr__(self, name, whole_number(name, self[name], *RANGES[name]))
        for name, choices in CHOICES.items():
            one_of(name, self[name], choices)

    def keys(self) -> list[str]:
        """With `__getitem__`, this allows `embed(graph, **params)`."""
        return list(vars(self))

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def with_next_seed(self) -> "Params":
        return replace(self, seed=(self.seed + 1) % (RANGES["seed"][1] + 1))

    @property
    def is_deepwalk(self) -> bool:
        """Whether this is the paper's algorithm, at any w, d, γ and t."""
        return self.objective == "hierarchical" and not self._extensions()

    @property
    def method(self) -> str:
        """A phrase that says whether this is the paper's algorithm, and if not, why."""
        if self.is_deepwalk:
            return "the paper's DeepWalk"
        departures = ["negative sampling"] * (self.objective == "negative") + self._extensions()
        return f"not the paper's DeepWalk: {', '.join(departures)}"

    def _extensions(self) -> list[str]:
        return [f"{p.symbol}={self[n]:g}" for n, p in EXTENSIONS.items() if self[n] != p.default]

    def __str__(self) -> str:
        sizes = [f"{p.symbol}={self[name]}" for name, p in PARAMETERS.items()]
        return ", ".join(sizes + self._extensions())


class Settings(TypedDict, total=False):
    """The keywords of every function that trains, for editors and type checkers."""

    preset: str
    window: int
    dimensions: int
    walks_per_node: int
    walk_length: int
    p: float
    q: float
    learning_rate: float
    smoothing: int
    objective: str
    engine: str
    seed: int
    workers: int | None


_HELP = {name: f"{p.help} From {p.low:,} to {p.high:,}." for name, p in NUMBERS.items()} | {
    "preset": '"paper", which is the defaults shown here, or "fast", which chooses its own from '
    "the graph. Any setting that you give overrides the preset.",
    "objective": '"hierarchical" softmax, as in the paper, or "negative" sampling.',
    "engine": '"native", or "gensim" to train the same walks with that library.',
    "seed": "The same seed gives the same vectors, on any number of cores.",
    "workers": "How many parts of a round are trained at once. By default the graph's size "
    "decides. Another number gives other vectors, as another seed would.",
}


def takes_settings(function: Function, defaults: bool = True) -> Function:
    """Spell out `**settings: Unpack[Settings]` in a signature, and `{settings}` in its docstring.

    With `defaults=False` each default is None, which stands for the preset's value.
    """
    signature, values = inspect.signature(function), {"preset": "paper", **Params()}
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    named, lines = [], []
    for name, kind in Settings.__annotations__.items():
        if name not in signature.parameters:
            default = values[name] if defaults else None
            keyword = inspect.Parameter.KEYWORD_ONLY
            named.append(inspect.Parameter(name, keyword, default=default, annotation=kind))
            lines.append(f"{name} : {inspect.formatannotation(kind)}, default {values[name]!r}")
            lines.append(textwrap.indent(textwrap.fill(_HELP[name], 88), "    "))
    function.__signature__ = signature.replace(parameters=own + named)  # type: ignore[attr-defined]
    function.__doc__ = (inspect.getdoc(function) or "").replace("{settings}", "\n".join(lines))
    return function


class Sized(Protocol):
    """What a preset needs to know of a graph."""

    @property
    def edge_count(self) -> int: ...

    def __len__(self) -> int: ...


def _fast(graph: Sized) -> dict[str, Any]:
    nodes = max(1, len(graph))
    degree = 2 * graph.edge_count / nodes
    # A node with more edges needs more walks to see them. A small graph can afford extra walks.
    walks = max(3, round(0.8 * math.sqrt(degree)), min(12, 40_000 // nodes))
    return {
        "objective": "negative",
        "window": 5 if degree < 10 else 3,
        "walks_per_node": min(walks, 15),
        "learning_rate": 0.1,
        "smoothing": 3,
    }


# For a graph, each preset gives what differs from the defaults.
PRESETS: dict[str, Callable[[Sized], dict[str, Any]]] = {"paper": lambda graph: {}, "fast": _fast}


def params_for(graph: Sized | None, /, **settings: Any) -> Params:
    """The `preset` for this graph, with the other settings laid over it. None means not given.

    Without a graph, the settings are only checked.
    """
    for name in settings:
        one_of("A setting", name, Settings.__annotations__)
    given = {name: value for name, value in settings.items() if value is not None}
    one_of("preset", preset := given.pop("preset", "paper"), PRESETS)
    return Params(**({} if graph is None else PRESETS[preset](graph)) | given)


def preset_of(params: Params, graph: Sized) -> str | None:
    """The preset that gives these settings on this graph, whatever the seed, workers and engine."""
    own = {name: params[name] for name in ("seed", "workers", "engine")}
    return next((name for name in PRESETS if params_for(graph, preset=name, **own) == params), None)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, or say which values `name` takes."""
    if isinstance(value, float) and value.is_integer():  # as in a row of a DataFrame
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def real_number(name: str, value: Any, low: float, high: float) -> float:
    """Return `value` as a float, or say which values `name` takes."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:,} to {high:,}, not {value!r}.")
    return float(value)


def one_of(name: str, value: object, choices: Any) -> None:
    if value not in tuple(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
