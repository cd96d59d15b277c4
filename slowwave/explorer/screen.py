"""What the scripts report of a page. Handles are good until the page changes; none of this is stored as it is."""

from dataclasses import dataclass, field
from typing import Any, Self

from slowwave.explorer.words import cue, holds, starts, stem
from slowwave.model.item import fingerprint


@dataclass(frozen=True, slots=True)
class Handle:
    frame: Any
    number: int


@dataclass(slots=True)
class Entry:
    """A visible menu entry. `path` is what the layout shows, and may lack the section that it belongs to."""

    handle: Handle
    path: list[str]
    href: str | None
    region: str
    group: int = 0
    top: float = 0
    expander: Handle | None = None
    inert: bool = False
    brand: bool = False
    in_tree: bool = False
    bare: bool = False  # mere text, as far as the markup tells
    button: bool = False  # drawn as one
    personal: bool = False  # its markup speaks of a user
    incidental: bool = False
    toggle: bool = False
    sends: bool = False
    submits: bool = False
    download: bool = False
    fresh: bool = False  # its list changed since the last reading

    @property
    def label(self) -> str:
        return self.path[-1]


@dataclass(slots=True)
class Control:
    handle: Handle
    kind: str  # field, hidden (a field out of sight), filter, tab, button, link, choice or entry
    label: str
    name: str | None = None
    type: str | None = None
    required: bool = False
    enabled: bool = True
    selected: bool = False
    sends: bool = False
    submits: bool = False
    help: str = ""
    value: str = ""
    href: str | None = None
    opens: str | None = None  # dialog, section, menu, or list: a drop-down list that acts on a choice
    options: list[str] = field(default_factory=list)

    @property
    def makes(self) -> bool:
        """Its label offers a new record."""
        return starts(self.label, cue("labels.new")) and not holds(self.label, cue("labels.filters"))


@dataclass(slots=True)
class Row:
    handle: Handle
    cells: list[str]
    href: str | None
    link: str | None


@dataclass(slots=True)
class Table:
    handle: Handle
    columns: list[str]
    count: int
    rows: list[Row]

    def record(self, row: Row) -> dict[str, str]:
        return {column: cell for column, cell in zip(self.columns, row.cells, strict=False) if column}


@dataclass(slots=True)
class Screen:
    url: str
    title: str = ""
    document_title: str = ""
    dialog: bool = False
    text: str = ""
    charts: int = 0
    alerts: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    closers: list[Handle] = field(default_factory=list)  # of the tabs in which a workspace keeps its open pages
    frame: Any = None

    @classmethod
    def read(cls, frame: Any, found: dict[str, Any]) -> Self:
        def held(part: dict[str, Any]) -> dict[str, Any]:
            return {**part, "handle": Handle(frame, part["handle"])}

        tables = [Table(**{**held(t), "rows": [Row(**held(row)) for row in t["rows"]]}) for t in found["tables"]]
        controls = [Control(**held(control)) for control in found["controls"]]
        closers = [Handle(frame, number) for number in found["closers"]]
        return cls(**{**found, "tables": tables, "controls": controls, "closers": closers, "frame": frame})

    def take_in(self, other: "Screen", *kinds: str) -> None:
        """Adds what another frame of the same page shows."""
        self.controls += other.of(*kinds)
        self.tables += other.tables
        self.title, self.text = self.title or other.title, f"{self.text} {other.text}"

    def of(self, *kinds: str) -> list[Control]:
        return [control for control in self.controls if control.kind in kinds]

    def makers(self, title: str) -> list[Control]:
        """What offers a new record, best first: one that names the page's subject, and a button before a link."""
        offered = [control for control in self.of("button", "tab", "link") if control.makes and control.enabled]
        return sorted(offered, key=lambda c: (not holds(stem(c.label), stem(title).split()), c.kind == "link"))

    @property
    def table(self) -> Table | None:
        return max(self.tables, key=lambda table: (table.count > 0, len(table.columns)), default=None)

    @property
    def signature(self) -> str:
        """Changes when another page is shown, but not when a clock ticks."""
        text = "".join(character for character in self.text[:2000] if not character.isdigit())
        return fingerprint(self.url, self.title, self.dialog, text, [control.label for control in self.controls])

    @property
    def type(self) -> str:
        fields = self.of("field")
        editable = [control for control in fields if control.enabled]
        if self.dialog:
            return "dialog"
        if self.charts:
            return "report"
        if len(self.tables) > 2 and not editable:
            return "dashboard"
        saves = any(control.sends for control in self.of("button"))
        if self.tables and (len(editable) <= (2 if saves else 3) or (self.of("filter") and not saves)):
            return "list"
        if editable:
            return "form"
        if fields:
            return "detail"
        tools = [*cue("labels.filters"), *cue("labels.new")]
        equipped = self.of("filter") or any(starts(button.label, tools) for button in self.of("button"))
        # An article may have a search box too, but a list with no rows has little else.
        return "list" if len(self.text) < 600 and (equipped or holds(self.text, cue("labels.empty"))) else "page"
