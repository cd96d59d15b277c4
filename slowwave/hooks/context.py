"""What the agent is told at the start of a session, and with each prompt."""

from pathlib import Path

from slowwave.hooks.bearing import bearing_on, is_about
from slowwave.hooks.call import Call
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Constraint
from slowwave.model.quotations import quoted
from slowwave.recall.head_start import index_if_far_behind
from slowwave.recall.opening import as_instructions, opening, owners_rules
from slowwave.session import Session
from slowwave.skills.hooks import on_prompt
from slowwave.skills.status import withheld_skills
from slowwave.warehouse.snapshot import Snapshot


def briefing(call: Call, snapshot: Snapshot) -> str | None:
    from slowwave.operations.alarms import stalled
    from slowwave.readers.project import branch_of

    if call.field("source") in ("resume", "fork"):
        return None  # the conversation still holds its briefing
    index_if_far_behind(snapshot)
    call.log.add({"begun": snapshot.last_seq})
    contexts = call.contexts(snapshot)
    blocks, ids = opening(
        snapshot,
        contexts,
        _rules(call, snapshot, contexts),
        withheld_skills(snapshot, call.conversation),
        stalled(snapshot),
        branch=branch_of(call.folder),
        for_subagent=call.field("hook_event_name") == "SubagentStart",
    )
    return call.show(ids, *blocks)


def for_prompt(call: Call, snapshot: Snapshot) -> str | None:
    prompt = call.field("prompt").strip()
    if not prompt or prompt.startswith("<task-notification>"):  # a subagent's report, which nobody typed
        return None
    session, contexts, shown = Session(call.space, call.token), call.contexts(snapshot), call.log.shown
    # First, so that a control's search already leaves the skill out.
    skill = None if call.probing else on_prompt(session, call.conversation, prompt, Path(call.folder))
    rules = [
        rule
        for rule in _rules(call, snapshot, contexts)
        if rule.id not in shown and (_is_news(call, snapshot, rule) or is_about(prompt, rule.text))
    ]
    ids = [id for rule in rules for id in (rule.id, *rule.sources)]
    found: dict[str, str] = {}
    if not index_if_far_behind(snapshot):  # searching what it lacks would outlast this hook, and every later one
        with session.read() as latest:
            without = {*shown, *ids, *withheld_skills(latest, call.conversation)}
            found = bearing_on(prompt, latest, session.settings, contexts, call.conversation, without)
    return call.show(
        [*ids, *found], as_instructions(rules), quoted("\n".join(found.values())) if found else None, skill
    )


def _is_news(call: Call, snapshot: Snapshot, rule: Item) -> bool:
    """Whether it came too late for the briefing."""
    if not rule.seq or call.log.begun is None:
        return not rule.seq
    return any(not said.derived and said.seq > call.log.begun for said in snapshot.fetch(rule.sources).values())


def _rules(call: Call, snapshot: Snapshot, contexts: list[str]) -> list[Item]:
    """Notes where the rules that are not stored yet were said."""
    rules = owners_rules(snapshot, contexts)
    places = [_place(rule) for rule in rules if not rule.seq]
    if places != [tuple(place) for place in call.log.fresh_rules]:
        call.log.add({"fresh_rules": places})
    return rules


def _place(rule: Item) -> tuple[str, int, int]:
    body = Constraint.of(rule)
    start = body.offset or 0
    return rule.sources[0], start, start + len(body.quote or "")
