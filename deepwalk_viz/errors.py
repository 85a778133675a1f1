"""The one error that users are meant to see."""

import re
from typing import Any

# A message ends its cure with the keyword, "(member=)", which each front end rewords.
KEYWORD_HINT = re.compile(r" \((\w+)=(\S*)\)(?=\.)")


class InputError(ValueError):
    """A fault in what a user supplied. The message names the cause and the cure."""


def expect(value: object, kind: type, wanted: str) -> None:
    if not isinstance(value, kind):
        package = type(value).__module__.partition(".")[0]
        given = f"{package} {type(value).__name__}".removeprefix("builtins ")
        raise InputError(f"Expected {wanted}, and got a {given}.")


def expect_table(table: Any, source: str, *columns: str) -> None:
    """A DataFrame with these columns, as the function `source` returns it."""
    if missing := [name for name in columns if name not in getattr(table, "columns", ())]:
        raise InputError(f"Expected the table that {source} gives, with a column {missing[0]!r}.")
