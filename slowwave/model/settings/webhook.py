from slowwave.model.report import Strict


class Webhook(Strict):
    """The [webhook] section."""
