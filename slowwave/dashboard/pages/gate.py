"""What the gate checked, and what it refused."""

from slowwave.dashboard.visit import Context, Visit

_CHECKS = """
    SELECT check_name, table_name, arg_max(severity, commit_no) AS severity, count(*) AS runs,
        sum(checked)::BIGINT AS checked, sum(failed)::BIGINT AS failed, count(*) FILTER (status = 'error') AS errors,
        arg_max(status, commit_no) AS latest, arg_max(coalesce(cycle, stage), commit_no) AS latest_in
    FROM gate_results GROUP BY ALL ORDER BY errors DESC, failed DESC, checked DESC, check_name, table_name"""
# The refused row's text alone: the rest may be sampled business data.
_REFUSED = """
    SELECT id, item, stage, table_name, check_name, reason, refused_at, content->>'kind' AS kind,
        content->>'text' AS text
    FROM quarantine ORDER BY commit_no DESC, id LIMIT ?"""


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    checks = snapshot.sql(_CHECKS)
    return {
        "every_check": checks,
        "checks": visit.listed("checks", 25, checks),
        "quarantined": snapshot.value("SELECT count(*) FROM quarantine"),
        "refusals": visit.paged("refusals", 15, lambda count: snapshot.sql(_REFUSED, count)),
    }
