"""What a reader is given, and what it gives back besides items."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from slowwave.model.report import Record


@dataclass(frozen=True)
class Reading:
    source: str
    zone: tzinfo
    arrival: datetime


class Rejected(Record):
    source: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.reason}"
