from slowwave.model.report import Strict


class Distill(Strict):
    """How memory is distilled."""
