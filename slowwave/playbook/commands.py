"""How a project is tested, linted, built and run, from the commands that worked in several sessions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from slowwave.model.kinds.playbook import KnownCommand
from slowwave.playbook.drafts import Draft
from slowwave.playbook.records import Run, Session
from slowwave.text.shell import is_one_of

_LEADS = {
    "check": "Run all checks with",
    "test": "Run the tests with",
    "lint": "Lint with",
    "format": "Format with",
    "types": "Check types with",
    "build": "Build with",
    "install": "Install dependencies with",
    "run": "Start a server with",
    "script": "The project has the script",
}
_FEWEST_SESSIONS = 2
_MOST = {"test": 4, "script": 3}  # for each purpose; two for the others
_MINOR = 0.15  # a command that is used less than this share of its purpose's main one is an aside
_BROKEN_AFTER = 3  # sessions in a row in which it never worked
_REPLACED_AFTER = 8  # sessions in a row that did its job another way
_MOST_CITED = 8


@dataclass
class _Use:
    """One command, over the sessions."""

    name: str
    purpose: str
    worked: list[tuple[Session, Run]] = field(default_factory=list)  # the shortest telling in each session
    tried: list[Session] = field(default_factory=list)


def command_drafts(sessions: Sequence[Session]) -> Iterator[Draft]:
    """The sessions are in order of time."""
    by_purpose: defaultdict[str, list[_Use]] = defaultdict(list)
    for use in _uses(sessions):
        by_purpose[use.purpose].append(use)
    for purpose, uses in by_purpose.items():
        holding = [use for use in uses if len(use.worked) >= _FEWEST_SESSIONS and not _gave_way(use, uses)]
        holding.sort(key=lambda use: (not _is_the_projects_own(use.name), -len(use.worked), use.name))
        most = max((len(use.worked) for use in holding), default=0)
        spellings: dict[str, _Use] = {}
        for use in holding:
            main = use is holding[0] and purpose != "script"
            share = _MINOR if _is_the_projects_own(use.name) else 2 * _MINOR
            if main or len(use.worked) >= max(3, share * most):
                spellings.setdefault(use.worked[0][1].script, use)
        yield from map(_draft, list(spellings.values())[: _MOST.get(purpose, 2)])


def _uses(sessions: Sequence[Session]) -> list[_Use]:
    uses: dict[str, _Use] = {}
    for session in sessions:
        by_name = defaultdict(list)
        for run in session.runs:
            if run.purpose or _is_a_script(run.name):
                by_name[run.name].append(run)
        for name, runs in by_name.items():
            use = uses.setdefault(name, _Use(name, runs[0].purpose or "script"))
            use.tried.append(session)
            if told := [
                run for run in runs if run.text and not re.search(r"(?:^|[ =])[/~]", f"{run.folder} {run.text}")
            ]:
                use.worked.append((session, min(told, key=lambda run: len(run.text) + len(run.folder))))
    return list(uses.values())


def _gave_way(use: _Use, same_purpose: Sequence[_Use]) -> bool:
    last = use.worked[-1][0].at
    if sum(session.at > last for session in use.tried) >= _BROKEN_AFTER:
        return True
    # Only a newcomer replaces it. Two commands that were long used side by side do different jobs.
    midway = use.worked[len(use.worked) // 2][0].at
    newcomers = [other for other in same_purpose if other.worked and other.worked[0][0].at > midway]
    since = max((sum(session.at > last for session, _ in other.worked) for other in newcomers), default=0)
    return use.purpose != "script" and since >= min(_REPLACED_AFTER, max(3, len(use.worked)))


def _draft(use: _Use) -> Draft:
    forms = Counter((run.text, run.folder) for _, run in use.worked[-20:])
    command, folder = max(forms, key=lambda form: (forms[form], -len(form[0]) - len(form[1])))
    quoted = next(run.call for _, run in reversed(use.worked) if (run.text, run.folder) == (command, folder))
    where = f" in `{folder}`" if folder else ""
    # The count is of the command in any form, so a form that few sessions used is given as an example.
    usual = 2 * forms[command, folder] >= forms.total() or command == use.name
    named = f"`{command}`" if usual else f"`{use.name}`, as in `{command}`"
    lead = "Run some of the tests with" if use.purpose == "test" and not usual else _LEADS[use.purpose]
    text = f"{lead} {named}{where} (worked in {len(use.worked)} of {len(use.tried)} sessions)."
    body = KnownCommand(purpose=use.purpose, command=command, folder=folder, sessions=len(use.worked))
    latest = use.worked[-_MOST_CITED:]
    support = [*(run.call for _, run in latest), *(session.record for session, _ in latest[-2:])]
    return Draft(use.name, use.worked[-1][0].at, text, body, [quoted], support)


def _is_the_projects_own(name: str) -> bool:
    return is_one_of("runners", name.split()[0])


def _is_a_script(name: str) -> bool:
    program, *rest = name.split()
    named = len(rest) == 2 if program in ("npm", "pnpm", "yarn", "bun", "deno", "mise", "composer") else bool(rest)
    return name.endswith(".sh") or (_is_the_projects_own(name) and named)
