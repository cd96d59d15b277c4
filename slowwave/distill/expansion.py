"""Opens a summary or a lesson down to the raw text that it rests on."""

import re
from collections.abc import Iterable
from datetime import datetime

from slowwave.distill.summaries import latest_summary
from slowwave.knowledge.validity import item_states, validities
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.item import Item
from slowwave.model.periods import parse_period, tier_of
from slowwave.model.report import Dated, Record, Report, counted
from slowwave.text.citations import cited
from slowwave.warehouse.snapshot import Snapshot

_PERIOD = re.compile(r"\d{4}-[Ww]?\d\d?")


class Raw(Dated):
    id: str
    kind: str
    occurred_at: datetime
    actor: str | None
    source: str | None
    position: int | None
    standing: str
    text: str

    def __str__(self) -> str:
        place = self.source and self.source + (f", line {self.position}" if self.position else "")
        facts = [
            self.minute(self.occurred_at),
            self.actor,
            place,
            self.standing != "active" and self.standing,
        ]
        about = "forgotten" if self.kind == "erased" else ", ".join(fact for fact in facts if fact)
        return "\n".join([f"[#{self.id}] {about}", *(f"  {line}".rstrip() for line in self.text.split("\n"))])


class Cited(Record):
    line: int
    text: str
    sources: list[str]  # raw evidence only


class Expansion(Report):
    id: str
    kind: str
    validity: str
    through: list[str]  # the summaries that lie between it and the raw text
    lines: list[Cited]
    sources: list[Raw]

    def __str__(self) -> str:
        raw = {source.id: source for source in self.sources}
        if self.id in raw:
            return str(raw[self.id])
        text = [f"{self.id} ({self.validity}) rests on {counted(len(raw), 'entry', 'entries')}."]
        if self.through:
            text.append(f"It was made from {', '.join(self.through)}.")
        for line in self.lines:
            text += ["", f"{line.line:>3}  {line.text}"]
            shown = (str(raw.pop(id)) if id in raw else f"[#{id}] shown above" for id in line.sources)
            text += [f"     │ {part}" for source in shown for part in source.split("\n")]
        return "\n".join(text)


def expansion_of(snapshot: Snapshot, name: str, line: int | None = None) -> Expansion:
    item = _named(snapshot, name.strip())
    through: dict[str, None] = {}
    if item.kind == "digest":
        through = dict.fromkeys(id for id in item.needs_all if id.startswith("digest-"))
        written = [(n, text, cited(text)) for n, text in enumerate(item.text.split("\n"), 1) if text.strip()]
    else:
        written = [(1, item.text, item.sources)]
    if line is not None and not (written := [each for each in written if each[0] == line]):
        raise BadInputError(f"{item.id} has no text on line {line}. Without --line, its lines are numbered.")
    raw: dict[str, Item] = {}
    lines = [Cited(line=n, text=text, sources=_down(snapshot, ids, raw, through)) for n, text, ids in written]
    states = item_states(snapshot, list(raw.values()))
    fields = [name for name in Raw.model_fields if name not in ("standing", "timezone")]
    return Expansion(
        id=item.id,
        kind=item.kind,
        validity=validities(snapshot, [item])[item.id],
        through=[id for id in through if id != item.id],
        lines=lines,
        sources=[
            Raw(standing=states[id], **{name: getattr(each, name) for name in fields}) for id, each in raw.items()
        ],
    )


def _named(snapshot: Snapshot, name: str) -> Item:
    name = cited(name)[0] if name.startswith("[#") and cited(name) else name
    if not _PERIOD.fullmatch(name) or snapshot.fetch([name]):
        return snapshot.get(name if snapshot.fetch([name]) else name.removeprefix("#"))
    period = parse_period(name)
    if summary := latest_summary(snapshot, period):
        return summary
    raise NotFoundError(f"{period} has no summary. A cycle makes one for each finished {tier_of(period)} with entries.")


def _down(snapshot: Snapshot, ids: Iterable[str], raw: dict[str, Item], through: dict[str, None]) -> list[str]:
    """The raw evidence under the ids, at any depth. It is added to `raw`, and what lies between to `through`."""
    queue, reached = list(dict.fromkeys(ids)), []
    for id in queue:
        if (item := raw.get(id) or snapshot.fetch([id]).get(id)) and item.sources == [id]:
            raw[id] = item
            reached.append(id)
        elif item:
            through[id] = None
            queue += [source for source in item.sources if source not in queue]
    return reached
