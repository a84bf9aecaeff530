"""What is under an average: its total, and a change split into mix and rate effects."""

import math
from collections import defaultdict
from collections.abc import Sequence

from measure_widget.analysis.arithmetic import shares, weighted_mean
from measure_widget.analysis.likeness import comparable
from measure_widget.model.content import Content
from measure_widget.model.evidence import Breakdown, Segment
from measure_widget.model.findings import BreakdownSummary, GroupTotal, SegmentEffect

_Parts = dict[tuple[str | None, str], tuple[float, float]]
"""Share and value, by group and name."""


def total(segments: Sequence[Segment]) -> float:
    return weighted_mean([part.value for part in segments], [part.weight for part in segments])


def summarize(run: Content, previous: Content | None) -> BreakdownSummary | None:
    """Effects are given if `previous` is a comparable breakdown by the same dimension."""
    if run.breakdown is None:
        return None
    now = _parts(run.breakdown, 1)
    summary = BreakdownSummary(
        total=total(run.breakdown.segments),
        mix_effect=None,
        rate_effect=None,
        groups=_group_totals(run.breakdown),
    )
    earlier = previous and previous.breakdown
    factor = previous and comparable(previous, run)
    if earlier and factor and earlier.by.casefold() == run.breakdown.by.casefold():
        effects = _effects(_parts(earlier, factor), now)
        mix = sum(effect.mix_effect or 0 for effect in effects)
        rate = sum(effect.rate_effect or 0 for effect in effects)
        before = total(earlier.segments) * factor
        values = (effect.value_before or 0 for effect in effects)
        if all(map(math.isfinite, (mix, rate, before, *values))):
            summary.mix_effect, summary.rate_effect = mix, rate
            summary.total_before, summary.segments = before, effects
            return summary
    summary.segments = _effects({}, now)
    return summary


def by_group(breakdown: Breakdown) -> dict[str, list[Segment]]:
    """The segments of each group that have any weight."""
    groups = defaultdict(list)
    for segment in breakdown.segments:
        if segment.group is not None and segment.weight:
            groups[segment.group].append(segment)
    return groups


def at_same_mix(groups: Sequence[list[Segment]]) -> list[float] | None:
    """Each group's total over the segments that all have, weighted by their pooled size."""
    named = [{part.name: part for part in group} for group in groups]
    common = [name for name in named[0] if all(name in parts for parts in named)]
    weights = [sum(parts[name].weight / len(named) for parts in named) for name in common]
    if not any(weights):
        return None
    return [weighted_mean([parts[name].value for name in common], weights) for parts in named]


def _group_totals(breakdown: Breakdown) -> list[GroupTotal]:
    groups = by_group(breakdown)
    adjusted = at_same_mix(list(groups.values())) if groups else None
    return [
        GroupTotal(name=name, total=total(parts), adjusted=adjusted[i] if adjusted else None)
        for i, (name, parts) in enumerate(groups.items())
    ]


def _parts(breakdown: Breakdown, factor: float) -> _Parts:
    segments = breakdown.segments
    return {
        (part.group, part.name): (share, float(part.value) * factor)
        for part, share in zip(segments, shares([part.weight for part in segments]), strict=True)
    }


def _effects(before: _Parts, after: _Parts) -> list[SegmentEffect]:
    """Midpoint weights make the split exact. A segment that comes or goes is all mix."""
    effects = []
    for key in after | before:
        old, new = before.get(key), after.get(key)
        (old_share, old_value), (share, value) = old or (0.0, 0.0), new or (0.0, 0.0)
        # The value of a segment with no weight says nothing.
        old_value, value = old_value if old_share else value, value if share else old_value
        mix = (share - old_share) * (old_value / 2 + value / 2)
        rate = (value - old_value) * (old_share + share) / 2
        effects.append(
            SegmentEffect(
                group=key[0],
                name=key[1],
                share_before=old[0] if old else None,
                value_before=old[1] if old else None,
                share=new[0] if new else None,
                value=new[1] if new else None,
                mix_effect=mix if before else None,
                rate_effect=rate if before else None,
            )
        )
    return effects
