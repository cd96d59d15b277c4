"""Lays chosen lines out as Markdown: a section for each story arc, told in the order of time, then the rest."""

import math
from collections.abc import Collection, Sequence
from datetime import tzinfo

from slowwave.distill.arc_names import name_arc
from slowwave.distill.arcs import find_arcs
from slowwave.distill.lines import Line
from slowwave.distill.quotations import day_of, label_of, quoted, run_on, speaker_of
from slowwave.distill.strands import Strand, spread_of
from slowwave.model.periods import day_name, days_name
from slowwave.text.citations import cite
from slowwave.text.passages import width

# The strands of an arc, each with the lines that are told of it.
Told = list[tuple[Strand, list[Line]]]
ALSO = "Also"  # the heading of what belongs to no arc
_PARAGRAPH = 560


class Telling:
    """A `terse` one leaves conversations unnamed, and runs each speaker's words on so that the name is paid once."""

    def __init__(self, strands: Sequence[Strand], zone: tzinfo, *, terse: bool = False):
        spread = spread_of(strands)
        self.zone, self.terse, self.arcs = zone, terse, find_arcs(strands, spread)
        self._names: dict[tuple[Line, ...], str] = {}  # fitting a text lays the same arcs out many times
        self._rarity = {word: math.log((1 + len(strands)) / count) for word, count in spread.items()}
        self._places = {line: place for place, line in enumerate(line for s in strands for line in s.lines)}
        self._strands = {line: strand for strand in strands for line in strand.lines}

    def told(self, chosen: Collection[Line]) -> list[Told]:
        kept: dict[Strand, list[Line]] = {}
        for line in sorted(chosen, key=self._places.__getitem__):
            kept.setdefault(self._strands[line], []).append(line)
        arcs = ([(strand, kept[strand]) for strand in arc if strand in kept] for arc in self.arcs)
        return sorted(filter(None, arcs), key=lambda told: told[0][1][0].entry.occurred_at)

    def sections(self, arcs: Sequence[Told], level: str = "##") -> list[str]:
        text: list[str] = []
        loose: Told = []
        for told in arcs:
            if self.is_story(told):
                text += ["", *self._story(told, level)]
            else:
                loose += told
        if text and loose:
            text += ["", f"{level} {ALSO}"]
        return [*text, *self._listed(loose)]

    def is_story(self, told: Told) -> bool:
        if any(strand.sitting and len(lines) > 1 for strand, lines in told):
            return True
        if len(told) > 1:  # unless what joined them is among the lines left out
            return all(len(lines) == len(strand.lines) for strand, lines in told) or bool(self.name(told))
        strand, lines = told[0]
        return bool(strand.title and _apart(lines, strand.title))

    def name(self, told: Told) -> str:
        strands = [strand for strand, _ in told]
        if len(told) == 1 and strands[0].title:
            return strands[0].title.text
        if self.terse and all(strand.sitting for strand in strands):
            return ""
        if (key := tuple(line for _, lines in told for line in lines)) not in self._names:
            self._names[key] = name_arc(strands, [lines for _, lines in told], self._rarity)
        return self._names[key]

    def _story(self, told: Told, level: str) -> list[str]:
        days = [day_of(line, self.zone) for _, lines in told for line in lines]
        dates, name, (strand, lines) = days_name(min(days), max(days)), self.name(told), told[0]
        heading = f"{level} {name} ({dates})" if name else f"{level} {dates}"
        if len(told) == 1 and strand.title:
            return [f"{heading} {cite(strand.title.sources)}", *self._bullets(strand, lines, dated=False)]
        return [heading, *self._listed(told, dated=min(days) != max(days), under=name)]

    def _listed(self, told: Told, *, dated: bool = True, under: str = "") -> list[str]:
        """A strand's title comes with any of its lines, unless they or the heading `under` say it already."""
        text = []
        for strand, lines in sorted(told, key=lambda pair: pair[1][0].entry.occurred_at):
            title = strand.title
            if not title or (title not in lines and _implied(title, lines, under)):
                text += self._bullets(strand, lines, dated)
                continue
            label = f"**{title.text}**"
            if dated:
                label = f"{day_name(day_of(lines[0], self.zone))}, {label}"
            bullets = self._bullets(strand, lines, dated=False)
            if len(bullets) == 1 and all(line.sources == title.sources for line in lines):
                text.append(f"- {label}: {bullets[0].removeprefix('- ')}")
            else:
                text += [f"- {label} {cite(title.sources)}", *(f"  {bullet}" for bullet in bullets)]
        return text

    def _bullets(self, strand: Strand, lines: list[Line], dated: bool) -> list[str]:
        lines = [line for line in lines if line is not strand.title]
        runs_on = same_paragraph
        if self.terse and strand.sitting:
            runs_on = _same_speaker
            turns = list(dict.fromkeys(speaker_of(line.entry) for line in lines))
            lines.sort(key=lambda line: turns.index(speaker_of(line.entry)))
        bullets, body = [], ""
        for before, line, after in zip([None, *lines], lines, [*lines[1:], None], strict=False):
            body = run_on(body, quoted(line, self.zone, before))
            if after is None or width(body) > _PARAGRAPH or not runs_on(line, after):
                label = label_of(line, self.zone) if dated else speaker_of(line.entry)
                lead = f"{label}: " if label else ""
                bullets.append(f"- {lead}{body} {cite(line.sources)}")
                body = ""
            else:
                if body[-1].isalnum():
                    body += ";"
                if after.sources != line.sources:
                    body += f" {cite(line.sources)}"
        return bullets


def same_paragraph(line: Line, after: Line) -> bool:
    near = after.place == line.place + 1 or "\n" not in line.entry.text
    return after.entry is line.entry and near and (not after.passage.opens or after.passage is line.passage)


def _same_speaker(line: Line, after: Line) -> bool:
    return speaker_of(line.entry) == speaker_of(after.entry)


def _apart(lines: list[Line], title: Line) -> bool:
    """Whether they take more than one bullet."""
    body = [line for line in lines if line is not title]
    return not all(map(same_paragraph, body, body[1:]))


def _implied(title: Line, lines: list[Line], heading: str) -> bool:
    said = title.text.lower() in heading.lower() or title.words <= lines[0].words
    return said and any(line.entry is title.entry for line in lines)  # or the heading's source would go uncited
