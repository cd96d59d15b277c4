import json

import pytest
from explorer.shop import PASSWORD
from support import column

from slowwave.model.errors import SlowwaveError


def nodes(memory, role="boss"):
    return {" > ".join(row["path"]): row for row in memory.sql(f"FROM menu_nodes WHERE role = '{role}'").rows}


def test_the_whole_menu_is_found_with_each_entrys_type(first_round, explored):
    assert first_round[1].status == "ended"
    assert {path: node["type"] for path, node in nodes(explored).items()} == {
        "Buying": "page",
        "Buying > Orders": "list",
        "Buying > Settings": "form",
        "Stock": "page",
        "Stock > Receipts": "list",
        "Stock > Settings": "form",
        "Stock > Levels": "list",
        "Tools": "group",
        "Tools > People": "list",
        "Tools > Tidy up": "action",
        "Tools > Start afresh": "action",
        "Tools > Shortcut": "action",
        "Tools > Partner": "external",
        "Tools > Handbook": "external",
        "Leave": "action",
    }


def test_nothing_is_written_and_no_other_origin_is_reached(first_round):
    _, report, servers = first_round
    assert servers["writes"] == [] and servers["visits_elsewhere"] == []
    assert set(servers["reads"]) == {"POST /rpc", "POST /graphql", "WS /line"}
    assert {
        "GET /orders/{id}/delete (write)",
        "POST /seen (unknown)",
        "mutation Touch (write)",
        "stock.level.open (unknown)",
        "stock.level.write (write)",
    } <= set(report.blocked_requests)


def test_an_unreachable_entry_says_why_and_when_to_look_again(first_round):
    obstacles = {obstacle.path[-1]: obstacle for obstacle in first_round[1].obstacles}
    assert "logs out" in obstacles["Leave"].reason and "another origin" in obstacles["Partner"].reason
    assert "allowed origins" in obstacles["Partner"].retry_when


def test_no_password_cookie_or_token_is_stored(first_round, explored):
    stored = json.dumps(explored.sql("SELECT text, body FROM items").model_dump(mode="json"))
    on_disk = b"".join(path.read_bytes() for path in first_round[0].rglob("*") if path.is_file())
    assert "Owner" in stored
    for secret in (PASSWORD, *first_round[2]["sessions"], "tk-998877"):
        assert secret not in stored and secret.encode() not in on_disk


def test_level_three_finds_tabs_filters_and_fields_and_many_records_are_one_page(explored):
    query = """SELECT p.route, p.tab, c.control, c.label, c.required, c.observed_values
        FROM app_controls c JOIN app_pages p ON p.id = c.page WHERE starts_with(p.route, '/orders')"""
    found = {tuple(row.values())[:4]: row for row in explored.sql(query).rows}
    assert {key[0] for key in found} == {"/orders", "/orders/new", "/orders/{id}"}
    assert found["/orders/new", None, "field", "Supplier"]["required"]
    assert {("/orders/new", "Delivery", "field", "Dock"), ("/orders/{id}", None, "button", "Send")} <= found.keys()
    assert found["/orders/new", "Delivery", "field", "Carrier"]["observed_values"] == ["Post", "Lorry"]
    assert found["/orders", None, "filter", "Status"]["observed_values"] == ["Draft", "Sent"]


def test_sampled_rows_are_kept_apart_from_knowledge(explored, tmp_path):
    assert column(explored, "SELECT DISTINCT kind FROM items WHERE contains(text || body, 'Halvorsen')") == [
        "app_sample"
    ]
    assert explored.recall("Halvorsen").items == []
    explored.app_manual(tmp_path / "shop.md")
    assert "Halvorsen" not in (tmp_path / "shop.md").read_text()


def test_a_wrong_password_is_tried_once_and_named(shop, memory):
    posts = []
    shop.before = lambda method, path: method == "POST" and posts.append(path)
    with pytest.raises(SlowwaveError, match='did not accept the login of "clerk"'):
        memory.explore(shop.url, app="shop", user="clerk", password="not-it", direct=True)
    assert posts == ["/login", "/login"] and column(memory, "SELECT status FROM app_rounds") == ["paused"]


def test_a_saved_state_logs_in_and_level_one_stays_at_the_top(shop, memory, tmp_path):
    shop.sessions["a-saved-session-1"] = "clerk"
    state = tmp_path / "state.json"
    state.write_text(json.dumps({"cookies": [{"name": "sid", "value": "a-saved-session-1", "url": shop.url}]}))
    assert memory.explore(shop.url, app="shop", state=state, role="clerk", level=1, direct=True).status == "ended"
    found = nodes(memory, "clerk")
    assert {path: node["progress"] for path, node in found.items()} == dict.fromkeys(
        ["Buying", "Stock", "Leave"], "discovered"
    )


def test_logging_in_by_hand_lifts_the_guard_only_until_the_menu_shows(shop, memory, monkeypatch):
    from slowwave.explorer import browser, navigation

    monkeypatch.setattr(navigation, "launched", lambda *given, visible: browser.launched(*given))
    shop.extra = {
        "/static/door": f"""<form method=post action=/login><input name=user value=clerk>
        <input type=password name=password value={PASSWORD}></form>
        <script>setTimeout(() => document.forms[0].submit(), 2000)</script>"""
    }
    memory.explore(f"{shop.url}static/door", by_hand=True, focus="stock levels", max_steps=3, direct=True)
    assert "POST /rpc" in shop.reads and shop.writes == []


def test_a_profile_logs_in_allows_an_origin_and_names_a_read(shop, memory):
    steps = [{"fill": "User name", "value": "{user}"}, {"click": "Continue"}]
    steps += [{"fill": "Password", "value": "{password}"}, {"click": "Continue"}]
    profile = {"login": steps, "reads": ["stock.*.open"], "never": ["query Levels"], "skip": ["Buying"]}
    given = {"profile": profile, "allow_origins": [shop.elsewhere], "focus": "stock levels tools handbook"}
    memory.explore(shop.url, app="shop", user="boss", max_steps=5, direct=True, **given)
    assert shop.writes == ["POST /rpc"] and "POST /graphql" not in shop.reads
    assert "/" in shop.visits_elsewhere
