"""The hooks around tool calls. They run hundreds of times a session, so they import the standard library only."""

import shlex
from collections.abc import Iterator

from slowwave.hooks.call import Call, Refusal
from slowwave.knowledge.breaches import breaks
from slowwave.knowledge.constraints import rules_in_force
from slowwave.knowledge.withdrawal import withdrawn_outright
from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.governance import Enforcement
from slowwave.model.quotations import instructed, quoted
from slowwave.playbook.advice import Advice, advise
from slowwave.playbook.errors import error_lines
from slowwave.text.shell import commands
from slowwave.warehouse.snapshot import Snapshot

_OUTPUT_CHARACTERS = 20_000


def before(call: Call, snapshot: Snapshot) -> str | Refusal | None:
    """A known trap, or a rule that the command would break."""
    if not (command := _command(call)):
        return None
    contexts, broken = call.contexts(snapshot), {}
    for said in rules_in_force(snapshot, contexts):
        if breaks(said[0].text, commands(command)):
            if _is_enforced(snapshot, said):
                reason = instructed(f"Blocked, because this rule is enforced: {said[0].text} [#{said[0].id}]")
                call.show([], reason)
                return Refusal(reason)
            broken[said[0].text] = said[0].id
    broken = {text: id for id, text in _fresh_rules(call, snapshot) if breaks(text, commands(command))} | broken
    # The briefing may have given these long ago. Each is told once more, at the moment that it matters.
    shown = call.log.shown
    rules = {f"before {id}": f"{text} [#{id}]" for text, id in broken.items() if f"before {id}" not in shown}
    traps = [trap for trap in advise(snapshot, command, None, contexts) if f"before {trap.id}" not in shown]
    return call.show(
        [*rules, *(f"before {trap.id}" for trap in traps)],
        instructed("\n".join(["This command may break a rule:", *rules.values()])) if rules else None,
        _quoted(traps),
    )


def after(call: Call, snapshot: Snapshot) -> str | None:
    """The fix that worked before. Codex gives no exit status, and a pipe hides it, so the output is read as well."""
    if call.payload.get("is_interrupt"):
        return None
    command, output = _command(call), call.field("error") or _output(call)
    flagged = "error" in call.payload
    if call.log.awaited and set(call.log.awaited) & set(_names(call)):
        call.log.add({"worked": not flagged and not error_lines(output, flagged=False)})
    if not flagged and not error_lines(output):
        return None
    shown = call.log.shown
    found = advise(snapshot, command, output, call.contexts(snapshot))
    if fixes := [fix for fix in found if f"after {fix.id}" not in shown]:
        call.log.add({"fix_for": _names(call)})
    return call.show((f"after {fix.id}" for fix in fixes), _quoted(fixes))


def _command(call: Call) -> str | None:
    given = call.payload.get("tool_input")
    command = given.get("command") if isinstance(given, dict) and call.field("tool_name") == "Bash" else None
    return shlex.join(command) if isinstance(command, list) else command


def _names(call: Call) -> list[str]:
    command = _command(call)
    names = [each.name for each in commands(command)] if command else [call.field("tool_name")]
    return [fingerprint(name)[:8] for name in names if name not in ("cd", "echo", "head", "tail", "grep")]


def _output(call: Call) -> str:
    response = call.payload.get("tool_response") or ""
    if isinstance(response, dict):
        response = "\n".join(str(response.get(stream) or "") for stream in ("stdout", "stderr"))
    return str(response)[-_OUTPUT_CHARACTERS:]


def _is_enforced(snapshot: Snapshot, said: list[Item]) -> bool:
    marks = snapshot.find(target=[rule.id for rule in said], kind="enforcement", trusted=True, derived=False)
    return bool(marks) and Enforcement.of(marks[-1]).enforced


def _fresh_rules(call: Call, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """Finding rules in messages takes too long here, so the last prompt's hook noted where they stand."""
    messages = snapshot.fetch(id for id, _, _ in call.log.fresh_rules)
    gone = withdrawn_outright(snapshot, list(messages.values()))
    for id, start, end in call.log.fresh_rules:
        if id in messages and id not in gone:
            yield id, messages[id].text[start:end]


def _quoted(advice: list[Advice]) -> str | None:
    return quoted("\n".join(f"{each.text} [#{each.id}]" for each in advice)) if advice else None
