"""A card: a measurement as it is shown."""

from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import Field, TypeAdapter, computed_field

from measure_widget.model.errors import NotFoundError
from measure_widget.model.fields import Model
from measure_widget.model.findings import Findings, JudgedQuantity, Shift
from measure_widget.model.run import Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class CardSource(Protocol):
    """The project that a card was read from, for what is worked out only when it is asked for."""

    def named_shifts(self, card: "Card", branch: str | None) -> list[Shift]: ...

    def figure(self, card: "Card", name: str | None) -> "Figure": ...

    def mimebundle(self, card: "Card") -> Any: ...


class Card(Findings):
    # These say where the card was read from. They are no part of its value or its JSON.
    __slots__ = ("_branch", "_source")

    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    run_count: int
    stale: bool
    latest: Run
    # A card can have a thousand quantities, which a listing should not have to unpack.
    stored_quantities: str | list[JudgedQuantity] = Field(
        "[]", validation_alias="quantities", exclude=True, repr=False
    )
    stored_shifts: list[Shift] = Field(
        default_factory=list, validation_alias="shifts", exclude=True, repr=False
    )

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @cached_property
    def quantities(self) -> list[JudgedQuantity]:
        """Each number of the latest run that has a trend, with its delta."""
        stored = self.stored_quantities
        return _quantities().validate_json(stored) if isinstance(stored, str) else stored

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @cached_property
    def shifts(self) -> list[Shift]:
        """Lasting changes of level. Those of named numbers are looked for at the first use."""
        source: CardSource | None = getattr(self, "_source", None)
        if source and self.run_count > 1 and any(it.name for it in self.quantities):
            return self.stored_shifts + source.named_shifts(self, self.chosen_branch)
        return self.stored_shifts

    def read_from(self, source: CardSource, branch: str | None) -> None:
        object.__setattr__(self, "_source", source)
        object.__setattr__(self, "_branch", branch)

    @property
    def chosen_branch(self) -> str | None:
        """The branch that it was read for, if one was named."""
        return getattr(self, "_branch", None)

    def figure(self, name: str | None = None) -> "Figure":
        """The card's chart or trend, or the trend of a named number, as a Plotly figure."""
        source: CardSource | None = getattr(self, "_source", None)
        if source is None:
            raise NotFoundError("This card is a copy. Read it with project.card(id) to draw it.")
        return source.figure(self, name)

    def _repr_mimebundle_(self, **_: object) -> Any:
        source: CardSource | None = getattr(self, "_source", None)
        return source.mimebundle(self) if source else {}  # IPython shows a copy by its repr.


class Unreadable(Model):
    """Stands in a list for a card whose stored run is damaged."""

    id: str
    error: str


@cache
def _quantities() -> TypeAdapter[list[JudgedQuantity]]:
    return TypeAdapter(list[JudgedQuantity])
