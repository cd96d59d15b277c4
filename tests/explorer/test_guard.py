import json

import pytest

from slowwave.explorer.requests import Rules, objection
from slowwave.explorer.routes import public, route_of

SITE = "https://erp.test"
RULES = Rules(frozenset({SITE}))


def rpc(method, **more):
    return json.dumps({"method": method, "params": [], **more})


def graphql(text):
    return json.dumps({"query": text})


def kind(calls):
    return (objection(calls) or calls[0]).kind


@pytest.mark.parametrize(
    ("request_line", "body", "expected"),
    [
        ("GET /orders?page=2", "", "read"),
        ("GET /static/icon-delete.svg", "", "read"),
        ("GET /archive", "", "read"),
        ("GET /orders/7/archive", "", "write"),
        ("GET /orders/7/%64elete", "", "write"),
        ("GET /index.php?action=remove&id=7", "", "write"),
        ("GET /issue7?@action=retire", "", "write"),
        ("GET /?controller=Task&action=close&task_id=7", "", "write"),
        ("GET /订单/删除/7", "", "write"),
        ("GET /graphql?query=mutation{wipe}", "", "write"),
        ("GET /accounts/sign_out", "", "logout"),
        ("GET /?@action=logout", "", "logout"),
        ("PATCH /notices", "", "write"),
        ("POST /orders", "supplier=Acme", "unknown"),
        ("POST /orders/search", '{"text": "clay"}', "read"),
        ("POST /auth/refresh", "", "read"),
        ("POST /prices/refresh", "", "unknown"),
        ("POST /orders/7/status", "", "unknown"),
        ("POST /notices/read-all", "", "unknown"),
        ("POST /orders/delete", rpc("get"), "write"),
        ("POST /rpc", rpc("model.party.search_read"), "read"),
        ("POST /rpc", rpc("model.party.on_change_lock"), "read"),
        ("POST /rpc", rpc("model.party.get_or_create"), "write"),
        ("POST /rpc", rpc("model.ir.action.open"), "unknown"),
        ("POST /rpc", rpc("common.db.logout"), "logout"),
        ("POST /rpc", f"[{rpc('party.read')}, {rpc('party.write')}]", "write"),
        ("POST /call", rpc("call", params={"model": "res.partner", "method": "web_search_read"}), "read"),
        ("POST /call", rpc("call", params={"model": "res.partner", "method": "unlink"}), "write"),
        ("POST /ajax", "action=list&action=delete", "write"),
        ("POST /graphql", graphql('query Orders { orders(note: "mutation { x }") { id } }'), "read"),
        ("POST /graphql", graphql("query A { a } mutation B { b }"), "write"),
        ("POST /graphql", '{"operationName": "Orders", "extensions": {}}', "unknown"),
        ("POST /sql/query", graphql("DELETE FROM orders"), "write"),
    ],
)
def test_only_what_is_known_to_read_counts_as_a_read(request_line, body, expected):
    method, path = request_line.split()
    assert kind(RULES.judge(method, SITE + path, body)) == expected


def test_an_overridden_method_and_another_port_are_not_reads():
    assert kind(RULES.judge("GET", f"{SITE}/orders/7", headers={"X-HTTP-Method-Override": "DELETE"})) == "write"
    assert kind(RULES.judge("GET", f"{SITE}:8443/")) == "foreign"


@pytest.mark.parametrize(
    ("message", "expected"),
    [('{"type": "ping"}', "read"), (rpc("party.read"), "read"), (rpc("party.write"), "write"), (b"\0", "unknown")],
)
def test_websocket_messages_are_judged_one_by_one(message, expected):
    assert kind(RULES.judge_message(message)) == expected


@pytest.fixture
def guard():
    pytest.importorskip("playwright", reason="Playwright is not installed: uv sync --extra explore")
    from slowwave.explorer.guard import Guard

    return Guard(RULES)


def test_logging_in_does_not_open_the_door_to_the_first_pages_requests(guard):
    guard.mode, guard.user, guard.password = "login", "mei", 'a "secret" 1'
    assert guard.allows("POST", f"{SITE}/start", "name=mei")
    assert guard.allows("POST", f"{SITE}/start", json.dumps({"name": "mei", "word": guard.password}))
    assert not guard.allows("POST", f"{SITE}/seen", "name=mei")
    assert not guard.allows("POST", f"{SITE}/session/update", "")


def test_a_pass_lets_one_request_through_and_only_once_it_is_on_record(guard):
    from slowwave.explorer.guard import Pass

    recorded = []
    guard.permit = Pass("party.create", recorded.append)
    assert not guard.allows("POST", f"{SITE}/rpc", f"[{rpc('party.create')}, {rpc('party.delete')}]")
    assert guard.allows("POST", f"{SITE}/rpc", rpc("party.create")) and recorded == ["party.create"]
    assert not guard.allows("POST", f"{SITE}/rpc", rpc("party.create"))


def test_addresses_lose_their_secrets_and_their_variants():
    assert public(f"{SITE}/app?db=erp&access_token=abc#/home") == f"{SITE}/app?db=erp#/home"
    assert route_of(f"{SITE}/log?page=3&sort=date&from=2026-03-01&kind=sales") == "/log?kind=sales"
    assert route_of(f"{SITE}/orders/PO-0071/lines/3", record=True) == "/orders/{id}/lines/{id}"
