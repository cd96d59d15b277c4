"""Writes a space's Markdown into folders, having first taken in what was edited there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from slowwave.distill.lessons import EDIT
from slowwave.distill.summaries import latest_summaries
from slowwave.export.blocks import END, Page, block, read_page
from slowwave.export.edits import edits_in, record_of
from slowwave.export.index import Part, index_page, parts_of
from slowwave.export.ledger import OWN_FOLDER, Written, read_ledger, write_ledger
from slowwave.export.pages import page_name, summary_page
from slowwave.model.access import CYCLE, Caller
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, fingerprint
from slowwave.model.report import Report, counted, section
from slowwave.model.settings import Settings
from slowwave.skills.export import skill_files
from slowwave.warehouse import inbox
from slowwave.warehouse.locks import held
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

INDEX = "MEMORY.md"


class Exported(Report):
    folders: list[str] = []
    files: list[str] = []  # all that are now up to date
    written: list[str] = []  # those of them that had to change
    removed: list[str] = []
    skipped: dict[str, str] = {}  # why each was left alone
    corrections: list[str] = []  # the ids of the events that edits became

    @property
    def exit_code(self) -> int:
        return 3 if self.skipped else 0

    def __str__(self) -> str:
        figures = f"{counted(len(self.files), 'file')}, {len(self.written):,} of them new or changed"
        lines = [f"Exported to {', '.join(self.folders)}: {figures}."]
        if self.corrections:
            lines.append(f"Took in {counted(len(self.corrections), 'edit')} as corrections.")
        lines += section("Removed", self.removed, most=10)
        return "\n".join(lines + section("Left alone", [f"{path}: {why}" for path, why in self.skipped.items()]))


def refresh_exports(snapshot: Snapshot, settings: Settings) -> list[Path]:
    """Rewrites the space's Markdown and every folder that was exported to. Returns the files."""
    known = [Path(name) for name in read_ledger(snapshot.space).folders if name != OWN_FOLDER]
    folders = [*known, *cycle_folders(snapshot.space, settings)]
    present = [folder for folder in folders if folder.is_dir()]
    return [Path(name) for name in export_to(snapshot, present, thorough=True).files]


def cycle_folders(space: Space, settings: Settings) -> list[Path]:
    """The space's own folder, and those that the settings name for it."""
    named = (name for name in settings.export.folders if "{space}" in name or space.name == "default")
    return [space.folder, *(space.home / Path(name.replace("{space}", space.name)).expanduser() for name in named)]


def export_to(snapshot: Snapshot, folders: Sequence[Path], caller: Caller = CYCLE, thorough: bool = False) -> Exported:
    """Unless `thorough`, a page is not read again while its summary and its file are as they were."""
    space, report = snapshot.space, Exported()
    space.create()
    with held(space.folder / "export.lock"):
        ledger = read_ledger(space)
        places = {}
        for folder in dict.fromkeys(folder.resolve() for folder in folders):
            key = OWN_FOLDER if folder == space.folder.resolve() else str(folder)
            places[folder] = ledger.folders.setdefault(key, {})
            report.folders.append(str(folder))
        before = ledger.model_dump()
        for folder, files in places.items():
            for name, written in files.items():
                if not name.startswith("skills/") and not written.stamp.endswith(_stat(folder / name)):
                    _guarded(
                        report, folder / name, partial(_take_edits, snapshot, folder / name, written, caller, report)
                    )
        try:
            with Snapshot(space, snapshot.clock) as present:  # with the edits, and all else in the inbox
                writer = _Writer(present, report, thorough or bool(report.corrections))
                for folder, files in places.items():
                    writer.fill(folder, files)
        finally:
            if ledger.model_dump() != before:
                write_ledger(space, ledger)
    return report


def _stat(path: Path) -> str:
    try:
        return f":{path.stat().st_size}:{path.stat().st_mtime_ns}"
    except OSError:
        return ":gone"


def _guarded(report: Exported, path: Path, work: Callable[[], None]) -> None:
    """One file that cannot be written never holds up the others."""
    try:
        if str(path) not in report.skipped:
            work()
    except (OSError, BadInputError) as error:
        report.skipped[str(path)] = getattr(error, "strerror", None) or str(error)


def _take_edits(snapshot: Snapshot, path: Path, written: Written, caller: Caller, report: Exported) -> None:
    page = read_page(path, snapshot.space.name)
    if page.edited and (events := edits_in(Snapshot(snapshot.space, snapshot.clock), page, written)):
        if not caller.can("maintain"):
            raise BadInputError("it was edited, and taking in edits needs the maintain permission")
        report.corrections += [event.id for event in inbox.append(snapshot.space, events, caller).added]
    written.seen = fingerprint(page.body)


@dataclass
class _Writer:
    snapshot: Snapshot
    report: Exported
    thorough: bool
    _pages: dict[str, str] = field(default_factory=dict)

    @cached_property
    def summaries(self) -> dict[str, Item]:
        return {period: summary for period, summary in latest_summaries(self.snapshot).items() if summary.text}

    @cached_property
    def parts(self) -> list[Part]:
        edits = self.snapshot.of_kind("message", "note", key=EDIT)
        waiting = [edit for edit in edits if not self.snapshot.processed("lessons", edit)]
        return parts_of(self.snapshot, self.summaries, waiting)

    @cached_property
    def skills(self) -> dict[str, str]:
        return skill_files(self.snapshot)

    def fill(self, folder: Path, files: dict[str, Written]) -> None:
        wanted = dict(self._wanted())
        for name, (source, text_for) in wanted.items():
            path = folder / name
            if not self.thorough and source and name in files and files[name].stamp == source + _stat(path):
                self.report.files.append(str(path))
            else:
                _guarded(self.report, path, partial(self._write, folder, name, files, source, text_for))
        for name in sorted(files.keys() - wanted.keys()):
            _guarded(self.report, folder / name, partial(self._remove, folder, name, files))

    def _wanted(self) -> Iterator[tuple[str, tuple[str, Callable[[Page], str]]]]:
        """For each file, what it is made from, and how to make its block."""
        periods = list(self.summaries)
        yield INDEX, ("", lambda page: index_page(self.parts, periods, page.before + page.after))
        for period, summary in self.summaries.items():
            source = f"{summary.id}:{summary.digest[:6]}:{0 if 'W' in period else len(periods)}"
            yield page_name(period), (source, partial(self._summary, summary))
        for name, text in self.skills.items():
            yield name, (fingerprint(text)[:10], partial(_between_markers, text))

    def _summary(self, summary: Item, _: Page) -> str:
        if summary.id not in self._pages:
            self._pages[summary.id] = summary_page(self.snapshot, summary, set(self.summaries))
        return self._pages[summary.id]

    def _write(
        self, folder: Path, name: str, files: dict[str, Written], source: str, text_for: Callable[[Page], str]
    ) -> None:
        space, path = self.snapshot.space.name, folder / name
        page = read_page(path, space)
        if page.raw is not None and page.body is None and name != INDEX:
            raise BadInputError("slowwave did not make it; move it away to have it written")
        if page.edited and name in self.skills:
            raise BadInputError(
                "it was edited, and a changed skill is a new revision; ingest that, then delete the file"
            )
        if page.edited and page.sum and (name not in files or files[name].seen != fingerprint(page.body)):
            raise BadInputError("its block has edits that could not be taken in; move them outside it, and delete it")
        body = text_for(page)
        front = self.skills[name].partition("<!-- slowwave:begin")[0] if name in self.skills else None
        content = page.with_block(block(space, body), front)
        if content != page.raw:
            page.write(content)
            self.report.written.append(str(path))
        made = files[name].made if name in files else page.raw is None or name != INDEX
        files[name] = record_of(body).model_copy(update={"made": made, "stamp": source + _stat(path)})
        self.report.files.append(str(path))

    def _remove(self, folder: Path, name: str, files: dict[str, Written]) -> None:
        """Only the block goes, unless slowwave made the file and nothing else is in it."""
        page = read_page(folder / name, self.snapshot.space.name)
        if page.body is not None:
            is_skill = name.startswith("skills/")
            if files[name].made and not (page.after if is_skill else page.before + page.after).strip():
                page.path.unlink()
                if is_skill and not any(page.path.parent.iterdir()):
                    page.path.parent.rmdir()
            else:
                page.write(page.with_block("", "" if is_skill else None))
            self.report.removed.append(str(page.path))
        del files[name]


def _between_markers(skill: str, _: Page) -> str:
    return skill.partition("<!-- slowwave:begin")[2].partition("\n")[2].rpartition(END)[0]
