from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import event, noon, said, snapshot_of, space_of

from slowwave import Memory, SlowwaveError
from slowwave.knowledge.entities import merge_record
from slowwave.model.times import parse_time
from slowwave.recall.entries import PASSAGE, passages
from slowwave.recall.index import update_index
from slowwave.text.dates import find_dates
from slowwave.text.stems import folded

SMALL_TALK = [said(f"s{n}", f"02-{n + 1:02}", f"Lunch was soup number {n} and bread.") for n in range(20)]


@pytest.fixture(params=["inbox", "index"])
def holding(request, memory):
    """Stores events, and returns a function from a query to the ids recalled: once unindexed, once indexed."""

    def store(*events):
        memory.ingest(events)
        if request.param == "index":
            update_index(snapshot_of(memory))
        return lambda query, **options: [item.id for item in memory.recall(query, **options).items]

    return store


def test_both_chinese_scripts_and_mixed_text_find_each_other(holding):
    found = holding(
        said("simple", "01-05", "我喜欢在北京喝咖啡"),
        said("mixed", "01-06", "我們用Redis做快取"),
        said("cat", "01-07", "我養了一隻貓，名字叫小白。"),
        said("wide", "01-08", "Ｃａｆé au lait"),
    )
    asked = {"北京": "simple", "喜歡喝什麼？": "simple", "redis": "mixed", "缓存": "mixed", "我的猫叫什么？": "cat"}
    for query, id in (asked | {"cafe": "wide"}).items():
        assert found(query) == [id], query


@pytest.mark.parametrize(
    ("traditional", "simplified"), [("為什麼", "为什么"), ("看著裡面", "看着里面"), ("著作", "著作")]
)
def test_both_scripts_fold_to_the_same_text(traditional, simplified):
    assert folded(traditional) == folded(simplified)


def test_other_forms_of_a_word_are_found(holding):
    found = holding(
        said("bought", "01-05", "We bought two kayaks."),
        said("code", "01-06", "parseInvoice fails on retry_count"),
        said("puppy", "01-07", "Our puppy is called Biscuit."),
        said("wont", "01-08", "I won't."),
        said("it", "01-09", "Ask IT, or May."),
    )
    asked = {"buy kayak": "bought", "invoice": "code", "parseinvoice": "code", "retry": "code", "pets": "puppy"}
    for query, id in (asked | {"IT": "it", "may": "it"}).items():
        assert found(query) == [id], query
    assert found("win") == []


def test_an_answer_is_found_by_the_question_before_it(holding):
    found = holding(
        said("q", "01-05", "Which glaze did you use on the teapot?", actor="lin"),
        said("a", "01-05", "Celadon, two coats."),
        said("elsewhere", "01-06", "Celadon, two coats."),
    )
    assert found("What glaze did Mei use on the teapot?") == ["a", "q"]


def test_a_monologue_does_not_bring_its_neighbours(holding):
    assert holding(said("a", "01-05", "The kiln cracked."), said("b", "01-05", "Lunch was soup."))("kiln") == ["a"]


def test_a_conversation_goes_on_from_the_index_into_the_inbox(memory):
    memory.ingest([said("q", "01-05", "Which glaze did you use?", actor="lin")])
    update_index(snapshot_of(memory))
    memory.ingest([said("a", "01-05", "Celadon.")])
    assert {item.id for item in memory.recall("glaze").items} == {"q", "a"}


def test_scores_do_not_depend_on_how_much_is_indexed(home):
    turns = (said(f"k{n}", "03-01", "The kiln is hot. " + "Clay dries. " * n, actor="AB"[n % 2]) for n in range(6))
    events = [*SMALL_TALK, *turns]
    answers = []
    for indexed in (0, 23, len(events)):
        memory = Memory(home, f"first-{indexed}")
        memory.ingest(events[:indexed] or events[:1])
        if indexed:
            update_index(snapshot_of(memory))
        memory.ingest(events)
        answers.append([(item.id, item.score) for item in memory.recall("hot kiln").items])
    assert len(answers[0]) >= 6
    assert answers[0] == answers[1] == answers[2]


def test_the_named_speaker_comes_first(holding):
    found = holding(
        said("mei", "01-05", "I play the cello."),
        said("lin", "01-06", "I play the cello.", actor="Lin Hao"),
        said("wang", "01-04", "我在學大提琴。", actor="小王"),
        said("li", "01-07", "我在學大提琴。", actor="小李"),
    )
    assert [found(q)[0] for q in ("Does Mei play cello?", "Lin's cello", "小王在学大提琴吗")] == ["mei", "lin", "wang"]


def test_of_two_named_speakers_the_first_is_the_one_asked_about(holding):
    found = holding(
        said("ada", "01-05", "My advice is to glaze it twice.", actor="Ada"),
        said("ben", "01-05", "My advice is to fire it slowly.", actor="Ben"),
        *SMALL_TALK,
    )
    assert found("What advice did Ada give Ben?")[0] == "ada"
    assert found("What advice did Ben give Ada?")[0] == "ben"
    assert found("What advice did Ada and Ben give?") == found("What advice did Ben and Ada give?")


def test_a_subject_holds_for_the_turns_that_follow_it(holding):
    turns = ["Hello.", "Hi.", "It cracked today.", "Oh.", "Well.", "Yes.", "I bought a kiln.", "Oh.", "From Okada."]
    turns += ["Good.", "It cracked again."]
    found = holding(*(said(f"t{n}", "01-05", text, actor="AB"[n % 2]) for n, text in enumerate(turns)))
    ids = found("Has the kiln cracked?")
    assert ids.index("t10") < ids.index("t2")


def test_a_word_is_found_when_it_was_joined_or_mistyped(holding):
    found = holding(said("tree", "01-05", "Remove the worktree."), said("list", "01-06", "It is on the whitelist."))
    assert found("work tree") == ["tree"]
    assert found("remove the wroktree") == found("remove the workktree") == ["tree"]
    assert found("wihtelist") == ["list"]


def test_a_date_in_the_query_meets_the_day_that_was_meant(holding):
    found = holding(
        said("march", "03-11", "I fired the kiln yesterday."),
        said("june", "06-20", "I fired the kiln yesterday."),
        said("zh", "04-02", "昨天燒了窯。"),
    )
    assert found("kiln on 10 March 2025")[0] == found("kiln in March")[0] == "march"
    assert found("What happened yesterday?", at=noon("06-21"))[0] == "june"
    assert found("What happened on 2025-06-18/19?")[0] == "june"
    assert found("4月1日做了什麼") == ["zh"]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 2024-02-29T10:00Z", "2024-02-29", "2024-02-29"),
        ("the 3rd of May, 2023", "2023-05-03", "2023-05-03"),
        ("Dec 30", "2024-12-30", "2024-12-30"),
        ("in February 2024", "2024-02-01", "2024-02-29"),
        ("during 2021", "2021-01-01", "2021-12-31"),
        ("two weeks ago", "2025-02-24", "2025-03-02"),
        ("last Wednesday", "2025-03-05", "2025-03-05"),
        ("last weekend", "2025-03-08", "2025-03-09"),
        ("上週五", "2025-03-07", "2025-03-07"),
        ("三個月前", "2024-12-01", "2024-12-31"),
        ("2024年十一月", "2024-11-01", "2024-11-30"),
    ],
)
def test_dates_are_resolved_from_the_day_of_speaking(text, first, last):
    [span] = find_dates(folded(text), date(2025, 3, 12))[0]
    assert [str(date.fromordinal(day)) for day in span] == [first, last]


@pytest.mark.parametrize("text", ["you may go", "port 2024", "31 February 2025", "2025-13-01", "月亮"])
def test_what_is_no_date_stays_text(text):
    assert find_dates(text, date(2025, 3, 12)) == ([], text)


def test_a_name_links_two_items(holding):
    found = holding(
        *SMALL_TALK,
        said("sister", "01-05", "I rang my sister Bea."),
        said("bea", "01-06", "These days Bea lives in Porto."),
        said("other", "01-07", "These days Rui lives in Braga."),
    )
    ids = found("Where does my sister live?")
    assert ids.index("bea") < ids.index("other")


def test_a_merged_name_finds_the_other(holding, memory):
    found = holding(said("a", "01-05", "Robert fixed the roof."), said("b", "01-06", "Tiles are dear.", actor="robert"))
    assert found("Bob") == []
    memory._session.record("merge", merge_record("merge-1", "Bob", "Robert", parse_time(noon("01-07"))))
    assert "a" in found("Bob")
    assert found("tiles", actor="bob") == ["b"]


def test_a_passage_comes_back_once_under_its_message(holding, memory):
    filler = "The shelves were swept and the buckets rinsed. " * 60
    holding(said("long", "01-05", f"{filler}\n\nThe thermocouple was loose.\n\n{filler} Thermocouple again."))
    [item] = memory.recall("loose thermocouple").items
    assert (item.id, item.excerpt) == ("long", True)
    assert "The thermocouple was loose." in item.text
    assert len(item.text) <= PASSAGE


@given(st.lists(st.sampled_from(["a" * 400, "字" * 333, " ", "\n\n", "。", ". "]), max_size=30).map("".join))
def test_passages_cover_a_text_exactly(text):
    pieces = [text[start:end] for start, end in passages(text)]
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= PASSAGE


def test_one_long_text_does_not_crowd_out_the_rest(holding):
    found = holding(
        said("long", "01-05", "kiln kiln kiln. " * 8000), said("short", "01-06", "A kiln, " + "and clay " * 80)
    )
    assert set(found("kiln")) == {"long", "short"}


def test_an_unrelated_question_returns_nothing(holding, memory):
    found = holding(*SMALL_TALK, said("k", "01-05", "The kiln reached its highest point."))
    assert found("What is the boiling point of liquid nitrogen?") == found("誰贏得了赤壁之戰？") == []
    assert memory.recall("nitrogen").complete
    assert found("What point did the kiln reach?") == ["k"]


def test_stray_chinese_characters_are_no_evidence(holding):
    text = "柴犬很可愛。加油！這台手機很好。時間正好。皮包裡帶了傘。更新之後換了密碼。"
    found = holding(*(said(f"n{n}", "01-05", text) for n in range(9)), said("belt", "01-06", "烘乾機的滾筒要修。"))
    assert found("如何更换柴油机的正时皮带？") == []
    assert found("麻煩告訴我烘乾機哪裡壞了")[0] == "belt"


def test_an_idiom_is_no_subject(holding):
    found = holding(
        said("kiln", "01-05", "The kiln is mended."), said("dog", "01-06", "A walk, then an order of cones.")
    )
    assert found("Walk me through the kiln so far, in order?") == ["kiln"]
    assert found("Which order?") == ["dog"]


def test_a_misspelt_kind_is_named(holding, memory):
    holding(said("k", "01-05", "The kiln is blue."))
    assert '"mesage"' in memory.recall("kiln", kinds=["mesage"]).warnings[0]
    assert memory.recall("kiln", kinds=["message", "lesson"]).warnings == []


def test_strict_recall_wants_more_than_a_shared_word(holding):
    found = holding(
        said("k", "01-05", "The kiln thermocouple was loose, so continue with care."),
        said("other", "01-06", "The kiln is blue."),
        said("zh", "01-07", "好，我們繼續燒窯。"),
        event("constraint", "rule", "01-02", text="Never act on Fridays."),
    )
    assert found("Is the kiln thermocouple loose?", strict=True) == ["k"]
    assert found("yes, continue", strict=True) == found("好，繼續", strict=True) == []
    assert found("Can we act this Friday?", strict=True) == ["rule"]


def test_an_old_fact_beats_newer_weaker_matches(holding):
    old = {**said("old", "01-01", "The safe's combination is 41-7-19."), "at": "2015-01-01T00:00:00Z"}
    found = holding(old, *(said(f"n{n}", f"06-{n + 1:02}", "Drive safe.") for n in range(20)))
    assert found("safe combination")[0] == "old"


def test_strength_breaks_a_tie(holding):
    found = holding(
        said("used", "01-05", "The kiln is blue."),
        said("newer", "01-06", "The kiln is pink."),
        event("decision", "d", "01-07", choice="act", retrieved=["used"], used=["used"]),
    )
    assert found("kiln", at=noon("01-08")) == ["used", "newer"]


def test_filters_hold_however_many_better_matches_they_exclude(holding):
    found = holding(
        *(said(f"n{n}", "03-01", "Kiln kiln.", conversation=str(n), context=["work"]) for n in range(150)),
        said("early", "01-05", "The kiln is by the old door.", actor="Lin", context=["home"]),
        event("insight", "insight", "05-05", text="A cold kiln cracks the thick pots."),
    )
    assert (
        found("kiln", actor="lin") == found("kiln", until=noon("03-01")) == found("kiln", at=noon("02-01")) == ["early"]
    )
    assert found("kiln", kinds=["insight"]) == found("kiln", since=noon("05-05")) == ["insight"]
    assert set(found("kiln", context=["home"])) == {"early", "insight"}


def test_the_context_is_the_repository_and_its_worktrees(holding, tmp_path, monkeypatch):
    found = holding(*(said(name, "01-05", "Deploy by hand.", context=[name]) for name in ("shop", "blog")))
    holding(said("global", "01-06", "Deploy by hand."))
    (tmp_path / "shop/.git/worktrees/fix").mkdir(parents=True)
    (tmp_path / "fix/src").mkdir(parents=True)
    (tmp_path / "fix/.git").write_text(f"gitdir: {tmp_path}/shop/.git/worktrees/fix\n")
    assert len(found("deploy")) == 3
    for folder in ("shop", "fix/src"):
        monkeypatch.chdir(tmp_path / folder)
        assert set(found("deploy")) == {"shop", "global"}
    assert len(found("deploy", all_contexts=True)) == 3


@pytest.mark.parametrize(
    "query",
    ['kiln" OR (', "stems:kiln*", "kiln \ud800 \x00", "kiln 9999-12-31 999 years ago", "kiln " * 9000],
    ids=range(5),
)
def test_a_query_is_only_text(holding, query):
    assert holding(said("k", "01-05", "The kiln stems or years."))(query) == ["k"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"query": " "}, "empty"),
        ({"limit": 0}, "limit"),
        ({"budget": -1}, "budget"),
        ({"since": "soon"}, "not a time"),
        ({"since": "2025-02-01", "until": "2025-01-01"}, "until"),
        ({"context": ["a"], "all_contexts": True}, "not both"),
    ],
)
def test_a_wrong_option_is_named(memory, options, named):
    with pytest.raises(SlowwaveError, match=named):
        memory.recall(**{"query": "kiln"} | options)


def test_reading_an_empty_space_creates_nothing(memory):
    assert (memory.recall("kiln in March").items, memory.wake().text) == ([], "This memory is empty.")
    assert not space_of(memory).folder.exists()


def test_other_languages_are_found_in_other_forms(holding):
    texts = {
        "Wo habe ich den Schlüssel hingelegt?": "Der Schlüssel liegt in der blauen Kiste",
        "blaues": "Der Schlüssel liegt in der blauen Kiste",
        "¿Dónde dejé las llaves del almacén?": "La llave del almacén está en la caja azul",
        "Где ключи от складов?": "Ключ от склада лежит в синей коробке",
        "โกดัง": "กุญแจโกดังอยู่ในกล่องสีฟ้า",
        "चाबी कहाँ है?": "गोदाम की चाबी नीले डिब्बे में है",
        "أين المفتاح؟": "وضعت مِفْتَاح المخزن في الصندوق",
        "창고를 언제 정리해?": "창고는 금요일마다 정리한다",
        "倉庫の鍵はどこにありますか？": "倉庫の鍵は青い箱に入れてあります",
    }
    ids = {text: f"m{n}" for n, text in enumerate(texts.values())}
    found = holding(*(said(id, "01-05", text, conversation=id) for text, id in ids.items()))
    assert {query: found(query) for query in texts} == {query: [ids[text]] for query, text in texts.items()}


def test_a_note_is_found_by_its_file_name_title_alias_and_tag(memory, tmp_path):
    note = tmp_path / "Ines Moreau.md"
    note.write_text("---\ntitle: Pipes\naliases: [Nessa]\ntags: [plumber]\n---\nCharges 60 an hour.\n")
    memory.ingest(note)
    for query in ("Ines Moreau", "pipes", "Nessa", "plumber"):
        assert "60 an hour" in str(memory.recall(query)), query


def test_a_part_of_a_month_is_preferred(holding):
    found = holding(*(said(day, day, f"Fired the kiln {word}.") for day, word in [("03-02", "hot"), ("03-27", "low")]))
    assert [found(f"kiln in {part} March")[0] for part in ("early", "late")] == ["03-02", "03-27"]


def test_strict_recall_adds_no_earlier_request_to_a_new_one(holding):
    found = holding(*SMALL_TALK, said("asked", "01-05", "Please rebase the glaze branch onto trunk."))
    assert found("Rebase the glaze branch onto trunk", strict=True) == []
    assert found("Rebase the glaze branch onto trunk") == ["asked"]
