"""What a teacher adds to the cycle, and what its checks refuse, beside the same figures with no model.

    python benchmarks/teacher.py DATA EXCHANGE [sessions] [facts] [probes] [changes] [lines]

DATA holds sessions/ (obsessiondb/chkit), locomo/ (snap-research/locomo) and beam/ (mohammadtavakoli78/BEAM). The
teacher is file_teacher.py. Have a model that sees nothing else answer each EXCHANGE/NAME.prompt in NAME.reply, and run
this again, until no prompt waits. That takes two rounds: one to read, and one to check support.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from slowwave import Memory
from slowwave.distill.judgements import RefusedError
from slowwave.model.times import parse_time

HERE = Path(__file__).resolve().parent
SETS, EXAMPLES = HERE / "teacher_sets", HERE.parent / "examples" / "memory"
CLOCK = "2026-12-01"
STALE = ("outdated", "superseded")
COMMON = """the and for that this with was were has have had are not but you your his her she they them their its our
from about into also very just really been being will would can could who what when which there some more all out"""
SETTINGS = """
[teachers.files]
command = {command}
max_calls = 10_000
[consolidate]
teacher = "files"
max_tokens = 100_000_000
max_failures = 10_000
"""

Marks = dict[str, list[bool]]


def read_jsonl(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def words(text: str) -> set[str]:
    return {word[:5] for word in set(re.findall(r"[a-z0-9]{3,}", text.lower())) - set(COMMON.split())}


def slept(home: Path, given: list[Path], settings: str) -> Memory:
    home.mkdir(parents=True)
    (home / "slowwave.toml").write_text(settings, encoding="utf-8")
    memory = Memory(home)
    for path in given:
        memory.ingest(path)
    if (cycle := memory.sleep(direct=True, at=CLOCK)).status == "failed":
        sys.exit(str(cycle))
    return memory


def written(path: Path, rows: list[dict]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def compare(given: list[Path], score: Callable[[Memory], Marks], folder: Path, settings: str) -> None:
    alone, taught = slept(folder / "alone", given, ""), slept(folder / "taught", given, settings)
    show(score(alone), score(taught))
    show_cost(taught)


def show(alone: Marks, taught: Marks) -> None:
    for figure in dict.fromkeys([*alone, *taught]):
        shares = (f"{sum(marks.get(figure, []))} of {len(marks.get(figure, []))}" for marks in (alone, taught))
        print(f"| {figure} | {' | '.join(shares)} |")


def show_cost(memory: Memory) -> None:
    costs = memory.sql("""
        SELECT sum((r.body->>'sent')::INTEGER) AS sent, sum((r.body->>'received')::INTEGER) AS received
        FROM derived r JOIN events e ON e.seq = (r.body->>'$.events[0]')::BIGINT
        WHERE r.kind = 'reading' GROUP BY e.conversation HAVING sent > 0""").rows
    for way in ("sent", "received") if costs else ():
        each = [row[way] for row in costs]
        print(f"  tokens {way} for each of {len(each)} conversations:", end=" ")
        print(f"median {statistics.median(each):,.0f}, mean {statistics.mean(each):,.0f}, most {max(each):,}")
    print("  notes stored:", memory.sql("SELECT count(*) AS n FROM derived WHERE kind = 'teacher_note'").rows[0]["n"])
    for row in memory.sql("SELECT check_name, count(*) AS n FROM quarantine GROUP BY 1 ORDER BY 1").rows:
        print(f"  refused by {row['check_name']}: {row['n']}")


def sessions(options: argparse.Namespace, folder: Path, settings: str) -> None:
    """Every session that holds a sure rule, and others spread evenly over the rest."""
    rules = json.loads((options.data / "sessions" / "chkit.json").read_bytes())["rules"]
    with zipfile.ZipFile(options.data / "sessions" / "chkit.zip") as archive:
        every = [list(map(json.loads, archive.read(name).splitlines())) for name in archive.namelist()]
    sure = {rule["uuid"] for rule in rules if rule["sure"]}
    chosen = [rows for rows in every if any(row.get("uuid") in sure for row in rows)]
    rest, wanted = [rows for rows in every if rows not in chosen], min(options.sessions, len(every)) - len(chosen)
    chosen += [rest[place * len(rest) // wanted] for place in range(wanted)]
    subprocess.run(["git", "init", "-q", folder / "chkit"], check=True)  # all its working copies are one project
    for number, rows in enumerate(chosen):
        written(folder / "given" / f"{number}.jsonl", [row | {"cwd": str(folder / "chkit")} for row in rows])
    time_of = {row["uuid"]: parse_time(row["timestamp"]) for rows in chosen for row in rows if "uuid" in row}
    labelled = {time_of[rule["uuid"]] for rule in rules if rule["uuid"] in time_of}

    def score(memory: Memory) -> Marks:
        marks, found, in_force = defaultdict(list), set(), set()
        for rule in memory.sql("""
            SELECT c.status, list(e.occurred_at::VARCHAR) AS times
            FROM constraints c JOIN evidence e ON list_contains(c.sources, e.id) AND e.origin = 'person'
            WHERE c.status IN ('in_force', 'nominated') GROUP BY c.id, c.status""").rows:
            times = set(map(parse_time, rule["times"]))
            marks[f"rules {rule['status'].replace('_', ' ')} that are labelled"].append(bool(times & labelled))
            found |= times
            in_force |= times if rule["status"] == "in_force" else set()
        marks["sure rules in force or nominated"] = [time_of[uuid] in found for uuid in sure]
        marks["sure rules in force"] = [time_of[uuid] in in_force for uuid in sure]
        return marks

    compare([folder / "given"], score, folder, settings)


def facts(options: argparse.Namespace, folder: Path, settings: str) -> None:
    """A listed fact is found if the facts that cite its turns hold half of the words that it shares with them."""
    path = options.data / "locomo" / "events" / f"{options.locomo}.jsonl"
    listed, events = read_jsonl(path.parents[1] / "facts" / path.name), read_jsonl(path)
    said = defaultdict(set, {event["id"]: words(event["text"]) for event in events})
    names = words(" ".join(event["actor"] for event in events))
    stating = {id for fact in listed for id in fact["evidence"]}

    def score(memory: Memory) -> Marks:
        marks, kept = defaultdict(list), defaultdict(set)
        for fact in memory.sql("SELECT text, sources FROM facts").rows:
            marks["facts that cite a turn with a listed fact"].append(bool(stating & set(fact["sources"])))
            for source in fact["sources"]:
                kept[source] |= words(fact["text"])
        for fact in listed:
            turns = fact["evidence"]
            if needed := words(fact["text"]) & set().union(*(said[id] for id in turns)) - names:
                held = needed & set().union(*(kept[id] for id in turns))
                marks["listed facts found"].append(len(held) >= len(needed) / 2)
        return marks

    compare([path], score, folder, settings)


def probes(options: argparse.Namespace, folder: Path, settings: str) -> None:
    """What BEAM's authors planted, with its user as the owner."""
    path = options.data / "beam" / "events" / f"{options.beam}.jsonl"
    events = [{name: value for name, value in event.items() if name != "actor"} for event in read_jsonl(path)]

    def score(memory: Memory) -> Marks:
        marks = defaultdict(list)
        for probe in read_jsonl(path.parents[1] / "probes" / path.name):
            passed = is_kept(memory, probe) if "evidence" in probe else is_followed(memory, probe)
            marks[f"planted {probe['kind']}s"].append(passed)
        return marks

    compare([written(folder / "given.jsonl", events)], score, folder, settings)


def is_kept(memory: Memory, probe: dict) -> bool:
    rows = memory.sql("SELECT text, sources FROM constraints WHERE status = 'in_force'").rows
    if probe["kind"] == "preference":
        rows += memory.sql("SELECT text, sources FROM facts").rows
    citing = " ".join(row["text"] for row in rows if set(row["sources"]) & set(probe["evidence"]))
    return len(words(probe["text"]) & words(citing)) >= len(words(probe["text"])) / 3


def is_followed(memory: Memory, probe: dict) -> bool:
    """Recall gives the new value, and the old only after it or marked; or both sides of a contradiction, marked."""
    items = [item for item in memory.recall(probe["question"]).items if item.kind != "digest"]
    old, new = (
        [n for n, item in enumerate(items) if set(item.sources) & set(probe[side])] for side in ("one", "other")
    )
    if probe["kind"] == "update":
        return bool(new) and all(n > new[0] or items[n].status in STALE for n in old)
    return bool(old and new) and any(items[n].status == "contested" for n in old + new)


def changes(options: argparse.Namespace, folder: Path, settings: str) -> None:
    """A change is followed if the new state is a current fact, and the old is neither that nor an accepted belief."""
    given = tomllib.loads((SETS / "changes.toml").read_text(encoding="utf-8"))
    events = [
        {"type": "message", "id": f"{side}-{number}", "at": f"2026-{month}-12T09:{number:02}:00Z"}
        | {"conversation": side, "role": "user", "text": pair[side]}
        for side, month in (("before", "01"), ("after", "05"))
        for number, pair in enumerate([*given["changes"], *given["kept"]])
    ]

    def score(memory: Memory) -> Marks:
        marks = defaultdict(list)
        rows = memory.sql("SELECT sources FROM facts WHERE status = 'current'").rows
        current = {id for row in rows for id in row["sources"]}
        accepted = str(memory.sql("SELECT value FROM beliefs WHERE status = 'accepted'").rows).lower()
        for number, pair in enumerate([*given["changes"], *given["kept"]]):
            if "old" in pair:
                ended = f"before-{number}" not in current and pair["old"].lower() not in accepted
                marks["changes followed"].append(ended and f"after-{number}" in current)
            else:
                marks["unchanged facts still current"].append(f"before-{number}" in current)
        return marks

    compare([written(folder / "given.jsonl", events)], score, folder, settings)


def lines(options: argparse.Namespace, folder: Path, settings: str) -> None:
    """Each line is submitted alone, as the summary of its week."""
    memory = slept(folder / "home", [EXAMPLES / "chats", EXAMPLES / "notes"], "")
    alone = submitted(memory)
    (folder / "home" / "slowwave.toml").write_text(f'{settings}[distill]\nteacher = "files"', encoding="utf-8")
    show(alone, submitted(Memory(folder / "home")))


def submitted(memory: Memory) -> Marks:
    marks = defaultdict(list)
    for label, week, line in labelled_lines(memory):
        try:
            stored = bool(memory.distill(week=week, submit=line, at=CLOCK).stored)
        except RefusedError:
            stored = False
        marks["true lines stored" if label == "true" else "false lines refused"].append(stored == (label == "true"))
    return marks


def labelled_lines(memory: Memory) -> Iterator[tuple[str, str, str]]:
    evidence = memory.sql("SELECT id, text, strftime(occurred_at, '%G-W%V') AS week FROM evidence ORDER BY id").rows
    for row in (SETS / "summary_lines.txt").read_text(encoding="utf-8").splitlines()[1:]:
        label, phrases, line = row.split(" | ")
        sources = [next(each for each in evidence if phrase in each["text"]) for phrase in phrases.split(" ; ")]
        yield label, sources[0]["week"], f"- {line} " + " ".join(f"[#{source['id']}]" for source in sources)


def main() -> None:
    parts = {part.__name__: part for part in (sessions, facts, probes, changes, lines)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("exchange", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--sessions", type=int, default=30, help="how many of chkit's")
    parser.add_argument("--locomo", default="26", help="which conversation")
    parser.add_argument("--beam", default="5", help="which chat")
    parser.add_argument("--keep", type=Path, help="a new folder in which the memories are left, to be read")
    options = parser.parse_args()
    options.exchange.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, str(HERE / "file_teacher.py"), str(options.exchange.resolve())]
    print("| | No model | With the teacher |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts:
            parts[name](options, Path(options.keep or scratch, name), SETTINGS.format(command=json.dumps(command)))
    if waiting := [path for path in options.exchange.glob("*.prompt") if not path.with_suffix(".reply").exists()]:
        sys.exit(
            f"{len(waiting)} prompts in {options.exchange} wait for a reply, so the teacher's figures are not final."
        )


if __name__ == "__main__":
    main()
