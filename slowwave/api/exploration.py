"""`explore`, and the steering of its rounds."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from slowwave.explorer.reports import Applications, Exploration
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.extras import require_extra
from slowwave.model.report import Done
from slowwave.session import Session

if TYPE_CHECKING:
    from slowwave.explorer.ledger import Ledger
    from slowwave.explorer.profile import Access

File = str | os.PathLike[str]


def explore(
    session: Session,
    url: str | None = None,
    *,
    app: str | None = None,
    user: str | None = None,
    password: str | None = None,
    state: File | None = None,
    by_hand: bool = False,
    role: str | None = None,
    company: str | None = None,
    level: int | None = None,
    domains: Sequence[str] = (),
    cases: File | Mapping[str, Any] | None = None,
    focus: str | None = None,
    profile: File | Mapping[str, Any] | None = None,
    allow_origins: Sequence[str] = (),
    max_steps: int | None = None,
    max_minutes: float | None = None,
    max_model_calls: int | None = None,
    direct: bool = False,
) -> Exploration:
    """Learns an application in a browser, without changing its data. An unfinished round of this role is resumed.

    `level` is 1 for the top of the menu, 2 (the default) for all of it, 3 for the pages of `domains` as well, and 4
    for `cases` too. `password` defaults to SLOWWAVE_APP_PASSWORD. Entries that match `focus` go first.
    """
    from slowwave.explorer.profile import Access
    from slowwave.explorer.sites import register

    level = level if level is not None else 4 if cases is not None else 3 if domains else None
    if level not in (None, 1, 2, 3, 4):
        raise BadInputError(f"There is no level {level}. Choose 1, 2, 3 or 4.")
    if (level == 4) != (cases is not None):
        raise BadInputError("Level 4 runs stated cases: give --level 4 and --cases FILE together.")
    if domains and level in (1, 2):
        raise BadInputError("Domains are chosen at level 3. Give --level 3, or leave out --domain.")
    budget = {"steps": max_steps, "minutes": max_minutes, "model_calls": max_model_calls}
    if wrong := next((name for name, limit in budget.items() if limit is not None and not limit >= 0), None):
        raise BadInputError(f"The budget of {wrong.replace('_', ' ')} cannot be negative.")
    scope = {"level": level, "domains": list(domains), "cases": _cases(cases), "focus": [focus] if focus else []}
    ledger = register(session, url, app, user=user, role=role, company=company, profile=profile, origins=allow_origins)
    return _run(ledger, Access.given(password, state, by_hand, url), direct, budget, walk=True, **scope)


def app_check(
    session: Session,
    cases: File | Mapping[str, Any],
    *,
    app: str | None = None,
    role: str | None = None,
    password: str | None = None,
    state: File | None = None,
    by_hand: bool = False,
    direct: bool = False,
) -> Exploration:
    """Runs stated cases on an explored application, in a round of their own. One that writes waits for approval."""
    from slowwave.explorer.profile import Access
    from slowwave.explorer.sites import ledger_of

    access = Access.given(password, state, by_hand)
    return _run(ledger_of(session, app, role), access, direct, {}, walk=False, level=4, cases=_cases(cases))


def _cases(given: File | Mapping[str, Any] | None) -> list[dict[str, Any]]:
    from slowwave.explorer.contracts import Cases
    from slowwave.explorer.files import load

    return [] if given is None else [case.model_dump(exclude_defaults=True) for case in load(Cases, given).cases]


def _run(ledger: "Ledger", access: "Access", direct: bool, budget: dict[str, Any], **scope: Any) -> Exploration:
    from slowwave.explorer.interpretation import interpret
    from slowwave.explorer.ledger import app_lock
    from slowwave.explorer.progress import exploration
    from slowwave.explorer.rounds import plan

    require_extra("explore")
    session = ledger.session
    with app_lock(session, ledger.scope.app):
        round = plan(ledger, budget, **scope)
        if direct:
            from slowwave.explorer.runner import observe

            observe(ledger, round, access)
            session.progress("Interpreting")
            interpret(session, ledger.scope.app)
        else:
            from slowwave.flows.explore import run_round_flow

            run_round_flow(ledger, round, access)
    with ledger.read() as snapshot:
        return exploration(snapshot, ledger.scope, round)


def app_status(session: Session, *, app: str | None = None) -> Applications:
    """For each application and role: its last round, its coverage, what is blocked, and what has changed."""
    from slowwave.explorer.ledger import APP, app_names, find_app, latest, scope_of
    from slowwave.explorer.progress import exploration

    with session.read() as snapshot:
        names = app_names(snapshot) if app is None else []
        sites = [site for name in names or [find_app(snapshot, app).key or ""] for site in latest(snapshot, APP, name)]
        return Applications(applications=[exploration(snapshot, scope_of(site)) for site in sites])


def app_focus(session: Session, words: str, *, app: str | None = None) -> Done:
    """Moves the entries that match a task to the front of the queue of every unfinished round, even a running one."""
    return _order(session, app, "focus", words, f'Entries that match "{words}" go first.')


def app_cancel(session: Session, *, app: str | None = None) -> Done:
    """Cancels the application's unfinished rounds. What they found is kept."""
    return _order(session, app, "cancel", "", "Cancelled. What was found is kept, and the next run starts a new round.")


def _order(session: Session, app: str | None, order: str, words: str, note: str) -> Done:
    from slowwave.explorer.ledger import ORDER
    from slowwave.explorer.sites import ledger_of

    ledger = ledger_of(session, app, source="person")
    with ledger.read() as snapshot:
        rounds = snapshot.sql(
            "SELECT id FROM app_rounds WHERE app = ? AND status IN ('running', 'paused')", ledger.scope.app
        )
    if not rounds:
        raise NotFoundError(f'"{ledger.scope.app}" has no unfinished round.')
    for round in rounds:
        ledger.put(
            ORDER, ledger.ref("order", round["id"], order, words), order=order, words=words, for_round=round["id"]
        )
    ledger.flush()
    return Done(id=rounds[-1]["id"], note=note)
