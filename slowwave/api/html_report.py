"""`report`."""

import os
from pathlib import Path

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.report import Report, section
from slowwave.session import Session
from slowwave.warehouse.files import write_text


class Reported(Report):
    path: str
    bytes: int
    left_out: list[str]

    def __str__(self) -> str:
        lines = [
            f"Wrote {self.path} ({self.bytes / 1000:,.0f} KB). It opens in any browser, with no network.",
            "It quotes the memory, and `forget` does not reach it.",
        ]
        return "\n".join(lines + section("Left out (slowwave ui shows everything)", self.left_out))


def report(session: Session, path: str | os.PathLike[str], *, overwrite: bool = False) -> Reported:
    """Writes the dashboard as one self-contained HTML file. Only an earlier report is replaced without `overwrite`."""
    from slowwave.dashboard.report import OPENING, whole_report

    session.require("read")
    if mistyped := session.other_spaces():
        raise NotFoundError(mistyped)
    target = Path(path).expanduser().resolve()
    if target.is_relative_to((session.space.home / "spaces").resolve()):
        raise BadInputError(f"{target} lies among the files of a space. Write the report somewhere else.")
    if target.exists() and not target.is_file():
        raise BadInputError(f"{target} is not a file. Name one, such as report.html.")
    if target.exists() and not overwrite:
        with target.open("rb") as file:
            start = file.read(len(OPENING))
        if start not in (b"", OPENING.encode()):
            raise BadInputError(f"{target} exists, and is not a report. Choose another name, or add --overwrite.")
    whole = whole_report(session)
    write_text(target, whole.html)
    return Reported(path=str(target), bytes=target.stat().st_size, left_out=whole.left_out)
