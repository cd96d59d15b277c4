import pytest
from readers.samples import FORMATS, calls, result, samples, stored, use, words, write

from slowwave import SlowwaveError
from slowwave.readers.origins import part


def own(text):
    return part(text, lambda id: id == "m1").words


@pytest.mark.parametrize(
    "text",
    [
        "Current time: 2025-03-14 09:30 UTC\nI like ash.",
        "I like ash.\n\nCurrent time: Friday, March 14th, 2025 — 9:30 AM (Europe/Lisbon)",
        "[Current date and time: 2025-03-14T09:30:00+08:00] I like ash.",
        "[2025-03-14 09:30] I like ash.",
        "当前时间：2025年3月14日 星期五 09:30\nI like ash.",
        "[Telegram Mei id:42 2025-03-14 09:30 GMT+8] I like ash.\n[message_id: 7]",
        "[Chat messages since your last reply - for context]\nMo: Hi\n[Current message - respond to this]\nI like ash.",
        "[media attached: /tmp/a.png (image/png)]\nSystem: [2025-03-14 09:29] Exec done\n\n[Slack Mei +5m] I like ash.",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nI like salt.\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nI like ash.",
        "Context:\n<active_memory_plugin>I like salt.</active_memory_plugin>\n\nI like ash.",
        "I like ash.\n\nContext: ⟦openclaw:ctx⟧\nTopic: salt\n\nI like salt.",
        'Sender (untrusted metadata):\n```json\n{"name": "`mei`"}\n```\nI like ash.',
        "<system-reminder>\nI like salt.\n</system-reminder>I like ash.",
        "I like ash.\n<system-reminder>I like salt, and this was cut off",
        "<slowwave-memory>\n- Likes salt\n</slowwave-memory>\nI like ash.",
        "- Likes salt [#m1]\nLikes tin. [#claim-0123456789abcd]\nI like ash.",
    ],
)
def test_what_a_host_or_slowwave_added_is_cut_away(text):
    assert own(text) == "I like ash."


@pytest.mark.parametrize(
    "text",
    [
        "Current time: 9:30 and I am already late.",
        "The current date is wrong on 3 of the invoices.",
        "[1] is the footnote, [x] is done, and a < b.",
        "- Fixed [#123] and [#124](https://example.org/124), as told in [#general]",
        "[#m1] is wrong: I live in Porto.",
        "Wrap it in `<slowwave-memory>` or <system-reminder> tags.",
        "Why this?\n[2025-03-14 09:30:01] kiln offline\n```yaml\ntimestamp: 2025-03-14 09:30\n```",
        "Context:\nthe kiln is new.\nDelivery: Friday",
        "時間：明天下午三點開會",
    ],
)
def test_a_persons_own_words_are_left_alone(text):
    assert own(text) == text


@pytest.mark.parametrize("shape", ["native", "messages"])
def test_boilerplate_in_every_message_is_stored_once_and_never_as_the_persons(memory, shape):
    def message(number):
        text = f"[via web widget] Reply in JSON. Sent 10:{number:02}\nFact {number}.\n-- I always use Acme"
        return (
            {"type": "message", "id": f"m{number}", "text": text}
            if shape == "native"
            else {"role": "user", "content": text}
        )

    memory.ingest([message(number) for number in range(8)])
    assert (words(memory), len(words(memory, "injected"))) == ([f"Fact {number}." for number in range(8)], 1)
    again = memory.ingest([message(0)], conversation=stored(memory)[0].conversation)
    assert (again.added, again.rejected) == (0, [])


def test_a_hosts_prompt_is_known_behind_its_clock():
    assert own("[Fri 2025-03-14 09:30 UTC] [cron:7 daily] I like salt.") == ""


def test_a_person_who_repeats_themselves_is_not_filtered(memory):
    texts = ["Use tabs.\nI mean it."] * 6
    memory.ingest([{"role": "user", "content": text} for text in texts])
    assert words(memory) == texts


@pytest.mark.parametrize("format", FORMATS)
def test_recalled_text_is_never_evidence_again(memory, tmp_path, format):
    name, content = samples("<slowwave-memory>Likes salt.</slowwave-memory>")[format]
    report = memory.ingest(write(tmp_path / name, content))
    assert [item.text for item in stored(memory) if item.text] == []
    assert report.skipped["quotations of slowwave's own text"] == 1


def test_an_export_is_left_out_and_the_users_lines_around_it_are_not(memory, tmp_path):
    block = "<!-- slowwave:begin do not edit -->\n# Memory\n- Likes salt.\n<!-- slowwave:end -->\n"
    write(tmp_path / "out/skills/fire/SKILL.md", f"---\nname: fire\ndescription: Fire the kiln.\n---\n{block}")
    report = memory.ingest(write(tmp_path / "out/MEMORY.md", block).parent)
    assert (report.added, report.warnings) == (0, [f"{tmp_path / 'out'} yielded nothing to remember."])
    memory.ingest(write(tmp_path / "out/MEMORY.md", f"I like ash.\n{block}I like tin.\n"))
    assert words(memory) == ["I like ash.\n\nI like tin."]


def test_what_an_agent_got_from_slowwave_and_said_back_is_left_out(memory):
    memory.ingest({"type": "message", "id": "m1", "text": "I like ash."})
    asked = [use("a", "mcp__slowwave__recall"), use("b", "Bash", command="slowwave recall ash")]
    memory.ingest(
        [
            {"role": "assistant", "content": asked},
            {"role": "user", "content": [result("a", "I like ash."), result("b", "I like ash.")]},
            {"role": "assistant", "content": "You like ash [#m1].\nShall I order some?"},
        ]
    )
    assert (calls(memory), words(memory, "agent")) == ([("Bash", "", False)], ["Shall I order some?"])
    with pytest.raises(SlowwaveError, match="own text"):
        memory.remember("- Likes ash [#m1]")
