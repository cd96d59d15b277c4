"""Salience and watches."""

from slowwave.expectations.check import between

CHECKS = [
    between("salience_is_a_share", "salience", "salience", 0, 1),
]
