"""What two snapshots conclude differently."""

from slowwave.model.kinds import news
from slowwave.model.report import Record
from slowwave.warehouse.snapshot import Snapshot

# Compared by name and content, not by id, so that two spaces can be compared.
_TOPICS = {
    "evidence": "SELECT kind, count(*)::VARCHAR FROM items WHERE origin <> 'system' AND NOT is_derived GROUP BY ALL",
    "beliefs": """
        SELECT concat_ws(' ', subject, predicate, value), string_agg(DISTINCT status, ', ' ORDER BY status)
        FROM beliefs GROUP BY ALL""",
    "standing rules": """
        SELECT DISTINCT text, 'in force' FROM items
        WHERE kind = 'constraint' AND trusted AND id NOT IN (SELECT id FROM withdrawn)""",
    "promises": "SELECT text, string_agg(DISTINCT status, ', ' ORDER BY status) FROM commitments GROUP BY ALL",
    "summaries": "SELECT period, format('{} characters, {}', length(text), left(md5(text), 6)) FROM digests",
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
        for name in sorted(before.keys() | after.keys()):
            if before.get(name) != after.get(name):
                found.append(Difference(topic=topic, name=name, left=before.get(name), right=after.get(name)))
    return found
