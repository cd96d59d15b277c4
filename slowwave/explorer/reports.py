"""What the explorer's commands return."""

from datetime import datetime
from typing import Any

from slowwave.model.report import Dated, Record, Report, counted, section, table


class Structural(Record):
    entries: int = 0
    observed: int = 0
    blocked: int = 0
    pages: int = 0
    controls: int = 0


class Semantic(Record):
    explained_pages: int = 0
    explained_controls: int = 0
    confirmed_links: int = 0


class Behavioural(Record):
    propositions: int = 0
    verified: int = 0


class Coverage(Record):
    """Counts of what has been discovered, never a share of the application."""

    structural: Structural
    semantic: Semantic
    behavioural: Behavioural

    def lines(self) -> list[str]:
        seen, meant, checked = self.structural, self.semantic, self.behavioural
        return [
            f"Structure  {counted(seen.entries, 'menu entry', 'menu entries')} ({seen.observed:,} observed, "
            f"{seen.blocked:,} blocked), {counted(seen.pages, 'page')}, {counted(seen.controls, 'control')}",
            f"Meaning    {counted(meant.explained_pages, 'page')} and {counted(meant.explained_controls, 'control')} "
            f"explained, {counted(meant.confirmed_links, 'link')} confirmed",
            f"Behaviour  {checked.verified:,} of {counted(checked.propositions, 'proposition')} verified",
        ]


class Obstacle(Record):
    id: str
    path: list[str]
    reason: str
    retry_at: datetime | None
    retry_when: str


class Verification(Record):
    item: str
    proposition: str
    outcome: str
    reason: str | None
    stale: bool
    checks: list[dict[str, Any]]

    def __str__(self) -> str:
        outcome = self.outcome + (", but stale" if self.stale else "")
        return f"{outcome}: {self.proposition}{f'. {self.reason}' if self.reason else ''} [#{self.item}]"


class Write(Record):
    id: str
    name: str
    status: str
    role: str
    request: str
    inputs: dict[str, Any]
    steps: list[str]


class Exploration(Report):
    app: str
    role: str
    round: str
    status: str
    reason: str | None
    level: int
    steps: int
    seconds: int
    waiting: int
    failed: int
    coverage: Coverage
    domains: list[str]
    obstacles: list[Obstacle]
    blocked_requests: list[str]
    changes: list[str]
    cases: list[Verification]
    writes: list[Write]  # those that wait for a person
    checking: bool = False  # the cases were run just now

    @property
    def exit_code(self) -> int:
        failed = self.checking and any(case.outcome != "passed" for case in self.cases)
        return 1 if failed or not self.coverage.structural.entries else 0

    def __str__(self) -> str:
        lines = [
            f"{self.app} as {self.role}, level {self.level}: {self.status} after {counted(self.steps, 'step')} "
            f"and {self.seconds:,} s."
        ]
        lines += filter(None, [self.reason])
        if self.status == "paused":
            lines.append(f"{counted(self.waiting, 'job')} waiting. Run the command again to go on.")
        lines += section("Discovered so far (the application may hold more)", self.coverage.lines())
        lines += section("Domains", [", ".join(self.domains)] if self.domains else [])
        lines += section("Cases", list(map(str, self.cases)))
        lines += section("Changes", self.changes, 12)
        lines += section("Blocked entries", [f"{' > '.join(o.path)}. {o.reason}" for o in self.obstacles], 8)
        lines += section("Blocked requests (a profile may name those that only read)", self.blocked_requests, 8)
        for write in self.writes:
            lines += section(f"{write.id} is {write.status}: {write.name}, as {write.role}", write.steps)
        return "\n".join(lines)


class Applications(Report):
    applications: list[Exploration]

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.applications))


class Node(Record):
    id: str
    path: list[str]
    type: str | None
    progress: str
    blocked: bool
    conflicting: bool
    needs_review: bool


def flags(record: Record) -> list[str]:
    return [
        name.replace("_", " ") for name in ("blocked", "conflicting", "needs_review") if getattr(record, name, False)
    ]


class Menu(Report):
    app: str
    role: str
    entries: list[Node]

    def __str__(self) -> str:
        return "\n".join(
            f"{'  ' * (len(node.path) - 1)}{node.path[-1]}"
            + (f"  ({', '.join(notes)})" if (notes := self._notes(node)) else "")
            for node in self.entries
        )

    def _notes(self, node: Node) -> list[str]:
        return [*([] if node.type == "group" else filter(None, [node.type, node.progress])), *flags(node)]


class Link(Record):
    id: str
    subject: str
    subject_name: str
    relation: str
    concept: str
    concept_type: str
    concept_name: str
    status: str
    verified: bool
    reason: str | None
    sources: list[str]
    supporting: list[str]
    opposing: list[str]
    conflicting: bool
    needs_review: bool

    def __str__(self) -> str:
        notes = ", ".join([self.status, *(["verified"] if self.verified else []), *flags(self)])
        return f"{self.subject_name} {self.relation.partition(' ')[2]} {self.concept_name} ({notes}) [#{self.id}]"


class Place(Record):
    app: str
    id: str
    path: list[str]
    roles: list[str]
    page: str | None
    type: str | None
    object: str | None
    then: str | None  # what to press or look for there
    status: str
    needs_review: bool
    conflicting: bool
    blocked: bool
    evidence: list[str]


class Places(Report):
    places: list[Place]

    def __str__(self) -> str:
        return (
            "\n".join(
                f"{place.app}: {' > '.join(place.path)}{f', then {place.then}' if place.then else ''} "
                f"({', '.join([place.status, *flags(place)])}; as {', '.join(place.roles)}) [#{place.id}]"
                for place in self.places
            )
            or "No explored page fits. `slowwave app menu` shows what is known."
        )


class Part(Record):
    id: str
    control: str
    label: str
    type: str | None
    required: bool
    meaning: str | None
    observed_values: list[str]

    def __str__(self) -> str:
        seen = f" Seen, perhaps among others: {', '.join(self.observed_values[:8])}." if self.observed_values else ""
        return (
            f"{self.label}{' (required)' if self.required else ''}{f': {self.meaning}' if self.meaning else ''}{seen}"
        )


class Description(Report):
    app: str
    id: str
    kind: str
    name: str
    meaning: str | None
    paths: list[list[str]]
    concepts: dict[str, list[str]]  # by type
    controls: list[Part]
    links: list[Link]
    verified: list[Verification]

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.kind} of {self.app} [#{self.id}]", *filter(None, [self.meaning])]
        lines += section("Menu", [" > ".join(path) for path in self.paths], 40)
        main = [
            link for link in self.links if not link.relation.startswith("control") or flags(link) or not self.controls
        ]
        lines += section("Links", list(map(str, main)), 20)
        for type in ("state", "rule", "flow"):
            lines += section(f"{type.capitalize()}s", self.concepts.get(type, []), 12)
        lines += section("Fields", list(dict.fromkeys(str(c) for c in self.controls if c.control == "field")), 40)
        for control in ("column", "filter", "tab", "button"):
            labels = ", ".join(dict.fromkeys(c.label for c in self.controls if c.control == control))
            lines += section(f"{control.capitalize()}s", [labels] if labels else [])
        return "\n".join(lines + section("Checked", list(map(str, self.verified))))


class Domain(Record):
    id: str
    app: str
    name: str
    status: str
    pages: int
    menus: list[str]


class Domains(Report):
    domains: list[Domain]

    def __str__(self) -> str:
        rows = [(d.name, d.status, d.pages, ", ".join(d.menus)) for d in self.domains]
        return table(["Domain", "Status", "Pages", "Menus"], rows) if rows else "No page has shown a domain yet."


class Capability(Record):
    id: str
    app: str
    name: str
    version: int
    purpose: str
    status: str
    reason: str | None
    cases: int
    writes: bool
    contract: dict[str, Any]


class Capabilities(Report):
    capabilities: list[Capability]

    def __str__(self) -> str:
        rows = [
            (c.app, c.name, c.version, c.status, c.cases, "writes" if c.writes else "reads", c.reason or c.purpose)
            for c in self.capabilities
        ]
        header = ["App", "Capability", "Version", "Status", "Cases", "Effect", "Purpose, or why it needs review"]
        return table(header, rows) if rows else "No capability yet. Try one: slowwave capability run FILE"


class Written(Report):
    path: str
    note: str

    def __str__(self) -> str:
        return self.note


class Edits(Report):
    accepted: int
    rejected: list[dict[str, Any]]  # each with `line` and `reason`

    @property
    def exit_code(self) -> int:
        return 3 if self.rejected else 0

    def __str__(self) -> str:
        refused = [f"line {each['line']}: {each['reason']}" for each in self.rejected]
        return "\n".join([f"{counted(self.accepted, 'edit')} recorded.", *section("Not recorded", refused)])


class Repair(Record):
    old: str
    new: str
    evidence: list[str]

    def __str__(self) -> str:
        return f'"{self.old}" seems to be "{self.new}" now: {"; ".join(self.evidence)}.'


class Result(Report, Dated):
    capability: str
    version: int | None  # none until it has succeeded once
    status: str  # passed, failed, blocked, needs_approval or unknown
    reason: str | None
    standing: str | None
    output: dict[str, Any]
    filters: dict[str, Any]
    collected_at: datetime
    pages: int
    gaps: list[str]
    checks: list[dict[str, Any]]
    evidence: list[str]
    write: str | None
    repair: Repair | None = None

    @property
    def exit_code(self) -> int:
        return 0 if self.status == "passed" else 1

    def __str__(self) -> str:
        standing = f" It is {self.standing.replace('_', ' ')}, at version {self.version}." if self.standing else ""
        lines = [f"{self.capability}: {self.status.replace('_', ' ')}.{standing}", *filter(None, [self.reason])]
        for name, value in self.output.items():
            if isinstance(value, list) and value:
                lines += ["", f"{name}: {len(value):,} rows", table(list(value[0]), [[*row.values()] for row in value])]
            else:
                lines += ["", f"{name}: {value or 'none'}"]
        lines += section("Filters", [f"{name}: {value}" for name, value in self.filters.items()])
        lines += section("Gaps", self.gaps)
        if self.evidence:
            lines += ["", f"Collected {self.minute(self.collected_at)}. Evidence: {', '.join(self.evidence)}"]
        return "\n".join(lines)
