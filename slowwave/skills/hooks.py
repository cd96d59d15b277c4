"""What an agent's hooks do for a family that has a verifier: assign an arm at the prompt, and grade at the stop."""

import os
from pathlib import Path

from slowwave.model.errors import SlowwaveError, StaleError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.skills import Attempt, NamedVerifier, Revision
from slowwave.session import Session
from slowwave.skills import records
from slowwave.skills.assignment import draw, instructions, new_attempt
from slowwave.skills.open_attempts import open_attempts
from slowwave.skills.procedures.words import shared_words, words
from slowwave.skills.verifiers import run_verifier, workplace
from slowwave.warehouse.locks import held
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

Folder = str | os.PathLike[str] | None


def on_prompt(session: Session, conversation: str, prompt: str, folder: Folder) -> str | None:
    """Registers an attempt if the prompt starts a task of such a family. Returns the skill's text, unless a control.

    A conversation makes one attempt for each family, because a skill once shown cannot be taken back.
    """
    with session.read(permission="observe") as snapshot:
        for family, verifier in records.verifiers(snapshot).items():
            id = make_id("attempt", conversation, family)
            where = workplace(verifier, Path(folder)) if folder else None
            if where is None or snapshot.fetch([id], any_time=True) or not _is_about(snapshot, verifier, prompt):
                continue
            session.require("read")
            revision = draw(snapshot, family)
            attempt = new_attempt(id, family, revision, conversation, assigned="hook", folder=str(where))
            try:
                session.record("observe", attempt)
            except StaleError:
                return None  # a hook that ran at the same moment drew first
            return instructions(snapshot, revision) if revision else None
    return None


def on_stop(space: Space, conversation: str, folder: Folder) -> None:
    """Runs the verifier for each of the conversation's open attempts. It may take minutes: call it detached."""
    if not open_attempts(space, conversation):
        return
    errors = []
    # One at a time: two runs for one attempt could disagree, and two in one folder could disturb each other.
    with held(space.folder / "verifier.lock"), Snapshot(space) as snapshot:
        named = records.verifiers(snapshot)
        for attempt in open_attempts(space, conversation):
            if verifier := named.get(attempt.key or ""):
                try:
                    run_verifier(space, verifier, attempt, Path(Attempt.of(attempt).folder or folder or ""), quiet=True)
                except SlowwaveError as error:
                    errors.append(error)
    if errors:
        raise errors[0]


def _is_about(snapshot: Snapshot, verifier: Item, prompt: str) -> bool:
    """Decided before the arm is drawn, so that both arms get the same kind of task."""
    if NamedVerifier.of(verifier).always:
        return True
    said = set(words(prompt))
    if cues := NamedVerifier.of(verifier).when:
        return any(shared_words(cue, said) == len(set(words(cue))) > 0 for cue in cues)
    if shared_words(verifier.key or "", said):
        return True
    for skill in map(Revision.of, records.revisions(snapshot)):
        keywords = skill.mined.keywords if skill.mined else []
        if skill.family == verifier.key and shared_words(" ".join([skill.name, *keywords]), said) >= 2:
            return True
    return False
