"""A family's named verifier: the owner's command, run as a principal of its own that has no token."""

from pathlib import Path
from typing import Any

from slowwave.model.errors import NotAllowedError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.skills import NamedVerifier, Outcome
from slowwave.model.times import now
from slowwave.skills.verification import verify
from slowwave.warehouse import inbox
from slowwave.warehouse.principals import caller_named
from slowwave.warehouse.space import Space


def principal_of(family: str) -> str:
    """`grant` refuses names with a colon, so no token is ever issued for this one."""
    return f"verifier:{family}"


def outcome_of(attempt: Item, fields: dict[str, Any]) -> Item:
    time = now()
    return Item(
        id=make_id("outcome", attempt.id, time, fields),
        kind="outcome",
        occurred_at=time,
        origin="tool",
        key=attempt.key,
        target=attempt.id,
        body=Outcome(family=attempt.key or "", attempt=attempt.id, terminal=True, **fields).as_dict(),
    )


def run_verifier(space: Space, verifier: Item, attempt: Item, folder: Path, quiet: bool = False) -> Item:
    """Runs it, in the worktree that holds `folder` or else in its own folder, and records the outcome."""
    caller, named = caller_named(space, principal_of(attempt.key or "")), NamedVerifier.of(verifier)
    if not caller.can("record_outcome"):
        raise NotAllowedError(f'The verifier of "{attempt.key}" was revoked. Name it again with: slowwave verifier')
    where = workplace(verifier, folder) or Path(named.folder)
    outcome = outcome_of(attempt, verify(named.command, attempt.id, where, named.junit, named.timeout, quiet))
    inbox.append(space, [outcome], caller)
    return outcome


def workplace(verifier: Item, folder: Path) -> Path | None:
    """The verifier's folder, or its counterpart in a Git worktree, if `folder` is in either."""
    named, folder = Path(NamedVerifier.of(verifier).folder), folder.resolve()
    for root in (folder, *folder.parents):
        if (main := _main_checkout(root)) and named.is_relative_to(main):
            counterpart = root / named.relative_to(main)
            return counterpart if folder.is_relative_to(counterpart) else None
    return named if folder.is_relative_to(named) else None


def _main_checkout(root: Path) -> Path | None:
    """The repository of which `root` is a worktree. The repository must say so too: anyone can write a link."""
    try:
        private = (root / (root / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()).resolve()
        back = (private / (private / "gitdir").read_text(encoding="utf-8").strip()).resolve()
    except (OSError, ValueError):
        return None
    return private.parents[2] if back == root / ".git" and private.parts[-3:-1] == (".git", "worktrees") else None
