from slowwave.model.report import Strict


class Semantic(Strict):
    """The [semantic] section."""
