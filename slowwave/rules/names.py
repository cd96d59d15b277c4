"""Names and values are compared without regard to case, width or spacing. The SQL macro `name_key` does the same."""

import re
import unicodedata
from functools import lru_cache

_SPACES = re.compile("[\\s\u200b]+")
_PLAIN = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("İ"): ord("i"), ord("臺"): ord("台")}


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_PLAIN).lower().replace("ß", "ss").replace("ς", "σ")
    return _SPACES.sub(" ", name.lower()).strip()
