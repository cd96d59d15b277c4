"""Reads a shell script as the commands that it runs. tree-sitter parses it; cues/shell.toml says what they are for."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from slowwave.text.cues import cues

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Role = Literal["aside", "looks", "general", "acts"]

_SHELL_TOOL = re.compile(r"bash|shell|terminal|command|exec|^(?:run|sh|cmd)$", re.IGNORECASE)
_WORD = re.compile(r"[a-z][a-z0-9:_-]{0,39}")
_LEADS_A_COMMAND = re.compile(r"-.*|\w+=.*|\d+[smh]?")
_INNER = ("command_substitution", "process_substitution", "function_definition", "heredoc_redirect")
_LONGEST = 4000


class Command(NamedTuple):
    words: tuple[str, ...]  # as typed, with any variables set before it, and without redirections
    name: str  # the program, and the words that say what it does: "npm run build"
    folder: str  # where an earlier `cd` of the same script took it
    piped: bool  # its output goes to another command, which hides its exit status

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def flags(self) -> frozenset[str]:
        return frozenset(word.partition("=")[0] for word in self.words if re.match(r"--?[A-Za-z]", word))

    @property
    def role(self) -> Role:
        return "looks" if {"--help", "--version"} & set(self.words) else _role(self.name)

    @property
    def purpose(self) -> str | None:
        return _purpose(self.name) if self.role == "acts" else None


def script_in(tool: str, arguments: Mapping[str, Any]) -> str | None:
    """What a call gave to the shell, if it was a call of a shell."""
    script = arguments.get("command", arguments.get("cmd")) if _SHELL_TOOL.search(tool) else None
    if isinstance(script, list) and script:
        return str(script[-1]) if script[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, script))
    return script if isinstance(script, str) else None


@lru_cache(maxsize=4096)
def commands(script: str) -> tuple[Command, ...]:
    """In order. Commands that only filter another's output, or fill in an argument, are left out."""
    found, folder = [], ""
    for node, piped in _commands_under(_parser().parse(script[:_LONGEST].encode(errors="replace")).root_node, False):
        parts = (part for part in node.children if not part.type.endswith("redirect"))
        words = tuple((part.text or b"").decode(errors="replace") for part in parts)
        if name := _name(words):
            found.append(Command(words, name, folder, piped))
        if name == "cd" and len(words) > 1:
            folder = posixpath.normpath(posixpath.join(folder, words[-1].strip("'\"")))
    return tuple(found)


def tool_is(group: str, tool: str) -> bool:
    """Whether an agent's tool is one of its host's for editing, reading or bookkeeping."""
    return tool.rpartition("__")[2].lower() in _listed(cues("shell")["tools"][group])


def is_a_hosts(tool: str) -> bool:
    """One of the tools, other than the shell, that a coding client brings with it."""
    return any(tool_is(group, tool) for group in ("editing", "reading", "bookkeeping"))


def is_one_of(group: str, word: str) -> bool:
    return word in _listed(cues("shell")[group])


def _commands_under(root: "Node", piped: bool) -> Iterator[tuple["Node", bool]]:
    waiting = [(root, piped)]
    while waiting:
        node, piped = waiting.pop()
        if node.type == "command":
            yield node, piped
        elif node.type == "pipeline":
            first, *rest = node.named_children
            fed = [part for part in rest if part.type == "command" and _is_fed(first, part)]
            waiting += [(part, True) for part in reversed([first, *fed])]
        elif node.type not in _INNER:
            waiting += [(child, piped) for child in reversed(node.named_children)]


def _is_fed(first: "Node", part: "Node") -> bool:
    """In `echo y | deploy`, the later command does the work."""
    return (first.text or b"").startswith((b"echo", b"cat", b"printf", b"yes")) and part.child_count > 0


def _name(words: tuple[str, ...]) -> str:
    rest = [word.strip("'\"") for word in words]
    while rest and (is_one_of("wrappers", rest[0]) or _LEADS_A_COMMAND.fullmatch(rest[0])):
        rest.pop(0)
    if not rest or not re.fullmatch(r"[\w./@~+:\[-]+", rest[0]):
        return ""
    rest[0] = posixpath.basename(rest[0]) or rest[0]
    for launcher in map(str.split, cues("shell")["launchers"]):
        if rest[: len(launcher)] == launcher and rest[len(launcher) :]:
            return _name(tuple(rest[len(launcher) :]))
    program, arguments = rest[0], _positional(rest[1:])
    if is_one_of("interpreters", program):
        inline = {"-c", "-e", "-"} & set(rest[1:2]) or not arguments
        return program if inline else _name((arguments[0], *arguments[1:])) or program
    if any(is_one_of(group, program) for group in ("plain", "asides", "looking", "general")):
        return program
    name = [program]
    for word in arguments:
        if len(name) > 1 and not (is_one_of("nesting", name[-1]) or (len(name) == 2 and is_one_of("nesting", program))):
            break
        if not _WORD.fullmatch(word):
            break
        name.append(word)
    return " ".join(name)


def _positional(arguments: list[str]) -> list[str]:
    """Without options, and without the values of those that say where to work, such as `git -C path`."""
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and before not in ("-C", "-c", "-f", "-F", "--filter", "--cwd", "--prefix", "--dir")
    ]


@lru_cache(maxsize=4096)
def _role(name: str) -> Role:
    program, *rest = name.split()
    if is_one_of("asides", program):
        return "aside"
    if is_one_of("looking", program) or (rest and is_one_of("looking_subcommands", rest[-1])):
        return "looks"
    return "general" if is_one_of("general", program) or is_one_of("interpreters", name) else "acts"


@lru_cache(maxsize=4096)
def _purpose(name: str) -> str | None:
    program, *rest = name.split()
    if program in ("git", "gh", "glab", "brew", "apt", "apt-get"):
        return None
    if name in ("npm ci", "yarn"):
        return "install"
    # The last word says most: `ruff format` formats, and in `test:lint` the first part leads.
    for word in [part for each in (*reversed(rest), program) for part in (each, *re.split(r"[:_.-]", each))]:
        if word == "check" and rest and not is_one_of("runners", program):
            continue  # `ruff check` does what ruff does
        for purpose, listed in cues("shell")["purposes"].items():
            if word in _listed(listed):
                return str(purpose)
    return "check" if "check" in rest else None


@cache
def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))
