"""Markdown out: MEMORY.md, digests, essentials and skills."""
