"""The content of one message, in the blocks of OpenAI, Anthropic and their kin. Standard library only."""

import re
from typing import Any

from slowwave.model.item import to_json
from slowwave.readers.reading import as_dict, as_text, dicts, first_word, word
from slowwave.readers.transcript import Transcript

ROLES = {
    **dict.fromkeys(("user", "human", "customer", "使用者", "用户", "用戶"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent", "gpt", "助理", "助手"), "assistant"),
    **dict.fromkeys(("system", "developer", "系統", "系统"), "system"),
    **dict.fromkeys(("tool", "function", "toolresult", "工具"), "tool"),
}
RESPELT = "respelt"  # marks a block that dialects.py made
_TEXT = ("text", "input_text", "output_text", "refusal")
_MEDIA = ("image", "input_image", "image_url", "audio", "document", "input_file")
_THINKING = ("thinking", "redacted_thinking", "reasoning")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "toolCall", "tool_call")
_ERROR = re.compile(
    r'\s*(?:(?:Error|ERROR|error)\b|Traceback \(most|(?:错误|錯誤)[:：]|\{\s*"error"\s*:\s*(?:true|"[^"]|\{\s*")'
    r"|An error occurred while (?:running the tool|parsing tool arguments))"
)


def looks_failed(result: str) -> bool:
    """For formats that have no flag."""
    return bool(_ERROR.match(result))


def result_text(content: object) -> str:
    """A result is text, blocks, or any JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and any(as_dict(block).get("type") in (*_TEXT, *_MEDIA) for block in content):
        return "\n".join(map(_block_text, content))
    return to_json(content)


def _block_text(block: object) -> str:
    kind, text = as_dict(block).get("type"), as_dict(block).get("text")
    return f"[{kind}]" if kind in _MEDIA else text if kind in _TEXT and isinstance(text, str) else to_json(block)


def read_content(transcript: Transcript, role: str, content: object, actor: str | None = None) -> None:
    """Text blocks that follow one another are one message."""
    texts: list[str] = []
    for block in content if isinstance(content, list) else [content]:
        if not isinstance(block, dict):
            texts.append(block if isinstance(block, str) else word(block) or "")
            continue
        kind = as_text(block.get("type")) or ("text" if "text" in block else "untyped")
        if kind in _TEXT:
            texts.append(as_text(block.get("text") or block.get("content") or block.get("refusal")))
        elif kind in _CALLS or kind.endswith("tool_result"):
            transcript.say(role, "\n\n".join(texts), actor)
            texts.clear()
            _read_tool_block(transcript, kind, block)
        else:
            transcript.reading.skip("thinking blocks" if kind in _THINKING else f"{label(kind)} blocks")
    transcript.say(role, "\n\n".join(texts), actor)


def read_calls(transcript: Transcript, message: dict[str, Any]) -> None:
    """OpenAI keeps calls beside the content."""
    for call in dicts(message.get("tool_calls") or [message.get("function_call")]):
        function = as_dict(call.get("function") or call.get("custom")) or call
        _read_tool_block(transcript, "tool_call", {**function, "id": call.get("id")})


def _read_tool_block(transcript: Transcript, kind: str, block: dict[str, Any]) -> None:
    if kind in _CALLS:
        arguments = next((block[name] for name in ("input", "arguments", "args") if name in block), None)
        id = word(block.get("id"))
        transcript.call(id, word(block.get("name")) or "unknown", arguments, aside=bool(id) and RESPELT in block)
    else:
        text = result_text(block.get("content"))
        failed = block.get("is_error") is True or text.startswith("<tool_use_error>")
        failed |= as_text(as_dict(block.get("content")).get("type")).endswith("_error")  # a server's tool
        transcript.answer(first_word(block, "tool_use_id", "id"), text, failed, word(block.get("name")))


def label(kind: object) -> str:
    """A type's name as a report may show it. Reports reach logs, so it cannot be free text."""
    return kind if isinstance(kind, str) and re.fullmatch(r"[A-Za-z_.-]{1,32}", kind) else "unknown"
