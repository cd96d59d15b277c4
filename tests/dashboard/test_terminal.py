"""Stored text stays text on the command line too."""

import csv
import io
import re

from dashboard.hostile import TAG
from support import said

STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
COMMANDS = [
    ["show", f"m5{TAG}"],
    ["recall", "kiln"],
    ["wake"],
    ["belief", "studio", "timezone"],
    ["history", "studio"],
    ["why", "k1"],
    ["review"],
    ["expand", "2025-W05"],
    ["skills"],
    ["commitments"],
    ["watch", "list"],
    ["self"],
    ["app", "menu"],
    ["sql", "select text from evidence"],
    ["sql", "select text from evidence", "--csv"],
]


def test_no_command_prints_stored_markup_or_escape_codes_as_such(filled, cli):
    for command in COMMANDS:
        output = cli(*command).output
        assert "<img src=x" in output, command
        assert not STEERING.search(output), command
    assert "[bold]\\x1b]0;x\\x07" in cli("show", "m6").output
    assert not STEERING.search(cli("show", "\x1b[2J", exits=1).output)


def test_no_csv_cell_is_a_formula(memory, cli):
    texts = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "  =1+1", 'x",=1+1', "x\n=1+1"]
    memory.ingest(*(said(f"m{n}", "01-06", text) for n, text in enumerate(texts)))
    header, *rows = csv.reader(io.StringIO(cli("sql", 'select text as "=a", -1 from evidence', "--csv").stdout))
    assert [cell for cell, _ in [header, *rows] if cell.lstrip()[0] in "=+-@"] == []
    assert [number for _, number in rows] == ["-1"] * len(texts)
