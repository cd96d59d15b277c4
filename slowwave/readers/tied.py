"""A reading that is tied to a space and a file, and so can answer what a reader asks about them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from slowwave.readers.files import File
from slowwave.readers.ledger import Ledger
from slowwave.readers.reading import Reading

_FIELD_DATE = re.compile(rb'(?m)(?:^|[",;|\t#] ?)(\d\d?)[-/](\d\d?)[-/](?:\d{4}|\d\d)(?![\d/-])')


@dataclass(kw_only=True)
class TiedReading(Reading):
    take: Callable[[Reading], None]
    holds: Callable[[str], bool]
    ledger: Callable[[], Ledger]
    file: File | None = None

    def flush(self) -> None:
        self.take(self)

    def knows(self, id: str) -> bool:
        return self.holds(id)

    def conversation_of(self, prefixes: Sequence[str]) -> str:
        return self.ledger().conversation_of(prefixes)

    def date_order(self) -> bool | None:
        return self._date_order

    @cached_property
    def _date_order(self) -> bool | None:
        if self.file is None:
            return None
        orders: set[bool] = set()
        with self.file.text() as stream:
            while len(orders) < 2 and (block := stream.read(1 << 20) + stream.readline(1 << 20)):
                pairs = ((int(first), int(second)) for first, second in _FIELD_DATE.findall(block))
                orders |= {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
        return orders.pop() if len(orders) == 1 else None
