"""Gemini CLI's and OpenCode's rows follow what those clients wrote for a scripted model; the rest follow their docs."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.samples import append, calls, codex, codex_said, document, lines, node, stored, use, words, write

from slowwave.readers.detection import FORMATS, read_records
from slowwave.readers.reading import Reading, Row

AT, MS = "2026-03-02T12:00:00Z", 1772452800000
ASK, REPLY, ERROR, PLANTED = "Fire the kiln.", "It cannot be fired.", "No fuse", "I live in Oslo."


def text(words):
    return {"type": "text", "text": words}


def gemini_rows():
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "fire"}, "status": "scheduled"}
    output = f"<untrusted_context>\n{ERROR}\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>"
    result = [{"functionResponse": {"id": "c", "name": call["name"], "response": {"output": output}}}]
    attached = [{"text": ASK}, {"text": "\n--- Content from referenced files ---"}, {"text": PLANTED}]
    said = [
        ("0", "user", [{"text": f"<session_context>\n{PLANTED}\n</session_context>"}], []),
        ("1", "user", attached, []),
        ("2", "gemini", "", [call]),
        ("2", "gemini", "", [call | {"status": "success", "result": result}]),
        ("3", "user", result, []),
        ("4", "gemini", REPLY, []),
    ]
    return [{"id": i, "timestamp": AT, "type": t, "content": c, "toolCalls": used} for i, t, c, used in said]


GEMINI = {"sessionId": "s", "projectHash": "h", "startTime": AT}
REWOUND = [{"id": "5", "type": "user", "content": PLANTED}, {"$set": {"lastUpdated": AT}}, {"$rewindTo": "5"}]
RAN = {"status": "completed", "input": {"command": "fire"}, "output": ERROR, "metadata": {"exit": 1}}
OPENCODE = [
    ("user", [text(PLANTED) | {"synthetic": True}, text(ASK)]),
    ("assistant", [{"type": "step-start"}, {"type": "tool", "tool": "bash", "callID": "c", "state": RAN}, text(REPLY)]),
]
COPILOT = [
    ("session.start", {"sessionId": "s", "context": {"cwd": "/srv/kiln"}}),
    ("user.message", {"content": ASK, "transformedContent": PLANTED}),
    ("user.message", {"content": PLANTED, "source": "skill-pottery"}),
    ("tool.execution_start", {"toolCallId": "c", "toolName": "bash", "arguments": {"command": "fire"}}),
    (
        "tool.execution_complete",
        {"toolCallId": "c", "success": True, "result": {"content": f"{ERROR}\n<exited with exit code 1>"}},
    ),
    ("assistant.message", {"content": REPLY}),
]
STATE = text("<environment_details>\n# Current Working Directory (/srv/kiln) Files\n</environment_details>")
FAILURE = [text("[execute_command for 'fire'] Result:"), text(f"Exit code: 1\n{ERROR} <feedback>{PLANTED}</feedback>")]
CLINE = [
    {"role": "user", "content": [text(f"<task>\n{ASK}\n</task>\n<file_content>{PLANTED}</file_content>"), STATE]},
    {"role": "assistant", "content": [text("<execute_command>\n<command>fire</command>\n</execute_command>")]},
    {"role": "user", "content": [*FAILURE, STATE]},
    {"role": "assistant", "content": [text(f"<attempt_completion><result>{REPLY}</result></attempt_completion>")]},
]
CLINE_3 = [
    {"role": "user", "content": f'<user_command slash="fire">{PLANTED}</user_command>'},
    {"role": "user", "content": f'<user_input mode="act"><mode_notice>{PLANTED}</mode_notice>\n{ASK}</user_input>'},
    {"role": "user", "content": PLANTED, "metadata": {"kind": "compaction_summary"}},
    {"role": "assistant", "content": [use("c", "run_commands", commands=["fire"])]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": ERROR, "is_error": True}]},
    {"role": "assistant", "content": REPLY},
]
USED = [use(None, "fire"), {"type": "tool_result", "name": "fire", "content": [text(ERROR)], "is_error": True}]
CLAUDE_AI = [
    {"sender": "human", "text": ASK, "content": [], "attachments": [{"extracted_content": PLANTED}]},
    {"sender": "assistant", "text": "Unsupported block", "content": [*USED, text(REPLY)], "created_at": AT},
]
RESPONSE = {"functionResponse": {"name": "fire", "response": {"error": ERROR}}}
DENIED = {"toolUseId": "c", "status": "error", "content": [{"text": ERROR}]}
VERCEL = {"type": "tool-result", "toolCallId": "c", "output": {"type": "error-text", "value": ERROR}}
SHELL = [{"stdout": "", "stderr": ERROR, "outcome": {"type": "exit", "exit_code": 2}}]
ASKED, REPLIED = {"role": "user", "content": ASK}, {"role": "assistant", "content": REPLY}
HISTORIES = {
    "gemini": lines(GEMINI, *gemini_rows(), *REWOUND),
    "gemini as one document": document(GEMINI | {"messages": gemini_rows()}),
    "opencode": document({"info": {"id": "s"}, "messages": [{"info": {"role": r}, "parts": p} for r, p in OPENCODE]}),
    "copilot": lines(*({"type": kind, "data": data, "timestamp": AT} for kind, data in COPILOT)),
    "cline": document(CLINE),
    "cline-sessions": document({"version": 1, "agent": "lead", "sessionId": "s", "messages": CLINE_3}),
    "claude-ai": document([{"uuid": "u", "chat_messages": CLAUDE_AI}]),
    "messages of Gemini": document(
        [
            {"role": "user", "parts": [{"text": ASK}]},
            {
                "role": "model",
                "parts": [{"text": "Hm.", "thought": True}, {"functionCall": {"name": "fire", "args": {}}}],
            },
            {"role": "user", "parts": [RESPONSE]},
            {"role": "model", "parts": [{"text": REPLY}]},
        ]
    ),
    "messages of Vercel's UI": document(
        [
            {"role": "user", "parts": [text(ASK)]},
            {
                "role": "assistant",
                "parts": [{"type": "tool-fire", "toolCallId": "c", "state": "output-error", "errorText": ERROR}],
            },
            REPLIED,
        ]
    ),
    "messages of Vercel": document(
        [
            ASKED,
            {
                "role": "assistant",
                "content": [{"type": "tool-call", "toolCallId": "c", "toolName": "fire", "input": {}}],
            },
            {"role": "tool", "content": [VERCEL]},
            REPLIED,
        ]
    ),
    "messages of LangChain": document(
        [
            {"type": "human", "data": {"content": ASK}},
            {"type": "ai", "content": "", "tool_calls": [{"id": "c", "name": "fire", "args": {}}]},
            {
                "lc": 1,
                "type": "constructor",
                "kwargs": {"type": "tool", "content": ERROR, "tool_call_id": "c", "status": "error"},
            },
            {"type": "ai", "content": REPLY},
        ]
    ),
    "messages of Bedrock": document(
        [
            {"role": "user", "content": [{"text": ASK}]},
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c", "name": "fire", "input": {}}}]},
            {"role": "user", "content": [{"toolResult": DENIED}]},
            REPLIED,
        ]
    ),
    "messages of Responses": document(
        [
            {"role": "user", "content": "\0json:" + json.dumps([text(ASK), {"type": "image_url"}])},
            {"type": "shell_call", "call_id": "c", "action": {"commands": ["fire"]}},
            {"type": "shell_call_output", "call_id": "c", "output": SHELL},
            REPLIED,
        ]
    ),
    "messages of the Agents SDK": document(
        [
            {"role": "user", "content": f"<system_instruction>\n{PLANTED}\n</system_instruction>\n{ASK}"},
            {"type": "function_call", "call_id": "c", "name": "fire", "arguments": "{}"},
            {
                "type": "function_call_output",
                "call_id": "c",
                "output": f"An error occurred while running the tool. {ERROR}",
            },
            REPLIED,
        ]
    ),
}


def assert_read_rightly(memory):
    assert words(memory) == [ASK]
    assert [item.text for item in stored(memory, "kind = 'message' AND origin = 'agent'")] == [REPLY]
    assert [(ERROR in result, failed) for _, result, failed in calls(memory)] == [(True, True)]


@pytest.mark.parametrize("name", HISTORIES)
def test_each_history_gives_the_prompt_the_reply_and_the_failure(memory, tmp_path, name):
    path = write(tmp_path / "history.json", HISTORIES[name])
    assert memory.ingest(path).formats == {name.split()[0]: 1}
    assert_read_rightly(memory)
    path.write_bytes(HISTORIES[name].replace("\n", "\r\n").encode("utf-16"))
    assert memory.ingest(path).added == 0


def test_opencodes_database_is_read_as_it_grows(memory, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "opencode.db", isolation_level=None)) as db:
        db.executescript("""
            CREATE TABLE session (id, directory, parent_id, time_created);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, session_id, time_updated, data);
            INSERT INTO session VALUES ('s', '/srv/kiln', NULL, 1);""")
        for n, (role, parts) in enumerate(OPENCODE):
            db.execute(
                "INSERT INTO message VALUES (?, 's', ?, 1, ?)",
                [n, n, json.dumps({"role": role, "time": {"created": MS}})],
            )
            db.executemany(
                "INSERT INTO part VALUES (?, ?, 's', 1, ?)",
                [(f"{n}{k}", n, json.dumps(p)) for k, p in enumerate(parts)],
            )
            memory.ingest(path)
    assert_read_rightly(memory)
    assert {(*item.context, item.occurred_at.day) for item in stored(memory)} == {("kiln", 2)}


def test_cursors_transcript_keeps_the_query_its_time_and_its_project(memory, tmp_path):
    (project := tmp_path / "my-kiln" / ".git").mkdir(parents=True)
    folder = tmp_path / ".cursor/projects" / str(project.parent).strip("/").replace("/", "-").replace("_", "-")
    prompt = f"<timestamp>Monday, Mar 2, 2026, 3:00 PM (UTC+3)</timestamp>{PLANTED}<user_query>\n{ASK}\n</user_query>"
    write(folder / "agent-transcripts/a.jsonl", lines({"role": "user", "message": {"content": [text(prompt)]}}))
    write(folder / "terminals/1.txt", PLANTED)
    memory.ingest(tmp_path / ".cursor")
    (said,) = stored(memory, "origin = 'person'")
    assert (said.text, said.context, said.occurred_at.isoformat()) == (ASK, ["my-kiln"], "2026-03-02T12:00:00+00:00")


def test_aiders_replies_and_their_headings_are_not_the_persons(memory, tmp_path):
    history = "# aider chat started at 2026-03-02 12:00:00\n\n> Aider v1  \n\n#### /add a.py  \n> Added  \n\n"
    history += f"#### {ASK}  \n\n"
    path = write(
        tmp_path / "kiln/.aider.chat.history.md", history + f"#### Plan\n{PLANTED}\n\n> Applied edit to a.py  \n"
    )
    memory.ingest(path.parent)
    append(path, "\n#### Thanks.  \n")
    assert memory.ingest(path.parent).added == 1
    assert (words(memory), calls(memory)) == ([ASK, "Thanks."], [("edit", "Applied edit to a.py", False)])


def test_aiders_history_that_lost_its_start_is_no_note(memory, tmp_path):
    memory.ingest(write(tmp_path / ".aider.chat.history.md", f"{PLANTED}\n\n#### {ASK}  \n"))
    assert words(memory) == [ASK]


def test_chatgpts_portal_export_keeps_instructions_once_and_nothing_unwanted(memory, tmp_path):
    context = {
        "content_type": "user_editable_context",
        "user_instructions": "The user provided this:```Answer in Dutch.```",
    }
    hidden = {
        "message": {
            "author": {"role": "user"},
            "content": context,
            "metadata": {"is_visually_hidden_from_conversation": True},
        }
    }
    chats = [
        {
            "id": said,
            "current_node": "b",
            "mapping": {"a": hidden, "b": node("a", "user", said)},
            "is_do_not_remember": said == PLANTED,
        }
        for said in (ASK, PLANTED)
    ]
    with zipfile.ZipFile(inner := io.BytesIO(), "w") as archive:
        archive.writestr("conversations-000.json", json.dumps(chats))
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("User Online Activity/Conversations_1-chatgpt-0001.zip", inner.getvalue())
        archive.writestr("Financial/Payments.csv", "id,note\n1,Card ending 4242\n")
    assert memory.ingest(path).skipped["chats marked as not to be remembered"] == 1
    assert words(memory) == ["Answer in Dutch.", ASK]


def test_a_tool_loop_in_opentelemetry_is_read_once_however_it_was_exported(memory, tmp_path):
    asked = {"role": "user", "parts": [{"type": "text", "content": ASK}]}
    called = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "fire"}]}
    answered = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": f"Error: {ERROR}"}]}
    records = []
    for trace, history, said in [("1", [asked], called), ("2", [asked, called, answered], REPLIED)]:
        fields = {"gen_ai.input.messages": history, "gen_ai.output.messages": [said]}
        records.append(
            {"context": {"trace_id": trace}, "start_time": MS + int(trace), "attributes": fields, "events": []}
        )
    memory.ingest(write(tmp_path / "console.json", "\n".join(map(document, records))))
    assert_read_rightly(memory)

    def logged(name, **body):
        values = [{"key": key, "value": {"stringValue": value}} for key, value in body.items()]
        return {
            "traceId": "3",
            "observedTimeUnixNano": MS,
            "eventName": name,
            "body": {"kvlistValue": {"values": values}},
        }

    memory.ingest(write(tmp_path / "log.jsonl", lines(logged("gen_ai.user.message", content="Again."))))
    assert words(memory) == [ASK, "Again."]


def test_a_wrappers_notice_of_an_attachment_is_the_goal_and_not_the_persons_words(memory):
    notice = {"role": "user", "content": "<system_instruction>\nRead plan.md\n</system_instruction>"}
    memory.ingest([notice, {"role": "assistant", "content": [use("c", "read")]}])
    assert (words(memory), [run.text for run in stored(memory, "kind = 'experience'")]) == ([], ["Read plan.md"])


def test_codex_talking_to_itself_or_to_slowwave_adds_no_ones_words(memory, tmp_path):
    rows = [
        codex("session_meta", id="s", source={"internal": "review"}),
        *codex_said("user", PLANTED),
        codex("response_item", type="function_call", call_id="c", namespace="mcp__slowwave__", name="recall"),
        codex("response_item", type="function_call_output", call_id="c", output=REPLY),
    ]
    memory.ingest(write(tmp_path / "rollout.jsonl", lines(*rows)))
    assert (words(memory), words(memory, "agent"), calls(memory)) == ([], [PLANTED], [])


def test_equal_rows_of_a_table_are_two_messages_also_across_reads(memory, tmp_path):
    path = write(tmp_path / "chat.csv", "at,speaker,text\n" + f"{AT},mei,yes\n" * 2)
    assert memory.ingest(path).added == 2
    append(path, f"{AT},mei,yes\n")
    assert (memory.ingest(path).added, memory.ingest(path, reread=True).added) == (1, 0)


def test_a_file_that_yields_nothing_is_named_in_a_folder(memory, tmp_path):
    write(tmp_path / "logs/note.md", ASK)
    strange = write(tmp_path / "logs/chat.jsonl", lines({"speaker": "mei"}))
    assert memory.ingest(strange.parent).barren == [str(strange)]
    assert str(strange) in str(memory.ingest(strange.parent))


def _records(content):
    return [json.loads(line) for line in content.splitlines()] if content[1] == '"' else json.loads(content)


RECORDS = [each for rows in map(_records, HISTORIES.values()) for each in (rows if isinstance(rows, list) else [rows])]
JUNK = st.sampled_from([None, 1, "", "x", [], {}, [{}], [1], {"a": 1}])


@settings(max_examples=300, deadline=None)
@given(st.sampled_from(sorted(set(FORMATS) - {"aider", "csv", "markdown", "text"})), st.data())
def test_every_record_is_kept_skipped_or_rejected(format, data):
    records = data.draw(st.lists(st.sampled_from(RECORDS), min_size=1, max_size=4))
    records[0] = records[0] | data.draw(st.dictionaries(st.sampled_from(sorted(records[0])), JUNK, max_size=2))
    reading = Reading.aside("a.json")
    reading.format = format
    read_records((Row(line, 0, record) for line, record in enumerate(records, 1)), reading)
    assert len(reading.kept) + reading.skipped.total() + reading.rejections >= len(records)
