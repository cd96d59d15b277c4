"""`recall` and `wake`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from slowwave.knowledge.projects import names_of
from slowwave.model.errors import BadInputError
from slowwave.model.settings import Settings
from slowwave.model.times import When
from slowwave.readers.project import branch_of, context_at
from slowwave.recall.reports import Briefing, Recall
from slowwave.session import Session
from slowwave.warehouse.clock import clock_fault
from slowwave.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from slowwave.recall.semantic.similarity import Meaning


def recall(
    session: Session,
    query: str,
    *,
    limit: int = 10,
    budget: int | None = None,
    kinds: Sequence[str] = (),
    since: When = None,
    until: When = None,
    actor: str | None = None,
    context: Sequence[str] = (),
    all_contexts: bool = False,
    archived: bool = False,
    strict: bool = False,
    conversation: str | None = None,
    at: When = None,
) -> Recall:
    """Searches the memory, the inbox included. Standing rules, overdue promises and warnings come first.

    `limit` bounds the matches, and `budget` the characters of the items' texts. `since` is included and `until` is not.
    `context` defaults to the current repository; global memory is always searched. `strict` returns close matches only,
    for text that is added to a prompt unasked. `conversation` names the caller's, so that a control is not shown the
    skill on trial.
    """
    from slowwave.recall.answer import choose
    from slowwave.recall.attention import urgent
    from slowwave.recall.marks import marked
    from slowwave.recall.search import absent_kinds, find
    from slowwave.skills.status import withheld_skills

    _check_positive(limit=limit, budget=budget)
    if not query.strip():
        raise BadInputError("The query is empty. For what is due, run: slowwave wake")
    kinds = _listed(kinds)
    start, end = (None if time is None else session.time(time) for time in (since, until))
    if start and end and end <= start:
        raise BadInputError('"until" must come after "since".')
    with session.read(at) as snapshot:
        contexts = contexts_for(snapshot, context, all_contexts)
        meaning = _meaning(snapshot, session.settings)
        hits = find(
            snapshot,
            query,
            limit=limit + 1,
            kinds=kinds,
            context=contexts,
            since=start,
            until=end,
            actor=actor,
            archived=archived,
            strict=strict,
            without=withheld_skills(snapshot, conversation),
            meaning=meaning,
        )
        first = urgent(snapshot, contexts, kinds)
        if strict:
            matched = {hit.item.id for hit in hits}
            first = [[c for c in group if c.hit.item.id in matched or c.sayings & matched] for group in first]
        answer = choose(first, hits, limit, budget)
        warnings = [*(meaning.warnings if meaning else ()), *absent_kinds(snapshot, kinds)]
        warnings += filter(None, [clock_fault(snapshot)])
        return Recall(
            items=marked(snapshot, answer.chosen),
            complete=answer.complete,
            omitted=answer.omitted,
            warnings=list(dict.fromkeys(warnings)),
            basis=snapshot.basis(contexts or ()),
        )


def wake(
    session: Session,
    *,
    budget: int | None = None,
    context: Sequence[str] = (),
    all_contexts: bool = False,
    conversation: str | None = None,
    at: When = None,
) -> Briefing:
    """What the agent should know before it starts, in at most `budget` characters. Other options are as in `recall`."""
    from slowwave.operations.alarms import stalled
    from slowwave.recall.briefing import brief
    from slowwave.recall.opening import owners_rules
    from slowwave.skills.status import withheld_skills

    _check_positive(budget=budget)
    with session.read(at) as snapshot:
        budget = budget or snapshot.policy.recall.briefing_characters
        contexts = contexts_for(snapshot, context, all_contexts)
        branch = None if context or all_contexts else branch_of(".")
        withheld = withheld_skills(snapshot, conversation)
        rules = owners_rules(snapshot, contexts)
        return brief(snapshot, budget, contexts, rules, withheld, stalled(snapshot), branch=branch)


def _meaning(snapshot: Snapshot, settings: Settings) -> "Meaning | None":
    if not settings.semantic.enabled:
        return None
    from slowwave.recall.semantic.similarity import Meaning

    return Meaning(snapshot, settings)


def _check_positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise BadInputError(f"The {name} must be 1 or more, not {number}.")


def _listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def contexts_for(snapshot: Snapshot, given: Sequence[str], everywhere: bool) -> list[str] | None:
    """None stands for every context."""
    if given and everywhere:
        raise BadInputError("Name a context or ask for all contexts, not both.")
    if everywhere:
        return None
    here = _repository(snapshot)
    # Inside one of two namesakes, the folder's plain name means this one.
    named = [here[0] if here and here[0].endswith(f"/{name}") else name for name in _listed(given)]
    names = named or here
    return names and list(dict.fromkeys([*names, *sorted(each for name in names for each in names_of(snapshot, name))]))


def _repository(snapshot: Snapshot) -> list[str] | None:
    try:
        here = Path.cwd()
    except OSError:  # it was deleted
        return None
    outside = (Path.home(), *Path.home().parents)
    inside = any((folder / ".git").exists() for folder in (here, *here.parents) if folder not in outside)
    return [name] if inside and (name := context_at(snapshot, here)) else None
