import pytest
from support import noon, said

from slowwave import SlowwaveError


def test_errors_and_the_fleet_give_times_in_the_spaces_zone(memory):
    memory.policy({"timezone": "America/Los_Angeles"})
    memory.ingest(said("m", "01-05", "The kiln is hot."))
    memory.sleep(direct=True, quick=True, at=noon("01-10"))
    refused = {
        "2999-01-01 17:00:00 PST is in the future": lambda: memory.sleep(direct=True, at="2999-01-01T17:00"),
        "04:00:00 PST is earlier than .* 2025-01-10 04:00:00 PST": lambda: memory.sleep(direct=True, at=noon("01-09")),
        "slept up to 2025-01-10 04:00 PST": lambda: memory.backfill(noon("01-06"), noon("01-07"), direct=True),
        "is dated 2025-01-05 04:00 PST": lambda: memory.why("m", at=noon("01-04")),
    }
    for message, attempt in refused.items():
        with pytest.raises(SlowwaveError, match=message):
            attempt()
    assert "2025-01-10 04:00 PST" in str(memory.status_all())
