"""`slowwave review` in a terminal: one entry at a time, with its evidence."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from slowwave.api.choices import store_choice
from slowwave.dashboard.phrases import day, excerpt
from slowwave.dashboard.quotes import quotes_by_id
from slowwave.model.errors import SlowwaveError
from slowwave.model.item import Item
from slowwave.model.report import counted, one_line, printable
from slowwave.review.agenda import SORTS, Choice, Matter, agenda, camps, check, evidence_of
from slowwave.review.entries import projects_of
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot

_QUOTED, _ROOM = 3, 400


def at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and "--json" not in sys.argv


def interview(session: Session, group: str | None, contains: str | None) -> None:
    with session.read() as snapshot:
        matters = [
            matter
            for matter in agenda(snapshot)
            if group in (None, matter.sort) and (contains or "").casefold() in matter.text.casefold()
        ]
    if not matters:
        print("Nothing awaits review.")
        return
    sitting = _Sitting(session, matters)
    try:
        with suppress(EOFError, KeyboardInterrupt):
            sitting.run()
    finally:
        sitting.store()
    print(f"\nStored {counted(sitting.stored, 'decision')}; {len(matters) - sitting.stored:,} left for later.")


class _Sitting:
    """The latest choice is held until the next one or the end, so that it can be undone."""

    def __init__(self, session: Session, matters: Sequence[Matter]):
        self.session, self.matters = session, matters
        self.place = self.stored = 0
        self.held: tuple[int, Choice] | None = None

    def run(self) -> None:
        while self.place < len(self.matters) or self.held:
            if self.place == len(self.matters):
                if input("\nThat was the last. Press Enter to finish, or u to undo: ").strip().lower() != "u":
                    return
                self._undo()
            elif not self._ask(self.matters[self.place]):
                return

    def store(self) -> None:
        if self.held:
            (_, choice), self.held = self.held, None
            try:
                store_choice(self.session, choice)
                self.stored += 1
            except SlowwaveError as error:
                print(printable(f"“{choice.label}” could not be stored: {error}"))

    def _ask(self, matter: Matter) -> bool:
        """False when the person quits."""
        sort = SORTS[matter.sort]
        with self.session.read() as snapshot:
            sides = camps(snapshot, matter.item.sources) if matter.sort == "conflict" else []
            heading = f"\n{self.place + 1} of {len(self.matters):,} · {sort.title}. {sort.meaning}"
            print(printable("\n".join([heading, *_described(snapshot, matter, sides)])))
        kept = {str(number): claims[0].id for number, claims in enumerate(sides, 1)}
        keys: dict[str, str | None] = {number: f"keep side {number}" for number in kept}
        keys |= {
            "a": sort.accept,
            "r": sort.reject,
            "e": sort.words,
            "s": "skip",
            "u": self.held and "undo",
            "q": "quit",
        }
        offered = "  ".join(f"[{key}] {label.lower()}" for key, label in keys.items() if label)
        while not keys.get(key := input(f"{offered}: ").strip().lower() or "s"):
            print("Type one of the keys in brackets, then Enter.")
        if key == "u":
            self._undo()
        elif key == "s":
            self.place += 1
        elif key != "q":
            words = input("Your words: ") if key == "e" else None
            self._hold(Choice(matter.sort, key != "r", (matter.item.id,), words, kept.get(key)))
        return key != "q"

    def _hold(self, choice: Choice) -> None:
        try:
            check(self.session, choice)
        except SlowwaveError as error:
            print(printable(str(error)))
            return
        self.store()
        self.held = self.place, choice
        self.place += 1

    def _undo(self) -> None:
        if self.held:
            self.place, self.held = self.held[0], None


def _described(snapshot: Snapshot, matter: Matter, sides: list[list[Item]]) -> list[str]:
    notes = ", ".join(filter(None, [matter.remark, *(f"in {name}" for name in projects_of(snapshot, matter.item))]))
    lines = ["", f"  {' '.join(matter.text.split())}", *([f"  ({notes})"] if notes else [])]
    for number, claims in enumerate(sides, 1):
        lines += [f"  {number}. {one_line(claims[0].text, 200)}", *_quoted(snapshot, claims[-1].sources, "")]
    return [*lines, *([] if sides else _quoted(snapshot, evidence_of(snapshot, matter), matter.text)), ""]


def _quoted(snapshot: Snapshot, ids: Sequence[str], wanted: str) -> list[str]:
    lines = []
    for quote in quotes_by_id(snapshot, ids[:_QUOTED]).values():
        item, words = quote.item, " ".join("".join(excerpt(quote.text, [wanted], _ROOM)).split())
        lines.append(f"    > {item.actor or item.kind}, {day(item.occurred_at, snapshot.policy.zone)}: {words}")
    return lines
