"""The next version of a week's digest."""

from dataclasses import asdict

from slowwave.distill.extracts import Tally, compose, read
from slowwave.distill.grounds import allowance, faults
from slowwave.distill.summaries import (
    AMENDED,
    EDITION,
    EXTRACTIVE,
    entries_between,
    latest_summary,
    moved,
    new_version,
    still_active,
)
from slowwave.distill.work import talk_in, work_digest
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Summary
from slowwave.model.periods import span_of, tier_of
from slowwave.text.citations import cited, prose, statements
from slowwave.text.passages import width
from slowwave.warehouse.snapshot import Snapshot

# A heavier week is not read again for late evidence: that competes with the entries which its digest cites.
_READ_AGAIN = 5000
_LEAST_ADDED = 400


def digest_week(snapshot: Snapshot, week: str) -> Item:
    earlier = latest_summary(snapshot, week)
    if earlier and (amended := amend(snapshot, earlier)):
        return amended
    zone, longest = snapshot.policy.zone, snapshot.policy.distill.digest_length
    span = span_of(week, zone)
    coding: set[str | None] = set()
    if earlier and (known := _still_cited(snapshot, earlier)):
        late = list(
            talk_in(snapshot, entries_between(snapshot, *span, Summary.of(earlier).coverage.last_event), coding)
        ) or [[]]
        extract = read(late, longest, known, Tally(**Summary.of(earlier).tally))
    else:
        extract = read(talk_in(snapshot, entries_between(snapshot, *span), coding), longest)
    work = work_digest(snapshot, coding, span, longest * 2 // 3 if extract.entries else longest)
    countable = extract.tally.countable
    text = grounded(
        snapshot, week, f"{work}\n\n{compose(extract, zone, longest - width(prose(work)))}".strip(), countable
    )
    body = {"countable": countable, "tally": asdict(extract.tally), "edition": EDITION, "sessions": len(coding)}
    return new_version(snapshot, week, text, cited(text), EXTRACTIVE, **body)


def _still_cited(snapshot: Snapshot, digest: Item) -> list[Item]:
    """The cited entries of a heavy week, provided that they all stand and that the week has not moved."""
    if Summary.of(digest).tally.get("entries", 0) <= _READ_AGAIN or moved(snapshot, digest):
        return []
    if Summary.of(digest).sessions or Summary.of(digest).edition < EDITION:
        return []
    known = still_active(snapshot, list(snapshot.fetch(digest.needs_all).values()))
    return known if len(known) == len(digest.needs_all) else []


def amend(snapshot: Snapshot, earlier: Item) -> Item | None:
    """A judge's summary, less the lines whose sources fell, plus an extract of what arrived since."""
    if Summary.of(earlier).method == EXTRACTIVE:
        return None
    period, policy = earlier.key or "", snapshot.policy
    holding = {item.id for item in still_active(snapshot, list(snapshot.fetch(earlier.needs_all).values()))}
    kept = "\n".join(line for line in earlier.text.split("\n") if holding.issuperset(cited(line)))
    if not cited(kept := grounded(snapshot, period, kept, Summary.of(earlier).countable)):
        return None
    longest = policy.distill.digest_length if tier_of(period) == "week" else policy.distill.essential_length
    longest = max(longest - width(prose(kept)), _LEAST_ADDED)
    late = read(
        entries_between(snapshot, *span_of(period, policy.zone), Summary.of(earlier).coverage.last_event), longest
    )
    size = Summary.of(earlier).characters + late.tally.characters
    added = compose(late, policy.zone, longest, max(allowance(size) - len(prose(kept)), _LEAST_ADDED))
    added = "\n".join(f"#{line}" if line.startswith("## ") else line for line in added.split("\n"))
    countable = Summary.of(earlier).countable + late.tally.countable
    text = grounded(snapshot, period, f"{kept}\n\n## Added since it was judged\n{added}" if added else kept, countable)
    judge = Summary.of(earlier).judge
    return new_version(snapshot, period, text, cited(text), AMENDED, judge=judge, characters=size, countable=countable)


def grounded(snapshot: Snapshot, period: str, text: str, countable: int = 0) -> str:
    """The text less any line that the gate would refuse, so that one odd sentence cannot cost a period its summary."""
    lines = text.split("\n")
    items = snapshot.fetch(cited(text))
    while text and (faulty := {number for number, _ in faults(text, period, items, snapshot.policy.zone, countable)}):
        lines = [line for number, line in enumerate(lines, 1) if number not in faulty]
        text = "\n".join(lines) if cited("\n".join(lines)) else ""
    return _without_bare_headings(lines) if text else ""


def _without_bare_headings(lines: list[str]) -> str:
    kept: list[str] = []
    below = 0  # the level of the next heading, or 7 if a statement comes first
    for line in reversed(lines):
        level = len(line) - len(line.lstrip("#")) if line.lstrip("#").startswith(" ") else 0
        if level and level >= below and not statements(line)[0].sources:
            continue
        if line.strip() or (kept and kept[-1].strip()):
            kept.append(line)
        below = level or (7 if line.strip() else below)
    return "\n".join(reversed(kept)).strip()
