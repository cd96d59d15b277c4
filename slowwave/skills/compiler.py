"""Proposes skills, and insights where no skill can be graded, from a family's latest experiences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from slowwave.knowledge.validity import item_states, validities
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.skills import Compiled, Revision
from slowwave.skills import records
from slowwave.skills.procedures.descriptions import (
    METHOD,
    NEVER_WORKED,
    describe,
    name_for,
    observation,
    request_of,
)
from slowwave.skills.procedures.miner import SAMPLE, Procedure, find_procedures
from slowwave.skills.procedures.runs import Run, run_of
from slowwave.skills.revisions import newest_revisions, searchable
from slowwave.skills.teacher import reworded
from slowwave.skills.trials.lifecycle import checksum_of
from slowwave.teachers import Teacher, TeacherError
from slowwave.text.shell import is_a_hosts, script_in
from slowwave.warehouse.filters import Range
from slowwave.warehouse.inbox import scrub
from slowwave.warehouse.snapshot import Snapshot

REMEMBERED = 400  # experiences of one family that are read together, if fewer than this are new
_FRESH = 0.25  # the share of evidence that must be new before different steps are a material change
_MOST_INSIGHTS = 10
_MOST_TURNS = 30


@dataclass
class Compiler:
    snapshot: Snapshot
    teacher: Teacher | None = None
    revisions: list[Item] = field(default_factory=list)
    insights: list[Item] = field(default_factory=list)
    teacher_failed: bool = False

    def compile(self, family: str | None, through: int, new: int = 0) -> None:
        """Reads the experiences up to the event `through` that were given this family, or none."""
        runs, least = self._runs(family, through, max(new, REMEMBERED)), self.snapshot.policy.trials.experiences
        newest = newest_revisions(self.snapshot)
        known = {found.anchor: r for r in newest if (found := Revision.of(r).mined) and found.given == family}
        insights = []
        for procedure in find_procedures(runs, least, known):
            if not procedure.never_worked():
                if family or procedure.is_gradable():
                    self._propose(procedure, family, known.get(procedure.anchor))
            elif len(procedure.steps) > 1:
                insights.append(_insight((family, (procedure.anchor, True)), observation(procedure), procedure.runs))
        self.insights += insights[:_MOST_INSIGHTS]

    def _runs(self, family: str | None, through: int, limit: int) -> list[Run]:
        found = self.snapshot.find(
            kind="experience", key=family, seq=Range(through=through), derived=False, order="-seq", limit=limit
        )
        validity = validities(self.snapshot, found)
        experiences = [experience for experience in reversed(found) if validity[experience.id] == "current"]
        calls = defaultdict(list)
        for call in self.snapshot.targeting((experience.id for experience in experiences), "tool_call"):
            calls[call.target].append(call)
        return [run_of(experience, calls[experience.id]) for experience in experiences]

    def _propose(self, procedure: Procedure, family: str | None, current: Item | None) -> None:
        name = current.key or "" if current else name_for(procedure, family)
        if current and not self._may_revise(current, procedure):
            return
        if not current and self._is_taken(name):
            return  # the name is another's
        requests = [self._request(run, procedure.anchor) for run in procedure.runs[-SAMPLE:]]
        body, quoted = describe(procedure, requests, self.snapshot.policy.trials.experiences)
        body["compiled"]["given"] = family
        body |= {"name": name, "family": Revision.of(current).family if current else family or name}
        if self.teacher and not self.teacher_failed:
            try:
                body["procedure"] = reworded(self.teacher, procedure, body["procedure"])
            except TeacherError:
                self.teacher_failed = True
        revision = _resting_on(procedure.runs, quoted, "revision", searchable(body))
        revision.key, revision.body, revision.replaces = name, body, current.id if current else None
        scrub(revision)  # first, so that the checksum is that of what is stored
        Revision.of(revision).digest = checksum_of(revision.body)
        # Not from its sources: rebuilt after one is forgotten, it must keep the id that attempts name.
        revision.id = make_id("revision", Revision.of(revision).digest, revision.replaces)
        self.revisions.append(revision)

    def _request(self, run: Run, anchor: str) -> Run:
        """Reads what the person said between the goal and the anchor's first call."""
        if not (conversation := run.experience.conversation):
            return request_of(run, anchor, [])
        goals = self.snapshot.fetch(run.experience.needs_all).values()
        after = min(item.seq for item in (run.experience, *goals))
        before = next(action.call.seq for action in run.actions if action.name == anchor)
        between = Range(after=after, before=before)
        said = self.snapshot.find(
            conversation=conversation, seq=between, kind="message", origin="person", derived=False, limit=_MOST_TURNS
        )
        validity = validities(self.snapshot, said)
        return request_of(run, anchor, [message for message in said if validity[message.id] == "current"])

    def _is_taken(self, name: str) -> bool:
        return any(revision.key == name for revision in (*self.revisions, *newest_revisions(self.snapshot)))

    def _may_revise(self, current: Item, procedure: Procedure) -> bool:
        """A material change is a new recurring failure, or other steps on a good share of new evidence."""
        if records.status_of(self.snapshot, Revision.of(current).digest) == "trialed":
            return False
        found, least = Compiled.over(Revision.of(current).compiled or {}), self.snapshot.policy.trials.experiences
        if any(failure.key not in found.failures and len(failure.runs) >= least for failure in procedure.failures):
            return True
        fresh = len({run.experience.id for run in procedure.runs} - set(current.needs_any))
        return procedure.steps != found.steps and fresh >= max(least, _FRESH * len(procedure.runs))


def lapses(snapshot: Snapshot, stored: Sequence[Item]) -> list[Item]:
    """For what an earlier method found in an agent's shell and its host's tools, unless someone has taken it up."""

    def is_outdated(item: Item) -> bool:
        if item.kind == "insight":
            mined = bool(item.needs_any) and all(id.startswith("experience-") for id in item.needs_any)
            return mined and not item.text.startswith(NEVER_WORKED)
        body = Revision.of(item)
        if not body.mined or body.mined.method >= METHOD or body.mined.given is not None:
            return False
        coding = any(is_a_hosts(tool) or script_in(tool, {"command": ""}) is not None for tool in body.tools)
        untried = records.status_of(snapshot, body.digest) == "proposed"
        return coding and untried and not snapshot.exists(kind="attempt", key=body.family)

    states = item_states(snapshot, stored)
    return [
        Item(id=make_id("retirement", item.id), kind="retirement", occurred_at=snapshot.clock, replaces=item.id)
        for item in stored
        if states[item.id] == "active" and is_outdated(item)
    ]


def _insight(identity: object, text: str, runs: Sequence[Run]) -> Item:
    insight = _resting_on(runs, (), "insight", text)
    insight.id = make_id("insight", identity)
    return insight


def _resting_on(runs: Sequence[Run], quoted: Sequence[str], kind: str, text: str) -> Item:
    experiences = [run.experience for run in runs]
    everywhere = not all(experience.context for experience in experiences)
    return Item(
        id="",
        kind=kind,
        occurred_at=max(experience.occurred_at for experience in experiences),
        text=text,
        context=[] if everywhere else sorted({name for experience in experiences for name in experience.context}),
        needs_all=list(quoted),
        needs_any=[experience.id for experience in experiences],
    )
