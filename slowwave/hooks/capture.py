"""Keeps what is new in a transcript. Standard library only."""

from slowwave.hooks.background import start_verifying
from slowwave.hooks.call import Call
from slowwave.hooks.heartbeat import note_failure
from slowwave.readers.capture import capture_transcript
from slowwave.skills.open_attempts import has_open_attempt
from slowwave.warehouse.heartbeat import Heartbeat, write_heartbeat
from slowwave.warehouse.principals import authenticate


def capture(call: Call) -> None:
    space, event = call.space, call.field("hook_event_name")
    try:
        caller = authenticate(space, call.token)
        caller.require("observe")
        # A session that is not saved has no transcript.
        if transcript := call.payload["agent_transcript_path" if event == "SubagentStop" else "transcript_path"]:
            capture_transcript(space, caller, transcript)
            write_heartbeat(space, Heartbeat())
    except Exception as error:
        note_failure(space, error)
        raise
    if event == "Stop" and has_open_attempt(space, call.conversation):
        start_verifying(space, call.conversation, call.folder)  # a verifier may run a whole test suite
