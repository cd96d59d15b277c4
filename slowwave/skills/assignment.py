"""Chooses between skill and control, and shapes the attempt that records the choice."""

import random

from slowwave.model.errors import NotFoundError
from slowwave.model.item import Item
from slowwave.model.kinds.skills import Attempt, Revision, SkillRequest
from slowwave.model.times import now
from slowwave.skills import records
from slowwave.skills.export import skill_text
from slowwave.skills.progress import progress_of
from slowwave.skills.revisions import newest_revisions
from slowwave.skills.status import standing
from slowwave.warehouse.snapshot import Snapshot

# The system's generator, so that an agent cannot seed its way into the arm that it prefers.
_chance = random.SystemRandom()


def find_revision(snapshot: Snapshot, name: str) -> Item:
    """By a skill's name, for its newest revision, or by any id of a revision."""
    newest = newest_revisions(snapshot)
    for revision in newest:
        if revision.key == name:
            return revision
    for revision in (*newest, *records.revisions(snapshot)):
        if name in records.names_of(snapshot, revision):
            return revision
    raise NotFoundError(f'No skill or revision is called "{name}". See them with: slowwave skills')


def draw(snapshot: Snapshot, family: str, only: Item | None = None) -> Item | None:
    """The revision to use, or None for a control.

    An attempt with a skill counts only in an open trial or after adoption, so until then every attempt is a control.
    """
    policy = snapshot.policy.trials
    candidates = [only] if only else [r for r in records.revisions(snapshot) if Revision.of(r).family == family]
    usable: dict[str, dict[str | None, Item]] = {"trialed": {}, "adopted": {}}
    for revision in candidates:
        checksum = Revision.of(revision).digest
        status, request = standing(snapshot, checksum), records.open_request(snapshot, checksum)
        if status in usable and not (request and SkillRequest.of(request).action == "retire"):
            usable[status][revision.key] = revision
    for status, share in (("trialed", policy.control_share), ("adopted", policy.holdout_share)):
        if usable[status]:
            return None if _chance.random() < share else _chance.choice(list(usable[status].values()))
    return None


def new_attempt(id: str, family: str, revision: Item | None, conversation: str | None, **fields: str | None) -> Item:
    body = Attempt(family=family, control=revision is None)
    if revision:
        body.revision = Revision.of(revision).declared_as or revision.id
    return Item(
        id=id,
        kind="attempt",
        occurred_at=now(),
        time_exact=False,  # so that the same attempt, sent again, is a duplicate
        origin="agent",
        conversation=conversation,
        key=family,
        body=body.as_dict() | {name: value for name, value in fields.items() if value},
    )


def instructions(snapshot: Snapshot, revision: Item) -> str:
    return skill_text(snapshot, revision, progress_of(snapshot, revision), brief=True)
