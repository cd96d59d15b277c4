"""Notices that the menu has changed. A change names what it affects; the views flag what depends on those."""

from collections.abc import Sequence

from slowwave.explorer.ledger import CHANGE, JOB, MENU, Body, Ledger
from slowwave.explorer.routes import SLICED, UNADDRESSED, route_of, stem_of
from slowwave.explorer.words import spaced

_LOCATORS = ("path", "layout", "section", "shown_by", "href", "loose", "type", "page")


def slot(ledger: Ledger, route: str, label: str) -> str:
    """A control as a step knows it: by its label on a route. With no label, the form on that route as a whole."""
    address = route.partition(UNADDRESSED)[0].partition(SLICED)[0]  # a step knows no more of its page
    return ledger.ref("slot", stem_of(route_of(address, record=True)), spaced(label))


def note_change(ledger: Ledger, change: str, affects: Sequence[str], detail: str) -> None:
    ref = ledger.ref("change", ledger.round, affects[0], detail)
    ledger.put(CHANGE, ref, change=change, subject=affects[0], affects=sorted(set(affects)), detail=detail)


def shown(path: Sequence[str]) -> str:
    return " > ".join(path)


def reconcile_menu(ledger: Ledger, seen: set[str], unsure: set[str]) -> None:
    """After a whole walk by one role. Nothing is concluded about what lies under an `unsure` entry."""
    nodes = [node for node in ledger.all(MENU) if node["present"]]
    hidden = [node["path"] for node in nodes if node["ref"] in unsure]
    gone = [n for n in nodes if n["ref"] not in seen and not any(n["path"][: len(p)] == p for p in hidden)]
    # An entry is new if the last walk that got this far did not see it.
    compared = [j["first_round"] for j in ledger.all(JOB) if j["action"] == "compare" and j["status"] == "done"]
    earlier = {j["subject"] for j in ledger.all(JOB) if j["action"] == "open" and j["first_round"] in compared[-1:]}
    new = [node for node in nodes if node["ref"] in seen - earlier]
    for old in gone:
        if successor := _successor(old, new, nodes):
            new.remove(successor)
            former = [*old["former"], old["path"]]
            ledger.put(MENU, old["ref"], **{name: successor[name] for name in _LOCATORS}, former=former)
            ledger.put(MENU, successor["ref"], present=False, merged=True)
            change = "renamed" if old["path"][:-1] == successor["path"][:-1] else "moved"
            note_change(ledger, change, [old["ref"]], f'"{shown(old["path"])}" is now "{shown(successor["path"])}".')
        else:
            ledger.put(MENU, old["ref"], present=False)
            detail = f'"{shown(old["path"])}" is no longer in the menu of {ledger.scope.role}.'
            note_change(ledger, "removed", [old["ref"]], detail)


def _successor(old: Body, new: list[Body], nodes: list[Body]) -> Body | None:
    """The new entry that opens the same page or, for a group, holds most of the same pages."""

    def pages_under(group: Body) -> set[str]:
        depth = len(group["path"])
        return {n["page"] or n["href"] for n in nodes if n["path"][:depth] == group["path"]} - {None}

    def likeness(node: Body) -> float:
        label = node["path"][-1] == old["path"][-1]
        if old["page"] or old["href"]:
            same = any(old[name] and old[name] == node[name] for name in ("page", "href"))
            return same and 1 + label
        before, after = pages_under(old), pages_under(node)
        if node["page"] or not before:
            return label and not after and node["type"] == old["type"]
        shared = len(before & after) / len(before | after)
        return shared + label if shared >= 0.5 else 0

    best = max(new, key=likeness, default=None)
    return best if best and likeness(best) else None
