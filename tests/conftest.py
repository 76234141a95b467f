"""Fixtures that force each path through the core on small inputs."""

import numpy as np
import pytest

from fastclust import _clumps, _searching, _spanning
from fastclust.hierarchy import _agglomeration, _linkage

MODULES = _agglomeration, _clumps, _linkage, _searching, _spanning
TREE = {"BRIEF_ROWS": 0, "MATRIX_ROWS": 0, "SMALL": 4, "TREE_SHARE": np.inf, "WIDEST_TREE": 128}
NO_TREE = {"BRIEF_ROWS": 0, "MATRIX_ROWS": 0, "SMALL": 4, "TREE_SHARE": 0}
CLUMPS = {**NO_TREE, "LEAST_CLUMPED": 8, "CLUMP": 4}
TINY_CACHE = {"LEAST_ROWS": 8, "_matrix_budget": lambda clusters: 0}
SHORT_LISTS = {
    "LIST_LENGTH": 8,
    "PASS_LIST_LENGTH": 8,
    "TREE_LIST_LENGTH": 1,
    "SPARE": 0,
    "FEW_COMPONENTS": 3,
}
PATHS = {
    "matrix": {},
    "tree": {**TREE, "BOXED_WIDTH": 128},
    "lists from the tree": {**TREE, **SHORT_LISTS, "BOXED_WIDTH": 0},
    "lists": NO_TREE,
    "clumps": CLUMPS,
    "short lists": {**NO_TREE, **SHORT_LISTS, "MATRIX_COST": np.inf},
    "lists to the end": {**NO_TREE, **TINY_CACHE, "CONTRACTION": 0},
    "row cache": {**NO_TREE, **TINY_CACHE, **SHORT_LISTS, "CONTRACTION": 1e9, "CACHE_YIELD": 1e9},
}
SEARCHES = {
    "matrix": {"TREE_SHARE": 0},
    "tree": TREE,
    "tree, short lists": {**TREE, **SHORT_LISTS, "LONGEST_LIST": 3},
    "tiles": CLUMPS,
    "tiles, short lists": {**NO_TREE, **SHORT_LISTS, "LONGEST_LIST": 8},
}


def force(monkeypatch, constants):
    for name, value in constants.items():
        [module] = [m for m in MODULES if hasattr(m, name)]
        monkeypatch.setattr(module, name, value)


@pytest.fixture(params=PATHS)
def each_path(request, monkeypatch):
    force(monkeypatch, PATHS[request.param])


@pytest.fixture(params=SEARCHES)
def each_search(request, monkeypatch):
    force(monkeypatch, SEARCHES[request.param])
