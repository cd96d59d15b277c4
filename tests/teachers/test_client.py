import threading
import time
from datetime import timedelta
from email.utils import format_datetime

import httpx
import pytest
from fake_teacher import Raw, add_settings, fake_teacher
from pydantic import BaseModel, Field
from support import reserved_port, snapshot_of, space_of

from slowwave.model.errors import BadInputError
from slowwave.model.times import now
from slowwave.teachers import BudgetError, Media, TeacherError, chat_teacher
from slowwave.teachers.http import retry_after
from slowwave.teachers.replies import parse
from slowwave.warehouse.reply_cache import cache_path

both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


class City(BaseModel):
    name: str = Field(max_length=40)


class Cities(BaseModel):
    cities: list[City] = []


def teacher_of(memory, name="fake", **options):
    return chat_teacher(snapshot_of(memory), memory._session.settings, name, **options)


def calls(memory):
    return [call.body for call in snapshot_of(memory).of_kind("teacher_call")]


@both_apis
def test_a_structured_reply_is_parsed_and_paid_for_once(memory, home, api):
    with fake_teacher(home, {"name": "台北"}, api=api, input_price=1e6) as requests:
        first = teacher_of(memory).ask("Where?", system="Be brief.", schema=City)
        again = teacher_of(memory).ask("Where?", system="Be brief.", schema=City)
    assert first.parsed == again.parsed == City(name="台北")
    assert first.tokens > 0 == again.tokens
    [request], [call] = requests, calls(memory)
    assert request.startswith("Be brief.") and request.endswith("Where?")
    assert (call["status"], call["tokens"], call["cost"]) == ("answered", first.tokens, len(request) // 4 + 1)
    if api == "openai":
        sent = request.json["response_format"]["json_schema"]
        assert sent["strict"] and sent["schema"]["additionalProperties"] is False and "maxLength" not in str(sent)
    else:
        schema = request.json["output_config"]["format"]["schema"]
        assert schema["additionalProperties"] is False and "maxLength" not in schema["properties"]["name"]


@pytest.mark.parametrize(
    ("api", "header", "value"),
    [("openai", "Authorization", "Bearer open-sesame"), ("anthropic", "x-api-key", "open-sesame")],
)
def test_the_key_comes_from_the_environment_and_is_never_shown(memory, home, monkeypatch, api, header, value):
    with fake_teacher(home, Raw("Bad key open-sesame", 401), api=api, api_key_env="FAKE_KEY") as requests:
        with pytest.raises(TeacherError, match="variable FAKE_KEY"):
            teacher_of(memory).ask("Hello")
        monkeypatch.setenv("FAKE_KEY", "open-sesame\n")
        with pytest.raises(TeacherError, match="401") as raised:
            teacher_of(memory).ask("Hello")
    assert [request.headers[header] for request in requests] == [value]
    assert "Bad key [redacted]" in raised.value.detail and "Bad key" not in str(raised.value)


@both_apis
@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Raw('{"name": "Oslo"}', truncated=True), "truncated"),
        ("Ana lives on Mars {{", "babble"),
        ({"town": "Oslo"}, "babble"),
        ("", "empty"),
        (Raw(body=b"<html>"), "babble"),
        (Raw(body={"choices": [], "content": 3}), "babble"),
    ],
)
def test_a_bad_reply_is_an_error_and_is_not_cached(memory, home, api, reply, status):
    with fake_teacher(home, reply, api=api) as requests:
        for _ in range(2):
            with pytest.raises(TeacherError):
                teacher_of(memory).ask("Where?", schema=City)
    assert len(requests) == 2
    assert [call["status"] for call in calls(memory)] == [status] * 2


def test_a_model_that_loops_is_babbling(memory, home):
    with fake_teacher(home, "It is what it is. " * 80), pytest.raises(TeacherError, match="repeated itself"):
        teacher_of(memory).ask("Where?")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('Sure [1] {see}:\n```json\n{"cities": [{"name": "Oslo"}]}\n```', ["Oslo"]),
        ('{"note": 1} {"cities": []}', []),
        ('{"cities": [{"name": "Oslo"}, {"na', None),
        ('{"other": {"cities": []}}', None),
    ],
)
def test_json_is_found_in_prose_but_never_in_a_fragment(text, names):
    found = parse(text, Cities)
    assert (found and [city.name for city in found.cities]) == names


def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(memory, home, monkeypatch):
    waits, replies = [], iter([Raw(status=429, headers={"Retry-After": 7}), Raw(status=529), "Oslo"])
    monkeypatch.setattr(time, "sleep", waits.append)
    with fake_teacher(home, lambda _: next(replies)):
        assert teacher_of(memory).ask("Where?").text == "Oslo"
    assert waits[0] == 7 and 0 < waits[1] <= 1


@pytest.mark.parametrize(
    ("reply", "attempts"),
    [
        (Raw(status=503, headers={"Retry-After": 0}), 3),
        (Raw(status=429, headers={"Retry-After": 3600}), 1),
        (Raw(status=400), 1),
    ],
)
def test_retries_end(memory, home, reply, attempts):
    with fake_teacher(home, reply, retries=2) as requests, pytest.raises(TeacherError, match=str(reply.status)):
        teacher_of(memory).ask("Where?")
    assert len(requests) == attempts


def test_retry_after_may_be_a_date():
    date = format_datetime(now() + timedelta(hours=1), usegmt=True)
    assert retry_after(httpx.Headers({"Retry-After": date})) == pytest.approx(3600, abs=60)
    assert retry_after(httpx.Headers({"Retry-After": "soon"})) is None


def test_a_silent_server_times_out(memory, home):
    released = threading.Event()
    with fake_teacher(home, lambda _: released.wait(30) and "late", timeout=0.1):
        with pytest.raises(TeacherError, match=r"within 0\.1 seconds"):
            teacher_of(memory).ask("Where?")
        released.set()
    assert calls(memory)[0]["tokens"] > 0  # the server may charge for it


def test_a_server_that_is_not_there_is_named_and_costs_nothing(memory, home):
    with reserved_port() as port:
        add_settings(home, f'[teachers.fake]\nbase_url = "http://127.0.0.1:{port}"\nmodel = "m"\nretries = 0')
        with pytest.raises(TeacherError, match=f"reached at 127.0.0.1:{port}"):
            teacher_of(memory).ask("Where?")
    assert [(call["tokens"], call["cost"]) for call in calls(memory)] == [(0, 0)]


def test_options_reach_the_server_beside_the_schema(memory, home):
    with fake_teacher(home, {"name": "Oslo"}, api="anthropic") as requests:
        add_settings(home, '[teachers.fake.options]\ntemperature = 0\noutput_config = {effort = "low"}')
        teacher_of(memory).ask("Where?", schema=City)
    assert requests[0].json["temperature"] == 0 and requests[0].json["output_config"].keys() == {"effort", "format"}


def test_the_request_adapts_to_what_the_server_takes(memory, home):
    def picky(request):
        if "max_tokens" in request.json:
            return Raw("Use 'max_completion_tokens' instead.", 400)
        return Raw("response_format is unsupported", 400) if "response_format" in request.json else {"name": "Oslo"}

    with fake_teacher(home, picky) as requests:
        teacher = teacher_of(memory)
        assert [teacher.ask(prompt, schema=City).parsed.name for prompt in "ab"] == ["Oslo", "Oslo"]
    assert len(requests) == 4


def test_the_budget_is_never_overdrawn_and_cached_replies_are_free(memory, home):
    with fake_teacher(home, "Oslo") as requests:
        teacher = teacher_of(memory, max_tokens=400)
        with pytest.raises(BudgetError, match="tokens"):
            for number in range(10):
                teacher.ask(f"{number} " + "word " * 80)
        assert teacher.ask("0 " + "word " * 80).cached
    assert 0 < sum(call["tokens"] for call in calls(memory)) <= 400
    assert all(request.json["max_tokens"] < 400 for request in requests)


def test_a_damaged_cache_is_started_again(memory, home):
    with fake_teacher(home, "Oslo"):
        teacher_of(memory).ask("Where?")
        cache_path(space_of(memory)).write_bytes(b"rubbish" * 999)
        assert teacher_of(memory).ask("Where?").text == "Oslo"


def test_embeddings_come_in_order_and_in_batches(memory, home):
    with fake_teacher(home, kind="embedding", embed=lambda text: [float(text), 1]) as requests:
        vectors = teacher_of(memory).embed([str(number) for number in range(100)])
    assert [vector[0] for vector in vectors] == list(range(100)) and len(requests) == 2
    with fake_teacher(home, embed=lambda text: [1] * len(text)), pytest.raises(TeacherError, match="malformed"):
        teacher_of(memory).embed(["a", "bb"])


@both_apis
def test_an_image_is_sent_with_the_prompt(memory, home, api):
    with fake_teacher(home, "A kiln", api=api, kind="vision") as requests:
        assert teacher_of(memory).ask("What is it?", media=Media(b"pixels", "image/png")).text == "A kiln"
    assert b"cGl4ZWxz" in requests[0].raw and b"image/png" in requests[0].raw


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ('[teachers.other]\ncommand = ["cat"]', r"no \[teachers.fake\] section. It has: other"),
        ('[teachers.fake]\nmodel = "m"', "needs base_url"),
        ('[teachers.fake]\nmodel = "m"\nbase_url = "localhost:80"', "http://"),
        ('[teachers.fake]\nkind = "documents"\npath = "."', "needs a model"),
        ('[teachers.fake]\nkind = "vision"\ncommand = ["cat"]', "argument {file}"),
    ],
)
def test_wrong_settings_name_the_cause(memory, home, section, cause):
    add_settings(home, section)
    with pytest.raises(BadInputError, match=cause):
        teacher_of(memory)
