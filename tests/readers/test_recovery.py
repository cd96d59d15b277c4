import gzip
from datetime import UTC, timedelta

import pytest
from readers.samples import stored, words, write

from slowwave import Memory
from slowwave.model.errors import BadInputError, DamagedError
from slowwave.model.times import now
from slowwave.readers import limits
from slowwave.skills.junit import count_tests, report_files
from slowwave.tasks import history
from slowwave.warehouse import inbox, queries

OFFICE = "# Office\nThe printer is upstairs.\nThe bins go out on Monday.\nThe guest network is called {}.\n"


def served(memory, query):
    return [(item.text.split()[-1], item.status) for item in memory.recall(query).items]


def test_a_renamed_and_edited_note_is_served_once_and_a_deleted_one_is_marked(memory, tmp_path):
    first = write(tmp_path / "notes/Untitled.md", OFFICE.format("Heron"))
    memory.add_source(first.parent)
    first.unlink()
    second = write(first.with_name("Office.md"), OFFICE.format("Plover"))
    memory.ingest(first.parent)
    assert served(memory, "guest network") == [("Plover.", "active")]
    second.unlink()
    assert served(memory, "guest network") == [("Plover.", "deleted")]
    first.parent.rmdir()  # as when a disk is not mounted
    assert served(memory, "guest network") == [("Plover.", "active")]


def test_what_was_drawn_from_a_deleted_note_alone_is_marked_too(memory, tmp_path):
    note = write(tmp_path / "notes/2025-02-03.md", "I live in Porto.")
    write(note.with_name("2025-02-04.md"), "I work at Heron Pottery.")
    memory.sleep(note.parent, direct=True)
    note.unlink()
    for query, marked in (("Porto", True), ("Heron Pottery", False)):
        found = memory.recall(query, kinds=["fact", "claim"]).items
        assert {item.status == "deleted" for item in found} == {marked}


def test_a_note_keeps_the_date_that_it_states(memory, tmp_path):
    heads = {
        "a.md": '---\ndate created: "[[2025-02-03]]"\n---\n',
        "b.md": "---\npermalink: b\n---\n\n---\ndate: 2025-02-03\n---\n",
        "c.md": "# Kiln\n\n**Date**: 3 February 2025\n**Status**: done\n\n## Findings\n",
        "d.md": "# Kiln\n*Last Updated: 2025-02-03*\n\n## Findings\n",
        "e.md": "---\ncreation-date: Monday, February 3rd 2025, 2:30:00 pm\n---\n",
        "202502031430 Kiln.md": "",
        "diary.md": "Date: 2025-01-01\nIt held.\n\nDate: 2025-02-03\n",
    }
    memory.ingest([write(tmp_path / name, f"{head}It cracked in {name}.\n") for name, head in heads.items()])
    days = {item.conversation: f"{item.occurred_at:%F}" for item in stored(memory, "text LIKE '%cracked%'")}
    assert days == dict.fromkeys(heads, "2025-02-03")


@pytest.mark.parametrize("lose", [lambda path: path.write_bytes(b"junk" * 999), lambda path: path.unlink()])
def test_what_a_lost_inbox_held_can_be_taken_in_again(memory, home, tmp_path, lose):
    memory.add_source(note := write(tmp_path / "a.md", "It cracked."))
    for log in (folder := home / "spaces/default").glob("inbox.sqlite-*"):
        log.unlink()
    lose(folder / "inbox.sqlite")
    assert memory.verify(repair=True).ok
    assert (memory.ingest(note).added, words(memory)) == (1, ["It cracked."])


def test_a_deleted_or_damaged_ledger_keeps_its_sources(memory, home, tmp_path):
    memory.add_source(note := write(tmp_path / "a.md", "It cracked."))
    (ledger := home / "spaces/default/sources.sqlite").unlink()
    assert [source.path for source in memory.sources().sources] == [str(note)]
    ledger.write_bytes(b"junk" * 999)
    with pytest.raises(DamagedError, match="verify --repair"):
        memory.sources()
    assert "sources.sqlite is damaged" in memory.verify().problems[0]
    assert memory.verify(repair=True).ok and len(memory.sources().sources) == 1


def test_a_clock_that_was_ahead_is_reported_and_a_replay_mends_it(memory, home, tmp_path, monkeypatch):
    memory.add_source(write(tmp_path / "a.md", "It cracked."))
    memory.ingest({"type": "message", "id": "m", "text": "The guest network is Heron.", "at": "2025-02-03"})
    ahead = now() + timedelta(days=365)
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "now", lambda: ahead)
        memory.ingest({"type": "retract", "actor": "owner", "target": "m", "at": ahead.isoformat()})
    assert "--into" in memory.recall("guest network").warnings[0] and not memory.verify().ok
    with pytest.raises(BadInputError, match="--from"):
        history.check_clock(history.CycleRecord.model_construct(started_at=ahead), now(), UTC)
    memory.backfill("2025-01-01", "2025-01-01", into="mended", direct=True)
    mended = Memory(home, "mended")
    assert (served(mended, "guest network"), len(mended.sources().sources), mended.verify().ok) == ([], 1, True)


def test_a_secret_that_was_stored_earlier_is_found_and_erased_on_request(memory, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "redact", lambda text: text)
        memory.ingest({"type": "message", "id": "m", "text": "ENV DB_PASSWORD Xk9mP2qqL7"})
    memory.ingest({"type": "claim", "actor": "owner", "subject": "db", "predicate": "password", "value": "Xk9mP2qqL7"})
    found = memory.verify(secrets=True)
    assert ([each.id for each in found.secrets], found.ok) == (["m"], False) and "Xk9" not in str(found)
    assert memory.verify(secrets=True, erase=True).ok
    assert [path for path in home.rglob("*") if path.is_file() and b"Xk9mP2qqL7" in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("limit", "value", "query", "refusal"),
    [
        ("SECONDS", 0.2, "select sum(hash(range)) from range(1000000000000)", "0.2 seconds"),
        ("ROWS", 1000, "from range(1000000000000)", "1,000 rows"),
        ("MEGABYTES", 20, "select len(list(range)) from range(100000000)", "20 MB"),
        ("RESULT_CHARACTERS", 1000, "select repeat('x', 2000)", "1,000 characters"),
    ],
)
def test_a_query_past_a_limit_is_refused(memory, monkeypatch, limit, value, query, refusal):
    monkeypatch.setattr(queries, limit, value)
    with pytest.raises(BadInputError, match=refusal):
        memory.sql(query)


def test_an_endless_compressed_line_is_refused(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_LINE_BYTES", limits.MB)
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "' + b"a" * 2 * limits.MB))
    assert "a line unpacks to more than 1 MB" in memory.ingest(path).rejected[0].reason


def test_one_curly_apostrophe_in_a_long_note_is_windows_1252(memory, tmp_path):
    note = "The kiln is fired on Mondays and then left to cool.\n" * 19 + "I don’t know why.\n" + "It held.\n" * 400
    (path := tmp_path / "a.md").write_bytes(note.encode("cp1252"))
    memory.ingest(path)
    assert "I don’t know why." in words(memory)[0]


def test_only_junit_reports_are_counted_and_subfolders_too(tmp_path):
    write(tmp_path / "failsafe-summary.xml", "<failsafe-summary><completed>1</completed></failsafe-summary>")
    write(tmp_path / "module/TEST-a.xml", "<testsuite><testcase/></testsuite>")
    assert count_tests(report_files(tmp_path)) == {"passed": 1, "failed": 0, "skipped": 0}
