"""Tells the agent's story, with citations, and says what it is good and bad at."""

from datetime import date, datetime
from typing import Literal

from slowwave.awareness.body import Body
from slowwave.awareness.track_record import TrackRecord
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.model.report import Record, Report, counted, one_line, section
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

_TOLD = {
    "began": "My memory begins.",
    "first_project": "I first worked on {subject}.",
    "first_person": "I first heard from {subject}.",
    "first_tool": "I first used {subject}.",
    "first_task": "I finished my first {subject} task.",
    "first_success": "My first {subject} task succeeded, after {failures}.",
    "failure": "A setback at {subject} tasks: {failures}.",
    "recovery": "I succeeded again at {subject} tasks, after {failures}.",
    "skill_gained": "I gained the skill {subject}.",
    "skill_lost": "I lost the skill {subject}.",
    "learned": "I learned: {words}",
    "taught": "{subject} taught me: {words}",
}


class Episode(Record):
    id: str  # the item that shows it
    occurred_at: datetime
    day: date  # in the space's zone
    episode: str
    subject: str
    follows: str | None
    text: str

    def __str__(self) -> str:
        return f"{self.day} {self.text} [#{self.id}]"


class Phase(Record):
    phase: int
    first_day: date
    areas: list[str]
    results: int
    successes: int
    episodes: list[Episode]

    @property
    def title(self) -> str:
        areas = f": {', '.join(self.areas)}" if self.areas else ""
        rate = f" ({self.successes:,} of {counted(self.results, 'task')} succeeded)" if self.results else ""
        return f"Phase {self.phase}, from {self.first_day}{areas}{rate}"


class Ability(Record):
    family: str
    results: int
    successes: int
    low: float
    high: float
    examples: list[str]
    trait: Literal["strength", "limit"] | None

    def __str__(self) -> str:
        cited = " ".join(f"[#{id}]" for id in self.examples[:2])
        family = "tasks of no named family" if self.family == "unnamed" else self.family
        interval = f"95% interval {self.low:.0%} to {self.high:.0%}"
        return f"{family}: {self.successes} of {self.results} ({interval}) {cited}"


class Story(Report):
    phases: list[Phase]
    strengths: list[Ability]
    limits: list[Ability]
    undecided: list[Ability]
    projects: list[TrackRecord] = []
    body: Body

    def __str__(self) -> str:
        has_record = bool(self.projects or self.strengths or self.limits or self.undecided)
        lines = [] if self.phases or has_record else ["I have no story yet. A cycle writes it: slowwave sleep"]
        lines += [line for project in self.projects for line in project.lines()]
        for phase in self.phases:
            told = [f"  {each}" for each in phase.episodes if self._is_news(each, phase)]
            if len(self.phases) > 1:
                lines += ["", phase.title, *told]
            elif told or not has_record:
                lines += ["", f"Since {phase.first_day}", *told]
        for title, abilities in (
            ("Strengths", self.strengths),
            ("Limits", self.limits),
            ("Too little to tell", self.undecided),
        ):
            lines += section(title, list(map(str, abilities)), most=15)
        return "\n".join(lines).strip()

    def _is_news(self, episode: Episode, phase: Phase) -> bool:
        """A phase's title already says when it began and with what, and a project's record lists its rules."""
        if episode.episode == "first_project":
            return episode.day != phase.first_day or episode.subject not in phase.areas
        listed = (correction.id for project in self.projects for correction in project.corrections)
        return episode.episode != "began" and episode.id not in listed


def tell(snapshot: Snapshot, body: Body) -> Story:
    rows, zone = snapshot.sql("FROM self_episodes"), snapshot.policy.zone
    shown = snapshot.fetch(row["id"] for row in rows)
    states = item_states(snapshot, shown.values())
    rows = [row for row in rows if states.get(row["id"], "retracted") != "retracted"]
    phases = [
        Phase(
            **phase,
            first_day=phase["began_at"].astimezone(zone).date(),
            episodes=[
                Episode(**row, day=row["occurred_at"].astimezone(zone).date(), text=_told(row, shown[row["id"]]))
                for row in rows
                if row["phase"] == phase["phase"]
            ],
        )
        for phase in snapshot.sql("FROM self_phases ORDER BY phase")
    ]
    least = snapshot.policy.awareness.trait_after
    abilities = [
        Ability(**row, trait=_trait(row, least)) for row in snapshot.sql("FROM abilities ORDER BY results DESC, family")
    ]
    strengths, limits, undecided = ([a for a in abilities if a.trait == trait] for trait in ("strength", "limit", None))
    return Story(phases=phases, strengths=strengths, limits=limits, undecided=undecided, body=body)


def _trait(row: Row, least: int) -> Literal["strength", "limit"] | None:
    """The whole interval must lie on one side of even odds."""
    if row["results"] < least:
        return None
    return "strength" if row["low"] > 0.5 else "limit" if row["high"] < 0.5 else None


def _told(row: Row, item: Item) -> str:
    failures = counted(row["run"] or 0, "failure", "failures in a row")
    text = _TOLD[row["episode"]].format(
        subject=one_line(row["subject"], 60), failures=failures, words=one_line(item.text, 240)
    )
    return text.replace(" at unnamed tasks", "").replace(" unnamed task", " task")
