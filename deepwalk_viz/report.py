"""What was read, merged, dropped and assumed on the way to a graph."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from deepwalk_viz.display import facts_html
from deepwalk_viz.errors import Doubt, Hint


def count(number: int, noun: str, plural: str = "") -> str:
    """`count(1200, "node")` is "1,200 nodes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@dataclass(frozen=True)
class Tally:
    """The rows that met one fate."""

    fate: str
    rows: int
    examples: tuple[str, ...] = ()

    def __str__(self) -> str:
        more = ", …" if self.rows > len(self.examples) else ""
        examples = f" ({', '.join(self.examples)}{more})" if self.examples else ""
        return f"{self.rows:,} {self.fate}{examples}"


@dataclass(frozen=True)
class LabelReport:
    """`rows` equals `matched` + `unmatched` + `blank`."""

    source: str = ""
    layout: str = ""
    column: str | None = None
    columns: tuple[str, ...] = ()  # all that could be chosen
    members: tuple[str, ...] = ()  # the files or sheets to choose from, the one read first
    rows: int = 0
    matched: int = 0
    unmatched: int = 0
    unmatched_examples: tuple[str, ...] = ()
    blank: int = 0
    skipped: tuple[Tally, ...] = ()
    classes: int = 0
    multi_label: bool = False
    unlabelled: int = 0  # nodes
    unlabelled_examples: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Those in the sheet but in no edge: an entry for each id and class, with "" for no class
    absent_ids: tuple[str, ...] = ()
    absent_classes: tuple[str, ...] = ()

    def absent(self) -> pd.DataFrame:
        """A row for each id that the sheet has and the graph lacks: `id`, and `label` if any."""
        labels: dict[str, str] = {}
        for node, name in zip(self.absent_ids, self.absent_classes, strict=True):
            labels[node] = "; ".join(filter(None, [labels.get(node), name]))
        named = [label or None for label in labels.values()]
        return pd.DataFrame({"id": list(labels), "label": named}, dtype="str")

    def sentences(self) -> list[str]:
        if not self.classes:
            return ["The nodes have no classes.", *self.notes]
        origin = f"{self.column!r} in {self.source}" if self.column else self.source
        lines = [f"{count(self.classes, 'class', 'classes')}, from {origin}."]
        if self.multi_label:
            lines.append("Some nodes have several labels.")
        if self.rows:
            fates = [
                Tally("matched a node", self.matched),
                Tally("unmatched, with an id not in the graph", self.unmatched,
                      self.unmatched_examples),
                Tally("had no class", self.blank),
            ]  # fmt: skip
            lines += _account(count(self.rows, "label row"), fates, self.skipped)
        if self.unlabelled:
            fate = "node has no label" if self.unlabelled == 1 else "nodes have no label"
            lines.append(f"{Tally(fate, self.unlabelled, self.unlabelled_examples)}.")
        return [*lines, *self.notes]


@dataclass(frozen=True)
class Report:
    """`rows`, the edge records in the input, equals `kept` + `merged` + the rows in `dropped`."""

    source: str = ""
    format: str = ""
    sample: str | None = None
    options: tuple[tuple[str, str | bool], ...] = ()  # what read_graph was told, to tell it again
    members: tuple[str, ...] = ()  # the files or sheets inside it, the one that was read first
    # How a table was understood
    encoding: str | None = None  # if not Unicode
    delimiter: str | None = None
    header: bool | None = None
    columns: tuple[str, ...] = ()
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    unused: tuple[str, ...] = ()
    preview: tuple[tuple[str, ...], ...] = ()  # its first rows
    # What became of the rows
    rows: int = 0
    kept: int = 0
    merged: int = 0
    dropped: tuple[Tally, ...] = ()
    skipped: tuple[Tally, ...] = ()  # lines that hold no record: comments, titles, the header
    # The outcome
    nodes: int = 0
    edges: int = 0
    isolated: int = 0
    dead_ends: int = 0  # nodes that edges lead to but not from
    sides: tuple[tuple[str, int], ...] = ()  # each kind of node in a two-mode graph, and how many
    declared_directed: bool | None = None
    directed: bool = False
    weighted: bool = False
    labels: LabelReport = LabelReport()
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()  # what only the user can settle

    def noting(self, *remarks: str) -> "Report":
        """With more notes and doubts, told apart by their type."""
        doubts = (remark for remark in remarks if isinstance(remark, Doubt))
        notes = (remark for remark in remarks if not isinstance(remark, Doubt))
        return replace(self, notes=(*self.notes, *notes), doubts=(*self.doubts, *doubts))

    def sections(self) -> dict[str, list[str]]:
        """The report in plain sentences, by topic."""
        if not self.format:
            return {"Notes": list(self.notes)}
        merged = "merged into an earlier edge" + (", adding their weights" if self.weighted else "")
        fates = [Tally("kept", self.kept), Tally(merged, self.merged)]
        fates += [replace(tally, fate=f"dropped {tally.fate}") for tally in self.dropped]
        size = f"{count(self.nodes, 'node')} and {count(self.edges, 'edge')}."
        if self.isolated:
            size += f" {count(self.isolated, 'node is', 'nodes are')} isolated (without edges)."
        if self.sides:
            size += f" It is two-mode: {' and '.join(f'{n:,} {side!r}' for side, n in self.sides)}."
        sections: dict[str, list[str]] = {
            "Graph": [f"Read {self.source} as {self.format}.", size],
            "Rows": _account(count(self.rows, "row"), fates, self.skipped),
            "Edges": self._edge_sentences(),
            "Labels": self.labels.sentences(),
            "Notes": list(self.notes),
            "Check": list(self.doubts),
        }
        return {topic: lines for topic, lines in sections.items() if lines}

    def _edge_sentences(self) -> list[str]:
        lines = []
        if self.source_column:
            lines.append(f"Each joins {self.source_column!r} to {self.target_column!r}.")
        declared = {
            None: "The input declares no direction",
            True: "The input is declared directed",
            False: "The input is declared undirected",
        }[self.declared_directed]
        used = "directed, as you asked" if self.directed else "undirected, as in the paper"
        lines.append(f"{declared}; edges are {used}.")
        if self.dead_ends:
            lines.append(
                f"{count(self.dead_ends, 'node is a dead end', 'nodes are dead ends')} "
                f"({self.dead_ends / self.nodes:.0%}), which no edge leaves. Walks stop there, and "
                "short walks make a worse embedding. Undirected edges would avoid that."
            )
        origin = f", from {self.weight_column!r}" if self.weight_column else ""
        lines.append(f"Weights are used{origin}." if self.weighted else "No weights are used.")
        if self.unused:
            more = f" and {len(self.unused) - 12:,} more" if len(self.unused) > 12 else ""
            lines.append(f"Unused: {', '.join(map(repr, self.unused[:12]))}{more}.")
        return lines

    def worded(self, spell: Callable[[Hint], str]) -> str:
        """The report as text, with the doubts' hints as a front end spells them."""
        return str(replace(self, doubts=tuple(Doubt(doubt.worded(spell)) for doubt in self.doubts)))

    def __str__(self) -> str:
        return "\n".join(
            f"{topic if number == 0 else '':8}{line}"
            for topic, lines in self.sections().items()
            for number, line in enumerate(lines)
        )

    def _repr_html_(self) -> str:
        sections = {topic: "\n".join(lines) for topic, lines in self.sections().items()}
        return facts_html(self.source, sections)


def _account(total: str, fates: list[Tally], skipped: tuple[Tally, ...]) -> list[str]:
    lines = [f"{total}: {'; '.join(str(tally) for tally in fates if tally.rows)}."]
    if skipped:
        lines.append(f"Other lines: {'; '.join(map(str, skipped))}.")
    return lines


def folded(texts: pd.Index) -> pd.Index:
    """Without what typing varies: letter case, and spaces to spare."""
    return texts.str.lower().str.replace(r"\s\s+", " ", regex=True).str.strip()


def lookalikes(texts: pd.Index, what: str) -> list[Doubt]:
    """A note on texts that may be one thing typed in two ways. Only their author can know."""
    if texts.str.isdigit().all():
        return []
    typed = folded(texts)
    plain = typed.str.replace(r"\.0?$", "", regex=True)
    repeats = np.flatnonzero(plain.duplicated())
    if not len(repeats):
        return []
    one, other = texts[plain == plain[repeats[0]]][:2]
    hint = Hint.of("spelling", {"classes": "Keep them apart", "ids": "Merge them"})
    message = (
        f"Some {what} are nearly the same ({len(repeats):,} in all), such as {one!r} and "
        f"{other!r}. They stay apart."
    )
    return [Doubt(message, hint if what != "classes" and typed.has_duplicates else None)]
