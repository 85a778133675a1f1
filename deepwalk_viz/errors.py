"""What users are told when their input is wrong, or could mean two things."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Hint:
    """The keyword that settles a fault or a doubt, and the values worth trying.

    `answers` has a few words for each value, fit for a button. It is empty where the values speak
    for themselves, as the names of columns do.
    """

    keyword: str
    values: tuple[str | bool, ...] = ()
    answers: tuple[str, ...] = ()

    @classmethod
    def of(cls, keyword: str, answers: dict[Any, str], first: object = None) -> Self:
        """From each value with its words. The value `first` is put first."""
        values = sorted(answers, key=lambda value: value != first)
        return cls(keyword, tuple(values), tuple(answers[value] for value in values))

    @property
    def choices(self) -> dict[str | bool, str]:
        """Each value with its words."""
        return dict(zip(self.values, self.answers or map(str, self.values), strict=True))

    def __str__(self) -> str:
        shown = " or ".join(map(repr, self.values[:6]))
        return f"{self.keyword}={shown}{' or …' * (len(self.values) > 6)}"


def _with_hint(message: str, hint: Hint | None, spell: Callable[[Hint], str] = str) -> str:
    return message if hint is None else f"{message.removesuffix('.')} ({spell(hint)})."


class InputError(ValueError):
    """A fault in what a user supplied. The message names the cause and the cure.

    Attributes
    ----------
    message : str
        The sentences alone. `str(error)` adds the hint, as Python spells it.
    hint : Hint or None
        The keyword that settles the fault, with its candidate values.
    preview : tuple of tuple of str
        The column names and then the first rows, where the fault is in how to read a table.
    """

    def __init__(
        self, message: str, hint: Hint | None = None, preview: tuple[tuple[str, ...], ...] = ()
    ) -> None:
        super().__init__(message)
        self.message, self.hint, self.preview = message, hint, preview

    def worded(self, spell: Callable[[Hint], str]) -> str:
        """The message, with the hint as a front end spells it."""
        return _with_hint(self.message, self.hint, spell)

    def __str__(self) -> str:
        return self.worded(str)


class Doubt(str):
    """A question about how the input was read. It is plain text, and carries its hint as data.

    The hint's first value is the reading that was taken. Giving any of them ends the doubt.
    """

    message: str
    hint: Hint | None

    def __new__(cls, message: str, hint: Hint | None = None) -> Self:
        doubt = super().__new__(cls, _with_hint(message, hint))
        doubt.message, doubt.hint = message, hint
        return doubt

    def worded(self, spell: Callable[[Hint], str]) -> str:
        """The question, with the hint as a front end spells it."""
        return _with_hint(self.message, self.hint, spell)


class ReadingWarning(UserWarning):
    """Raised for each of `graph.report.doubts`, which is its `args[0]`."""


def warn_of(doubts: tuple[Doubt, ...]) -> None:
    for doubt in doubts:
        warnings.warn(ReadingWarning(doubt), stacklevel=3)


def expect(value: object, kind: type, wanted: str) -> None:
    if not isinstance(value, kind):
        package = type(value).__module__.partition(".")[0]
        given = f"{package} {type(value).__name__}".removeprefix("builtins ")
        raise InputError(f"Expected {wanted}, and got a {given}.")


def expect_table(table: Any, source: str, *columns: str) -> None:
    """A DataFrame with these columns, as the function `source` returns it."""
    if missing := [name for name in columns if name not in getattr(table, "columns", ())]:
        raise InputError(f"Expected the table that {source} gives, with a column {missing[0]!r}.")
