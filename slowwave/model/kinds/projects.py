"""Which folders are one project."""

from slowwave.model.kinds.kind import Body, Kind


class CheckoutSeen(Body):
    """What became known of a folder that an agent worked in. Its key is the context under which that work is stored."""

    KIND = Kind("checkout")

    folder: str
    on_disk: bool  # else only a transcript tells of it
    remotes: list[str]
    first_commit: str | None
    branches: list[str]


class ProjectChoice(Body):
    """The owner's word on the context in its key: it belongs to another, or with no `into` it stands alone."""

    KIND = Kind("project_choice")

    into: str | None
