"""Digests, essentials and lessons."""
