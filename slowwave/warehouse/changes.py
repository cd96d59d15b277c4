"""What a step wants stored. It passes the gate, then commits as a whole or not at all."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from slowwave.model.item import Item
from slowwave.warehouse.frontier import Frontier
from slowwave.warehouse.snapshot import Batch

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]


@dataclass(slots=True)
class Changes:
    """Rows added with the same `unit` stand or fall together at the gate."""

    items: list[tuple[Item, str | None]] = field(default_factory=list)
    rows: defaultdict[str, list[tuple[Row, str | None]]] = field(default_factory=lambda: defaultdict(list))
    frames: dict[str, "pa.Table"] = field(default_factory=dict)  # whole tables, from column-wise work
    cursors: dict[str, Frontier] = field(default_factory=dict)
    watermark: int | None = None
    more: bool = False  # run the step again at once
    unfinished: bool = False  # work is left that only a later cycle can do
    # These two reach Prefect, so they never hold memory text.
    figures: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)

    def derive(self, items: Iterable[Item], unit: str | None = None) -> Self:
        """Adds derived items. One whose id is already stored is left out, so a repeated step adds nothing."""
        self.items += [(item, unit) for item in items]
        return self

    def add(self, table: str, rows: Iterable[Row], unit: str | None = None) -> Self:
        self.rows[table] += [(row, unit) for row in rows]
        return self

    def processed(self, batch: Batch) -> Self:
        if batch.frontier is not None:
            self.cursors[batch.cursor] = batch.frontier
        self.more |= batch.more
        return self

    def count(self, **figures: int) -> Self:
        self.figures.update(figures)
        return self
