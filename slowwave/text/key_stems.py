"""Frozen stems, from which stored keys are made. For anything else, use stems.py.

A rejection holds by key, and a rule is replaced by its topic. If one of these gave another answer, what a person has
rejected would come back under a new key. So they change only together with a migration of the keys.
"""

import re

_RULE_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ing|ed|es|s|e|y)$")
_SKILL_ENDING = re.compile(r"(?<=\w{3})(?:ments?|ings?|ed|es|e|(?<!s)s)$")
_DOUBLED = re.compile(r"([a-z])\1$")


def rule_stem(word: str) -> str:
    """For the topics on which a rule takes a position."""
    return _DOUBLED.sub(r"\1", _RULE_ENDING.sub("", word))


def skill_stem(word: str) -> str:
    """For the words that choose a skill's name."""
    return _DOUBLED.sub(r"\1", _SKILL_ENDING.sub("", word))


def lesson_stem(word: str) -> str:
    """For the keys of lessons."""
    if not word.isascii() or not word.isalpha():
        return word
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)] + replacement
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


def singular(word: str) -> str:
    """For the names, and so the ids, of the explorer's concepts."""
    if re.search(r"[^aeiou]ies$", word) and word.lower() != "series":
        return word[:-3] + "y"
    if re.search(r"(ss|x|ch|sh|tus)es$", word):
        return word[:-2]
    return word[:-1] if re.search(r"\w[^sui\W]s$", word) and word.lower() not in ("series", "news") else word
