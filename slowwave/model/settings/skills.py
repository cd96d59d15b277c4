from slowwave.model.report import Strict


class Compile(Strict):
    """The [compile] section."""
