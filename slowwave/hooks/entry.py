"""`slowwave hook`: reads the client's JSON on stdin, and always exits 0."""

import json
import os
import sys
import threading
from contextlib import suppress
from typing import Any

from slowwave.hooks.call import Call, Refusal
from slowwave.warehouse.hook_log import note_call
from slowwave.warehouse.principals import authenticate
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

# After this long a hook gives up. A write is one transaction, and the next capture goes on from where this one got.
PATIENCE = {
    "SessionStart": 8,
    "SubagentStart": 8,
    "UserPromptSubmit": 4,
    "PreToolUse": 3,
    "PostToolUse": 3,
    "PostToolUseFailure": 3,
    "Stop": 8,
    "SubagentStop": 8,
    "PreCompact": 25,
    "SessionEnd": 8,
}
PROBE = "slowwave-doctor"  # the session of a call that only tests the hook, and must leave no trace
_CAPTURES = ("Stop", "SubagentStop", "PreCompact", "SessionEnd")


def run_hook(arguments: list[str]) -> None:
    watchdog = _give_up_after(PATIENCE["UserPromptSubmit"])
    try:
        options = dict(zip(arguments[::2], arguments[1::2], strict=False))
        payload = json.loads(sys.stdin.buffer.read())
        event = payload["hook_event_name"]
        # A teacher may itself be a coding agent with our hooks. Its prompts are not the owner's words.
        if event in PATIENCE and not os.environ.get("SLOWWAVE_TEACHING"):
            watchdog.cancel()
            watchdog = _give_up_after(PATIENCE[event])
            space = Space.at(options.get("--home"), options.get("--space"))
            if reply := serve(space, event, payload):
                print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **_output(reply)}}), flush=True)
            if payload.get("session_id") == PROBE:
                print(PROBE, file=sys.stderr)
            else:
                note_call(space, "codex" if options.get("--client") == "codex" else "claude-code")
    except Exception as error:
        with suppress(OSError):
            print(f"slowwave hook: {error!r}", file=sys.stderr)
    finally:
        watchdog.cancel()


def serve(space: Space, event: str, payload: dict[str, Any]) -> str | Refusal | None:
    """What to add to the agent's context, if anything."""
    call = Call(space, os.environ.get("SLOWWAVE_TOKEN"), payload | {"hook_event_name": event})
    call.probing = call.conversation == PROBE
    if event in _CAPTURES:
        from slowwave.hooks.capture import capture

        capture(call)
        return None
    if event == "UserPromptSubmit" and not call.probing:
        from slowwave.hooks.heartbeat import note_prompt

        note_prompt(space, call.conversation)
    if event == "SessionStart":
        space.refresh()  # only here: the hooks that run within a turn must be quick
    if not space.exists():
        return None
    authenticate(space, call.token).require("read")
    with Snapshot(space) as snapshot:
        if "ToolUse" in event:
            from slowwave.hooks import tools

            return tools.before(call, snapshot) if event == "PreToolUse" else tools.after(call, snapshot)
        from slowwave.hooks import context

        return context.for_prompt(call, snapshot) if event == "UserPromptSubmit" else context.briefing(call, snapshot)


def _output(reply: str | Refusal) -> dict[str, str]:
    if isinstance(reply, Refusal):
        return {"permissionDecision": "deny", "permissionDecisionReason": reply.reason}
    return {"additionalContext": reply}


def _give_up_after(seconds: float) -> threading.Timer:
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()
    return timer
