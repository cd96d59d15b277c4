"""Addresses: what may be kept of one, and which of them are the same page."""

import re
from urllib.parse import unquote, urlsplit

from slowwave.explorer.words import spaced
from slowwave.model.errors import BadInputError

ANY_RECORD = "{id}"
RECORD_ID = re.compile(r"\{id\}|\d+|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16,}|[A-Z]{1,5}[-_]?\d{2,}[\d-]*")
# In a route, these come before a page's name: if it has no address of its own, or shares one as a slice of the records.
UNADDRESSED, SLICED = "~", "|"
_SECRET = re.compile(r"token|sess|secret|passw|csrf|xsrf|nonce|signature|ticket|jwt|\b(sid|sig|key|apikey|auth|code)\b")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w=+-]{24,}|eyJ[\w.-]+")
_PARAMETER = re.compile(r"([?&;#])([^=&;#?/]+)=([^&;#]*)")
# These choose a slice or an order of one page.
_VIEWING = {"p", "offset", "start", "limit", "sort", "order", "ordering", "o", "dir", "desc", "q", "search", "next"}
_VIEWING |= {
    "url",
    "return",
    "page_size",
    "per_page",
    "date",
    "month",
    "year",
    "_",
    "t",
    "ts",
    "r",
    "rand",
    "timestamp",
}
_DAY = re.compile(r"\d{4}-\d\d(-\d\d|$)")
_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return ""
    scheme = {"ws": "http", "wss": "https"}.get(parts.scheme, parts.scheme)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname or ""
    return f"{scheme}://{host}" + (f":{port}" if port and port != _DEFAULT_PORTS.get(scheme) else "")


def check_address(url: str) -> str:
    if not re.fullmatch(r"https?://.+", origin_of(url)):
        raise BadInputError(f'"{public(url)}" is not a web address. Write it like https://erp.example.com/')
    if urlsplit(url).password:
        raise BadInputError("The address holds a password. Give --user, and set SLOWWAVE_APP_PASSWORD.")
    return url


def _is_secret(name: str, value: str) -> bool:
    return bool(_SECRET.search(spaced(name)) or _OPAQUE.fullmatch(value))


def _keeping(url: str, keep: "re.Pattern[str] | None" = None) -> str:
    def parameter(found: re.Match[str]) -> str:
        mark, name, value = found[1], found[2], unquote(found[3])
        viewing = name.lower() in _VIEWING or (name == "page" and value.isdigit()) or _DAY.match(value)
        if _is_secret(name, value) or (keep and (viewing or not keep.fullmatch(value))):
            return mark if mark in "?#" else ""
        return found[0]

    kept = re.sub(r"([?#])[&;]", r"\1", _PARAMETER.sub(parameter, url))
    kept = "/".join("{token}" if _OPAQUE.fullmatch(p) and not RECORD_ID.fullmatch(p) else p for p in kept.split("/"))
    return kept.replace("?#", "#").rstrip("?#")


def public(url: str) -> str:
    """The address without anything that could be a credential."""
    return _keeping(re.sub(r"//[^/@]*@", "//", url))


def route_of(url: str, record: bool = False) -> str:
    """What tells this page from others. With `record`, ids are left out: many records are one page."""
    route = unquote(_keeping(re.sub(r"^\w+://[^/]*", "", url), re.compile(r"[^\[\]{}]{1,60}"))) or "/"
    if not record:
        return route
    return "".join(ANY_RECORD if RECORD_ID.fullmatch(part) else part for part in re.split(r"([/?&;#=])", route))


def stem_of(route: str) -> str:
    """The route without its parameters, unless they are all that names the page."""
    route = route.partition(SLICED)[0]
    bare = _PARAMETER.sub("", route).rstrip("/")
    return route if not bare or re.search(r"\.(php|aspx?|jsp|do|cgi)$", bare) or re.search(r"#\w+=", route) else bare
