"""The cause of a teacher's last failure, kept until its work next succeeds. Nobody watches a nightly cycle."""

from collections.abc import Sequence

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.teachers import TeacherFailure
from slowwave.model.report import one_line
from slowwave.teachers.tool import TeacherError
from slowwave.warehouse.snapshot import Snapshot

_KIND = TeacherFailure.KIND.name


def failed(snapshot: Snapshot, work: str, error: TeacherError, shown: Sequence[str]) -> Item:
    """The cause may quote the prompt, so it rests on what was `shown`, and `forget` finds it."""
    text = f"While {work}: {error} {one_line(error.detail, 200)}".strip()
    id = make_id(_KIND, text, snapshot.manifest.commit)
    return Item(id=id, kind=_KIND, occurred_at=snapshot.clock, key=work, text=text, needs_all=list(shown))


def succeeded(snapshot: Snapshot, work: str) -> list[Item]:
    earlier = [item for item in snapshot.newest(_KIND, key=work) if item.text]
    return [Item(id=make_id(_KIND, item.id), kind=_KIND, occurred_at=snapshot.clock, key=work) for item in earlier]
