"""Groups experiences by the action that does the job, and finds the steps and the errors that repeat around it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from slowwave.model.item import Item
from slowwave.skills.procedures.runs import Run, error_pattern
from slowwave.skills.procedures.words import parts, shared_words
from slowwave.text.key_stems import skill_stem

_SUPPORT = 0.4  # the share of runs that must take all of the steps, in order
_COVERED = 0.8
SAMPLE = 40  # the latest runs, for what is costly to read
_FEWEST_COMMANDS, _MOST_STEPS = 3, 8
_MOST_FAILURES = 6
_MOST_ANCHORS = 30
_LONGEST_REQUEST = 12  # words that say something


@dataclass
class Failure:
    action: str
    pattern: str
    call: Item  # the first that shows it
    runs: list[Run] = field(default_factory=list)
    # For each run that got past it: what was done before the retry, and which arguments changed.
    recoveries: list[tuple[list[str], list[str]]] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.action}: {self.pattern}"


@dataclass
class Procedure:
    anchor: str
    acts: bool  # False if it only looks things up
    steps: list[str]
    runs: list[Run]
    failures: list[Failure]
    optional: set[str] = field(default_factory=set)  # steps that many runs did without
    separate: set[str] = field(default_factory=set)  # steps that are requests of their own, and not always wanted

    def having(self, outcome: str) -> list[Run]:
        return [run for run in self.runs if run.outcome == outcome]

    def keywords(self, share: float = 0.3) -> list[str]:
        """The words that its goals share, commonest first."""
        spelled = {skill_stem(word): word for run in reversed(self.runs) for word in run.goal_words}
        found = Counter(root for run in self.runs for root in dict.fromkeys(map(skill_stem, run.goal_words)))
        return [spelled[root] for root, count in found.most_common(6) if count >= max(2, share * len(self.runs))]

    @property
    def is_in_the_shell(self) -> bool:
        return any(action.command for run in self.runs for action in run.actions if action.name == self.anchor)

    def is_gradable(self) -> bool:
        """Whether its runs look like one kind of job, with a result that a test could judge."""
        if self.is_in_the_shell:
            # Any agent knows how to commit and push. A skill has something of the project's own.
            own = any(
                action.command and not action.name.startswith(("git ", "gh ")) and action.name in self.steps
                for run in self.runs
                for action in run.actions
            )
            return own and len(self.steps) >= _FEWEST_COMMANDS
        judged = any(run.outcome for run in self.runs)
        alike = bool(self.keywords(0.5)) or _asked_for(self.anchor, self.runs) >= 0.3
        return (judged or alike) if self.acts else (judged and alike)

    def never_worked(self) -> bool:
        return len(self.having("failure")) == len(self.runs) and not any(each.recoveries for each in self.failures)


def find_procedures(runs: Sequence[Run], least: int, known: Collection[str] = ()) -> list[Procedure]:
    """`known` anchors go first, so that a skill keeps its name as evidence grows."""
    groups: defaultdict[tuple[str, bool], list[Run]] = defaultdict(list)
    for run in runs:
        # An agent runs many commands on its own account. One is a task only when a person asks for it.
        acting = [
            each.name for each in run.actions if each.role == "acts" and (not each.command or is_named(each.name, run))
        ]
        for anchor in dict.fromkeys(
            acting or [each.name for each in run.actions if not each.command and not each.failed][-1:]
        ):
            groups[anchor, bool(acting)].append(run)

    def precedence(group: tuple[str, bool]) -> tuple[object, ...]:
        (anchor, acts), members = group, groups[group]
        asked, lateness = round(_asked_for(anchor, members), 1), fmean(_lateness(anchor, run) for run in members)
        return not acts, anchor not in known, -asked * len(members), -len(members), -lateness, anchor

    found: list[Procedure] = []
    for anchor, acts in sorted((g for g in groups if len(groups[g]) >= least), key=precedence)[:_MOST_ANCHORS]:
        members = groups[anchor, acts]
        if any(_is_part_of(other, anchor, members) for other in found) or not (steps := _steps(anchor, members, least)):
            continue
        failures = [
            failure
            for failure in find_failures(members, 2)
            if failure.action in steps or len(failure.runs) >= _SUPPORT * len(members)
        ][:_MOST_FAILURES]
        # Look-ups that other procedures also make are the start of those, broken off.
        contained = not acts and any(2 * len({*steps} & {*other.steps}) > len(steps) for other in found)
        procedure = Procedure(anchor, acts, steps, members, failures)
        if procedure.is_in_the_shell:
            procedure.failures = []  # the playbook has them, with their fixes
        # One call is a procedure only if its runs were judged. Otherwise its failures are fixes of the playbook.
        if (len(steps) > 1 or (procedure.failures and any(run.outcome for run in members))) and not contained:
            found.append(procedure)
    for procedure in found:
        _set_apart(procedure, {other.anchor for other in found if other.acts and other is not procedure}, least)
    return found


def is_named(command: str, run: Run) -> bool:
    """Whether the goal has the words that say what the command does: "create" and "PR" for `gh pr create`."""
    own = " ".join(word for word in command.split()[1:] if word != "run") or command
    return len(run.goal_words) <= _LONGEST_REQUEST and shared_words(own, run.goal_words) >= len(parts(own))


def _set_apart(procedure: Procedure, requests: set[str], least: int) -> None:
    """One conversation often holds several requests. A skill must not tell an agent to do what nobody asked for."""
    runs = _exemplary(procedure.anchor, procedure.runs, least)
    taken = {step: fmean(step in run.worked for run in runs) for step in procedure.steps}
    procedure.separate = {step for step in requests.intersection(taken) if taken[step] < 1}
    procedure.optional = {step for step in taken if taken[step] < _COVERED} - procedure.separate
    procedure.failures = [each for each in procedure.failures if each.action in taken or each.action not in requests]


def find_failures(runs: Sequence[Run], least: int) -> list[Failure]:
    """The errors that occur in at least this many runs, commonest first."""
    found: dict[tuple[str, str], Failure] = {}
    for run in runs:
        for place, action in enumerate(run.actions):
            if action.failed:
                pattern = error_pattern(action.call.text)
                failure = found.setdefault((action.name, pattern), Failure(action.name, pattern, action.call))
                if not failure.runs or failure.runs[-1] is not run:
                    failure.runs.append(run)
                    failure.recoveries += _recovery(run, place)
    return sorted((each for each in found.values() if len(each.runs) >= least), key=lambda f: (-len(f.runs), f.key))


def _recovery(run: Run, place: int) -> list[tuple[list[str], list[str]]]:
    failed, between = run.actions[place], list[str]()
    for action in run.actions[place + 1 :]:
        if action.name == failed.name and not action.failed:
            before, after = failed.arguments, action.arguments
            changed = [name for name in sorted({*before, *after}) if before.get(name) != after.get(name)]
            return [(list(dict.fromkeys(between)), changed)]
        if not action.failed:
            between.append(action.name)
    return []


def _exemplary(anchor: str, runs: Sequence[Run], least: int) -> list[Run]:
    """The runs in which the anchor worked: only the successes, if there are enough."""
    working = [run for run in runs if anchor in run.worked]
    successes = [run for run in working if run.outcome == "success"]
    return successes if len(successes) >= least else working


def _steps(anchor: str, runs: Sequence[Run], least: int) -> list[str]:
    """Grows a sequence around the anchor while enough runs take all of it. What gave it its arguments goes first."""
    if not (following := _exemplary(anchor, runs, least)):
        return []
    steps, needed = [anchor], max(least, _SUPPORT * len(following))
    common = Counter(name for run in following for name in dict.fromkeys(run.worked) if name != anchor)
    feeding = Counter(source for run in following[-SAMPLE:] for source in set(run.origins(anchor).values()))
    essential = {name for name, count in feeding.items() if 2 * count >= min(len(following), SAMPLE)}
    for name in sorted(common, key=lambda name: (-feeding[name], -common[name]))[: 2 * _MOST_STEPS]:
        options = [[*steps[:place], name, *steps[place:]] for place in range(len(steps) + 1)]
        best = max(options, key=lambda option: sum(run.follows(option) for run in following))
        still = [run for run in following if run.follows(best)]
        if len(steps) < _MOST_STEPS and len(still) >= needed:
            steps, following = best, still
        elif len(steps) < _MOST_STEPS and still and name in essential:
            steps = best  # the runs differ on when to take it, not on whether
    return steps


def _is_part_of(other: Procedure, anchor: str, runs: Sequence[Run]) -> bool:
    theirs = {run.experience.id for run in other.runs}
    covered = sum(run.experience.id in theirs for run in runs) >= _COVERED * len(runs)
    remedies = {name for failure in other.failures for between, _ in failure.recoveries for name in between}
    return covered and (anchor in other.steps or (anchor in remedies and not _asked_for(anchor, runs)))


def _asked_for(anchor: str, runs: Sequence[Run]) -> float:
    return fmean(shared_words(anchor, run.goal_words) > 0 for run in runs)


def _lateness(anchor: str, run: Run) -> float:
    return max(place for place, action in enumerate(run.actions, 1) if action.name == anchor) / len(run.actions)
