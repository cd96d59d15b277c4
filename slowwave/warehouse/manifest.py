"""The one file that says what a space holds. Swapping it is the commit. Standard library only."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from slowwave.model.errors import DamagedError, SlowwaveError
from slowwave.warehouse.files import write_text
from slowwave.warehouse.frontier import Frontier
from slowwave.warehouse.space import Space

FORMAT = 1


class Part(NamedTuple):
    """One immutable Parquet file of a table."""

    path: str
    rows: int
    sha256: str

    @property
    def spare(self) -> str:
        """A second copy, for repairs. Events have none, because the inbox is theirs."""
        return f"{self.path}.spare"


@dataclass
class Manifest:
    format: int = field(default_factory=lambda: FORMAT)
    commit: int = 0
    watermark: int = 0  # the last inbox event that is in the tables
    last_derived: int = 0
    refused: list[int] = field(default_factory=list)  # inbox events that the gate quarantined
    cursors: dict[str, Frontier] = field(default_factory=dict)
    tables: dict[str, list[Part]] = field(default_factory=dict)

    @property
    def outdated(self) -> bool:
        return self.format < FORMAT


def read_manifest(space: Space, spare: bool = False) -> Manifest:
    try:
        return parse_manifest(space, json.loads((space.spare_manifest if spare else space.manifest).read_bytes()))
    except FileNotFoundError:
        if not spare and space.spare_manifest.exists() and not space.manifest.exists():
            raise DamagedError(f"{space.manifest} is missing. Run: slowwave verify --repair") from None
        return Manifest()
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedError(f"{space.manifest} is damaged ({error}). Run: slowwave verify --repair") from None


def parse_manifest(space: Space, stored: dict[str, Any]) -> Manifest:
    if stored["format"] > FORMAT:
        raise SlowwaveError(
            f'Space "{space.name}" has format {stored["format"]}, and this slowwave reads up to {FORMAT}. '
            "Upgrade slowwave; nothing was changed."
        )
    manifest = Manifest(**stored)
    manifest.tables = {name: [Part(*part) for part in parts] for name, parts in manifest.tables.items()}
    manifest.cursors = {name: [(seq, time) for seq, time in marks] for name, marks in manifest.cursors.items()}
    return manifest


def parts_of(manifest: Manifest) -> list[Part]:
    return [part for parts in manifest.tables.values() for part in parts]


def write_manifest(space: Space, manifest: Manifest) -> None:
    text = json.dumps(vars(manifest))
    write_text(space.manifest, text)
    write_text(space.spare_manifest, text)
