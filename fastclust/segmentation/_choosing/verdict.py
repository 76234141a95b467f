"""Judges whether segments are natural groups, and says in plain words how far to trust them."""

from __future__ import annotations

import numpy as np

from ..._utils.table import Table
from ..._utils.types import Floats
from ...selection import WEAK, KChoice
from ...validity._stability import DOUBTFUL, STABLE
from ...validity._structure import find_structure
from .._encoding.recipe import Recipe

# In fewer rows than this, the test may miss groups whose silhouette suggests a real structure.
FEW_ROWS, REASONABLE = 50, 0.5
NEAR_BEST = 0.75  # Segments with less of the best k's silhouette slice or join the natural groups.
NATURE = {
    True: "They are natural groups: the rows gather in them more than structureless data would.",
    False: (
        "They are convenient divisions, not natural groups, so other rows might give another "
        "number of them, with other borders."
    ),
    None: "There are too few rows or segments to tell whether they are natural groups.",
}


def has_structure(values: list[Floats], recipe: Recipe, k: int, seed: int) -> bool | None:
    """Compare some rows with structureless data.

    Each whole number is first spread over the gap to the next, or else any small count, and any
    yes and no, would pass for groups.
    """
    features = recipe.features(values)
    noise = np.random.default_rng(seed).random((len(features), len(recipe.owners))) - 0.5
    for at, (owner, bend) in enumerate(zip(recipe.owners, recipe.bends, strict=True)):
        if not (values[owner] % 1 > 0).any():
            features[:, at] += noise[:, at] / (bend * np.cosh(features[:, at]) if bend else 1)
    points = Table.of(recipe.scaled(features), "X").checked()
    # Rescaling would undo the weights, and then any category would pass for groups.
    return find_structure(points, "euclidean", k, seed, rescales=False).found


def are_natural(structure: bool | None, choice: KChoice | None, k: int, rows: int) -> bool | None:
    """Return whether the table has natural groups, and k segments follow them."""
    if structure is None or choice is None or k not in choice.table["k"]:
        return structure
    silhouettes = choice.table["silhouette"]
    own = silhouettes[choice.table["k"] == k][0]
    if not structure:
        return None if rows < FEW_ROWS and own >= REASONABLE else False
    return bool(own >= max(WEAK, NEAR_BEST * silhouettes.max()))


def steadiness(score: float) -> str:
    """Return a word for an agreement between resamples."""
    return "stable" if score >= STABLE else "fairly stable" if score >= DOUBTFUL else "unstable"


def verdict(stability: float | None, natural: bool | None) -> str:
    if stability is None:
        nature = "" if natural is None else f" {NATURE[natural]}"
        return f"The stability of the segments was not measured.{nature}"
    outcome = {
        "stable": "much the same ones come back",
        "fairly stable": "similar ones come back, with some rows moved",
        "unstable": "different ones often come back, so do not rely on them",
    }[steadiness(stability)]
    return (
        f"The segments are {steadiness(stability)}: when the rows are resampled, with the same "
        f"number of segments, {outcome} (agreement {stability:.2f} out of 1). {NATURE[natural]}"
    )
