"""What a command prints and saves."""

import atexit
import gc
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from deepwalk_viz.errors import KEYWORD_HINT, InputError
from deepwalk_viz.files import atomic_write, check_writable


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
        atexit.register(gc.freeze)  # a last sweep of the imported modules outlasts a small job
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(printable(KEYWORD_HINT.sub(flag, str(error)))) from error


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def flag(hint: re.Match[str]) -> str:
    """The flag for a keyword that a message names."""
    if hint[1] == "weight_column":
        return " (--no-weights)"
    value = hint[2].strip('"').removesuffix("True")
    return f" (--{hint[1].replace('_', '-')} {value}".rstrip() + ")"


def say(text: object, err: bool = False) -> None:
    click.echo(printable(KEYWORD_HINT.sub(flag, str(text))), err=err)


def check_output(output: Path | None, *inputs: str | None) -> None:
    """Fail before the slow parts."""
    if output is None or not (output := check_writable(output)).exists():
        return
    if any(name and Path(name).exists() and output.samefile(name) for name in inputs):
        raise InputError(f"{output} is one of the input files. Choose another name for the output.")


def save_table(table: Any, output: Path | None) -> None:
    if output:
        with atomic_write(output) as file:
            table.to_csv(file, index=False)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("\nWhat had finished is kept. Run the same command to go on.", err=True)
        raise
