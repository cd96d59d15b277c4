import os
import shutil
from datetime import UTC, datetime

import pytest
from readers.samples import append, claude, lines, stored, words, write
from support import snapshot_of

from slowwave import Memory
from slowwave.knowledge.validity import item_states
from slowwave.readers import limits

JANUARY = datetime(2025, 1, 20, tzinfo=UTC)


def standing(memory):
    notes = stored(memory, "kind = 'note'")
    states = item_states(snapshot_of(memory), notes)
    return sorted(note.text for note in notes if states[note.id] == "active")


@pytest.mark.parametrize(
    ("name", "text", "time"),
    [
        ("2025-04-14.md", "# Plan for 2025-05-01\nFired.", "2025-04-14 00:00"),
        ("2025-04-14-η.md", "## 14:05 Kiln\nFired.", "2025-04-14 14:05"),
        ("2025-05-07-104657-name.md", "Fired.", "2025-05-07 10:46"),
        ("20250414.md", "Fired.", "2025-04-14 00:00"),
        ("2025/04/14.md", "Fired.", "2025-04-14 00:00"),
        ("2025-01-01.md", "---\nDate: 2025-04-14\ntitle: a: b\n---\nFired.", "2025-04-14 00:00"),
        ("log.md", "# Monday, 14 April 2025\n## Kiln\nFired.", "2025-04-14 00:00"),
        ("log.md", "## 2025年4月14日\nFired.", "2025-04-14 00:00"),
        ("log.txt", "2025/4/13\nGlazed.\n\nMonday 2025/4/14\nFired.", "2025-04-14 00:00"),
    ],
)
def test_a_note_is_dated_by_its_front_matter_its_name_or_a_heading(memory, tmp_path, name, text, time):
    memory.ingest(write(tmp_path / name, text))
    note = stored(memory)[-1]
    assert (f"{note.occurred_at:%Y-%m-%d %H:%M}", note.time_exact, note.text[-6:]) == (time, True, "Fired.")


def test_an_undated_note_has_its_files_time_marked_inexact(memory, tmp_path):
    path = write(tmp_path / "MEMORY.md", "## 2025-01-05\nGlazed.\n## Due 2025-06-01\nFire it by 2025-01-03.")
    os.utime(path, (JANUARY.timestamp(),) * 2)
    memory.ingest(path)
    assert [(n.occurred_at.day, n.time_exact, n.position) for n in stored(memory)] == [(5, True, 1), (20, False, 3)]


def test_a_hash_inside_a_fence_is_no_heading(memory, tmp_path):
    first = "# Monday\n\n## Build\n````sh\n# clean\n```\n\n# again\n````\n#tag"
    memory.ingest(write(tmp_path / "a.md", f"{first}\n\nRelease\n-------\nTagged."))
    assert words(memory) == [first, "Release\nTagged."]


def test_an_appended_line_comes_in_alone(memory, tmp_path):
    memory.ingest(path := write(tmp_path / "2025-01-05.md", "## Kiln\n- Fired.\n"))
    append(path, "- Cooled.\n- Fired.\n")
    report = memory.ingest(path)
    assert words(memory) == standing(memory)[::-1] == ["## Kiln\n- Fired.", "## Kiln\n- Cooled.\n- Fired."]
    assert (report.added, report.duplicate, report.superseded) == (1, 1, 0)


def test_edited_text_is_superseded_and_kept_and_can_come_back(memory, tmp_path):
    versions = ["## Home\nOslo.\n## Pet\nA cat.", "## Home\nRome.", "## Home\nOslo.", "## Home\nRome.", ""]
    for text in versions:
        memory.ingest(write(tmp_path / "2025-01-05.md", text))
        assert "\n".join(standing(memory)) == text
    oslo, _, rome, *_ = stored(memory, "kind = 'note'")
    assert (oslo.text, rome.replaces) == ("## Home\nOslo.", oslo.id)


def test_an_edit_does_not_make_its_neighbours_look_new(memory, tmp_path):
    os.utime(path := write(tmp_path / "MEMORY.md", "- I live in Oslo.\n- I like ash.\n"), (JANUARY.timestamp(),) * 2)
    memory.ingest(path)
    memory.ingest(write(path, "- I live in Oslo.\n- I like salt.\n"))
    times = {note.text: note.occurred_at for note in stored(memory)}
    assert standing(memory) == ["- I like salt.", "- I live in Oslo."]
    assert times["- I live in Oslo."] == JANUARY < times["- I like salt."]


def test_a_moved_folder_doubles_nothing_and_its_edits_still_count(memory, tmp_path):
    memory.ingest(path := write(tmp_path / "old/MEMORY.md", "- One.\n"))
    append(path, "- Two.\n")
    memory.ingest(path)
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert memory.ingest(tmp_path / "new").added == 0
    memory.ingest(write(tmp_path / "new/MEMORY.md", "- Two.\n"))
    assert standing(memory) == ["- Two."]


def test_an_edit_to_one_note_leaves_its_namesake_standing(memory, tmp_path):
    memory.ingest(write(tmp_path / "a/MEMORY.md", "- Shared.\n"), write(tmp_path / "b/MEMORY.md", "- Shared.\n"))
    memory.ingest(write(tmp_path / "b/MEMORY.md", "- Mine.\n"))
    assert standing(memory) == ["- Mine.", "- Shared."]


def test_a_token_that_was_refused_does_not_make_a_note_look_read(memory, home, tmp_path):
    token, path = memory.grant("ci", ["record_outcome"]).token, write(tmp_path / "a.md", "Fired.")
    assert Memory(home, token=token).ingest(path).rejections == 1
    assert memory.ingest(path).added == 1


def test_openclaws_dreams_stay_out_even_when_an_end_marker_is_lost(memory, tmp_path):
    for name in ("DREAMS.md", "memory/.dreams/a.md", "memory/dreaming/light/2025-01-05.md"):
        write(tmp_path / "w" / name, "A dream.")
    note = """## Morning
Fired.
## Light Sleep
<!-- openclaw:dreaming:light:start -->
- A dream.
## A dream's heading
<!-- openclaw:dreaming:light:end -->
Cooled.
## REM Sleep
<!-- openclaw:dreaming:rem:start -->
### Reflections
- A dream.
## Evening
Glazed.
"""
    write(tmp_path / "w/memory/2025-01-05.md", note)
    report = memory.ingest(tmp_path / "w", tmp_path / "w/DREAMS.md")
    assert words(memory) == ["## Morning\nFired.", "Cooled.", "## Evening\nGlazed."]
    assert report.skipped == {"OpenClaw's dreams": 6}


def test_what_openclaw_copies_into_notes_is_no_new_word_of_the_owners(memory, tmp_path):
    promoted = """- I like ash.

## Promoted From Short-Term Memory (2025-01-09)

<!-- openclaw-memory-promotion:memory:memory/2025-01-05.md:3:3 -->
- Fired. [score=0.815 recalls=0 avg=0.620 source=memory/2025-01-05.md:3-3]
"""
    session = "## Conversation Summary\nuser: Which glaze?\nassistant: I like salt."
    report = memory.ingest(write(tmp_path / "MEMORY.md", promoted), write(tmp_path / "2025-01-05-glaze.md", session))
    assert (words(memory), words(memory, "agent")) == (["- I like ash."], [session])
    assert report.skipped == {"OpenClaw's copies of earlier notes": 1}


def test_a_note_has_a_project_only_if_it_names_one_or_is_kept_for_one(memory, tmp_path):
    write(tmp_path / "c/projects/-srv-kiln/s.jsonl", lines(claude("1", "user", "Hi")))
    write(tmp_path / "c/projects/-srv-kiln/memory/MEMORY.md", "Uses make.")
    write(tmp_path / "c/projects/-srv-kiln/s/tool-results/out.txt", "I am a web page.")
    write(tmp_path / "c/a.md", "---\nproject: glaze\nauthor: mei\n---\nUses ash.")
    write(tmp_path / "c/b.md", "Likes tea.")
    memory.ingest(tmp_path / "c")
    assert [(note.text, note.context, note.actor) for note in stored(memory, "kind = 'note'")] == [
        ("Uses ash.", ["glaze"], "mei"),
        ("Likes tea.", [], "owner"),
        ("Uses make.", ["kiln"], "owner"),
    ]


def test_a_note_too_large_to_track_is_read_as_a_log(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRACKED_NOTE_BYTES", 1000)
    paragraphs = [f"Firing number {number} went well." for number in range(300)]
    memory.ingest(path := write(tmp_path / "log.txt", "\n\n".join(paragraphs[:-1]) + "\n"))
    append(path, f"\n{paragraphs[-1]}\n")
    assert memory.ingest(path).added == 1
    assert "\n\n".join(words(memory)).split("\n\n") == paragraphs
