"""Where the exploration of one application by one role stands."""

from slowwave.explorer.ledger import VERIFICATION, Scope, latest
from slowwave.explorer.reports import Coverage, Exploration
from slowwave.model.kinds.explorer import AppVerification
from slowwave.warehouse.snapshot import Snapshot


def exploration(snapshot: Snapshot, scope: Scope, round: str | None = None) -> Exploration:
    """Of that round, with the cases that it ran; or of the last one, with all cases."""
    app, both = scope.app, (scope.app, scope.role)
    rounds = snapshot.sql("FROM app_rounds WHERE app = ? AND role = ? ORDER BY started_at", *both)
    state = next((each for each in rounds if each["id"] == round), rounds[-1])
    counts = next(iter(snapshot.sql("FROM app_coverage WHERE app = ? AND role = ?", *both)), {})
    ran = {item.id for item in latest(snapshot, VERIFICATION, app) if round in (None, AppVerification.of(item).round)}
    cases = snapshot.sql(
        "FROM app_verifications WHERE app = ? AND role = ? AND capability IS NULL ORDER BY checked_at", *both
    )
    changes = "SELECT detail FROM app_changes WHERE app = ? AND role = ? AND noticed_at >= ? ORDER BY noticed_at"
    requests = "FROM app_blocked_requests WHERE round = ? ORDER BY judged <> 'unknown', name"
    domains = "SELECT name FROM app_concepts WHERE app = ? AND type = 'domain' AND status <> 'rejected' ORDER BY name"
    return Exploration.model_validate(
        {
            **state,
            "round": state["id"],
            "coverage": dict.fromkeys(Coverage.model_fields, counts),
            "domains": [row["name"] for row in snapshot.sql(domains, app)],
            "obstacles": snapshot.sql("FROM menu_nodes WHERE app = ? AND role = ? AND blocked ORDER BY path", *both),
            "blocked_requests": [f"{row['name']} ({row['judged']})" for row in snapshot.sql(requests, state["id"])],
            "changes": [row["detail"] for row in snapshot.sql(changes, *both, state["started_at"])],
            "cases": [case for case in cases if case["item"] in ran],
            "writes": snapshot.sql("FROM app_writes WHERE app = ? AND status IN ('requested', 'sent', 'unknown')", app),
            "checking": round is not None,
        }
    )
