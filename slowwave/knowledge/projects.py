"""Which context names are one project. Standard library only: hooks use it.

Work is stored under its folder's name, lengthened if another repository has that name. Names are pooled on reading, so
a pooling that proves wrong can be undone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

from slowwave.model.item import Item
from slowwave.model.kinds.projects import CheckoutSeen, ProjectChoice
from slowwave.warehouse.snapshot import Snapshot

RECORDS = ("checkout", "project_choice")
NO_PROJECT = "(no project)"  # a context that nothing is stored under, so that only global memory applies
HOME = re.compile(r"(?:[A-Za-z]:)?(?:/(?:home|Users)/[^/]+|/root\b)?")
_TELLING_BRANCH = re.compile(r"(?=.{20})(?:[^-_/]+[-_/]){3}")  # unlike "main" or "fix/tests", which any repository has


@dataclass
class Checkout:
    folder: str
    name: str
    on_disk: bool = False
    remotes: set[str] = field(default_factory=set)
    first_commit: str | None = None
    branches: set[str] = field(default_factory=set)

    def absorb(self, other: "Checkout") -> None:
        self.on_disk |= other.on_disk
        self.remotes |= other.remotes
        self.first_commit = self.first_commit or other.first_commit
        self.branches |= other.branches

    def differs_from(self, other: "Checkout") -> bool:
        """Whether two checkouts of one name are different repositories."""
        if self.remotes & other.remotes:
            return False
        if self.folder == other.folder:
            if self.first_commit and other.first_commit:
                return self.first_commit != other.first_commit
            return self.on_disk and other.on_disk and bool(self.remotes and other.remotes)
        if self.remotes and other.remotes:
            return True  # even with one first commit, which all that began from a template share
        if self.first_commit and other.first_commit:
            return self.first_commit != other.first_commit
        if self.on_disk and other.on_disk:
            return True
        # With nothing else to go by, one person's two folders are two projects, and two machines' are one.
        home = _home(self.folder)
        return home == _home(other.folder) and (bool(home) or self.on_disk == other.on_disk)


class Projects:
    def __init__(self, records: Iterable[Item]):
        self._checkouts: dict[tuple[str, str], Checkout] = {}
        self._choices: dict[str, str | None] = {}
        for record in records:
            name = record.key or ""
            if record.kind == "checkout":
                seen = CheckoutSeen.of(record)
                self.add(
                    Checkout(seen.folder, name, seen.on_disk, set(seen.remotes), seen.first_commit, set(seen.branches))
                )
            elif record.trusted:
                into = ProjectChoice.of(record).into
                if into is None:
                    self._choices = {each: target for each, target in self._choices.items() if target != name}
                self._choices[name] = into

    @property
    def checkouts(self) -> list[Checkout]:
        return list(self._checkouts.values())

    def add(self, checkout: Checkout) -> None:
        self._checkouts.setdefault((checkout.name, checkout.folder), checkout).absorb(checkout)
        self.__dict__.pop("_pools", None)

    def known_as(self, checkout: Checkout) -> Checkout | None:
        same = (known for known in reversed(self.checkouts) if known.folder == checkout.folder)
        return next((known for known in same if not known.differs_from(checkout)), None)

    def name_for(self, checkout: Checkout) -> str:
        """The context under which work in the checkout is stored."""
        if known := self.known_as(checkout):
            return known.name
        taken = {known.name for known in self.checkouts if known.differs_from(checkout)}
        taken -= {known.name for known in self.checkouts if known.remotes & checkout.remotes}
        return next(name for name in longer_names(checkout) if name not in taken)

    def names_of(self, name: str) -> set[str]:
        """A project also answers to its repository's name, unless that names another."""
        if name not in self._pools:
            called = [each.name for each in self.checkouts if name in _repository_names(each)]
            if len({self.canonical(each) for each in called}) == 1:
                return {name, *self._pools[called[0]]}
        return set(self._pools.get(name, [name]))

    def canonical(self, name: str) -> str:
        """The name that the owner merged the others into, else the repository's own, else the first one seen."""
        pool = self._pools.get(name, [name])
        if len(pool) == 1:
            return name
        chosen = [into for into in self._choices.values() if into in pool and not self._choices.get(into or "")]
        called = Counter(
            name for each in self.checkouts if each.name in pool for name in sorted(_repository_names(each))
        )
        own = [name for name, _ in called.most_common() if name in pool]
        return next(filter(None, [*reversed(chosen), *own, *pool]))

    @cached_property
    def _pools(self) -> dict[str, list[str]]:
        pools = {each.name: [each.name] for each in self.checkouts}
        remote = {each.name for each in self.checkouts if each.remotes}

        def join(first: str, second: str, sure: bool) -> None:
            one, other = pools.setdefault(first, [first]), pools.setdefault(second, [second])
            if one is not other and (sure or remote.isdisjoint(one) or remote.isdisjoint(other)):
                one.extend(other)
                pools.update(dict.fromkeys(other, one))

        undecided = [each for each in self.checkouts if each.name not in self._choices]
        for pair in _sharing_a_remote(undecided):
            join(*pair, sure=True)
        for pair in _likely_one(undecided):
            join(*pair, sure=False)
        for name, into in self._choices.items():
            join(into or name, name, sure=True)
        return pools


def longer_names(checkout: Checkout) -> Iterator[str]:
    """api, then client-b/api, and so on up the path."""
    name = checkout.name
    yield name
    for parent in reversed(PurePosixPath(checkout.folder).parent.parts[1:]):
        yield (name := f"{parent}/{name}")
    yield from (f"{checkout.name}-{number}" for number in count(2))


def _home(folder: str) -> str:
    return found[0] if (found := HOME.match(folder)) else ""


def _repository_names(checkout: Checkout) -> set[str]:
    return {remote.rpartition("/")[2] for remote in checkout.remotes}


def _sharing_a_remote(checkouts: list[Checkout]) -> Iterator[tuple[str, str]]:
    first: dict[str, str] = {}
    for checkout in checkouts:
        for remote in sorted(checkout.remotes):
            yield first.setdefault(remote, checkout.name), checkout.name


def _likely_one(checkouts: list[Checkout]) -> Iterator[tuple[str, str]]:
    """Pairs that are one repository unless their remotes say otherwise, the surest first."""
    signs: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for each in checkouts:
        if each.first_commit:
            signs["commit", each.first_commit].append(each.name)
            yield signs["commit", each.first_commit][0], each.name
        if each.branches:
            signs["holds", each.folder].append(each.name)
        for branch in filter(_TELLING_BRANCH.match, each.branches):
            signs["branch", branch].append(each.name)
        # Tools that make worktrees keep them side by side, in a folder that is named for the repository.
        if (parent := PurePosixPath(each.folder).parent).name in _repository_names(each) - {each.name}:
            signs["beside", str(parent)].append(each.name)
    for each in checkouts:
        if each.branches and not each.on_disk:
            path = PurePosixPath(each.folder)
            shown = [("holds", str(parent)) for parent in path.parents] + [("beside", str(path.parent))]
            for sign in (*shown, *(("branch", branch) for branch in sorted(each.branches))):
                yield from ((name, each.name) for name in signs.get(sign, ()))


_read: WeakKeyDictionary[Snapshot, Projects] = WeakKeyDictionary()


def projects_in(snapshot: Snapshot) -> Projects:
    if snapshot not in _read:
        _read[snapshot] = Projects(snapshot.find(kind=RECORDS, derived=False, any_time=True))
    return _read[snapshot]


def canonical(snapshot: Snapshot, name: str) -> str:
    return projects_in(snapshot).canonical(name)


def names_of(snapshot: Snapshot, name: str) -> set[str]:
    """Every stored context name of the project, this one included."""
    return projects_in(snapshot).names_of(name)
