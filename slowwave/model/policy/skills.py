from slowwave.model.report import Strict


class Trials(Strict):
    """How skills are tried."""
