"""Who is calling, and what they may do. Standard library only."""

from dataclasses import dataclass

from slowwave.model.errors import NotAllowedError
from slowwave.model.item import OWNER

PERMISSIONS = ("read", "observe", "record_outcome", "maintain", "merge", "purge", "manage_policy")


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    permissions: frozenset[str]
    grant_id: str | None = None
    space: str | None = None  # where these permissions were looked up

    def can(self, permission: str) -> bool:
        return permission in self.permissions

    def require(self, permission: str) -> None:
        if not self.can(permission):
            raise NotAllowedError(
                f'"{self.name}" lacks the {permission} permission in this space. '
                f"The owner can give it: slowwave grant {self.name} --can {permission}"
                + (f" --space {self.space}" if self.space else "")
            )


LOCAL_OWNER = Caller(OWNER, frozenset(PERMISSIONS))
CYCLE = Caller("cycle", frozenset({"read", "observe", "maintain", "merge"}))
