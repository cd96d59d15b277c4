"""What an extractive digest keeps, and how it tells it."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slowwave.distill.extracts import compose, read
from slowwave.distill.grounds import faults
from slowwave.model.item import Item
from slowwave.text.citations import cited, prose
from slowwave.text.passages import passages, width

MONDAY = datetime(2025, 1, 6, 9, tzinfo=UTC)
LONGEST = 10_000


def entry(id, text, day=0, kind="message", **fields):
    fields = {"actor": "mei", "origin": "person", "conversation": f"day-{day}", **fields}
    return Item(id=id, kind=kind, occurred_at=MONDAY + timedelta(days=day), text=text, **fields)


def digest(*entries):
    text = compose(read([entries], LONGEST), UTC, LONGEST)
    size = sum(len(each.text) for each in entries)
    assert list(faults(text, "2025-W02", {each.id: each for each in entries}, UTC, size)) == []
    return text


def chatter(count):
    chance = random.Random(0)

    def word():
        return "".join(chance.choices(["ka", "lo", "mi", "ru", "zen", "tor", "vi", "sha"], k=3))

    return [
        entry(f"c{n}", f"I saw the {word()} {word()} near {word().title()} with {word()}.", n % 5) for n in range(count)
    ]


def sections(text):
    return {frozenset(cited(section)) for section in text.split("\nRoutine")[0].split("## ")[1:]}


KEPT = [
    "Merged the fix as 9f3c2ab at 14:05.",
    "Cut p95 latency from 840 ms to 310 ms.",
    "Bundle size: 1.2 MB → 640 KB",
    "We decided to drop support for MySQL.",
    'Priya said "nobody ships on a Friday, not even me".',
    "KeyError: 'tenant_id'",
    'The import failed with "column kiln_id does not exist".',
    "冷啟動從 12 秒降到 3 秒。",
    "我们决定改用消息队列。",
    "老闆說：「先把帳單的問題修好再談新功能」",
]


@pytest.mark.parametrize("kind", ["message", "note"])
@pytest.mark.parametrize("others", [80, 3000])
def test_what_matters_is_kept_word_for_word_in_a_quarter_of_the_text(kind, others):
    entries = [*chatter(others), *(entry(f"k{n}", text, n % 7, kind) for n, text in enumerate(KEPT))]
    text = digest(*entries)
    assert [kept for n, kept in enumerate(KEPT) if kept not in text or f"k{n}" not in cited(text)] == []
    assert len(prose(text)) <= sum(len(each.text) for each in entries) / 4
    assert width(prose(text)) <= LONGEST


def test_a_commit_is_given_the_time_of_its_message_or_its_heading():
    note = entry("n", "## 16:40 hotfix\nReverted in 77ab01c.", kind="note")
    text = digest(entry("m", "Pushed 9f3c2ab to main."), note)
    assert "(09:00) Pushed 9f3c2ab to main." in text and "(16:40) Reverted in 77ab01c." in text


def test_routine_shrinks_to_one_counted_line():
    routine = [
        "Good morning!",
        "Ran the nightly sync, fine.",
        "Backup completed, no errors.",
        "同步完成，一切正常。",
        "謝謝！",
    ]
    entries = [entry(f"r{n}", routine[n % 5], n % 7) for n in range(40)]
    text = digest(*entries, entry("m", "The kiln controller arrived from Tainan."))
    assert prose(text) == ("- 6 Jan, mei: The kiln controller arrived from Tainan.\n\nRoutine: 40 checks and greetings")


def test_a_failed_run_is_not_routine():
    runs = [entry(f"r{n}", f"Ran the nightly sync {n}, fine.", n % 7) for n in range(60)]
    assert "sync, and it failed" in digest(
        *runs, entry("x", "Ran the nightly sync, and it failed on the ledger table.")
    )


def test_entries_that_carry_on_one_piece_of_work_are_one_arc():
    text = digest(
        entry("a1", "Checkout requests are timing out against the payment gateway.", 0),
        entry("b1", "Opened #412 to redesign the onboarding screens.", 0),
        entry("c", "The office plants need watering.", 1),
        entry("a2", "The gateway timeouts come from an exhausted connection pool.", 1),
        entry("b2", "Lena reviewed #412 and wants larger buttons.", 2),
        entry("a3", "Doubled the connection pool, and checkout is healthy again.", 3),
    )
    assert sections(text) == {frozenset({"a1", "a2", "a3"}), frozenset({"b1", "b2"}), frozenset({"c"})}
    assert text.index("[#a1]") < text.index("[#a2]") < text.index("[#a3]")


def test_one_word_that_runs_through_several_entries_joins_them_unless_it_is_common():
    text = digest(
        entry("a1", "Started moving billing off MySQL.", 0),
        entry("b", "Sent the quarterly VAT return to Lisbon.", 0),
        entry("a2", "Billing queries went from 900 ms to 140 ms.", 1),
        entry("c", "Please send Greta a tracking label.", 2),
        entry("a3", "Sent word that billing has switched over.", 3),
    )
    assert sections(text) == {frozenset({"a1", "a2", "a3"}), frozenset("bc")}
    assert text.startswith("## Billing (6–9 Jan)") and "## Also" in text


def test_chinese_notes_form_arcs_too():
    text = digest(
        entry("a1", "## 付款閘道逾時\n結帳時付款閘道一直逾時。", 0, "note"),
        entry("b", "## 辦公室\n盆栽需要澆水。", 1, "note"),
        entry("a2", "## 連線池\n付款閘道逾時是連線池耗盡造成的。", 2, "note"),
    )
    assert sections(text) == {frozenset({"a1", "a2"}), frozenset({"b"})}


def test_a_date_is_no_title_and_an_arc_takes_the_name_of_its_topic():
    text = digest(
        entry("a", "# Monday 6 January\n## Stock sync\nThe stock sync timed out at the warehouse.", 0, "note"),
        entry("b", "# 1 月 7 日 週二\n## 包裝\n改用鋁箔內袋。", 1, "note"),
        entry("c", "## Stock sync\nThe warehouse answered, and the stock sync finished.", 2, "note"),
    )
    assert prose(text).split("\n") == [
        "## Stock sync (6–8 Jan)",
        "- 6 Jan: The stock sync timed out at the warehouse.",
        "- 8 Jan: The warehouse answered, and the stock sync finished.",
        "",
        "## Also",
        "- 7 Jan, **包裝**: 改用鋁箔內袋。",
    ]


def test_a_reply_stays_with_what_it_answers_and_a_name_is_a_whole_phrase():
    text = digest(
        entry("q", "付款閘道又逾時了。", 0),
        entry("r", "I doubled the pool.", 0, actor="bot", origin="agent"),
        entry("x", "The office plants need watering.", 1),
        entry("s", "付款閘道恢復了，沒有再逾時。", 2),
    )
    assert sections(text) == {frozenset("qrs"), frozenset("x")} and text.startswith("## 付款閘道 (6–8 Jan)")


def test_code_that_handles_an_error_is_not_an_error_message():
    text = digest(entry("m", "It broke.\n```\nexcept KeyError as e:\n    raise ValueError(e)\nKeyError: 'id'\n```"))
    assert "KeyError: 'id'" in text and "ValueError" not in text and "except" not in text


def test_a_traceback_gives_its_error_and_a_table_names_its_figures():
    note = "## Import\n```\nTraceback:\n  File a.py, line 3\nValueError: bad **row**\n```\n"
    note += "| What | Old | New |\n|-|-|-|\n| rows | 48 | 49 |"
    text = digest(entry("n", note, kind="note"))
    assert "`ValueError: bad **row**`" in text and "rows · Old 48 · New 49" in text and "a.py" not in text


def test_a_condition_is_never_cut_from_its_sentence():
    said = "I will sell the Bergen cabin - but only if Oskar agrees."
    assert said in digest(*chatter(30), entry("q", "What about the cabin?", 6, actor="li"), entry("m", said, 6))


@pytest.mark.parametrize("text", ["word " * 120_000, "字" * 200_000, "a" * 600_000, "[(`**" * 100_000], ids=len)
def test_one_huge_entry_gives_a_short_digest(text):
    assert 0 < width(prose(digest(entry("m", text)))) <= LONGEST


def test_reading_in_chunks_still_finds_what_matters():
    entries = [entry("k", KEPT[1]), *chatter(6000)]
    extract = read([entries[:3000], entries[3000:]], 1000)
    assert extract.tally.entries == 6001 and len(extract.entries) < 3500
    assert KEPT[1] in compose(extract, UTC, 1000)


def test_sentences_are_not_cut_inside_quotations_or_after_abbreviations():
    text = 'Dr. Wu said "Stop. Think." Then 他說「好。走吧。」就走了。再見。\n'
    text += "A line that was wrapped by an editor at some column or other goes\non here."
    assert [passage.text for passage in passages(text)] == [
        'Dr. Wu said "Stop. Think."',
        "Then 他說「好。走吧。」就走了。",
        "再見。",
        "A line that was wrapped by an editor at some column or other goes on here.",
    ]


PIECES = [
    "[#x]",
    "[#12](u)",
    "# ",
    "- ",
    "\n",
    "```",
    "|",
    "**",
    "kiln ",
    "glaze 12. ",
    "燒窯。",
    "Lesson: ",
    ":",
    "<!--",
    " ",
]


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), min_size=1, max_size=4), st.booleans())
def test_stored_text_cannot_forge_a_citation(texts, notes):
    entries = [entry(f"odd ]id{n}", text, n, "note" if notes else "message") for n, text in enumerate(texts)]
    assert set(cited(compose(read([entries], LONGEST), UTC, LONGEST))) <= {each.id for each in entries}
