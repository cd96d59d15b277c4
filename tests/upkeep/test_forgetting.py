import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pytest
from support import claimed, column, event, noon, refused_by, said, sleep, snapshot_of, space_of, write_lines
from upkeep_support import CrashError, files_holding

from slowwave import Memory
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError, StaleError
from slowwave.model.item import Item
from slowwave.model.times import EPOCH
from slowwave.warehouse import erasure, files, keyed
from slowwave.warehouse.reply_cache import keep

SECRET = "Decision: I live in Zyxwville, above the bakery."
LESSON = "Lesson: always back up the database before a migration."


@pytest.fixture(scope="module")
def _slept(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("slept"), "default")
    memory.ingest(
        said("m", "01-06", f"{SECRET}\n{LESSON}\nI'll send Bo the Zyxwville lease by Friday.", conversation="private"),
        said("kiln", "01-07", "We decided to fire the kiln at 1240 degrees."),
        said("root", "01-14", LESSON),
        claimed("only", "01-06", "lives_in", "Zyxwville", evidence=["m"]),
        claimed("both", "01-07", "uses", "stoneware", evidence=["m", "kiln"]),
        event("watch", "w", "01-05", kind="delta", match={"contains": "bakery"}),
    )
    sleep(memory, "02-10")
    return space_of(memory).home


@pytest.fixture
def slept(_slept, home):
    shutil.copytree(_slept, home)
    return Memory(home)


def test_a_plan_shows_what_would_go_and_changes_nothing(slept, cli):
    before = snapshot_of(slept).basis().model_dump(exclude={"clock"})
    plan = cli("forget", "m", "--json")
    assert (plan["status"], [each["id"] for each in plan["evidence"]]) == ("planned", ["m", "only"])
    assert {"digest", "commitment", "lesson"} <= plan["derived"].keys()
    assert plan["kept"] == ["root"]
    assert "add --yes" in cli("forget", "--conversation", "private").output
    assert snapshot_of(slept).basis().model_dump(exclude={"clock"}) == before


def test_forgetting_reaches_every_copy_and_rebuilds_from_what_remains(slept, home, tmp_path):
    [lesson] = column(slept, "SELECT id FROM lessons")
    accepted = {"decision": "accept", "note": "Learned in Zyxwville"}
    slept._session.record("maintain", Item(id="r", kind="review", occurred_at=EPOCH, target=lesson, body=accepted))
    slept.export(tmp_path / "out")
    keep(space_of(slept), "key", "They live in Zyxwville.")
    refused = Item(id="x", kind="insight", occurred_at=EPOCH, text="Zyxwville is home", needs_all=["m", "nothing"])
    assert refused_by(slept, "02-10", items=[refused])
    slept.ingest(event("insight", "undrained", "02-11", text="Zyxwville is far.", needs_all=["m"]))
    assert files_holding(tmp_path / "out", "Zyxwville")

    assert slept.forget("m", yes=True).status == "completed"

    assert files_holding(tmp_path, "zyxwvill") == []
    assert slept.verify().ok
    assert slept.sql("SELECT status, roots FROM lessons").rows == [{"status": "permanent", "roots": 1}]
    [digest] = slept.sql("SELECT text, validity FROM digests WHERE period = '2025-W02'").rows
    assert ("1240 degrees" in digest["text"], digest["validity"]) == (True, "current")
    assert (slept.belief("mei", "uses").accepted, slept.belief("mei", "lives_in").accepted) == (["stoneware"], [])
    assert any("kiln" in item.sources for item in slept.recall("kiln").items)
    assert column(slept, "SELECT status FROM watches UNION ALL SELECT status FROM erasures") == ["fired", "completed"]
    [marker] = slept.sql("SELECT kind, text, digest, actor, conversation, source FROM events WHERE id = 'm'").rows
    assert set(marker.values()) == {"erased", "", None}
    assert slept.ingest(said("m", "01-06", SECRET)).added == 0
    assert "was forgotten" in str(slept.show("m"))
    sleep(slept, "02-12")
    assert (files_holding(tmp_path, "zyxwvill"), slept.verify().ok) == ([], True)


@pytest.mark.parametrize(
    ("module", "name", "calls"),
    [(keyed, "insert", 1), (files, "_flush", 1), (erasure, "clean_up", 0), (erasure, "left_behind", 0)],
)
def test_an_interrupted_erasure_is_reported_and_then_finished(slept, home, monkeypatch, module, name, calls):
    real, number = getattr(module, name), count()

    def crashing(*arguments, **options):
        if snapshot_of(slept).of_kind("erasure") and next(number) >= calls:
            raise CrashError
        return real(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(CrashError):
        patch.setattr(module, name, crashing)
        slept.forget(conversation="private", yes=True)
    assert slept.status().health.unfinished_erasures == 1
    with pytest.raises((StaleError, NotFoundError), match="forgotten"):
        slept.hold("m")
    if name == "clean_up":
        sleep(slept, "02-11")
    else:
        assert slept.forget(conversation="private", yes=True).status == "completed"
    assert (files_holding(home, "zyxwvill"), slept.verify().ok) == ([], True)
    assert column(slept, "SELECT DISTINCT status FROM erasures") == ["completed"]
    assert "1240" in column(slept, "SELECT text FROM digests WHERE period = '2025-W02'")[0]


def test_a_hold_on_anything_that_would_go_blocks_the_whole_erasure(slept, home, cli):
    slept.hold("only")
    blocked = cli("forget", "m", "--yes", "--json", exits=1)
    assert (blocked["status"], blocked["held"]) == ("blocked", ["only"])
    assert SECRET in slept.show("m").text
    assert column(slept, "FROM erasures") == []


def test_it_is_partial_while_a_stray_copy_remains(memory, home):
    memory.ingest(said("m", "01-06", SECRET))
    (stray := space_of(memory).folder / "copy.txt").write_text(SECRET)
    for _ in range(2):
        report = memory.forget("m", yes=True)
        assert (report.status, report.exit_code, report.remaining) == (
            "partial",
            1,
            ["copy.txt still holds erased words"],
        )
    stray.unlink()
    assert memory.forget(yes=True).status == "completed"
    assert files_holding(home, "Zyxwville") == []


def test_it_is_partial_while_a_reader_keeps_the_old_pages_alive(memory, home, monkeypatch):
    monkeypatch.setattr(erasure, "_READERS_PATIENCE", 0.01)
    memory.ingest(said("m", "01-06", SECRET))
    with closing(sqlite3.connect(space_of(memory).inbox, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM items").fetchall()
        assert "another process is reading" in memory.forget("m", yes=True).remaining[0]
    assert memory.forget(yes=True).status == "completed"
    assert files_holding(home, "Zyxwville") == []


def test_a_log_that_holds_the_words_is_listed_and_left(memory, home):
    memory.ingest(said("m", "01-06", SECRET))
    (log := home / "schedule.log").write_text(f"Traceback: {SECRET}")
    report = memory.forget("m", yes=True)
    assert (report.status, [copy.where for copy in report.outside]) == ("completed", [str(log)])


def test_a_mere_copy_goes_and_the_same_words_from_someone_else_stay(memory):
    memory.ingest(said("m", "01-06", SECRET), said("other", "01-06", "The van is blue."))
    copies = [
        Item(id="prompt", kind="message", occurred_at=EPOCH, origin="injected", text=f"Context. {SECRET}"),
        Item(id="reply", kind="answer", occurred_at=EPOCH, origin="teacher", text="Zyxw.", needs_any=["m", "other"]),
    ]
    memory._session.record("observe", *copies)
    memory.ingest(event("insight", "quoting", "01-07", text=SECRET, needs_any=["m", "other"]))
    assert planned(memory, "m") == ["m", "prompt", "quoting", "reply"]
    memory.ingest(said("again", "01-08", SECRET, actor="bo"))
    assert memory.forget("m").kept == ["again"]


def planned(memory, *ids, **selectors):
    return sorted(each.id for each in memory.forget(*ids, **selectors).evidence)


def test_a_subject_is_all_that_a_name_said_and_all_that_mentions_it(memory, home):
    memory.ingest(
        said("by", "01-06", "Hello.", actor="Ana"),
        said("about", "01-06", "Lunch with ANA's sister."),
        said("chinese", "01-06", "我跟Ana和王小明開會"),
        said("banana", "01-06", "A banana analysis."),
        claimed("claim", "01-06", "likes", "tea", subject="ana"),
        event("watch", "w", "01-06", kind="delta", match={"actor": "ana"}),
    )
    assert planned(memory, subject="王小明") == ["chinese"]
    assert planned(memory, subject="ana") == ["about", "by", "chinese", "claim", "w"]
    assert memory.forget(subject="ana", yes=True).status == "completed"
    assert (column(memory, "SELECT id FROM evidence"), files_holding(home, "sister")) == (["banana"], [])


def test_a_source_is_a_file_or_a_folder_and_stays_listed_as_a_copy(memory, tmp_path):
    file = write_lines(tmp_path / "logs" / "a.jsonl", [{"type": "message", "at": noon("01-06"), "text": SECRET}])
    memory.ingest(file, write_lines(tmp_path / "logs-2" / "b.jsonl", [said("other", "01-06", "Hello.")]))
    memory.backup(tmp_path / "backup")
    assert planned(memory, source="logs") == planned(memory, source="logs/a.jsonl") != []
    report = memory.forget(source="logs/", yes=True)
    assert [copy.what for copy in report.outside] == ["source", "backup"]
    assert report.outside[0].where == str(file)
    assert memory.ingest(shutil.copy(file, tmp_path / "moved.jsonl")).added == 0
    assert column(memory, "SELECT id FROM evidence") == ["other"]


def test_every_version_of_a_corrected_message_goes(memory):
    memory.ingest(said("v1", "01-06", SECRET))
    for id, before in (("v2", "v1"), ("v3", "v2")):
        version = Item(id=id, kind="message", occurred_at=EPOCH, text=f"{id} of it", origin="person", replaces=before)
        memory._session.record("observe", version)
    assert planned(memory, "v2") == ["v1", "v2", "v3"]


def test_what_cannot_be_forgotten_is_refused_by_name(memory, home):
    memory.ingest(said("m", "01-06", SECRET))
    grant = memory.grant("clerk", ["read", "maintain"])
    with pytest.raises(NotAllowedError, match="purge"):
        Memory(home, token=grant.token).forget("m", yes=True)
    for ids, selectors, error, words in (
        ([grant.id], {}, BadInputError, "never erased"),
        (["m", "typo"], {}, NotFoundError, "typo"),
        ([], {"subject": "nobody"}, NotFoundError, "matches"),
        ([], {"source": ""}, BadInputError, "Name what to forget"),
        ([], {"subject": " "}, BadInputError, "empty"),
    ):
        with pytest.raises(error, match=words):
            memory.forget(*ids, **selectors, yes=True)
    assert memory.show("m").text == SECRET


def test_an_export_that_cannot_be_rewritten_is_named(slept, tmp_path):
    slept.export(tmp_path / "out")
    (page := tmp_path / "out" / "digests" / "2025-W02.md").write_text(f"My own copy: {SECRET}")
    report = slept.forget("m", yes=True)
    assert (report.status, [str(page) in left for left in report.remaining]) == ("partial", [True])
