import re

import pytest
from dashboard.hostile import SAMPLED, text_of
from support import claimed, event, said, space_of

from slowwave import Memory
from slowwave.dashboard import report
from slowwave.dashboard.pages import SECTIONS
from slowwave.model.errors import BadInputError, NotAllowedError


def dead_links(html):
    return set(re.findall(r'<a [^>]*?href="([^"]*)"', html)) - {f"#{id}" for id in re.findall(r' id="([^"]+)"', html)}


def test_a_report_holds_every_section_and_links_only_within_itself(filled, cli, tmp_path):
    written = cli("report", "out/r.html", "--json")
    html = (tmp_path / "out/r.html").read_text()
    assert (written["left_out"], written["bytes"]) == ([], len(html.encode()))
    assert all(f'<section class="page" id="{name}">' in html for name in SECTIONS)
    assert dead_links(html) == set()
    assert "<img" not in html and "\x1b" not in html and SAMPLED not in html and "http" not in text_of(html)


def test_it_says_what_it_left_out(memory, tmp_path, monkeypatch):
    for name, most in {"PAGES_HELD": 1, "MOST_CITED": 5, "MOST_RECENT": 2, "MOST_AROUND": 0, "LONGEST": 50}.items():
        monkeypatch.setattr(report, name, most)
    memory.ingest(*(event("commitment", f"p{n}", "01-06", text=f"Job {n}") for n in range(21)))
    memory.ingest(*(said(f"m{n}", "01-06", f"Remark {n}" + "!" * 50 * (n == 2)) for n in range(3)))
    written = memory.report(tmp_path / "r.html")
    html = (tmp_path / "r.html").read_text()
    assert written.left_out == [
        "Promises and watches: open promises after the first 20.",
        "Promises and watches: cited items after the first 5.",
        "Evidence: messages and notes before the latest 2, unless they are cited.",
        "Evidence: the rest of their conversations after 0 more messages.",
        "Evidence: the ends of 1 text longer than 50 characters.",
    ]
    assert all(line in text_of(html) and line in str(written) for line in written.left_out)
    assert "Remark 1" in html and "Remark 0" not in html
    assert dead_links(html) == set()


def test_a_missing_source_is_no_dead_link(memory, tmp_path):
    memory.ingest(claimed("c1", "01-06", "uses", "clay", evidence=["later"]))
    memory.ingest({"type": "message", "id": "later", "at": "2999-01-01T00:00:00Z", "text": "Not yet said."})
    memory.report(tmp_path / "r.html")
    html = (tmp_path / "r.html").read_text()
    assert dead_links(html) == set() and "Not yet said" not in html


def test_only_a_report_is_replaced_unasked(cli, tmp_path):
    (tmp_path / "mine.html").write_text("<!doctype html>\n<p>My own page</p>")
    assert "--overwrite" in cli("report", "mine.html", exits=1).output
    assert "My own page" in (tmp_path / "mine.html").read_text()
    cli("report", "mine.html", "--overwrite")
    cli("remember", "The kiln is cold.")
    cli("report", "mine.html")
    assert "The kiln is cold." in (tmp_path / "mine.html").read_text()


def test_a_folder_or_a_spaces_own_file_is_never_replaced(memory, tmp_path):
    memory.remember("The kiln is cold.")
    (tmp_path / "link.html").symlink_to(space_of(memory).inbox)
    for path, cause in ((tmp_path, "not a file"), (tmp_path / "link.html", "files of a space")):
        with pytest.raises(BadInputError, match=cause):
            memory.report(path, overwrite=True)


def test_it_needs_the_read_permission(memory, home, tmp_path):
    with pytest.raises(NotAllowedError):
        Memory(home, token=memory.grant("writer", ["observe"]).token).report(tmp_path / "r.html")
    assert not (tmp_path / "r.html").exists()


def test_it_can_be_made_as_of_a_past_cycle(filled, tmp_path):
    filled.remember("The wheel squeaks.")
    filled.as_of(1).report(tmp_path / "r.html")
    text = text_of((tmp_path / "r.html").read_text())
    assert "Leuven" in text and "squeaks" not in text and "No application has been explored" in text


def test_a_cited_message_comes_with_its_conversation_in_order(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_RECENT", 1)
    memory.ingest(*(said(f"m{n}", "01-06", f"Remark {n}") for n in range(4)), said("late", "01-09", "Later."))
    memory.ingest(claimed("c1", "01-06", "uses", "clay", evidence=["m2"]))
    memory.report(tmp_path / "r.html")
    evidence = (tmp_path / "r.html").read_text().partition('id="evidence"')[2]
    assert re.findall(r"Remark (\d)", evidence) == list("0123")
