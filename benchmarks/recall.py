"""Evidence recall before and after a cycle, silence on unrelated questions, and warm latency, beside bm25s and mem0.

    python benchmarks/recall.py DATA/locomo DATA/beam DATA/lifebench DATA/sessions [--semantic] [--mem0 PYTHON]

A set is a folder with events/NAME.jsonl (native messages; one space for each file) and questions/NAME.jsonl
({"question", "evidence": [ids]}). LoCoMo is by Maharana and others (snap-research/locomo), BEAM by Tavakoli and others
(mohammadtavakoli78/BEAM), and LifeBench is 1754955896/LifeBench; the evidence is as their authors labelled it.
A set of coding sessions has NAME.zip and NAME.json ({"questions": [{"question", "match"}]}). A question counts as
answered if its pattern matches what recall prints within a budget of 2,000 characters.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median

from recall_mem0 import ask_mem0
from recall_sets import Case, memory_of, parts_of, read_lines

from slowwave import Memory
from slowwave.model.report import table

UNRELATED, UNRELATED_CHINESE = (
    Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()[1:]
    for name in ("recall_unrelated.txt", "recall_unrelated_zh.txt")
)
BUDGET = 2000
AWAKE = "slowwave, before a cycle"


@dataclass
class Tally:
    shares: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    silent: list[bool] = field(default_factory=list)  # on questions that have an answer
    silent_unrelated: list[bool] = field(default_factory=list)

    def add(self, cases: list[Case], found: list[list[str]], seconds: list[float]) -> None:
        """The first results answer the questions, and the rest are for the unrelated ones."""
        for case, ids in zip(cases, found, strict=False):
            self.shares.append(len({*ids} & {*case.evidence}) / len(case.evidence))
            self.silent.append(not ids)
        self.seconds += seconds[: len(cases)]
        self.silent_unrelated += [not ids for ids in found[len(cases) :]]

    def row(self) -> list[str]:
        return [
            f"{mean(self.shares):.3f}",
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


def memories(path: Path, homes: Path, options: argparse.Namespace) -> Iterator[tuple[str, Memory]]:
    yield AWAKE, memory_of(path, homes / f"{path.stem}-awake", asleep=False)
    setups = {"slowwave": ""}
    if options.semantic or options.reranker:
        setups["slowwave, semantic"] = "[semantic]\nenabled = true\n"
    if options.reranker:
        setups["slowwave, reranked"] = f"[semantic]\nenabled = true\nreranker = {json.dumps(options.reranker)}\n"
    for name, settings in setups.items():
        yield name, memory_of(path, homes / path.stem, settings=settings)


def answered(folder: Path, homes: Path, options: argparse.Namespace) -> Iterator[list[str]]:
    for path, cases in parts_of(folder):
        for name, memory in memories(path, homes / folder.name, options):
            shown = (str(memory.recall(case.question, budget=BUDGET, all_contexts=True)) for case in cases)
            yield [path.stem, name, f"{sum(map(Case.is_answered_by, cases, shown))} of {len(cases)}"]


def measure(folder: Path, homes: Path, options: argparse.Namespace) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for path, cases in list(parts_of(folder))[: options.files]:
        events, queries = read_lines(path), [case.question for case in cases] + UNRELATED
        for name, memory in memories(path, homes / folder.name, options):
            tallies[name].add(cases, *slowwave(memory, queries))
            if name == "slowwave":
                tallies[f"{name}, strict"].add(cases, *slowwave(memory, queries, strict=True))
        texts = [f"{event['actor']}: {event['text']}" for event in events]
        peers = {"bm25s": bm25(texts, queries)}
        if options.mem0:
            answer = ask_mem0(options.mem0, texts, queries)
            peers["mem0"] = answer["found"], answer["seconds"]
        for name, (places, seconds) in peers.items():
            tallies[name].add(cases, [[events[place]["id"] for place in row] for row in places], seconds)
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
    header = ["", "recall@10", "silent: unrelated", "silent: answerable", "median ms"]
    with tempfile.TemporaryDirectory() as scratch:
        for folder in options.sets:
            if any(folder.glob("*.zip")):
                print(table([folder.name, "", "answered"], answered(folder, options.keep or Path(scratch), options)))
                continue
            tallies = measure(folder, options.keep or Path(scratch), options)
            print(table([folder.name, *header[1:]], ([name, *tally.row()] for name, tally in tallies.items())))
            if options.mem0:
                ratio = median(tallies["mem0"].seconds) / median(tallies["slowwave"].seconds)
                print(f"Warm recall is {ratio:.1f} times as fast as mem0's.")
            print(flush=True)
        if options.notes:
            memory = memory_of(options.notes, (options.keep or Path(scratch)) / options.notes.name)
            print(table([options.notes.name, "silent: unrelated", "the same, strict"], silence(memory)))


if __name__ == "__main__":
    main()
