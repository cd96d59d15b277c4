import sys
import time
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest
from fake_teacher import Raw, add_settings, fake_teacher
from pydantic import BaseModel
from support import space_of

from slowwave.model.item import to_json
from slowwave.teachers import Media, TeacherError, open_teacher


def opened(memory, name):
    return open_teacher(space_of(memory), memory._session.settings, name)


def program(memory, code, *arguments, extra=""):
    command = to_json([sys.executable, "-S", "-c", f"import os, sys; {code}", *arguments])
    add_settings(space_of(memory).home, f"[teachers.cli]\ncommand = {command}\n{extra}")
    return opened(memory, "cli")


def test_a_program_reads_the_prompt_and_its_json_is_parsed(memory):
    class Seen(BaseModel):
        last: str
        teaching: str

    seen = "{'last': sys.stdin.read()[-2:], 'teaching': os.environ['SLOWWAVE_TEACHING']}"
    code = f"import json; print('Here:', json.dumps({seen}))"
    assert program(memory, code).ask("在台北", schema=Seen).parsed == Seen(last="台北", teaching="1")


def test_a_script_beside_the_settings_is_found(memory, home):
    add_settings(home, f"[teachers.cli]\ncommand = {to_json([sys.executable, '-S', './echo.py'])}")
    (home / "echo.py").write_text("print(input().upper())")
    assert opened(memory, "cli").ask("hello").text == "HELLO"


def test_a_prompt_as_an_argument_stays_text(memory):
    prompt = "--help $(echo hi); {file} 'x'"
    assert program(memory, "print(repr(sys.argv[1:]))", "{prompt}").ask(prompt).text == repr([f" {prompt}"])


def test_a_program_is_given_a_recording_as_a_file(memory):
    teacher = program(memory, "print(sys.argv[1][-4:], open(sys.argv[1]).read())", "{file}", extra='kind = "speech"')
    assert teacher.ask("", media=Media(b"hello", "audio/mpeg")).text == ".mp3 hello"


def test_a_failing_or_endless_or_missing_program_is_an_error(memory, home):
    with pytest.raises(TeacherError, match="code 1") as raised:
        program(memory, "sys.exit('Please log in')").ask("Hello")
    assert raised.value.detail == "Please log in"
    with pytest.raises(TeacherError, match="cut off"):
        program(memory, "[print(n) for n in iter(int, 1)]", extra="max_output_tokens = 10").ask("Hello")
    add_settings(home, '[teachers.cli]\ncommand = ["./no-such-program"]')
    with pytest.raises(TeacherError, match="could not start"):
        opened(memory, "cli").ask("Hello")


def test_a_program_that_hangs_is_ended_with_its_children(memory, home, tmp_path):
    command = to_json(["sh", "-c", 'sleep 60 & echo $! > "$0"; wait', str(tmp_path / "child")])
    add_settings(home, f"[teachers.cli]\ncommand = {command}\ntimeout = 1")
    with pytest.raises(TeacherError, match="within 1 seconds"):
        opened(memory, "cli").ask("Hello")

    def runs():
        try:
            return psutil.Process(int((tmp_path / "child").read_text())).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert any(not runs() or time.sleep(0.1) for _ in range(100))


def test_a_search_cites_its_results(memory, home):
    page = {"web": {"results": [{"url": "https://example.org/kiln", "description": "Fire at <b>1240</b> &amp; hold."}]}}
    with fake_teacher(
        home, Raw(body=page), kind="search", url="{server}/s?q={query}&format=json", results="web.results"
    ) as seen:
        reply = opened(memory, "fake").ask("cone 6 & 窯?")
    assert (reply.text, reply.sources) == ("Fire at 1240 & hold.", ("https://example.org/kiln",))
    assert parse_qs(urlsplit(seen[0].path).query) == {"q": ["cone 6 & 窯?"], "format": ["json"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "big5"])
def test_documents_answer_with_a_paragraph_and_its_line_or_not_at_all(memory, home, encoding):
    add_settings(home, '[teachers.docs]\nkind = "documents"\npath = "manual"')
    (home / "manual").mkdir()
    text = "# Kiln\r\n\r\nIt is fired to 1240 degrees.\r\n\r\n# 釉藥\r\n釉藥要靜置兩天。\r\n"
    (home / "manual" / "studio.md").write_bytes(text.encode(encoding))
    teacher = opened(memory, "docs")
    reply = teacher.ask("To what degree do we fire the kiln?")
    assert (reply.text, reply.sources) == ("It is fired to 1240 degrees.", (f"{home}/manual/studio.md:3",))
    assert teacher.ask("釉药要静置多久？").text == "釉藥要靜置兩天。"
    with pytest.raises(TeacherError, match="no answer"):
        teacher.ask("Who sold us the kiln and the wheel?")


def test_any_function_can_teach(memory, home):
    add_settings(home, '[teachers.caps]\nkind = "python"\nfunction = "string:capwords"')
    assert opened(memory, "caps").ask("new york").text == "New York"
    add_settings(home, '[teachers.caps]\nkind = "python"\nfunction = "string:missing"')
    with pytest.raises(TeacherError, match="AttributeError"):
        opened(memory, "caps").ask("new york")
