"""Posts the outbox's notices: at least once each, always under the same idempotency key."""

import hashlib
import hmac
import os
from typing import Any

import httpx

from slowwave.model.item import Item, to_json
from slowwave.model.kinds.promises import Notice
from slowwave.model.kinds.promises import Watch as WatchBody
from slowwave.model.settings.webhook import Webhook
from slowwave.promises import commitments, outbox
from slowwave.promises.watches import states
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

_BATCH = 50  # notices between commits


def post_due(snapshot: Snapshot, settings: Webhook) -> Changes:
    due = [waiting for waiting in outbox.undelivered(snapshot) if outbox.is_due(waiting[1], snapshot.clock)]
    if not due:
        return Changes()
    secret = os.environ.get(settings.secret_env or "")
    if settings.secret_env and not secret:
        return Changes(warnings=[f"The webhook was not called, because {settings.secret_env} is not set."])
    changes = Changes(more=len(due) > _BATCH)
    with httpx.Client(timeout=settings.timeout_seconds) as client:
        for notice, failures in due[:_BATCH]:
            payload = _payload(snapshot, notice, settings.include_text)
            error = payload and _post(client, settings.url or "", payload, secret)
            status = "dropped" if payload is None else "failed" if error else "delivered"
            changes.derive([outbox.delivery(notice, len(failures), status, snapshot.clock, error or None)])
            changes.count(**{f"notices_{status}": 1})
            if error:
                changes.warnings.append(f"The webhook failed ({error}). Its notices wait in the outbox.")
            if error and not error.startswith("HTTP 4"):
                # The receiver is down. One that only refuses a notice does not hold up the others.
                changes.more = False
                break
    return changes


def _post(client: httpx.Client, url: str, payload: dict[str, Any], secret: str | None) -> str | None:
    """What went wrong, if anything. It quotes neither the address nor the answer, as either may hold a secret."""
    body = to_json(payload).encode()
    headers = {"Content-Type": "application/json", "Idempotency-Key": payload["id"]}
    if secret:
        headers["X-Slowwave-Signature"] = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    try:
        with client.stream("POST", url, content=body, headers=headers) as response:
            return None if response.is_success else f"HTTP {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return type(error).__name__


def _payload(snapshot: Snapshot, notice: Item, include_text: bool) -> dict[str, Any] | None:
    """None when what it was about has since been resolved or forgotten."""
    head = {"id": notice.id, "type": notice.key, "space": snapshot.space.name, "at": notice.occurred_at}
    if notice.key == "watch.fired":
        watches = [state.arming.watch for state in states(snapshot, [notice.target or ""])]
        if not watches:
            return None
        watch = WatchBody.of(watches[0])
        words = {"match": watch.match} if include_text else {}
        return {**head, "watch": {"id": notice.target, "kind": watch.kind, **notice.body, **words}}
    made = [item for item in snapshot.fetch(Notice.of(notice).commitments).values() if item.kind == "commitment"]
    fields = {"id", "due_at", "text", "actor"} if include_text else {"id", "due_at"}
    overdue = [
        promise.model_dump(include=fields) for promise in commitments.described(snapshot, made) if promise.overdue
    ]
    return {**head, "commitments": overdue} if overdue else None
