"""What the log says of the teachers: how far each is trusted, and what has been spent."""

import uuid
from datetime import timedelta

from slowwave.model.item import Item
from slowwave.model.times import now, to_micros
from slowwave.teachers.teacher import CALL, Budget
from slowwave.teachers.trust import Result, Trust
from slowwave.warehouse.snapshot import Snapshot

ASSESSMENT = "assessment"
ASKING = "question"  # the purpose of the calls that the daily caps hold for
_REMEMBERED = 3000


def assessment(result: Result, call: str, by: str) -> Item:
    """`by` is what scored the call: agreement, rule, judge, rating, or the reply itself."""
    body = {"topic": result.topic, "template": result.template, "score": result.score, "by": by}
    id = f"assessment-{uuid.uuid4().hex[:14]}"
    return Item(id=id, kind=ASSESSMENT, occurred_at=now(), key=result.teacher, target=call, body=body)


def learned_trust(snapshot: Snapshot) -> Trust:
    """A call's latest assessment replaces its earlier ones."""
    latest: dict[str | None, Item] = {}
    for item in snapshot.select("kind = ?", ASSESSMENT, derived=False, order="seq DESC", limit=_REMEMBERED):
        latest.setdefault(item.target, item)
    return Trust(
        Result(item.key or "", item.body["topic"], item.body["template"], item.body["score"])
        for item in reversed(latest.values())
    )


def daily_budget(snapshot: Snapshot) -> Budget:
    """What is left of the caps on the last 24 hours."""
    since, caps = to_micros(snapshot.clock - timedelta(days=1)), snapshot.policy.awareness
    calls = snapshot.select("kind = ? AND occurred_at > ?", CALL, since, derived=False, any_time=True)
    tokens = [call.body["tokens"] for call in calls if call.body["purpose"] == ASKING]
    return Budget(tokens=caps.daily_tokens - sum(tokens), calls=caps.daily_calls - len(tokens))
