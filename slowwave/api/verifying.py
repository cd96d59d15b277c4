"""`verify`."""

from slowwave.model.report import Report, section
from slowwave.session import Session


class Verified(Report):
    ok: bool
    problems: list[str]

    @property
    def exit_code(self) -> int:
        return 0 if self.ok else 1

    def __str__(self) -> str:
        return (
            "Files, digests and references are intact." if self.ok else "\n".join(section("Damaged", self.problems)[1:])
        )


def verify(session: Session) -> Verified:
    """Checks every file against its digest, and every reference."""
    from slowwave.recall.index import index_fault
    from slowwave.warehouse.integrity import find_damage

    session.require("read")
    problems = find_damage(session.space)
    if not problems and (fault := index_fault(session.read())):
        problems.append(fault)
    return Verified(ok=not problems, problems=problems)
