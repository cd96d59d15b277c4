from slowwave.model.report import Strict


class Awareness(Strict):
    """How the awareness core asks and rests."""
