from pydantic import Field

from slowwave.model.report import Strict


class Storage(Strict):
    url: str | None = Field(None, description="Keep the spaces at s3://BUCKET/PREFIX, with the home as a cache.")
    lease_seconds: float = Field(60, ge=1, description="How long a worker may be silent before another takes over.")
