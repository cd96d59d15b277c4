"""The tables that a cycle wrote, as Prefect assets with their lineage."""

from prefect.assets import Asset, AssetProperties
from prefect.context import AssetContext
from prefect.states import Completed

from slowwave.tasks.history import CycleRecord
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_MADE_FROM = {
    "events": ["inbox"],
    "derived": ["events"],
    "salience": ["events", "derived"],
    "quarantine": ["inbox", "events"],
}


def announce_tables(space: Space, cycle: CycleRecord) -> None:
    """After the cycle, rather than by decorating its tasks, so that a table with no new rows is not announced."""
    with Snapshot(space, with_inbox=False) as snapshot:
        for table in _MADE_FROM.keys() & snapshot.manifest.tables.keys():
            if added := snapshot.value(f"SELECT count(*) FROM {table} WHERE cycle = ?", cycle.id):
                made = _asset(space, table)
                AssetContext(
                    downstream_assets={made},
                    upstream_assets={_asset(space, source) for source in _MADE_FROM[table]},
                    materialized_by="slowwave",
                    materialization_metadata={made.key: {"cycle": cycle.id, "rows_added": added}},
                ).emit_events(Completed())


def _asset(space: Space, table: str) -> Asset:
    description = catalog()[table].description if table in catalog() else "Every event, in order of arrival."
    properties = AssetProperties(name=f"{space.name}: {table}", description=description)
    return Asset(key=f"slowwave://{space.name}/{table}", properties=properties)
