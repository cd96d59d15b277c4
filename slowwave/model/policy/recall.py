from slowwave.model.report import Strict


class Recall(Strict):
    """How memory is recalled."""
