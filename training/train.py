"""Trains the sentence classifier, and writes its weights into the package.

    uv run --with scikit-learn python training/train.py

It learns from sentences/*.tsv (`label<TAB>sentence`) and from the tuning sets of benchmarks/extraction.py. All are
model-written and model-labelled. It prints precision and recall by five-fold cross-validation.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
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
# Most sentences are from chats, which hold no rules, and would make a rule seem rarer than it is in prompts.
WEIGHT_OF_YES = {"rule": 2, "habit": 2}


def examples() -> Iterator[tuple[str, str]]:
    for path in sorted((HERE / "sentences").glob("*.tsv")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            label, _, text = line.partition("\t")
            if label in LABELS and text:
                yield label, text
            elif line and not line.startswith("#"):
                raise SystemExit(f"{path}, line {number}: expected a label, a tab and a sentence.")
    for path in sorted((HERE.parent / "benchmarks" / "extraction_sets").glob("*-tuning.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            text, _, labels = line.partition(" => ")
            if "\\n" not in text and len(sentences(text)) == 1:
                yield "rule" if "rule=" in labels else "fact" if labels else NO_RULE, text


def main() -> None:
    labels, texts = zip(*examples(), strict=True)
    vectorizer = CountVectorizer(analyzer=lambda text: features(text, unquoted(fold(text))), min_df=2)
    table = normalize(vectorizer.fit_transform(texts))  # so that a long sentence is not sure for its length alone
    print(f"{len(texts)} sentences, {table.shape[1]} features")
    columns = []
    for question in Odds._fields:
        yes, silent = QUESTIONS[question]
        rows = [row for row, label in enumerate(labels) if label not in silent]
        answers = [labels[row] in yes for row in rows]
        model = LogisticRegression(C=30, max_iter=1000, class_weight={True: WEIGHT_OF_YES.get(question, 1), False: 1})
        guesses = cross_val_predict(model, table[rows], answers, cv=StratifiedKFold(5, shuffle=True, random_state=0))
        precision, recall = precision_score(answers, guesses), recall_score(answers, guesses)
        print(f"{question}: precision {precision:.2f}, recall {recall:.2f}")
        model.fit(table[rows], answers)
        columns.append([*model.intercept_, *model.coef_[0]])
    names = "\n".join(vectorizer.get_feature_names_out()).encode()
    np.savez_compressed(WEIGHTS, features=np.frombuffer(names, np.uint8), weights=np.array(columns, np.float16).T)


if __name__ == "__main__":
    main()
