"""Finds what the memory lacks. Every question comes from one of these."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from slowwave.awareness.gap import CITED, Gap, stake_of
from slowwave.awareness.hurts import broken_rules, unmended_failures
from slowwave.awareness.replay import current_model, recent_runs
from slowwave.knowledge.beliefs import conflicts
from slowwave.knowledge.validity import item_states, validities
from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.awareness import Surprise
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.facts import Fact, FactLink
from slowwave.model.kinds.knowledge import Claim
from slowwave.model.report import one_line
from slowwave.teachers import questions
from slowwave.text.names import name_key
from slowwave.text.shell import is_a_hosts, script_in
from slowwave.warehouse.snapshot import Snapshot

_LATEST = 200


def contested_beliefs(snapshot: Snapshot) -> Iterator[Gap]:
    for conflict in conflicts(snapshot):
        claims = snapshot.fetch(conflict.claims).values()
        sides = dict.fromkeys(map(_side, claims))
        text = f"Which is right for {conflict.subject} {conflict.predicate}? {'; '.join(list(sides)[:8])}."
        key = fingerprint(
            "contested", name_key(conflict.subject), conflict.predicate, sorted(map(name_key, conflict.values))
        )
        yield Gap("contested", key, text, 0.9, tuple(conflict.claims), private=True)


def contested_facts(snapshot: Snapshot) -> Iterator[Gap]:
    """A typed claim's dispute is among the contested beliefs already."""
    links = [link for link in snapshot.of_kind("fact_link") if FactLink.of(link).status == "contested"]
    pairs = {tuple(sorted([link.target or "", FactLink.of(link).by])) for link in links}
    facts = snapshot.fetch(id for pair in pairs for id in pair)
    validity = validities(snapshot, list(facts.values()))
    for pair in sorted(pairs):
        if all(validity.get(id) == "current" and not Fact.of(facts[id]).claims for id in pair):
            one, other = (one_line(facts[id].text, 160) for id in pair)
            text = f'Which is right: "{one}" or "{other}"'
            yield Gap("contested_fact", fingerprint("contested", pair), text, 0.7, pair, private=True)


def _side(item: Item) -> str:
    claim = Claim.of(item)
    says = "says not" if claim.stance == "reject" else "says"
    return f'{item.actor} {says} "{one_line(claim.value, 80)}"'


def failed_recall(query: str, private: bool) -> Gap:
    return Gap(
        "failed_recall", questions.question_key(query), query, 0.6, topic=questions.topic_of(query), private=private
    )


def stale_summaries(snapshot: Snapshot) -> Iterator[Gap]:
    digests = snapshot.find(kind="digest", derived=True, order="-seq", limit=_LATEST)
    states = item_states(snapshot, digests)
    current = [digest for digest in digests if states[digest.id] == "active"]
    validity = validities(snapshot, current)
    for digest in (digest for digest in current if validity[digest.id] != "current"):
        text = f"Evidence for {digest.key} changed after it was summarised. Does the summary still hold?"
        yield Gap("stale_summary", fingerprint("stale", digest.id), text, 0.3, (digest.id,), private=True)


def recurring_errors(snapshot: Snapshot) -> Iterator[Gap]:
    met: defaultdict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
    for experience, calls in recent_runs(snapshot).items():
        for call in (call for call in calls if ToolCall.of(call).failed and is_a_service(call)):
            met[ToolCall.of(call).tool, _pattern(call)][experience] = call
    for (tool, pattern), by_experience in met.items():
        if (count := len(by_experience)) >= snapshot.policy.awareness.recurring_after:
            cited = list(by_experience.values())[-CITED:]
            error = one_line(cited[-1].text, 300)
            text = f'The tool {tool} keeps failing with "{error}". What causes this, and what avoids it?'
            ids, stake = tuple(call.id for call in cited), stake_of(count)
            yield Gap("recurring_error", fingerprint("error", tool, pattern), text, stake, ids, "error", tool=tool)


def prediction_errors(snapshot: Snapshot) -> Iterator[Gap]:
    surprises = snapshot.find(kind="surprise", derived=True, order="-seq", limit=_LATEST)
    calls = snapshot.fetch(surprise.target or "" for surprise in surprises)
    found: defaultdict[str, dict[str | None, Gap]] = defaultdict(dict)
    for surprise in surprises:
        if (call := calls.get(surprise.target or "")) and call.kind == "tool_call" and is_a_service(call):
            gap = surprised_by(call, Surprise.of(surprise).error)
            found[gap.key].setdefault(call.conversation, gap)
    model = current_model(snapshot)
    for gap, *again in (by_session.values() for by_session in found.values()):
        # A mishap in one past session has cost too little to ask about.
        if again or model.record(gap.tool or "")[0] >= snapshot.policy.awareness.recurring_after:
            yield gap


def surprised_by(call: Item, error: float) -> Gap:
    """One question a tool and direction, however often it surprises."""
    tool, failed = ToolCall.of(call).tool, ToolCall.of(call).failed
    what = f'failed with "{one_line(call.text, 300)}"' if failed else "worked"
    text = f"The tool {tool} {what} when it was expected to {'work' if failed else 'fail'}. Why?"
    return Gap("surprise", fingerprint("surprise", tool, failed), text, 0.4 * error, (call.id,), "error", tool=tool)


def unexplained_pages(snapshot: Snapshot) -> Iterator[Gap]:
    if not snapshot.exists(kind="app_page"):  # spares most spaces a costly query
        return
    for page in snapshot.sql("SELECT id, app, path FROM unexplained_pages ORDER BY app, path"):
        path = " > ".join(page["path"])
        text = f'What is the page "{one_line(path, 200)}" of the application {page["app"]} for?'
        yield Gap("unexplained_page", fingerprint("page", page["app"], path), text, 0.25, (page["id"],), "page")


def is_a_service(call: Item) -> bool:
    """Neither a shell nor a host's own tool. Those do all sorts of things, so their names explain no failure."""
    body = ToolCall.of(call)
    return not is_a_hosts(body.tool) and script_in(body.tool, body.arguments) is None


def _pattern(call: Item) -> str:
    """An error without what differs between its occurrences: numbers, ids and paths."""
    return re.sub(r"\S*[\d/\\]\S*", "#", one_line(call.text, 300).casefold(), flags=re.ASCII)[:120]


Finder = Callable[[Snapshot], Iterator[Gap]]
# These list every gap of their kind, so a question whose gap is not among them is moot.
CLOSING: dict[str, Finder] = {
    "contested": contested_beliefs,
    "contested_fact": contested_facts,
    "unmended_failure": unmended_failures,
    "stale_summary": stale_summaries,
    "unexplained_page": unexplained_pages,
}
FINDERS: dict[str, Finder] = {
    **CLOSING,
    "broken_rule": broken_rules,
    "recurring_error": recurring_errors,
    "surprise": prediction_errors,
}
