import duckdb
import pytest
from support import claimed, said, sleep, snapshot_of, space_of

from slowwave.expectations.check import all_checks
from slowwave.warehouse.catalog import catalog, tables


@pytest.mark.parametrize("name", [name for name, relation in catalog().items() if relation.kind != "macro"])
def test_every_column_is_described(memory, name):
    with snapshot_of(memory) as snapshot:
        columns = [row["column_name"] for row in snapshot.sql(f"DESCRIBE {name}")]
    relation = catalog()[name]
    assert [column for column in columns if not relation.describe(column)] == []
    assert set(relation.described) <= set(columns)


def test_every_table_has_a_suite_and_checks_have_their_own_names():
    assert {table.name for table in tables()} - {check.table for check in all_checks()} == {
        "gate_results",
        "quarantine",
    }
    assert len({check.name for check in all_checks()}) == len(all_checks())


def test_a_stock_client_sees_the_last_commit_and_not_the_inbox(memory):
    memory.ingest(said("a", "01-06", "The kiln reached 1240 degrees."), claimed("c", "01-06", "uses", "stoneware"))
    sleep(memory, "01-20")
    memory.ingest(said("b", "01-21", "Glaze day."))
    with duckdb.connect() as client:
        client.execute((space_of(memory).folder / "views.sql").read_text())
        assert client.execute("SELECT id FROM evidence ORDER BY id").fetchall() == [("a",), ("c",)]
        for name in (name for name, relation in catalog().items() if relation.kind != "macro"):
            client.execute(f"FROM {name}").fetchall()
