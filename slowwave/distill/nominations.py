"""Turns new evidence into nominations, and a key's nominations into the next version of its lesson.

A nomination rests on one entry alone, so when one root is forgotten the lesson can be made again from the others.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from slowwave.distill import signs
from slowwave.distill.duplicates import Wordings
from slowwave.distill.lessons import EDIT, NOMINATION, decisions, kept_decision, key_of, latest_versions, status_by
from slowwave.distill.lines import Line, read_lines
from slowwave.distill.patterns import conversation_of, could_recur, is_troubled, recurring, words_of
from slowwave.distill.sightings import WANTED, Sighting, instructions_changed, sighted, teaches
from slowwave.distill.summaries import keys_ahead, next_id, still_active
from slowwave.distill.window import earlier_lines, sift_batch
from slowwave.distill.work import uses_tools
from slowwave.knowledge.authority import speaks_with_authority
from slowwave.knowledge.validity import ItemState, item_states
from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.distill import Edit, Lesson, Nomination
from slowwave.model.kinds.knowledge import Review
from slowwave.text.passages import width
from slowwave.warehouse.filters import Prefix
from slowwave.warehouse.selections import dependents_of_kind, keys_lacking
from slowwave.warehouse.snapshot import Snapshot

MOST_ROOTS = 100
_LESSONS_COMPARED = 2000
_OWN_EDIT = ("tool_call", "changed")  # the words that an agent gave a tool are the agent's
_REASONS = {"judged": 3.0, "marked": 2.0, "recurring": 1.2, "changed": 1.0, "first": 0.3}


def nominate(snapshot: Snapshot, arrived: Sequence[Item]) -> list[Item]:
    """The nominations, and the versions of lessons, that follow from a batch of events."""
    said, troubles = sift_batch(snapshot, arrived)
    lines = read_lines(entries, WANTED) if (entries := still_active(snapshot, said)) else []
    sightings = [*sighted(lines), *instructions_changed([e for e in arrived if e.kind == "tool_call"])]
    at_work = uses_tools(snapshot, entries)
    sightings = [each for each in sightings if teaches(each.wording, each.reason, each.entry, at_work)]
    new = [line for line in lines if could_recur(line) and line.entry.conversation not in at_work]
    found: list[tuple[str, Sighting]] = []
    if sightings or new:
        known = known_wordings(snapshot)
        for sighting in sightings:
            sighting.kin = known.kin(sighting.wording)
            found.append((known.key_for(sighting.wording, bool(sighting.signs & signs.NEGATIVE), False), sighting))
        found += _patterns(snapshot, new, known)
    ended = {e.replaces or e.target or "" for e in arrived if e.replaces or e.kind == "retract"}
    again = dependents_of_kind(snapshot, [*ended, *(entry.id for entry in said)], NOMINATION)
    reviews = [e for e in arrived if e.kind == "review" and e.trusted and (e.target or "").startswith("lesson-")]
    keys = {key_of(item.id) for item in again} | {key_of(e.target or "") for e in reviews} | _bereft(snapshot)
    kept = [
        kept_decision(key_of(e.target or ""), Review.of(e).decision, e.principal, e.occurred_at, e.id) for e in reviews
    ]
    # What the owner wrote under the permanent lessons of MEMORY.md is a decision too.
    written = {
        key: s.entry for key, s in found if s.entry.key == EDIT and Edit.of(s.entry).permanent and s.entry.trusted
    }
    kept += [kept_decision(key, "accept", e.principal, e.occurred_at, e.id) for key, e in written.items()]
    return [*troubles, *kept, *lessons_from(snapshot, found, keys)]


def known_wordings(snapshot: Snapshot) -> Wordings:
    """The latest lessons, and all that were decided: a rejected one must never come back in other words."""
    most = _LESSONS_COMPARED
    recent = snapshot.find(kind="lesson", derived=True, order="-seq", limit=most)
    known = Wordings()
    for version in {v.key: v for v in (*reversed(recent), *latest_versions(snapshot, decisions(snapshot)))}.values():
        if version.text:
            lesson = Lesson.of(version)
            known.add(version.key or "", version.text, lesson.negative, "recurring" in lesson.reasons)
    return known


def _patterns(snapshot: Snapshot, new: list[Line], known: Wordings) -> Iterator[tuple[str, Sighting]]:
    unknown = []
    for line in new:
        if is_troubled(line) and (key := known.pattern_like(words_of(line))):
            yield key, Sighting(line.entry, line.text, "recurring", line.signs)
        else:
            unknown.append(line)
    for group in recurring(unknown, earlier_lines(snapshot, unknown), snapshot.policy.distill) if unknown else ():
        key = known.key_for(group[0].text, bool(group[0].signs & signs.NEGATIVE), True)
        yield from ((key, Sighting(line.entry, line.text, "recurring", line.signs)) for line in group[-MOST_ROOTS:])


def _bereft(snapshot: Snapshot) -> set[str]:
    """The keys whose lesson was erased with one of its roots. Only an index is read."""
    if not snapshot.exists(kind="erased"):
        return set()
    erased = {key_of(id) for id in _erased_ids(snapshot) if "-n" in id.removeprefix("lesson-")}
    return erased | keys_lacking(snapshot, NOMINATION, "lesson")


def _erased_ids(snapshot: Snapshot) -> set[str]:
    """Those of lessons and of nominations."""
    return {item.id for item in snapshot.find(kind="erased", id=Prefix("lesson-"), derived=True)}


def lessons_from(snapshot: Snapshot, found: Sequence[tuple[str, Sighting]], keys: Collection[str] = ()) -> list[Item]:
    """The new nominations, and a new version of each lesson that they or the named keys' roots have changed."""
    # A lesson that has all the roots it keeps is not changed by one more sighting.
    sighted_keys = {key for key, _ in found}
    full = {key for key in sighted_keys if snapshot.tally(kind=NOMINATION, key=key, derived=True) >= MOST_ROOTS}
    found = [(key, sighting) for key, sighting in found if key not in full]
    if not (keys := {*keys, *(sighted_keys - full)}):
        return []
    by_key: defaultdict[str, dict[str, Item]] = defaultdict(dict)
    for item in snapshot.find(kind=NOMINATION, key=sorted(keys), derived=True):
        by_key[item.key or ""][item.id] = item
    made = []
    for key, sighting in found:
        if len(by_key[key]) < MOST_ROOTS and (item := _nomination(snapshot, key, sighting)).id not in by_key[key]:
            by_key[key][item.id] = item
            made.append(item)
    roots = snapshot.fetch({item.needs_all[0] for items in by_key.values() for item in items.values()})
    states = item_states(snapshot, [root for root in roots.values() if root.kind != "erased"])
    latest, decided = {version.key: version for version in latest_versions(snapshot, keys)}, decisions(snapshot)
    erased, at_work = _erased_ids(snapshot), uses_tools(snapshot, roots.values())
    fit = {
        item.id
        for items in by_key.values()
        for item in items.values()
        if (root := roots.get(item.needs_all[0]))
        and teaches(Nomination.of(item).wording, Nomination.of(item).reason, root, at_work)
    }
    for key in sorted(set(keys).difference(keys_ahead(snapshot, "lesson"))):
        if (
            version := _version(snapshot, key, by_key[key].values(), states, fit, latest.get(key), decided.get(key))
        ) and (
            # A lesson that was itself forgotten, rather than one of its roots, stays so.
            key in latest or f"{key}-v1" not in erased or any(id.startswith(f"{key}-n") for id in erased)
        ):
            made.append(version)
    return made


def _nomination(snapshot: Snapshot, key: str, sighting: Sighting) -> Item:
    entry, shown = sighting.entry, sighting.signs
    # The best lesson is advice that reads alone, is not bound to one day's figures, and had to be learnt before.
    merit = 0.3 * min(3, sighting.kin) - 0.25 * min(3, len(re.findall(r"\d+", sighting.wording)))
    if shown & signs.ADVICE:
        merit += 1.2
    if sighting.stressed:
        merit += 0.4
    if shown & signs.LEANING:
        merit -= 0.6
    if width(sighting.wording) > 160:
        merit -= 0.6
    return Item(
        id=f"{key}-n{fingerprint(entry.id, sighting.reason)[:10]}",
        kind=NOMINATION,
        occurred_at=entry.occurred_at,
        context=entry.context,
        key=key,
        needs_all=[entry.id],
        body=Nomination(
            wording=sighting.wording,
            reason=sighting.reason,
            merit=round(merit, 2),
            negative=bool(shown & signs.NEGATIVE),
            root=fingerprint(conversation_of(entry))[:12],
            vouched=sighting.reason != "judged" and speaks_with_authority(entry, snapshot.policy.beliefs.owners),
            outside=entry.origin not in ("person", "agent") and (entry.kind, sighting.reason) != _OWN_EDIT,
        ).as_dict(),
    )


def _version(
    snapshot: Snapshot,
    key: str,
    nominations: Collection[Item],
    states: dict[str, ItemState],
    fit: set[str],
    earlier: Item | None,
    decision: Item | None,
) -> Item | None:
    """The lesson as its nominations now have it, unless that is what it already says."""
    holding = [item for item in nominations if states.get(item.needs_all[0]) == "active"]
    reasons = [reason for reason in _REASONS if any(Nomination.of(item).reason == reason for item in holding)]
    roots = len({Nomination.of(item).root for item in holding})
    version = Item(id="", kind="lesson", occurred_at=snapshot.clock, key=key, replaces=earlier.id if earlier else None)
    lapsed = reasons == ["recurring"] and roots < snapshot.policy.distill.pattern_conversations and not decision
    # What a person accepted stands, by whatever standard it was once nominated.
    worded = holding if decision else [item for item in holding if item.id in fit]
    if quoted := None if lapsed else _quoted(worded, earlier, decision):
        times = sorted(item.occurred_at for item in holding)
        best = Nomination.of(quoted)
        weight = sum(_REASONS[reason] for reason in reasons) + best.merit
        if best.vouched:
            weight += 0.5
        version.text, version.needs_all = best.wording, quoted.needs_all
        version.needs_any = sorted({item.needs_all[0] for item in holding})
        if all(item.context for item in holding):
            version.context = sorted(set.intersection(*(set(item.context) for item in holding)))
        version.body = Lesson(
            negative=best.negative,
            vouched=best.vouched,
            outside=best.outside,
            roots=roots,
            reasons=reasons,
            weight=round(weight + min(2.5, math.log2(min(roots, len({time.date() for time in times})))), 2),
            first_seen=times[0].isoformat(),
            last_seen=times[-1].isoformat(),
        ).as_dict()
    elif (
        not earlier
        or not earlier.text
        or (status_by(decision) == "permanent" and states.get(earlier.sources[0]) == "superseded")
    ):
        return None
    if earlier and _said(earlier) == _said(version):
        return None
    return replace(version, id=next_id(snapshot, key))


def _said(version: Item) -> tuple[object, ...]:
    return version.text, version.needs_all, version.needs_any, version.body


def _quoted(holding: list[Item], earlier: Item | None, decision: Item | None) -> Item | None:
    """The nomination that gives the lesson its words. Once it is decided, newcomers cannot reword it."""
    if decision and earlier and (same := [item for item in holding if Nomination.of(item).wording == earlier.text]):
        holding = same
    elif status_by(decision) == "permanent" and decision:
        seen = decision.received_at
        holding = [item for item in holding if Nomination.of(item).vouched or (item.seq and item.received_at <= seen)]

    def fitness(item: Item) -> tuple[object, ...]:
        body = Nomination.of(item)
        return body.vouched, not body.outside, _REASONS[body.reason], body.merit, item.occurred_at, item.id

    return max(holding, key=fitness, default=None)
