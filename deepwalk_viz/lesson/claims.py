"""Sentences that describe a figure, chosen by what the figure shows."""

import numpy as np
from scipy.spatial import KDTree

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.lesson.sentences import Frequencies


def decimal(chance: float, digits: int) -> str:
    """So many significant digits, and no exponent."""
    return np.format_float_positional(chance, digits, fractional=False, trim="-")


def slope_change(before: Frequencies, after: Frequencies) -> str:
    """What becomes of a curve of frequency against rank."""
    steeper = after.slope / max(before.slope, 1e-9)
    if abs(after.slope - before.slope) < 0.02 or 0.8 < steeper < 1.25:
        return "hardly changes"
    return "steepens" if steeper > 1 else "flattens"


def hubs_get_more(graph: Graph, chances: np.ndarray, hops: np.ndarray) -> bool:
    """Whether, among nodes equally far away, those with more edges are clearly likelier."""
    agree = disagree = 0
    for far in np.unique(hops[hops > 0]):
        degrees, likely = graph.degrees[hops == far], chances[hops == far]
        signs = np.sign(degrees - np.median(degrees)) * np.sign(likely - np.median(likely))
        agree, disagree = agree + (signs > 0).sum(), disagree + (signs < 0).sum()
    return bool(agree > 1.5 * disagree)


def separation(points: np.ndarray, labels: Labels) -> float:
    """How often a node's nearest point is of its class: 0 is chance, and 1 is always."""
    points, members = points[labels.labelled], labels.matrix[labels.labelled].astype(np.float32)
    nearest = KDTree(points).query(points, 2)[1][:, 1]
    shuffled = np.random.default_rng(0).integers(len(points), size=(20, len(points)))
    alike, *by_chance = (
        (members * members[rows]).count_nonzero(axis=1) > 0 for rows in (nearest, *shuffled)
    )
    return float((alike.mean() - np.mean(by_chance)) / max(1 - np.mean(by_chance), 1e-9))


def classes_sentence(points: np.ndarray, labels: Labels) -> str:
    apart = separation(points, labels)
    if apart >= 0.7:
        return "The classes come apart."
    if apart >= 0.35:
        return "The classes come partly apart."
    return "Here the classes stay mixed."


def loss_sentence(losses: np.ndarray) -> str:
    if np.diff(losses).max(initial=0) > 0.05 * np.ptp(losses):
        return "The loss jumps about, as a step that suits one window upsets others."
    return "The loss falls steadily." if losses[-1] < losses[0] else ""


def roles_sentence(scores: dict[str, dict[str, float]]) -> str:
    team, role = scores["Team"]["DeepWalk"], scores["Role"]["DeepWalk"]
    figures = f"{team:.0%} on teams and {role:.0%} on roles, where a coin scores 50%"
    if team < role + 0.1:
        return f"With these settings the vectors have not learnt the teams: they score {figures}."
    return f"The same vectors score {figures}: pupils in different teams seldom share a window."


def correlation(values: np.ndarray) -> float:
    """Pearson's r between two rows; NaN if either never varies."""
    return float(np.corrcoef(values)[0, 1]) if values.std(axis=1).all() else np.nan


def seeds_sentence(coordinates: np.ndarray, similarities: np.ndarray) -> str:
    numbers = "different" if abs(correlation(coordinates)) > 0.25 else "unrelated"
    agreement = correlation(similarities)
    if not agreement >= 0.4:
        return f"Two seeds give {numbers} numbers, and here even differ on which nodes are similar."
    how = "agree" if agreement >= 0.8 else "partly agree"
    return f"Two seeds give {numbers} numbers, yet {how} on which nodes are similar."
