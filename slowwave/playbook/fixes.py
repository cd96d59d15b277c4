"""Recurring failures, each with what then worked. Every later use of a remedy counts for or against it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from slowwave.model.kinds.playbook import Fix, Remedy
from slowwave.model.report import counted
from slowwave.playbook.advice import springs
from slowwave.playbook.attempts import Attempt
from slowwave.playbook.drafts import Draft
from slowwave.playbook.records import Run, Session
from slowwave.playbook.slips import ESCAPED, JOINED
from slowwave.playbook.troubles import Trouble, names_in
from slowwave.text.shell import is_one_of

Meetings = list[tuple[Session, Trouble]]

_FEWEST_UNMENDED = 2  # sessions, for a failure that has an explanation and no remedy
_FEWEST_LINTED = 2  # sessions
_SELDOM = 5  # sessions; if an error was met in more, what got past it only once was luck
_LATEST_USES = 5
_KEPT_FAILING = 0.75  # the share of a command's runs that must have failed before it is warned about
_LATEST_SESSIONS = 10  # of those that ran it
_MOST_CITED = 8


@dataclass
class _Way:
    """One remedy for one error, and each use of it."""

    uses: list[tuple[Session, Trouble, Attempt]] = field(default_factory=list)

    @property
    def worked(self) -> list[tuple[Session, Trouble, Attempt]]:
        return [use for use in self.uses if use[2].worked]

    @property
    def sessions(self) -> int:
        return len({session.record for session, _, _ in self.worked})

    @property
    def is_plain(self) -> bool:
        return any(attempt.plain for _, _, attempt in self.worked)

    @property
    def keeps_failing(self) -> bool:
        results = list({attempt.call: attempt.worked for _, _, attempt in self.uses}.values())[-_LATEST_USES:]
        return results.count(False) > results.count(True) or results[-3:] == [False] * 3


def fix_drafts(sessions: Sequence[Session]) -> Iterator[Draft]:
    """The sessions are in order of time."""
    by_error: defaultdict[str, Meetings] = defaultdict(list)
    for session in sessions:
        for trouble in session.troubles:
            by_error[trouble.guessed or f"{trouble.signature}\t{trouble.endpoint}".strip()].append((session, trouble))
    # One failure often prints several lines. The commonest speaks for those that only ever come with it.
    leading: dict[str, set[str]] = {}
    companions = defaultdict(list)
    for signature in sorted(by_error, key=lambda signature: -len(by_error[signature])):
        calls = {trouble.call for _, trouble in by_error[signature]}
        if leader := next((other for other, theirs in leading.items() if calls <= theirs), None):
            companions[leader].append(signature)
        else:
            leading[signature] = calls
    for signature in leading:
        if draft := _draft(by_error[signature], [signature, *companions[signature][:3]], sessions):
            yield draft


def _draft(met: Meetings, keys: list[str], sessions: Sequence[Session]) -> Draft | None:
    name, signatures = keys[0], [key.partition("\t")[0] for key in keys]
    if name in (JOINED, ESCAPED):
        signatures = [name]  # the program's words alone may have another cause
    elif met[0][1].guessed:
        signatures = sorted({name, *(trouble.signature for _, trouble in met)})
    spread, ways = _spread(met), _trusted_ways(met)
    told = [_usual(way) for way in ways]
    trouble = told[0][0] if told else min((trouble for _, trouble in met), key=lambda each: len(each.command))
    traps = _traps(met, told[0][1] if told else None, sessions) if spread > 1 and not trouble.endpoint else []
    worked = len({attempt.call for way in ways[:1] for _, _, attempt in way.worked})
    failed = len({attempt.call for way in ways[:1] for _, _, attempt in way.uses}) - worked
    if told:
        parts = [(f"{'Or else: ' if place else ''}{each.words}", each.call) for place, (_, each) in enumerate(told)]
    elif not (parts := _without_a_remedy(met, sessions) or _linters_rule(met)) or not (trouble.error or traps):
        return None
    remedy = " ".join(words for words, _ in parts)
    record = f"met in {counted(spread, 'session')}" + (
        f"; this worked {worked} of {worked + failed} times" if ways else ""
    )
    head = (
        f'`{trouble.command}` failed with "{trouble.error}".'
        if trouble.error
        else f"`{trouble.command}` keeps failing."
    )
    body = (Fix if spread > 1 else Remedy)(
        error=trouble.error,
        signatures=signatures,
        names=sorted({trouble.name for _, trouble in met}),
        endpoint=trouble.endpoint,
        remedy=remedy,
        way=told[0][1].way if told else "explanation",
        sessions=spread,
        worked=worked,
        failed=failed,
        warns=traps,
    )
    support = [*(trouble.call for _, trouble in met[-_MOST_CITED:]), *(session.record for session, _ in met[-2:])]
    text = f"{head} {remedy} ({record if spread > 1 else 'worked once'})"
    return Draft(name, met[-1][0].at, text, body, [trouble.call, *(id for _, id in parts)], support)


def _spread(met: Meetings) -> int:
    return len({session.record for session, _ in met})


def _without_a_remedy(met: Meetings, sessions: Sequence[Session]) -> list[tuple[str, str]]:
    """For a failure that agents leave as it is: why it happens, and another command that does the job without it."""
    left = [(session, trouble) for session, trouble in met if not trouble.edited]
    explained = [(session, trouble) for session, trouble in left if trouble.explanation]
    # Explanations that name the same thing, in several sessions, are about one lasting cause.
    naming = {
        name: [each for each in explained if name in each[1].explanation]
        for _, trouble in explained
        for name in names_in(trouble.explanation)
    }
    agreeing = max((naming[name] for name in sorted(naming)), key=_spread, default=[])
    if 2 * len(left) < len(met) or _spread(left) < _FEWEST_UNMENDED or not agreeing:
        return []
    # Where the output stated no error, one explanation needs another, or an error elsewhere that names the same thing.
    stated = " ".join(trouble.error for session in sessions for trouble in session.troubles)
    borne_out = any(name in stated for _, trouble in agreeing for name in names_in(trouble.explanation))
    if _spread(agreeing) < 2 and not borne_out:
        return []
    said = min((trouble for _, trouble in agreeing), key=lambda trouble: len(trouble.explanation))
    parts = [(f'The agent explained: "{said.explanation}"', said.explained_in)]
    if other := _alternative({trouble.name for _, trouble in met}, sessions):
        parts.append((f"`{other.text}` has run without this failure.", other.call))
    return parts


def _linters_rule(met: Meetings) -> list[tuple[str, str]]:
    """A rule that new code keeps breaking is worth knowing before the code is written."""
    mended = [(session, trouble) for session, trouble in met if trouble.linted and trouble.edited]
    explained = [trouble for _, trouble in mended if trouble.explanation]
    if _spread(mended) < _FEWEST_LINTED or not explained:
        return []
    said = min(explained, key=lambda trouble: len(trouble.explanation))
    return [(f'The agent explained: "{said.explanation}"', said.explained_in)]


def _alternative(failing: set[str], sessions: Sequence[Session]) -> Run | None:
    """A script of the project's own for the same job, or for all checks, that has mostly worked."""
    runs = [run for session in sessions for run in session.runs]
    purposes = {run.purpose for run in runs if run.name in failing and run.purpose in ("test", "lint", "types")}
    scripts = {run.script for run in runs if run.name in failing}
    fitting = [run for run in runs if purposes and run.purpose in (*purposes, "check") and run.script not in scripts]
    working = [
        run for run in fitting if run.text == run.name and not run.folder and is_one_of("runners", run.name.split()[0])
    ]
    worked, tried = (Counter(run.script for run in runs) for runs in (working, fitting))
    best = max(working, key=lambda run: worked[run.script], default=None)
    return best if best and worked[best.script] >= max(2, tried[best.script] / 2) else None


def _trusted_ways(met: Meetings) -> list[_Way]:
    """At most two, the best first. One that worked in a single session must leave no doubt that it was the cause."""
    ways: defaultdict[str, _Way] = defaultdict(_Way)
    for session, trouble in met:
        for attempt in trouble.attempts:
            ways[attempt.key].uses.append((session, trouble, attempt))
    seldom = _spread(met) <= _SELDOM and not met[0][1].linted  # a finding also goes when other files are linted
    holding = [
        way for way in ways.values() if not way.keeps_failing and (way.sessions > 1 or (way.is_plain and seldom))
    ]
    holding.sort(key=lambda way: (way.sessions, way.is_plain, way.worked[-1][0].at), reverse=True)
    return [way for way in holding[:2] if way is holding[0] or way.sessions > 1]


def _usual(way: _Way) -> tuple[Trouble, Attempt]:
    """The use whose words are the commonest, then the shortest."""
    counts = Counter(attempt.words for _, _, attempt in way.worked)
    _, trouble, attempt = max(way.worked, key=lambda use: (counts[use[2].words], -len(use[2].words + use[1].command)))
    return trouble, attempt


def _traps(met: Meetings, attempt: Attempt | None, sessions: Sequence[Session]) -> list[dict[str, Any]]:
    """The forms of a command that met this error in several sessions, and that have seldom worked."""
    found = []
    for name in sorted({trouble.name for _, trouble in met}):
        trap: dict[str, Any] = {
            "name": name,
            "with": attempt.dropped if attempt else [],
            "without": attempt.added if attempt else [],
        }
        if not attempt:  # an option with which it has worked, and never failed, gets round it
            runs = [run for session in sessions for run in session.runs if run.name == name]
            failing = {flag for run in runs if not run.worked for flag in run.flags}
            trap["without"] = sorted({flag for run in runs for flag in run.flags} - failing)
        matching = [[run for run in session.runs if springs(trap, run.name, run.flags)] for session in sessions]
        latest = [runs for runs in matching if runs][-_LATEST_SESSIONS:]
        stumbled = len({session.record for session, trouble in met if trouble.name == name})
        if stumbled > 1 and stumbled >= len(latest) / 2 and _failing(latest) >= _KEPT_FAILING:
            found.append(trap)
    return found


def _failing(sessions: Sequence[Sequence[Run]]) -> float:
    failed = sum(run.failed for runs in sessions for run in runs)
    return failed / ((failed + sum(run.worked for runs in sessions for run in runs)) or 1)
