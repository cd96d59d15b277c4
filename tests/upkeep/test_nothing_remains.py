"""A home is used in every way that leaves a copy. After `forget`, a search of all its bytes finds nothing."""

from pathlib import Path

import pytest
from fake_teacher import add_settings, fake_teacher
from readers.samples import append, claude, lines, result, use, write
from support import column, event, noon, refused_by, said, sleep, space_of, write_lines
from upkeep_support import files_holding

from slowwave.model.access import LOCAL_OWNER
from slowwave.model.item import Item
from slowwave.model.times import EPOCH
from slowwave.readers.capture import capture_transcript

# For each way to name what to forget, a word that occurs nowhere else.
MARKS = {"id": "Zyxwvik", "conversation": "Qorvath", "subject": "Jubnoxa", "source": "Wexlurd"}
CHINESE = "鱻麤灣"


def story(mark):
    """Gives a belief, a rule, a promise, a lesson and a line of a digest."""
    return (
        f"I live in {mark}. We decided to sign the {mark} lease in commit 4fa9c21. Never mention {mark} in public. "
        f"I'll send Bo the {mark} keys by Friday. Lesson: always read the {mark} contract before signing it."
    )


def session(n, mark):
    """A coding session. Three alike make a skill, which quotes the first."""
    at = noon(f"01-1{n}")
    rows = [
        ("user", f"Please deploy the shop. {story(mark) if mark else f'It is release {n}.'}"),
        ("assistant", [use(f"a{n}", "Bash", command="make build"), use(f"b{n}", "Bash", command="make deploy")]),
        ("user", [result(f"a{n}", f"Error: no route to {mark or 'host'}", is_error=True), result(f"b{n}", "ok")]),
        ("assistant", [use(f"c{n}", "Bash", command="make build"), use(f"d{n}", "Bash", command="make deploy")]),
        ("user", [result(f"c{n}", "built"), result(f"d{n}", f"deployed to {mark or 'host'}")]),
        ("assistant", [use(f"e{n}", "Bash", command="make smoke")]),
        ("user", [result(f"e{n}", "The shop is up.")]),
    ]
    return lines(*(claude(f"u{n}{k}", *row, at, sessionId=f"s{n}") for k, row in enumerate(rows)))


def parrot(request):
    """A teacher whose answer repeats what it was shown."""
    if "# Conversation" in request:
        return {"notes": []}
    return "It is " + " and ".join(mark for mark in MARKS.values() if mark in request) + "."


@pytest.fixture
def used(memory, home, tmp_path, prefect_url):
    outside, name = tmp_path / "given", MARKS["subject"]
    with fake_teacher(home, parrot, retries=0):
        add_settings(home, '[consolidate]\nteacher = "fake"')
        add_settings(home, '[semantic]\nenabled = true\nteacher = "fake"')
        events = [
            said("m", "01-06", f"{story(MARKS['id'])} 我決定把鑰匙藏在{CHINESE}的倉庫裡。", actor="ida"),
            said("kiln", "01-07", "We decided to fire the kiln at 1240 degrees."),
            said("by", "01-08", story("Ghent"), actor=name),
            said("about", "01-08", f"{name} works at the mill."),
            said("with", "01-09", "The rent is late again.", conversation=f"call with {name}"),
            event("claim", "c", "01-09", actor="mei", subject=name, predicate="lives_in", value="Oslo"),
            event("watch", "w", "01-05", kind="silence", match={"actor": name}, due_at=noon("01-07")),
            event("task", "t", "01-09", action="translate", target="m"),
        ]
        memory.ingest(write_lines(outside / "events.jsonl", events))
        for n in range(4):
            transcript = write(outside / f"s{n}.jsonl", session(n, MARKS["conversation"] * (n == 0)))
            capture_transcript(space_of(memory), LOCAL_OWNER, transcript)
        note = write(outside / "notes" / "2025-01-14.md", f"# {MARKS['source']}\n\n{story(MARKS['source'])}\n")
        memory.add_source(note.parent)
        sleep(memory, "01-20")
        write(note, note.read_text().replace("Friday", "Monday"))
        memory.correct("m", f"{story(MARKS['id'])} 我決定把鑰匙放在{CHINESE}的倉庫裡。")
        memory.complete_task("t", memory.claim_task(id="t").task.token, result=f"Je vis à {MARKS['id']}.")
        refused = Item(id="x", kind="insight", occurred_at=EPOCH, text=MARKS["id"], needs_all=["m", "nothing"])
        assert refused_by(memory, "01-20", items=[refused])
        for question in ("Where does ida live?", f"Where does {name} work?", "Which lease did we decide to sign?"):
            memory.ask(question, compare=True)
        memory.think(steps=5)
        # The agent is shown a memory, and its transcript brings that back.
        shown = f"<system-reminder>\n{memory.recall('ida lease keys')}\n</system-reminder>"
        append(outside / "s3.jsonl", lines(claude("back", "user", shown, noon("01-21"), sessionId="s3")))
        memory.ingest(outside / "s3.jsonl")
        assert memory.sleep().status == "completed"
        memory.export(home / "exported")
        memory.ingest(event("insight", "undrained", "02-11", text=f"{MARKS['id']} is far.", needs_all=["m"]))
        yield outside


def test_no_byte_of_what_was_forgotten_is_left_in_the_home(used, memory, home, tmp_path_factory):
    [prefect] = tmp_path_factory.getbasetemp().glob("prefect[0-9]")
    folder, selectors = space_of(memory).folder, {"conversation": "s0", "subject": "jubnoxa", "source": used / "notes"}
    assert (folder / "teachers.cache.sqlite").exists() and (folder / "index" / "vectors.bin").exists()
    assert column(memory, "SELECT name FROM skills") == ["deploy-shop-release"]
    for way, mark in MARKS.items():
        places = {Path(path).parts[2 * path.startswith("spaces")] for path in files_holding(home, mark)}
        assert places >= {"tables", "exported"} and any(place.startswith("inbox") for place in places), way
        assert memory.recall(mark, all_contexts=True).items
        index = {path.name for path in (folder / "index").rglob("*.*") if path.suffix in (".term", ".store", ".bin")}

        report = memory.forget("m", yes=True) if way == "id" else memory.forget(**{way: str(selectors[way])}, yes=True)

        assert (report.status, report.remaining, files_holding(home, mark)) == ("completed", [], []), way
        # An index is compressed, so a search of its bytes proves little: none of its files may outlive the erasure.
        assert index and index.isdisjoint(path.name for path in (folder / "index").rglob("*"))
    assert memory.ingest(used, reread=True).added == 0
    assert memory.sleep(direct=True).status == "completed"
    for mark in (*MARKS.values(), CHINESE):
        assert files_holding(home, mark) + files_holding(prefect, mark) == []
    assert files_holding(prefect, "cycle-2") and memory.verify().ok
    assert "1240 degrees" in (home / "exported" / "digests" / "2025-W02.md").read_text()
    assert column(memory, "SELECT name FROM skills") == ["deploy-shop-release"]
