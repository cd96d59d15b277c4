"""An explored application: its menu beside its domains, with coverage."""

from dataclasses import dataclass, field

from slowwave.dashboard.visit import Context, Paged, Visit
from slowwave.explorer.atlas import Row, in_menu_order
from slowwave.explorer.ledger import app_names
from slowwave.warehouse.filters import Prefix
from slowwave.warehouse.listings import narrowed
from slowwave.warehouse.snapshot import Snapshot

_DOMAINS_OF_PAGES = """
    SELECT subject, list(DISTINCT concept_name ORDER BY concept_name) AS names FROM app_links
    WHERE app = ? AND concept_type = 'domain' AND status <> 'rejected' GROUP BY subject"""


@dataclass
class Branch:
    node: Row | None = None  # None for an entry that is listed on an earlier page
    domains: list[str] = field(default_factory=list)
    under: dict[str, "Branch"] = field(default_factory=dict)


@dataclass(frozen=True)
class Explored:
    coverage: Row
    last_round: Row | None
    entries: Paged[Row]
    menu: Branch
    domains: Paged[Row]
    reached: dict[str, list[list[str]]]  # the menu paths that lead to each domain


def read(visit: Visit) -> Context:
    if not app_names(visit.snapshot):
        return {"scopes": [], "shown": None, "explored": []}
    with narrowed(visit.snapshot, kind=Prefix("app_")) as views:
        scopes = views.sql("FROM app_coverage ORDER BY app, role")
        shown = visit.listed("applications", 1, scopes)
        return {"scopes": scopes, "shown": shown, "explored": [_explored(visit, views, scope) for scope in shown]}


def _explored(visit: Visit, views: Snapshot, coverage: Row) -> Explored:
    app, role = coverage["app"], coverage["role"]
    nodes = in_menu_order(views, app, views.sql("FROM menu_nodes WHERE app = ? AND role = ?", app, role))
    domains_of = {row["subject"]: row["names"] for row in views.sql(_DOMAINS_OF_PAGES, app)}
    entries, menu = visit.listed("menu entries", 400, nodes), Branch()
    for node in entries:
        branch = menu
        for label in node["path"]:
            branch = branch.under.setdefault(label, Branch())
        branch.node, branch.domains = node, domains_of.get(node["page"], [])
    reached: dict[str, list[list[str]]] = {}
    for node in nodes:
        for name in domains_of.get(node["page"], []):
            reached.setdefault(name, []).append(node["path"])
    domains = views.sql("FROM app_domains WHERE app = ? ORDER BY pages DESC, name", app)
    rounds = views.sql("FROM app_rounds WHERE app = ? AND role = ? ORDER BY changed_at DESC LIMIT 1", app, role)
    return Explored(coverage, next(iter(rounds), None), entries, menu, visit.listed("domains", 30, domains), reached)
