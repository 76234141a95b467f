"""What a contest is, and estimates of the peers' seconds for n rows and d columns."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import fastclust

FIXED_SECONDS = 0.15  # Even the quickest cell takes this long, since it is repeated.


class Contest(NamedTuple):
    name: str
    cost: Callable
    calls: Callable  # This takes the data, and returns our call and then the peers'.
    kinds: tuple = ("dense",)


def all_pairs(n, d):
    return FIXED_SECONDS + n * n * (d + 40) * 2e-10


def by_products(n, d):
    return FIXED_SECONDS + n * n * (d / 200 + 4) * 1e-9


def matrices(cost):
    """These peers hold several whole matrices, which at 30,000 rows would not fit in memory."""
    return lambda n, d: cost(n, d) if n < 30_000 else np.inf


def each_row(n, d):
    return FIXED_SECONDS + n * (d + 10) * 3e-8


def searches(n, d):
    return FIXED_SECONDS + n * 1e-5 if d <= 3 else by_products(n, d)


def times(factor, cost):
    return lambda n, d: FIXED_SECONDS + factor * (cost(n, d) - FIXED_SECONDS)


def same_call(name, module, arguments, **options):
    """The calls of a function that has the same name and arguments in the peer's module."""

    def calls(X):
        given = arguments(X)
        return [partial(getattr(m, name), *given, **options) for m in (fastclust, module)]

    return calls
