"""Every feature reads the same words the same way."""

import io
import time
from datetime import UTC, date, datetime

import pytest

from slowwave.knowledge.statements import prose
from slowwave.knowledge.statements.dates import since
from slowwave.promises import detection
from slowwave.text.dates import find_dates
from slowwave.text.deadlines import deadline_in
from slowwave.text.decoding import decoded, detect_encoding
from slowwave.text.key_stems import lesson_stem, rule_stem, singular, skill_stem
from slowwave.text.passages import passages
from slowwave.text.sentences import sentence_spans, sentences

MONDAY = datetime(2026, 10, 5, 9, tzinfo=UTC)
SPLITTERS = {
    "text": sentences,
    "summaries": lambda text: [passage.text for passage in passages(text)],
    "promises": lambda text: list(detection.sentences(text)),
    "facts": lambda text: [each.text for each in prose.sentences(text, prose.fold(text))],
}


@pytest.mark.parametrize(
    ("words", "day"),
    [("next Friday", date(2026, 10, 16)), ("下週五", date(2026, 10, 16)), ("2026年十二月二十五日", date(2026, 12, 25))],
)
def test_recall_promises_and_facts_agree_on_a_day(words, day):
    assert find_dates(words, MONDAY.date())[0] == [(day.toordinal(), day.toordinal())]
    assert deadline_in(words, MONDAY, UTC).due.date() == day
    began = since(words, prose.fold(words), MONDAY)
    assert began.earliest.date() == began.latest.date() == day


def test_a_day_with_no_year_lies_ahead_of_a_promise_and_behind_a_fact():
    words, christmas = "十二月二十五日", date(2026, 12, 25)
    assert find_dates(words, MONDAY.date())[0] == [(christmas.toordinal(), christmas.toordinal())]
    assert deadline_in(words, MONDAY, UTC).due.date() == christmas
    began = since(words, words, MONDAY)
    assert began.earliest.date() == began.latest.date() == date(2025, 12, 25)


@pytest.mark.parametrize("feature", SPLITTERS)
@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee pays Mr. Wu.", "It costs 3.50 today."],
        ["Send it by 5 p.m. Friday.", "We close at 6 p.m.", "Then we rest."],
        ["我住在台北。", "我喜歡喝茶！"],
    ],
)
def test_every_feature_finds_the_same_sentences(feature, expected):
    assert SPLITTERS[feature](" ".join(expected)) == expected


def test_a_sentence_keeps_its_place():
    assert list(sentence_spans("  One.  Two\n\n三。四")) == [(2, 6), (8, 11), (13, 15), (15, 16)]


@pytest.mark.parametrize("feature", SPLITTERS)
def test_a_long_run_of_dots_is_split_at_once(feature):
    started = time.process_time()
    SPLITTERS[feature]("Wait" + "." * 80_000 + "x")
    assert time.process_time() - started < 1


def test_the_stems_in_stored_keys_stay_as_they_are():
    words = ["policies", "shipments", "running", "classes"]
    assert list(map(lesson_stem, words)) == ["policy", "shipment", "run", "class"]
    assert list(map(rule_stem, words)) == ["polic", "shipment", "run", "clas"]
    assert list(map(skill_stem, words)) == ["polici", "ship", "run", "clas"]
    assert list(map(singular, words)) == ["policy", "shipment", "running", "class"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "big5", "gb18030"])
@pytest.mark.parametrize("ending", ["\n", " "])
def test_a_long_file_is_told_from_a_sample(encoding, ending):
    text = "a" + f"我住在台北，今天下午要去看朋友。{ending}" * 20_000
    raw = text.encode(encoding)
    stream = io.BytesIO(raw)
    assert raw.decode(detect_encoding(stream)).removeprefix("\ufeff") == decoded(raw) == text
    assert stream.tell() < len(raw) / 2


def test_the_report_names_each_file_that_was_not_utf8(memory, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "old.md").write_bytes("我住在台北，喜歡喝烏龍茶。".encode("big5"))
    (folder / "new.md").write_bytes("我住在上海，喜欢喝绿茶。".encode())
    [warning] = [each for each in memory.ingest(folder).warnings if "--encoding" in each]
    assert "old.md: read as big5" in warning
