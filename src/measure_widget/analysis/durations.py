"""Benchmark tools count in seconds. People read 1.5e-7 s better as 150 ns."""

from measure_widget.model.numbers import format_number, format_quantity
from measure_widget.model.units import measure_of

_SMALLER = ((1e3, "ms"), (1e6, "µs"), (1e9, "ns"))


def is_seconds(unit: str | None) -> bool:
    return measure_of(unit or "") == ("time", 1)


def fitting_unit(value: float, unit: str | None) -> tuple[float, str | None]:
    """What to multiply by, and the unit to show. Only a fraction of a second gets another."""
    if is_seconds(unit) and 1e-12 <= abs(value) < 1:
        return next((it for it in _SMALLER if abs(value) * it[0] >= 1), _SMALLER[-1])
    return 1, unit


def spoken(value: float, unit: str | None = "s", digits: int = 4) -> str:
    factor, unit = fitting_unit(value, unit)
    return format_quantity(value * factor, unit, digits)


def spoken_range(low: float, high: float, unit: str | None) -> str:
    factor, unit = fitting_unit(max(abs(low), abs(high)), unit)
    return f"{format_number(low * factor)} to {format_quantity(high * factor, unit)}"
