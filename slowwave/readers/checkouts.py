"""Files what was read under the right project, and records what it shows of its repository. Standard library only."""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from datetime import datetime
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from slowwave.knowledge.projects import RECORDS, Checkout, Projects
from slowwave.model.access import Caller
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import Placed, ToolCall
from slowwave.model.kinds.projects import CheckoutSeen
from slowwave.model.times import now
from slowwave.readers.lines import json_lines
from slowwave.readers.project import checkout_of, identified, remote_name
from slowwave.readers.reading import Reading, as_dict, as_text
from slowwave.warehouse import inbox
from slowwave.warehouse.peek import find_events
from slowwave.warehouse.space import Space

# Commands that talk to the folder's own repository, and where their output names it.
_SHOWS_REMOTE = {
    "git push": re.compile(r"^To (\S+)\n [ *+!=-]", re.MULTILINE),
    "git fetch": re.compile(r"^From (\S+)\n(?:.*\n)?.*-> origin/", re.MULTILINE),
    "git pull": re.compile(r"^From (\S+)\n(?:.*\n)?.*-> origin/", re.MULTILINE),
    "git remote": re.compile(r"^origin\s+(\S+) \(push\)", re.MULTILINE),
    "gh pr create": re.compile(r"^(https://\S+)/pull/\d+$", re.MULTILINE),
}
_ELSEWHERE = re.compile(r"(?:^|[;&|(\n]\s*)(?:cd|pushd) |--repo\b| -R ")


def file_under_projects(space: Space, items: Sequence[Item]) -> list[Item]:
    """Sets the context of the items that took it from their folder. Returns records of what is new about folders."""
    checkouts: dict[str, Checkout] = {}
    work: defaultdict[str, list[Item]] = defaultdict(list)
    look = cache(checkout_of)
    for item in items:
        if item.context and (checkout := look(_folder(item))) and item.context == [checkout.name]:
            _learn(checkouts.setdefault(checkout.folder, checkout), item)
            work[checkout.folder].append(item)
    if not work:
        return []
    projects, records = Projects(find_events(space, kind=RECORDS)), []
    for folder in sorted(work):  # a folder before those inside it
        checkout = identified(_outermost(checkouts[folder], projects), projects)
        checkout.name = projects.name_for(checkout)
        before = deepcopy(projects.known_as(checkout))
        projects.add(checkout)
        if projects.known_as(checkout) != before:
            records.append(record_of(checkout, work[folder][0].occurred_at))
        for item in work[folder]:
            item.context = [checkout.name]
    return records


def context_for_writing(space: Space, caller: Caller, folder: Path) -> list[str]:
    """The context of the repository that holds the folder, recorded so that no namesake can take it."""
    checkout = checkout_of(folder)
    if checkout is None or not Path(checkout.folder, ".git").exists():
        return []
    projects = Projects(find_events(space, kind=RECORDS))
    checkout.name = projects.name_for(identified(checkout, projects))
    inbox.append(space, [record_of(checkout, now())], caller)
    return [checkout.name]


@lru_cache(maxsize=64)
def described_folder(notes: Path) -> str:
    """The folder that the notes in this one are about: itself, unless Claude Code keeps them for a project."""
    if notes.name == "memory" and notes.parent.parent.name == "projects":
        # That folder's name loses the path's slashes, but the transcripts in it have them.
        for transcript in sorted(notes.parent.glob("*.jsonl"))[:3]:
            with transcript.open("rb") as stream:
                for row in islice(json_lines(stream, Reading.aside(transcript)), 20):
                    if cwd := as_text(as_dict(row.value).get("cwd")):
                        return cwd
    return str(notes)


def record_of(checkout: Checkout, time: datetime) -> Item:
    seen = CheckoutSeen(
        folder=checkout.folder,
        on_disk=checkout.on_disk,
        remotes=sorted(checkout.remotes),
        first_commit=checkout.first_commit,
        branches=sorted(checkout.branches),
    ).as_dict()
    id = make_id("checkout", checkout.name, seen)
    return Item(id=id, kind="checkout", occurred_at=time, time_exact=False, key=checkout.name, body=seen)


def _folder(item: Item) -> str | None:
    if folder := Placed.of(item).folder:
        return folder
    return described_folder(Path(item.source).parent) if item.kind == "note" and item.source else None


def _learn(checkout: Checkout, item: Item) -> None:
    if branch := Placed.of(item).branch:
        checkout.branches.add(branch)
    if (remote := Placed.of(item).remote) and not checkout.on_disk:
        checkout.remotes.add(remote)
    if item.kind != "tool_call" or checkout.on_disk:
        return
    arguments = ToolCall.of(item).arguments
    command = str(arguments.get("command") or arguments.get("cmd") or "")
    for words, naming in _SHOWS_REMOTE.items():
        if words in command and "workdir" not in arguments and not _ELSEWHERE.search(command):
            checkout.remotes.update(filter(None, map(remote_name, naming.findall(item.text))))


def _outermost(checkout: Checkout, projects: Projects) -> Checkout:
    """A folder that is gone belongs to one above it that was on the same branch."""
    if not checkout.on_disk:
        for known in projects.checkouts:
            if checkout.folder.startswith(f"{known.folder}/") and known.branches & checkout.branches:
                return deepcopy(known)
    return checkout
