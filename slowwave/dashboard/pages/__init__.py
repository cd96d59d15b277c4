"""One module a page. Each reads what its template, which has the same name, shows."""

from collections.abc import Callable
from dataclasses import dataclass

from slowwave.dashboard.pages import (
    applications,
    awareness,
    beliefs,
    conflicts,
    conversation,
    facts,
    gate,
    item,
    learned,
    lessons,
    overview,
    project,
    projects,
    promises,
    review,
    rules,
    search,
    skills,
    spaces,
    summaries,
    work,
)
from slowwave.dashboard.visit import Context, Visit


@dataclass(frozen=True)
class Page:
    title: str
    read: Callable[[Visit], Context]


# Those in the menu, which a report holds too.
SECTIONS = {
    "overview": Page("Overview", overview.read),
    "review": Page("Review", review.read),
    "projects": Page("Projects", projects.read),
    "rules": Page("Rules", rules.read),
    "facts": Page("Facts", facts.read),
    "beliefs": Page("Beliefs", beliefs.read),
    "conflicts": Page("Conflicts", conflicts.read),
    "summaries": Page("Summaries", summaries.read),
    "lessons": Page("Lessons", lessons.read),
    "skills": Page("Skills", skills.read),
    "promises": Page("Promises and watches", promises.read),
    "gate": Page("Gate and quarantine", gate.read),
    "awareness": Page("Teachers and self", awareness.read),
    "applications": Page("Applications", applications.read),
}
PAGES = SECTIONS | {
    "search": Page("Search", search.read),
    "item": Page("Item", item.read),
    "project": Page("Project", project.read),
    "conversation": Page("Conversation", conversation.read),
    "learned": Page("Learned", learned.read),
    "work": Page("Unfinished work", work.read),
    "spaces": Page("Spaces", spaces.read),
}
