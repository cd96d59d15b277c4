from pydantic import Field

from slowwave.model.report import Strict


class Explore(Strict):
    """The [explore] section."""

    chromium: str | None = Field(None, description="The browser to run. Default: Chromium or Chrome on PATH.")
    sandbox: bool = Field(True, description="Whether Chromium runs in its sandbox. As root it cannot.")
    timeout_seconds: float = Field(45, gt=0, description="How long one page may take to load.")
    verify_tls: bool = Field(True, description="Whether the application's certificate must be valid.")
    sample_rows: int = Field(3, ge=0, le=100, description="Rows kept of each list at level 3; 0 keeps none.")
    attempts: int = Field(2, ge=1, description="How often a round tries an entry before it records why it failed.")
    max_steps: int = Field(2000, ge=1, description="Steps that one run of a round may take.")
    max_minutes: float = Field(60, gt=0, description="Minutes that one run of a round may take.")
    max_model_calls: int = Field(200, ge=0, description="Questions that one run of a round may put to the teacher.")
    approval_minutes: float = Field(60, gt=0, description="How long the approval of a write lasts.")
    teacher: str | None = Field(None, description="The chat teacher that interprets pages. Default: heuristics only.")
