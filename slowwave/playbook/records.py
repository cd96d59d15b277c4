"""What one session ran and what went wrong in it, kept so that a project's sessions need not be read again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from slowwave.knowledge.projects import canonical
from slowwave.model.item import Item
from slowwave.model.kinds.playbook import SessionRecord
from slowwave.playbook.attempts import Attempt
from slowwave.playbook.entries import latest
from slowwave.playbook.errors import cue
from slowwave.playbook.troubles import Trouble, blamed_in, troubles_in
from slowwave.playbook.turns import Turn
from slowwave.warehouse.snapshot import Snapshot

_MOST_TROUBLES, _LONGEST = 60, 100
_LATEST_SESSIONS = 1000


@dataclass
class Run:
    """One form of a command: its name and its options."""

    name: str
    flags: list[str]
    purpose: str | None
    worked: int = 0
    failed: int = 0
    # The shortest telling of it that worked. Only for a command with a purpose.
    text: str = ""
    folder: str = ""
    call: str = ""

    @property
    def script(self) -> str:
        """The same for `npm test` and `npm run test`."""
        return self.name.replace(" run ", " ")


@dataclass(frozen=True)
class Session:
    record: str
    at: datetime
    runs: list[Run]
    troubles: list[Trouble]


def record_of(turns: Sequence[Turn]) -> tuple[SessionRecord, list[str]]:
    """The record, and the evidence whose words it holds."""
    runs: dict[tuple[str, frozenset[str]], Run] = {}
    firsts = []
    for turn in (turn for turn in turns if turn.ran):
        doing = [command for command in turn.commands if command.role != "aside"]
        blamed = [blamed_in(turn, line) for _, line in turn.errors]
        for command in doing:
            if blamed and command not in blamed:
                continue  # it worked before the one that failed, or never ran
            form = (command.name, command.flags)
            if form not in runs:
                runs[form] = Run(command.name, sorted(command.flags), command.purpose)
                firsts.append(turn.item.id)
            run = runs[form]
            if turn.failed:
                run.failed += 1
                continue
            run.worked += 1
            shorter = len(command.text) + len(command.folder) < (len(run.text) + len(run.folder) or _LONGEST)
            if command.role == "acts" and shorter and "\n" not in command.text and not _is_idle(turn):
                run.text, run.folder, run.call = command.text, command.folder, turn.item.id
    troubles = list(troubles_in(turns))[-_MOST_TROUBLES:]
    cited = [*firsts, *(run.call for run in runs.values()), *(id for trouble in troubles for id in _cited(trouble))]
    record = SessionRecord(runs=list(map(asdict, runs.values())), troubles=list(map(asdict, troubles)))
    return record, [id for id in dict.fromkeys(cited) if id]


def session_of(item: Item) -> Session:
    record = SessionRecord.of(item)
    troubles = [Trouble(**{**each, "attempts": [Attempt(**a) for a in each["attempts"]]}) for each in record.troubles]
    return Session(item.id, item.occurred_at, [Run(**run) for run in record.runs], troubles)


def sessions_by_project(snapshot: Snapshot) -> dict[str, list[Session]]:
    """The latest sessions of each, oldest first."""
    found: defaultdict[str, list[Session]] = defaultdict(list)
    for record in reversed(latest(snapshot, "session_record", None, _LATEST_SESSIONS)):
        if record.body:
            found[canonical(snapshot, record.context[0]) if record.context else ""].append(session_of(record))
    return found


def _is_idle(turn: Turn) -> bool:
    return bool(cue("errors", "idle").search(turn.item.text)) and not cue("errors", "green").search(turn.item.text)


def _cited(trouble: Trouble) -> Iterator[str]:
    yield from (trouble.call, trouble.explained_in, *(attempt.call for attempt in trouble.attempts))
