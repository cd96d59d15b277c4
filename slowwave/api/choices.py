"""Stores what a person chose in the page or in the terminal, through the functions that the commands call."""

from slowwave.api.promises import resolve
from slowwave.api.reviews import review_accept, review_reject
from slowwave.api.revisions import correct, retract
from slowwave.api.summaries import lessons
from slowwave.review.agenda import Choice
from slowwave.session import Session


def store_choice(session: Session, choice: Choice) -> None:
    ids = choice.ids
    match choice.sort:
        case "promise" | "watch":
            resolve(session, *ids, status="fulfilled" if choice.accepts else "cancelled")
        case "standing" | "learned":
            for id in ids:
                if choice.words:
                    correct(session, id, choice.words)
                else:
                    retract(session, id, reason="withdrawn in review")
        case "permanent":
            lessons(session, reject=ids)
        case "rejected":
            lessons(session, accept=ids)
        case _ if not choice.accepts:
            review_reject(session, *ids)
        case "question":
            review_accept(session, *ids, note=choice.words)
        case _:
            review_accept(session, *ids, keep=choice.keep, reword=choice.words)
