"""A measured row, its verdict, and the Markdown table of a suite."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

RATE = "/s"


@dataclass
class Row:
    """Times are in seconds. Lower is better in every unit but a rate."""

    job: str
    ours: float
    unit: str = "s"
    small: float | None = None
    """Ours again, at the suite's smaller size."""
    peer: tuple[str, float] | None = None
    floor: tuple[str, float] | None = None
    faster: float | None = None
    """Target: this many times better than the peer."""
    under: float | None = None
    """Target: below this figure."""
    growth: float | None = None
    """Target: at most this many times the figure at the smaller size."""

    @property
    def ratio(self) -> float:
        assert self.peer
        return self.ours / self.peer[1] if self.unit == RATE else self.peer[1] / self.ours

    def targets(self) -> dict[str, bool]:
        """Each target in words, and whether it is met."""
        targets = {}
        if self.faster:
            targets[f"ratio ≥ {self.faster:g}"] = self.ratio >= self.faster
        if self.under:
            targets[f"< {figure(self.under, self.unit, trim=True)}"] = self.ours < self.under
        if self.growth:
            targets[f"growth ≤ {self.growth:g}"] = self.ours <= self.small * self.growth
        return targets

    @property
    def missed(self) -> bool:
        return not all(self.targets().values())


def figure(value: float, unit: str, trim: bool = False) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    decimals = max(0, 1 - math.floor(math.log10(value))) if value > 0 else 0
    digits = f"{value:,g}" if trim else f"{value:,.{min(decimals, 3)}f}"
    return f"{digits}{'' if unit in (RATE, '%', '×') else ' '}{unit}"


def table(rows: Sequence[Row], sizes: Sequence[str]) -> str:
    """Columns that no row fills are left out."""
    columns = zip(
        ["Job", *sizes, "Growth", "Peer", "Ratio", "Floor", "Target", "Result"],
        *map(_cells, rows),
        strict=True,
    )
    heading, *body = zip(*(column for column in columns if any(column[1:])), strict=True)
    lines = [heading, ["---"] * len(heading), *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cells(row: Row) -> list[str]:
    def named(other: tuple[str, float] | None) -> str:
        return f"{other[0]} {figure(other[1], row.unit)}" if other else ""

    targets = row.targets()
    return [
        row.job,
        figure(row.small, row.unit) if row.small else "",
        figure(row.ours, row.unit),
        figure(row.ours / row.small, "×") if row.small else "",
        named(row.peer),
        figure(row.ratio, "×") if row.peer else "",
        named(row.floor),
        ", ".join(targets),
        "**missed**" if row.missed else "met" if targets else "",
    ]
