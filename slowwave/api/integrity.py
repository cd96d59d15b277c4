"""`verify`."""

from slowwave.model.errors import NotFoundError
from slowwave.model.report import Report, section
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot


class Verified(Report):
    ok: bool
    problems: list[str]
    repaired: list[str]

    @property
    def exit_code(self) -> int:
        return 0 if self.ok else 1

    def __str__(self) -> str:
        lines = section("Repaired", self.repaired) + section("Damaged", self.problems)
        if self.ok:
            lines += ["", "Files, digests and references are intact."]
        elif not self.repaired and not any("--repair" in problem for problem in self.problems):
            lines += ["", "Mend it with: slowwave verify --repair"]
        return "\n".join(lines).strip()


def verify(session: Session, *, repair: bool = False) -> Verified:
    """Checks every file against its digest, and every reference. `repair` first mends what has a second copy."""
    from slowwave.recall.index import index_fault, rebuild_index
    from slowwave.warehouse.integrity import find_damage
    from slowwave.warehouse.locks import cycle_lock
    from slowwave.warehouse.repair import repair as mend

    session.require("maintain" if repair else "read")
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
    return Verified(ok=not problems, problems=problems, repaired=repaired)
