"""What a command prints and saves. Printing never fails, and saving never replaces an input."""

import atexit
import gc
import os
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from deepwalk_viz.errors import Hint, InputError, ReadingWarning

if TYPE_CHECKING:
    import pandas as pd

    from deepwalk_viz.embedding import Embedding
    from deepwalk_viz.report import Report

MAX_ROWS_IN_TERMINAL = 60
_NEGATIONS = {"weight_column": "--no-weights", "label_column": "--no-labels"}


class InputFile(click.ParamType):
    """A file that the command reads, and so may not write."""

    name = "file"

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        ctx.meta.setdefault("inputs", []).append(value)
        return value


class OutputFile(click.ParamType):
    """A table or an export, whose place and suffix are checked before any slow work."""

    name = "file"

    def __init__(self, table: bool = False) -> None:
        self.table = table

    def convert(self, value: Any, param: Any, ctx: Any) -> Path:
        from deepwalk_viz.export import formats, writers
        from deepwalk_viz.files import check_writable

        files = [check_writable(value)]
        if self.table:
            writers.suffix_of(value, writers.TABLE_WRITERS)
        else:
            files = list(map(check_writable, formats.files_of(value, formats.format_of(value))))
        ctx.meta["outputs"] = files
        return Path(value)


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        from deepwalk_viz.files import clean_termination

        for output in ctx.meta.get("outputs", ()):
            if any(_same_file(output, name) for name in ctx.meta.get("inputs", ())):
                raise InputError(
                    f"Saving would replace {output}, which is one of the input files. "
                    "Choose another name for the output."
                )
        with clean_termination(), warnings.catch_warnings():
            warnings.simplefilter("always", ReadingWarning)
            warnings.showwarning = partial(_say_warning, set())
            return super().invoke(ctx)


def _same_file(path: Path, name: str) -> bool:
    try:
        return path.samefile(Path(name).expanduser())
    except (OSError, RuntimeError, ValueError):  # one of them is not there
        return False


class Commands(click.Group):
    command_class = Command

    def main(self, *arguments: Any, **options: Any) -> Any:
        atexit.register(gc.freeze)  # a last collection of the imported modules outlasts a small job
        with redirect_stdout(_Unfailing(sys.stdout)), redirect_stderr(_Unfailing(sys.stderr)):
            return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            preview = ("  " + " | ".join(row) for row in error.preview[:6])
            message = "\n".join([error.worded(flag), *(line[:100] for line in preview)])
        except BrokenPipeError:  # as after `| head`; click ends quietly
            raise
        except OSError as error:
            message = f"{error.filename}: " * bool(error.filename) + f"{error.strerror or error}."
        except MemoryError:
            message = "There is not enough free memory for this."
        raise click.ClickException(printable(message))


class _Unfailing:
    """A text stream that escapes what it cannot encode, and falls silent if it cannot write."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or open(os.devnull, "w")  # noqa: PTH123, SIM115
        with suppress(AttributeError):
            self._stream.reconfigure(errors="backslashreplace")  # type: ignore[attr-defined]

    def write(self, text: str) -> int:
        with self._or_silence():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._or_silence():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _or_silence(self) -> Iterator[None]:
        try:
            yield
        except OSError:  # what is still buffered would fail again as Python exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: object, err: bool = False) -> None:
    print(printable(str(text)), file=sys.stderr if err else sys.stdout, flush=True)


def flag(hint: Hint) -> str:
    """A hint as the flags that would settle it."""
    name = hint.keyword.replace("_", "-")

    def spelt(value: str | bool) -> str:
        if isinstance(value, bool):
            return f"--{name}" if value else _NEGATIONS.get(hint.keyword, f"--no-{name}")
        return f"--{name} {shlex.quote(value)}"

    more = " or ..." * (len(hint.values) > 6)
    return " or ".join(map(spelt, hint.values[:6])) + more or f"--{name}"


def _say_warning(told: set[str], warning: Warning, *_: object, **__: object) -> None:
    """Each warning once, on one line. A doubt names the flags that would settle it."""
    text = warning.args[0].worded(flag) if isinstance(warning, ReadingWarning) else str(warning)
    if str(warning) not in told:
        told.add(str(warning))
        say("Warning: " + " ".join(text.splitlines()), err=True)


def say_report(report: "Report") -> None:
    """How the input was read, apart from the doubts, which reading has told already."""
    say(replace(report, doubts=()).worded(flag), err=True)


def say_run(embedding: "Embedding") -> None:
    params = embedding.params
    stopped = f", stopped at {embedding.progress:.0%}" * (embedding.progress < 1)
    say(f"Run: {params}, seed {params.seed}{stopped}. This is {params.method}.", err=True)


def save_embedding(embedding: "Embedding", output: Path, **options: Any) -> None:
    embedding.save(output, **options)
    say_run(embedding)
    say(f"Saved {output}, for {len(embedding.nodes):,} nodes.", err=True)


@contextmanager
def saved_first(table: "pd.DataFrame", output: Path | None) -> Iterator[None]:
    """Save a table, if asked to, and then print. A failed save is told after the printing."""
    from deepwalk_viz.export.writers import save_table

    try:
        if output:
            save_table(table, output)
    except InputError:
        yield
        raise
    yield


def answer(table: "pd.DataFrame", embedding: "Embedding", output: Path | None) -> None:
    """Save a table; or else show it in a terminal, or write it as CSV into a pipe."""
    from deepwalk_viz.explore.answers import with_names
    from deepwalk_viz.export.writers import save_table, write_csv
    from deepwalk_viz.report import count

    note, table = table.attrs.get("note"), with_names(table, embedding.graph)
    if output:
        save_table(table, output)
        say(f"Saved {count(len(table), 'row')} in {output}.", err=True)
    elif sys.stdout.isatty():
        say(table.head(MAX_ROWS_IN_TERMINAL).to_string(index=False, na_rep=""))
        if len(table) > MAX_ROWS_IN_TERMINAL:
            say(f"... of {len(table):,} rows. Save them all with -o.")
    else:
        write_csv(table, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    say_run(embedding)
    if note:
        say(note, err=True)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("\nWhat had finished is kept. Run the same command to go on.", err=True)
        raise
