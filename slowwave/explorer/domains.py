"""Groups objects into domains by what ties them together, and names each group from its own pages. Pure."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from slowwave.explorer.findings import Evidence, Findings, words
from slowwave.explorer.routes import ANY_RECORD, stem_of
from slowwave.explorer.words import cue, stem

# An object that more groups than this refer to, as most refer to a company or a user, ties none of them together.
_MOST_REFERRERS = 2


@dataclass(eq=False)
class _Object:
    name: str
    module: str | None
    roots: list[str] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    reason: str = ""


def group_domains(evidence: Evidence, findings: Findings, common: set[str]) -> None:
    """The menu plays no part. A page that is tied to no other is left unexplained."""
    objects = _objects(evidence, findings, common)
    groups: defaultdict[object, list[_Object]] = defaultdict(list)
    for thing in objects:
        groups[thing.module or thing].append(thing)
        thing.reason = f'its route and others lie under "{thing.module}"' if thing.module else "other pages show it too"
    refers = {thing: _referred(thing, objects) for thing in objects}
    _join_lone_objects(list(groups.values()), refers)
    for members in groups.values():
        roots = [(thing, root) for thing in members for root in thing.roots]
        if len(roots) > 1:
            name = _name(members, refers)
            domain = findings.concept("domain", name, name)
            for thing, root in roots:
                reason = thing.reason if len(members) > 1 else "other pages show the same object"
                findings.cite(
                    evidence.pages[root], "page belongs to domain", domain, reason, *evidence.families[root][1:]
                )


def _objects(evidence: Evidence, findings: Findings, common: set[str]) -> list[_Object]:
    found: dict[str, _Object] = {}
    vague = common | set(map(stem, words("generic")))
    modules, folders = _modules({root: evidence.page(root).route for root in evidence.families}, vague)
    vague |= set(cue("labels.new"))
    for root in evidence.families:
        page, concept = evidence.page(root), findings.objects.get(root)
        module = None if page.dialog else modules.get(root)
        # A page with neither columns nor fields, such as a list with no rows, is known by its route alone.
        if not concept and page.type != "list" and module not in folders:
            continue
        key, name = (concept.ref, concept.name.partition(" (")[0]) if concept else (root, page.title)
        thing = found.setdefault(key, _Object(stem(name), module))
        thing.module = thing.module or module
        thing.roots.append(root)
        thing.labels |= set(map(stem, evidence.labels_in(root))) - vague
    return list(found.values())


def _modules(routes: dict[str, str], vague: set[str]) -> tuple[dict[str, str], set[str]]:
    """The module of each route, and the folders that hold several subjects.

    A module is the whole name of such a folder, or else the first word of the route that tells something.
    """
    paths: dict[str, list[str]] = {}
    for root, route in routes.items():
        # Within a project, the issues are about issues.
        segments = stem_of(route).rpartition(f"{ANY_RECORD}/")[2].split("/")
        telling = (
            [word for word in stem(part).split() if word not in vague and not word.isdigit()] for part in segments
        )
        if path := [" ".join(part) for part in telling if part]:
            paths[root] = path
    subjects = Counter(folder for folder, _ in {tuple(path[:2]) for path in paths.values() if len(path) > 1})
    folders = {folder for folder, count in subjects.items() if count > 1}
    return {root: path[0] if path[0] in folders else path[0].split()[0] for root, path in paths.items()}, folders


def _referred(thing: _Object, objects: list[_Object]) -> list[_Object]:
    """The objects that its columns and fields name. "Purchase" names a purchase order if nothing else starts so."""
    found = []
    for label in sorted(thing.labels):
        named = [other for other in objects if other.name == label]
        named = named or [other for other in objects if other.name.startswith(f"{label} ")]
        if len(named) == 1 and named[0] is not thing:
            found += named
    return found


def _join_lone_objects(groups: list[list[_Object]], refers: dict[_Object, list[_Object]]) -> None:
    """One that stands alone joins a group if that is the only one that it refers to."""
    home = {thing: group for group in groups for thing in group}
    referrers = Counter(
        other for group in groups for other in {o for thing in group for o in refers[thing] if o not in group}
    )
    for group in groups:
        if len(group) != 1 or len(group[0].roots) > 1:
            continue
        [thing] = group
        ties = [other for other in refers[thing] if referrers[other] <= _MOST_REFERRERS]
        if len({id(home[other]) for other in ties}) == 1:
            if len(home[ties[0]]) == 1:
                ties[0].reason = f'"{thing.name}" refers to it'
            thing.reason = f'it refers to "{ties[0].name}"'
            home[thing] = home[ties[0]]
            home[thing].append(group.pop())


def _name(members: list[_Object], refers: dict[_Object, list[_Object]]) -> str:
    """The word that their routes share, unless it is a mere abbreviation; else the object that most refer to."""
    module = members[0].module
    shared = module and sum(thing.module == module for thing in members) > 1
    if module and shared and (len(module) > 3 or any(module in thing.name.split() for thing in members)):
        return module
    referred = Counter(other for thing in members for other in refers[thing])
    central = max(members, key=lambda thing: (referred[thing], len(thing.roots), -len(thing.name)))
    # In a large group with no centre, any one object's name would mislead.
    return module if module and shared and referred[central] < len(members) // 4 else central.name
