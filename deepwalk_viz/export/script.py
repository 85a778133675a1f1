"""The lines of Python that repeat a run."""

import textwrap
from dataclasses import asdict

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.graph import Graph


def python_lines(embedding: Embedding) -> str:
    """A script that gives these vectors again, run in the folder that holds the graph's files."""
    if embedding.newcomers is not None:
        return (
            "import deepwalk_viz as dw\n\n"
            "# No one training repeats an updated run. Save the whole run as run.npz.\n"
            "embedding = dw.load_embedding('run.npz')\n"
        )
    settings = [f"{name}={value!r}" for name, value in asdict(embedding.params).items()]
    lines = ["import deepwalk_viz as dw", *_graph_lines(embedding.graph)]
    lines.append(f"# This is {embedding.params.method}.".replace("α", "learning_rate"))
    if embedding.progress < 1:
        lines.append(
            f"# The run was stopped at {embedding.progress:.0%}. This one goes to the end."
        )
    rows = textwrap.wrap(
        ", ".join(["graph", *settings]), 44, initial_indent="    ", subsequent_indent="    "
    )
    return "\n".join([*lines, "embedding = dw.embed(", *rows, ")", ""])


def _graph_lines(graph: Graph) -> list[str]:
    report, options = graph.report, dict(graph.report.options)
    trimmed, source = options.pop("largest_component", False), options.pop("source", False)
    as_read = (report.nodes, report.edges) == (len(graph), graph.edge_count)
    if as_read and report.sample:
        call = f"dw.load_sample({report.sample!r})"
    elif as_read and source and options.get("labels") is not False:
        keywords = (f"{name}={value!r}" for name, value in options.items() if name.isidentifier())
        call = f"dw.read_graph({', '.join([repr(source), *keywords])})"
    else:
        comment = "# The graph came from no file. Save the whole run as run.npz, which holds it."
        return ["", comment, "graph = dw.load_embedding('run.npz').graph"]
    if trimmed:
        call = f"dw.largest_component({call})"
    return ["", f"graph = {call}"]
