"""What belongs to an application and to its menu, and what only looks as if it did."""

import pytest
from support import column

from slowwave.explorer.area import area_of
from slowwave.explorer.lookalikes import menu_entries, without_user
from slowwave.explorer.screen import Entry
from slowwave.model.errors import SlowwaveError
from slowwave.model.settings.explorer import Explore

SITE = "http://shop.test"
TOP = """<nav><a href="/static/app/">Projects</a> <a href="/static/app/hours">Hours</a>
<a href="/static/site">Return to site</a> <button onclick="location = '/static/site'">Shop</button>
<a href="/static/app/me">kim@example.com</a>
<form action="/static/app/found"><input name=q><button>Go</button></form>
<div id=project-jump><span onclick="nextSibling.hidden = false">Jump to</span><div hidden><input>
<a href="/static/app/wheel">Wheel</a></div></div></nav>"""
SIDE = """<aside><h3>Key</h3><p>You have none. (<a href="key">Make one</a>)</p><a href="#old">Old</a></aside>
<a name=old></a>"""
ENTRY = """<form><label>Minutes <input></label><p hidden><label>Overtime rate <input></label></p>
<p hidden><label>Line <input name=lines-__prefix__></label></p>
<p><label>Began</label><input name=began_0><input name=began_1></p>
<label for=task>Task</label><select id=task hidden><option>Glazing</select><span>
<span role=combobox aria-labelledby=chosen><span id=chosen>Glazing</span></span></span></form>"""
PROJECT = f"""{TOP}<div class=subnav><ul>
<li><a href="#" onclick="nextSibling.hidden ^= 1; return false">+</a><ul hidden>
<li><a href="/static/app/kiln/new">New task</a></ul><li><a href="/static/app/kiln">Overview</a>
<li><a href="/static/app/kiln/hours">Hours</a><li><a href="/static/app/kiln/files">Files</a></ul></div>"""
TRACKER = {
    "/static/app/": f"""{TOP}<h1>Projects</h1><table><thead><tr><th>Name<th></thead>
        <tr><td><a href="kiln">Kiln</a><td><ul class=row-menu><li><a href="kiln/share">Share</a></ul>
        <tr><td><a href="wheel">Wheel</a><td></table>""",
    "/static/app/hours": f'{TOP}<h1>Hours</h1><iframe src="/static/sheet" width=600 height=400></iframe>',
    "/static/sheet": """<table><tr><th>Day<th>Hours</table>
        <select onchange="d.showModal()"><option>Add…<option>Entry</select>
        <dialog id=d><iframe src="/static/entry"></iframe></dialog>""",
    "/static/entry": ENTRY,
    "/static/app/kiln": f"{PROJECT}<h1>Kiln</h1>",
    "/static/app/kiln/hours": f"{PROJECT}<h1>Hours of Kiln</h1>",
    "/static/app/kiln/files": f"{PROJECT}{SIDE}<h1>Files</h1>",
    "/static/app/kiln/new": f"{PROJECT}<h1>New task</h1><label>Subject <input></label>",
}


def test_a_records_menu_and_framed_pages_are_explored_and_ways_out_are_not(shop, memory):
    asked = []
    shop.extra, shop.before = TRACKER, lambda method, path: asked.append(path)
    report = memory.explore(f"{shop.url}static/app/", app="tracker", domains=["hours"], direct=True)
    found = {"/".join(row["path"]): row["type"] for row in memory.sql("FROM menu_nodes").rows}
    assert found == {
        "Projects": "list",
        "Hours": "list",
        "Return to site": "external",
        "Shop": "external",
        "Projects/Project": "group",
        "Projects/Project/+": "group",
        "Projects/Project/+/New task": "form",
        "Projects/Project/Overview": "page",
        "Projects/Project/Hours": "page",
        "Projects/Project/Files": "page",
    }
    assert not {"/static/site", "/static/app/found", "/static/app/wheel"} & set(asked)
    assert all('"paths"' in obstacle.reason for obstacle in report.obstacles)
    fields = memory.sql("SELECT label, hidden FROM app_controls WHERE control = 'field'").rows
    assert dict(map(dict.values, fields)) == {"Minutes": False, "Task": False, "Began": False, "Overtime rate": True}
    assert [place.path for place in memory.app_where("where do I create a task?").places] == [
        ["Projects", "Project", "+", "New task"]
    ]
    assert memory.app_where("where do I add hours?").places[0].then == 'press "Add…"'
    assert memory.app_where("where do I create a project?").places == []  # its list offers no way to
    assert column(memory, "SELECT kind FROM items WHERE contains(lower(text || body), 'kiln')") == []


@pytest.mark.parametrize(
    ("named", "landed", "links", "area"),
    [
        ("/office/", "/office/", ["/", "/office/a", "/office/b"], "/office/"),
        ("/office", "/office/", ["/", "/office/a", "/office/b"], "/office/"),
        ("/office/login/", "/office/home", ["/", "/office/a", "/office/b"], "/office/"),
        ("/orders/", "/orders/", ["/orders/1", "/orders/2", "/orders/3", "/stock", "/people"], "/"),
        ("/office/", "/office/#home", [], "/office/"),
    ],
)
def test_the_application_is_the_folder_that_was_named(named, landed, links, area):
    assert area_of(SITE + named, SITE + landed, [SITE + link for link in links]) == area


def entry(path, href=None, **more):
    return Entry(None, path.split("/"), href and SITE + href, "menu", **more)


def test_dates_saved_filters_and_a_records_actions_are_no_entries():
    real = [entry("Mail", "/issues?tab=mail"), entry("Plan 2026", "/plan"), entry("Edit roles", "/roles/edit")]
    others = [entry("‹ 2026", "/log/2026"), entry("December 2026", "/log/2026/12"), entry("2026年12月", "/log/x")]
    others += [entry("Saved", inert=True), entry("Saved/Mine", "/issues?owner=me"), entry("Late", "/tasks?query_id=3")]
    assert menu_entries([*real, *others, entry("Edit", "/issues/7/edit")], f"{SITE}/issues") == real


def test_the_users_own_name_and_address_are_not_kept():
    shown = [entry("admin", "/users/1"), entry("Admin", "/admin"), entry("kim@example.com/Profile", "/me")]
    kept = without_user([*shown, entry("admin/Help", "/help"), entry("admin", bare=True)], "admin")
    assert [each.path for each in kept] == [["Admin"], ["(user)", "Profile"], ["(user)", "Help"]]


def test_a_records_buttons_are_no_entries_but_its_tabs_are():
    tab, button = entry("Notes", "/people/7/notes"), entry("Make a customer", "/relation?to=7", button=True)
    assert menu_entries([tab, button], f"{SITE}/people/7") == [tab]


def test_a_new_button_is_followed_past_its_menu_and_a_blank_form_joins_its_list(shop, memory):
    top = """<nav><a href="/static/crm/">Home</a> <a href="/static/crm/acme_sale/deals">Deals</a>
    <a href="/static/crm/acme_sale/lead/add">Create a lead</a> <a href="/static/crm/acme_sale/leads">Leads</a>
    <a href="/static/crm/acme_stock/bins">Bins</a> <a href="/static/crm/acme_stock/map">Map</a>
    <a href="/static/crm/news">News</a> <a href="/static/crm/help">Help</a> <a href="/static/crm/faq">FAQ</a></nav>"""
    new = """<button aria-haspopup=true onclick="nextSibling.hidden = false">New</button><div hidden
    class=dropdown-menu><a href="/static/crm/big">Big deal</a></div>"""
    pages = {name: f"<h1>{name}</h1>" for name in ("", "news", "help", "faq", "acme_stock/map")}
    pages |= {"big": "<h1>Big deal</h1><label>Worth <input></label>"}
    pages["acme_sale/lead/add"] = "<h1>Create a lead</h1><label>Source <input></label>"
    for path in ("acme_sale/deals", "acme_sale/leads", "acme_stock/bins"):
        button = {"acme_sale/deals": new, "acme_sale/leads": '<a class=btn href="lead/add">Add</a>'}.get(path, "")
        pages[path] = f"<h1>{path.partition('/')[2]}</h1>{button}<table><tr><th>No.<th>Day</table>"
    shop.extra = {f"/static/crm/{path}": top + page for path, page in pages.items()}
    memory.explore(f"{shop.url}static/crm/", app="crm", level=3, direct=True)
    assert "Worth" in column(memory, "SELECT label FROM app_controls WHERE control = 'field'")
    assert "Source" in [control.label for control in memory.app_about("Leads").controls]
    objects = column(memory, "SELECT name FROM app_concepts WHERE type = 'object' ORDER BY 1")
    assert objects == ["bin", "deal", "lead"]
    assert {domain.name for domain in memory.app_domains().domains} == {"acme sale", "acme stock"}


def test_a_server_that_fails_at_the_login_is_named_as_the_cause(shop, memory):
    shop.before = lambda method, path: method == "POST" and 1 / 0
    with pytest.raises(SlowwaveError, match="answered the login with 500"):
        memory.explore(shop.url, app="shop", user="boss", direct=True)


def test_chromium_is_sandboxed_except_as_root(monkeypatch):
    browser = pytest.importorskip("slowwave.explorer.browser")
    monkeypatch.setattr("os.geteuid", lambda: 1000, raising=False)
    assert browser.sandboxed(Explore()) and not browser.sandboxed(Explore(sandbox=False))
    monkeypatch.setattr("os.geteuid", lambda: 0)
    assert not browser.sandboxed(Explore())
