"""Writes a procedure down as a skill. Counts go under evidence, which is no part of its behaviour."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from slowwave.model.item import Item
from slowwave.model.report import counted, one_line
from slowwave.playbook.turns import typed
from slowwave.skills.procedures.miner import SAMPLE, Failure, Procedure, is_named
from slowwave.skills.procedures.runs import Action, Run
from slowwave.skills.procedures.words import parts, shared_words, words
from slowwave.text.sentences import sentences

T = TypeVar("T")
METHOD = 2  # of finding procedures; see `lapses`
NEVER_WORKED = "This sequence was tried repeatedly, and the task failed each time:"
_CONTRAST = 0.3


def name_for(procedure: Procedure, family: str | None) -> str:
    """The action that does the job, after the family. A command or a bare verb takes a word from the goals instead."""
    if procedure.is_in_the_shell and not family:
        asked = Counter(tuple(run.goal_words[:4]) for run in procedure.runs if is_named(procedure.anchor, run))
        [(usual, count)] = asked.most_common(1)
        return "-".join(usual if count > 1 else parts(procedure.anchor))[:64]
    anchor = procedure.anchor.rpartition("__")[2]
    own, lead = parts(anchor), parts(family or "")
    terse = len(own) == 1 or " " in anchor
    if not family and terse and not any(shared_words(anchor, run.goal_words) for run in procedure.runs):
        lead = procedure.keywords(0.6)[:1]
    return "-".join(own if {*lead} <= {*own} else dict.fromkeys([*lead, *own]))[:64].rstrip("-")


def request_of(run: Run, anchor: str, later: Sequence[Item]) -> Run:
    """The run with the words that asked for the anchor as its goal. They may come in one of the later messages."""
    said = [(item, each) for item in (run.experience, *later) for each in sentences(typed(item.text)[:2000]) or [""]]
    own = _own_words(run, anchor)
    item, sentence = max(said, key=lambda pair: [shared_words(cue, words(pair[1])) for cue in (own, anchor)])
    return replace(run, experience=replace(item, text=sentence)) if shared_words(own, words(sentence)) else run


def _own_words(run: Run, anchor: str) -> str:
    """Those that tell it from the run's other actions: "baggages" in update_reservation_baggages."""
    others = {word for action in run.actions if action.name != anchor for word in parts(action.name)}
    return " ".join(word for word in parts(anchor) if word not in others) or anchor


def describe(procedure: Procedure, requests: list[Run], least: int) -> tuple[dict[str, Any], list[str]]:
    """The skill's body, less its name and family, and the ids of the items that it quotes."""
    keywords, anchor = replace(procedure, runs=requests).keywords(), _code(procedure.anchor)
    typical = max(requests, key=lambda run: _typicality(run, procedure.anchor, keywords))
    uses = {step: list(_first_uses(procedure.runs, step)) for step in procedure.steps}
    counterexamples = [run for run in procedure.having("failure") if run.follows(procedure.steps)][-3:]
    counterexamples = counterexamples or procedure.having("failure")[-3:]
    applies = [f"Use it when a request calls for {anchor}."]
    if keywords:
        applies[0] += f" Such requests mention: {', '.join(keywords)}."
    if typical.experience.text:
        applies.append(f"For example: {_quoted(typical.experience.text)}")
    body = {
        "applies": applies,
        "preconditions": _preconditions(procedure, uses[procedure.steps[0]]),
        "procedure": [_when(procedure, step, _step(step, uses[step], least)) for step in procedure.steps],
        "success": [f"{anchor} ends without an error.", "The family's verifier accepts the result."],
        "recovery": [advice(failure) for failure in procedure.failures],
        "tools": [uses[step][0].call.key for step in procedure.steps],
        "compiled": {
            "method": METHOD,
            "anchor": procedure.anchor,
            "steps": procedure.steps,
            "failures": [failure.key for failure in procedure.failures],
            "keywords": keywords,
            "evidence": list(_evidence(procedure)),
            "counterexamples": [_counterexample(run, procedure.steps) for run in counterexamples],
        },
    }
    quoted = [run.experience.id for run in (typical, *counterexamples)]
    quoted += [run.experience.id for run in requests if run.experience.kind != "experience"]
    quoted += [failure.call.id for failure in procedure.failures] + [found[0].call.id for found in uses.values()]
    return body, list(dict.fromkeys(quoted))


def advice(failure: Failure) -> str:
    known = f"{_code(failure.action)} can fail with {_quoted(failure.pattern, 160)}."
    if not failure.recoveries:
        return f"{known} No run got past it, so do not just repeat the call."
    between, changed = (_usual([recovery[side] for recovery in failure.recoveries]) for side in (0, 1))
    first = f"use {_listed(between[:3])}, then " if between else ""
    other = f" with other {_listed(changed[:4])}" if changed else ""
    return f"{known} To recover, {first}try again{other}."


def observation(procedure: Procedure) -> str:
    steps = ", then ".join(map(_code, procedure.steps))
    return f"{NEVER_WORKED} {steps}."


def _typicality(run: Run, anchor: str, keywords: Sequence[str]) -> float:
    said = run.goal_words
    return (shared_words(" ".join(keywords), said) + 3 * shared_words(_own_words(run, anchor), said)) / (8 + len(said))


def _first_uses(runs: Sequence[Run], step: str) -> Iterator[Action]:
    for run in runs:
        yield from [action for action in run.actions if action.name == step and not action.failed][:1]


def _when(procedure: Procedure, step: str, text: str) -> str:
    if step not in procedure.separate | procedure.optional:
        return text
    condition = "If the request also calls for it" if step in procedure.separate else "If needed"
    return f"{condition}, {text[0].lower()}{text[1:]}"


def _step(step: str, uses: Sequence[Action], least: int) -> str:
    if uses[0].command:
        [(command, count)] = Counter(use.command or step for use in uses).most_common(1)
        return f"Run {_code(command if count >= max(least, len(uses) / 2) and len(command) <= 120 else step)}."
    arguments = _usual([list(use.arguments) for use in uses], 0.8)
    return f"Call {_code(step)} with {_listed(arguments[:12])}." if arguments else f"Call {_code(step)}."


def _preconditions(procedure: Procedure, starts: Sequence[Action]) -> list[str]:
    """What the first step needs, and the earlier results in which the anchor's arguments were usually found."""
    working = [run for run in procedure.runs if procedure.anchor in run.worked][-SAMPLE:]
    origins = [run.origins(procedure.anchor).items() for run in working]
    taken: dict[str, list[str]] = {}
    for name, source in _usual(origins):
        taken.setdefault(source, []).append(name)
    needed, anchor = _usual([list(start.arguments) for start in starts], 0.8), _code(procedure.anchor)
    return [
        f"You know {_listed(needed[:12])}." if needed else f"You can use {_listed(procedure.steps)}.",
        *(f"Before {anchor}, you have {_listed(names)} from {_code(source)}." for source, names in taken.items()),
    ]


def _evidence(procedure: Procedure) -> Iterator[str]:
    runs, good, bad = procedure.runs, procedure.having("success"), procedure.having("failure")
    followed = sum(run.follows(procedure.steps) for run in runs)
    yield f"Found in {counted(len(runs), 'experience')}, of which {followed} took all the steps in this order."
    if good or bad:
        yield f"Their transcripts mark {len(good)} as succeeded and {len(bad)} as failed. That earns no standing."
    for failure in procedure.failures:
        seen, past = counted(len(failure.runs), "experience"), len(failure.recoveries)
        yield f"{_quoted(failure.pattern, 160)} occurred in {seen}; {past} got past it."
    if good and bad:
        among = [Counter(name for run in side for name in {a.name for a in run.actions}) for side in (good, bad)]
        gaps = {
            name: abs(among[0][name] / len(good) - among[1][name] / len(bad)) for name in sorted(among[0] | among[1])
        }
        for name in sorted(gaps, key=lambda name: -gaps[name])[:3]:
            if gaps[name] >= _CONTRAST and max(among[0][name], among[1][name]) > 2 and len(good) > 1:
                successes, failures = f"{among[0][name]} of {len(good)}", f"{among[1][name]} of {len(bad)}"
                yield f"{_code(name)} was used in {successes} successes, and in {failures} failures."


def _counterexample(run: Run, steps: Sequence[str]) -> str:
    left_out = [step for step in steps if step not in run.worked]
    if left_out:
        how = f"did not complete {_listed(left_out)}"
    else:
        how = "took the steps" if run.follows(steps) else "took the steps in another order"
    goal = f": {_quoted(run.experience.text)}" if run.experience.text else ""
    return f"{run.experience.id} {how}, and failed{goal}"


def _usual(lists: Sequence[Iterable[T]], share: float = 0.5) -> list[T]:
    counts = Counter(name for each in lists for name in each)
    return [name for name, count in counts.items() if count >= share * len(lists)]


def _listed(names: Sequence[str]) -> str:
    coded = list(map(_code, names))
    return " and ".join(filter(None, [", ".join(coded[:-1]), *coded[-1:]]))


def _code(name: str) -> str:
    return f"`{one_line(name.replace('`', ''), 120)}`"


def _quoted(text: str, width: int = 140) -> str:
    return f"“{one_line(text, width)}”"
