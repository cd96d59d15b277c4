"""`checks`, `try_check` and `export_checks`."""

import os
from pathlib import Path

from slowwave.model.errors import NotFoundError
from slowwave.model.report import Record, Report, counted, section, table
from slowwave.session import Session

_TOTALS = (
    "SELECT check_name, sum(checked)::BIGINT AS checked, sum(failed)::BIGINT AS failed FROM gate_results GROUP BY 1"
)


class ListedCheck(Record):
    name: str
    table: str
    severity: str
    reason: str
    own: bool  # the user's, not slowwave's
    checked: int  # rows, in all of the space's commits
    failed: int


class Checks(Report):
    checks: list[ListedCheck]

    def __str__(self) -> str:
        rows = [(c.name, "yours" if c.own else "", c.table, c.severity, c.checked, c.failed) for c in self.checks]
        return table(["check", "", "table", "severity", "rows checked", "failed"], rows)


class TriedCheck(Report):
    name: str
    checked: int
    failed: dict[str, str]  # the reason, by the row's id

    @property
    def exit_code(self) -> int:
        return int(bool(self.failed))

    def __str__(self) -> str:
        head = f"{self.name} fails {len(self.failed):,} of {counted(self.checked, 'stored row')}. Nothing was changed."
        return "\n".join([head, *section("Failing", [f"{id}: {why}" for id, why in self.failed.items()], most=20)])


class ExportedChecks(Report):
    files: list[str]

    def __str__(self) -> str:
        return "\n".join(section("Wrote", self.files)).strip()


def checks(session: Session) -> Checks:
    """The checks at this space's gate, with how many rows each has seen and refused."""
    from slowwave.expectations.check import all_checks
    from slowwave.expectations.own_checks import checks_of

    with session.read() as snapshot:
        totals = {row.pop("check_name"): row for row in snapshot.sql(_TOTALS)}
    return Checks(
        checks=[
            ListedCheck(
                name=check.name,
                table=check.table,
                severity=check.severity,
                reason=check.reason,
                own=check not in all_checks(),
                **totals.get(check.name, {"checked": 0, "failed": 0}),
            )
            for check in checks_of(session.space)
        ]
    )


def try_check(session: Session, name: str) -> TriedCheck:
    """Which stored rows the check would have refused. Nothing is changed."""
    from slowwave.expectations.own_checks import checks_of
    from slowwave.expectations.suites import try_on_stored

    with session.read() as snapshot:
        if not (check := next((check for check in checks_of(session.space) if check.name == name), None)):
            raise NotFoundError(f'There is no check "{name}". List them with: slowwave checks')
        checked, failed = try_on_stored(snapshot, check)
    return TriedCheck(name=name, checked=checked, failed=failed)


def export_checks(session: Session, folder: str | os.PathLike[str]) -> ExportedChecks:
    """Writes the checks as Great Expectations suites, and as its Data Docs."""
    from slowwave.expectations.own_checks import checks_of
    from slowwave.expectations.suites import export

    session.require_owner("Exporting the checks")
    written = export(checks_of(session.space), Path(folder).expanduser().absolute())
    return ExportedChecks(files=list(map(str, written)))
