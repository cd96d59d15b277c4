"""Reads questions and answers: what they are about, and whether two say the same."""

from slowwave.rules.terms import terms


def key_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))
