"""Finds where a piece of business is done. An entry must fit both the action and the object, or it is no answer."""

import re
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from slowwave.explorer.atlas import Atlas, Row
from slowwave.explorer.findings import words
from slowwave.explorer.lookalikes import USER
from slowwave.explorer.reports import Place
from slowwave.explorer.routes import stem_of
from slowwave.explorer.words import cue, spaced, starts, stem
from slowwave.text.key_stems import singular
from slowwave.text.terms import terms

_NAME, _MENU, _FIELD, _BUTTON = 3.0, 1.5, 1.2, 1.0
_QUALIFIER = 0.4


def _terms(*texts: str | None) -> set[str]:
    return {singular(term) for text in texts if text for term in terms(text)}


@dataclass(frozen=True)
class _Question:
    action: str | None  # creating, entering or changing; any other verb is among the terms, and must be found
    verbs: set[str]
    head: set[str]
    rest: set[str]  # "a purchase for a supplier" is about a purchase
    plurals: set[str]
    personal: bool  # "my password" is not in the list of users


def _parsed(question: str) -> _Question:
    text = spaced(re.sub(r"['’]s\b", "", question))
    verbs = {verb: action for action in ("changing", "entering", "creating", "seeing") for verb in words(action)}
    for word in sorted((w for w in [*verbs, *words("asking")] if not w.isascii()), key=len, reverse=True):
        text = text.replace(word, f" {word} ")
    said = list(dropwhile(lambda word: word in words("asking"), text.split()))
    action, used = None, set()
    # Only the first words are verbs: a "record" or a "list" may also be what is asked for.
    while len(said) > 1 and (said[0] in verbs or said[0] in words("asking")):
        action = action or verbs.get(said[0])
        used |= _terms(said.pop(0))
    head = list(takewhile(lambda word: word not in words("qualifying"), said)) or said.copy()
    if len(head) > 1 and head[-1] in words("showing") and action != "creating":
        said.remove(head[-1])
        head = head[:-1]
    plain = [_terms(*(word for word in part if word not in words("asking"))) for part in (head, said)]
    plurals = {word for word in head if singular(word) != word}
    return _Question(action, used, plain[0], plain[1] - plain[0], plurals, "my" in text.split())


def where(atlas: Atlas, question: str) -> list[tuple[float, Place]]:
    asked = _parsed(question)
    # A heading that only opens one of its own entries is no place of its own.
    repeated = {(tuple(node["path"][:-1]), node["page"]) for node in atlas.nodes.values() if node["page"]}
    nodes = [n for n in atlas.nodes.values() if n["type"] != "group" and (tuple(n["path"]), n["page"]) not in repeated]
    return [answer for node in nodes if asked.head and (answer := _answer(atlas, node, asked))]


def _answer(atlas: Atlas, node: Row, asked: _Question) -> tuple[float, Place] | None:
    family = atlas.family(node["page"])
    controls = atlas.controls_of(family)
    names, label = _names(atlas, node), node["path"][-1]
    fields = [field for id in family for field in [*atlas.pages[id]["fields"], *atlas.pages[id]["columns"]]]
    buttons = [control["label"] for control in controls if control["control"] in ("button", "tab")]
    meanings = [each["meaning"] for each in [*atlas.linked(node["page"], "page shows object"), *controls]]
    context = _terms(*(part for path in [node["path"], *node["former_paths"]] for part in path if part != USER))
    weighted = [(_BUTTON, _terms(*buttons)), (_FIELD, _terms(*fields)), (_MENU, context), (_NAME, _terms(*names))]
    weights = {term: weight for weight, found in weighted for term in found}
    named = asked.head & _terms(*names)
    # What the name and the menu leave open must be one field, one button or one meaning, not words from several.
    left = asked.head - named - context
    field, button, meaning = (_holding(labels, left) for labels in (fields, buttons, meanings))
    # Chinese is matched by pairs of characters, of which some span two words.
    spanning = not any(term.isascii() for term in left) and len(left) < len(named)
    if field and not named and not asked.plurals <= set(spaced(field).split()):
        return None  # "currencies" are not kept in a field "Currency"
    if (left and not (field or button or meaning or spanning)) or not (named or field):
        return None

    then = f'the field "{field}"' if field else f'press "{button}"' if button else None
    score = sum(weights.get(term, _BUTTON) for term in asked.head) / len(asked.head)
    score += _QUALIFIER * sum(weights.get(term, 0) for term in asked.rest) / max(1, len(asked.rest))
    own = _terms(label)
    score *= (1 + len(own & (asked.head | asked.rest | asked.verbs)) / max(1, len(own))) * 0.95 ** len(node["path"])
    if asked.personal and (USER in node["path"] or any(starts(part, words("personal")) for part in node["path"])):
        score *= 2
    if asked.action in ("creating", "entering"):
        offered = atlas.pages[family[0]]["new_button"] if family else None
        maker = atlas.maker(node["page"]) or offered
        is_blank_form = starts(label, cue("labels.new"))
        # A page that was seen to offer no way to make one only shows them.
        possible = maker or is_blank_form or (offered is None and node["type"] in ("list", "form", "dialog"))
        if asked.action == "creating" and not (possible and not left and _is_about(names, asked.head)):
            return None
        score *= 1.2 if maker or is_blank_form else 1 if node["type"] in ("list", "form") else 0.5
        then = then or (f'press "{maker}"' if maker and not is_blank_form else None)
    elif starts(label, cue("labels.new")):
        score *= 0.5
    return score, _place(atlas, node, then)


def _names(atlas: Atlas, node: Row) -> list[str]:
    names = [path[-1] for path in [node["path"], *node["former_paths"]]]
    names += [atlas.pages[id]["title"] for id in atlas.family(node["page"])[:1]]
    names += [_folder(atlas.pages[id]["route"]) for id in atlas.family(node["page"])[:1]]
    names += [flow["name"] for flow in atlas.linked(node["id"], "menu starts flow")]
    return names + [thing["name"].partition(" (")[0] for thing in atlas.linked(node["page"], "page shows object")]


def _folder(route: str) -> str:
    """An address may keep the word that a translation or a theme replaced: "Coupons" at /vouchers/."""
    last = stem_of(route).rpartition("/")[2]
    named = re.fullmatch(r"[^\W\d_]+([_-][^\W\d_]+)?", last) and last not in words("generic")
    return spaced(last) if named and not starts(last, cue("labels.row_actions")) else ""


def _holding(labels: list[str], wanted: set[str]) -> str | None:
    return min((label for label in labels if wanted and wanted <= _terms(label)), key=len, default=None)


def _is_about(names: list[str], head: set[str]) -> bool:
    """ "Voucher sets" are sets, and "Units of measure" are units."""
    nouns = (re.split(r" (?:of|and|by|per) ", stem(name))[0].split()[-1:] for name in names)
    return any(_terms(*noun) & head for noun in nouns)


def _place(atlas: Atlas, node: Row, then: str | None) -> Place:
    links = [link for link in atlas.links_from([node["id"], node["page"]]) if link["concept_type"] == "object"]
    links = [link for link in links if link["status"] != "rejected"]
    confirmed = any(link["status"] == "confirmed" for link in links)
    return Place.model_validate(
        {
            **node,
            "object": links[0]["concept_name"] if links else None,
            "then": then,
            "status": "confirmed" if confirmed else "hypothesis" if links else node["progress"],
            "evidence": list(dict.fromkeys(id for link in links for id in link["supporting"][-2:])),
        }
    )
