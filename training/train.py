"""Trains the sentence classifier and the choice of leads, and writes their weights into the package.

    uv run --with scikit-learn python training/train.py

It learns from sentences/ and tellings/ (`label<TAB>sentence`), from conversations/, and from the tuning sets of
benchmarks/extraction.py. All are model-written and model-labelled. Its figures are by five-fold cross-validation.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from conversations import conversations
from leads import train_leads
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import normalize

from slowwave.knowledge.statements.classifier import WEIGHTS, Odds
from slowwave.knowledge.statements.features import features
from slowwave.knowledge.statements.prose import fold, unquoted
from slowwave.text.sentences import sentences

HERE = Path(__file__).parent
LABELS = {
    "fact": "tells of the speaker or their world, and a stranger would understand it",
    "detail": "the same, but it leans on an earlier sentence",
    "view": "a general opinion",
    "rule": "an instruction that is meant to last",
    "correction": "finds fault with how the assistant works",
    "requirement": "says what the thing being built must do",
    "request": "asks for the task in hand",
    "promise": "commits the speaker to something for someone",
    "question": "asks, and names its topic",
    "followup": "asks, and leans on an earlier sentence",
    "advice": "tells the listener what to do in their own life",
    "chat": "a greeting, a reaction or anything else",
}
NO_RULE = "no rule"  # all that the tuning sets say of a line without labels
# For each question, the labels that answer yes, and those that give no answer.
QUESTIONS = {
    "fact": ({"fact", "detail"}, {NO_RULE, "promise"}),
    "alone": ({"fact", "view", "question"}, {NO_RULE, *LABELS} - {"fact", "view", "question", "detail", "followup"}),
    "rule": ({"rule"}, set()),
    "habit": ({"rule", "correction"}, {NO_RULE}),
    "promise": ({"promise"}, {NO_RULE}),
    "asking": ({"request", "question", "followup"}, {NO_RULE}),
}
ABOUT_TELLING = ("fact", "alone")  # tellings/ and conversations/ mark no rules or promises
# Most sentences are from chats, which hold no rules, and would make a rule seem rarer than it is in prompts.
WEIGHT_OF_YES = {"rule": 2, "habit": 2}


def labelled(folder: str) -> Iterator[tuple[str, str]]:
    for path in sorted((HERE / folder).glob("*.tsv")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            label, _, text = line.partition("\t")
            if label in LABELS and text:
                yield label, text
            elif line and not line.startswith("#"):
                raise SystemExit(f"{path}, line {number}: expected a label, a tab and a sentence.")


def in_tuning_sets() -> Iterator[tuple[str, str]]:
    for path in sorted((HERE.parent / "benchmarks" / "extraction_sets").glob("*-tuning.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            text, _, labels = line.partition(" => ")
            if "\\n" not in text and len(sentences(text)) == 1:
                yield "rule" if "rule=" in labels else "fact" if labels else NO_RULE, text


def in_conversations() -> Iterator[tuple[str, str]]:
    for message in chain.from_iterable(conversations()):
        yield from (
            (each.label, message.text[each.start : each.end]) for each in message.sentences if each.label in LABELS
        )


def fitted(question: str, examples: list[tuple[str, str]], *, score: bool) -> tuple[float, dict[str, float]]:
    """The intercept, and each feature's weight."""
    yes, silent = QUESTIONS[question]
    answers, texts = zip(*((label in yes, text) for label, text in examples if label not in silent), strict=True)
    vectorizer = CountVectorizer(analyzer=lambda text: features(text, unquoted(fold(text))), min_df=2)
    table = normalize(vectorizer.fit_transform(texts))  # so that a long sentence is not sure for its length alone
    model = LogisticRegression(C=30, max_iter=1000, class_weight={True: WEIGHT_OF_YES.get(question, 1), False: 1})
    if score:
        guesses = cross_val_predict(model, table, answers, cv=StratifiedKFold(5, shuffle=True, random_state=0))
        precision, recall = precision_score(answers, guesses), recall_score(answers, guesses)
        print(f"{question}: precision {precision:.2f}, recall {recall:.2f}, of {len(texts)} sentences")
    model.fit(table, answers)
    return model.intercept_[0], dict(zip(vectorizer.get_feature_names_out(), model.coef_[0], strict=True))


def train_sentences(general: list[tuple[str, str]], tellings: list[tuple[str, str]], *, score: bool) -> None:
    models = [
        fitted(question, [*general, *tellings] if question in ABOUT_TELLING else general, score=score)
        for question in Odds._fields
    ]
    names = sorted({name for _, weights in models for name in weights})
    columns = [[intercept, *(weights.get(name, 0) for name in names)] for intercept, weights in models]
    listed = np.frombuffer("\n".join(names).encode(), np.uint8)
    np.savez_compressed(WEIGHTS, features=listed, weights=np.array(columns, np.float16).T)


def main() -> None:
    general, tellings = [*labelled("sentences"), *in_tuning_sets()], list(labelled("tellings"))
    # Leads are learned with a classifier that has not seen the conversations, as it will not have seen a user's.
    train_sentences(general, tellings, score=False)
    train_leads()
    train_sentences(general, [*tellings, *in_conversations()], score=True)


if __name__ == "__main__":
    main()
