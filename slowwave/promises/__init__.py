"""Promises, watches and the working state: what is still to come."""
