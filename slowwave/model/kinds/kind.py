"""How a kind of item is declared: the fields of its body, and its traits. Standard library only."""

from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

from slowwave.model.item import Item


class Kind(NamedTuple):
    """What the rest of slowwave needs to know of a kind. The defaults describe a record that nobody reads."""

    name: str  # as it is stored
    label: str = ""  # what a person calls one
    plural: str = ""  # if it is not the label and an s
    derived: bool = False  # a cycle may make one; other kinds come through the inbox alone
    search_weight: float | None = None  # against a message, which has 1; None keeps it out of the index
    news: int | None = None  # its place in the account of what a cycle learned
    fades: bool = True  # its strength falls while it is not used
    ages: bool = False  # retention may archive it
    dispensable: bool = False  # a cycle can do without it, so resting on something does not keep that from the archive

    @property
    def labels(self) -> str:
        return self.plural or f"{self.label}s"


DECLARED: dict[str, type["Body"]] = {}


@dataclass_transform(kw_only_default=True)
class Body:
    """A typed view of an item's body. A field with a default may be absent; the gate checks the rest on storing.

    `Lesson.of(item).weight` reads one, and `Lesson(weight=2.0).as_dict()` makes one, with just the fields given.
    """

    KIND: ClassVar[Kind]

    def __init_subclass__(cls) -> None:
        if "KIND" in vars(cls):
            if cls.KIND.name in DECLARED:
                raise TypeError(f'The kind "{cls.KIND.name}" is declared twice.')
            DECLARED[cls.KIND.name] = cls

    def __init__(self, **fields: Any):
        self.__dict__ = fields

    @classmethod
    def of(cls, item: Item) -> Self:
        return cls.over(item.body)

    @classmethod
    def over(cls, body: dict[str, Any]) -> Self:
        """Nothing is copied, so this is cheap enough for any loop."""
        view = cls.__new__(cls)
        view.__dict__ = body
        return view

    def as_dict(self) -> dict[str, Any]:
        return self.__dict__
