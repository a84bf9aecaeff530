"""A run's quantities as named columns."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from measure_widget.analysis.breakdown import total
from measure_widget.analysis.claims.figures import kind_of
from measure_widget.model.content import Content
from measure_widget.model.quantities import Quantity, quantities

_LABEL_COLUMNS = 3


@dataclass
class Column:
    name: str
    unit: str | None
    labels: list[tuple[str, ...]]
    """What each value is of, in lower case."""
    values: list[float]
    kind: str = field(init=False)
    """The kind of figure that its values are; `unknown` without a unit."""
    size: float = field(init=False)

    def __post_init__(self) -> None:
        top = self.unit and self.unit.partition("/")[0].partition(" per ")[0].strip()
        self.kind, self.size = kind_of(top) if top else ("unknown", 1)


def columns(run: Content) -> Iterator[Column]:
    found: dict[tuple[str, str, str | None], Column] = {}
    for quantity in quantities(run):
        if quantity.part == "scorecard" and quantity.role == "context":
            continue
        name, labels = _place(quantity)
        unit = "weight" if quantity.part == "weight" else quantity.unit
        if (key := (quantity.part, name, unit)) not in found:
            found[key] = Column(name, unit, [], [])
        found[key].labels.append(tuple(label.lower() for label in labels))
        found[key].values.append(quantity.value)
    if run.breakdown:
        yield Column("total", run.unit, [()], [total(run.breakdown.segments)])
    yield from found.values()


def _place(quantity: Quantity) -> tuple[str, tuple[str, ...]]:
    """The name of its column, and its labels."""
    if quantity.part in ("breakdown", "weight"):
        name = "weight" if quantity.part == "weight" else ""
        return name, (*quantity.labels, quantity.column or quantity.labels[0])
    name = "score" if quantity.part == "scorecard" else quantity.column or ""
    return name, quantity.labels[:_LABEL_COLUMNS]
