import os
from types import SimpleNamespace

import numpy as np
import pytest
from fake_teacher import Raw, fake_teacher
from support import run_steps, said, snapshot_of, space_of

from slowwave.recall import steps
from slowwave.recall.index import rebuild_index
from slowwave.recall.semantic import similarity, vectors
from slowwave.recall.semantic.files import ModelFiles
from slowwave.recall.semantic.local import pooling_of
from slowwave.recall.semantic.updates import embed_new

TOPICS = [("physician", "cardiologist"), ("kiln", "furnace"), ("soup", "broth")]
EVENTS = [
    said("heart", "01-05", "I am seeing the cardiologist on Monday."),
    said("kiln", "01-06", "The kiln cracked."),
    said("soup", "01-07", "Lunch was soup."),
]


def by_topic(text):
    found = [float(any(word in text for word in topic)) for topic in TOPICS]
    return [*found, float(not any(found))]


def turn_on(home, **settings):
    home.mkdir(parents=True, exist_ok=True)
    with (home / "slowwave.toml").open("a") as file:
        file.write("\n[semantic]\nenabled = true\n" + "".join(f"{k} = '{v}'\n" for k, v in settings.items()))


def recalled(memory, query, **options):
    return [item.id for item in memory.recall(query, **options).items]


def embed(memory):
    return embed_new(snapshot_of(memory), memory._session.settings)


@pytest.fixture
def requests(memory, home):
    memory.ingest(EVENTS)
    with fake_teacher(home, embed=by_topic) as requests:
        turn_on(home, teacher="fake")
        run_steps(memory, "01-08", *steps.STEPS)
        yield requests


def test_a_teachers_embeddings_find_what_shares_no_word(memory, requests):
    assert recalled(memory, "physician") == ["heart"]
    assert recalled(memory, "volcano") == recalled(memory, "physician", kinds=["note"]) == []


def test_the_inbox_is_found_by_its_words_until_it_is_embedded_once(memory, requests):
    memory.ingest([said("new", "01-09", "The kiln is mended.")])
    assert set(recalled(memory, "kiln")) == {"kiln", "new"}
    assert [embed(memory).passages for _ in range(2)] == [1, 0]
    assert set(recalled(memory, "furnace")) == {"kiln", "new"}


def test_damaged_or_removed_vectors_are_made_again(memory, requests):
    for damage in (
        lambda: (space_of(memory).index / "vectors.bin").write_bytes(b"short"),
        lambda: (space_of(memory).index / "vectors.json").write_text("{"),
        lambda: rebuild_index(snapshot_of(memory)),
    ):
        damage()
        found = memory.recall("kiln")
        assert ([item.id for item in found.items], "words only" in found.warnings[0]) == (["kiln"], True)
        assert (embed(memory).passages, recalled(memory, "physician")) == (3, ["heart"])


def test_rows_left_by_a_kill_are_overwritten(memory, requests):
    with (space_of(memory).index / "vectors.bin").open("ab") as file:
        file.write(b"half a row")
    memory.ingest([said("new", "01-09", "More soup.")])
    embed(memory)
    assert set(recalled(memory, "broth")) == {"soup", "new"}


def test_a_graph_serves_the_older_rows_and_is_made_again_if_damaged(memory, requests, monkeypatch):
    monkeypatch.setattr(vectors, "SCANNED", 2)
    embed(memory)
    graph = space_of(memory).index / "vectors.usearch"
    whole = graph.stat().st_size
    memory.ingest([said("new", "01-09", "More soup.")])
    embed(memory)
    assert set(recalled(memory, "broth")) == {"soup", "new"}
    graph.write_bytes(b"short")
    assert recalled(memory, "physician") == ["heart"]
    embed(memory)
    assert (graph.stat().st_size > whole, recalled(memory, "physician")) == (True, ["heart"])


@pytest.mark.parametrize(("mode", "pooled"), [("cls_token", [1, 4]), ("mean_tokens", [2, 3]), ("max_tokens", [3, 4])])
def test_a_models_own_pooling_is_used(tmp_path, mode, pooled):
    (path := tmp_path / "config.json").write_text(f'{{"pooling_mode_lasttoken": false, "pooling_mode_{mode}": true}}')
    assert pooling_of(path)(np.array([[1, 4], [3, 2]])).tolist() == pooled


def test_a_failing_teacher_loses_nothing_and_the_report_says_so(memory, home):
    with fake_teacher(home, Raw("The kiln cracked.", status=400)):
        turn_on(home, teacher="fake")
        report = memory.sleep(EVENTS, direct=True)
    [warning] = [warning for stage in report.stages for warning in stage.warnings if "meaning" in warning]
    assert (report.status, "Nothing is lost" in warning, "kiln" in warning) == ("completed", True, False)
    assert recalled(memory, "kiln", kinds=["message"]) == ["kiln"]


def test_the_policy_can_switch_the_teacher_off(memory, requests):
    memory.policy({"enabled": {"teachers": False}})
    before = len(requests)
    assert "teachers off" in memory.recall("kiln").warnings[0]
    assert len(requests) == before


def test_a_model_that_cannot_be_loaded_is_named(memory, home):
    (home / "model").mkdir(parents=True)
    (home / "model/model.onnx").write_text("not a model")
    (home / "model/tokenizer.json").write_text("{}")
    turn_on(home, model="model")
    memory.ingest(EVENTS)
    assert "model cannot be loaded" in embed(memory).failure
    assert recalled(memory, "kiln") == ["kiln"]


def test_a_recall_never_downloads_a_reranker(memory, home, requests):
    with (home / "slowwave.toml").open("a") as file:
        file.write("reranker = 'nobody/nothing'\n")
    memory.ingest([said("new", "01-09", "The kiln is mended.")])
    found = memory.recall("kiln")
    assert (len(found.items), "not downloaded yet" in found.warnings[0]) == (2, True)


def test_a_reranker_reorders_the_matches(memory, home, requests, monkeypatch):
    memory.ingest([said("new", "01-09", "The kiln is mended.")])
    first, second = recalled(memory, "kiln")
    preferred = memory.show(second).text
    judge = SimpleNamespace(judge=lambda query, texts: [9.0 if preferred in text else -9.0 for text in texts])
    monkeypatch.setattr(similarity, "local_model", lambda *_: judge)
    with (home / "slowwave.toml").open("a") as file:
        file.write("reranker = 'fake'\n")
    assert recalled(memory, "kiln") == [second, first]


def test_the_default_model_knows_english_and_leaves_chinese_to_the_words(memory, home):
    turn_on(home)
    files = ModelFiles(memory._session.settings.semantic.model, home, False, None)
    if not os.environ.get("CI") and not files.first("tokenizer.json"):
        pytest.skip("the model is downloaded in CI only")
    memory.ingest([*EVENTS, said("zh", "01-08", "釉藥測試失敗，窯溫過低。")])
    assert embed(memory).failure is None
    assert recalled(memory, "heart doctor appointment") == ["heart"]
    assert recalled(memory, "鯨魚遷徙路線") == recalled(memory, "Who composed Turandot?") == []
