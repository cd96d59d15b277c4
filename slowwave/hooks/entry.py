"""`slowwave hook`: reads the host's JSON on stdin, and always exits 0."""

import json
import os
import sys
import threading
from contextlib import suppress
from typing import Any

from slowwave.hooks.capture import capture, note_failure, note_prompt
from slowwave.warehouse.space import Space

# After this long a hook gives up. A write is one transaction, and the next capture goes on from where this one got.
PATIENCE = {"SessionStart": 8, "UserPromptSubmit": 4, "Stop": 8, "PreCompact": 25, "SessionEnd": 8}


def run_hook(arguments: list[str]) -> None:
    watchdog = _give_up_after(min(PATIENCE.values()))
    try:
        options = dict(zip(arguments[::2], arguments[1::2], strict=False))
        payload = json.loads(sys.stdin.buffer.read())
        event = payload["hook_event_name"]
        # A teacher may itself be a coding agent with our hooks. Its prompts are not the owner's words.
        if event in PATIENCE and not os.environ.get("SLOWWAVE_TEACHING"):
            watchdog.cancel()
            watchdog = _give_up_after(PATIENCE[event])
            if text := serve(Space.at(options.get("--home"), options.get("--space")), event, payload):
                print(
                    json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}), flush=True
                )
    except Exception as error:
        with suppress(OSError):
            print(f"slowwave hook: {error!r}", file=sys.stderr)
    finally:
        watchdog.cancel()


def serve(space: Space, event: str, payload: dict[str, Any]) -> str | None:
    """What to add to the agent's context, if anything."""
    token = os.environ.get("SLOWWAVE_TOKEN")
    conversation, folder = str(payload.get("session_id", "")), str(payload.get("cwd") or ".")
    if event in ("SessionStart", "UserPromptSubmit"):
        from slowwave.hooks import context

        if event == "SessionStart":
            return context.briefing(space, token, conversation, folder)
        note_prompt(space, conversation)
        return context.for_prompt(space, token, conversation, folder, str(payload.get("prompt", "")))
    try:
        capture(space, token, payload["transcript_path"], conversation, folder, finished=event == "Stop")
    except Exception as error:
        note_failure(space, error)
        raise
    return None


def _give_up_after(seconds: float) -> threading.Timer:
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()
    return timer
