import zipfile

import pytest
from pydantic import BaseModel
from readers.samples import append, calls, document, lines, node, otlp, result, span, stored, turn, use, words, write

from slowwave import Memory
from slowwave.readers import limits


def user(text, **more):
    return {"role": "user", "content": text, **more}


def bot(text):
    return {"role": "assistant", "content": text}


def asks(id, name, arguments="{}"):
    call = {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def answers(id, text):
    return {"role": "tool", "tool_call_id": id, "content": text}


RUN = [
    {"role": "system", "content": "You book kilns."},
    user([{"type": "text", "text": "Book Friday."}, {"type": "image_url", "image_url": {"url": "x"}}]),
    asks("1", "lost"),
    asks("1", "book", '{"day": "Friday"}'),
    answers("1", "Error: full"),
    user("Saturday, then."),
    asks("1", "book", "{not json"),
    answers("1", "No errors; booked"),
]


@pytest.mark.parametrize("content", [document(RUN), document({"messages": RUN}), lines(*RUN), lines(RUN, [])])
def test_a_result_pairs_with_the_latest_unanswered_call_in_any_layout(memory, tmp_path, content):
    report = memory.ingest(write(tmp_path / "run.json", content))
    assert [call for call in calls(memory) if call[1]] in (
        [("book", "Error: full", True), ("book", "No errors; booked", False)],
        [("book", "No errors; booked", False), ("book", "Error: full", True)],
    )
    assert (words(memory), words(memory, "injected")) == (["Book Friday.", "Saturday, then."], ["You book kilns."])
    assert (report.skipped["image_url blocks"], report.admitted["tool_call"]) == (1, 3)
    assert not any(item.time_exact for item in stored(memory))


def test_a_run_keeps_its_outcome_and_family(memory):
    memory.ingest({"id": "r1", "outcome": "Success", "family": "booking", "messages": RUN})
    (run,) = stored(memory, "kind = 'experience'")
    assert (run.text, run.conversation, run.body) == ("Book Friday.", "r1", {"outcome": "success", "family": "booking"})
    steps = {call.body["step"]: call.key for call in stored(memory, f"target = '{run.id}'")}
    assert steps == {1: "lost", 2: "book", 3: "book"}
    assert "another outcome" in memory.ingest({"id": "r1", "outcome": "failure", "messages": RUN}).rejected[0].reason


def test_anthropic_blocks_come_as_dicts_or_as_an_sdks_objects(memory):
    class Block(BaseModel):
        type: str
        text: str

    thinking = {"type": "thinking", "thinking": "Private."}
    memory.ingest(
        [
            user("Fire it."),
            bot([thinking, Block(type="text", text="Firing."), use("a", "fire", cone=6), use("b", "vent")]),
            user([result("b", "open"), result("a", [{"type": "text", "text": "no gas"}], is_error=True)]),
        ]
    )
    assert calls(memory) == [("fire", "no gas", True), ("vent", "open", False)]
    assert (words(memory), words(memory, "agent")) == (["Fire it."], ["Firing."])


def test_a_growing_list_is_one_conversation_and_a_stranger_with_the_same_greeting_is_another(memory):
    opening = [user("Hi"), bot("Hello")]
    memory.ingest(opening[:1])
    memory.ingest(opening)
    assert memory.ingest([*opening, user("Hi"), user("I am Ann.")]).added == 2
    memory.ingest([*opening, user("I am Bob.")])
    speakers = {item.text: item.actor for item in stored(memory)}
    assert speakers["I am Ann."] == stored(memory)[0].actor != speakers["I am Bob."]
    assert memory.ingest(opening).added == 0


def test_the_same_words_on_another_day_are_another_message(memory, tmp_path):
    for day in ("2025-03-14", "2025-03-15"):
        memory.ingest(write(tmp_path / f"{day}.jsonl", lines(user("Hi", session_id="s", timestamp=day))))
    assert words(memory) == ["Hi", "Hi"]


def test_a_log_of_interleaved_conversations_is_followed_by_its_tail_in_bounded_memory(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "OPEN_CONVERSATIONS", 3)
    rows = [{"type": "ping"}, *(user(f"Book {day}.", session_id=day) for day in "abcde")]
    memory.ingest(path := write(tmp_path / "log.jsonl", lines(*rows)))
    append(path, lines(*(row | {"session_id": day} for day in "da" for row in (asks("1", "book"), answers("1", day)))))
    assert memory.ingest(path).skipped == {}  # the first row was not met again
    runs = stored(memory, "kind = 'experience'")
    assert [(run.conversation, run.text, run.position) for run in runs] == [("d", "Book d.", 5), ("a", "", 9)]
    assert memory.ingest(path, reread=True).added == 0


def test_unnamed_speakers_are_apart_unless_named(memory, home, tmp_path):
    logs = [{"messages": [user("Hi"), user(f"I live in {city}.")]} for city in ("Oslo", "Rome")]
    report = memory.ingest(path := write(tmp_path / "log.jsonl", lines(*logs)))
    assert len({item.actor for item in stored(memory)} - {"owner"}) == 2
    assert "--speaker owner" in report.warnings[0]
    (mine := Memory(home, "mine")).ingest(path, speaker="owner")
    assert {item.actor for item in stored(mine)} == {"owner"}


def conversation(id="c"):
    code = {"content_type": "code", "text": "print(6 * 7)"}
    output = {
        "author": {"role": "tool", "name": "python"},
        "content": {"content_type": "execution_output", "text": "42"},
    }
    mapping = {
        "root": {"message": None},
        "hidden": node("root", "user", "I am a profile.", metadata={"is_visually_hidden_from_conversation": True}),
        "draft": node("hidden", "user", "Six times sevn?"),
        f"final{id}": node("hidden", "user", "Six times seven?", 1741944601),
        "think": node(f"final{id}", "assistant", "", content={"content_type": "thoughts", "thoughts": []}),
        f"code{id}": node("think", "assistant", "", content=code, recipient="python"),
        "out": node(f"code{id}", "tool", "", **output),
        "reply": node("out", "assistant", 'It is \ue200entity\ue202["n","42"]\ue201.\ue200cite\ue202turn0\ue201', None),
    }
    return {"id": id, "current_node": "reply", "mapping": mapping}


def test_a_chatgpt_export_keeps_the_branch_that_was_last_seen(memory, tmp_path):
    report = memory.ingest(write(tmp_path / "conversations.json", document([conversation()])))
    assert (words(memory), calls(memory)) == (["Six times seven?"], [("python", "42", False)])
    reply = stored(memory)[-1]
    assert (reply.text, reply.time_exact, reply.occurred_at.year) == ("It is 42.", False, 2025)
    assert report.skipped == {"abandoned edits": 1, "hidden messages": 1, "thinking blocks": 1}


def test_a_tree_with_no_current_node_or_with_a_loop_is_still_read(memory):
    loop = {"a": node("b", "user", "One."), "b": node("a", "user", "Two.")}
    leaves = {"x": node(None, "user", "Newer.", 1741944999), "y": node(None, "user", "Older.")}
    leaves["z"] = node("x", "user", "Undated.", None)
    memory.ingest([{"current_node": "b", "mapping": loop}, {"title": "t", "mapping": leaves}])
    assert words(memory) == ["One.", "Two.", "Newer.", "Undated."]


def test_a_split_export_is_read_from_its_zip_and_its_uploads_are_not(memory, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(2):
            archive.writestr(f"conversations-00{number}.json", document([conversation(str(number))]))
        archive.writestr("file-1-upload.md", "I am someone else's essay.")
        archive.writestr("user.json", "{}")
    report = memory.ingest(path)
    assert (words(memory), report.formats) == (["Six times seven?"] * 2, {"chatgpt": 2})
    assert stored(memory)[0].source == f"{path}/conversations-000.json"
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "unpacked")
    assert memory.ingest(tmp_path / "unpacked").added == 0


def test_a_mem0_memory_is_an_agents_word_and_its_update_replaces_it(memory, tmp_path):
    first = {"id": "m", "memory": "Lives in Oslo", "user_id": "mei", "created_at": "2025-03-14T20:00:00-07:00"}
    memory.ingest(write(tmp_path / "a.json", document({"results": [first]})))
    second = first | {"memory": "Lives in Rome", "updated_at": "2025-04-01T00:00:00Z"}
    memory.ingest(write(tmp_path / "b.json", lines({"results": [second]})))
    old, new = stored(memory)
    assert (old.origin, old.actor, old.occurred_at.isoformat()) == ("agent", "mei", "2025-03-15T03:00:00+00:00")
    assert new.replaces == old.id


@pytest.mark.parametrize(
    ("record", "format"),
    [
        ({"id": "m", "memory": "Likes ash", "role": "user", "actor_id": "mei"}, "mem0"),
        (user("Likes ash", data=[{"score": 1}], memory="on"), "messages"),
    ],
)
def test_a_field_that_another_format_has_too_does_not_mislead(memory, tmp_path, record, format):
    assert memory.ingest(write(tmp_path / "a.jsonl", lines(record))).formats == {format: 1}
    assert [item.text for item in stored(memory)] == ["Likes ash"]


def chat(trace, second, asked, said, **fields):
    return span(trace, second, {"gen_ai.input.messages": asked, "gen_ai.output.messages": [said], **fields})


@pytest.mark.parametrize("named", [{}, {"gen_ai.conversation.id": "c"}])
def test_spans_that_repeat_the_history_add_each_turn_once(memory, tmp_path, named):
    call = {"role": "assistant", "parts": [{"type": "tool_call", "id": "k", "name": "probe", "arguments": {"n": 1}}]}
    answer = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "k", "response": "no sensor"}]}
    history = [turn("user", "Hot?"), call, answer, turn("assistant", "Unknown."), turn("user", "Hot?")]
    agent = chat("t1", 0, history[:1], history[3], **named) | {"endTimeUnixNano": str(1741944605 * 10**9)}
    spans = [
        chat("t2", 10, history, turn("assistant", "Unknown."), **named),
        chat("t1", 3, history[:3], history[3]),
        span("t1", 2, {"gen_ai.tool.name": "probe", "gen_ai.tool.call.id": "k"}, status={"code": 2}),
        chat("t1", 1, history[:1], call),
        agent,
        span("t3", 20, {"gen_ai.usage.input_tokens": "12"}),
    ]
    report = memory.ingest(write(tmp_path / "traces.jsonl", lines(otlp(*spans[:2]), otlp(*spans[2:]))))
    assert [item.text for item in stored(memory, "kind = 'message'")] == ["Hot?", "Unknown."] * 2
    assert (calls(memory), report.skipped) == ([("probe", "no sensor", True)], {"spans that record no content": 1})
    assert len({item.conversation for item in stored(memory)}) == 1


def test_structured_attributes_and_lone_tool_spans_are_read(memory, tmp_path):
    def pairs(**fields):
        return {"kvlistValue": {"values": [{"key": key, "value": value} for key, value in fields.items()]}}

    def listed(value):
        return {"arrayValue": {"values": [value]}}

    part = pairs(type={"stringValue": "text"}, content={"stringValue": "Hot?"})
    message = {"key": "gen_ai.input.messages", "value": listed(pairs(role={"stringValue": "user"}, parts=listed(part)))}
    tools = [span("t", n, {"gen_ai.tool.name": "probe", "gen_ai.tool.call.result": f"{n}00"}) for n in (1, 2)]
    memory.ingest(write(tmp_path / "t.json", document(otlp(span("t", attributes=[message]), *tools))))
    assert (words(memory), calls(memory)) == (["Hot?"], [("probe", "100", False), ("probe", "200", False)])


CUSTOMERS = ["ann", "Ann", "../ann", "a/b", "a b", "default", "林"]
LOGS = {
    "a.jsonl": lambda: lines(*({"type": "message", "text": f"I am {c}.", "client": c} for c in CUSTOMERS)),
    "b.jsonl": lambda: lines(*({"metadata": {"client": c}, "messages": [user(f"I am {c}.")]} for c in CUSTOMERS)),
    "c.jsonl": lambda: lines(*(user(f"I am {c}.", client=c) for c in CUSTOMERS)),
    "d.csv": lambda: "Client,Text\n" + "".join(f"{c},I am {c}.\n" for c in CUSTOMERS),
    "e.json": lambda: document({"results": [{"memory": f"I am {c}.", "client": c} for c in CUSTOMERS]}),
    "f.json": lambda: document(
        otlp(*(span("t", 0, {"gen_ai.input.messages": [turn("user", f"I am {c}.")], "client": c}) for c in CUSTOMERS))
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_nothing_crosses_between_customers(memory, home, tmp_path, name):
    report = memory.ingest(write(tmp_path / name, LOGS[name]()), space_by="client")
    held = [[item.text for item in stored(Memory(home, space))] for space in report.spaces]
    assert sorted(held) == sorted([f"I am {customer}."] for customer in CUSTOMERS)
    assert (stored(memory), "ann" in report.spaces) == ([], True)
    assert {path.parent for path in tmp_path.rglob("inbox.sqlite")} == {home / "spaces" / s for s in report.spaces}


def test_a_record_with_no_customer_or_no_grant_is_rejected(memory, home):
    token = Memory(home, "ann").grant("bot", ["observe"]).token
    events = [{"type": "message", "text": "Hi", **more} for more in ({"client": "ann"}, {"client": "bob"}, {})]
    report = Memory(home, token=token).ingest(events, space_by="client")
    assert (report.spaces, [each.line for each in report.rejected], stored(memory)) == (["ann"], [2, 3], [])
