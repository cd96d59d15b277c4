"""Ways in which other memory tools have failed their users, as far as reading has a part in them."""

from concurrent.futures import ThreadPoolExecutor

from readers.samples import claude, lines, node, stored, words, write
from support import a_month, noon, sleep

from slowwave import Memory


def test_a_clock_in_every_message_is_stored_once_and_never_as_the_persons(memory):
    memory.ingest([{"role": "user", "content": f"Current time: 2025-03-{n} 09:{n}\nFact {n}."} for n in range(10, 30)])
    assert (words(memory), len(words(memory, "injected"))) == ([f"Fact {n}." for n in range(10, 30)], 1)


def test_nothing_that_slowwave_wrote_or_recalled_is_learned_again(memory, tmp_path):
    memory.ingest(a_month())
    sleep(memory, "02-03")
    memory.export(tmp_path / "notes", at=noon("02-03"))
    assert len(list((tmp_path / "notes").rglob("*.md"))) > 2
    assert memory.ingest(tmp_path / "notes").added == 0
    before, recalled = words(memory), [memory.wake(at=noon("02-03")).text, str(memory.recall("kiln thermocouple"))]
    recalled += [str(memory.recall("kiln thermocouple", limit=1)), str(memory.recall("quantum giraffe"))]
    assert all("[#" in text for text in recalled)
    memory.ingest([{"role": "user", "content": f"{text}\n\nWhat next?"} for text in recalled])
    assert words(memory) == [*before, *["What next?"] * 4]
    memory.ingest(write(tmp_path / "pasted.md", f"{recalled[1]}\nFire again."))
    assert words(memory)[-1] == "Fire again."


def test_a_source_that_is_all_filtered_out_is_a_warning_each_time_it_is_named(memory, tmp_path):
    path = write(tmp_path / "s.jsonl", lines(claude("1", "user", "<system-reminder>Be brief.</system-reminder>")))
    for _ in range(2):
        assert memory.ingest(path).warnings == [f"{path} yielded nothing to remember."]


def test_a_long_note_is_read_to_its_end_and_left_as_it_was(memory, tmp_path):
    text = "".join(f"- Firing {number} reached its cone after the usual nine hours.\n" for number in range(1000))
    path = write(tmp_path / "notes/MEMORY.md", text)
    stat = path.stat()
    memory.add_source(path.parent)
    assert "\n".join(words(memory)) == text.strip()
    assert (list(path.parent.iterdir()), path.read_text(), path.stat().st_mtime_ns) == ([path], text, stat.st_mtime_ns)


def test_an_old_chat_keeps_its_own_day(memory):
    memory.ingest({"title": "Move", "mapping": {"a": node(None, "user", "I moved yesterday.", 1_600_000_000)}})
    assert [(f"{item.occurred_at:%F}", item.time_exact) for item in stored(memory)] == [("2020-09-13", True)]


def test_two_readers_of_the_same_files_at_once_double_and_lose_nothing(memory, home, tmp_path):
    for number in range(20):
        write(tmp_path / f"in/{number}.md", f"Note {number}.")
        write(tmp_path / f"in/{number}.jsonl", lines({"role": "user", "content": f"Chat {number}."}))
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: Memory(home).ingest(tmp_path / "in"), range(3)))
    assert (sum(report.added for report in reports), len(set(words(memory))), len(stored(memory))) == (40, 40, 40)
