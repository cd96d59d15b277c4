import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from explorer.shop import PASSWORD

from slowwave.explorer.contracts import Cases, Contract
from slowwave.explorer.files import load
from slowwave.explorer.portability import shareable
from slowwave.explorer.profile import Profile
from slowwave.explorer.repairs import propose, traits
from slowwave.explorer.screen import Control
from slowwave.model.errors import BadInputError, NotAllowedError

EXAMPLES = Path(__file__).parents[2] / "examples" / "explorer"
FIND = {
    "name": "find-orders",
    "purpose": "Finds orders by supplier and status.",
    "scope": {"roles": ["boss"]},
    "input_schema": {
        "type": "object",
        "properties": {
            "supplier": {"type": "string", "default": "Okafor Glazes"},
            "status": {"enum": ["Draft", "Sent"]},
        },
    },
    "output_schema": {"type": "object", "required": ["orders"]},
    "steps": [
        {"open": ["Orders"]},
        {"fill": "From", "value": "{supplier}"},
        {"choose": "Status", "value": "{status}"},
        {"click": "Apply"},
        {"collect": "orders"},
    ],
    "check": [{"every": {"Supplier": "{supplier}", "Status": "{status}"}}],
}


def run_script(script, *arguments):
    login = os.environ | {"APP_USER": "boss", "APP_PASSWORD": PASSWORD}
    return subprocess.run([sys.executable, script, *arguments], env=login, capture_output=True, text=True, timeout=90)


def test_a_capability_reads_every_page_and_is_reusable_after_different_cases(explored, shop, cli, tmp_path):
    first = explored.run_capability(FIND, {"status": "Draft"})
    assert first.output["orders"] == [
        o for o in shop.orders if (o["Supplier"], o["Status"]) == ("Okafor Glazes", "Draft")
    ]
    assert (first.pages, first.gaps, first.standing, first.filters["From"]) == (2, [], "candidate", "Okafor Glazes")
    assert explored.show(first.evidence[0]).kind == "app_verification"
    second = cli("capability", "run", "find-orders", "--input", "status=Sent", "--json")
    assert (len(second["output"]["orders"]), second["standing"]) == (2, "reusable")

    cli("capability", "export", "find-orders", str(tmp_path / "skills"), "--format", "skill")
    skill = tmp_path / "skills" / "find-orders"
    assert (skill / "SKILL.md").read_text().startswith('---\nname: find-orders\ndescription: "Finds orders by')
    assert '2. Set "From" to "{supplier}".' in (skill / "SKILL.md").read_text()
    explored.export_capability("find-orders", script := tmp_path / "find.py", format="playwright")
    assert script.read_text() == (skill / "scripts" / "run.py").read_text() and "slowwave" not in script.read_text()
    assert json.loads(run_script(script, "status=Draft").stdout) == first.output
    assert "status must fit" in run_script(script, "status=Lost").stderr

    explored.export_capability("find-orders", file := tmp_path / "find.json")
    assert not [private for private in ("Okafor", "boss", "127.0.0.1") if private in file.read_text()]
    explored.import_capability(file)
    [imported] = explored.capabilities().capabilities
    assert (imported.version, imported.status, imported.cases) == (2, "candidate", 0)
    with pytest.raises(NotAllowedError, match="has not passed a case"):
        explored.export_capability("find-orders", script, format="playwright")


def test_a_script_agrees_with_the_run_on_menu_clicks_starred_labels_and_split_tables(explored, shop, tmp_path):
    shop.extra["/people"] = """<h1>Users</h1><label>Login <b>*</b> <input name=mail value=kim></label>
        <table><thead><tr><th colspan=2>Name<th>Shift</table><table><tr><td>Kim<td>✎<td>Late</table>"""
    contract = {
        "name": "shifts",
        "purpose": "Lists the shifts.",
        "steps": [{"open": ["Tools", "People"]}, {"click": "People"}, {"read": "Mail"}, {"collect": "rows"}],
        "check": [{"field": "Login", "required": True}],
    }
    expected = {"Mail": "kim", "rows": [{"Name": "Kim", "Shift": "Late"}]}
    assert explored.run_capability(contract).output == expected
    explored.export_capability("shifts", script := tmp_path / "shifts.py", format="playwright")
    assert json.loads(run_script(script).stdout) == expected


def test_a_lost_label_gets_a_repair_that_needs_review_until_a_case_passes(explored, shop):
    explored.run_capability(FIND, {"status": "Sent"})
    shop.labels = {"From": "Vendor"}
    failed = explored.run_capability("find-orders", {"status": "Sent"})
    assert (failed.status, failed.standing, failed.repair.new) == ("failed", "needs_review", "Vendor")
    assert 'the form still calls it "supplier"' in explored.capabilities().capabilities[0].reason
    explored.repair_capability("find-orders")
    [taken] = explored.capabilities().capabilities
    assert (taken.version, taken.status, taken.contract["steps"][1]["fill"]) == (2, "needs_review", "Vendor")
    assert explored.run_capability("find-orders", {"status": "Sent"}).standing == "candidate"


def test_a_control_that_was_there_before_is_never_the_repair():
    def buttons(*labels):
        return [Control(None, "button", label) for label in labels]

    before = buttons("Save", "Save all", "Delete")
    known = traits(before[0], before)
    assert propose("Save", known, buttons("Save all", "Delete")) is None
    assert propose("Save", known, buttons("Store", "Save all", "Delete")).new == "Store"


def test_what_may_not_run_is_refused_before_the_browser_starts(explored, shop):
    shop.before = lambda *request: shop.writes.append(request)
    explored.import_capability(FIND)
    with pytest.raises(BadInputError, match="'Lost' is not one of"):
        explored.run_capability("find-orders", {"status": "Lost"})
    with pytest.raises(NotAllowedError, match="is for clerk"):
        explored.run_capability({**FIND, "scope": {"roles": ["clerk"]}})
    explored.retire_capability("find-orders")
    with pytest.raises(NotAllowedError, match="retired"):
        explored.run_capability("find-orders")
    assert shop.writes == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"output_schema": {"properties": {"a": {"items": {"$ref": "#"}}}}}, r'"\$ref" is not supported'),
        ({"input_schema": {"type": "object"}}, "not in the input schema"),
        ({"steps": [{"open": ["Orders"]}, {"click": "Save", "write": "POST /orders"}]}, "side_effects"),
        ({"steps": [{"open": ["Orders"]}, {"click": "Save", "write": "*"}]}, "names one request"),
        ({"steps": [{"request": "POST /rpc"}]}, "request"),
        ({"check": [{}]}, "must expect something"),
    ],
)
def test_an_unsound_contract_is_refused(change, cause):
    with pytest.raises(BadInputError, match=cause):
        load(Contract, FIND | change)


def test_what_a_contract_types_is_shared_as_an_input():
    steps = [{"open": ["Orders"]}, {"fill": "From", "value": "Okafor"}, {"row": "PO007"}]
    contract, fixed = shareable({"name": "a", "purpose": "b", "steps": steps, "check": [{"text": "Order from Okafor"}]})
    assert "Okafor" not in json.dumps(contract) and "PO007" not in json.dumps(contract)
    assert fixed == ["Order from {value_1}"]
    filled = load(Contract, contract).filled({"value_1": "Ueda", "value_2": "PO001"})
    assert (filled.steps[1].value, filled.steps[2].row, filled.check[0].text) == ("Ueda", "PO001", "Order from Ueda")


def test_an_input_is_text_and_never_a_placeholder():
    filled = load(Contract, FIND).filled({"supplier": "{status} \\1", "status": "Sent"})
    assert filled.steps[1].value == "{status} \\1"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_contract_is_read_as_editors_save_it(tmp_path, encoding):
    contract = FIND | {"purpose": "按供应商和状态查找采购订单，并且读取所有的页面。"}
    text = json.dumps(contract, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    (tmp_path / "find.json").write_bytes(text.encode(encoding))
    assert load(Contract, tmp_path / "find.json").purpose == contract["purpose"]


def test_the_examples_are_sound():
    kinds = {"profile": Profile, "cases": Cases}
    loaded = [load(kinds.get(path.stem, Contract), path) for path in EXAMPLES.glob("*/*.toml")]
    assert set(map(type, loaded)) == {Profile, Cases, Contract}
