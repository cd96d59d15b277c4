import gzip
import json
import os
import zipfile
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from readers import test_chats, test_coding_transcripts
from readers.samples import FORMATS, document, lines, samples, stored, words, write

from slowwave import Memory, SlowwaveError
from slowwave.readers import detection, limits

FINE = lines({"type": "message", "text": "Fine."})


def reasons(report):
    return {each.line: each.reason for each in report.rejected}


def test_each_bad_event_is_named_and_the_rest_is_kept(cli, memory):
    events = [
        {"type": "Message", "id": "a", "text": "One.", "mood": "calm"},
        {"type": "message", "id": "a", "text": "Two."},
        {"type": "mesage", "text": "Three."},
        {"type": "claim", "actor": "mei"},
        {"type": "message", "id": "$policy-1", "text": "Four."},
        {"type": "message", "text": " "},
        7,
    ]
    half_an_emoji = '{"type": "message", "text": "Cut \\ud83d"}\n'
    report = cli("ingest", "-", "--json", input=lines(*events) + half_an_emoji + '{"type": "mess', exits=3)
    assert [(each["source"], each["line"]) for each in report["rejected"]] == [
        ("<stdin>", n) for n in (*range(2, 8), 9)
    ]
    assert '"subject" is missing' in report["rejected"][2]["reason"]
    assert (words(memory), report["skipped"]) == (["One.", "Cut \ufffd"], {'unknown "mood" fields': 1})


def test_a_document_that_breaks_keeps_what_came_before(memory, tmp_path):
    text = document([{"type": "message", "text": word} for word in ("One.", "Two.")])
    assert "Nothing after it" in reasons(memory.ingest(write(tmp_path / "a.json", text[:-12])))[8]
    assert words(memory) == ["One."]


def test_a_document_larger_than_the_buffer_keeps_each_records_line(memory, tmp_path):
    events = [{"type": "message", "text": f"{number} " + "茶" * 150_000} for number in range(7)]
    memory.ingest(write(tmp_path / "a.json", document(events)))
    assert [(item.position, item.text) for item in stored(memory)] == [
        (2 + 4 * n, e["text"]) for n, e in enumerate(events)
    ]


def test_the_limits_sit_above_real_use_and_refuse_clearly(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 5 * limits.MB)
    sizes = (1_500_000, limits.EVENT_CHARACTERS + 1, 6 * limits.MB)
    text = lines(*({"type": "message", "text": "x" * size} for size in sizes)) + "[" * 100_000 + "\n" + FINE
    found = reasons(memory.ingest(write(tmp_path / "a.jsonl", text)))
    assert [len(text) for text in words(memory)] == [1_500_000, 5]
    assert ("limit for one event" in found[2], "limit for one record" in found[3], "nested" in found[4]) == (
        True,
        True,
        True,
    )


def test_an_archive_that_unpacks_too_large_is_refused(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jsonl", " " * 2 * limits.MB)
    report = memory.ingest(tmp_path / "a.zip", write(tmp_path / "b.jsonl.gz", gzip.compress(b" " * 2 * limits.MB)))
    assert ["unpacks to" in each.reason for each in report.rejected] == [True, True]


def test_what_is_not_memory_in_a_folder_is_skipped_and_counted(memory, home, tmp_path):
    folder = write(tmp_path / "a.jsonl", FINE).parent  # the home lies in it too
    memory.remember("Stored.")
    write(folder / "photo.md", bytes(range(256)) * 9)
    write(folder / "main.py", "# A comment\nprint(1)\n")
    write(folder / "package.json", document({"name": "shop", "type": "module"}))
    write(folder / ".git/notes.md", "Hidden.")
    (folder / "loop").symlink_to(folder)
    (folder / "self").symlink_to(folder / "self")
    os.mkfifo(folder / "pipe.md")
    report = memory.ingest(folder)
    assert (report.added, report.rejected) == (1, [])
    assert report.skipped == {
        "binary files": 1,
        "files of no known format": 2,
        "hidden files and folders": 1,
        "links that loop, break or repeat": 2,
        "pipes, sockets and devices": 1,
        "slowwave's own folders": 1,
    }
    assert reasons(memory.ingest(folder / "photo.md")) == {None: "it is a binary file"}


@pytest.mark.parametrize("format", FORMATS[:-1])
@pytest.mark.parametrize("name", ["export", "export.txt"])
def test_a_format_is_told_by_its_content(memory, tmp_path, format, name):
    assert memory.ingest(write(tmp_path / name, samples("Fired.")[format][1])).added >= 1
    assert stored(memory)[0].text == "Fired."


def test_a_format_can_be_forced_and_a_wrong_option_is_named(memory, tmp_path):
    memory.ingest(path := write(tmp_path / "a.jsonl", FINE), format="text")
    assert words(memory) == [FINE.strip()]
    for option in ({"format": "yaml"}, {"encoding": "rot13"}, {"fromat": "csv"}):
        with pytest.raises(SlowwaveError, match="is no "):
            memory.ingest(path, **option)


def test_an_installed_package_can_add_a_format(memory, tmp_path, monkeypatch):
    write(tmp_path / "site/irc-1.dist-info/METADATA", "Name: irc\nVersion: 1\n")
    write(tmp_path / "site/irc-1.dist-info/entry_points.txt", "[slowwave.readers]\nirc = irc_reader\nbad = missing\n")
    module = """
def detect(path, head):
    return head.startswith(b"--- Log opened")

def read(path):
    for line in path.read_text().splitlines()[1:]:
        actor, text = line.split("> ")
        yield {"type": "message", "actor": actor[1:], "text": text}
"""
    monkeypatch.syspath_prepend(write(tmp_path / "site/irc_reader.py", module).parent)
    detection.plugins.cache_clear()
    try:
        write(tmp_path / "in/b.md", "A note.")
        report = memory.ingest(write(tmp_path / "in/a.log", "--- Log opened\n<mei> Fired.\nbroken").parent)
    finally:
        detection.plugins.cache_clear()
    assert [(item.actor, item.text) for item in stored(memory)] == [("mei", "Fired."), ("owner", "A note.")]
    assert '"irc" failed' in report.rejected[0].reason and '"bad" failed' in report.warnings[0]


ODD = [None, True, 0, -1, 1e308, float("nan"), "", " ", "\ud800", "\x00", "user", "tool", [], {}, [[]], [{}], [None]]
ODD += [{"type": []}, [{"type": {}}], 10**30]
RICH = [
    test_coding_transcripts.session("2025-03-14T09:30:00Z"),
    test_coding_transcripts.rollout("2025-03-14T09:30:00Z"),
    test_coding_transcripts.CLAW,
    test_chats.RUN,
    [{"id": "r", "outcome": "success", "messages": test_chats.RUN}],
    [test_chats.conversation()],
    *([json.loads(text)] for name, text in samples("Fired.").values() if name == "a.json"),
    [
        {"type": "watch", "kind": "delta", "match": {"actor": "mei"}},
        {"type": "message", "text": "Hi", "context": ["a"]},
    ],
]
SEEDS = [text.encode() for _, text in samples("Fired 茶.").values()] + [lines(*rows).encode() for rows in RICH]
SEEDS += [
    gzip.compress(FINE.encode()),
    b"PK\x03\x04" + bytes(30),
    b"SQLite format 3\x00" + bytes(99),
    b"\x28\xb5\x2f\xfd",
]
NUMBERS = count()
SEEDED = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "40")), suppress_health_check=list(HealthCheck))


def spoiled(value, random):
    if random.random() < 0.04:
        return random.choice(ODD)
    if isinstance(value, dict):
        return {name: spoiled(inner, random) for name, inner in value.items() if random.random() > 0.02}
    return [spoiled(inner, random) for inner in value] if isinstance(value, list) else value


def take_all(tmp_path, files, **options):
    folder = tmp_path / str(next(NUMBERS))
    paths = [write(folder / name, content) for name, content in files]
    report = Memory(folder / "home").ingest(paths, **options)
    assert json.loads(report.model_dump_json())["rejections"] == len(report.rejected)
    assert str(report).encode()


@SEEDED
@given(st.randoms(use_true_random=True), st.sampled_from([None, None, "id"]))
def test_no_value_in_any_field_crashes_a_reader(tmp_path, random, space_by):
    texts = ("".join(json.dumps(spoiled(row, random)) + "\n" for row in rows) for rows in RICH)
    take_all(tmp_path, [(f"{number}.jsonl", text) for number, text in enumerate(texts)], space_by=space_by)


@SEEDED
@given(st.randoms(use_true_random=True), st.binary(max_size=12), st.sampled_from([None] * 5 + FORMATS))
def test_no_bytes_crash_a_reader(tmp_path, random, noise, format):
    def damaged(seed):
        start = random.randrange(len(seed))
        return seed[:start] + noise + seed[start + random.choice([0, 1, 9, 10_000]) :]

    suffixes = [".md", ".txt", ".csv", ".json", ".jsonl", ""]
    take_all(
        tmp_path, [(f"{n}{random.choice(suffixes)}", damaged(seed)) for n, seed in enumerate(SEEDS)], format=format
    )


@pytest.mark.parametrize("suffix", [".md", ".txt", ".csv", ".json", ".jsonl"])
def test_an_empty_file_is_a_warning_and_no_error(memory, tmp_path, suffix):
    report = memory.ingest(path := write(tmp_path / f"a{suffix}", ""))
    assert (report.rejected, report.warnings) == ([], [f"{path} yielded nothing to remember."])
