from slowwave.model.report import Strict


class Distill(Strict):
    """The [distill] section."""


class Export(Strict):
    """The [export] section."""
