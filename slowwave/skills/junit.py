"""Counts the tests in JUnit XML reports."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from slowwave.model.errors import BadInputError


def report_files(path: Path) -> list[Path]:
    """A build leaves other XML beside its reports, such as Maven's summary and coverage."""
    if path.is_dir():
        return [file for file in sorted(path.rglob("*.xml")) if file.is_file() and not _is_something_else(file)]
    return [path] if path.exists() else []


def _is_something_else(file: Path) -> bool:
    """One that is too broken to tell may be the report of a crashed run, so it is kept and fails the count."""
    tags: list[str] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, _: tags.append(tag.rpartition(":")[2])
    parser.EntityDeclHandler = _refuse_entities
    with suppress(expat.ExpatError, ValueError, LookupError, OSError), file.open("rb") as content:
        while not tags and (block := content.read(4096)):
            parser.Parse(block)
    return bool(tags) and tags[0] not in ("testsuites", "testsuite")


def count_tests(files: Iterable[Path]) -> dict[str, int]:
    """How many passed, failed and were skipped."""
    counts = Counter(passed=0, failed=0, skipped=0)
    for file in files:
        report = _Report()
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = report.start, report.end
        parser.EntityDeclHandler = _refuse_entities
        try:
            with file.open("rb") as content:
                parser.ParseFile(content)
        except (expat.ExpatError, ValueError, LookupError, OSError) as error:
            raise BadInputError(f"{file} cannot be read as JUnit XML: {error}.") from None
        counts.update(report.totals())
    return dict(counts)


class _Report:
    def __init__(self) -> None:
        self._cases: Counter[str] = Counter()
        self._stated: list[Counter[str]] = []
        self._case: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("testsuites", "testsuite"):
            self._stated.append(Counter({k: int(v) for k, v in attributes.items() if v.strip().isdecimal()}))
        elif not self._stated:
            raise ValueError(f"it starts with <{tag}>, not <testsuite>")
        elif tag == "testcase":
            self._case = "skipped" if attributes.get("status") in ("notrun", "disabled") else "passed"
        elif tag in ("failure", "error") and self._case is None:
            self._cases["failed"] += 1  # of the suite itself, such as in its set-up
        elif tag in ("failure", "error"):
            self._case = "failed"
        elif tag == "skipped" and self._case == "passed":
            self._case = "skipped"

    def end(self, tag: str) -> None:
        if tag.rpartition(":")[2] == "testcase" and self._case:
            self._cases[self._case] += 1
            self._case = None

    def totals(self) -> Counter[str]:
        """Some tools state totals and list no cases, or list only some of those that failed."""
        failed = max(suite["failures"] + suite["errors"] for suite in self._stated)
        passed = max(s["tests"] - s["failures"] - s["errors"] - s["skipped"] - s["disabled"] for s in self._stated)
        skipped = max(suite["skipped"] for suite in self._stated)
        return (self._cases or Counter(passed=passed, skipped=skipped)) | Counter(failed=failed)


def _refuse_entities(*_: object) -> None:
    raise ValueError("it declares entities")
