"""Runs the cases and capabilities of examples/explorer/tryton, and checks them against Tryton's own database.

Run tryton_seed.py first, and set SLOWWAVE_APP_PASSWORD. This approves one write: it creates a party.
"""

import argparse
import json
import os
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from slowwave import Memory

EXAMPLES = Path(__file__).parents[2] / "examples" / "explorer" / "tryton"
PURCHASES = (
    "SELECT reference FROM purchase_purchase o JOIN party_party p ON p.id = o.party WHERE name = ? AND state = ?"
)


def demonstrate(memory, user, column):
    for case in memory.app_check(EXAMPLES / "cases.toml", direct=True).cases:
        print(case)

    for supplier, state in (("Halvorsen Clay", "Draft"), ("Okafor Glazes", "Cancelled")):
        result = memory.run_capability(EXAMPLES / "find-purchases.toml", {"supplier": supplier, "state": state})
        assert result.status == "passed", result.reason
        found = [row["Reference"] for row in result.output["purchases"]]
        print(f"{supplier}, {state}: {len(found)} purchases on {result.pages} pages; {result.standing}; {result.gaps}")
        assert found and sorted(found) == sorted(column(PURCHASES, supplier, state.lower()))

    with tempfile.TemporaryDirectory() as scratch:
        memory.export_capability("find-purchases", script := Path(scratch, "find.py"), format="playwright")
        login = {"APP_USER": user, "APP_PASSWORD": os.environ["SLOWWAVE_APP_PASSWORD"]}
        command = [sys.executable, script, "supplier=Halvorsen Clay", "state=Draft"]
        output = json.loads(subprocess.check_output(command, env=os.environ | login))
    found = [row["Reference"] for row in output["purchases"]]
    print(f"The exported script: {len(found)} purchases")
    assert sorted(found) == sorted(column(PURCHASES, "Halvorsen Clay", "draft"))

    name = f"Ueda Kilns {secrets.token_hex(3)}"
    for approved in (False, True):
        result = memory.run_capability(EXAMPLES / "create-party.toml", {"name": name})
        codes = column("SELECT code FROM party_party WHERE name = ?", name)
        print(f"create-party: {result.status}; the database has {len(codes)} of that name. {result.reason or ''}")
        assert codes == ([result.output.get("Code")] if approved else [])
        if not approved:
            memory.app_approve(result.write)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("database", type=Path, help="Tryton's SQLite file")
    parser.add_argument("--user", default="admin")
    parser.add_argument("--home", help="a memory that has explored it already")
    given = parser.parse_args()
    address = f"{given.database.resolve().as_uri()}?mode=ro"
    with tempfile.TemporaryDirectory() as scratch, closing(sqlite3.connect(address, uri=True, timeout=60)) as db:
        memory = Memory(given.home or scratch)
        if not given.home:
            memory.explore(given.url, app="erp", user=given.user, direct=True)
        demonstrate(memory, given.user, lambda query, *values: [value for (value,) in db.execute(query, values)])


if __name__ == "__main__":
    main()
