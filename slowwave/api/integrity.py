"""`verify`."""

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.report import Record, Report, counted, section
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot


class Exposed(Record):
    """An event that holds a credential. The text is left out, since reports reach logs."""

    id: str
    kind: str
    source: str | None
    position: int | None

    def __str__(self) -> str:
        return f"{self.kind} {self.id}  {self.source or ''}{f', line {self.position}' if self.position else ''}"


class Verified(Report):
    ok: bool
    problems: list[str]
    repaired: list[str]
    secrets: list[Exposed] | None = None  # None unless they were looked for

    @property
    def exit_code(self) -> int:
        return 0 if self.ok else 1

    def __str__(self) -> str:
        lines = section("Repaired", self.repaired) + section("Damaged", self.problems)
        if not self.problems:
            lines += ["", "Files, digests and references are intact."]
        elif not self.repaired and not any("Run: " in problem for problem in self.problems):
            lines += ["", "Mend it with: slowwave verify --repair"]
        if self.secrets:
            lines += section("Events that hold a credential", list(map(str, self.secrets)), most=20)
            lines += ["", "Erase them whole, and what was made from them, with: slowwave verify --secrets --erase"]
        elif self.secrets is not None:
            lines.append("No stored event holds a credential that slowwave can recognise.")
        return "\n".join(lines).strip()


def verify(session: Session, *, repair: bool = False, secrets: bool = False, erase: bool = False) -> Verified:
    """Checks every file against its digest, and every reference. `repair` first mends what has a second copy.

    `secrets` also lists the events in which an earlier release left a credential, and `erase` forgets those for good.
    """
    from slowwave.recall.index import index_fault, rebuild_index
    from slowwave.warehouse.clock import clock_fault
    from slowwave.warehouse.integrity import find_damage
    from slowwave.warehouse.locks import cycle_lock
    from slowwave.warehouse.repair import repair as mend

    session.require("maintain" if repair else "read")
    if erase and not secrets:
        raise BadInputError("--erase goes with --secrets. To erase anything else, use: slowwave forget")
    if not session.space.folder.exists():
        raise NotFoundError(f'There is no space "{session.space.name}" in {session.space.home} to verify.')
    repaired = []
    if repair and session.space.exists():
        with cycle_lock(session.space):
            repaired = mend(session.space)
            with Snapshot(session.space, with_inbox=False) as snapshot:
                if index_fault(snapshot):
                    rebuild_index(snapshot)
                    repaired.append("rebuilt the search index")
    problems = find_damage(session.space)
    if not problems and (fault := index_fault(Snapshot(session.space))):
        problems.append(fault)
    found = _exposed(session) if secrets and not problems else None
    if not problems and (fault := clock_fault(Snapshot(session.space))):
        problems.append(fault)
    if found and erase:
        from slowwave.api.erasure import forget

        if (erased := forget(session, *(each.id for each in found), yes=True)).status != "completed":
            raise BadInputError(str(erased))
        repaired.append(f"erased {counted(len(found), 'event')} with a credential. Change those credentials too")
        found = _exposed(session)
    return Verified(ok=not problems and not found, problems=problems, repaired=repaired, secrets=found)


def _exposed(session: Session) -> list[Exposed]:
    from slowwave.warehouse.integrity import events_with_secrets

    with Snapshot(session.space) as snapshot:
        return [
            Exposed(id=e.id, kind=e.kind, source=e.source, position=e.position) for e in events_with_secrets(snapshot)
        ]
