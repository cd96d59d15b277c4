"""Checks that a user adds without forking."""

import json

import pytest
from support import column, noon, refused_by

from slowwave import SlowwaveError
from slowwave.expectations import own_checks
from slowwave.model.item import Item
from slowwave.model.times import parse_time

SUITE = {
    "name": "mine",
    "expectations": [
        {"type": "expect_column_values_to_not_match_regex", "kwargs": {"column": "key", "regex": r"\d{3}-\d{4}"}}
    ],
}


@pytest.fixture
def settings(home):
    home.mkdir()
    (home / "suite.json").write_text(json.dumps(SUITE), encoding="utf-8-sig")
    return lambda **check: (home / "slowwave.toml").write_text(
        "[[checks]]\n"
        + "".join(f"{k} = {json.dumps(v)}\n" for k, v in ({"name": "mine", "table": "derived"} | check).items())
    )


def tasks(*keys):
    return [Item(id=f"t-{key}", kind="retirement", occurred_at=parse_time(noon("01-06")), key=key) for key in keys]


def test_a_condition_a_suite_and_a_package_each_refuse_a_row(memory, settings, tmp_path, monkeypatch, request):
    settings(expect="key <> 'a' -- not that one")
    assert refused_by(memory, items=tasks("a", "b", None)) == {"mine"}
    settings(suite="suite.json")
    assert refused_by(memory, items=tasks("555-0103", "c")) == {"mine"}
    (tmp_path / "house.py").write_text(
        "from slowwave.expectations.check import Check, none_of\n"
        "CHECKS = [Check('house_rule', 'derived', 'it is d', [none_of('key', ['d'])])]"
    )
    (tmp_path / "house-1.dist-info").mkdir()
    (tmp_path / "house-1.dist-info" / "METADATA").write_text("Name: house\nVersion: 1\n")
    (tmp_path / "house-1.dist-info" / "entry_points.txt").write_text("[slowwave.checks]\nhouse = house:CHECKS\n")
    monkeypatch.syspath_prepend(tmp_path)
    own_checks._installed.cache_clear()
    request.addfinalizer(own_checks._installed.cache_clear)
    assert refused_by(memory, items=tasks("d")) == {"house_rule"}
    assert column(memory, "select key from derived order by seq") == ["b", None, "c"]
    assert {each.name: each.failed for each in memory.checks().checks if each.own} == {"mine": 2, "house_rule": 1}


def test_a_check_is_tried_on_stored_rows_and_exported(memory, settings, tmp_path):
    assert not refused_by(memory, items=tasks("555-0103", "b"))
    settings(suite="suite.json")
    tried = memory.try_check("mine")
    assert (tried.checked, list(tried.failed), tried.exit_code) == (2, ["t-555-0103"], 1)
    memory.export_checks(tmp_path / "gx")
    exported = json.loads((tmp_path / "gx" / "suites" / "derived.json").read_text())["expectations"]
    assert exported[-1]["kwargs"] == {"column": "mine", "regex": r"\d{3}-\d{4}"}
    assert "mine" in (tmp_path / "gx" / "data_docs" / "expectations" / "derived.html").read_text()
    assert refused_by(memory, items=tasks("555-0104")) == {"mine"}


def test_a_check_that_cannot_run_is_named_and_nothing_is_stored(memory, settings, home):
    for name, type in (("whole", "expect_column_mean_to_be_between"), ("unknown", "expect_column_values_to_shine")):
        (home / name).write_text(json.dumps({"expectations": [{"type": type, "kwargs": {"column": "seq"}}]}))
    for check, message in [
        ({"expect": "kee <> 'a'"}, "mine could not run.*kee"),
        ({"expect": "true", "name": "kinds_are_declared"}, "Two checks"),
        ({"expect": "true", "kinds": ["clam"]}, "clam"),
        ({}, "either expect or suite"),
        ({"suite": "missing.json"}, "missing.json"),
        ({"suite": "whole"}, "each row by itself"),
        ({"suite": "unknown"}, "mine is no valid expectation"),
    ]:
        settings(**check)
        with pytest.raises(SlowwaveError, match=message):
            refused_by(memory, items=tasks("a"))
    assert column(memory, "select count(*) from derived") == [0]
