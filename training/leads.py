"""Trains the choice of the earlier words that explain a reply. train.py calls it."""

import json
from collections.abc import Iterator

from conversations import Message, Span, conversations
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from slowwave.knowledge.facts.leads import TURNS, WEIGHTS, Candidate, candidates
from slowwave.model.item import Item
from slowwave.model.times import EPOCH


def choices(messages: list[Message]) -> Iterator[list[tuple[list[str], bool]]]:
    """For each detail that is its message's first about a thing, every candidate's features and whether it is right."""
    items = [
        Item(id=str(place), kind="message", occurred_at=EPOCH, actor=message.speaker, text=message.text)
        for place, message in enumerate(messages)
    ]
    for place, message in enumerate(messages):
        firsts = {detail.thing: detail for detail in reversed(message.sentences) if detail.label == "detail"}
        for detail in firsts.values():
            reply, earlier = message.text[detail.start : detail.end], items[:place][::-1][:TURNS]
            found = candidates(reply, detail.start, items[place], earlier)
            yield [(each.features, names(each, messages[int(each.message.id)], detail)) for each in found]


def names(candidate: Candidate, message: Message, detail: Span) -> bool:
    """Whether it holds most of the words that name what the detail leans on."""
    start, end = candidate.mention.start, candidate.mention.end
    wanted = (name for name in message.names if name.thing == detail.thing)
    return any(min(name.end, end) - max(name.start, start) >= 0.6 * (name.end - name.start) for name in wanted)


def train_leads() -> None:
    replies = [(talk, choice) for talk, messages in enumerate(conversations()) for choice in choices(messages)]
    rows = [(talk, reply, *each) for reply, (talk, choice) in enumerate(replies) for each in choice]
    talks, of_reply, features, answers = zip(*rows, strict=True)
    vectorizer = CountVectorizer(analyzer=list, min_df=5)
    table, model = vectorizer.fit_transform(features), LogisticRegression(C=0.3, max_iter=1000)
    odds = cross_val_predict(model, table, answers, groups=talks, cv=GroupKFold(5), method="predict_proba")[:, 1]
    best = {reply: right for _, reply, right in sorted(zip(odds, of_reply, answers, strict=True))}
    print(f"leads: the first choice is right for {sum(best.values()) / len(replies):.2f} of {len(replies)} details")
    model.fit(table, answers)
    weights = {
        "intercept": model.intercept_[0],
        **dict(zip(vectorizer.get_feature_names_out(), model.coef_[0], strict=True)),
    }
    rounded = {name: round(weight, 2) for name, weight in weights.items() if abs(weight) >= 0.02}
    WEIGHTS.write_text(json.dumps(rounded, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
