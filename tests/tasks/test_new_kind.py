"""The recipe in CONTRIBUTING.md, in a process of its own, since a declaration lasts as long as the process."""

import subprocess
import sys

RECIPE = """
from slowwave.model.kinds.kind import Body, Kind

class Tip(Body):
    KIND = Kind("tip", "tip", derived=True, search_weight=1.1, news=90)
    tool: str

from slowwave import Memory
from slowwave.cycle import step
from slowwave.model.item import Item, make_id
from slowwave.tasks.stages import STAGES
from slowwave.warehouse.changes import Changes

@step(rederives=True)
def find_tips(snapshot, cycle):
    batch = snapshot.pending("tips", ("message",))
    tips = [
        Item(id=make_id("tip", said.id), kind="tip", occurred_at=said.occurred_at, text="Preheat the kiln.",
             needs_all=[said.id], body=Tip(tool="kiln").as_dict())
        for said in batch.items
    ]
    return Changes().derive(tips).processed(batch)

STAGES["compile"] += (find_tips,)
memory = Memory()
memory.ingest({"type": "message", "id": "m", "text": "It cracked when cold."})
print(memory.sleep(direct=True))
print("found", [item.kind for item in memory.recall("preheat").items])
memory.forget("m", yes=True)
print("left", memory.recall("preheat").items)
"""


def test_a_declared_kind_is_reported_recalled_and_forgotten_with_no_other_change():
    printed = subprocess.run([sys.executable, "-c", RECIPE], capture_output=True, text=True, check=True).stdout
    assert "1 tip " in printed and "found ['tip']" in printed and "left []" in printed
