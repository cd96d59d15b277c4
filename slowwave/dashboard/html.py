"""Turns what a page found into HTML. Templates escape every value; only the style sheet and the script are trusted."""

import hashlib
from base64 import b64encode
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from slowwave.dashboard import phrases
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.report import counted, one_line, printable
from slowwave.review.agenda import EVERY_SORT
from slowwave.text.citations import prose

_TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, visit: Visit | None, context: Context) -> Markup:
    if visit:
        zone = visit.snapshot.policy.zone
        context = {"day": partial(phrases.day, zone=zone), "moment": partial(phrases.moment, zone=zone), **context}
    return Markup(_environment().get_template(f"{template}.html").render(visit=visit, **context))


@cache
def asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text(encoding="utf-8"))


def content_policy(*directives: str) -> str:
    """Nothing loads or runs but the style sheet, and what the directives add."""
    always = ("default-src 'none'", f"style-src {hash_of('style.css')}", "img-src data:", "base-uri 'none'")
    return "; ".join([*always, *directives])


def hash_of(name: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(asset(name).encode()).digest()).decode()}'"


def _visible(value: object) -> object:
    """Control characters are spelt out, so that stored text cannot reorder its neighbours or reach a terminal."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        asset=asset, code_spans=phrases.code_spans, counted=counted, excerpt=phrases.excerpt, sorts=EVERY_SORT
    )
    environment.filters.update(
        duration=phrases.duration,
        file_name=phrases.file_name,
        spaced=phrases.spaced,
        one_line=one_line,
        prose=prose,
        unmarked=phrases.unmarked,
        figure="{:,}".format,
        percent="{:.0%}".format,
        points=lambda difference: f"{difference * 100:+.0f}".replace("-", "−"),
        along=lambda share: f"{min(max(share, 0), 1):.2%}",  # a place in a plot
    )
    return environment
