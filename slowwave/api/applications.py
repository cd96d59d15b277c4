"""Asking about an explored application, and correcting what is known of it."""

import os
from pathlib import Path

from slowwave.explorer.reports import Description, Domains, Edits, Menu, Places, Written
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.report import Done
from slowwave.session import Session


def app_menu(session: Session, *, app: str | None = None, role: str | None = None) -> Menu:
    """The menu that a role sees, with each entry's type, progress and flags."""
    from slowwave.explorer.atlas import in_menu_order
    from slowwave.explorer.ledger import find_app, scope_of

    with session.read() as snapshot:
        scope = scope_of(find_app(snapshot, app, role))
        nodes = snapshot.sql("FROM menu_nodes WHERE app = ? AND role = ?", scope.app, scope.role)
        return Menu.model_validate(
            {"app": scope.app, "role": scope.role, "entries": in_menu_order(snapshot, scope.app, nodes)}
        )


def app_where(
    session: Session, question: str, *, app: str | None = None, role: str | None = None, limit: int = 5
) -> Places:
    """Where in an application something is done, such as "where do I enter a supplier shipment?"."""
    from slowwave.explorer.atlas import Atlas
    from slowwave.explorer.ledger import app_names, find_app
    from slowwave.explorer.places import where

    with session.read() as snapshot:
        names = (app is None and app_names(snapshot)) or [find_app(snapshot, app, role).key or ""]
        found = [each for name in names for each in where(Atlas(snapshot, name, role), question)]
    found.sort(key=lambda each: -each[0])
    return Places(places=[place for score, place in found[:limit] if score >= found[0][0] / 4])


def app_about(session: Session, subject: str, *, app: str | None = None, role: str | None = None) -> Description:
    """What a page is about, or where an object or a domain shows. Give a menu path, an address, a name or an id."""
    from slowwave.explorer.atlas import Atlas
    from slowwave.explorer.ledger import find_app
    from slowwave.explorer.questions import about

    with session.read() as snapshot:
        return about(Atlas(snapshot, find_app(snapshot, app, role).key or "", role), subject)


def app_domains(session: Session, *, app: str | None = None) -> Domains:
    """The business domains that the application's pages show, each with the menus that it spans."""
    from slowwave.explorer.ledger import find_app

    with session.read() as snapshot:
        rows = snapshot.sql("FROM app_domains WHERE app = ? ORDER BY pages DESC, name", find_app(snapshot, app).key)
    return Domains.model_validate({"domains": rows})


def app_manual(
    session: Session, path: str | os.PathLike[str], *, app: str | None = None, overwrite: bool = False
) -> Written:
    """Writes the application's manual as Markdown. It holds no sampled rows."""
    from slowwave.explorer.atlas import Atlas
    from slowwave.explorer.ledger import find_app
    from slowwave.explorer.manual import manual

    target = Path(path).expanduser()
    if target.exists() and not overwrite:
        raise BadInputError(f"{target} exists, and may hold edits. Take them in with --read, then add --overwrite.")
    with session.read() as snapshot:
        text = manual(Atlas(snapshot, find_app(snapshot, app).key or ""))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, encoding="utf-8")
    return Written(path=str(target), note=f"Wrote {target}.")


def app_read_manual(session: Session, path: str | os.PathLike[str], *, app: str | None = None) -> Edits:
    """Records the ticks and rewordings in a manual as a person's confirmations. A bad line does not stop the rest."""
    from slowwave.explorer.atlas import Atlas
    from slowwave.explorer.files import read_text
    from slowwave.explorer.interpretation import interpret
    from slowwave.explorer.manual import read_edits
    from slowwave.explorer.sites import ledger_of

    ledger = ledger_of(session, app, source=str(Path(path).absolute()))
    with ledger.read() as snapshot:
        edits = read_edits(ledger, Atlas(snapshot, ledger.scope.app), read_text(path))
    ledger.flush()
    interpret(session, ledger.scope.app)
    return edits


def app_confirm(
    session: Session, id: str, *, reject: bool = False, name: str | None = None, meaning: str | None = None
) -> Done:
    """A person's word on a link, a concept, a menu entry or a capability. It clears the need for review."""
    from slowwave.explorer.interpretation import interpret
    from slowwave.explorer.manual import confirm
    from slowwave.explorer.sites import ledger_of

    id, kind = id.removeprefix("#"), id.removeprefix("#").partition("-")[0]
    views = {"link": "app_links", "menu": "menu_nodes", "capability": "app_capabilities"}
    with session.read(permission="maintain") as snapshot:
        app = snapshot.value(f"SELECT app FROM {views.get(kind, 'app_concepts')} WHERE id = ?", id)
        leading = snapshot.sql("SELECT id FROM app_links WHERE subject = ? AND status <> 'rejected'", id)
    if app is None:
        raise NotFoundError(f'No link, concept, menu entry or capability has the id "{id}".')
    if kind in views and (name or meaning):
        raise BadInputError("Only a concept can be given a name or a meaning.")
    if reject and kind in ("menu", "capability"):
        raise BadInputError("Only a link or a concept can be rejected. A capability is retired.")
    ledger, decision = ledger_of(session, app, source="person"), "rejected" if reject else "confirmed"
    for each in [id, *(link["id"] for link in leading)]:
        confirm(ledger, each, decision, name, meaning)
    ledger.flush()
    interpret(session, app)
    return Done(id=id, note=f"{id} is {decision}.")


def app_learn(session: Session, path: str | os.PathLike[str], *, app: str | None = None) -> Done:
    """Takes a Markdown or text document, or a recording from Chrome's Recorder, as evidence about the application."""
    from slowwave.explorer.interpretation import interpret
    from slowwave.explorer.sites import ledger_of
    from slowwave.explorer.sources import learn

    file = Path(path).expanduser().absolute()
    ledger = ledger_of(session, app, source=str(file))
    found = learn(ledger, file)
    ledger.flush()
    added = interpret(session, ledger.scope.app)
    return Done(id=ledger.scope.app, note=f"Read {found}. It led to {added:,} new concepts, citations and guides.")
