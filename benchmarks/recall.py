"""Evidence recall, silence on unrelated questions, and warm latency, beside bm25s and mem0.

    python benchmarks/recall.py DATA/locomo DATA/beam [--semantic] [--mem0 PYTHON] [--notes DATA/journal]

A set is a folder with events/NAME.jsonl (native messages; one space for each file) and questions/NAME.jsonl
({"question", "evidence": [ids]}). LoCoMo is by Maharana and others (snap-research/locomo), and BEAM by Tavakoli and
others (mohammadtavakoli78/BEAM); the evidence is as their authors labelled it.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median

from recall_mem0 import ask_mem0

from slowwave import Memory
from slowwave.model.report import table

UNRELATED, UNRELATED_CHINESE = (
    Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()[1:]
    for name in ("recall_unrelated.txt", "recall_unrelated_zh.txt")
)
FITTED = 3  # the weights were fitted on the first files of each set


@dataclass
class Tally:
    shares: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))  # by file
    seconds: list[float] = field(default_factory=list)
    silent: list[bool] = field(default_factory=list)  # on questions that have an answer
    silent_unrelated: list[bool] = field(default_factory=list)

    def add(self, file: int, questions: list[dict], found: list[list[str]], seconds: list[float]) -> None:
        """The first results answer the questions, and the rest are for the unrelated ones."""
        for question, ids in zip(questions, found, strict=False):
            self.shares[file].append(len({*ids} & {*question["evidence"]}) / len(question["evidence"]))
            self.silent.append(not ids)
        self.seconds += seconds[: len(questions)]
        self.silent_unrelated += [not ids for ids in found[len(questions) :]]

    def row(self) -> list[str]:
        held_out = [share for file, shares in self.shares.items() if file >= FITTED for share in shares]
        return [
            f"{mean(share for shares in self.shares.values() for share in shares):.3f}",
            f"{mean(held_out):.3f}" if held_out else "",
            f"{mean(self.silent_unrelated):.0%}",
            f"{mean(self.silent):.1%}",
            f"{median(self.seconds) * 1000:.1f}",
        ]


def timed(search, queries: list[str]) -> tuple[list, list[float]]:
    search(queries[-1])  # so that it is warm
    found, seconds = [], []
    for query in queries:
        began = time.perf_counter()
        found.append(search(query))
        seconds.append(time.perf_counter() - began)
    return found, seconds


def slowwave(memory: Memory, queries: list[str], **options) -> tuple[list[list[str]], list[float]]:
    options |= {"kinds": ["message"], "all_contexts": True}
    return timed(lambda query: [item.id for item in memory.recall(query, **options).items], queries)


def bm25(texts: list[str], queries: list[str]) -> tuple[list[list[int]], list[float]]:
    """With English stop words and the stemmer that slowwave uses. A score of zero is no result."""
    import bm25s
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    analyzer = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()

    def tokens(given):
        def stemmer(words):
            return [analyzer.analyze(word)[0] for word in words]

        return bm25s.tokenize(given, stopwords="en_plus", stemmer=stemmer, return_ids=False, show_progress=False)

    index = bm25s.BM25()
    index.index(tokens(texts), show_progress=False)

    def search(query):
        places, scores = index.retrieve(tokens([query]), k=min(10, len(texts)), show_progress=False)
        return [int(place) for place, score in zip(places[0], scores[0], strict=True) if score > 0]

    return timed(search, queries)


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def slept(home: Path, path: Path, settings: str) -> Memory:
    home.mkdir(parents=True, exist_ok=True)
    (home / "slowwave.toml").write_text(settings, encoding="utf-8")
    memory = Memory(home)
    report = memory.sleep(path, direct=True)
    if report.status != "completed":
        raise SystemExit(str(report))
    if warnings := memory.recall("warm").warnings:
        raise SystemExit(warnings[0])
    return memory


def measure(folder: Path, homes: Path, options: argparse.Namespace) -> dict[str, Tally]:
    setups = {"slowwave": ""}
    if options.semantic or options.reranker:
        setups["slowwave, semantic"] = "[semantic]\nenabled = true\n"
    if options.reranker:
        setups["slowwave, reranked"] = f"[semantic]\nenabled = true\nreranker = {json.dumps(options.reranker)}\n"
    tallies: dict[str, Tally] = defaultdict(Tally)
    for file, path in enumerate(sorted((folder / "events").iterdir())[: options.files]):
        events, questions = read_lines(path), read_lines(folder / "questions" / path.name)
        queries = [question["question"] for question in questions] + UNRELATED
        for name, settings in setups.items():
            memory = slept(homes / folder.name / path.stem, path, settings)
            tallies[name].add(file, questions, *slowwave(memory, queries))
            if not settings:
                tallies[f"{name}, strict"].add(file, questions, *slowwave(memory, queries, strict=True))
        texts = [f"{event['actor']}: {event['text']}" for event in events]
        peers = {"bm25s": bm25(texts, queries)}
        if options.mem0:
            answer = ask_mem0(options.mem0, texts, queries)
            peers["mem0"] = answer["found"], answer["seconds"]
        for name, (places, seconds) in peers.items():
            tallies[name].add(file, questions, [[events[place]["id"] for place in row] for row in places], seconds)
    return tallies


def silence(memory: Memory) -> list[list[str]]:
    """How often notes with no questions of their own give no match for an unrelated one."""

    def share(queries: list[str], strict: bool) -> str:
        found = (memory.recall(query, all_contexts=True, strict=strict).items for query in queries)
        return f"{mean(not any(item.score for item in items) for items in found):.0%}"

    asked = {"English": [query for query in UNRELATED if query.isascii()], "Chinese": UNRELATED_CHINESE}
    return [[f"{len(qs)} in {name}", share(qs, False), share(qs, True)] for name, qs in asked.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="*")
    parser.add_argument("--notes", type=Path, metavar="DIR", help="also ask the unrelated questions of these notes")
    parser.add_argument("--semantic", action="store_true", help="also with the default embedder")
    parser.add_argument("--reranker", metavar="MODEL", help="also with this cross-encoder")
    parser.add_argument("--mem0", metavar="PYTHON", help="a Python that has mem0ai and fastembed")
    parser.add_argument("--files", type=int, help="only the first so many of each set")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the spaces here, and use them again")
    options = parser.parse_args()
    header = ["", "recall@10", "held out", "silent: unrelated", "silent: answerable", "median ms"]
    with tempfile.TemporaryDirectory() as scratch:
        for folder in options.sets:
            tallies = measure(folder, options.keep or Path(scratch), options)
            print(table([folder.name, *header[1:]], ([name, *tally.row()] for name, tally in tallies.items())))
            if options.mem0:
                ratio = median(tallies["mem0"].seconds) / median(tallies["slowwave"].seconds)
                print(f"Warm recall is {ratio:.1f} times as fast as mem0's.")
            print(flush=True)
        if options.notes:
            memory = slept((options.keep or Path(scratch)) / options.notes.name, options.notes, "")
            print(table([options.notes.name, "silent: unrelated", "the same, strict"], silence(memory)))


if __name__ == "__main__":
    main()
