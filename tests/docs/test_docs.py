"""The manual's commands and queries run, its links lead somewhere, and its generated parts are current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from slowwave import Memory

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    """The page's commands, as arguments, in order."""
    for block in (token for token in tokens(page) if token.type == "fence"):
        if block.info == "sql":
            yield ["sql", block.content]
        elif block.info == "sh":
            for line in block.content.replace("\\\n", " ").splitlines():
                if line.removeprefix("uv run ").startswith("slowwave "):
                    yield shlex.split(line.removeprefix("uv run "), comments=True)[1:]


def named(pages):
    return pytest.mark.parametrize("path", pages, ids=[page.name for page in pages])


@pytest.fixture(scope="module")
def slept(tmp_path_factory):
    home = tmp_path_factory.mktemp("slept")
    assert Memory(home, "default").sleep(ROOT / "examples" / "memory", direct=True).status == "completed"
    return home


@named([page for page in PAGES if any(examples(page))])
def test_the_commands_and_queries_run(path, slept, home, cli, tmp_path, monkeypatch, request):
    shutil.copytree(slept, home)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    for arguments in examples(path):
        if arguments[0] in ("sleep", "backfill") and not {"--direct", "--dry-run"} & set(arguments):
            request.getfixturevalue("prefect_url")
        printed = cli(*arguments)
        assert printed if "--json" in arguments else printed.stdout, arguments


def anchors(page):
    found = tokens(page)
    titles = [found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@named(PAGES)
def test_every_link_leads_somewhere(path):
    inner = [child for token in tokens(path) for child in token.children or []]
    for link in filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in inner)):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            target = path.parent / file if file else path
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_generated_parts_are_current():
    regenerated = runpy.run_path(str(ROOT / "docs" / "generate.py"))["regenerated"]
    texts = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
    assert [name for name, text in texts.items() if regenerated(text) != text] == [], "Run docs/generate.py"
