"""Fixtures that mock the machine, or force each plan on small inputs.

tests/test_plans.py confirms that the plans are taken.
"""

import os
import random
from collections import Counter

import numpy as np
import pytest

from fastclust._core.kernels.dispatch import INSTRUCTION_SET
from fastclust._neighbors import spanning_tree
from fastclust._utils import machine, parallel, thresholds
from fastclust.hierarchy import _planning

MANY_CASES = 100
NO_MATRIX = {"MATRIX_ROWS": 4, "MATRIX_ROWS_PER_COLUMN": 0}
TREE = {**NO_MATRIX, "TREE_SHARE": np.inf, "SPANNING_TREE_WIDTH": 128}
NO_TREE = {**NO_MATRIX, "TREE_SHARE": 0}
SORTED = {**NO_TREE, "SORTED_ROWS": 8, "ROWS_PER_LEADER": 4}
TINY_CACHE = {"LEAST_ROWS": 8, "_matrix_budget": lambda source, by_centroids: 0}
SHORT_LISTS = {
    "LINKAGE_LIST_LENGTH": 8,
    "TILE_LIST_LENGTH": 8,
    "TREE_LIST_LENGTH": 1,
    "SPARE_PLACES": 0,
    "few_components": lambda count: 3,
}
BYTES = {
    "BYTE_SCREEN_WIDTH": 4,
    "BYTE_SCREEN_PAIRS": 0,
    "DENSE_PAIR_COST": 1e12,
    "KMEANS_SCREEN_WIDTH": 4,
    "KMEANS_SCREEN_CENTRES": 2,
}
PATHS = {
    "matrix": {},
    "tree": {**TREE, "BOUNDED_WIDTH": 128},
    "lists from the tree": {**TREE, **SHORT_LISTS, "BOUNDED_WIDTH": 0},
    "lists": NO_TREE,
    "sorted lists": SORTED,
    "byte screen": {**SORTED, **TINY_CACHE, **BYTES, "CONTRACTION": 0},
    "short lists": {**NO_TREE, **SHORT_LISTS, "MATRIX_COST": np.inf},
    "lists to the end": {**NO_TREE, **TINY_CACHE, "CONTRACTION": 0},
    "row cache": {**NO_TREE, **TINY_CACHE, **SHORT_LISTS, "CONTRACTION": 1e9, "CACHE_YIELD": 1e9},
}
SEARCHES = {
    "matrix": {"TREE_SHARE": 0},
    "tree": TREE,
    "tree, short lists": {**TREE, **SHORT_LISTS, "LONGEST_LIST": 3},
    "tiles": SORTED,
    "tiles, byte screen": {**SORTED, **SHORT_LISTS, **BYTES},
    "tiles, short lists": {**NO_TREE, **SHORT_LISTS, "LONGEST_LIST": 8},
}


def pytest_collection_modifyitems(items):
    """Keep only the share CASE_SHARE of the cases of each test that has very many.

    The choice is fixed, and differs from one instruction set to another.
    """
    share = float(os.environ.get("CASE_SHARE", 1))
    tests = [item.nodeid.partition("[")[0] for item in items]
    cases, chances = Counter(tests), random.Random(INSTRUCTION_SET)
    items[:] = [
        item
        for item, test in zip(items, tests, strict=True)
        if cases[test] < MANY_CASES or chances.random() < share
    ]


def force(monkeypatch, constants):
    for name, value in constants.items():
        module = next(m for m in (thresholds, _planning, spanning_tree) if hasattr(m, name))
        monkeypatch.setattr(module, name, value)


@pytest.fixture(params=PATHS)
def each_path(request, monkeypatch):
    force(monkeypatch, PATHS[request.param])
    return request.param


@pytest.fixture(params=SEARCHES)
def each_search(request, monkeypatch):
    force(monkeypatch, SEARCHES[request.param])
    return request.param


@pytest.fixture(autouse=True)
def any_number_of_threads(monkeypatch):
    """A test that asks for seven threads gets them, however few processors there are."""
    monkeypatch.setattr(parallel, "processors", lambda: 64)


@pytest.fixture
def container(monkeypatch, tmp_path):
    """A function that mocks the process's control groups, and the files that hold their limits."""

    def enter(memberships, files):
        for name, text in {**files, "memberships": memberships}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(machine, "CGROUPS", str(tmp_path))
        monkeypatch.setattr(machine, "MEMBERSHIPS", str(tmp_path / "memberships"))
        for cached in "_cpu_quotas", "memory", "unthrottled_memory":
            monkeypatch.setattr(machine, cached, getattr(machine, cached).__wrapped__)

    return enter
