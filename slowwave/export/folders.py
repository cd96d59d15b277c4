"""Writes the Markdown of a space."""

from pathlib import Path

from slowwave.distill.summaries import latest_summaries
from slowwave.model.settings import Settings
from slowwave.warehouse.files import write_text
from slowwave.warehouse.snapshot import Snapshot


def refresh_exports(snapshot: Snapshot, settings: Settings) -> list[Path]:
    """Rewrites the space's Markdown, and returns the files."""
    folder = snapshot.space.folder / "digests"
    pages = {folder / f"{week}.md": digest.text for week, digest in latest_summaries(snapshot, "week").items()}
    for path in set(folder.glob("*.md")) - pages.keys():
        path.unlink()
    for path, text in pages.items():
        write_text(path, f"<!-- slowwave:begin -->\n{text}\n<!-- slowwave:end -->\n")
    return list(pages)
