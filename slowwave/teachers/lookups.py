"""Teachers that are not models: an HTTP search, local documents, and any Python callable."""

import html
import math
import pkgutil
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from slowwave.model.errors import BadInputError
from slowwave.model.report import one_line
from slowwave.model.settings.teachers import Teacher as TeacherSettings
from slowwave.teachers.questions import key_terms
from slowwave.teachers.tool import Output, Request, TeacherError
from slowwave.text.decoding import decoded

_RESULTS = 3
_SUFFIXES = {".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc"}
_LARGEST_FILE = 5_000_000
_LEAST_HELD = 0.55  # of the weight of the question's words


class Search:
    """Any search API that answers a GET with JSON."""

    kind = "search"

    def __init__(self, name: str, settings: TeacherSettings):
        self.name, self.settings = name, settings

    def call(self, request: Request) -> Output:
        from slowwave.teachers.http import Endpoint

        url = (self.settings.url or "").replace("{query}", quote(one_line(request.prompt, 400), safe=""))
        found = Endpoint(self.name, self.settings).send("GET", url)
        for name in filter(None, self.settings.results.split(".")):
            found = found.get(name) if isinstance(found, dict) else None
        if not isinstance(found, list):
            message = f'Teacher "{self.name}" sent no list at "{self.settings.results}"; check `results`.'
            raise TeacherError(message, status="babble")
        rows = [row for row in found if isinstance(row, dict)][:_RESULTS]
        texts = [_first(row, "content", "snippet", "description", "text", "excerpt", "title") for row in rows]
        lines = [one_line(html.unescape(re.sub(r"</?\w+[^<>]*>", "", text)), 500) for text in texts if text]
        return Output("\n".join(lines), 0, 0, sources=tuple(filter(None, (_first(row, "url", "link") for row in rows))))


def _first(row: dict[str, Any], *names: str) -> str:
    return next((row[name] for name in names if isinstance(row.get(name), str) and row[name]), "")


@dataclass(frozen=True, slots=True)
class _Paragraph:
    text: str
    source: str
    terms: frozenset[str]


class Documents:
    """Answers with the paragraph that holds most of the question's rarer words."""

    kind = "documents"

    def __init__(self, name: str, path: Path):
        self.name, self.path = name, path
        self._read: dict[Path, tuple[int, list[_Paragraph]]] = {}

    def call(self, request: Request) -> Output:
        if not self.path.exists():
            raise TeacherError(f'Teacher "{self.name}" finds nothing at {self.path}.')
        wanted, paragraphs = key_terms(request.prompt), list(self._paragraphs())
        counts = Counter(term for paragraph in paragraphs for term in wanted & paragraph.terms)
        weights = {term: math.log(1 + (len(paragraphs) + 1) / (counts[term] or 1)) for term in wanted}

        def held(paragraph: _Paragraph) -> float:
            return math.fsum(weights[term] for term in wanted & paragraph.terms)

        best = max(paragraphs, key=lambda paragraph: (held(paragraph), -len(paragraph.text)), default=None)
        if best is None or held(best) < _LEAST_HELD * sum(weights.values()) or not wanted:
            return Output("", 0, 0)
        return Output(best.text[:2000], 0, 0, sources=(best.source,))

    def _paragraphs(self) -> Iterator[_Paragraph]:
        files = [self.path] if self.path.is_file() else sorted(filter(self._is_document, self.path.rglob("*")))
        for file in files:
            try:
                stat = file.stat()
                if stat.st_size <= _LARGEST_FILE and self._read.get(file, (None,))[0] != stat.st_mtime_ns:
                    self._read[file] = (stat.st_mtime_ns, list(_split(file)))
            except (OSError, BadInputError):
                continue  # one unreadable file does not silence the rest
            yield from self._read.get(file, (0, []))[1]

    def _is_document(self, file: Path) -> bool:
        hidden = any(part.startswith(".") for part in file.relative_to(self.path).parts)
        return file.suffix.lower() in _SUFFIXES and not hidden and file.is_file()


def _split(file: Path) -> Iterator[_Paragraph]:
    text = decoded(file.read_bytes())
    heading, start = "", 0
    lines: list[str] = []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        is_heading = re.match(r"#{1,6} ", line)
        if line.strip() and not is_heading:
            start = start if lines else number
            lines.append(line.rstrip())
        elif lines:
            yield _Paragraph("\n".join(lines), f"{file}:{start}", key_terms(" ".join([heading, *lines])))
            lines = []
        heading = line if is_heading else heading


class Function:
    """A callable from the question to the answer, or to None when it has none. Media comes as a second argument."""

    kind = "python"

    def __init__(self, name: str, function: Callable[..., object] | str):
        self.name, self.function = name, function

    def call(self, request: Request) -> Output:
        prompt = f"{request.system}\n\n{request.prompt}" if request.system else request.prompt
        try:
            function = pkgutil.resolve_name(self.function) if isinstance(self.function, str) else self.function
            answer = function(prompt, request.media) if request.media else function(prompt)
        except TeacherError:
            raise
        except Exception as error:
            raise TeacherError(f'Teacher "{self.name}" raised {type(error).__name__}.', detail=str(error)) from error
        return answer if isinstance(answer, Output) else Output("" if answer is None else str(answer))
