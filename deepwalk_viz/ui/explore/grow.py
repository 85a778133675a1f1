"""Add edges to the graph, and watch the new nodes settle among the old."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.edit import add_edges
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import Doubt, InputError
from deepwalk_viz.explore.newcomers import (
    Placement,
    describe_newcomers,
    example_edges,
    place_among,
    place_newcomers,
)
from deepwalk_viz.io.unpack import PASTED
from deepwalk_viz.live.jobs import Job, Task
from deepwalk_viz.live.source import File
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.report import count
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.explore.node_list import names_of, node_list
from deepwalk_viz.ui.explore.picture import Picture, left_out
from deepwalk_viz.ui.jobs import job_result, latest_job
from deepwalk_viz.ui.visits import peek, workspace
from deepwalk_viz.ui.widgets import drop_zone, press, remembered
from deepwalk_viz.views.colouring import by_age
from deepwalk_viz.views.scatter import Frame, scatter_data

TEXT = "new edges"
NO_ROWS = np.empty(0, int)


def growing_job(embedding: Embedding) -> Job | None:
    job = latest_job("grow")
    return job if job and job.task.key[1] is embedding else None  # type: ignore[index]


def _start(embedding: Embedding, plotted: np.ndarray, file: File, **options: Any) -> None:
    def work(task: Task) -> Iterator[Placement | InputError]:
        try:
            graph = add_edges(embedding.graph, file.open(), **options)
        except InputError as error:
            yield error.with_traceback(None)  # a job's own error would lose the hint
            return
        for placement in place_newcomers(embedding, graph, plotted, task.should_stop):
            task.on_progress(placement.progress)
            yield placement

    if embedding is workspace().embedding:
        needed = estimate(embedding.graph, embedding.params).bytes
        jobs.submit(("grow", embedding, file, *options.items()), work, again=True, memory=needed)


def show(embedding: Embedding, picture: Picture) -> list[Placement]:
    """Draw the form, the progress or the outcome, and give the newcomers' places so far."""
    if job := growing_job(embedding):
        jobs.show(job, "Placing the newcomers")
    results = job.results if job and not job.stopped else []

    def ask(box: Callable[[str], object], question: InputError | Doubt, name: str) -> None:
        """With a button for each answer, which reads the same edges again."""
        assert job
        key: Any = job.task.key
        file, told = key[2], key[3:]
        box(plain(question.message))
        with st.container(horizontal=True, gap="xsmall"):
            for value, words in question.hint.choices.items() if question.hint else ():
                options = dict(told) | {question.hint.keyword: value}  # type: ignore[union-attr]
                again = partial(_start, embedding, picture.rows, file, **options)
                st.button(plain(words), **press(f"grow {name} {value}", again, job))

    if results and isinstance(results[0], InputError):
        ask(st.error, results[0], "error")
        results = []
    if results and (grown := results[-1].embedding):
        for number, doubt in enumerate(_new(grown, embedding, "doubts")):
            ask(st.warning, doubt, f"doubt {number}")
        _outcome(embedding, grown)
    elif job is None or job.done:
        _form(embedding, picture)
    return results


def _new(grown: Embedding, embedding: Embedding, part: str) -> Any:
    """The notes or doubts that the new edges have added to the report."""
    return getattr(grown.graph.report, part)[len(getattr(embedding.graph.report, part)) :]


def _form(embedding: Embedding, picture: Picture) -> None:
    graph, start = embedding.graph, partial(_start, embedding, picture.rows)
    what = "edges" if graph.sequences is None else "sequences"
    st.subheader(f"Add {what}, without training again", anchor=False)
    st.caption(
        "Walks start only from the new nodes. The old vectors stay exactly as they are, so a "
        "classifier that was trained on them keeps working."
    )
    if embedding.params.engine != "native":
        st.info("Only a run of the native engine can grow. Choose that in the Playground.")
        return

    def add(text: str) -> None:
        if not text.strip():
            raise InputError(f"Type or paste some {what} first, or try the example.")
        workspace().choose(TEXT, text)
        start(File(PASTED, text.strip().encode()))

    text, binding = remembered(TEXT, "")
    hint = "".join(example_edges(graph).splitlines(keepends=True)[:2])
    st.text_area(f"New {what}, one a line", text, 140, placeholder=hint, **binding)
    if graph.sides:
        st.caption(plain(f"On each line: {', then '.join(graph.side_names)}."))
    with st.container(horizontal=True):
        # What was typed arrives with the click, and may not have been sent on yet.
        typed = press("add edges", lambda: add(peek(binding["key"], text)), embedding)
        st.button("Add them", type="primary", icon=":material/add:", **typed)
        st.button(
            "Try an example", **press("example", lambda: add(example_edges(graph)), embedding)
        )
    drop_zone("Or a file of them", "new edges", start, embedding)


def _outcome(embedding: Embedding, grown: Embedding) -> None:
    assert grown.newcomers is not None
    placed = len(grown.newcomers)
    st.subheader(f"{count(placed, 'newcomer')} placed", anchor=False)
    added = plain(" ".join(_new(grown, embedding, "notes")))
    st.markdown(f"{added} It took {grown.seconds:.2f} s, and no old vector has changed.")

    def keep() -> None:
        if workspace().keep_grown(embedding, grown):
            workspace().choose(TEXT, "")
            st.toast("The grown graph and its vectors are now current.")

    def discard() -> None:
        if (job := growing_job(embedding)) and getattr(job.latest, "embedding", None) is grown:
            jobs.forget("grow")

    with st.container(horizontal=True):
        st.button("Keep", type="primary", icon=":material/check:", **press("keep", keep, grown))
        st.button("Discard", **press("discard", discard, grown))
    st.caption("Keeping makes this the current graph and run, on every page.")
    if not placed:
        st.info("These edges only join old nodes. To learn from them, keep them and train again.")
        return
    key = ("newcomers", grown)
    table = job_result(key, lambda _: describe_newcomers(embedding, grown), "Describing")
    if table is not None:
        _newcomers(grown, table)


def _newcomers(grown: Embedding, table: pd.DataFrame) -> None:
    assert grown.newcomers is not None
    if adrift := int((~table.joined).sum()):
        st.warning(
            f"No path ties {count(adrift, 'newcomer')} to an old node, so where they land means "
            "nothing. Check the spelling of the ids."
        )
    columns = {"Nearest old node": pd.Series(names_of(grown.graph, table.nearest), table.index)}
    if "predicted" in table:
        columns["Predicted"] = table.predicted
    columns = {name: values.where(table.joined, "") for name, values in columns.items()}
    node_list("Newcomers", grown.graph, table.index.to_numpy(), columns | {"Edges": table.edges})
    if len(table) < len(grown.newcomers):
        st.caption(f"A random {len(table):,} of the newcomers are drawn and listed.")


def growth_data(
    embedding: Embedding, picture: Picture, placements: list[Placement], by_label: bool
) -> dict[str, Any]:
    """The picture as it is, then with the newcomers at each placement."""
    graph, newcomers = (
        (placements[0].graph, placements[0].rows) if placements else (embedding.graph, NO_ROWS)
    )
    exact, note = picture.method == "vectors", left_out(embedding, picture)
    absent = np.full((len(newcomers), 2), np.nan)
    frames = [
        Frame(np.vstack([picture.points, absent]), "Before" if placements else picture.caption)
    ]
    for placement in placements:
        new = placement.vectors if exact else place_among(picture.points, placement.anchors)
        caption = f"{placement.progress:.0%} settled" if placement.progress else "First guess"
        frames.append(Frame(np.vstack([picture.points, new]), caption))
    if len(newcomers) and not exact:
        note = f"A newcomer is drawn amid its nearest old vectors. {note}"
    return scatter_data(
        graph,
        frames,
        rows=np.concatenate([picture.rows, newcomers]),
        color=None if by_label else by_age(graph, newcomers),
        highlight=newcomers,
        note=note,
        axes=exact,
        steady=True,
    )
