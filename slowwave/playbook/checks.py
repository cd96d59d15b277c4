"""What holds for every entry of a playbook, whoever proposed it."""

import re

from slowwave.expectations.check import Check, between, faultless
from slowwave.model.item import Item, to_json
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.playbook import Finding, Fix, Handoff, KnownCommand
from slowwave.text.shell import commands, script_in
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def _unfounded(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    evidence = snapshot.fetch(id for row in rows for id in row["needs_all"])
    cited = [[evidence[id] for id in row["needs_all"] if id in evidence] for row in rows]
    return [_fault(row, sources) if row["text"] else None for row, sources in zip(rows, cited, strict=True)]


def _fault(row: Row, sources: list[Item]) -> str | None:
    if not sources:
        return "it quotes no evidence"
    match row["kind"]:
        case "command":
            ran = any(_ran(call, KnownCommand.over(row["body"]).command) for call in sources)
            return None if ran else "no call that it cites ran this command without an error"
        case "fix" | "remedy":
            return None if _is_in(Fix.over(row["body"]).error, sources) else "nothing that it cites gave this error"
        case "handoff":
            handoff = Handoff.over(row["body"])
            quoted = [handoff.asked, handoff.lately, handoff.ended]
        case _:
            quoted = [Finding.over(row["body"]).words]
    return (
        None if all(_is_in(words, sources) for words in quoted) else "its words are not in the evidence that it cites"
    )


def _ran(call: Item, command: str) -> bool:
    script = script_in(call.key or "", ToolCall.of(call).arguments) if call.kind == "tool_call" else None
    return bool(script and not ToolCall.of(call).failed and any(each.text == command for each in commands(script)))


def _is_in(words: str, sources: list[Item]) -> bool:
    """Every word, in order, in one source. What stands between them, such as Markdown, may be left out."""
    wanted = re.findall(r"[^\W_]+", re.sub(r"\w*…$", "", words))
    texts = [*(source.text for source in sources), *(to_json(source.body) for source in sources)]
    return any(_has_in_order(text, wanted) for text in texts)


def _has_in_order(text: str, wanted: list[str]) -> bool:
    place = 0
    return all((place := text.find(word, place)) >= 0 for word in wanted)


CHECKS = [
    Check(
        "playbooks_quote_their_evidence",
        "derived",
        "its command, its error or its words are not in the evidence that it cites",
        [faultless(_unfounded)],
        ("command", "fix", "remedy", "handoff", "finding"),
    ),
    Check(
        "commands_worked_in_several_sessions",
        "derived",
        "it worked in fewer than two sessions",
        [between("if(text = '', 2, (body->>'sessions')::INTEGER)", least=2)],
        ("command",),
    ),
]
