"""Decisions and causes, in the words of whoever stated them. Only a sentence that can be understood alone is kept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, pairwise
from typing import Literal

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.playbook import Finding
from slowwave.model.report import one_line
from slowwave.playbook.entries import key_in
from slowwave.playbook.errors import cue
from slowwave.playbook.turns import Turn, typed
from slowwave.text.cues import cues
from slowwave.text.passages import passages, width
from slowwave.text.stems import listed, stem, words

Stated = tuple[Literal["decision", "cause"], str, str]  # its sort, its words, and what it is about

_HERE_DOCUMENT = re.compile(r"\$\(cat <<-?\W*\w+\W*\n|\n\s*\w+\s*\n\s*\)")
_TRUNKS = ("main", "master", "develop", "HEAD")
_NAMED = re.compile(r"`[^`]+`|\b[a-z]+[A-Z]\w+|\b\w+[_./-]\w+|(?<=[a-z,] )[A-Z]\w+|[a-z]+(?=[\u3400-\u9fff])")
_SHORTEST, _LONGEST = 50, 340
_LONGEST_TYPED = 1200  # a longer prompt is mostly pasted
_MOST_A_MESSAGE = 2
_SAME = 0.6  # the share of words that makes two findings one


def findings_in(turns: Sequence[Turn], project: str) -> Iterator[Item]:
    for turn, after in zip(turns, [*turns[1:], None], strict=True):
        item = turn.item
        if turn.tool:
            stated = _committed(turn)
        else:
            stated = _said(item, concludes=after is None or after.item.origin == "person")
        for sort, sentence, about in islice(stated, 1 if turn.tool else _MOST_A_MESSAGE):
            branch = ToolCall.of(item).branch
            about = about or (f"on `{branch}`" if branch and branch not in _TRUNKS else "")
            who = f"{item.actor}'s decision" if item.origin == "person" else sort.capitalize()
            yield Item(
                id=make_id("finding", item.id, sentence),
                kind="finding",
                occurred_at=item.occurred_at,
                text=f"{who[0].upper()}{who[1:]}{' ' if about else ''}{about}: {sentence}",
                actor=item.actor,
                origin="agent" if turn.tool else item.origin,
                context=[project],
                key=key_in(project, sort),
                needs_all=[item.id],
                body=Finding(sort=sort, words=sentence).as_dict(),
            )


def reconciled(new: Sequence[Item], stored: Sequence[Item]) -> list[Item]:
    """The new findings, less those that were already told. A decision that undoes an earlier one replaces it."""
    known = [(item, _meaning(Finding.of(item).words)) for item in stored]
    kept = []
    for item in sorted(new, key=lambda item: item.occurred_at):
        meaning = _meaning(Finding.of(item).words)
        if undone := next((old for old, _ in reversed(known) if _undoes(item, old)), None):
            item = replace(item, replaces=undone.id)
            known = [each for each in known if each[0] is not undone]
        elif any(len(meaning & theirs) >= _SAME * min(len(meaning), len(theirs)) for _, theirs in known):
            continue
        kept.append(item)
        known.append((item, meaning))
    return kept


def _said(message: Item, *, concludes: bool) -> Iterator[Stated]:
    """What an agent thinks in the middle of its work is often wrong, so there only a root cause counts."""
    text = typed(message.text) if message.origin == "person" else message.text
    if message.origin == "person" and len(text) > _LONGEST_TYPED:
        return
    if not _cause_or_decision().search(text.lower()):
        return
    found = [each for each in passages(text) if each.form == "prose"]
    for passage, after in zip(found, [*found[1:], None], strict=False):
        sentence = passage.text
        if cue("findings", "weighing").search(f"{passage.heading} {passage.lead}"):
            continue
        if cue("findings", "cause").search(sentence):
            sure = message.origin == "agent" and (concludes or cue("findings", "root").search(sentence))
            told = cue("findings", "root").sub("", sentence)  # "root cause" is no consequence
            whole = cue("findings", "consequence").search(told) and width(sentence) >= 2 * _SHORTEST
            if sure and whole and _stands_alone(sentence):
                yield "cause", sentence, ""
        elif cue("findings", "decision").search(sentence) and (concludes or message.origin == "person"):
            if after and not after.opens and cue("findings", "why").match(after.text):
                sentence = f"{sentence} {after.text}"
            reasoned = sentence != passage.text or cue("findings", "reason").search(sentence)
            if _stands_alone(sentence) and (reasoned or cue("findings", "settled").search(sentence)):
                yield "decision", sentence, ""


@cache
def _cause_or_decision() -> re.Pattern[str]:
    """For lower-case text. Every message is searched, and ignoring case would be several times as slow."""
    return re.compile("|".join(cues("playbook")["findings"][name] for name in ("cause", "decision")))


def _committed(turn: Turn) -> Iterator[Stated]:
    """A commit's message is written for someone who was not there, and says why."""
    for command in (command for command in turn.commands if command.name == "git commit" and turn.worked):
        given = [word for before, word in pairwise(command.words) if re.fullmatch(r"-\w*m|--message", before)]
        subject, _, body = _HERE_DOCUMENT.sub("", "\n\n".join(word[1:-1] for word in given)).strip().partition("\n")
        if sort_of_commit(subject) == "Chores":
            continue
        paragraphs = re.sub(r"(?<=\S)\n *(?=[^\s*-])", " ", body)
        for sentence in (each.text for each in passages(paragraphs) if each.form == "prose"):
            if cue("findings", "explained").search(sentence) and _stands_alone(sentence):
                chose = cue("findings", "decision").search(sentence) or cue("findings", "purposed").search(sentence)
                mends = sort_of_commit(subject) == "Fixed" or re.search(r"\bfix|\bcaus", f"{subject} {sentence}")
                sort: Literal["decision", "cause"] = "cause" if mends and not chose else "decision"
                yield sort, sentence, f'behind the commit "{one_line(subject, 90)}"'


def sort_of_commit(subject: str) -> str:
    """By the word with which its subject opens, after any ticket's number."""
    if cue("findings", "chore").search(subject):
        return "Chores"
    first = re.search(r"[a-z]+\b(?!-\d)|[\u3400-\u9fff]{2}", subject.lower())
    opens = {title: words.split() for title, words in cues("playbook")["commits"].items()}
    return next((title for title, words in opens.items() if first and first[0] in words), "Built")


def _stands_alone(text: str) -> bool:
    if not _SHORTEST <= width(text) <= _LONGEST or text.endswith((":", "：")) or not _NAMED.search(text):
        return False
    if re.search(r"\.\w+:\d|#\d", text):  # a line's number soon moves, and a bare "#172" says nothing
        return False
    plain = re.sub(r"`[^`]*`", "X", text)
    return not any(cue("findings", name).search(plain) for name in ("unsure", "leaning", "passing", "obvious"))


def _undoes(later: Item, earlier: Item) -> bool:
    """It turns away from what the earlier chose: "npm instead of bun" after "bun instead of npm", or "we chose bun"."""
    if {Finding.of(later).sort, Finding.of(earlier).sort} != {"decision"} or later.occurred_at <= earlier.occurred_at:
        return False
    (chosen, dropped), (was_chosen, was_dropped) = _sides(Finding.of(later).words), _sides(Finding.of(earlier).words)
    if not dropped or not dropped <= was_chosen or dropped == was_dropped:
        return False
    return bool(was_dropped and was_dropped <= chosen) or len((chosen & was_chosen) - dropped) >= 2


def _sides(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words of a decision apart from what it turns down, and the words of that."""
    found = cue("findings", "replaced").search(text)
    return (_meaning(text.replace(found[0], " ")), _meaning(found[1])) if found else (_meaning(text), frozenset())


def _meaning(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if word.lower() not in listed("stop"))
