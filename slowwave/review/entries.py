"""What awaits a person: conflicts, suggested merges, stale items, nominations, questions and recommendations."""

from collections import Counter
from dataclasses import dataclass

from slowwave.distill.lessons import current_lessons
from slowwave.knowledge.conflicts import conflict_task, conflicts
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.projects import canonical
from slowwave.knowledge.validity import item_states, validities
from slowwave.model.item import Item
from slowwave.model.kinds.awareness import FiledQuestion
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.queue.tasks import finished_tasks, needs_a_person, unfinished_items
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot

# In the order of their urgency: each group's title, and what accepting one of its entries does.
GROUPS = {
    "conflict": ("Conflicts", "accept --keep VALUE retracts the other side; reject leaves both standing"),
    "stale": ("Stale items", "accept keeps it on the inputs that still hold; reject retracts it"),
    "merge": ("Suggested merges", "accept merges them"),
    "unmerged": ("Written during a merge that was withdrawn", "accept keeps it; reject retracts it"),
    "rule": ("Nominated rules", "accept puts it in force"),
    "change": ("Facts that may have changed", "accept marks the earlier one outdated; reject keeps both"),
    "lesson": ("Nominated lessons", "accept makes it permanent"),
    "recommendation": ("Recommendations", "the next cycle acts on the decision"),
    "question": ("Open questions", "accept --note TEXT answers it; reject drops it"),
}
_GROUP_OF_ACTION = {
    "review_conflict": "conflict",
    "review_derived": "stale",
    "resolve_identity": "merge",
    "review_unmerged": "unmerged",
    "review_constraint": "rule",
    "review_change": "change",
}


@dataclass(frozen=True, slots=True)
class Waiting:
    item: Item
    group: str
    text: str
    weight: float


def awaiting_review(snapshot: Snapshot) -> list[Waiting]:
    """By group, then the weightiest and the newest first. What is decided, or has settled itself, is left out."""
    found = [*_tasks(snapshot), *_questions(snapshot), *_lessons(snapshot)]
    order = list(GROUPS)
    return sorted(found, key=lambda w: (order.index(w.group), -w.weight, -w.item.occurred_at.timestamp(), w.item.id))


def settled_tasks(snapshot: Snapshot) -> set[str]:
    """Conflicts that are gone, and nominations whose rule is in force. They stay open, since either can come back."""
    tasks = unfinished_items(snapshot, ["review_conflict", "review_constraint"])
    filed = {task.id for task in tasks if _group(task) == "conflict"}
    gone = filed - {conflict.id for conflict in conflicts(snapshot)} if filed else filed
    return gone | _already_rules(snapshot, tasks)


def _already_rules(snapshot: Snapshot, tasks: list[Item]) -> set[str]:
    """What was nominated when it was first said may have become a rule when it was said again."""
    if not (nominations := [task for task in tasks if _group(task) == "rule"]):
        return set()
    in_force = {(name_key(rule.text), frozenset(rule.context)) for rule in constraints_in_force(snapshot, None)}

    def is_in_force(task: Item) -> bool:
        words, projects = name_key(TaskBody.of(task).rule), frozenset(projects_of(snapshot, task))
        return (words, projects) in in_force or (words, frozenset()) in in_force

    return {task.id for task in nominations if is_in_force(task)}


def projects_of(snapshot: Snapshot, item: Item) -> list[str]:
    """By their main names, since a worktree's name would hide that the item holds in the whole project."""
    return sorted({canonical(snapshot, name) for name in item.context})


def _group(task: Item) -> str:
    """A task that an agent left has only a name and a target, so whatever it is called, it is a recommendation."""
    return (
        _GROUP_OF_ACTION.get(TaskBody.of(task).action, "recommendation")
        if task.origin == "system"
        else "recommendation"
    )


def _tasks(snapshot: Snapshot) -> list[Waiting]:
    # Conflicts are taken as they now stand, so they show before any cycle and vanish once settled.
    tasks = [task for task in unfinished_items(snapshot) if needs_a_person(TaskBody.of(task).action)]
    tasks = [task for task in tasks if _group(task) != "conflict"]
    tasks += [conflict_task(conflict, snapshot.clock) for conflict in conflicts(snapshot)]
    finished = {*finished_tasks(snapshot, [task.id for task in tasks]), *_already_rules(snapshot, tasks)}
    tasks = [task for task in tasks if task.id not in finished]
    targets = snapshot.fetch(task.target for task in tasks if task.target).values()
    liveness, validity = item_states(snapshot, [*tasks, *targets]), validities(snapshot, [*tasks, *targets])
    entities = Entities(snapshot)

    def still_matters(task: Item) -> bool:
        match _group(task):
            case "stale":
                return liveness.get(task.target or "") == "active" and validity[task.target or ""] != "current"
            case "unmerged":
                return liveness.get(task.target or "") == "active"
            case "merge":
                return validity[task.id] == "current" and entities(TaskBody.of(task).source) != entities(
                    TaskBody.of(task).into
                )
            case "rule" | "change":
                return validity[task.id] == "current"
        return True

    askings = {(each.target, each.sources[0]) for each in snapshot.targeting((t.id for t in tasks), "rule_request")}
    times = Counter(target for target, _ in askings)
    return [_waiting(task, times[task.id]) for task in tasks if liveness[task.id] == "active" and still_matters(task)]


def _waiting(task: Item, times_asked: int) -> Waiting:
    text, weight = task.text or _described(task), TaskBody.of(task).priority
    if times_asked > 1:
        text, weight = f"({times_asked} times) {text}", weight + times_asked
    return Waiting(task, _group(task), text, weight)


def _described(task: Item) -> str:
    return f"{TaskBody.of(task).action.replace('_', ' ')} {task.target or ''}".strip()


def _lessons(snapshot: Snapshot) -> list[Waiting]:
    lessons = current_lessons(snapshot, "nominated")
    items = snapshot.fetch(lesson.id for lesson in lessons)
    return [Waiting(items[lesson.id], "lesson", lesson.text, lesson.weight) for lesson in lessons]


def _questions(snapshot: Snapshot) -> list[Waiting]:
    # A question about a conflict would only repeat it.
    questions = [question for question in snapshot.of_kind("question") if FiledQuestion.of(question).gap != "contested"]
    decided = {decision.target for decision in snapshot.targeting((each.id for each in questions), "review")}
    liveness = item_states(snapshot, questions)
    return [
        Waiting(question, "question", question.text, FiledQuestion.of(question).stake)
        for question in questions
        if question.text and question.id not in decided and liveness[question.id] == "active"
    ]
