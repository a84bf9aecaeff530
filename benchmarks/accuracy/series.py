"""Seeded synthetic histories. Noise has a standard deviation of 1, and 4% of runs are outliers."""

import math
from itertools import accumulate


def noise(rng, n):
    """Outliers lie 4 to 10 deviations out; in half of the series, all on one side."""
    signs = rng.choice([(1,), (1, -1)])
    return [
        100 + rng.gauss(0, 1) + (rng.random() < 0.04) * rng.choice(signs) * rng.uniform(4, 10)
        for _ in range(n)
    ]


def step(rng, size=2.5):
    """The values, and the first run at the new level."""
    n = rng.randint(30, 120)
    at, size = rng.randint(n // 5, n - n // 5), rng.choice((size, -size))
    return [value + size * (i >= at) for i, value in enumerate(noise(rng, n))], at


def flat(rng):
    return noise(rng, rng.randint(30, 120))


def climb(rng):
    """From 2 to 100 deviations over the whole series."""
    values, rise = flat(rng), 2 * 50 ** rng.random()
    return [value + rise * i / len(values) for i, value in enumerate(values)]


def growth(rng):
    values, rate = flat(rng), rng.uniform(0.005, 0.04)
    return [value * (1 + rate) ** i for i, value in enumerate(values)]


def season(rng):
    height, period, phase = rng.uniform(1, 8), rng.choice((7, 12, 24, 30)), rng.random()
    return [
        value + height * math.sin(math.tau * (i / period + phase))
        for i, value in enumerate(flat(rng))
    ]


def weekends(rng):
    dip = rng.uniform(3, 30)
    return [value - dip * (i % 7 > 4) for i, value in enumerate(flat(rng))]


def random_walk(rng):
    return list(accumulate((rng.gauss(0, 1) for _ in flat(rng)), initial=100))


def counts(rng):
    """Small whole numbers, such as failing tests."""
    chance = rng.uniform(0.005, 0.15)
    return [sum(rng.random() < chance for _ in range(20)) for _ in flat(rng)]


def skewed(rng):
    return [rng.lognormvariate(3, 0.5) for _ in flat(rng)]


WITHOUT_SHIFTS = (flat, climb, growth, season, weekends, random_walk, counts, skewed)
