"""The cue files stay readable, and mean what they say."""

import re

import pytest

from slowwave.knowledge.statements.cues import any_of, pattern, phrases
from slowwave.text.cues import cues

TOPICS = ("changes", "dates", "instructions", "positions", "prose", "tellings", "values")


def test_a_phrase_offers_choices_and_leaves_words_out():
    assert phrases("in (the) repo/project, 从现在 (开始)") == [
        *("in the repo", "in the project", "in repo", "in project"),
        *("从现在开始", "从现在"),
    ]


def test_a_phrase_is_found_whole_and_the_longest_first():
    found = re.compile(any_of(["no", "no longer", "don't", "不要", "a.b"])).findall
    assert found("nobody said no longer, so dont 先不要用no, axb") == ["no longer", "dont", "不要", "no"]


@pytest.mark.parametrize("topic", TOPICS)
def test_every_pattern_compiles_and_fits_on_a_line(topic):
    for name, written in cues(topic)["patterns"].items():
        assert pattern(topic, name).pattern
        assert max(map(len, [written] if isinstance(written, str) else written)) <= 100, name
