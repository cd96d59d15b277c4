"""Salience and leases."""

from slowwave.expectations.check import Check, between

CHECKS = [
    between("salience_is_a_share", "salience", "salience", 0, 1),
    Check("leases_run_forwards", "leases", "it has already expired", "expires_at > clock()"),
]
