"""A number's headline, and how it has moved, in words."""

from measure_widget.analysis.durations import fitting_unit, spoken_range
from measure_widget.analysis.judge import direction
from measure_widget.analysis.phrases import change_text, sentence
from measure_widget.model.findings import Delta, Shift
from measure_widget.model.numbers import counted, format_number
from measure_widget.model.quantities import Quantity
from measure_widget.model.times import now
from measure_widget.model.units import measure_of
from measure_widget.panel.views import Headline, Text, Tone

NO_BRANCH = "no branch"
DIGITS = 6
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "unsettled": "warn"}


def headline(quantity: Quantity, delta: Delta | None) -> Headline:
    note = delta_text(delta, quantity.unit) if delta else None
    value = quantity.value
    factor, unit = fitting_unit(value, quantity.unit)
    text = format_number(value, DIGITS) if factor == 1 else format_number(value * factor)
    return Headline(value=text, unit=unit, note=note)


def spread_text(quantity: Quantity, statistic: str | None) -> Text | None:
    """What the filer said of the number: which statistic, of how many repeats, in what interval."""
    repeats = counted(len(quantity.repeats), "repeat") if quantity.repeats else None
    parts = [" of ".join(filter(None, [statistic, repeats]))]
    if quantity.low is not None and quantity.high is not None:
        parts.append(f"interval {spoken_range(quantity.low, quantity.high, quantity.unit)}")
    text = " · ".join(filter(None, parts))
    return Text(text=text, tone="muted") if text else None


def delta_text(delta: Delta, unit: str | None, base: str | None = None) -> Text:
    """Against the previous run or, if one is named, a base branch."""
    return Text(text=sentence(delta, unit, base), tone=verdict_tone(delta))


def verdict_tone(delta: Delta) -> Tone:
    return _TONES.get(delta.verdict, "warn" if delta.drift else "muted")


def shift_text(shift: Shift, higher_is_better: bool | None) -> Text:
    rise = shift.after - shift.before
    size = change_text(rise, shift.percent, shift.unit).lstrip("+-")
    tone = tone_of(rise, higher_is_better)
    word = {"good": "better", "bad": "worse"}.get(tone, "higher" if rise > 0 else "lower")
    if higher_is_better is False and (measure_of(shift.unit or "") or [None])[0] == "time":
        word = "slower" if rise > 0 else "faster"
    day = f"{shift.measured_at.day} {shift.measured_at:%b}"
    if (now() - shift.measured_at).days > 300:
        day += f" {shift.measured_at.year}"
    commit = f" ({shift.commit[:7]})" if shift.commit else ""
    return Text(text=f"{'▲' if rise > 0 else '▼'} {size} {word} since {day}{commit}", tone=tone)


def tone_of(change: float, higher_is_better: bool | None) -> Tone:
    return _TONES.get(direction(change, higher_is_better), "plain")
