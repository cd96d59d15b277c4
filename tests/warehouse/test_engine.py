from datetime import UTC, datetime

from support import space_of

from slowwave.warehouse.engine import open_database
from slowwave.warehouse.snapshot import Snapshot


def test_snapshots_that_share_a_database_keep_their_own_rows_and_clocks(memory):
    space, query = space_of(memory), "SELECT count(*) AS events, year(clock()) AS year FROM events"
    with open_database(space) as database:
        snapshots = []
        for year in (2024, 2025):
            memory.ingest({"type": "message", "role": "user", "text": f"It is {year}.", "at": f"{year}-01-01"})
            snapshots.append(Snapshot(space, datetime(year, 6, 1, tzinfo=UTC), database=database))
        seen = [snapshot.sql(query) for snapshot in (*snapshots, *snapshots)]
    assert seen == [[{"events": 1, "year": 2024}], [{"events": 2, "year": 2025}]] * 2
