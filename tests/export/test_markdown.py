"""What is exported, and what is left alone."""

import json
import random
import shutil

import pytest
from fake_teacher import add_settings
from support import column, event, noon, run_steps, said, snapshot_of, space_of

from slowwave import Memory
from slowwave.distill.steps import STEPS, digest_weeks, nominate_lessons
from slowwave.export.blocks import END
from slowwave.export.folders import refresh_exports
from slowwave.export.steps import export_markdown

AT = noon("02-12")


@pytest.fixture(scope="module")
def slept(tmp_path_factory):
    home = tmp_path_factory.mktemp("slept")
    memory = Memory(home)
    memory.ingest(
        said("a", "01-06", "The kiln reached 1240 degrees. The shelves held."),
        said("l1", "01-14", "Lesson: always wedge the clay twice."),
        said("l2", "01-15", "Rule: label every glaze bucket."),
        said("b", "02-04", "The wheel bearing wore out."),
        said("now", "02-11", "Ordered porcelain from Limoges."),
    )
    run_steps(memory, "02-12", *STEPS)
    return home


@pytest.fixture
def memory(slept, home):
    shutil.copytree(slept, home)
    return Memory(home)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def line_with(path, words):
    return next(line for line in path.read_text().splitlines(keepends=True) if words in line)


def test_the_index_holds_each_tier_and_is_not_learned_again(memory, out, cli):
    memory.lessons(accept=column(memory, "select id from lessons where text like 'always%'"), at=AT)
    cli("export", out, "--at", AT)
    index = (out / "MEMORY.md").read_text()
    parts = [part.split("\n", 1) for part in index.split("\n## ")[1:]]
    expected = ["- always wedge the clay twice. [#", "bucket. (unconfirmed: marked)", "Limoges", "bearing", "1240"]
    assert all(words in text for words, (_, text) in zip(expected, parts, strict=True))
    assert "](digests/2025-W06.md)" in parts[3][0] and "](essential/2025-01.md)" in parts[4][0]
    pages = list(out.rglob("*.md"))
    assert len(pages) == 5
    assert all(
        page.read_text().startswith("<!-- slowwave:begin ") and page.read_text().endswith(f"{END}\n") for page in pages
    )
    assert memory.ingest(out).added == 0
    assert memory.export(out, at=AT).written == []


@pytest.mark.parametrize("own_lines", [0, 150])
def test_the_index_fits_its_host_and_says_what_it_left_out(memory, out, own_lines):
    chance = random.Random(1)
    words = ["".join(chr(chance.randrange(0x5000, 0x9000)) for _ in range(60)) for _ in range(250)]
    memory.ingest(*(said(f"z{n}", "02-10", f"教訓：{text}") for n, text in enumerate(words)))
    run_steps(memory, "02-12", nominate_lessons)
    memory.lessons(accept=column(memory, "select id from lessons limit 220"), at=AT)
    (out / "MEMORY.md").write_text("My own line.\n" * own_lines)
    memory.export(out, at=AT)
    index = (out / "MEMORY.md").read_bytes()
    assert len(index) <= 25_000 and index.count(b"\n") <= 200
    shown = index.decode().split("## Permanent lessons\n")[1].split("\n\n")[0].count("\n") + 1
    assert f"Left out to fit: {220 - shown} permanent lessons" in index.decode() and shown > 15


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_users_own_text_is_kept_byte_for_byte(memory, out, encoding):
    mine = "# Café\r\n```\r\n<!-- slowwave:begin -->\r\n```\r\nno newline".encode(encoding)
    (out / "real.md").write_bytes(mine)
    (out / "real.md").chmod(0o640)
    (out / "MEMORY.md").symlink_to("real.md")
    memory.export(out, at=AT)
    after = "After.".encode(encoding).removeprefix("".encode(encoding))
    (out / "real.md").write_bytes((out / "real.md").read_bytes() + after)
    memory.ingest(said("new", "02-12", "Sold a teapot."))
    assert memory.export(out, at=AT).corrections == []
    written = (out / "real.md").read_bytes()
    assert written.startswith(mine) and written.endswith(after) and "teapot" in written.decode(encoding, "replace")
    assert (out / "MEMORY.md").is_symlink() and (out / "real.md").stat().st_mode & 0o777 == 0o640


def test_files_that_it_did_not_make_or_cannot_read_are_left_alone(memory, out):
    memory.export(out, at=AT)
    (out / "digests" / "2025-W02.md").write_text("Mine.")
    (out / "digests" / "2024-W01.md").write_text("Mine too.")
    edit(out / "MEMORY.md", END, "My notes.")
    before = {path: path.read_bytes() for path in out.rglob("*.md")}
    report = memory.export(out, at=AT)
    assert {path: path.read_bytes() for path in out.rglob("*.md")} == before
    assert report.exit_code == 3 and "did not make it" in str(report) and "end marker is missing" in str(report)


def test_two_spaces_keep_to_their_own_blocks(memory, home, out):
    other = Memory(home, "other")
    other.ingest(said("x", "02-11", "The loom needs oil."))
    for each in (memory, other, memory):
        assert each.export(out, at=AT).corrections == []
    assert all(words in (out / "MEMORY.md").read_text() for words in ("Limoges", "loom"))


def test_an_edited_line_corrects_its_source(memory, out):
    memory.export(out, at=AT)
    edit(out / "digests" / "2025-W02.md", "1240", "1280")
    [correction] = memory.export(out, at=AT).corrections
    assert memory.show(correction).text == "The kiln reached 1280 degrees. The shelves held."
    assert memory.show("a").standing == "superseded"
    assert "1280" in (out / "MEMORY.md").read_text() and "1240" not in (out / "MEMORY.md").read_text()
    run_steps(memory, "02-13", digest_weeks)
    assert memory.export(out, at=noon("02-13")).corrections == []
    assert "1280" in (out / "digests" / "2025-W02.md").read_text()


def test_edits_to_lessons_are_decisions_and_other_lines_are_notes(memory, out):
    memory.export(out, at=AT)
    index = out / "MEMORY.md"
    edit(index, "clay twice", "clay three times")
    edit(index, line_with(index, "bucket. (unconfirmed"), "")
    edit(index, END, f"- The studio closes in August.\n{END}")
    memory.export(out, at=AT)
    assert "## Permanent lessons\n- always wedge the clay three times. [#" in index.read_text()
    assert "closes in August" in index.read_text()
    edit(index, "## Permanent lessons\n", "## Permanent lessons\n- Never open a hot kiln.\n")
    memory.export(out, at=AT)
    run_steps(memory, "02-13", nominate_lessons)
    assert column(memory, "select status || ': ' || text from lessons order by 1") == [
        "permanent: Never open a hot kiln.",
        "permanent: always wedge the clay three times.",
        "rejected: label every glaze bucket.",
    ]


def test_emptying_the_block_rejects_nothing(memory, out):
    memory.export(out, at=AT)
    index = (out / "MEMORY.md").read_text()
    (out / "MEMORY.md").write_text(f"{index.splitlines()[0]}\n{END}\n")
    assert memory.export(out, at=AT).corrections == [] and (out / "MEMORY.md").read_text() == index


def test_edits_are_not_lost_when_they_cannot_be_taken_in(memory, home, out):
    memory.export(out, at=AT)
    edit(out / "MEMORY.md", "Limoges", "Arita")
    reader = Memory(home, token=memory.grant("bot", ["read"]).token)
    assert "maintain" in str(reader.export(out, at=AT))
    (space_of(memory).folder / "exports.json").unlink()
    assert "could not be taken in" in str(memory.export(out, at=AT))
    assert "Arita" in (out / "MEMORY.md").read_text()


def test_stored_text_cannot_close_the_block_or_load_anything(memory, out):
    memory.ingest(said("x", "02-11", "Vase <img src=x> sold `<!-- slowwave:end -->` to \x1b[31m Oskar", actor="<b>li"))
    memory.export(out, at=AT)
    index = (out / "MEMORY.md").read_text()
    assert "\\<img" in index and "\\<b>" in index and "\x1b" not in index and index.count(END) == 1


def test_a_cycle_exports_where_the_settings_say_and_refreshing_reaches_every_folder(memory, home, out):
    add_settings(home, '[export]\nfolders = ["notes/{space}"]')
    run_steps(memory, "02-12", export_markdown)
    memory.export(out, at=AT)
    folders = [space_of(memory).folder, home / "notes" / "default", out]
    assert all((folder / "digests" / "2025-W06.md").exists() for folder in folders)
    edit(out / "digests" / "2025-W06.md", END, f"{END}\nMy comment.")
    memory.ingest(event("retract", "r", "02-12", actor="mei", target="b"))
    run_steps(memory, "02-13", digest_weeks)
    refresh_exports(snapshot_of(memory, "02-13"), memory._session.settings)
    assert [path for folder in folders for path in folder.rglob("*.md") if "bearing" in path.read_text()] == []
    assert [(folder / "digests" / "2025-W06.md").exists() for folder in folders] == [False, False, True]
    assert (out / "digests" / "2025-W06.md").read_text() == "My comment.\n"
    ledger = (space_of(memory).folder / "exports.json").read_text()
    assert str(out) in json.loads(ledger)["folders"] and "kiln" not in ledger


def test_a_copy_of_a_space_does_not_write_where_the_original_exported(memory, home, out, tmp_path):
    memory.export(out, at=AT)
    copy = Memory(shutil.copytree(home, tmp_path / "copy"))
    assert not any(out in path.parents for path in refresh_exports(snapshot_of(copy), copy._session.settings))


def test_a_skill_keeps_its_front_matter_first_and_an_edit_to_it_is_not_overwritten(memory, out):
    memory.ingest(event("skill", "s", "02-11", name="bisque", family="firing", procedure=["Load", "Fire slowly"]))
    run_steps(memory, "02-12", "compile")
    for _ in range(2):
        assert memory.export(out, at=AT).skipped == {}
    skill = out / "skills" / "bisque" / "SKILL.md"
    assert skill.read_text().startswith('---\nname: "bisque"') and skill.read_text().count("slowwave:begin") == 1
    edit(skill, "slowly", "overnight")
    assert list(memory.export(out, at=AT).skipped) == [str(skill)] and "overnight" in skill.read_text()


def test_what_a_bot_said_with_many_customers_stays_out_of_memory_md(memory, tmp_path):
    for n in range(10):
        call = {"id": f"c{n}", "type": "function", "function": {"name": "book", "arguments": "{}"}}
        memory.ingest(
            [
                {"role": "user", "content": f"I was born on 1975-09-1{n}, and my booking is QX{n}7."},
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": f"c{n}", "content": "Error: no seats are left on this flight"},
            ]
        )
    memory.export(tmp_path / "out")
    index = (tmp_path / "out" / "MEMORY.md").read_text()
    assert "no seats are left" in index and "1975" not in index
