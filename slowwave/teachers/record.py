"""What the log says of the teachers: how far each is trusted, and what has been spent."""

import uuid
from datetime import timedelta

from slowwave.model.item import Item
from slowwave.model.kinds.teachers import Assessment, TeacherCall
from slowwave.model.times import now
from slowwave.teachers.teacher import CALL, Budget
from slowwave.teachers.trust import Result, Trust
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

ASSESSMENT = "assessment"
ASKING = "question"  # the purpose of the calls that the daily caps hold for
_REMEMBERED = 3000


def assessment(result: Result, call: str, by: str) -> Item:
    """`by` is what scored the call: agreement, rule, judge, rating, outcome, or the reply itself."""
    body = Assessment(topic=result.topic, template=result.template, score=result.score, by=by).as_dict()
    id = f"assessment-{uuid.uuid4().hex[:14]}"
    return Item(id=id, kind=ASSESSMENT, occurred_at=now(), key=result.teacher, target=call, body=body)


def learned_trust(snapshot: Snapshot) -> Trust:
    """A call's latest assessment replaces its earlier ones."""
    latest: dict[str | None, Item] = {}
    given, derived = (snapshot.find(kind=ASSESSMENT, derived=d, order="-seq", limit=_REMEMBERED) for d in (False, True))
    for item in sorted([*given, *derived], key=lambda item: item.occurred_at, reverse=True):
        latest.setdefault(item.target, item)
    assessed = ((item.key or "", Assessment.of(item)) for item in reversed(latest.values()))
    return Trust(Result(teacher, each.topic, each.template, each.score) for teacher, each in assessed)


def daily_budget(snapshot: Snapshot) -> Budget:
    """What is left of the caps on the last 24 hours."""
    since, caps = snapshot.clock - timedelta(days=1), snapshot.policy.awareness
    calls = snapshot.find(kind=CALL, occurred_at=Range(after=since), derived=False, any_time=True)
    tokens = [call.tokens for call in map(TeacherCall.of, calls) if call.purpose == ASKING]
    return Budget(tokens=caps.daily_tokens - sum(tokens), calls=caps.daily_calls - len(tokens))
