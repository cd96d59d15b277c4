import builtins
import io
import sqlite3

import pytest
from readers.samples import AT, append, lines, stored, words, write
from support import space_of

from slowwave import Memory, SlowwaveError
from slowwave.readers import admission
from slowwave.readers.sources import take_in_sources
from slowwave.session import silent


def cycle(memory):
    return take_in_sources(space_of(memory), silent)


def said(*texts, **more):
    return lines(*({"type": "message", "at": AT, "text": text, **more} for text in texts))


def test_a_source_is_followed_until_it_is_removed(cli, memory, tmp_path):
    assert cycle(memory) is None
    folder = write(tmp_path / "notes/a.md", "One.").parent
    assert cli("sources", "add", "notes", "--context", "kiln", "--json")["added"] == 1
    write(folder / "b.md", "Two.")
    (folder / "a.md").unlink()
    assert cycle(memory).added == 1
    assert [(item.text, item.context) for item in stored(memory, "1")] == [("One.", ["kiln"]), ("Two.", ["kiln"])]
    assert str(folder) in cli("sources", "list").stdout
    cli("sources", "remove", "notes")
    assert cycle(memory) is None
    assert "not a source" in cli("sources", "remove", "notes", exits=1).stderr


def test_an_unchanged_file_is_not_opened(memory, tmp_path, monkeypatch):
    write(tmp_path / "in/photo.png", b"\x89PNG" + bytes(500))
    memory.add_source(write(tmp_path / "in/a.jsonl", said("One.") + "{broken\n").parent)
    opened, real = [], io.open
    for module in (io, builtins):
        monkeypatch.setattr(module, "open", lambda path, *a, **k: opened.append(str(path)) or real(path, *a, **k))
    report = cycle(memory)
    assert (report.unchanged, report.rejected, report.skipped) == (1, [], {"binary files": 1})
    assert [path for path in opened if "/in/" in path] == []
    assert [each.line for each in memory.ingest(tmp_path / "in").rejected] == [2]  # a person who asks is told again


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [
        ("a.jsonl", "", said),
        ("a.jsonl", "", lambda text: lines({"role": "user", "content": text})),
        ("a.csv", "speaker,text\n", lambda text: f"mei,{text}\n"),
    ],
)
def test_an_appended_file_costs_only_its_tail(memory, tmp_path, name, head, row):
    content = head + "".join(row(f"Firing {number} " + "x" * 200) for number in range(100))
    memory.add_source(path := write(tmp_path / name, content))
    # A change in the middle, which a read of the tail cannot see.
    write(path, content.replace("Firing 50", "Glazed 50") + row("Last."))
    report = cycle(memory)
    assert (report.added, report.duplicate, stored(memory)[-1].position) == (1, 100, 101 + bool(head))
    assert memory.ingest(path, reread=True).added >= 1


def test_a_rewritten_file_is_read_from_its_start(memory, tmp_path):
    memory.add_source(path := write(tmp_path / "a.jsonl", said("One.")))
    write(path, said("Two.", "Three."))
    cycle(memory)
    assert words(memory) == ["One.", "Two.", "Three."]


def test_a_source_is_read_in_the_name_of_who_added_it_while_their_grant_lasts(memory, home, tmp_path):
    memory.add_source(write(tmp_path / "in/a.md", "Mine.").parent)
    bot = Memory(home, token=memory.grant("bot", ["observe"]).token)
    bot.add_source(path := write(tmp_path / "in/bot.jsonl", said("One.")))
    append(path, said("Two."))
    cycle(memory)
    assert [(item.principal, item.trusted) for item in stored(memory)] == [("owner", True), *[("bot", False)] * 2]
    with pytest.raises(SlowwaveError, match="maintain"):
        bot.remove_source(tmp_path / "in")
    memory.revoke("bot")
    append(path, said("Three."))
    report = cycle(memory)
    assert (report.added, "may no longer write" in report.warnings[0]) == (0, True)


def test_a_source_keeps_its_customers_apart_when_it_is_named_again(memory, home, tmp_path):
    memory.add_source(path := write(tmp_path / "a.jsonl", said("One.", client="ann")), space_by="client")
    append(path, said("Two.", client="ann"))
    assert memory.ingest(path).spaces == ["ann"]
    assert (words(memory), words(Memory(home, "ann"))) == ([], ["One.", "Two."])


def test_a_missing_source_is_a_warning_and_a_misspelt_path_stops_everything(memory, tmp_path):
    memory.add_source(path := write(tmp_path / "a.md", "One."))
    path.unlink()
    assert "is gone" in cycle(memory).warnings[0]
    with pytest.raises(SlowwaveError, match="does not exist"):
        memory.ingest(write(tmp_path / "b.md", "Two."), "nowhere")
    assert words(memory) == ["One."]


def test_a_failed_write_leaves_the_file_to_be_read_again(memory, tmp_path, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    memory.add_source(path := write(tmp_path / "a.md", "One.\n"))
    write(path, "Two.\n")
    with monkeypatch.context() as patch, pytest.raises(sqlite3.Error):
        patch.setattr(admission, "store", full)
        cycle(memory)
    assert cycle(memory).superseded == 1


def test_the_ledger_holds_no_memory_text(memory, tmp_path):
    write(tmp_path / "in/a.md", "---\ntitle: Zebra\n---\n# Zebra\nZebra.")
    write(tmp_path / "in/b.jsonl", lines(*({"role": "user", "content": f"Zebra\n{n}"} for n in range(9))))
    memory.add_source(write(tmp_path / "in/c.csv", "text\nZebra\n").parent)
    assert b"Zebra" not in (space_of(memory).folder / "sources.sqlite").read_bytes()


def test_a_source_is_listed_with_its_options_as_they_were_typed(cli, tmp_path):
    options = "--day-first --speaker mei --context glaze --context kiln"
    cli("sources", "add", write(tmp_path / "a.md", "Fired."), *options.split())
    assert cli("sources", "list").stdout.strip().endswith(options)
