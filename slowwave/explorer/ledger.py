"""The explorer's records. Each has a stable `ref` and versions, and goes through the inbox."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from filelock import FileLock, Timeout

from slowwave.model.errors import BadInputError, NotFoundError, SlowwaveError
from slowwave.model.item import SYSTEM, Item, fingerprint, make_id
from slowwave.model.kinds.explorer import AppRecord, AppSite
from slowwave.model.times import now
from slowwave.session import Session
from slowwave.warehouse.inbox import scrub
from slowwave.warehouse.snapshot import Snapshot

Body = dict[str, Any]

# What the browser showed.
MENU, PAGE, CONTROL, VALUES, SAMPLE = "app_menu", "app_page", "app_control", "app_values", "app_sample"
OBSTACLE, REQUEST, CHANGE, VERIFICATION = "app_obstacle", "app_request", "app_change", "app_verification"
# What people and teachers said.
DOCUMENT, DEMONSTRATION, READING, CONFIRMATION = "app_document", "app_demonstration", "app_reading", "app_confirmation"
# Bookkeeping.
APP, ROUND, JOB, ORDER = "app_site", "app_round", "app_job", "app_order"
WRITE, CAPABILITY = "app_write", "app_capability"
# Derived, through the gate.
CONCEPT, CITATION, GUIDE = "app_concept", "app_citation", "app_guide"

_ORIGINS = dict.fromkeys((MENU, PAGE, CONTROL, VALUES, SAMPLE, OBSTACLE, REQUEST, CHANGE, VERIFICATION), "tool")
_ORIGINS |= {DOCUMENT: "person", DEMONSTRATION: "person", CONFIRMATION: "person", READING: "teacher"}
# These belong to the application, whichever role made them.
_SHARED = (DOCUMENT, DEMONSTRATION, READING, CONFIRMATION, CAPABILITY, WRITE, ORDER)


@dataclass(frozen=True, slots=True)
class Scope:
    app: str
    site: str
    role: str
    company: str | None = None


def ref_of(item: Item) -> str:
    return AppRecord.of(item).ref


def latest(snapshot: Snapshot, kind: str, app: str) -> list[Item]:
    """The newest version of each record, for every role."""
    newest = {}
    for item in snapshot.of_kind(kind, key=app, any_time=True):
        record = AppRecord.of(item)
        owner = () if kind in _SHARED or item.derived else (record.role, record.company)
        newest[record.ref, owner] = item
    return list(newest.values())


def app_names(snapshot: Snapshot) -> list[str]:
    return sorted({item.key or "" for item in snapshot.of_kind(APP)})


def find_app(snapshot: Snapshot, app: str | None, role: str | None = None) -> Item:
    """How the application was last explored. The name may be left out when there is only one."""
    names = app_names(snapshot)
    if not names:
        raise NotFoundError("No application has been explored. Start with: slowwave explore URL --app NAME")
    if app is None and len(names) > 1:
        raise BadInputError(f"Name the application with --app: {', '.join(names)}.")
    if app is not None and app not in names:
        raise NotFoundError(f'"{app}" has not been explored. These have: {", ".join(names)}.')
    sites = latest(snapshot, APP, app or names[0])
    if not (chosen := [site for site in sites if role in (None, AppSite.of(site).role, AppSite.of(site).user)]):
        roles = ", ".join(sorted({AppSite.of(site).role for site in sites}))
        raise NotFoundError(f'"{sites[0].key}" has not been explored as "{role}", only as: {roles}.')
    return max(chosen, key=lambda site: site.seq)


def scope_of(item: Item) -> Scope:
    record = AppRecord.of(item)
    return Scope(record.app, record.site, record.role, record.company)


@contextmanager
def app_lock(session: Session, app: str) -> Iterator[None]:
    """One browser at a time in one application. The system frees the lock if its holder dies."""
    session.space.create()
    lock = FileLock(session.space.folder / f"explore-{fingerprint(app)[:12]}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise SlowwaveError(f'"{app}" is in use by another process. Wait for it, or: slowwave app cancel') from None
    try:
        yield
    finally:
        lock.release()


class Ledger:
    """One role's records. `put` stages a version, and `flush` stores all that are staged in one transaction."""

    def __init__(self, session: Session, scope: Scope, source: str = "browser", permission: str = "maintain"):
        self.session, self.scope, self.source, self.permission = session, scope, source, permission
        self.round: str | None = None
        self.secrets: set[str] = set()  # blanked wherever a page echoes them
        self._current: dict[str, dict[str, Item]] = {}
        self._staged: list[Item] = []

    def read(self) -> Snapshot:
        return self.session.read(permission=self.permission)

    def ref(self, prefix: str, *parts: object) -> str:
        """The same for every role, and wherever the application is served."""
        return make_id(prefix, self.scope.app, *parts)

    def items(self, kind: str) -> dict[str, Item]:
        if kind not in self._current:
            mine = (self.scope.role, self.scope.company)
            self._current[kind] = {
                ref_of(item): item
                for item in latest(self.read(), kind, self.scope.app)
                if kind in _SHARED or (AppRecord.of(item).role, AppRecord.of(item).company) == mine
            }
        return self._current[kind]

    def all(self, kind: str) -> list[Body]:
        return [item.body for item in self.items(kind).values()]

    def get(self, kind: str, ref: str) -> Body | None:
        return item.body if (item := self.items(kind).get(ref)) else None

    def put(self, kind: str, ref: str, /, *, text: str = "", needs: tuple[str, ...] = (), **fields: Any) -> Body:
        """Lays the fields over the record's last version. If that changes nothing, no version is added."""
        last, time = self.items(kind).get(ref), now()
        version = AppRecord.of(last).version + 1 if last else 1
        item = Item(
            id=make_id(kind, ref, self.scope.role, self.scope.company, version, time),
            kind=kind,
            occurred_at=time,
            origin=_ORIGINS.get(kind, SYSTEM),
            key=self.scope.app,
            text=text,
            replaces=last.id if last else None,
            needs_all=list(needs),
            body=self._blanked(fields),
            source=self.source,
        )
        scrub(item)
        if last and item.text == last.text and all(last.body.get(k) == v for k, v in item.body.items()):
            return last.body
        stamps = {**asdict(self.scope), "ref": ref, "version": version, "round": self.round}
        item.body = {**(last.body if last else {"first_round": self.round}), **stamps, **item.body}
        self._current[kind][ref] = item
        self._staged.append(item)
        return item.body

    def flush(self) -> None:
        if self._staged:
            self.session.record(self.permission, *self._staged)
            self._staged = []

    def _blanked(self, value: Any) -> Any:
        if isinstance(value, str):
            for secret in self.secrets:
                value = value.replace(secret, "[redacted]")
        elif isinstance(value, dict):
            return {self._blanked(name): self._blanked(inner) for name, inner in value.items()}
        elif isinstance(value, list | tuple):
            return [self._blanked(inner) for inner in value]
        return value
