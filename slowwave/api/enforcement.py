"""`enforce`."""

from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.governance import Enforcement
from slowwave.model.report import Done
from slowwave.model.times import now
from slowwave.session import Session


def enforce(session: Session, id: str, *, off: bool = False) -> Done:
    """Has the hooks block a shell command that would break the rule, where they otherwise only advise."""
    from slowwave.knowledge.breaches import forbidden_by
    from slowwave.knowledge.constraints import rules_in_force

    with session.read(permission="maintain") as snapshot:
        rule = snapshot.get(id)
        if id not in {saying.id for said in rules_in_force(snapshot, None) for saying in said}:
            raise BadInputError(f"{id} is not a rule in force. To list them: slowwave sql 'from constraints'")
    banned = [" ".join(words) for words in forbidden_by(rule.text)]
    if not banned and not off:
        raise BadInputError('This rule forbids no command. One that can be enforced reads like "Never run `npm`".')
    time, body = now(), Enforcement(enforced=not off).as_dict()
    mark = Item(id=make_id("enforcement", id, time), kind="enforcement", occurred_at=time, target=id, body=body)
    session.record("maintain", mark)
    blocked = f"A command is now blocked if it has: {'; or '.join(banned)}\nTo undo this, add --off."
    note = "The rule now only advises." if off else blocked
    return Done(id=mark.id, note=note)
