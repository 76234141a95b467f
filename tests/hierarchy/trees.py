"""Trees of many shapes, for the tests of what is done with a tree."""

import numpy as np
import pytest
from scipy.cluster import hierarchy

from ..datasets import MARKS, noise
from ..oracles import METHODS

STUDENTS = hierarchy.linkage(MARKS, "complete")
ONE_LEAF = np.empty((0, 4))


def arbitrary(count, seed=0):
    """A valid tree with children in either order, and heights in no order at all."""
    rng = np.random.default_rng(seed)
    sizes, rows = dict.fromkeys(range(count), 1), []
    for node in range(count, 2 * count - 1):
        a, b = rng.choice(list(sizes), 2, replace=False)
        sizes[node] = sizes.pop(a) + sizes.pop(b)
        rows.append([a, b, rng.uniform(0.1, 3), sizes[node]])
    return np.array(rows)


def ladder(count):
    """The deepest tree: row i adds leaf i + 1, at height i + 1."""
    steps = np.arange(1.0, count)
    Z = np.column_stack([steps, count + steps - 2, steps, steps + 1])
    Z[0, :2] = 0, 1
    return Z


UNTIED = {method: hierarchy.linkage(noise(60, 3), method) for method in METHODS}
TREES = {
    **UNTIED,
    "ties": hierarchy.linkage(noise(80, 2).round(1), "single", "cityblock"),
    "arbitrary": arbitrary(50),
    "ladder": ladder(30),
    "pair": ladder(2),
}
each_tree = pytest.mark.parametrize("Z", TREES.values(), ids=TREES)
