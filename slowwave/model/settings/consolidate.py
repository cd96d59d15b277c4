from slowwave.model.report import Strict


class Consolidate(Strict):
    """The [consolidate] section."""
