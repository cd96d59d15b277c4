"""Asks a teacher whether the sources of each line of a summary support it."""

from collections.abc import Mapping

from slowwave.teachers import Teacher
from slowwave.teachers.support import Case, objections
from slowwave.text.citations import cited, prose
from slowwave.warehouse.snapshot import Snapshot


def unsupported(snapshot: Snapshot, teacher: Teacher, lines: Mapping[int, str]) -> dict[int, str]:
    """The faults, by line number. A decision on a lesson states nothing, so it is not asked about."""
    cases = {}
    for number, line in lines.items():
        if sources := [item for item in snapshot.fetch(cited(line)).values() if item.kind != "lesson"]:
            cases[number] = Case(prose(line).lstrip("-*+ "), sources)
    found = zip(cases, objections(teacher, list(cases.values()), snapshot.policy.zone), strict=True)
    return {number: f"is not supported by its sources: {why}" for number, why in found if why}
