"""Fills a space for the dashboard's tests, and reads pages as a person would."""

import re
from html import unescape

from skill_support import Deploys, declared
from support import claimed, event, noon, refused_by, said, sleep

from slowwave import Awareness
from slowwave.explorer import ledger
from slowwave.explorer.interpretation import interpret
from slowwave.model.item import Item
from slowwave.model.times import parse_time

# Markup, a way out of an attribute and of a script, a template, terminal codes, and a reversal of direction.
TAG = "<img src=x onerror=alert(1)>"
EVIL = f"\"'>{TAG}</script>{{{{7*7}}}}[bold]\x1b]0;x\x07\x1b[2J\u202e"
SAMPLED = "Quillfeather Ltd"


def text_of(html):
    body = re.sub(r"(?s)<(style|script)>.*?</\1>|</?(b|a|mark|code)\b[^>]*>", "", html)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def fill(memory, home):
    deploys = Deploys(memory, home).adopted()
    deploys.put(declared("r2", "01-07", name=f"dawn{EVIL}", family=f"f{EVIL}", procedure=[f"wait {EVIL}"]))
    deploys.put(
        said("m1", "01-06", "The kiln is cold. I live in Ghent."),
        said("m2", "01-08", f"Lesson: check the thermocouple {TAG} before each firing.", actor=f"ann{EVIL}"),
        said("m3", "01-15", "我住在台南。今天的釉藥測試成功了。", actor="lin"),
        said("m4", "01-28", "I moved to Leuven."),
        said(f"m5{TAG}", "01-29", f"We decided to fire the kiln {EVIL} {'x' * 300}", conversation=EVIL),
        said("m6", "01-07", f"The clock on the wall says CET {EVIL}"),
        said("m7", "01-07", f"Always glaze the pots twice {TAG} please.", actor="guest", context=[f"studio{TAG}"]),
        said("m8", "01-07", f"My sister runs a bakery in Porto {TAG}.", actor="bo"),
        event("constraint", "rule1", "01-07", text=f"Never open a hot kiln {EVIL}"),
        claimed("k1", "01-07", "timezone", "CET", subject="studio", evidence=["m6"]),
        claimed("k2", "01-09", "timezone", f"CST{EVIL}", subject="studio", actor=f"lin{EVIL}"),
        claimed("k3", "01-09", "likes", f"tea{EVIL}", subject=f"who{EVIL}", context=[TAG]),
        claimed("k4", "01-09", "works_at", "Brickworks"),
        event("retract", "x1", "01-10", actor="mei", target="k4", reason=f"I never did {EVIL}"),
        event("commitment", "p1", "01-07", text=f"Send the glaze samples {EVIL}", due_at=noon("01-14")),
        event("commitment", "p2", "01-07", text="Sweep the floor"),
        event("resolve", "p2-done", "01-08", target="p2", status="fulfilled"),
        event("watch", "w1", "01-07", kind="silence", match={"actor": f"supplier{EVIL}"}, due_at=noon("01-12")),
    )
    unfounded = Item(id="i1", kind="insight", occurred_at=parse_time(noon("01-10")), text=EVIL, needs_all=["nothing"])
    assert refused_by(memory, "01-10", items=[unfounded])
    sleep(memory, "02-10")
    teachers = {"right": lambda _: 42, "also-right": lambda _: 42, "wrong": lambda _: 13}
    Awareness(memory, teachers=teachers).ask("What is 6 * 7?", compare=True)
    _explored(memory._session)


def _explored(session):
    records = ledger.Ledger(session, ledger.Scope("shop", "http://127.0.0.1:1", "clerk"))
    records.put(ledger.APP, "app-1", user="clerk")
    entries = [(["Sales"], None), (["Sales", "Invoices"], "page-1"), (["Sales", f"Wipe{EVIL}"], None)]
    for place, (path, page) in enumerate(entries):
        kind = "list" if page else None if place else "group"
        known = {"former": [], "present": True, "merged": False}
        records.put(ledger.MENU, f"menu-{place}", path=path, place=place, page=page, type=kind, **known)
    unset = dict.fromkeys(("parent", "tab", "dialog", "opened_by"))
    shown = {"title": "Invoices", "route": "/invoices", "type": "list", "columns": ["Invoice", "Tax"], "fields": []}
    records.put(ledger.PAGE, "page-1", record=False, **shown, **unset)
    records.put(ledger.OBSTACLE, "menu-2", open=True, reason=f"It deletes {EVIL}")
    records.put(ledger.SAMPLE, "page-1", rows=[{"Customer": SAMPLED}])
    records.flush()
    interpret(session, "shop")
