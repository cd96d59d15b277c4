"""`projects`: list, merge and split."""

import os
from collections import defaultdict
from pathlib import Path

from slowwave.knowledge.projects import Checkout, longer_names, projects_in
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.projects import ProjectChoice
from slowwave.model.report import Done, Record, Report, listed, table
from slowwave.model.times import now
from slowwave.readers.checkouts import record_of
from slowwave.readers.project import checkout_of, identified
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot


class Project(Record):
    name: str
    names: list[str]  # the contexts under which its memory is stored
    remotes: list[str]
    folders: list[str]
    events: int


class ProjectList(Report):
    projects: list[Project]

    def __str__(self) -> str:
        rows = [
            (p.name, f"{p.events:,}", listed(p.remotes or p.folders, 2), listed(sorted({*p.names} - {p.name}), 5))
            for p in self.projects
        ]
        return table(["project", "events", "repository", "also called"], rows) if rows else "No projects yet."


def projects(session: Session) -> ProjectList:
    """Each project, with the names, remotes and folders that it is known by."""
    with session.read() as snapshot:
        known, events = projects_in(snapshot), _events(snapshot)
    pools: defaultdict[str, set[str]] = defaultdict(set)
    for name in events:
        pools[known.canonical(name)] |= known.names_of(name)
    found = []
    for name, names in pools.items():
        checkouts = [each for each in known.checkouts if each.name in names]
        remotes = sorted({remote for each in checkouts for remote in each.remotes})
        folders = sorted({each.folder for each in checkouts})
        total = sum(events.get(each, 0) for each in names)
        found.append(Project(name=name, names=sorted(names), remotes=remotes, folders=folders, events=total))
    return ProjectList(projects=sorted(found, key=lambda project: (-project.events, project.name)))


def merge_projects(session: Session, source: str, target: str) -> Done:
    """Makes two projects one, under the target's name. Nothing is rewritten, so `split_project` undoes it."""
    with session.read(permission="maintain") as snapshot:
        _check_known(snapshot, source, target)
        known = projects_in(snapshot)
    if target in known.names_of(source):
        raise BadInputError(f'"{source}" and "{target}" are one project already.')
    choices = [_choice(name, target) for name in sorted(known.names_of(source))]
    session.record("maintain", *choices)
    return Done(id=choices[0].id, note=f'"{source}" is now part of "{target}".')


def split_project(session: Session, name: str | os.PathLike[str]) -> Done:
    """Makes one name a project of its own, with its memory. A folder gets a new name, from now on."""
    with session.read(permission="maintain") as snapshot:
        known, name, names = projects_in(snapshot), os.fspath(name), _names(snapshot)
        if name not in names and Path(name).is_dir() and (checkout := checkout_of(name)):
            return _split_folder(session, identified(checkout, known), names)
        _check_known(snapshot, name)
    if len(known.names_of(name)) == 1:
        raise BadInputError(f'"{name}" stands alone already. If two folders share this name, give one folder\'s path.')
    session.record("maintain", choice := _choice(name, None))
    return Done(id=choice.id, note=f'"{name}" is now a project of its own.')


def _split_folder(session: Session, checkout: Checkout, taken: set[str]) -> Done:
    checkout.name = next(name for name in longer_names(checkout) if name not in taken)
    session.record("maintain", record_of(checkout, now()), choice := _choice(checkout.name, None))
    note = f'{checkout.folder} is the project "{checkout.name}" from now on. What was stored keeps its old name.'
    return Done(id=choice.id, note=note)


def _choice(name: str, into: str | None) -> Item:
    time, body = now(), ProjectChoice(into=into).as_dict()
    return Item(id=make_id("project", name, into, time), kind="project_choice", occurred_at=time, key=name, body=body)


def _events(snapshot: Snapshot) -> dict[str, int]:
    query = "SELECT name, count(*) AS events FROM (SELECT unnest(context) AS name FROM evidence) GROUP BY name"
    return {row["name"]: row["events"] for row in snapshot.sql(query)}


def _names(snapshot: Snapshot) -> set[str]:
    return {*_events(snapshot), *(each.name for each in projects_in(snapshot).checkouts)}


def _check_known(snapshot: Snapshot, *names: str) -> None:
    if unknown := sorted({*names} - _names(snapshot)):
        raise NotFoundError(f'There is no project "{unknown[0]}". To list them: slowwave projects')
