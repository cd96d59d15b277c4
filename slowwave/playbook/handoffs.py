"""Where the work on a branch was left: what was asked, how it ended, what is open, and the files and commits."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import tzinfo

from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.playbook import Handoff
from slowwave.model.report import listed
from slowwave.playbook.drafts import Draft
from slowwave.playbook.errors import cue
from slowwave.playbook.turns import Turn, relative, root_of, typed
from slowwave.text.passages import Passage, passages, width
from slowwave.text.shell import Command

_COMMIT = re.compile(r"^\[(\S+) (?:\(root-commit\) )?([0-9a-f]{7,40})\] (.+)$", re.MULTILINE)
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update) File: (.+)$", re.MULTILINE)
_PASTED_DATA = re.compile(r'[{\[]"|===|\t|\d\d:\d\d:\d\d|[ :]/(?:Users|home|var|tmp)/')
_STOPS = (".", "!", "。", "！")
_ROOM, _SHORTEST = 240, 24  # for what was asked, and for how it ended
_MOST_OPEN, _MOST_FILES, _MOST_COMMITS = 3, 4, 3
_EDITS_A_TASK = 2
_FINISHED = ("completed", "deleted", "cancelled")

Quoted = tuple[str, str]  # words, and the id of the evidence that holds them


def handoff_drafts(turns: Sequence[Turn], zone: tzinfo) -> Iterator[Draft]:
    """One for each branch on which the session changed something."""
    root = root_of([turn.item for turn in turns])
    for branch, own in _by_branch(turns).items():
        files, commits = _files(own, root), _own_commits(own)
        if not files and not commits:
            continue
        work = _main_work(own)
        before = turns[: turns.index(work[0]) + 1]
        lately, ended = _asked(before[::-1]), _ended(work, listing=not commits)
        asked = _asked(own[: own.index(work[0]) + 1]) or lately
        if lately and cue("handoff", "follows_on").search(lately[0]):
            lately = None
        open = _open(own)[:_MOST_OPEN]
        if not commits and not (asked and ended and (len(files) > 1 or open)):  # too slight to hand over
            continue
        last = own[-1].item.occurred_at
        body = Handoff(
            branch=branch,
            asked=asked[0] if asked else "",
            lately=lately[0] if lately and lately != asked else "",
            ended=ended[0] if ended else "",
            open=[words for words, _ in open],
            files=[path for path, _ in files[:20]],
            commits=[words for words, _ in commits[-_MOST_COMMITS:]],
        )
        quoted = [id for _, id in filter(None, [asked, lately, ended, *open, *files[:20], *commits[-_MOST_COMMITS:]])]
        yield Draft(branch or "", last, _text(body, f"{last.astimezone(zone):%Y-%m-%d}"), body, quoted)


def _text(handoff: Handoff, day: str) -> str:
    parts = {
        "Asked": f'"{handoff.asked}"' if handoff.asked else "",
        "Later": f'"{handoff.lately}"' if handoff.lately else "",
        "Ended": f'"{handoff.ended}"' if handoff.ended else "",
        "Open": " ".join(words if words[-1] in ".?!。？" else f"{words}." for words in handoff.open),
        "Commits": f"{'; '.join(handoff.commits).rstrip('.')}." if handoff.commits else "",
        "Files": listed(handoff.files, _MOST_FILES),
    }
    head = f"Left off on `{handoff.branch}`, {day}." if handoff.branch else f"Left off on {day}."
    return " ".join([head, *(f"{name}: {words}" for name, words in parts.items() if words)])


def _by_branch(turns: Sequence[Turn]) -> dict[str | None, list[Turn]]:
    """Work that was not yet committed moves with the agent to a new branch, or to a branch's new name."""
    found: dict[str | None, list[Turn]] = {}
    branch: str | None = None
    for turn in turns:
        committed = _COMMIT.search(turn.item.text) if commits_in([turn]) else None
        named = committed[1] if committed else ToolCall.of(turn.item).branch
        if named and named not in (branch, "HEAD"):
            if named not in found and not commits_in(found.get(branch, [])):
                found[named] = found.pop(branch, [])
            branch = named
        found.setdefault(branch, []).append(turn)
    return found


def _files(turns: Sequence[Turn], root: str) -> list[Quoted]:
    """Those of the project, the most edited first."""
    edits = [(relative(path, root), turn.item.id) for turn in turns if turn.edits for path in _paths(turn)]
    inside = [(path, id) for path, id in edits if not root or not re.match(r"[/~]|\w:|\.\.", path)]
    calls = dict(inside)
    return [(path, calls[path]) for path, _ in Counter(path for path, _ in inside if path).most_common()]


def _paths(turn: Turn) -> list[str]:
    return [turn.path] if turn.path else _PATCHED.findall("\n".join(map(str, turn.arguments.values())))


def commits_in(turns: Sequence[Turn]) -> list[Quoted]:
    return [
        (f"{found[2][:7]} {found[3].strip()[:100]}", turn.item.id)
        for turn in turns
        if any(command.name == "git commit" and not _is_scratch(command) for command in turn.commands)
        for found in _COMMIT.finditer(turn.item.text)
    ]


def _own_commits(turns: Sequence[Turn]) -> list[Quoted]:
    """Without merges, and with only the last version of an amended one."""
    by_subject = {commit[0].partition(" ")[2]: commit for commit in commits_in(turns)}
    return [commit for subject, commit in by_subject.items() if not subject.startswith("Merge ")]


def _is_scratch(commit: Command) -> bool:
    """It was made in a repository that the agent set up to try something."""
    return bool(re.match(r"(?:/private)?/(?:tmp|var/folders)\b", commit.folder) or "$" in commit.folder)


def _main_work(turns: Sequence[Turn]) -> list[Turn]:
    """From one prompt to the next: the last such stretch that changed much, so that a final touch does not hide it."""
    stretches: list[list[Turn]] = [[]]
    for turn in turns:
        if turn.item.origin == "person" and stretches[-1]:
            stretches.append([])
        stretches[-1].append(turn)
    sizes = [sum(turn.edits for turn in stretch) + len(commits_in(stretch)) / 10 for stretch in stretches]
    return next(stretch for stretch, size in zip(stretches[::-1], sizes[::-1], strict=True) if size >= max(sizes) / 2)


def _asked(turns: Sequence[Turn]) -> Quoted | None:
    """The first request that says what it wants, unlike "yes, do that"."""
    for prompt in (turn.item for turn in turns if turn.item.origin == "person"):
        text = typed(prompt.text)[:3000]
        found = passages(text)
        title = [each for each in found[:3] if each.form == "heading" and len(text) > 2 * _ROOM][:1]
        words = _lead(title or [each for each in found if each.form == "prose"])
        if words and (title or not _is_formal(words)) and not _PASTED_DATA.search(words):
            return words, prompt.id
    return None


def _ended(work: Sequence[Turn], *, listing: bool) -> Quoted | None:
    """The opening of the report with which the agent handed back, or nothing if it made none.

    The first items of a list say less than commits do, so they count only with `listing`.
    """
    report = work[-1].item
    if work[-1].tool or report.origin != "agent":
        return None
    told = [each for each in passages(report.text[:3000]) if each.form == "prose" and _tells(each.text)]
    plain = [each for each in told if not each.depth and (each is told[0] or each.text.endswith(_STOPS))]
    if told[:1] != plain[:1] and not listing:
        return None
    items = [each for each in told if each.opens and (each.heading, each.lead) == (told[0].heading, told[0].lead)]
    words = _lead(plain if told[:1] == plain[:1] else items)
    if told[:1] != plain[:1] and 0 < len(told[0].lead) <= 40:
        words = words and f"{told[0].lead} {words}"  # "Deleted:" changes what the list means
    return (words, report.id) if words else None


def _tells(sentence: str) -> bool:
    introduces = sentence.endswith((":", "：", "?", "？")) or cue("handoff", "narration").search(sentence)
    return not introduces and width(sentence) >= _SHORTEST and not re.fullmatch(r"`[^`]*`\W*", sentence)


def _lead(found: Sequence[Passage]) -> str:
    """Whole sentences from the start, as many as fit."""
    words = ""
    for passage in found[:4]:
        if width(words + passage.text) > _ROOM:
            break
        joint = " " if not words or words[-1] in ".!?:。！？" else "; "
        if passage.text.endswith((":", "：")):  # what follows was pasted
            break
        words = f"{words}{joint}{passage.text}".strip()
    return words


def _is_formal(prompt: str) -> bool:
    """It only moves the work along, or answers something that the agent said."""
    return width(re.sub(r"\S*[/@]\S+", "", prompt)) < 20 or (
        width(prompt) < 120 and bool(cue("handoff", "formal").search(prompt))
    )


def _open(turns: Sequence[Turn]) -> list[Quoted]:
    found = [*_failing_check(turns), *_unfinished_tasks(turns)]
    said = [turn.item for turn in turns if not turn.tool and turn.item.origin == "agent" and width(turn.item.text) > 60]
    if said and not any(turn.edits for turn in turns if turn.item.seq > said[-1].seq):
        for passage in passages(said[-1].text[:6000]):
            under = any(cue("handoff", "open_heading").match(title) for title in (passage.heading, passage.lead))
            stated = (under and passage.opens) or (not passage.depth and cue("handoff", "open").search(passage.text))
            if stated and passage.form == "prose" and _tells(passage.text) and width(passage.text) <= 200:
                found.append((passage.text, said[-1].id))
    return found


def _failing_check(turns: Sequence[Turn]) -> list[Quoted]:
    for turn in reversed(turns[-4:]):  # an earlier failure was seen, and left for a reason
        if checks := [each for each in turn.commands if each.purpose in ("test", "check") and turn.ran]:
            alone = sum(each.role != "aside" for each in turn.commands) == 1 and len(checks[0].text) <= 80
            return [(f"The last run of `{checks[0].text}` failed", turn.item.id)] if turn.failed and alone else []
    return []


def _unfinished_tasks(turns: Sequence[Turn]) -> list[Quoted]:
    """From the agent's own list, which hosts keep either whole or task by task."""
    tasks: dict[str, Quoted] = {}
    edits_since = 0
    for turn in (turn for turn in turns if turn.tool and turn.worked):
        given = turn.arguments
        edits_since = 0 if given.keys() & {"todos", "plan", "subject", "taskId"} else edits_since + turn.edits
        if isinstance(whole := given.get("todos", given.get("plan")), list):
            left = [each for each in whole if isinstance(each, dict) and each.get("status") not in _FINISHED]
            tasks = {str(each): (str(each.get("content") or each.get("step") or ""), turn.item.id) for each in left}
        elif "subject" in given and "taskId" not in given and (number := re.search(r"#(\d+)", turn.item.text)):
            tasks[number[1]] = (str(given["subject"]), turn.item.id)
        elif given.get("status") in _FINISHED:
            tasks.pop(str(given.get("taskId")), None)
    if edits_since > _EDITS_A_TASK:  # the agent went on working and left its list behind
        return []
    return [(words, id) for words, id in tasks.values() if 0 < len(words) <= 200]
