"""Who may do what, and where a space came from."""

from slowwave.model.kinds.kind import Body, Kind


class Granted(Body):
    """Its key is the principal. The latest one holds, and one with no permissions revokes."""

    KIND = Kind("grant")

    permissions: list[str]
    independent: bool


class PolicyVersion(Body):
    """Its body is a whole `Policy`."""

    KIND = Kind("policy")


class ReplayOf(Body):
    """Marks a space that a backfill made. Its key is the source."""

    KIND = Kind("replay_of")


class Copy(Body):
    """A backup or a replay that holds this space's events, for `forget` to name."""

    KIND = Kind("copy")

    what: str
    where: str


class Enforcement(Body):
    """Whether a command that would break the rule in its target is blocked. The latest one holds."""

    KIND = Kind("enforcement")

    enforced: bool
