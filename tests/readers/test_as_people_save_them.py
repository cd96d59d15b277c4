import gzip
import unicodedata
from datetime import UTC, datetime

import pytest
from readers.samples import AT, FORMATS, lines, samples, stored, words, write

from slowwave import Memory, SlowwaveError
from slowwave.readers.dates import read_time

TRADITIONAL, SIMPLIFIED, WESTERN = (
    "我住在台北，喜歡喝烏龍茶。",
    "我住在上海，喜欢喝绿茶。",
    "Café “déjà vu” at 1240°C – €5",
)
SAVED = {
    "bom": (TRADITIONAL, lambda text: text.encode("utf-8-sig")),
    "utf-16": (TRADITIONAL, lambda text: text.encode("utf-16")),
    "utf-16-be without a mark": (WESTERN, lambda text: text.encode("utf-16-be")),
    "big5": (TRADITIONAL, lambda text: text.encode("big5")),
    "gbk": (SIMPLIFIED, lambda text: text.encode("gbk")),
    "windows-1252": (WESTERN, lambda text: text.encode("cp1252")),
    "crlf": (WESTERN, lambda text: text.replace("\n", "\r\n").encode()),
    "cr": (WESTERN, lambda text: text.replace("\n", "\r").encode()),
    "empty lines": (WESTERN, lambda text: ("\n" + text.replace("\n", "\n\n")).encode()),
    "no last line ending": (WESTERN, lambda text: text.rstrip().encode()),
    "gzip": (WESTERN, lambda text: gzip.compress(text.encode())),
}
MOMENT = datetime(2025, 3, 14, 9, 30, tzinfo=UTC)
# In Taipei, where the space is.
SPELLINGS = [
    *(1741944600, 1741944600000, "1741944600.0", "2025-03-14 17:30", "2025/3/14 17:30:00", "14/03/2025 17:30"),
    *(
        "3/14/25 5:30 PM",
        "14.03.2025 17:30",
        "2025年3月14日 下午5:30",
        "March 14, 2025 at 5:30 pm",
        "14-Mar-2025 17:30",
    ),
    *("Fri, 14 Mar 2025 09:30:00 GMT", "2025-03-14 09:30:00 UTC", "2025-03-14 18:30 GMT+9", "2025-03-14 02:30 PDT"),
    "45730.729166667",
]


@pytest.mark.parametrize("format", FORMATS)
def test_every_way_of_saving_gives_the_same_evidence(memory, tmp_path, format):
    for way, (text, save) in SAVED.items():
        name, content = samples(text)[format]
        clean = memory.ingest(write(tmp_path / "clean" / way / name, content))
        assert stored(memory, f"text = '{text}'")[0].occurred_at == MOMENT
        report = memory.ingest(write(tmp_path / "saved" / way / name, save(content)))
        assert (way, report.added, report.rejected, report.formats) == (way, 0, [], {format: 1})
        assert report.duplicate == clean.added + clean.duplicate


@pytest.mark.parametrize("format", FORMATS)
def test_every_spelling_of_a_time_gives_the_same_moment(memory, tmp_path, format):
    memory.policy({"timezone": "Asia/Taipei"})
    for number, spelling in enumerate(SPELLINGS):
        name, content = samples(f"Firing {number}.", spelling)[format]
        write(tmp_path / "in" / str(number) / name, content)
    assert memory.ingest(tmp_path / "in").rejected == []
    assert [item.occurred_at for item in stored(memory, "text LIKE 'Firing%'")] == [MOMENT] * len(SPELLINGS)


@pytest.mark.parametrize("format", FORMATS)
def test_an_ambiguous_date_names_the_option_that_settles_it(memory, tmp_path, format):
    name, content = samples("Fired.", "03/04/2025")[format]
    report = memory.ingest(path := write(tmp_path / name, content))
    assert "3 April or 4 March. Run again with --day-first or --month-first." in report.rejected[0].reason
    assert memory.ingest(path, day_first=False).rejected == []
    assert stored(memory, "text = 'Fired.'")[0].occurred_at.month == 3


@pytest.mark.parametrize("format", FORMATS)
def test_accents_written_apart_are_joined(memory, tmp_path, format):
    name, content = samples(unicodedata.normalize("NFD", WESTERN))[format]
    memory.ingest(write(tmp_path / name, content))
    assert stored(memory)[0].text == WESTERN


def test_a_files_other_dates_can_settle_the_order(memory, tmp_path):
    memory.ingest(write(tmp_path / "a.csv", "date,text\n03/04/2025,One\n25/04/2025,Two\n"))
    assert [item.occurred_at.month for item in stored(memory)] == [4, 4]


@pytest.mark.parametrize(
    "text", ["March 14", "17:30", "2025", "7", "2025-02-30", "soon", "nan", "2025-03-14 09:30 CST"]
)
def test_what_is_not_a_whole_time_is_never_completed_by_guessing(text):
    with pytest.raises(SlowwaveError):
        read_time(text, UTC)


@pytest.mark.parametrize(
    "table",
    [
        'date;speaker;text\n2025-03-14 09:30;mei;"Hot, ""very"";\nso wait"\n',
        'sep=;\n Date ;SPEAKER; Message Text\n;;\n2025-03-14 09:30; mei ;"Hot, ""very"";\r\nso wait";;\n',
        'Kiln notes\nExported today\n\nText\tUser_Name\tCreated At\n"Hot, ""very"";\nso wait"\tmei\t1741944600\n',
        '日期|時間|發言人|內容|心情\n2025/3/14|09:30|mei|"Hot, ""very"";\nso wait"|好\n日期|時間|發言人|內容|心情\n',
    ],
)
def test_a_table_is_read_whatever_its_separator_header_and_title(memory, tmp_path, table):
    assert memory.ingest(write(tmp_path / "a.csv", table)).rejected == []
    assert [(i.occurred_at, i.actor, i.text) for i in stored(memory)] == [(MOMENT, "mei", 'Hot, "very";\nso wait')]


def test_a_broken_row_costs_only_itself(memory, tmp_path):
    table = 'speaker,text\nmei,"never closed\nmei,One\nmei,too,many\nmei,"Two" she said\nassistant,Three\n'
    report = memory.ingest(write(tmp_path / "export", table))
    assert [each.line for each in report.rejected] == [2, 4]
    assert (words(memory), words(memory, "agent")) == (["One", "Two she said"], ["Three"])


def test_row_numbers_do_not_collide_and_a_type_column_gives_native_events(memory, tmp_path):
    memory.ingest(write(tmp_path / "a.csv", "id,text\n1,One\n"), write(tmp_path / "b.csv", "id,text\n1,Two\n"))
    memory.ingest(write(tmp_path / "c.csv", f"Type,At,Actor,Subject,Predicate,Value\nClaim,{AT},mei,mei,likes,ash\n"))
    assert [item.text for item in stored(memory)] == ["One", "Two", "mei likes ash"]


def test_a_table_with_no_text_column_says_what_to_call_it(memory, tmp_path):
    assert "Name that column text" in memory.ingest(write(tmp_path / "a.csv", "a,b\n1,2\n")).rejected[0].reason


def test_an_unclear_encoding_is_refused_until_it_is_named(memory, tmp_path):
    text = "Я живу в Киеве и очень люблю пить чай."
    path = write(tmp_path / "a.txt", text.encode("cp1251"))
    assert "--encoding" in memory.ingest(path).rejected[0].reason
    memory.ingest(path, encoding="windows-1251")
    assert words(memory) == [text]


def test_an_encoding_is_found_far_into_a_file_and_a_stray_byte_in_a_named_one_costs_one_line(memory, home, tmp_path):
    def said(text):
        return lines({"type": "message", "text": text})

    memory.ingest(write(tmp_path / "a.jsonl", (said("x" * 200_000) + said(TRADITIONAL)).encode("big5")))
    assert words(memory)[-1] == TRADITIONAL
    stray = said(SIMPLIFIED).encode() + said("é").encode("cp1252") + said("Fine.").encode()
    report = Memory(home, "other").ingest(write(tmp_path / "b.jsonl", stray), encoding="utf-8")
    assert (report.added, [each.line for each in report.rejected]) == (2, [2])
