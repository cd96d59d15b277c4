from slowwave.model.report import Strict


class Explore(Strict):
    """The [explore] section."""
