import csv
import io

import duckdb
import pytest
from support import column, said, snapshot_of, space_of

from slowwave import SlowwaveError


@pytest.fixture(autouse=True)
def _one_message(memory):
    memory.ingest(said("a", "01-06", '=HYPERLINK("x") \x1b[31m[bold]釉藥[/bold]'))


@pytest.mark.parametrize(
    "query",
    [
        "delete from evidence",
        "create table t as select 1",
        "select 1; drop view evidence",
        "with gone as (delete from events returning id) select * from gone",
        "copy evidence to 'out.csv'",
        "attach 'other.db'",
        "set enable_external_access = true",
        "install httpfs",
        "select * from 'private.csv'",
        "select * from read_text('private.csv')",
        "select * from read_blob('home/spaces/default/inbox.sqlite')",
        "select * from read_blob('home/spaces/default/tables/../../../../private.csv')",
        "select * from glob('*')",
    ],
)
def test_a_query_cannot_write_or_leave_the_tables(memory, tmp_path, query):
    (tmp_path / "private.csv").write_text("secret\n1\n")
    with pytest.raises(SlowwaveError, match=r"that read|one query|views only"):
        memory.sql(query)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "private.csv"]


def test_duckdb_itself_refuses_to_write_outside(memory, tmp_path):
    with snapshot_of(memory) as snapshot, pytest.raises(duckdb.PermissionException):
        snapshot.engine.confine()
        snapshot.engine.db.execute(f"COPY (SELECT 1) TO '{tmp_path}/out.csv'")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select from where", "syntax error"),
        ("select 'open", "syntax error"),
        ("from nothing", "show tables"),
        ("", "one query"),
    ],
)
def test_a_wrong_query_says_what_is_wrong(memory, query, message):
    with pytest.raises(SlowwaveError, match=message):
        memory.sql(query)


def test_the_usual_ways_of_looking_work(memory):
    assert {"evidence", "cycles", "digests"} <= set(column(memory, "show tables"))
    assert "occurred_at" in column(memory, "describe evidence")
    assert column(memory, 'SELECT id FROM main."Evidence"; -- done') == ["a"]
    assert memory.sql("select 1 as n, 2 as n").rows == [{"n": 1, "n_2": 2}]


def test_every_type_of_value_prints_as_json(cli):
    [row] = cli(
        "sql",
        "select 1.5::decimal d, 'nan'::double n, '\\xff'::blob b, interval 1 day i, [occurred_at] t from evidence",
        "--json",
    )["rows"]
    assert row == {"d": 1.5, "n": "NaN", "b": "ff", "i": "P1D", "t": ["2025-01-06T12:00:00Z"]}


def test_stored_text_stays_text_in_a_table_and_in_csv(cli):
    query = "select text, -1 as number from evidence"
    assert "\\x1b[31m[bold]釉藥[/bold]" in cli("sql", query).stdout
    [_, (text, number)] = csv.reader(io.StringIO(cli("sql", query, "--csv").stdout))
    assert (text[:11], number) == ("'=HYPERLINK", "-1")


def test_a_home_with_odd_characters_in_its_path_is_queried(tmp_path):
    from support import sleep

    from slowwave import Memory

    odd = Memory(tmp_path / "it's [a] 家 *=x")
    odd.ingest(said("a", "01-06", "Wedge the clay."))
    sleep(odd, "01-07", quick=True)
    assert column(odd, "select id from evidence") == ["a"]
    with duckdb.connect() as client:
        client.execute((space_of(odd).folder / "views.sql").read_text(encoding="utf-8"))
        assert client.execute("SELECT id FROM evidence").fetchall() == [("a",)]


@pytest.mark.parametrize(
    ("text", "cell"), [("note;=1+1", "note;'=1+1"), ("＝SUM(A1)", "'＝SUM(A1)"), ("a - b; c = d", "a - b; c = d")]
)
def test_csv_has_no_formula_in_any_countrys_spreadsheet(memory, text, cell):
    assert memory.sql(f"select '{text}' as text").to_csv() == f"text\n{cell}\n"
