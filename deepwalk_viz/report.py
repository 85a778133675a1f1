"""What was read, merged, dropped and assumed on the way to a graph."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Report:
    notes: tuple[str, ...] = ()
    sample: str | None = None

    def __str__(self) -> str:
        return "\n".join(self.notes)
