"""Whether a noisy quantity really changed, judged from separate executions."""

import math
import sys
from collections.abc import Sequence
from operator import sub
from typing import Literal, NamedTuple

from measure_widget.model.numbers import median

TYPICAL = 0.04  # Runs are assumed to scatter by this share until they show their own noise.
TYPICAL_RUNS = 2  # That assumption weighs as much as this many runs.
SURE = 2.1  # Standard errors that make a change. Unchanged code gets this far 3% of the time.
SUSPECT = 1.2  # Standard errors from a history's level that are worth another run.
MATTERS = 0.095  # Without a history, runs are asked for until a change of 10% is ruled out.
HICCUP = 0.2  # One run proves no change under 22%, for even a steady machine stumbles.
LONE_HICCUP = 0.6  # Against a single base run, nothing shows the noise: it takes 82%.
CROWD_HICCUP = 0.08  # The worst stumble in a job grows by this with the logarithm of its size.
WORST_HICCUP = 0.35  # It stops at 42%, so that a slowdown of 50% needs no second run.
SLOWEST_RUNNER = 1.0  # A slow machine explains a factor of 2.7 at most.
ENOUGH = 5  # This many runs make a history, and no side is asked for more.
RECENT = 10  # A history's level comes from this many runs at most, to keep up with the code.
APART = 4  # A run this many times the noise away from the others does not share their level.
DRIFT_BLOCKS = (5, 10, 20)  # Runs in a block. Short blocks see a quick drift, long ones a slow one.
DRIFT_STEPS = 6  # A drift adds up to this many run-to-run steps, which flat noise does not.


class Side(NamedTuple):
    """The runs before a change, or those after it."""

    values: list[float]  # One for each separate execution, oldest first. Never empty.
    together: int  # How many of the newest were made at one code state, within hours.
    error: float  # The standard error that the newest run reports, or 0. A floor on the noise.


class Suite(NamedTuple):
    """The job that a quantity was measured in."""

    size: int  # How many noisy quantities it judges.
    slowdown: float  # The logarithm of the factor by which most of them got worse, or 0.


ALONE = Suite(1, 0.0)


class Weighing(NamedTuple):
    """What the runs say about a change."""

    outcome: Literal["higher", "lower", "within_noise", "unsettled"]
    base: float
    new: float
    low: float  # The interval of `new - base`. It excludes 0 only for "higher" and "lower".
    high: float
    usual: tuple[float, float] | None  # Where the next unchanged run is expected.
    more_new: int
    more_base: int


class _Summary(NamedTuple):
    level: float
    runs: int  # How many runs the level is the mean of.
    noise: float  # The standard deviation of one run.
    freedom: float  # The degrees of freedom behind that deviation.


def suite_of(quantities: Sequence[tuple[Side, Side, bool]]) -> Suite:
    """Describe a job from the base, the new side and `higher_is_better` of each quantity."""
    slowdowns = []
    for base, new, higher_is_better in quantities:
        before, after = median(base.values[-3:]), median(new.values)
        if before > 0 and after > 0:
            rise = math.log(after) - math.log(before)
            slowdowns.append(-rise if higher_is_better else rise)
    # Of two middle values the lesser is taken, so that one regression is never a slow runner.
    common = sorted(slowdowns)[(len(slowdowns) - 1) // 2] if len(slowdowns) > 1 else 0.0
    return Suite(max(1, len(quantities)), min(max(common, 0.0), SLOWEST_RUNNER))


def weigh(
    base: Side,
    new: Side,
    suite: Suite = ALONE,
    higher_is_better: bool = False,
    on_machine: bool = True,
) -> Weighing:
    """Compare the runs at a new code state with those before it, by a cautious t-test.

    What is not measured `on_machine`, such as an accuracy, cannot stumble as a timing does. What
    is assumed of its noise shrinks to what its history shows.
    """
    values, base_runs, new_runs = base.values + new.values, len(base.values), len(new.values)
    # Points are logarithms (unit 0), or else shares of the largest value: 0.01 is about 1%.
    least = min(values)
    unit = 0.0 if least > 0 else max(map(abs, values)) or math.ulp(0.0)
    points = [value / unit for value in values] if unit else list(map(math.log, values))
    before = _of_base(points[:base_runs], base.together)
    after = _of_repeats(points[base_runs:])
    change = after.level - before.level
    floor = max(base.error / (unit or base.values[-1]), new.error / (unit or new.values[-1]))
    per_run = math.sqrt(1 / before.runs + 1 / after.runs)
    crowd = math.log(suite.size)  # The more quantities, the further one of them strays by chance.
    has_history = base_runs >= ENOUGH
    last_look = new_runs >= (ENOUGH - 1 if has_history else ENOUGH)

    typical = TYPICAL if on_machine or not has_history else min(before.noise or TYPICAL, TYPICAL)
    noise, errors = _noise(floor, typical, before, after)
    # A job shares its chance of a false alarm among its quantities, more strictly on a new look.
    shared = 2 * crowd if new_runs == 1 else 4 * crowd
    reach = errors * noise * per_run * math.sqrt(1 + shared / SURE**2)
    usual = None
    if has_history:
        reach = max(reach, SURE * after.noise / math.sqrt(after.runs))  # New runs must agree.
        noise, errors = _noise(floor, typical, before)
        calm = abs(change) <= noise * per_run * math.sqrt(SUSPECT**2 + crowd)
        room = errors * noise * math.sqrt(1 + 1 / before.runs)
        calm = calm or (not on_machine and abs(change) <= room)
        bottom = _value(before.level - room, unit)
        usual = (max(bottom, 0.0) if least >= 0 else bottom, _value(before.level + room, unit))
    else:
        calm = abs(change) + SURE * noise * per_run <= MATTERS

    runner = suite.slowdown if (change < 0) == higher_is_better else 0.0
    hiccup = _hiccup(base_runs, new_runs, last_look, crowd, runner) * typical / TYPICAL
    if unit and len(values) < ENOUGH:
        hiccup = math.inf  # Around zero, a share says nothing about how large noise can be.

    if reach < abs(change) <= hiccup < math.inf:
        reach = hiccup

    was = min(max(_value(before.level, unit), min(base.values)), max(base.values))
    now = min(max(_value(after.level, unit), min(new.values)), max(new.values))
    low = _finite(_value(after.level - reach, unit) - was)
    high = _finite(_value(after.level + reach, unit) - was)
    if not unit:  # However far a positive quantity falls, some of it is left.
        low, high = (max(end, math.nextafter(-was, 0.0)) for end in (low, high))
    if abs(change) > hiccup and (low > 0 or high < 0):
        return Weighing("higher" if low > 0 else "lower", was, now, low, high, usual, 0, 0)
    low, high = min(low, 0.0), max(high, 0.0)
    if calm or last_look:
        return Weighing("within_noise", was, now, low, high, usual, 0, 0)
    more_base = int(not has_history and base_runs <= new_runs)
    return Weighing("unsettled", was, now, low, high, usual, 1, more_base)


def is_wild(values: list[float]) -> bool:
    """Whether runs of one code state are further apart than any stumble explains."""
    return 0 < min(values) * math.exp(LONE_HICCUP) < max(values)


def split_at_jump(earlier: Side, latest: Side) -> tuple[Side, Side]:
    """Runs of one code state, divided where something other than the code changed for good."""
    values = earlier.values + latest.values
    group, jump = values[-earlier.together - 1 :], math.exp(HICCUP)
    if min(group) <= 0 or max(group) < min(group) * jump:
        return earlier, latest
    for at in range(len(group) - 2, 0, -1):
        if max(group[at - 1 : at + 1]) > min(group[at - 1 : at + 1]) * jump:
            before, after = group[:at], group[at:]
            if min(after) > max(before) * jump or min(before) > max(after) * jump:
                return Side(values[: -len(after)], at, 0), Side(after, len(after), latest.error)
            break
    return earlier, latest


def drift(values: list[float]) -> tuple[int, float, float] | None:
    """A steady movement one way, up to the newest run: its runs, and its first and last level."""
    runs = max(_moving_runs(values, block) for block in DRIFT_BLOCKS)
    if not runs:
        return None
    moving = values[-runs:]
    steps = list(map(sub, moving[1:], moving))
    step = median(map(abs, steps))
    # Each end is the middle one of three runs, carried on to the end at the pace of the others.
    start = _finite(median(moving[:3]) - median(steps[: DRIFT_BLOCKS[1]]))
    now = _finite(median(moving[-3:]) + median(steps[-DRIFT_BLOCKS[1] :]))
    if abs(now - start) > max(DRIFT_STEPS * step, MATTERS * abs(start)):
        return runs, start, now
    return None


def _hiccup(base_runs: int, new_runs: int, last_look: bool, crowd: float, runner: float) -> float:
    """The change that a stumble of the machine could explain, however quiet the runs have been."""
    worst_in_job = min(CROWD_HICCUP * crowd, WORST_HICCUP)
    if new_runs == 1:
        return max(worst_in_job, runner + (HICCUP if base_runs > 1 else LONE_HICCUP))
    # A history is from other days and machines, and a slow spell can outlast a few runs.
    spell = runner + HICCUP / new_runs if base_runs >= ENOUGH else 0.0
    if last_look:  # No further run can tell, so a spell no longer excuses a change that matters.
        return max(worst_in_job / new_runs, min(spell, MATTERS))
    return max(worst_in_job, min(spell, WORST_HICCUP))


def _moving_runs(values: list[float], block: int) -> int:
    """How many of the newest runs lie in blocks whose medians keep moving one way, or 0."""
    moves: list[float] = []  # Newest first.
    later = median(values[-block:]) if values else 0.0
    for end in range(len(values) - block, block - 1, -block):
        earlier = median(values[end - block : end])
        if earlier == later or (moves and (later > earlier) != (moves[0] > 0)):
            break
        moves.append(later - earlier)
        later = earlier
    while len(moves) > 1 and abs(moves[-1]) < 0.6 * abs(median(moves)):
        moves.pop()  # A block from before the movement is half a move away from its first block.
    if len(moves) + 1 < ENOUGH or max(map(abs, moves)) > abs(sum(moves)) / 2:
        return 0  # Too short, or mostly one step.
    return (len(moves) + 1) * block


def _of_base(points: list[float], together: int) -> _Summary:
    """Summarise a base that may span many code states, and may have changed level among them."""
    if len(points) <= max(together, 2):
        return _of_repeats(points)
    # A shift of level spoils only one step. Of normal noise, 85% of steps are under 2 deviations.
    steps = sorted(map(abs, map(sub, points[1:], points)))
    noise = steps[int(0.85 * (len(steps) - 1))] / 2
    now, apart = median(points[-3:]), APART * noise
    recent = points[-together:] if together >= 3 else points[-RECENT:]
    near = [point for point in recent if abs(point - now) <= apart]
    return _Summary(sum(near) / len(near), len(near), noise, len(steps) / 2)


def _of_repeats(points: list[float]) -> _Summary:
    """Summarise runs at one code state, without one wild run if at least three others agree."""
    if len(points) > 3:
        lowest, *middle, highest = sorted(points)
        if highest - middle[-1] > APART * max(middle[-1] - lowest, TYPICAL):
            points = [lowest, *middle]
        elif middle[0] - lowest > APART * max(highest - middle[0], TYPICAL):
            points = [*middle, highest]
    level, freedom = sum(points) / len(points), len(points) - 1
    noise = math.dist(points, [level] * len(points)) / math.sqrt(freedom or 1)
    return _Summary(level, len(points), noise, freedom)


def _noise(floor: float, typical: float, *sides: _Summary) -> tuple[float, float]:
    """The pooled noise of one run, and the standard errors that are `SURE` on so little data."""
    freedom = squares = 0.0
    for side in sides:
        freedom += side.freedom
        squares += side.freedom * side.noise**2
    freedom += TYPICAL_RUNS
    squares += TYPICAL_RUNS * typical**2
    student = math.sqrt(freedom * math.expm1(SURE**2 / (freedom - 0.5)))  # Wallace's formula.
    return max(math.sqrt(squares / freedom), floor), student


def _value(point: float, unit: float) -> float:
    """Turn a point back into a finite value."""
    if unit:
        return _finite(point * unit)
    return math.exp(point) if point < math.log(sys.float_info.max) else sys.float_info.max


def _finite(number: float) -> float:
    return min(max(number, -sys.float_info.max), sys.float_info.max)
