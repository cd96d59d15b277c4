"""New versions of a space's policy: changed by name, or laid down by the home's settings."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.policy import Policy
from slowwave.model.report import explain
from slowwave.model.times import EPOCH
from slowwave.session import with_home_policy
from slowwave.warehouse import inbox
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space


def changed_policy(policy: Policy, changes: Mapping[str, Any]) -> Policy:
    values = policy.model_dump(mode="json")
    for name, value in changes.items():
        *sections, last = name.split(".")
        place = values
        for part in sections:
            if not isinstance(place := place.setdefault(part, {}), dict):
                raise BadInputError(f'Policy: "{name}" is unknown.')
        place[last] = value
    try:
        return Policy.model_validate(values)
    except ValidationError as error:
        raise BadInputError(f"Policy: {explain(error)}. See the names with: slowwave policy") from None


def flattened(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= flattened(value, f"{prefix}{name}.") if value and isinstance(value, dict) else {prefix + name: value}
    return flat


def policy_item(policy: Policy, version: int) -> Item:
    # The id is the version guard: two writers cannot both make the same version.
    return Item(id=f"$policy-{version}", kind="policy", occurred_at=EPOCH, body=policy.model_dump(mode="json"))


def apply_home_policy(space: Space) -> None:
    """Stores it as the space's next version, so that each row still names the policy that it was made under."""
    snapshot = Snapshot(space)
    if (wanted := with_home_policy(space, snapshot.policy)) != snapshot.policy:
        inbox.append(space, [policy_item(wanted, snapshot.policy_version + 1)], LOCAL_OWNER)
