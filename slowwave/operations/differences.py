"""What two snapshots conclude differently."""

from slowwave.model.kinds import news
from slowwave.model.report import Record
from slowwave.tasks.policies import flattened
from slowwave.warehouse.snapshot import Snapshot

# Compared by name and content, not by id, so that two spaces can be compared.
_TOPICS = {
    "evidence": "SELECT kind, count(*)::VARCHAR FROM items WHERE origin <> 'system' AND NOT is_derived GROUP BY ALL",
    "beliefs": """
        SELECT concat_ws(' ', subject, predicate, if(stance = 'reject', 'not', NULL), value),
            string_agg(DISTINCT status, ', ' ORDER BY status)
        FROM beliefs GROUP BY ALL""",
    "standing rules": """
        SELECT DISTINCT text, 'in force' FROM items
        WHERE kind = 'constraint' AND trusted AND id NOT IN (SELECT id FROM withdrawn)""",
    "promises": "SELECT text, string_agg(DISTINCT status, ', ' ORDER BY status) FROM commitments GROUP BY ALL",
    "summaries": "SELECT period, format('{} characters, {}', length(text), left(md5(text), 6)) FROM digests",
    "lines of summaries": """
        SELECT period || ' ' || line, 'present' FROM digests, unnest(string_split(text, chr(10))) AS lines(line)
        WHERE trim(line) <> ''""",
    "storage": """
        SELECT concat_ws(' ', r.tier, i.kind), count(*)::VARCHAR FROM retention r JOIN items i USING (id)
        WHERE r.tier <> 'active' GROUP BY ALL""",
    "quarantine": "SELECT check_name, count(*)::VARCHAR FROM quarantine GROUP BY ALL",
    "lessons": "SELECT text, min(status) FROM lessons GROUP BY ALL",
    "skills": "SELECT name, min(status) FROM skills GROUP BY ALL",
}
_OWN_TOPIC = ("claim", "constraint", "commitment", "digest", "lesson", "revision")
_TEXTS = """
    SELECT DISTINCT text, 'current' FROM items
    WHERE kind = '{}' AND text <> '' AND id NOT IN (SELECT id FROM withdrawn)"""


class Difference(Record):
    topic: str
    name: str
    left: str | None
    right: str | None


def differences(left: Snapshot, right: Snapshot) -> list[Difference]:
    found = []
    others = {kind.labels: _TEXTS.format(kind.name) for kind in news() if kind.name not in _OWN_TOPIC}
    for topic, query in (_TOPICS | others).items():
        before, after = (dict(side.engine.run(query).fetchall()) for side in (left, right))
        found += _compared(topic, before, after)
    return found


def policy_changes(left: Snapshot, right: Snapshot) -> list[Difference]:
    return _compared("policy", _policy(left), _policy(right))


def _compared(topic: str, before: dict[str, str], after: dict[str, str]) -> list[Difference]:
    return [
        Difference(topic=topic, name=name, left=before.get(name), right=after.get(name))
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name)
    ]


def _policy(snapshot: Snapshot) -> dict[str, str]:
    """Less the pause, which every replay has and which changes no conclusion."""
    values = flattened(snapshot.policy.model_dump(mode="json"))
    return {name: str(value) for name, value in values.items() if name != "enabled.cycles"}
