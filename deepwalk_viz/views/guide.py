"""The Playground's one sentence on what is happening, and its one thing to try."""

from typing import NamedTuple

from deepwalk_viz.explore.layout import on_coordinates
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.live.workspace import Workspace
from deepwalk_viz.params import NUMBERS, Params
from deepwalk_viz.views.live import BASELINES, known_share, refusal, strongest_baseline

# Each turns one slider right down, and is suggested until a run has had that value or less.
_EXPERIMENTS = (
    ("walks_per_node", 1, "is one walk from each {node} enough?"),
    ("dimensions", 2, "are two numbers for each {node} enough?"),
    ("window", 1, "are next-door neighbours enough?"),
)


class Guide(NamedTuple):
    happening: str
    suggestion: str


def guide(workspace: Workspace) -> Guide:
    """Plain text. It makes no claim but those that the run's own figures bear out."""
    graph, live, job = workspace.graph, workspace.live, workspace.runs.training
    node = _node_word(graph)
    walks = "random walks" if graph.sequences is None else "sequences"
    learning = f"a vector for each {node} from {walks} like these"
    if job and not job.done:
        unseen = ", without seeing any label" if graph.labels else ""
        unseen += " or coordinate" if unseen and on_coordinates(graph) else ""
        return Guide(f"DeepWalk is learning {learning}{unseen}.", _click(node))
    if refusal(workspace):
        return Guide("These settings are too large to train here.", "Try smaller ones.")
    if job and job.error and workspace.up_to_date:
        return Guide("Training failed before its end.", "Press Train to try again.")
    if live is None or live.embedding is None:
        return Guide(f"DeepWalk learns {learning}.", "Press Train to see which end up together.")
    if not workspace.up_to_date:
        return Guide(
            f"The embedding and the score are still those of {live.params}.",
            "Press Train to see what the new settings do.",
        )
    if live.embedding.newcomers is not None:
        return Guide(
            f"The graph has grown, and its vectors were updated{_result(live)}.",
            "Press Train to learn them all afresh.",
        )
    if live.embedding.progress < 1:
        learnt = f"Until it was stopped, DeepWalk learnt {learning}"
        return Guide(f"{learnt}{_result(live)}.", "Press Train for the whole run.")
    change = _change(live, workspace.runs.previous())
    return Guide(change or f"DeepWalk learnt {learning}{_result(live)}.", _next(workspace, node))


def _node_word(graph: Graph) -> str:
    sample = SAMPLES.get(graph.report.sample or "")
    return sample.node if sample else "node"


def _final_score(live: LiveRun | None) -> float | None:
    f1 = live and live.embedding and live.scores.get(live.embedding.progress)
    return f1.micro if f1 else None


def _result(live: LiveRun) -> str:
    if (score := _final_score(live)) is None:
        return ""
    given = f"given {known_share(live)} of the{_column(live.graph)} labels"
    return f"; {given}, the vectors guess {score:.0%} of the rest{_against(live)}"


def _column(graph: Graph) -> str:
    column = graph.report.labels.column or ""
    return "" if column.lower() in ("", "label", "labels", "class", "target") else f" {column}"


def _against(live: LiveRun) -> str:
    if (rival := strongest_baseline(live)) is None:
        return ""
    return f", against {live.subset.baselines[rival].micro:.0%} for {BASELINES[rival].phrase}"


def _change(live: LiveRun, previous: LiveRun | None) -> str | None:
    """What changing one number did to the score, if that is all that changed."""
    now, before = _final_score(live), _final_score(previous)
    if now is None or before is None or not (previous and previous.embedding):
        return None
    new, old = live.params, previous.params
    changed = [name for name, value in vars(new).items() if value != old[name]]
    if len(changed) != 1 or changed[0] not in NUMBERS or previous.embedding.progress < 1:
        return None
    name = changed[0]
    return (
        f"With {NUMBERS[name].symbol} = {new[name]:g} the vectors guess {now:.0%} of the hidden "
        f"labels{_against(live)}; with {NUMBERS[name].symbol} = {old[name]:g} it was {before:.0%}."
    )


def _next(workspace: Workspace, node: str) -> str:
    params = workspace.params
    if workspace.graph.sequences is not None:  # its walks are given, so γ and q mean little
        return _click(node)
    for name, value, _ in _EXPERIMENTS:
        if params[name] <= value:
            return f"Try {NUMBERS[name].symbol} = {Params()[name]}, as in the paper."
    tried = [live.params for live in workspace.runs.history() if live.graph is workspace.graph]
    for name, value, question in _EXPERIMENTS:
        if all(earlier[name] > value for earlier in tried):
            return f"Try {NUMBERS[name].symbol} = {value}: {question.format(node=node)}"
    if params.q == 1:
        return "Try q = 0.25, under More: the walks then favour steps away."
    return _click(node)


def _click(node: str) -> str:
    return f"Click any {node} to follow its walks."
