import json
import zipfile
from pathlib import Path

import pytest
from support import column

from slowwave import Memory
from slowwave.warehouse.manifest import FORMAT


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_home_of_each_released_format_opens_whole(format, home, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("homes") / f"format-{format}.zip") as archive:
        archive.extractall(tmp_path)
    held = json.loads((tmp_path / "held.json").read_text())
    reader, owner = Memory(home, token=held["token"]), Memory(home)
    for query, values in held["queries"].items():
        found = column(reader, query)
        if "FROM constraints" in query:  # it now also lists the nominations, which were always stored as tasks
            found = [id for id in found if not id.startswith("task-")]
        assert found == values, query

    assert owner.sleep(direct=True).status == "completed"
    assert owner.verify().problems == []
    assert "kept" in [item.id for item in reader.recall("台南", kinds=["message"], all_contexts=True).items]
    replayed = owner.replay()
    assert replayed.reproduced == replayed.verdicts > 0
