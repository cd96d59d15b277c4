"""The account of one intake: everything is added, known, skipped or rejected."""

from collections import Counter

from slowwave.model.report import Report, counted, section
from slowwave.readers import limits
from slowwave.readers.reading import Rejected


class IngestReport(Report):
    added: int = 0
    duplicate: int = 0
    forgotten: int = 0  # read again, and kept out
    superseded: int = 0  # by an edit to a note
    admitted: dict[str, int] = {}  # what was added, by kind
    origins: dict[str, int] = {}  # and by whose words it is
    skipped: dict[str, int] = {}  # by reason
    rejections: int = 0
    rejected: list[Rejected] = []  # the first thousand
    warnings: list[str] = []
    barren: list[str] = []  # files in folders and archives that yielded nothing; the first thousand
    formats: dict[str, int] = {}  # files read, by format
    unchanged: int = 0  # files that needed no reading
    spaces: list[str] = []  # written to

    @property
    def exit_code(self) -> int:
        return 3 if self.rejections else 0

    def absorb(self, other: "IngestReport") -> "IngestReport":
        for name, theirs in other:
            ours = getattr(self, name)
            if isinstance(ours, dict):
                setattr(self, name, dict(Counter(ours) + Counter(theirs)))
            else:
                setattr(self, name, ours + theirs)
        self.warnings, self.spaces = list(dict.fromkeys(self.warnings)), list(dict.fromkeys(self.spaces))
        del self.rejected[limits.LISTED_REJECTIONS :]
        return self

    def figures(self) -> dict[str, int]:
        """Counts alone. Rejections and warnings name paths and can quote a value, so they stay out of logs."""
        counts = {name: value for name, value in self if isinstance(value, int)}
        return counts | {"skipped": sum(self.skipped.values()), "warnings": len(self.warnings)}

    def __str__(self) -> str:
        lines = [
            f"Added {counted(self.added, 'event')}; {self.duplicate:,} already known; {self.rejections:,} rejected."
        ]
        details = {
            "Files": _listed({**self.formats, "unchanged": self.unchanged}),
            "Kinds": _listed(self.admitted),
            "Origins": _listed(self.origins),
            "Edits": self.superseded and f"{counted(self.superseded, 'passage')} superseded",
            "Kept out": self.forgotten and f"{self.forgotten:,} forgotten",
            "Spaces": len(self.spaces) > 1 and ", ".join(self.spaces[:8]) + (", …" if len(self.spaces) > 8 else ""),
        }
        lines += [f"  {name:<9}{text}" for name, text in details.items() if text]
        lines += section("Skipped", [f"{n:>6,}  {why}" for why, n in Counter(self.skipped).most_common()], most=12)
        lines += section("Yielded nothing", self.barren, most=5)
        lines += section("Warnings", self.warnings, most=10)
        lines += section("Rejected", list(map(str, self.rejected[:20])))
        if self.rejections > 20:
            lines.append(f"  … and {self.rejections - 20:,} more")
        return "\n".join(lines)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in Counter(counts).most_common() if number)
