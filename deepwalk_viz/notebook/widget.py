"""`dw.playground`, which can be imported without the "notebook" extra."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.params import make_params

if TYPE_CHECKING:
    from deepwalk_viz.notebook.panel import Playground


def playground(graph: Graph, **settings: Any) -> "Playground":
    """The Playground in a notebook cell, starting from the settings that `embed` takes.

    Read `.embedding`, `.f1`, `.params` and `.selection` (node ids) from the result at any time.
    `.wait()` blocks until the run has ended; `.train()` and `.stop()` do what the buttons do.
    """
    check_graph(graph)
    if find_spec("anywidget") is None:
        raise InputError('playground needs the notebook extra: pip install ".[notebook]"')
    from deepwalk_viz.notebook.panel import Playground

    return Playground(graph, make_params(**settings))
