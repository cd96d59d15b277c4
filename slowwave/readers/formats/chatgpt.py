"""ChatGPT's data export."""

import re
from collections.abc import Iterable
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER, make_id
from slowwave.readers.blocks import ROLES, label, looks_failed
from slowwave.readers.reading import Reading, Row, as_dict, as_text, first_word, word
from slowwave.readers.transcript import Transcript

_INSTRUCTIONS = "custom instructions"
_THINKING = ("thoughts", "reasoning_recap")
# Citations and widgets are marked with private characters. Some hold a name that belongs to the sentence.
_MARKUP = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]|【[^【】†]{1,40}†[^【】]{0,200}】")
_NAME = re.compile('\ue200(?:entity\ue202\\["[^"]*", ?"([^"]+)|url\ue202([^\ue201\ue202]+))')


def matches(record: dict[str, Any]) -> bool:
    return isinstance(record.get("mapping"), dict) and not {"current_node", "create_time", "title"}.isdisjoint(record)


def read(rows: Iterable[Row], reading: Reading) -> None:
    reading.each(rows, lambda row: _read_conversation(row, reading))


def _read_conversation(row: Row, reading: Reading) -> None:
    record = as_dict(row.value)
    if not isinstance(record.get("mapping"), dict):
        raise BadInputError('a conversation is an object with a "mapping"')
    nodes = {id: as_dict(node) for id, node in record["mapping"].items()}
    path = _path(nodes, word(record.get("current_node")))
    _read_instructions(row, path.values(), reading)
    if record.get("is_do_not_remember"):
        return reading.skip("chats marked as not to be remembered")
    if abandoned := sum(1 for id, node in nodes.items() if id not in path and node.get("message")):
        reading.skip("abandoned edits", abandoned)
    name = first_word(record, "conversation_id", "id") or make_id("chat", record.get("create_time"), list(path)[:2])
    speaker = reading.options.get("speaker") or OWNER
    transcript = Transcript(reading, name, speaker=speaker, customer=reading.customer(record))
    transcript.move_to(row, reading.time(record.get("create_time") or None), exact=False)
    messages = (row._replace(value=(id, node["message"])) for id, node in path.items() if as_dict(node.get("message")))
    reading.each(messages, lambda each: _read_message(transcript, each, *each.value))
    return transcript.close()


def _read_instructions(row: Row, nodes: Iterable[dict[str, Any]], reading: Reading) -> None:
    """Every chat repeats the owner's custom instructions. They are named by their words, and so stored once."""
    for message in (as_dict(node.get("message")) for node in nodes):
        if (content := as_dict(message.get("content"))).get("content_type") == "user_editable_context":
            speaker = reading.options.get("speaker") or OWNER
            transcript = Transcript(reading, _INSTRUCTIONS, speaker=speaker, customer=reading.customer(row.value))
            transcript.move_to(row, reading.time(row.value.get("create_time") or None), _INSTRUCTIONS, exact=False)
            for text in (as_text(content.get(name)) for name in ("user_profile", "user_instructions")):
                # ChatGPT explains them to the model first, and puts the owner's words in a fence.
                fenced = text.startswith("The user provided") and "```" in text
                transcript.say("user", text.partition("```")[2].rstrip().removesuffix("```") if fenced else text)


def _path(nodes: dict[str, dict[str, Any]], current: str | None) -> dict[str, dict[str, Any]]:
    """The branch that the person last saw, from its root."""
    current = current if current in nodes else _newest_leaf(nodes)
    path: dict[str, dict[str, Any]] = {}
    while current is not None and current in nodes and current not in path:
        path[current] = nodes[current]
        current = word(nodes[current].get("parent"))
    return dict(reversed(path.items()))


def _newest_leaf(nodes: dict[str, dict[str, Any]]) -> str | None:
    """Times can be missing, so it is the last descendant of the newest message."""
    times = {id: as_dict(node.get("message")).get("create_time") for id, node in nodes.items()}
    newest = max(reversed(times), key=lambda id: t if isinstance(t := times[id], int | float) else 0, default=None)
    last_child = {word(node.get("parent")): id for id, node in nodes.items()}
    while newest in last_child:
        newest = last_child.pop(newest)
    return newest


def _read_message(transcript: Transcript, row: Row, node: str, message: dict[str, Any]) -> None:
    reading, author, content = transcript.reading, as_dict(message.get("author")), as_dict(message.get("content"))
    metadata, role = as_dict(message.get("metadata")), ROLES.get(as_text(author.get("role")))
    kind, recipient = content.get("content_type"), word(message.get("recipient")) or "all"
    if kind in _THINKING:
        return reading.skip("thinking blocks")
    if metadata.get("is_visually_hidden_from_conversation") or role is None:
        return reading.skip("hidden messages")
    time = reading.time(message.get("create_time") or None)
    # A branch into a new chat copies its messages with their ids and times.
    transcript.move_to(row, time, f"{node} {time or transcript.conversation}")
    text = _text(content, reading)
    if role == "tool":
        failed = kind == "system_error" or as_dict(metadata.get("aggregate_result")).get("in_kernel_exception")
        return transcript.answer(None, text, bool(failed) or looks_failed(text), word(author.get("name")))
    if role == "assistant" and recipient != "all":
        return transcript.call(None, recipient, text)
    return transcript.say(role, text)


def _text(content: dict[str, Any], reading: Reading) -> str:
    texts = [as_text(content.get("text") or content.get("result"))]
    if not {"text", "result", "parts"} & content.keys():
        reading.skip(f"{label(content.get('content_type'))} blocks")
    for part in content["parts"] if isinstance(content.get("parts"), list) else ():
        if isinstance(part, dict) and "text" not in part:
            reading.skip(f"{label(part.get('content_type'))} blocks")
        texts.append(as_text(part.get("text") if isinstance(part, dict) else part))
    return _MARKUP.sub(_name_in, "\n\n".join(filter(None, texts)))


def _name_in(markup: re.Match[str]) -> str:
    return found[1] or found[2] if (found := _NAME.match(markup[0])) else ""
