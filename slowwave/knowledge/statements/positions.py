"""What a rule is about. Two rules that choose differently on one topic cannot both be followed."""

import re
from functools import cache

from slowwave.knowledge.statements.cues import any_of, pattern
from slowwave.knowledge.statements.prose import fold
from slowwave.knowledge.statements.tools import family_members
from slowwave.knowledge.supersession import LOOSELY
from slowwave.text.cues import cues
from slowwave.text.key_stems import rule_stem


def _cue(name: str) -> re.Pattern[str]:
    return pattern("positions", name)


@cache
def _token() -> re.Pattern[str]:
    """Chinese has no spaces, so its known words are picked out and the rest goes by character."""
    about = (word for family in cues("tools")["families"].values() for word in family["about"].split())
    known = [word for word in (*family_members(), *about, *cues("positions")["synonyms"]) if not word.isascii()]
    return re.compile(rf"{any_of(known)}|[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:[./+-][a-z0-9]+)*|#")


def positions(rule: str, changed: bool = False) -> dict[str, str]:
    """ "Use pnpm, not npm" says yes to pnpm and no to npm, and chooses pnpm among the package managers.

    `changed` says that the rule was given as a correction.
    """
    folded = fold(rule)
    plain = _cue("aside").sub("", folded)
    conditions = [word for condition in _cue("condition").findall(plain) for word in _words(condition)]
    plain = _cue("condition").sub(",", pattern("instructions", "lasting").sub(_unless_condition, plain))
    found: dict[str, str] = {}
    negative = False
    for part in _cue("part").split(plain):
        # In "never use npm, yarn or bun", the later items are still forbidden.
        negative = bool(_cue("negative").search(part)) or (negative and not _commands(part))
        found |= _bound(part, conditions) or _stance(part, conditions, negative)
        if not negative and (slot := _open_choice(part, conditions)):
            topic, choice = slot
            # After "from now on", another address or path takes the old one's place.
            moved = pattern("instructions", "onward").search(folded) and re.search(r"[@/#\d]", choice)
            found.setdefault(topic, choice if changed or moved or _cue("change").search(folded) else LOOSELY + choice)
    return found


def _unless_condition(marker: re.Match[str]) -> str:
    return marker[0] if _cue("condition").match(marker[0]) else " "


def _commands(part: str) -> bool:
    return bool(pattern("instructions", "command").match(part.strip()) or _cue("affirming").search(part))


def _words(text: str) -> list[str]:
    text = pattern("instructions", "chinese_lasting").sub(" ", pattern("instructions", "lasting").sub(" ", text))
    words = _token().findall(_cue("empty").sub(" ", _cue("negative").sub(" ", text)))
    return [_known().get(word) or rule_stem(word) for word in words]


@cache
def _known() -> dict[str, str]:
    """Words that are not stemmed, each as it is compared."""
    same: dict[str, str] = cues("positions")["synonyms"]
    return {word: word for word in family_members()} | {
        word: name if name in family_members() else rule_stem(name) for word, name in same.items()
    }


def _bound(part: str, conditions: list[str]) -> dict[str, str]:
    """ "Keep lines under 80" and "the maximum line length is 120" choose two figures for one thing."""
    if not (found := _cue("figure").search(part)) or not (name := found.lastgroup):
        return {}
    figure, rest = found[name], _cue("bound").sub(" ", f"{part[: found.start(name)]} {part[found.end(name) :]}")
    chosen = _stance(rest, conditions, negative=False)
    if not chosen:
        return {}
    return {f"# {next(iter(chosen))}": _known().get(figure, figure)} | (chosen if len(chosen) > 1 else {})


def _stance(part: str, conditions: list[str], negative: bool) -> dict[str, str]:
    """Yes or no to the words as a whole, and the choice of one member of a family."""
    if not (words := _words(part)):
        return {}
    members = list(dict.fromkeys(word for word in words if word in family_members()))
    family = family_members()[members[0]] if len(members) == 1 else None
    purpose = set(_words(cues("tools")["families"][family]["about"])) if family else set()
    words = [word for word in (*words, *conditions) if word not in purpose]
    found = {_topic(words): "no" if negative else "yes"}
    if family and not negative:
        found[_topic([f"<{family}>", *(word for word in words if word != members[0])])] = members[0]
    return found


def _open_choice(part: str, conditions: list[str]) -> tuple[str, str] | None:
    """ "Put scripts in tools/" chooses "tools" for "scripts in ?", from alternatives that no family lists."""
    if not (slot := _cue("slot").search(part)) or not (name := slot.lastgroup):
        return None
    frame, choice = _words(f"{part[: slot.start(name)]} {part[slot.end(name) :]}"), slot[name].strip("`'\".")
    return (_topic(["?", *frame, *conditions]), choice) if frame and _words(choice) else None


def _topic(words: list[str]) -> str:
    """The order of words is no guide: Chinese puts the object first as readily as last."""
    return " ".join(sorted(set(words)))
