"""The autobiographical self: key episodes, linked by subject and grouped into phases. The cycle refreshes it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from slowwave.awareness.gaps import is_a_service
from slowwave.awareness.phases import Day, change_points
from slowwave.awareness.replay import latest
from slowwave.forgetting.erasures import ORDER
from slowwave.knowledge.projects import canonical
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.awareness import Autobiography
from slowwave.model.kinds.distill import Lesson
from slowwave.model.times import from_micros, parse_time, to_micros
from slowwave.warehouse import frontier
from slowwave.warehouse.changes import Changes, Row
from slowwave.warehouse.snapshot import Batch, Snapshot

SELF = "self"
_LARGE = 5000  # events
_GROWTH = 1.2
_MOST_DAYS = 30
_LIVED = ("message", "note", "experience", "tool_call", "outcome", "constraint", "answer")

# A result with no time has only its place in a file.
_RESULTS = "(FROM task_results SEMI JOIN (FROM items WHERE time_exact) USING (id))"
# Each gives episodes: id, type, subject, run, and the weight by which the key ones are picked.
_FIRSTS = """
WITH lived AS (
    SELECT id, kind, origin, actor, key, context[1] AS project, (occurred_at, seq) AS place FROM items
    WHERE kind IN ('message', 'note', 'experience', 'tool_call', 'outcome') AND origin <> 'injected'
        AND (time_exact OR kind = 'note')  -- a message with no time has only its place in a file
), named AS (
    SELECT 'began' AS type, '' AS subject, id, place FROM lived
    UNION ALL SELECT 'first_project', project, id, place FROM lived WHERE project IS NOT NULL
    UNION ALL SELECT 'first_person', actor, id, place FROM lived
        WHERE kind = 'message' AND origin = 'person' AND split_part(actor, '@', 1) NOT IN ('user', 'owner')
    UNION ALL SELECT 'first_tool', key, id, place FROM lived WHERE kind = 'tool_call'
)
SELECT arg_min(id, place) AS id, type, subject, NULL AS run, count(*) AS weight
FROM named GROUP BY type, subject
QUALIFY type <> 'first_project' OR 20 * weight >= max(weight) OVER (PARTITION BY type)  -- not a passing checkout
"""
_TURNS = f"""
WITH numbered AS (
    SELECT *, count(*) OVER (PARTITION BY family) AS results, (occurred_at, seq) AS place,
        count(*) FILTER (succeeded) OVER (PARTITION BY family ORDER BY occurred_at, seq) - succeeded::INTEGER AS wins
    FROM {_RESULTS}
), stretches AS (  -- each is a run of failures, perhaps empty, and the success that ended it
    SELECT family, wins, max(results) AS results, count(*) FILTER (NOT succeeded) AS run, arg_min(id, place) AS first,
        max(id) FILTER (succeeded) AS won
    FROM numbered GROUP BY family, wins
), setbacks AS (
    FROM stretches WHERE run >= 2 OR run = 1 AND results < 20
    QUALIFY row_number() OVER (PARTITION BY family ORDER BY run DESC, wins) <= 2
)
SELECT first AS id, 'first_task' AS type, family AS subject, NULL AS run, results AS weight
    FROM stretches WHERE wins = 0
UNION ALL SELECT won, 'first_success', family, run, results
    FROM stretches WHERE wins = 0 AND run > 0 AND won IS NOT NULL
UNION ALL SELECT first, 'failure', family, run, run FROM setbacks WHERE wins > 0
UNION ALL SELECT won, 'recovery', family, run, run FROM setbacks WHERE wins > 0 AND won IS NOT NULL
"""
_LEARNED = """
SELECT m.id, if(to_status = 'adopted', 'skill_gained', 'skill_lost') AS type,
    min(r.name) AS subject, NULL AS run, epoch(m.occurred_at) AS weight
FROM skill_moves m JOIN skill_revisions r USING (revision_digest)
WHERE 'adopted' IN (to_status, from_status) GROUP BY ALL
UNION ALL (
    SELECT id, 'taught', coalesce(actor, principal), NULL, epoch(occurred_at) FROM items
    WHERE kind IN ('answer', 'constraint') AND text <> ''
        AND id NOT IN (SELECT replaces FROM items WHERE replaces IS NOT NULL)
    QUALIFY row_number() OVER (PARTITION BY actor ORDER BY occurred_at, id) <= 3
)
"""
# The weightiest lesson of each day, dated by when it was first met.
_LESSONS = """
SELECT id, 'learned' AS type, '' AS subject, NULL AS run, (body->>'weight')::DOUBLE AS weight FROM items
WHERE kind = 'lesson' AND (body->>'vouched')::BOOLEAN AND id IN (SELECT id FROM lessons WHERE status <> 'rejected')
QUALIFY row_number() OVER (PARTITION BY (body->>'first_seen')[:10] ORDER BY weight DESC, id) = 1
"""
_EPISODES = f"""
FROM (({_FIRSTS}) UNION ALL ({_TURNS}) UNION ALL ({_LEARNED}) UNION ALL ({_LESSONS}))
QUALIFY row_number() OVER (PARTITION BY type ORDER BY weight DESC, subject, id) <= if(type LIKE 'first%', 6, 12)
"""
# Grouped by quarter of an hour, the step of time zones, so that days can be made in the space's zone.
_ACTIVITY = f"""
SELECT epoch(occurred_at)::BIGINT // 900 * 900 AS second, family AS area, min(id) AS id, count(*) AS events,
    count(*) FILTER (succeeded) AS successes, count(*) FILTER (NOT succeeded) AS failures
FROM {_RESULTS} GROUP BY ALL
UNION ALL
SELECT epoch(occurred_at)::BIGINT // 900 * 900, coalesce(context[1], ''), min(id), count(*), 0, 0
FROM items WHERE kind IN ('message', 'note') AND origin IN ('person', 'agent')
    AND (time_exact OR kind = 'note') GROUP BY ALL
"""
_SAME_THREAD = {
    "first_task": "work",
    "first_success": "work",
    "failure": "work",
    "recovery": "work",
    "skill_lost": "skill_gained",
    "taught": "first_person",
}


def refresh_self(snapshot: Snapshot) -> Changes:
    """Late evidence can change any first, so the story is told anew, but only when it is due."""
    erased, previous = _anything_new(snapshot, "self_erased", (ORDER,)), latest(snapshot, SELF)
    changes = Changes().processed(erased)
    if previous and not erased.items and _can_wait(snapshot):
        return changes
    lived = _anything_new(snapshot, "self", _LIVED)
    learned = _anything_new(snapshot, "self_learned", ("move", "constraint", "answer", "lesson"), derived=True)
    changes.processed(lived).processed(learned)
    if not (lived.items or learned.items or erased.items):
        return changes
    episodes = _episodes(snapshot)
    phases, cited = _phases(snapshot, episodes)
    dated = [{**phase, "began_at": phase["began_at"].isoformat()} for phase in phases]
    body = Autobiography(episodes=_linked(episodes, phases), phases=dated).as_dict()
    if not episodes or (previous and previous.body == body):
        return changes
    story = Item(
        id=make_id("self", previous and previous.id, snapshot.last_seq, body),
        kind=SELF,
        key="latest",
        occurred_at=snapshot.clock,
        replaces=previous.id if previous else None,
        needs_any=sorted({*cited, *(episode["id"] for episode in episodes)}),
        body=body,
    )
    return changes.derive([story]).count(episodes=len(episodes), phases=len(phases))


def _anything_new(snapshot: Snapshot, cursor: str, kinds: tuple[str, ...], derived: bool = False) -> Batch:
    """A batch with one new item, if there is any, which moves the cursor past them all."""
    batch = snapshot.pending(cursor, kinds, limit=1, derived=derived)
    if not batch.more:
        return batch
    end = snapshot.manifest.last_derived if derived else snapshot.last_seq
    moved = frontier.advance(snapshot.manifest.cursors.get(cursor, []), (end, to_micros(snapshot.clock)))
    return Batch(batch.items, cursor, moved, more=False)


def _can_wait(snapshot: Snapshot) -> bool:
    """Retelling reads the whole space. So a large one waits for enough growth, or for longer the larger it is."""
    told_through, told_at = max(snapshot.manifest.cursors.get("self", []), default=(0, 0))
    is_recent = snapshot.clock - from_micros(told_at) < timedelta(days=min(told_through / _LARGE, _MOST_DAYS))
    return is_recent and told_through > _LARGE and snapshot.last_seq < told_through * _GROWTH


def _episodes(snapshot: Snapshot) -> list[Row]:
    """In the order in which they happened."""
    rows = snapshot.sql(_EPISODES)
    items = snapshot.fetch(row["id"] for row in rows)
    dated = [{**row, "at": _met_at(items[row["id"]])} for row in rows if _is_worth_telling(snapshot, row, items)]
    return sorted(dated, key=lambda row: (row["at"], row["type"] != "began", items[row["id"]].seq, row["type"]))


def _is_worth_telling(snapshot: Snapshot, row: Row, items: Mapping[str, Item]) -> bool:
    """Not the first use of a shell or an editor, nor a worktree as a project of its own."""
    if not (item := items.get(row["id"])):
        return False
    if row["type"] == "first_project":
        return bool(canonical(snapshot, row["subject"]) == row["subject"])
    return row["type"] != "first_tool" or is_a_service(item)


def _met_at(item: Item) -> datetime:
    return parse_time(Lesson.of(item).first_seen) if item.kind == "lesson" else item.occurred_at


def _phases(snapshot: Snapshot, episodes: list[Row]) -> tuple[list[dict[str, Any]], set[str]]:
    """The phases, and an item for each area that they name."""
    zone, by_date, examples = snapshot.policy.zone, dict[date, Day](), dict[str, str]()
    for row in snapshot.sql(f"FROM ({_ACTIVITY}) ORDER BY second, area"):
        when = datetime.fromtimestamp(row["second"], zone).date()
        day = by_date.get(when) or by_date.setdefault(when, Day(when))
        row["area"] = canonical(snapshot, row["area"])
        day.areas[row["area"]] += row["events"]
        day.successes += row["successes"]
        day.failures += row["failures"]
        examples.setdefault(row["area"], row["id"])
    days = list(by_date.values()) or [Day(first["at"].astimezone(zone).date()) for first in episodes[:1]]
    starts = change_points(days)
    phases: list[dict[str, Any]] = []
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(days)], strict=False), 1):
        active = Counter(area for day in days[start:end] for area in day.areas if area not in ("", "unnamed"))
        areas = sorted(area for area, count in active.most_common(3) if count >= (end - start) / 4)
        began_at = datetime.combine(days[start].date, time(), zone).astimezone(UTC)
        phases.append({"number": number, "began_at": began_at, "areas": areas})
    return phases, {examples[area] for phase in phases for area in phase["areas"]}


def _linked(episodes: list[Row], phases: list[dict[str, Any]]) -> list[Row]:
    starts = [phase["began_at"] for phase in phases]
    last: dict[tuple[object, object], str] = {}
    linked = []
    for episode in episodes:
        thread = _SAME_THREAD.get(episode["type"], episode["type"]), episode["subject"]
        linked.append(
            {
                **{name: episode[name] for name in ("id", "type", "subject", "run")},
                "at": episode["at"].astimezone(UTC).isoformat(),
                "follows": last.get(thread) if last.get(thread) != episode["id"] else None,
                "phase": max(1, bisect_right(starts, episode["at"])),
            }
        )
        last[thread] = episode["id"]
    return linked
