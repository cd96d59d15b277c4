import hashlib
import hmac
from dataclasses import replace

import pytest
from support import column, event, noon, run_steps
from upkeep_support import CrashError, receiver, watch

from slowwave.promises.steps import deliver, refresh_working_state, settle_watches

QUEUE = (settle_watches, refresh_working_state)


def overdue(id):
    return event("commitment", id, "01-05", text="Send the quote", due_at=noon("01-08"))


def test_a_notice_outlasts_an_outage_and_a_crash_under_one_key(memory, home):
    def crashing(snapshot, cycle):
        deliver(snapshot, cycle)
        raise CrashError

    memory.ingest(watch("w", "silence", "01-08", actor="bo"))
    with receiver(home, [503]) as received:
        run_steps(memory, "01-09", *QUEUE, deliver, deliver)
        assert memory.sql("SELECT status, error FROM outbox").rows == [{"status": "failed", "error": "HTTP 503"}]
        assert memory.status().health.failed_deliveries == 1
        with pytest.raises(CrashError):
            run_steps(memory, "01-10", crashing)
        run_steps(memory, "01-10", *QUEUE, deliver, deliver)
    assert [request["headers"]["Idempotency-Key"] for request in received] == column(memory, "FROM outbox") * 3
    assert received[-1]["json"]["watch"] == {"id": "w", "kind": "silence", "generation": 1, "event": None}
    assert column(memory, "SELECT status FROM outbox") == ["delivered"]


@pytest.mark.parametrize("include_text", [False, True])
def test_overdue_promises_are_posted_once_signed_and_with_words_only_if_asked(memory, home, monkeypatch, include_text):
    monkeypatch.setenv("HOOK_KEY", "sesame")
    memory.ingest(overdue("a"), overdue("b"))
    with receiver(home, settings=f'secret_env = "HOOK_KEY"\ninclude_text = {str(include_text).lower()}') as received:
        for date in ("01-09", "01-10"):
            run_steps(memory, date, *QUEUE, deliver)
    [request] = received
    assert [each["id"] for each in request["json"]["commitments"]] == ["a", "b"]
    assert (b"Send the quote" in request["body"]) == include_text
    signature = hmac.new(b"sesame", request["body"], hashlib.sha256).hexdigest()
    assert request["headers"]["X-Slowwave-Signature"] == f"sha256={signature}"


def test_nothing_is_posted_in_a_backfill_a_dry_run_when_switched_off_or_once_resolved(memory, home):
    def under(step, **flags):
        return lambda snapshot, cycle: step(snapshot, replace(cycle, **flags))

    memory.ingest(watch("w", "silence", "01-08", actor="bo"), overdue("p"))
    with receiver(home) as received:
        run_steps(memory, "01-09", *(under(step, backfill=True) for step in (*QUEUE, deliver)))
        assert column(memory, "FROM outbox") == []
        run_steps(memory, "01-10", *QUEUE, under(deliver, allowed=frozenset()))
        memory.policy({"enabled.webhooks": False})
        run_steps(memory, "01-10", deliver)
        memory.policy({"enabled.webhooks": True})
        memory.ingest(event("resolve", "r", "01-10", target="p", status="fulfilled"))
        run_steps(memory, "01-11", deliver)
    assert (received, column(memory, "SELECT status FROM outbox")) == ([], ["dropped"])
