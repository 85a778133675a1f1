"""The separate pieces of a graph, and keeping only the largest."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.io.classes import with_labels
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count


def component_of(graph: Graph) -> np.ndarray:
    """A number for each node's component, whichever way the edges point."""
    return connected_components(graph.adjacency.copy(), connection="weak")[1]


def largest_component(graph: Graph) -> Graph:
    check_graph(graph)
    component = component_of(graph)
    rows = np.flatnonzero(component == np.bincount(component).argmax())
    if len(rows) == len(graph):
        return graph
    part = graph.subgraph(rows)
    if graph.sequences is not None:  # a sequence lies wholly inside one component
        position = np.full(len(graph) + 1, -1, np.int32)
        position[rows] = np.arange(len(rows))
        steps = position[graph.sequences]
        part = replace(part, sequences=steps[(steps >= 0) | (np.roll(steps, 1) >= 0)])
    nodes, edges = len(graph) - len(part), graph.edge_count - part.edge_count
    report = replace(
        graph.report.noting(
            f"Only the largest component was kept, leaving out {count(nodes, 'node')} and "
            f"{count(edges, 'edge')}. The rows are counted as they were read."
        ),
        nodes=len(part),
        edges=part.edge_count,
        isolated=0,
        options=(*graph.report.options, ("largest_component", True)),
    )
    part = replace(part, report=report)
    if not part.labels:
        return part
    present = np.flatnonzero(part.labels.sizes)
    classes = tuple(part.labels.classes[column] for column in present)
    labels = Labels(classes, part.labels.matrix[:, present]) if classes else None
    return with_labels(part, labels, replace(report.labels, classes=0))
