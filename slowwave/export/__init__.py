"""Markdown out: MEMORY.md, digests, essentials and skills."""

from slowwave.export.folders import refresh_exports

__all__ = ["refresh_exports"]
