"""Menus as other applications build them. The expected paths are all that may be found."""

import pytest

from slowwave.explorer.profile import Access
from slowwave.explorer.rounds import plan
from slowwave.explorer.sites import register

SHOW = """<script>const show = name => setTimeout(() => {
  document.querySelector("main").innerHTML = `<h1>${name}</h1><table><tr><th>${name} no.<th>Date</table>`; }, 150);
onhashchange = () => show(location.hash.slice(2));</script><main></main>"""

# "Lot", indented, has its centre where "Stock" has.
INDENTED_TABLE = """<div id=menu><table></table></div><script>
const tree = {Ledger: {Setup: {Taxes: {}}, Entries: {Drafts: {}}}, Stock: {Lot: {}, Setup: {}}};
function add(label, children, depth, after) {
  const row = document.createElement("tr"), open = Object.keys(children).length;
  row.innerHTML = `<td style="cursor: pointer"><img width=12 height=12
    src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"
    style="font: 16px monospace; margin-left: ${depth}ch; visibility: ${open ? "visible" : "hidden"}">
    <span style="font: 16px monospace">${label}</span>`;
  row.querySelector("img").onclick = event => { event.stopPropagation(); if (row.done) return; row.done = true;
    setTimeout(() => Object.entries(children).reverse().forEach(([l, c]) => add(l, c, depth + 1, row)), 200); };
  row.onclick = () => (!open || label == "Entries") && show(label);
  after ? after.after(row) : document.querySelector("table").append(row);
}
Object.entries(tree).forEach(([label, children]) => add(label, children, 0));</script>"""

HOVER_PORTALS = """<div class=topbar style="display: flex; gap: 60px">
<div>销售</div><div>采购</div><div>首页</div></div><script>
const below = {销售: ["销售订单", "报表"], 采购: ["采购订单", "报表"]};
const items = document.querySelectorAll(".topbar div");
for (const item of items) item.addEventListener("mouseenter", () => setTimeout(() => {
  document.querySelector(".popup-menu")?.remove();
  const name = item.textContent;
  const links = (below[name] ?? []).map(l => `<li><a href="#/${name}${l}">${l}</a>`).join("");
  document.body.insertAdjacentHTML("beforeend",
    `<ul class=popup-menu style="position: fixed; top: 30px; left: 400px">${links}</ul>`);
}, 120));
document.querySelector(".topbar").lastChild.onclick = () => show("首页");</script>"""

# Two addresses differ only in a filter, which no route keeps.
ACCORDION = """<nav><a class=logo href="#/">Acme</a><h3>Work</h3><ul>
<li><button aria-expanded=false>Cases <span class=badge>3</span></button><ul hidden>
<li><a href="#/cases?where=[1]">Open</a>
<li><details><summary>Old</summary><a href="#/cases?where=[2]">Closed</a></details></ul>
<li><button aria-expanded=false>Clients</button><ul hidden><li><a href="#/clients">All clients</a></ul></ul></nav>
<nav aria-label=Breadcrumb><a href="#/">Home</a></nav><script>
for (const button of document.querySelectorAll("button")) button.onclick = () => {
  for (const list of document.querySelectorAll("button + ul"))
    list.hidden = list != button.nextSibling || !list.hidden; };
</script>"""

FRAMES = {
    "/static/app": '<frameset cols="200,*"><frame src="left"><frame name=work src="blank"></frameset>',
    "/static/left": '<base target=work><dl><dt>Payroll<dd><a href="slips">Slips</a><dd><a href="rates">Rates</a></dl>'
    '<a href="help">Help</a>',
    "/static/slips": "<h1>Slips</h1><table><tr><th>Employee<th>Net</table>",
    "/static/rates": "<h1>Rates</h1><table><tr><th>Grade<th>Rate</table>",
    "/static/help": "<h1>Help</h1>",
}

# An unmarked list that comes with one section, and links to earlier periods that never end.
_TOP = '<div id=mainnav><a href="app">Start</a> <a href="log">Log</a> <a href="setup">Setup</a></div>'
_SIDE = """<ul style="width: 150px"><li class=active><a href="setup">Basics</a><li><a href="mail">Mail</a>
<li><a href="tax">Tax</a></ul>"""
PLAIN = {
    "/static/app": f"{_TOP}<h1>Start</h1>",
    "/static/log": _TOP
    + """<div class=subnav><a href="log?from=2026-03-01">March</a> <a href="log?back=1">←</a>
<a href="log?back=2">Previous period</a></div><h1>Log</h1><p>There are no events.""",
    "/static/setup": f"{_TOP}{_SIDE}<h1>Basics</h1><label>Name <input></label>",
    "/static/mail": f"{_TOP}{_SIDE}<ul class=menu><li>Inbox<li>Sent</ul><h1>Mail</h1><label>Host <input></label>",
    "/static/tax": f"{_TOP}{_SIDE}<button class=menu-button>Print</button><h1>Tax</h1><label>Rate <input></label>",
}

# Two menus drop from icons, one link is the user's full name, and the side panel holds only options.
ICONS = """<style>li > ul {display: none} li:hover > ul {display: block} nav > ul > li {float: left; width: 150px}
i {display: block; width: 20px; height: 20px}</style><nav style="height: 90px"><ul>
<li class=due-actions><a href="#/Deals">Due actions</a>
<li><i class="fa fa-cog"></i><ul><li><a href="#/Taxes">Taxes</a></ul>
<li><a href="#" title=Tools onclick="return false"><i></i></a><ul><li><a href="#/Jobs">Jobs</a></ul>
<li class=user-card><a href="/static/people/7">Kim Okafor</a></ul></nav>
<div class=side-menu style="width: 200px"><h4 class=menu-title data-toggle=.mine style="cursor: pointer">Calendars</h4>
<label><input type=checkbox>Mine</label></div>"""

SHAPES = {
    "icons": (
        ICONS,
        {"(settings)": "group", "Tools": "group"}
        | dict.fromkeys(["Due actions", "(settings)/Taxes", "Tools/Jobs"], "list"),
    ),
    "plain links": (
        PLAIN,
        {"Start": "page", "Log": "list"} | dict.fromkeys(["Setup", "Setup/Basics", "Setup/Mail", "Setup/Tax"], "form"),
    ),
    "indented table": (
        INDENTED_TABLE,
        {"Ledger": "group", "Ledger/Setup": "group", "Ledger/Setup/Taxes": "list", "Ledger/Entries": "list"}
        | {"Ledger/Entries/Drafts": "list", "Stock": "group", "Stock/Lot": "list", "Stock/Setup": "list"},
    ),
    "hover portals": (
        HOVER_PORTALS,
        {"销售": "group", "采购": "group"}
        | dict.fromkeys(["销售/销售订单", "销售/报表", "采购/采购订单", "采购/报表", "首页"], "list"),
    ),
    "accordion": (
        ACCORDION,
        dict.fromkeys(["Work", "Work/Cases", "Work/Cases/Old", "Work/Clients"], "group")
        | dict.fromkeys(["Work/Cases/Open", "Work/Cases/Old/Closed", "Work/Clients/All clients"], "list"),
    ),
    "frames": (FRAMES, {"Payroll": "group", "Payroll/Slips": "list", "Payroll/Rates": "list", "Help": "page"}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_menus_are_read_whatever_their_markup(shop, memory, shape):
    from slowwave.explorer.runner import observe

    pages, expected = SHAPES[shape]
    shop.extra = (
        pages if isinstance(pages, dict) else {"/static/app": f"<!doctype html><meta charset=utf-8>{pages}{SHOW}"}
    )
    nobody = dict.fromkeys(["user", "role", "company", "profile"])
    ledger = register(memory._session, f"{shop.url}static/app", "app", origins=(), **nobody)
    observe(ledger, plan(ledger, {}, walk=True), Access())
    assert {"/".join(node["path"]): node["type"] for node in ledger.all("app_menu")} == expected
    opened = [node["page"] for node in ledger.all("app_menu") if node["page"] and node["path"][-1] != "Basics"]
    assert len(set(opened)) == len(opened)
