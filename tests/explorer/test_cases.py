import pytest
from support import column

from slowwave import Memory
from slowwave.model.errors import BadInputError, NotAllowedError

ORDERS = {"open": ["Buying", "Orders"]}
NEW = [ORDERS, {"click": "New order"}]
FILLED = [*NEW, {"fill": "Supplier", "value": "Ueda"}, {"tab": "Delivery"}, {"choose": "Carrier", "value": "lorry"}]
ORDERING = {
    "name": "A saved order is listed",
    "steps": [*FILLED, {"click": "Save", "write": "POST /orders"}],
    "check": [{"text": "Order from Ueda"}],
    "lookup": [ORDERS, {"fill": "From", "value": "Ueda"}, {"click": "Apply"}, {"expect": {"min_rows": 1}}],
}


def check(memory, *cases):
    return memory.app_check({"cases": list(cases)}, direct=True)


def approved(memory, case):
    waiting = check(memory, case)
    [write] = waiting.writes
    assert (waiting.status, write.status) == ("paused", "requested")
    memory.app_approve(write.id)
    return write.id


def test_cases_pass_or_fail_with_evidence_and_verify_only_what_they_state(explored, shop):
    report = check(
        explored,
        {"name": "Needs a supplier", "steps": NEW, "check": [{"field": "Supplier", "required": True}]},
        {"name": "All are drafts", "steps": [{"open": ["Receipts"]}], "check": [{"min_rows": 1}]},
        {"name": "No scene", "preconditions": [ORDERS, {"row": "PO999"}], "check": [{"text": "x"}]},
        {"name": "Sneaks", "steps": [*FILLED, {"click": "Save"}], "check": ORDERING["check"]},
    )
    cases = {case.proposition: case for case in report.cases}
    assert [case.outcome for case in cases.values()] == ["passed", "failed", "blocked", "failed"]
    assert cases["All are drafts"].checks == [{"expected": "at least 1 rows", "observed": "0 rows", "passed": False}]
    assert "The guard blocked: POST /orders" in cases["Sneaks"].reason and shop.writes == []
    assert column(explored, "SELECT path[-1] FROM menu_nodes WHERE progress = 'verified'") == ["Orders"]
    assert (report.coverage.behavioural.verified, report.coverage.behavioural.propositions) == (1, 4)
    assert report.exit_code == 1


def test_a_write_is_approved_each_time_and_is_on_record_before_it_arrives(explored, shop, home):
    write, seen = approved(explored, ORDERING), []
    assert shop.writes == []
    shop.before = lambda *request: (
        request == ("POST", "/orders") and seen.extend(column(Memory(home), "SELECT status FROM app_writes"))
    )
    assert [case.outcome for case in check(explored, ORDERING).cases] == ["passed"]
    assert seen == ["sent"] and shop.writes == ["POST /orders"] and shop.saved["carrier"] == "lorry"

    [again] = check(explored, ORDERING).writes
    assert again.id != write and shop.writes == ["POST /orders"]
    with pytest.raises(BadInputError, match="is done"):
        explored.app_approve(write)
    agent = Memory(home, token=explored.grant("agent", can=["read", "maintain"]).token)
    with pytest.raises(NotAllowedError):
        agent.app_approve(again.id)


def test_after_a_crash_a_write_is_looked_up_and_not_sent_again(explored, shop, monkeypatch):
    approved(explored, ORDERING)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("slowwave.explorer.cases._resolve", lambda *_, **__: 1 / 0)
        check(explored, ORDERING)
    assert column(explored, "SELECT status FROM app_writes") == ["sent"]
    assert check(explored, ORDERING).status == "ended"
    assert explored.sql("SELECT status, known_from FROM app_writes").rows == [
        {"status": "done", "known_from": "a look-up"}
    ]
    assert shop.writes == ["POST /orders"]


def test_a_write_that_cannot_be_found_is_unknown_until_a_person_says(explored, shop):
    write, shop.drop_orders = approved(explored, ORDERING), True
    report = check(explored, ORDERING)
    assert (report.status, report.writes[0].status) == ("paused", "unknown")
    with pytest.raises(BadInputError, match="is unknown"):
        explored.app_approve(write)
    explored.app_settle(write, happened=True)
    report = check(explored, ORDERING)
    assert (report.status, report.cases[0].outcome, shop.writes) == ("ended", "unknown", ["POST /orders"])
