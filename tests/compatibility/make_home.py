"""Keeps a small home in this release's format, with what it held, so that later releases prove that they open it."""

import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from slowwave import Memory
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.manifest import FORMAT

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from skill_support import Deploys, results  # noqa: E402
from support import column, said, sleep, space_of  # noqa: E402


def fill(folder):
    """A space that has seen every kind of work. Returns a token that must keep working."""
    home = folder / "home"
    memory = Memory(home, "default")
    trial = Deploys(memory, home)
    trial.controls(results(3, 10))
    sleep(memory, "01-03")
    trial.treat(results(12, 12))
    memory.ingest(
        [said("secret", "01-06", "The safe's code is under the kiln."), said("kept", "01-07", "我住在台南。")]
    )
    sleep(memory, "01-20")
    memory.sleep(shutil.copytree(HERE.parents[1] / "examples" / "memory", folder / "memory"), direct=True)
    memory.hold("kept")
    memory.merge("Tom", "tomas")
    memory.forget("secret", yes=True)
    (home / "slowwave.toml").write_text('[teachers.echo]\nkind = "python"\nfunction = "string:capwords"\n')
    memory.ask("What is the boiling point of ethanol?")
    memory.think(steps=3)
    memory.sleep(direct=True)
    memory.remember("This note is still in the inbox.")
    return memory.grant("reader", ["read"]).token


def held(memory):
    """What each view holds: its ids, or else how many rows."""
    found = {}
    for name in (name for name, relation in catalog().items() if relation.kind == "view"):
        has_ids = "id" in memory.sql(f"FROM {name} LIMIT 0").columns
        query = f"SELECT id FROM {name} ORDER BY id" if has_ids else f"SELECT count(*) FROM {name}"
        found[query] = column(memory, query)
    for query in (
        "SELECT id || ' ' || coalesce(text, '') FROM items ORDER BY id",
        "SELECT concat_ws(' ', subject, predicate, value, status) FROM beliefs ORDER BY ALL",
        "SELECT name || ' ' || status FROM skills ORDER BY name",
    ):
        found[query] = column(memory, query)
    return {query: values for query, values in found.items() if values not in ([], [0])}


def main():
    path = HERE / "homes" / f"format-{FORMAT}.zip"
    if path.exists():
        sys.exit(f"{path} exists. A released format's home is never written again.")
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        token = fill(Path(scratch))
        memory = Memory(Path(scratch, "home"), "default")
        memory.backup(copy := Path(scratch, "copy"), all_spaces=True)
        shutil.copytree(space_of(memory).index, copy / "spaces" / "default" / "index")
        (copy / "spaces" / "default" / "views.sql").unlink()  # it names this folder, and each commit writes it
        for file in sorted(filter(Path.is_file, copy.rglob("*"))):
            archive.write(file, Path("home", file.relative_to(copy)))
        archive.writestr("held.json", json.dumps({"token": token, "queries": held(Memory(copy, "default"))}))


if __name__ == "__main__":
    main()
