"""How a later fact bears on an earlier one. Sharing a topic is never enough."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Literal

from slowwave.knowledge.claims import Order, said_order
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.prose import fold
from slowwave.knowledge.statements.topics import listed, topic, topic_words
from slowwave.model.item import Item
from slowwave.model.kinds.facts import Fact
from slowwave.text import stems
from slowwave.text.dates import Mention, mentions

Bearing = Literal["outdated", "contested", "unsure"]
_NEAR = 60  # characters on each side of a figure that say what it measures


def _cue(name: str) -> re.Pattern[str]:
    return pattern("changes", name)


@dataclass
class Telling:
    """A fact, read for comparison. Each reading is made only when it is needed."""

    item: Item

    @cached_property
    def body(self) -> Fact:
        return Fact.of(self.item)

    @cached_property
    def order(self) -> Order:
        return said_order(self.item)

    @cached_property
    def topic(self) -> set[str]:
        return set(self.body.words.split())

    @cached_property
    def predicates(self) -> set[str]:
        return {predicate for predicate, _, _ in self.body.claims}

    @cached_property
    def plain(self) -> str:
        return fold(self.body.quote or self.item.text)

    @cached_property
    def cues(self) -> set[str]:
        names = ("change", "switch", "besides", "ended", "never", "denied", "event", "wish", "pondering")
        return {name for name in names if _cue(name).search(self.plain)}

    @cached_property
    def negates(self) -> bool:
        return "denied" in self.cues or "never" in self.cues

    @cached_property
    def scopes(self) -> dict[str, set[str]]:
        """What it says has ended, has never been, or is not so."""
        found = {}
        for name in self.cues & {"ended", "never", "denied"}:
            if (cue := _cue(name).search(self.plain)) and (end := _cue("clause_end").search(self.plain, cue.end())):
                found[name] = topic(self.plain[cue.end() : end.start()])
        return found

    @cached_property
    def deed(self) -> str:
        """The verb and the object after "never", without the circumstances."""
        found = _cue("deed").search(self.plain)
        return found["deed"] if found else ""

    @cached_property
    def phrases(self) -> set[tuple[str, str]]:
        return set(pairwise(topic_words(self.plain)))

    @cached_property
    def parts(self) -> list[set[str]]:
        """What each of its sentences is about, so that words from two of them are not taken for one deed."""
        return [topic(part) for part in re.split(r"[;!?。；]|\. ", self.item.text)]

    @cached_property
    def affirmed(self) -> set[str]:
        return self.topic.difference(*self.scopes.values())

    @cached_property
    def choice(self) -> set[str]:
        """Its topic, less the words that tell of a switch or an attitude."""
        return self.topic - topic(" ".join(_cue("switch").findall(self.plain))) - listed("attitudes")

    @cached_property
    def figures(self) -> dict[str, dict[str, set[str]]]:
        """For each unit, its values, each with the words around it. A date is a figure too."""
        found: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)
        plain, today, dates = self.plain, self.item.occurred_at.date(), []
        for mention in mentions(plain, today):
            if mention.spans and mention.parts.keys() & {"day", "weekday"} and not _is_over(mention, today):
                dates.append(
                    (
                        mention.start,
                        mention.end,
                        mention.parts.get("weekday") or str(date.fromordinal(mention.spans[0][0])),
                    )
                )
        for start, end, _ in dates:
            plain = plain[:start] + " " * (end - start) + plain[end:]
        places = [("date", *each) for each in dates]
        for figure in _cue("figure").finditer(plain):
            unit = figure["sign"] or stems.stem(figure["unit"] or "") or ("%" if figure["unit"] == "%" else "")
            if figure["number"].count(".") < 2:  # a version is part of a name
                places.append((unit, *figure.span(), figure["number"].replace(",", "")))
        for unit, start, end, value in places:
            found[unit][value] = topic(plain[max(start - 2 * _NEAR, 0) : end + _NEAR]) & self.topic
        return dict(found)

    @cached_property
    def setting(self) -> tuple[str, str] | None:
        """The name and the value in "My dentist is Dr Osei" and "My favourite colour is teal"."""
        if not (found := _cue("setting").match(self.plain)):
            return None
        named = (self.body.quote or "")[found.start("value") :][:1].isupper()
        return (found["name"], self.plain[found.start("value") :]) if named or "favo" in found["name"] else None


def _is_over(mention: Mention, today: date) -> bool:
    """What happened "last Friday" cannot be moved to another day."""
    return bool(mention.parts.keys() & {"side", "week"}) and mention.spans[0][1] < today.toordinal()


def bearing(earlier: Telling, later: Telling, one_value: list[str]) -> Bearing | None:
    if earlier.item.key != later.item.key:
        impersonal = not (earlier.body.personal or later.body.personal)
        return "contested" if impersonal and (_opposed(earlier, later) or _restated(earlier, later)) else None
    if earlier.predicates and _claim_ended(earlier.body, later.body, one_value):
        return "outdated"
    if (ended := later.scopes.get("ended")) and ended - listed("attitudes") and ended <= earlier.affirmed:
        return None if "event" in earlier.cues else "outdated"
    if _belies(later, earlier):
        return "contested"
    if _belies(earlier, later):
        return "outdated" if later.cues & {"event", "switch"} else "contested"  # there is a first time for everything
    if _opposed(earlier, later):
        return "outdated" if "switch" in later.cues else "contested"
    # A job or a home replaces only another, which the claims have already settled.
    if "besides" in later.cues or not (earlier.predicates | later.predicates).isdisjoint(one_value):
        return None
    if _restated(earlier, later):
        return "outdated"
    return _new_figure(earlier, later) or _new_choice(earlier, later)


def _claim_ended(earlier: Fact, later: Fact, one_value: list[str]) -> bool:
    for predicate, value, stance in earlier.claims:
        told = [(other, its_stance) for name, other, its_stance in later.claims if name == predicate]
        if stance == "reject" or any(other == value and its_stance != "reject" for other, its_stance in told):
            continue
        for other, its_stance in told:
            if other == value if its_stance == "reject" else its_stance == "sole" or predicate in one_value:
                return True
    return False


def _belies(denial: Telling, other: Telling) -> bool:
    """Whether one says that the speaker has never done what the other tells of."""
    if "never" not in denial.cues or other.cues & {"never", "wish"} or not other.body.personal:
        return False
    if "pondering" in other.cues and not any(other.figures):  # "...my score of 80%" does tell of a deed
        return False
    scope = denial.scopes.get("never", set())
    if len(scope) == 1:
        return scope <= other.affirmed and "event" in other.cues
    deed = topic(denial.deed)
    return any(
        len(shared) >= 2 and (len(shared) >= 0.6 * len(scope) or len(shared & deed) >= max(2, 0.6 * len(deed)))
        for shared in (scope & other.affirmed & part for part in other.parts)
    )


def _opposed(one: Telling, other: Telling) -> bool:
    """The same words, with and without a "not"."""
    return (
        one.negates != other.negates
        and _alike(one.topic, other.topic)
        and not {"event", "wish"} & (one.cues | other.cues)
    )


def _alike(one: set[str], other: set[str]) -> bool:
    return bool((one & other) - listed("attitudes")) and len(one & other) >= 0.75 * len(one | other)


def _restated(earlier: Telling, later: Telling) -> bool:
    """The same words about a lasting state, with another figure, date or name."""
    if "event" in earlier.cues or "event" in later.cues:
        return False
    if earlier.setting and later.setting and earlier.setting[0] == later.setting[0]:
        return not topic(earlier.setting[1]) & topic(later.setting[1])
    for unit in earlier.figures.keys() & later.figures.keys():
        old, new = earlier.figures[unit], later.figures[unit]
        if not old.keys() & new.keys() and _alike(set().union(*old.values()), set().union(*new.values())):
            return all(len(each.topic) > 1 for each in (earlier, later))
    return False


def _new_figure(earlier: Telling, later: Telling) -> Bearing | None:
    """Another figure in the same unit, among the same words, and a word that tells of a change."""
    if "change" not in later.cues:
        return None
    found: Bearing | None = None
    for unit, old in earlier.figures.items():
        # In "the commits have reached 165", the unit stands apart from its figure.
        new = later.figures.get(unit) or (later.figures.get("") if unit in later.topic else None)
        if not new or list(new)[-1] in old:
            continue
        if len(old) > 1 and len(new) > 1 and old.keys().isdisjoint(new):
            continue  # two changes, "from 9 to 7" and "from 40 to 12", of which one does not continue the other
        around_old, around_new = set().union(*old.values()), set().union(*new.values())
        shared, fewest = len(around_old & around_new), min(len(around_old), len(around_new))
        counts_things = unit.isalpha() and unit not in listed("measures")
        if counts_things and "switch" in later.cues and "event" not in earlier.cues:
            return "outdated"
        if shared >= min(2, fewest) > 0 and shared >= (0.4 if unit else 0.6) * fewest:
            return "outdated"
        if unit and earlier.phrases & later.phrases and shared >= 2:
            found = "outdated" if shared >= 3 and shared >= 0.25 * fewest else found or "unsure"
    return found


def _new_choice(earlier: Telling, later: Telling) -> Bearing | None:
    """ "I use dark mode", then "I use light mode now": the same words but for one."""
    if "switch" not in later.cues or earlier.cues & {"event", "denied"} or "denied" in later.cues:
        return None
    old, new = earlier.topic - listed("attitudes"), later.choice
    shared, dropped, added = old & new, old - new, new - old
    if not (shared and dropped and added) or max(len(dropped), len(added)) > len(shared) + 1:
        return None
    return "outdated" if len(dropped) == len(added) == 1 else "unsure"
