"""`show` and `status`."""

from datetime import datetime
from typing import Any

from pydantic import Field

from slowwave.knowledge.archive import held, latest_marks, tier_of
from slowwave.knowledge.validity import item_states, validities
from slowwave.model.item import Item, to_json
from slowwave.model.report import Basis, Dated, Record, Report, counted, listed, section
from slowwave.model.times import When
from slowwave.operations.alarms import stalled
from slowwave.review.health import Health, health
from slowwave.session import Session, with_home_policy
from slowwave.tasks.history import CycleRecord, last_cycle
from slowwave.upkeep.strength import scores
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.hook_log import Entry, all_entries
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot

# Where to look when a figure of health is not zero.
_NEXT = {
    "backlog": "sleep",
    "conflicts": "review",
    "overdue": "commitments --overdue",
    "fired_watches": "watch list",
    "waiting_tasks": "tasks list",
    "skills_due": "sleep",
    "quarantined": "sql 'from quarantine'",
    "failed_cycles": "sql 'select id, error from cycles'",
    "parked_tasks": "tasks list --status parked",
    "failed_deliveries": "sql 'from outbox'",
    "unfinished_erasures": "forget --yes",
}


class Credit(Record):
    """How one graded attempt moved an item's utility."""

    decision: str
    attempt: str
    outcomes: list[str]
    status: str
    reward: float


class Shown(Dated, Report):
    id: str
    kind: str
    text: str
    occurred_at: datetime
    actor: str | None
    conversation: str | None
    context: list[str]
    fields: dict[str, Any]
    source: str | None
    position: int | None
    principal: str
    sources: list[str]
    standing: str
    validity: str
    strength: float
    resists_fading: str | None
    salience: float
    salient_for: list[str]
    uses: int
    utility: float
    credits: list[Credit]
    tier: str  # active, archived, tombstoned or purged
    archived: bool
    held: bool
    received: bool
    consolidated: bool
    recallable: bool

    def __str__(self) -> str:
        if self.tier == "purged":
            return f"{self.id} was forgotten. Only a marker with no content remains."
        reached = [name for name in ("received", "consolidated", "recallable", "held") if getattr(self, name)]
        outcomes = ", ".join(f"{credit.status} of {credit.attempt}" for credit in self.credits[-5:])
        facts = {
            "when": self.minute(self.occurred_at),
            "actor": self.actor,
            "in": self.conversation,
            "context": ", ".join(self.context),
            "from": self.source and self.source + (f", line {self.position}" if self.position else ""),
            "rests on": self.sources != [self.id] and listed(self.sources, 12),
            "state": f"{self.standing}, {self.validity}; {', '.join(reached)}",
            "storage": self.archived and f"{self.tier}; bring it back with: slowwave unarchive {self.id}",
            "strength": f"{self.strength:.2f}"
            + (f", not fading: {self.resists_fading}" if self.resists_fading else ""),
            "salience": f"{self.salience:.2f}" + (f" ({', '.join(self.salient_for)})" if self.salient_for else ""),
            "utility": self.uses
            and f"{self.utility:.2f}, used in {counted(self.uses, 'decision')}: {outcomes or 'none graded'}",
            "fields": self.fields and to_json(self.fields),
        }
        lines = [f"  {name:9} {value}" for name, value in facts.items() if value]
        return "\n".join([f"{self.kind} {self.id}", *lines, "", self.text]).rstrip()


class HookUse(Record):
    additions: int
    tokens: int  # estimated
    fixes_offered: int
    fixes_retried: int  # the command that had failed was run again
    fixes_worked: int

    def lines(self) -> list[str]:
        lines = [f"Added about {counted(self.tokens, 'token')}, in {counted(self.additions, 'reply', 'replies')}."]
        if self.fixes_offered:
            offered = f"Offered a fix {counted(self.fixes_offered, 'time')}"
            tried = f"; the next try worked in {self.fixes_worked:,} of {self.fixes_retried:,}"
            lines.append(f"{offered}{tried if self.fixes_retried else ''}.")
        return lines if self.additions else []


class Status(Dated, Report):
    space: str
    folder: str
    evidence: int
    last_cycle: CycleRecord | None
    health: Health
    healthy: bool
    problems: list[str]
    paused: bool
    hooks: HookUse
    basis: Basis
    options: str = Field("", exclude=True)  # for the commands that it prints

    def __str__(self) -> str:
        last = self.last_cycle
        lines = [
            f'Space "{self.space}" holds {counted(self.evidence, "piece", "pieces")} of evidence, in {self.folder}',
            f"Last cycle: {last.id} at {self.minute(last.started_at)}, {last.status}."
            if last
            else f"No cycle has run. Start one with: slowwave sleep PATH{self.options}",
        ]
        if self.paused:
            lines.append(f"It is paused. Release it with: slowwave policy --set enabled.cycles=true{self.options}")
        lines += section("Not healthy", self.problems)
        names = list(Health.model_fields)
        always, figures = names[: names.index("failed_operations") + 1], []
        for name, value in self.health:
            if name != "backlog_age_seconds" and (value or name in always):
                label = str(Health.model_fields[name].description)
                label += f", for {_age(self.health.backlog_age_seconds)}" if name == "backlog" and value else ""
                command = f"slowwave {_NEXT[name]}{self.options}" if value and name in _NEXT else ""
                figures.append(f"{value:7,}  {label:44}  {command}")
        return "\n".join(
            lines + section("Health", [figure.rstrip() for figure in figures]) + section("Hooks", self.hooks.lines())
        )


def _age(seconds: int) -> str:
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    return next((counted(seconds // size, unit) for unit, size in units if seconds >= size), "under a minute")


def show(session: Session, id: str, *, at: When = None) -> Shown:
    """One item, with its scores and how far it has come. That is checked against the tables and the index."""
    from slowwave.recall.index import is_indexed

    with session.read(at) as snapshot:
        item = snapshot.get(id)
        standing, scored = item_states(snapshot, [item])[id], scores(snapshot, [item])[id]
        tier = "purged" if item.kind == ERASED else tier_of(latest_marks(snapshot, [id]).get(id))
        if tier == "tombstoned":
            item.text, item.body = "", {}
        return Shown(
            **{name: getattr(item, name) for name in Shown.model_fields if hasattr(item, name)},
            fields=item.body,
            standing=standing,
            validity=validities(snapshot, [item])[id],
            strength=0 if tier == "purged" else scored.strength,
            resists_fading=scored.resists,
            salience=scored.salience,
            salient_for=list(scored.reasons),
            uses=len(scored.uses),
            utility=scored.utility,
            credits=[Credit(attempt=credit.key, **credit.body) for credit in scored.credits],
            tier=tier,
            archived=tier in ("archived", "tombstoned"),
            held=bool(held(snapshot, [id])),
            received=True,
            consolidated=_committed(snapshot, item) and (item.derived or snapshot.processed(CONSOLIDATED, item)),
            recallable=is_indexed(snapshot, id) and standing != "retracted" and tier == "active",
        )


def _committed(snapshot: Snapshot, item: Item) -> bool:
    table = "derived" if item.derived else "events"
    return bool(snapshot.value(f"SELECT count(commit_no) FROM {table} WHERE seq = ? AND id = ?", item.seq, item.id))


def _hook_use(entries: list[Entry]) -> HookUse:
    tokens = [entry["tokens"] for entry in entries if "tokens" in entry]
    retries = [entry["worked"] for entry in entries if "worked" in entry]
    return HookUse(
        additions=len(tokens),
        tokens=sum(tokens),
        fixes_offered=sum("fix_for" in entry for entry in entries),
        fixes_retried=len(retries),
        fixes_worked=retries.count(True),
    )


def _problems(snapshot: Snapshot, figures: Health) -> list[str]:
    """What has failed or stopped. A backlog, a conflict or a refused row is ordinary work."""
    failed = [
        f"{str(Health.model_fields[name].description).capitalize()}: {number:,}. "
        f"Run: slowwave {_NEXT[name]}{snapshot.space.options()}"
        for name in ("parked_tasks", "failed_deliveries", "unfinished_erasures")
        if (number := getattr(figures, name))
    ]
    return [*stalled(snapshot), *failed]


def status(session: Session) -> Status:
    """The size of the space, its last cycle and its health."""
    with session.read() as snapshot:
        figures = health(snapshot)
        problems = _problems(snapshot, figures)
        return Status(
            options=session.space.options(),
            space=session.space.name,
            folder=str(session.space.folder),
            evidence=snapshot.value("SELECT count(*) FROM evidence"),
            last_cycle=last_cycle(snapshot),
            health=figures,
            healthy=not problems,
            problems=problems,
            paused=not with_home_policy(session.space, snapshot.policy).enabled.cycles,
            hooks=_hook_use(list(all_entries(session.space))),
            basis=snapshot.basis(),
        )
