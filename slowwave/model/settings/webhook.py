from pydantic import Field

from slowwave.model.report import Strict


class Webhook(Strict):
    """The [webhook] section."""

    url: str | None = Field(
        None, pattern=r"^https?://\S+$", description="Where fired watches and overdue promises are posted."
    )
    secret_env: str | None = Field(
        None, description="The environment variable that holds the key with which each request is signed."
    )
    include_text: bool = Field(False, description="Also send the words of the promise or watch, not only its id.")
    timeout_seconds: float = Field(10, gt=0, le=300, description="How long to wait for the receiver.")
