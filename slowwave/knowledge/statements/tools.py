"""The names of software, from tools.toml."""

from functools import cache

from slowwave.text.cues import cues


@cache
def family_members() -> dict[str, str]:
    """Each tool that has alternatives, and the name of their family."""
    families = cues("tools")["families"]
    return {member: name for name, family in families.items() for member in family["members"].split()}


@cache
def tool_names() -> frozenset[str]:
    return frozenset([*cues("tools")["others"].split(), *family_members()])
