"""The extraction rules on their own, with no space."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowwave.knowledge.statements import statements

NOW = datetime(2025, 6, 18, 15, tzinfo=UTC)  # a Wednesday
SETS = Path(__file__).parents[2] / "benchmarks" / "extraction_sets"


def facts(text):
    found = (each for each in statements(text, NOW) if each.kind == "claim" and not each.implied)
    return [f"{'not ' * each.denied}{each.predicate} {each.value}" for each in found]


def rules(text):
    return [each.value for each in statements(text, NOW) if each.kind == "constraint" and not each.grounds]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I live in New York City with my partner.", ["lives_in New York City"]),
        ("My name's Ana Silva and I work at Corvid Books.", ["name Ana Silva", "works_at Corvid Books"]),
        ("I like tea, jazz and long walks.", ["likes tea", "likes jazz", "likes long walks"]),
        ("I no longer live in Leeds, I'm based in York now.", ["not lives_in Leeds", "lives_in York"]),
        ("We migrated from MySQL to Postgres", ["uses Postgres", "not uses MySQL"]),
        ("I'm using Flask 2.3, can you check my routes?", ["uses Flask 2.3"]),
        ("We chose SQLite because it needs no server.", ["decided SQLite"]),
        ("My new address is 14 Elm Road, Cardiff, and I'm in today.", ["address 14 Elm Road, Cardiff"]),
        ("我對海鮮和花生過敏", ["allergic_to 海鮮", "allergic_to 花生"]),
        ("I have a peanut allergy.", ["allergic_to peanuts"]),
        ("I moved to Fastmail last week.", []),
        ("I haven't decided on Redis.", []),
        ("I don't like 4be91c0 though.", []),
        ("I'm not into opera.", ["dislikes opera"]),
        ("I don't like opera any more.", ["not likes opera"]),
        ("我对猫不过敏", ["not allergic_to 猫"]),
        ("我住在上海，在字节跳动上班", ["lives_in 上海", "works_at 字节跳动"]),
        ("我已經不在鴻海工作了", ["not works_at 鴻海"]),
        ("我用 Vim 寫程式。", ["uses Vim"]),
        ("我用 Zed 已經用了三年。", ["uses Zed"]),
        ("我用 sed 把設定改了一次。", []),
        ("我用 `[[link]]` 寫在表格裡。", []),
    ],
)
def test_facts_keep_the_speakers_own_spelling(text, expected):
    assert sorted(facts(text)) == sorted(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thanks. One more thing: never force push. Now fix the test.", ["never force push."]),
        ("Always use type hints and never use eval.", ["Always use type hints", "never use eval."]),
        ("Before you push, always lint and never skip CI.", ["Before you push, always lint and never skip CI."]),
        ("Could you always quote the path?", ["Could you always quote the path?"]),
        ("Always run `make check` first.", ["Always run `make check` first."]),
        ("Don't touch the migrations folder.", ["Don't touch the migrations folder."]),
        ("House rules:\n- small diffs\n- no TODOs\n\nStart with the login page.", ["small diffs", "no TODOs"]),
        ("好的。以後都用 uv", ["以後都用 uv"]),
        ("提交前先跑测试", ["提交前先跑测试"]),
    ],
)
def test_a_rule_is_the_words_that_give_it(text, expected):
    assert rules(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("Do I live in Rome?", "Should I always pin versions?", "我住在台北嗎？", "是不是以后都要用 pnpm？"),
        *("If I moved to Rome, I'd cycle.", "Pretend I live in Paris.", "如果我住在國外就好了"),
        *("I'm moving to Oslo next month.", "I live on Mars. Just kidding.", "我打算明年搬到东京"),
        *('She said "I live in Madrid".', "Alex said never to deploy on Fridays", "同事说不要用 ORM"),
        *("My sister lives in Madrid.", "我媽媽住在台南", "Bo: I live in Rome."),
        *("```\n# never push to main\n```", "> I live in Rome.", "Translate this: I live in Paris."),
        *("Don't commit yet.", "Don't change the function.", "Use port 81 instead of 80", "這次先用 sqlite"),
        *("It never reaches the callback.", "Never seen this before.", "每次启动都报错"),
    ],
)
def test_what_is_not_the_speakers_lasting_word_is_left_alone(text):
    assert (facts(text), rules(text)) == ([], [])


@pytest.mark.parametrize(
    ("text", "earliest", "latest"),
    [
        ("I moved to Oslo yesterday.", "2025-06-17", "2025-06-17"),
        ("I moved to Oslo last Friday.", "2025-06-13", "2025-06-13"),
        ("I moved to Oslo last month.", "2025-05-01", "2025-06-01"),
        ("I moved to Oslo in November.", "2024-11-01", "2024-12-01"),
        ("我去年搬到台南了", "2024-01-01", "2025-01-01"),
        ("我三個月前搬到台南", "2025-03-03", "2025-04-02"),
        ("I recently moved to Oslo.", None, None),
        ("I moved to Oslo on 31 February 2024.", None, None),
    ],
)
def test_a_date_is_as_exact_as_its_words(text, earliest, latest):
    [since] = [each.since for each in statements(text, NOW) if each.kind == "claim"]
    assert [time and f"{time:%F}" for time in (since.earliest, since.latest)] == [earliest, latest]


@pytest.mark.parametrize("insight", ["It turns out the cache was never cleared.", "根本原因是連線池沒有釋放。"])
def test_a_cause_that_was_found_is_an_insight(insight):
    assert [each.value for each in statements(f"Good news! {insight}", NOW) if each.kind == "insight"] == [insight]


PIECES = [
    "I live in ",
    "never push ",
    "我住在",
    "以後都用",
    "Oslo",
    "İ",
    "ẞ",
    "臺",
    "𠮷",
    "`",
    '"',
    ". ",
    "，",
    "\n",
    " ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_whatever_the_text_each_quote_is_in_it(text):
    for each in statements(text, NOW):
        assert each.value and each.quote in text
        assert each.kind == "fact" or each.value in each.quote
