"""Respells the messages of Gemini, Vercel, LangChain, Bedrock and Responses as those of OpenAI and Anthropic."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from slowwave.readers.blocks import RESPELT, looks_failed, result_text
from slowwave.readers.reading import as_dict, as_text, dicts, first_word

_LANGCHAIN = ("human", "ai", "system", "tool")
_ENCODED = "\0json:"  # how Hermes keeps blocks in a text column


def is_foreign(record: dict[str, Any]) -> bool:
    """Whether it is a message that `matches` could not tell by a role."""
    return _langchain(record) is not None or ("role" in record and isinstance(record.get("parts"), list))


def respelt(message: dict[str, Any]) -> dict[str, Any]:
    message = _langchain(message) or message
    if "role" not in message and (blocks := list(_responses_item(message))):
        return {"role": "assistant", "content": blocks}
    content = message.get("content")
    if content is None and isinstance(message.get("parts"), list):
        content = message["parts"]
    elif isinstance(content, str) and content.startswith(_ENCODED):
        with suppress(ValueError):
            content = json.loads(content.removeprefix(_ENCODED))
    if not isinstance(content, list):
        return message
    blocks = [each for block in content for each in (_blocks(block) if isinstance(block, dict) else [block])]
    if message.get("role") in ("tool", "function") and any(RESPELT in each for each in dicts(blocks)):
        return message | {"role": "assistant", "content": list(dicts(blocks))}  # each result names its own call
    return message | {"content": blocks}


def _langchain(record: dict[str, Any]) -> dict[str, Any] | None:
    """A model's dump, `messages_to_dict` with its `data`, or `dumpd` with its `kwargs`."""
    fields = as_dict(record.get("kwargs") if "lc" in record else record.get("data")) or record
    kind = fields.get("type", record.get("type"))
    if "role" in record or kind not in _LANGCHAIN or "content" not in fields:
        return None
    if any(block.get("type") == "tool_use" for block in dicts(fields["content"])):  # `tool_calls` repeats them
        return fields | {"role": kind, "tool_calls": None}
    return fields | {"role": kind}


def _call(id: object, name: object, arguments: object) -> dict[str, Any]:
    return {"type": "tool_use", "id": id, "name": name, "input": arguments, RESPELT: True}


def _result(id: object, output: object, failed: bool, name: object = None) -> dict[str, Any]:
    text = result_text(output)
    block = {"type": "tool_result", "tool_use_id": id, "name": name, "content": text, RESPELT: True}
    return block | {"is_error": failed or looks_failed(text)}


def _blocks(block: dict[str, Any]) -> Iterator[dict[str, Any]]:
    kind = as_text(block.get("type"))
    if block.get("thought") or "reasoningContent" in block:
        yield {"type": "thinking"}
    elif call := as_dict(block.get("functionCall") or block.get("function_call")):
        yield _call(call.get("id"), call.get("name"), call.get("args"))
    elif reply := as_dict(block.get("functionResponse") or block.get("function_response")):
        yield _result(reply.get("id"), *function_response(reply), reply.get("name"))
    elif call := as_dict(block.get("toolUse")):
        yield _call(call.get("toolUseId"), call.get("name"), call.get("input"))
    elif reply := as_dict(block.get("toolResult")):
        texts = (result_text(each.get("text", each.get("json", "[media]"))) for each in dicts(reply.get("content")))
        yield _result(reply.get("toolUseId"), "\n".join(texts), reply.get("status") == "error")
    elif kind.startswith("tool-") or kind == "dynamic-tool":
        yield from _vercel_tool(kind, as_dict(block.get("toolInvocation")) or block)
    else:
        yield block


def function_response(reply: dict[str, Any]) -> tuple[str, bool]:
    """The text of Gemini's `functionResponse`, and whether it reports an error."""
    response = as_dict(reply.get("response"))
    if response.get("error"):
        return result_text(response["error"]), True
    return result_text(response["output"] if response.keys() == {"output"} else response), False


def _vercel_tool(kind: str, part: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A model's message has the call and the result as two parts, and a UI's message as one."""
    id, name = part.get("toolCallId"), part.get("toolName") or kind.removeprefix("tool-")
    if kind != "tool-result":
        yield _call(id, name, part.get("input", part.get("args")))
    if part.get("state") in ("output-error", "output-denied"):
        yield _result(id, part.get("errorText"), True)
    elif "output" in part or "result" in part:
        output, failed = part.get("output", part.get("result")), part.get("isError") is True
        if kind == "tool-result" and as_dict(output).keys() >= {"type", "value"}:
            output, failed = as_dict(output)["value"], as_text(as_dict(output)["type"]).startswith("error")
        yield _result(id, output, failed)


def _responses_item(item: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Calls other than those of functions. The ones that the server runs have no item for their result."""
    kind, id = as_text(item.get("type")), first_word(item, "call_id", "id")
    if not re.fullmatch(r"(?!function_)\w+_call(?:_output)?", kind):
        return
    failed = item.get("status") == "failed" or bool(item.get("error"))
    output = item.get("error") or item.get("output") or item.get("outputs") or item.get("results")
    if kind.endswith("_call"):
        given = (
            item[name] for name in ("arguments", "input", "action", "operation", "code", "queries") if name in item
        )
        name = first_word(item, "name") or kind.removesuffix("_call")
        yield _call(id, "__".join(filter(None, [first_word(item, "server_label"), name])), next(given, None))
    if kind == "shell_call_output":
        runs = list(dicts(output))
        failed |= any(as_dict(run.get("outcome")).get("exit_code") != 0 for run in runs)
        output = "\n".join(text for run in runs for name in ("stdout", "stderr") if (text := as_text(run.get(name))))
    if kind.endswith("_output") or "call_id" not in item:
        yield _result(id, output, failed)
