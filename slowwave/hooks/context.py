"""What the agent is told at the start of a session, and with each prompt."""

from pathlib import Path

from slowwave.api.retrieval import recall, wake
from slowwave.model.quotations import quoted
from slowwave.readers.project import project_of
from slowwave.session import Session
from slowwave.skills.hooks import on_prompt
from slowwave.warehouse.space import Space

# The host keeps only about 10,000 characters of a hook's text.
_BRIEFING_CHARACTERS = 6000
_PROMPT_ITEMS, _PROMPT_CHARACTERS = 3, 1500


def briefing(space: Space, token: str | None, conversation: str, folder: str) -> str | None:
    if not space.exists():
        return None
    session, context = Session(space, token), _context(folder)
    budget = min(session.policy.recall.briefing_characters, _BRIEFING_CHARACTERS)
    return quoted(
        wake(session, budget=budget, context=context, all_contexts=not context, conversation=conversation).text
    )


def for_prompt(space: Space, token: str | None, conversation: str, folder: str, prompt: str) -> str | None:
    if not space.exists() or not prompt.strip():
        return None
    session, context = Session(space, token), _context(folder)
    # First, so that a control's recall already leaves the skill out.
    skill = on_prompt(session, conversation, prompt, Path(folder))
    found = recall(
        session,
        prompt[:2000],
        limit=_PROMPT_ITEMS,
        budget=_PROMPT_CHARACTERS,
        context=context,
        all_contexts=not context,
        strict=True,
        conversation=conversation,
    )
    return "\n\n".join(filter(None, [quoted(str(found)) if found.items else None, skill])) or None


def _context(folder: str) -> list[str]:
    return [project] if (project := project_of(Path(folder))) else []
