"""A conversation as a teacher is shown it: both sides, commands and outcomes, with logs trimmed."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo

from slowwave.model.item import to_json
from slowwave.model.report import one_line
from slowwave.playbook.turns import Turn, typed
from slowwave.text.shell import script_in

# Characters shown of each. What a person says matters most, and an agent's conclusions more than its running talk.
_PERSON, _CONCLUSION, _REMARK, _COMMAND, _ERROR, _OUTPUT = 6000, 900, 300, 200, 300, 100

Part = list[tuple[Turn, str]]


def shown(turns: Sequence[Turn]) -> list[tuple[Turn, str]]:
    """Each turn that is worth reading, with its words. Calls that only looked at something are left out."""
    found: list[tuple[Turn, str]] = []
    for turn, after in zip(turns, [*turns[1:], None], strict=True):
        words = _call(turn) if turn.tool else _speech(turn, concludes=after is None or not after.tool)
        if words and not (turn.tool and found and found[-1][1] == words):
            found.append((turn, words))
    return found


def parts(lines: Sequence[tuple[Turn, str]], room: int) -> Iterator[Part]:
    part: Part = []
    size = 0
    for turn, words in lines:
        if part and size + len(words) > room:
            yield part
            part, size = [], 0
        part.append((turn, words))
        size += len(words)
    if part:
        yield part


def written(part: Sequence[tuple[Turn, str]], zone: tzinfo) -> str:
    """Later lines of a turn are indented, so that no text can pose as another turn."""
    projects = dict.fromkeys(name for turn, _ in part for name in turn.item.context[:1])
    lines, day = [f"Project: {name}" for name in projects], ""
    for number, (turn, words) in enumerate(part, 1):
        if (today := f"{turn.item.occurred_at.astimezone(zone):%A %Y-%m-%d}") != day:
            lines.append(f"Date: {today}")
            day = today
        lines.append(f"[{number}] " + "\n  ".join(line for line in words.splitlines() if line.strip()))
    return "\n".join(lines)


def _speech(turn: Turn, *, concludes: bool) -> str:
    item = turn.item
    if item.origin == "person":
        words = _trimmed(typed(item.text), _PERSON)
        return f"{item.actor} (person): {words}" if words else ""
    return f"agent: {_trimmed(item.text, _PERSON if item.kind == 'note' else _CONCLUSION if concludes else _REMARK)}"


def _call(turn: Turn) -> str:
    script = script_in(turn.tool, turn.arguments)
    what = f"$ {one_line(script, _COMMAND)}" if script else f"{turn.tool} {turn.path or ''}".strip()
    if turn.failed:
        errors = "\n".join(line for _, line in turn.errors) or turn.item.text
        asked = "" if script or turn.path else f" {one_line(to_json(turn.arguments), _COMMAND)}"
        return f"{what}{asked}\nFAILED: {_trimmed(errors, _ERROR)}"
    if script and any(command.role == "acts" for command in turn.commands):
        return f"{what}\n{'ok' if turn.ran else 'not run'}: {one_line(turn.item.text, _OUTPUT)}"
    return what if turn.edits else ""


def _trimmed(text: str, most: int) -> str:
    """The middle goes, since a text opens with its subject and closes with its outcome."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} […] {text[-most // 3 :]}"
