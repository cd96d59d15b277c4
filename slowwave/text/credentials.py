"""Finds credentials so that they are never stored. Standard library only: hooks use it.

A secret is known by its issuer's prefix or by the name that it is given, never by looking random: commit hashes and
ids look random too.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any

REDACTED = "[redacted]"

_ISSUED = (
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|gl(?:pat|rt|dt|ptt)-[\w.-]{19,}\w|slw_[0-9a-f]{40,}"
    r"|sk-(?=[\w-]{0,200}[0-9A-Z])(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|[\w-]{0,20}[A-Za-z0-9]{20}[\w-]*)"
    r"|[sr]k_(?:live|test)_\w{16,}|whsec_[\w+/]{24,}|(?:AKIA|ASIA)[0-9A-Z]{16}\b|AIza[\w-]{35}|ya29\.[\w-]{30,}"
    r"|GOCSPX-[\w-]{20,}|x(?:ox[abeprs]|app)-\d[\w-]{9,}|(?:hf|gsk|npm|r8|lin_api|ntn|pnu|pnb)_[A-Za-z0-9]{30,}"
    r"|(?:xai|pplx|tvly)-[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}|(?:dop_v1|shpat|shpss)_[0-9a-f]{32,}|dckr_pat_[\w-]{20,}"
    r"|SG\.[\w-]{20,}\.[\w-]{30,}|hvs\.[\w-]{24,}|AGE-SECRET-KEY-1\w{50,}|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*"
    r"|(?:bot)?\d{8,10}:AA[\w-]{32,}|ATATT3[\w=-]{40,}|(?:dapi|sbp_)[0-9a-f]{32,}|sb_secret_[\w-]{20,}"
    r"|[MNO][A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{27,}"
)
_NAME = (
    r"pass(?:word|wd|phrase|code)|pwd|(?<=[_.-])pass|secret(?:[_ -]?(?:access[_ -]?)?key(?:_base)?)?|token"
    r"|(?:api|access|private|account|auth|encryption|signing|master|license)[_ -]?key|credentials?"
)
_CHINESE_NAME = "密碼|密码|口令|密钥|密鑰|金鑰|秘钥|令牌|權杖"
_STAGE = r"_(?:prod|production|dev|staging|test|old|new|\d)"  # as in DB_PASSWORD_PROD
_OTHER_KEY = (
    r"\b(?![A-Z_]{0,40}(?:CACHE|IDEMPOTENCY|PUBLIC|PRIMARY|FOREIGN|PARTITION|OBJECT|S3)_KEY)[A-Z0-9_]{1,40}_KEY"
)
_VALUE = (
    r"""(?:(?P<quote>\\?["'`]|\"\"\")(?!(?P=quote))(?P<quoted>[^\n]{1,8000}?)(?P=quote)"""
    r"""|(?P<secret>(?:(?![\s"'`<>]|\\[n"]|[&;,]\w+=)[!-~])++))"""
)
_QUOTED = r"""(?P<quote>\\?["'])(?!(?P=quote))(?P<quoted>[^\n]{1,8000}?)(?P=quote)"""
_COLOUR = r"(?:(?:\x1b|\\u001b)\[[\d;]{0,12}m){0,3}"
_NAMED = rf"(?P<name>(?i:{_NAME}))(?i:{_STAGE})?"
# Kubernetes, JSON, XML and CloudFormation give the name and the value a field each, often on two lines.
_PAIR = (
    rf"""(?i:name|key)\\?["']?[ ]?[:=>][ ]?\\?["']?[\w.-]{{0,60}}?{_NAMED}(?:\\?["']|</\w+>)?(?:[\s,]|\\n){{0,60}}+"""
    rf"""(?:\\?["'<])?(?i:(?:parameter)?value)(?:\\?["'])?[ ]?(?P<link>[:=>])[ ]?{_VALUE}"""
)
_RANDOM = r"(?=[\w+/:-]{0,60}\d[A-Za-z]+\d)(?P<secret>[\w+/:-]{19,}\w=*)"
_PRIVATE_KEY = (
    r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){0,16000}+-----END [A-Z ]{1,50}-----|(?:(?:\s|\\n)+[\w+/=]{16,})*))"
)
_LONG_WORD = b"x" * 19  # every issued key holds a word this long
_WORDS_AS_X = bytes(ord("x" if re.match(r"[\w-]", chr(code), re.ASCII) else " ") for code in range(256))
# Each pattern runs only on the lines that hold one of its hints, in lower case. Its group `secret` is what goes.
_PATTERNS: dict[str, tuple[Sequence[str | bytes], str]] = {
    "issued": ([_LONG_WORD], rf"(?:(?<![A-Za-z0-9])|(?<=\\n|\[m)|(?<=[\[;\d]\dm))(?P<secret>{_ISSUED})"),
    "password in a url": (
        ["://"],
        r"://[^\s:/@\"']{0,200}:(?!\d+/)(?P<secret>[^\s\"']{1,300}?)@(?=[\w\[][^\s/@\"']*+(?!@))",
    ),
    "token in a url": (["://"], r"://(?=[\w-]*\d)(?P<secret>[\w-]{24,})@"),
    "webhook": (["://"], r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})"),
    "query": (["://", "key"], r"[?&](?i:key|sig|signature|x-amz-signature)=(?P<secret>[\w%+/=-]{16,})"),
    "header": (
        ["bearer", "auth"],
        r"""(?i:authorization\\?["']?\s?[:=]\s?\\?["']?(?:(?:basic|bearer|token) )?|bearer )"""
        r"(?=[a-z]*+[A-Z]?[a-z]*+[0-9A-Z_=])(?P<secret>[\w.~+/=-]{11,}[\w=])",
    ),
    "cookie": (["cookie:"], r"(?i:cookie): ?(?P<secret>[\w.-]+=[^\s\"';]{8,}(?:; ?[\w.-]+=[^\s\"';]+)*)"),
    "curl": (["curl"], r"curl [^\n]{0,300}?(?:-u|--user) ?[\"']?[^\s:\"']{1,100}:(?P<secret>[^\s\"']+)"),
    "short flag": (
        [" -"],
        r"(?:(?:mysql\w* [^\n]{0,200}?(?<= )|sshpass )-p|(?:sshpass|docker login[^\n]{0,200}?) -p )"
        r"[\"']?(?P<secret>[^\s\"']{3,})",
    ),
    "long flag": ([" -"], rf"--[a-z-]{{0,30}}(?:password|token|secret|api-key) (?!-){_VALUE}"),
    "element": (
        ["pass", "secret", "token", "key"],
        r"(?i)<(?:password|secret|token|api_?key)>(?P<secret>[^<\s]{4,})</",
    ),
    "named": (
        ["pass", "pwd", "secret", "token", "key", "credential", "密", "令", "鑰", "钥", "杖"],
        rf"""(?P<name>(?i:{_NAME})|{_CHINESE_NAME})(?i:{_STAGE})?(?:\\?["']\]?|\*\*|: (?i:str|string)(?= =))?"""
        + _COLOUR
        + rf"(?P<link>[ \t]{{0,20}}(?:=>|[:?]=|[:=：](?![=:]))(?:\*\*)?{_COLOUR}[ \t]{{0,20}}{_COLOUR}"
        rf"|(?: for [\w .-]{{1,40}}?)?(?: is| was|'s)(?: now)?:? | ?(?:是|為|为|改成|改為|改为)[:：]? ?){_VALUE}",
    ),
    "setting": (
        ["env ", "set ", "setx "],
        r"(?:\bENV|\bset(?:x|env| -g?x)|(?i:config(?:ure)? set)) +[\w./:@-]{0,100}?"
        rf"{_NAMED}(?P<link>) +(?!=|--?[a-z-]+(?!\S)){_VALUE}",
    ),
    "argument": (
        ['("', "('", '(\\"', "( '", '( "'],
        r"""(?:(?i:define|env|set|put|property|header|default)\( ?\\?["'][\w.-]{0,60}?|\b(?:set|with)\w{0,20}?)"""
        rf"""{_NAMED}(?P<link>\\?["'], ?|\(){_QUOTED}""",
    ),
    "sql": (
        ["identified", "pass"],
        r"(?:(?i:identified(?: with \w+)? by(?: password)?|(?:with|login|encrypted) password) |\bPASSWORD[ (])"
        + _QUOTED,
    ),
    # A vaguer name, or one with no sign after it, needs a value that no word or small number could be.
    "vaguely named": (["key", "auth"], rf"""(?:{_OTHER_KEY}|"auth)["']? ?[:=] ?["']?{_RANDOM}"""),
    "bare token": (["key", "token", "secret"], rf"""(?i:api[ -]key|(?<!page )\btoken|\bsecret) ["'`]?{_RANDOM}"""),
    "bare password": (
        ["pass", "密"],
        r"""(?i:\bpassword|密碼|密码) ["'`]?(?!sha\d|argon2|pbkdf2|base64)"""
        r"""(?=[A-Za-z]+\d)(?P<secret>[\w!@#$%^&*]{6,})""",
    ),
}
_HINTS = {
    hint: {name for name, (hints, _) in _PATTERNS.items() if hint in hints}
    for hint in chain.from_iterable(hints for hints, _ in _PATTERNS.values())
}
_TEXT_HINTS = [hint for hint in _HINTS if isinstance(hint, str)]
_SECRET_KEY = re.compile(rf"(?i)(?:{_NAME}|{_CHINESE_NAME}|^pass|authorization|cookie|^pin|^cvv)(?:{_STAGE})?$")
_PAGING = re.compile(r"(?i)(?:page|next|continuation|cursor|sync|max|eos|bos|pad|stop|cancel|cancellation)[_-]?$")
# A word of a program, as opposed to a run of random letters.
_WORD = r"(?>[_$]*(?:[A-Z]?[a-z]+|[A-Z]+)(?:[A-Z][a-z]{2,}|_+[A-Za-z]+|[A-Z]{2,}(?![a-z])|64[a-z]+)*\d{0,3}_*)"
_PATH = rf"{_WORD}(?:\??\.{_WORD})*"
# A call or an index. A space may cut it short, but only after a sign or a plain name.
_CODE = (
    rf"{_PATH}[(\[](?:(?:{_WORD}|\d++)?[-.,;:=()\[\]{{}}!?+*/\\ '\"])*+"
    r"(?:(?<=[(\[.=])(?:[a-z_]++(?:[A-Z][a-z]{2,})*|[A-Z_]++|\d++))?"
)
# A value that, from end to end, points at a secret or describes one.
_REFERENCE = (
    rf"\[redacted.*|\$\{{(?:[{{!#]|{_WORD}(?:[-:.}}(\[ ]|$)).*|\$\(\s*{_WORD}(?:[-) ].*)?|\$[A-Z_]+|%\w+%"
    rf"|\{{\{{(?:[ .]|$|{_WORD}[ .}}]).*|\{{(?:{_PATH})?\}}(?:\W.*)?|\{{?{_CODE}|<[\w .'/-]*>|[*x.•]{{3,}}|https?://.*"
    r"|(?:self|os|env|process|config|settings|args|secrets)\.[A-Za-z_.]+|[~.]?/\.?[A-Z]?[a-z]+(?:[/.-][\w./-]*)?"
    r"|(?i:none|null|nil|true|false|str|string|required)"
)
_VARIABLE = re.compile(r"[a-z_]*(?:password|pwd|token|secret|key)[a-z_]*[,)]")  # as in login(password=new_password)
_CLOSING = ".,;:)]}?"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)  # on first use: a hook seldom needs any


def redact(text: str) -> str:
    if len(text) < 6:
        return text
    return _redact_short(text) if len(text) < 300 else _redact(text)


@lru_cache(maxsize=8192)
def _redact_short(text: str) -> str:
    """Nearly all the strings of a transcript are short and come again and again: keys, folders, branches, commands."""
    return _redact(text)


def _redact(text: str) -> str:
    if "value" in text or "Value" in text:
        text = _compiled(_PAIR).sub(_blank, text)
    if "PRIVATE KEY" in text:
        text = _compiled(_PRIVATE_KEY).sub(_blank, text)
    if not (suspect := _suspect_lines(text)):
        return text
    pieces, place = [], 0
    for (start, end), names in sorted(suspect.items()):
        line = text[start:end]
        for name in filter(names.__contains__, _PATTERNS):
            line = _compiled(_PATTERNS[name][1]).sub(_blank, line)
        pieces += [text[place:start], line]
        place = end
    return "".join([*pieces, text[place:]])


def _suspect_lines(text: str) -> dict[tuple[int, int], set[str]]:
    """Where each line with a hint starts and ends, and the patterns that it calls for."""
    # Both keep each character in its place. Searching them is many times quicker than running the patterns.
    lower, words = text.replace("İ", "i").lower(), text.encode("ascii", "replace").translate(_WORDS_AS_X)
    found: dict[tuple[int, int], set[str]] = {}
    hints: list[str | bytes] = [_LONG_WORD, *filter(lower.__contains__, _TEXT_HINTS)]
    for hint in hints:
        end = 0
        while (place := words.find(hint, end) if isinstance(hint, bytes) else lower.find(hint, end)) >= 0:
            end = text.find("\n", place) + 1 or len(text)
            found.setdefault((text.rfind("\n", 0, place) + 1, end), set()).update(_HINTS[hint])
    return found


def redact_within(value: Any, name: str = "") -> Any:
    """Redacts every string of a JSON value, and whatever stands under a key such as "password"."""
    if isinstance(value, dict):
        # A form or an environment may also be a list of {"name": ..., "value": ...}.
        label = next((value[key] for key in ("name", "key", "label", "element") if isinstance(value.get(key), str)), "")
        return {
            redact(key): redact_within(inner, label if key in ("value", "text") else key)
            for key, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_within(inner, name) for inner in value]
    if isinstance(value, str | int) and not isinstance(value, bool) and value != "" and names_a_secret(name):
        counts = isinstance(value, int) and name.lower().endswith(("token", "pass"))
        return value if counts or _is_reference(str(value)) else REDACTED
    return redact(value) if isinstance(value, str) else value


def _is_reference(value: str) -> bool:
    return _compiled(_REFERENCE).fullmatch(value[:300]) is not None


@lru_cache(maxsize=1024)
def names_a_secret(name: str) -> bool:
    found = _SECRET_KEY.search(name, max(0, len(name) - 30))
    return found is not None and not _PAGING.search(name[: found.start()][-20:])


def _blank(found: re.Match[str]) -> str:
    groups = found.groupdict()
    group = "quoted" if groups.get("quoted") else "secret"
    value = found[group]
    if group == "secret" and "quote" in groups:
        value = value.rstrip(_CLOSING)
    if not value or _is_reference(found[group]) or _is_reference(value):
        return found[0]
    if "name" in groups and not _is_secret(found, value, quoted=group == "quoted"):
        return found[0]
    start = found.start(group) - found.start()
    return found[0][:start] + REDACTED + found[0][start + len(value) :]


def _is_secret(found: re.Match[str], value: str, quoted: bool) -> bool:
    """Whether what follows a name is its value. In "the password is wrong" and "token: 512" it is not."""
    name, link = found["name"].lower(), _compiled(_COLOUR).sub("", found["link"])
    if _PAGING.search(found.string[max(0, found.start() - 20) : found.start()]):
        return False
    if not quoted and _VARIABLE.match(found["secret"]):
        return False
    password = name.startswith(("pass", "pwd", "密碼", "密码", "口令"))
    wordlike = re.fullmatch(r"[A-Za-z][a-z]*(?:[-_.'/][a-z]+)*[!*]*|[A-Z]+(?:_[A-Z]+)+", value) is not None
    if link in ("=", "", ">") or (quoted and link.strip(" \t\\\"'") in (":", "=", "=>", ":=", "?=", ",", "(")):
        return value.lower() != name and (password or len(value) >= (12 if wordlike else 6))
    if not password:
        return len(value) >= 10 and not wordlike and " " not in value and not value.isdigit()
    ends_line = found.string[found.end() : found.end() + 1] in ("", "\n", "\r") and value == found["secret"]
    return len(value) >= 4 and (quoted or not wordlike or (ends_line and link.strip() in (":", "=", "：")))
