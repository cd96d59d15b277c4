"""How an application is reached: its address, user and profile. They are kept, so later commands need only its name."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from slowwave.explorer.files import Given, load
from slowwave.explorer.ledger import APP, Ledger, Scope, find_app, latest, scope_of
from slowwave.explorer.profile import Profile
from slowwave.explorer.routes import check_address, origin_of, public
from slowwave.model.errors import BadInputError
from slowwave.model.kinds.explorer import AppSite
from slowwave.session import Session


def ledger_of(
    session: Session, app: str | None, role: str | None = None, source: str = "browser", permission: str = "maintain"
) -> Ledger:
    return Ledger(session, scope_of(find_app(session.read(permission=permission), app, role)), source, permission)


def register(
    session: Session,
    url: str | None,
    app: str | None,
    *,
    user: str | None,
    role: str | None,
    company: str | None,
    profile: Given | None,
    origins: Sequence[str],
) -> Ledger:
    """Stages the site's record. What is not given stays as it was."""
    snapshot, role = session.read(permission="maintain"), role or user
    name = app or (urlsplit(check_address(url)).netloc.replace(":", "-") if url else find_app(snapshot, None).key) or ""
    if not re.fullmatch(r"\w[\w .@-]{0,79}", name):
        raise BadInputError(f'"{name}" cannot name an application. Use --app with up to 80 letters, digits and . _ @ -')
    sites = [AppSite.of(item) for item in sorted(latest(snapshot, APP, name), key=lambda item: item.seq)]
    last = next((s for s in reversed(sites) if role in (None, s.role) and company in (None, s.company)), None)
    url = check_address(url) if url else (last or AppSite.of(find_app(snapshot, name))).url
    kept = (last or sites[-1]).profile if sites else {}
    chosen = (load(Profile, profile) if profile is not None else Profile.model_validate(kept)).model_dump()
    chosen = load(Profile, {**chosen, "origins": [*chosen["origins"], *origins]}).model_dump()
    if last:
        role, company, user = last.role, last.company, user or last.user
    ledger = Ledger(session, Scope(name, origin_of(url), role or "default", company))
    ledger.put(APP, ledger.ref("app"), url=public(url), user=user, profile=chosen)
    return ledger
