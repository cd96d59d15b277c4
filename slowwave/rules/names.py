"""Names and values are compared without regard to case, width or spacing."""

import unicodedata


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
