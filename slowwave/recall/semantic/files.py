"""Finds a model's files: in a folder, or on the Hugging Face hub at one revision."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from slowwave.model.errors import SlowwaveError

# A model that changed under its name would give vectors that no longer compare with the stored ones.
PINNED = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


class ModelError(SlowwaveError):
    """A model could not be loaded or run."""


@dataclass(frozen=True)
class ModelFiles:
    name: str
    home: Path
    download: bool
    revision: str | None

    def required(self, *names: str) -> Path:
        if found := self.first(*names):
            return found
        if self.download or self._folder.is_dir():
            raise ModelError(f"{self.name} has no {' or '.join(names[-2:])}")
        raise ModelError(f"{self.name} is not downloaded yet; a cycle fetches it")

    def first(self, *names: str) -> Path | None:
        """The first of these files that the model has."""
        if self._folder.is_dir():
            return next((self._folder / name for name in names if (self._folder / name).is_file()), None)
        try:
            return self._from_hub(names)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"{self.name} is no folder, and could not be fetched: {cause}") from None

    @property
    def _folder(self) -> Path:
        return self.home / Path(self.name).expanduser()

    def _from_hub(self, names: Sequence[str]) -> Path | None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

        revision = self.revision or PINNED.get(self.name)
        for name in names:
            if isinstance(cached := try_to_load_from_cache(self.name, name, revision=revision), str):
                return Path(cached)
        offered = list_repo_files(self.name, revision=revision) if self.download else []
        wanted = next((name for name in names if name in offered), None)
        return Path(hf_hub_download(self.name, wanted, revision=revision)) if wanted else None
