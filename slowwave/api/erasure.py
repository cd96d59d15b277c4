"""`forget`."""

from collections import Counter
from contextlib import nullcontext
from typing import TYPE_CHECKING, Literal

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.item import SYSTEM
from slowwave.model.kinds.upkeep import Erasure
from slowwave.model.report import Record, Report, counted, one_line, section
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

if TYPE_CHECKING:
    from slowwave.forgetting.plan import Plan


class Doomed(Record):
    id: str
    kind: str
    text: str  # its first words in a plan, and empty once it is erased


class Copy(Record):
    what: str  # source, backup, space, export, file, teacher or webhook
    where: str


class Forgotten(Report):
    status: Literal["planned", "blocked", "partial", "completed"]
    evidence: list[Doomed]
    derived: dict[str, int]  # by kind, with the records about the evidence
    quarantined: int
    held: list[str]
    kept: list[str]  # other evidence that holds the same words, or on which a named derived item rests
    outside: list[Copy]
    remaining: list[str]

    @property
    def exit_code(self) -> int:
        return int(self.status in ("blocked", "partial"))

    def __str__(self) -> str:
        total = counted(len(self.evidence) + sum(self.derived.values()), "item")
        head = {
            "planned": f"This would erase {total} for good. Nothing has changed yet: add --yes to go ahead.",
            "blocked": "Nothing was erased, because of a hold. End it with: slowwave release ID",
            "partial": "The erasure is not complete. Mend what is listed below, then run: slowwave forget --yes",
            "completed": f"Erased {total}, and checked"
            if self.evidence or self.derived
            else "No erasure is left to do",
        }[self.status] + (
            ": no copy remains in the space, though ids and paths do." if self.status == "completed" else ""
        )
        made = [f"{number:,} {kind.replace('_', ' ')}" for kind, number in self.derived.items()]
        if self.quarantined:
            made.append(f"{self.quarantined:,} in quarantine")
        lines = section("Held", self.held, most=20) + section("Remaining", self.remaining)
        lines += section(
            "Evidence", [f"{each.kind} {each.id}  {each.text}".rstrip() for each in self.evidence], most=20
        )
        lines += section("Made from it (rebuilt where other evidence remains)", [", ".join(made)] if made else [])
        lines += section("Not named, so kept, although it may say the same", self.kept, most=10)
        copies = [f"{copy.what}: {copy.where}" for copy in self.outside]
        lines += section("Copies that this does not erase", copies, most=20)
        if any(copy.what in ("space", "backup") for copy in self.outside):
            lines += ["", "For a space or a backup, run the same command with --space NAME or --home FOLDER."]
        return "\n".join([head, *lines])


def forget(
    session: Session,
    *ids: str,
    conversation: str | None = None,
    subject: str | None = None,
    source: str | None = None,
    tombstoned: bool = False,
    yes: bool = False,
) -> Forgotten:
    """Plans the erasure of the items and all that was made from them. With `yes` it erases them, for good.

    Everything that any selector names is erased. With `yes` alone, it finishes an interrupted erasure.
    """
    from slowwave.forgetting import selection as select
    from slowwave.forgetting.erasures import unfinished_erasures
    from slowwave.forgetting.plan import plan_erasure
    from slowwave.tasks.erasure import erase, exported_files, resume, rewrite_exports
    from slowwave.warehouse.locks import cycle_lock

    caller, space = session.require("purge" if yes else "read"), session.space
    if session.as_of:
        raise BadInputError("An erasure is planned on the present, not as of a past cycle.")
    selects = any(each is not None for each in (conversation, subject, source)) or tombstoned
    if "" in (conversation, subject, source) or not (ids or selects or yes):
        raise BadInputError("Name what to forget: ids, a conversation, a subject or a source.")
    with cycle_lock(space, lambda: session.progress("Waiting for a cycle on this space")) if yes else nullcontext():
        interrupted = unfinished_erasures(Snapshot(space))
        remaining = resume(space, caller, session.progress) if yes else []
        if yes and (ids or selects) and exported_files(space):
            rewrite_exports(space)  # takes in edits made there, which would otherwise arrive after the plan
        with select.everything(space) as snapshot:
            # An interrupted run of this very command may have freed the id of a derived item.
            just_erased = {row["was"] for order in interrupted if yes for row in Erasure.of(order).rows}
            named = select.by_id(snapshot, [id for id in ids if id not in just_erased])
            pattern = select.subject_pattern(snapshot, subject) if subject else None
            named += select.by_subject(snapshot, pattern) if pattern else []
            named += select.by_conversation(snapshot, conversation) if conversation else []
            named += select.by_source(snapshot, source) if source else []
            named += select.all_tombstoned(snapshot) if tombstoned else []
            plan = plan_erasure(snapshot, named, pattern)
            if selects and not (plan.items or plan.refusals or interrupted):
                raise NotFoundError(f'Nothing in space "{space.name}" matches, so nothing was erased.')
            report = _report(session, snapshot, plan, with_text=not yes)
            if yes and not plan.held:
                remaining += erase(snapshot, plan, caller, session.progress) if plan.items or plan.refusals else []
                report.status = "partial" if remaining else "completed"
                report.outside += [*_in_exports(space, plan.probes), *_in_home(space, plan.probes)]
    report.remaining = remaining
    return report


def _in_exports(space: Space, probes: list[str]) -> list[Copy]:
    """Around slowwave's own block, an exported file may hold the user's words; and a folder may be out of reach."""
    from slowwave.tasks.erasure import exported_files
    from slowwave.warehouse.traces import holds_any

    files = [path for path in exported_files(space) if not path.is_relative_to(space.folder.resolve())]
    found = [str(path) for path in files if probes and holds_any(path, probes)]
    found += sorted({f"{path.parent}, which is gone or out of reach" for path in files if not path.parent.exists()})
    return [Copy(what="export", where=where) for where in found]


def _in_home(space: Space, probes: list[str]) -> list[Copy]:
    """What slowwave writes beside the spaces: logs, Prefect's history, and a copy that a restore did not finish."""
    from slowwave.warehouse.traces import files_holding

    beside = (place for pattern in ("*.log", "prefect/*.*", ".copying-*") for place in space.home.glob(pattern))
    return [Copy(what="file", where=str(path)) for place in sorted(beside) for path in files_holding(place, probes)]


def _report(session: Session, snapshot: Snapshot, plan: "Plan", with_text: bool) -> Forgotten:
    evidence = {id: item for id, item in plan.items.items() if not item.derived and item.origin != SYSTEM}
    sources = sorted({item.source for item in evidence.values() if item.source and not item.source.startswith("<")})
    outside = [Copy(what="source", where=source) for source in sources]
    if plan.items:
        settings = session.settings
        outside += [Copy(**copy.body) for copy in snapshot.of_kind("copy")]
        outside += [Copy(what="space", where=mark.key or "") for mark in snapshot.of_kind("replay_of")]
        outside += [Copy(what="teacher", where=f"{name}, if it was asked about this") for name in settings.teachers]
        if settings.webhook.url and settings.webhook.include_text:
            outside.append(Copy(what="webhook", where="its receiver"))
    return Forgotten(
        status="blocked" if plan.held else "planned",
        evidence=[
            Doomed(id=id, kind=item.kind, text=one_line(item.text, 70) if with_text else "")
            for id, item in evidence.items()
        ],
        derived=dict(Counter(item.kind for id, item in plan.items.items() if id not in evidence).most_common()),
        quarantined=len(plan.refusals),
        held=plan.held,
        kept=plan.kept,
        outside=outside,
        remaining=[],
    )
