"""`skills`, `retrial`, `retire` and `replay`."""

from collections import Counter

from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.skills import Revision
from slowwave.model.report import Done, Report, counted, section
from slowwave.model.times import EPOCH, now
from slowwave.session import Session
from slowwave.skills import records
from slowwave.skills.assignment import find_revision
from slowwave.skills.export import skill_text
from slowwave.skills.progress import Progress, progress_of
from slowwave.skills.replay import Replayed, replay_all
from slowwave.skills.revisions import newest_revisions


class Skills(Report):
    skills: list[Progress]
    text: str | None = None

    def __str__(self) -> str:
        if not self.skills:
            return "No skills yet. A cycle proposes them from tool-using conversations; or ingest a skill event."
        return "\n\n".join([*map(str, self.skills), *([self.text.rstrip()] if self.text else [])])


class Replay(Report):
    verdicts: int
    reproduced: int
    unavailable: int
    differing: int
    details: list[Replayed]

    @property
    def exit_code(self) -> int:
        return 1 if self.differing else 0

    def __str__(self) -> str:
        def listed(state: str) -> list[str]:
            found = [each for each in self.details if each.state == state]
            return [f"{each.id}: {each.result}, for {each.skill or 'a forgotten skill'}" for each in found]

        lines = [f"Reproduced {self.reproduced:,} of {counted(self.verdicts, 'verdict')}."]
        lines += section("Different when worked out again", listed("differs"), most=20)
        return "\n".join(lines + section("Unavailable, because an input was forgotten", listed("unavailable"), most=20))


def skills(session: Session, name: str | None = None) -> Skills:
    """Each skill's standing, effect and interval, and what it waits for. With a name or a revision, its text too."""
    with session.read() as snapshot:
        if name is None:
            return Skills(skills=[progress_of(snapshot, revision) for revision in newest_revisions(snapshot)])
        progress = progress_of(snapshot, revision := find_revision(snapshot, name))
        return Skills(skills=[progress], text=skill_text(snapshot, revision, progress))


def retrial(session: Session, name: str) -> Done:
    """Asks for a new trial, with a new baseline and half the last one's error rate. An open trial is withdrawn."""
    return _request(session, name, "retrial", "proposed", "gets a new trial in the first cycle that has the controls")


def retire(session: Session, name: str) -> Done:
    """Asks for a skill to be revoked. That takes no evidence."""
    return _request(session, name, "retire", "revoked", "is no longer assigned, and the next cycle revokes it")


def _request(session: Session, name: str, action: str, pointless_when: str, effect: str) -> Done:
    with session.read(permission="maintain") as snapshot:
        digest = Revision.of(find_revision(snapshot, name)).digest
        if records.status_of(snapshot, digest) == pointless_when and not records.open_request(snapshot, digest):
            cause = "has had no trial yet" if action == "retrial" else "is already revoked"
            raise BadInputError(f'"{name}" {cause}. See what it waits for with: slowwave skills')
    id = make_id("request", digest, action, now())
    session.record(
        "maintain", Item(id=id, kind="skill_request", occurred_at=EPOCH, key=digest, body={"action": action})
    )
    return Done(id=id, note=f'"{name}" {effect}.')


def replay(session: Session) -> Replay:
    """Works out every verdict again from its retained inputs."""
    with session.read() as snapshot:
        details = list(replay_all(snapshot))
    states = Counter(each.state for each in details)
    return Replay(
        verdicts=len(details),
        reproduced=states["reproduced"],
        unavailable=states["unavailable"],
        differing=states["differs"],
        details=details,
    )
