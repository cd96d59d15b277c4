"""Beliefs, and the validity of what is derived."""
