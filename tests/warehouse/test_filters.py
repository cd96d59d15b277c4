import pytest
from support import claimed, noon, said, snapshot_of

from slowwave.model.times import parse_time
from slowwave.warehouse.filters import Not, Prefix, Range


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"kind": "message"}, ["m1", "m2"]),
        ({"id": []}, []),
        ({"id": Prefix("m"), "order": "-occurred_at"}, ["m2", "m1"]),
        ({"conversation": None}, ["c1"]),
        ({"kind": ("message", "claim"), "conversation": Not("01-06")}, ["m2", "c1"]),
        ({"occurred_at": Range(after=parse_time(noon("01-06")), through=parse_time(noon("01-07")))}, ["c1"]),
        ({"kind": "claim", "body": {"value": "it's"}}, ["c1"]),
    ],
)
def test_filters_find_what_they_say(memory, filters, found):
    memory.ingest(said("m1", "01-06", "One."), said("m2", "01-08", "Two."), claimed("c1", "01-07", "likes", "it's"))
    assert [item.id for item in snapshot_of(memory).find(**filters)] == found
