"""The classes whose form was different in format version 1, and how each becomes today's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._utils.types import Floats, Indices
from ..segmentation import Profile, Segmentation
from ..segmentation._describing.naming import AVERAGE, NOTABLE, TIE_DECIMALS
from ..segmentation._describing.summary import Summary
from ..segmentation._encoding.recipe import Recipe
from ..segmentation._reading.column import Column
from ..segmentation._reading.reader import Reader
from ._schema import FORMS, Each, floats, integers

TRAITS = 3  # Version 1 saved no names, but made each from this many columns. They must not change.
UNKNOWN = ("stability_", "natural_", "_baseline", "_tree")  # These become None.
ADDED = (*UNKNOWN, "left_out_", "_reader", "_alternatives")


def _recipe(columns: list[str], **state: Any) -> Recipe:
    return Recipe(np.arange(len(columns)), np.full(len(columns), np.nan), **state)


def _profile(
    columns: list[str],
    sizes: Indices,
    means: Floats,
    medians: Floats,
    contrasts: Floats,
    **state: Any,
) -> Profile:
    def name(own: Floats) -> str:
        strongest = np.argsort(-np.abs(own).round(TIE_DECIMALS), kind="stable")[:TRAITS]
        notable = [at for at in strongest if abs(own[at]) >= NOTABLE]
        traits = [f"{'high' if own[at] > 0 else 'low'} {columns[at]}" for at in notable]
        return ", ".join(traits) or AVERAGE

    shares, unknown = sizes / max(sizes.sum(), 1), np.full(len(sizes), np.nan)
    summaries = [
        Summary(
            Column(column, "number"),
            True,
            np.append(mean, shares @ mean),
            np.append(median, np.nan),
            np.empty((len(sizes) + 1, 0)),
            np.nan_to_num(contrast),
            float(shares @ np.nan_to_num(contrast) ** 2),
        )
        for column, mean, median, contrast in zip(
            columns, means.T, medians.T, contrasts.T, strict=True
        )
    ]
    names = list(map(name, contrasts))
    return Profile(names, sizes, rules=[], stability=unknown, _summaries=summaries, **state)


def _segmentation(_missing: list[str], _decimal: str, **state: Any) -> Segmentation:
    sources = tuple(Column(name, "number") for name in state["profile_"].columns)
    reader = Reader(sources, tuple(_missing), _decimal, None)
    state |= dict.fromkeys(UNKNOWN)
    return Segmentation(left_out_={}, _reader=reader, _alternatives=[], **state)


UPGRADES: dict[type, tuple[dict[str, Any], Callable[..., Any]]] = {
    Recipe: (
        {
            "columns": Each(str, "d"),
            **dict.fromkeys(["fills", "bends", "centres", "scales"], floats("d")),
            "unit_rows": bool,
        },
        _recipe,
    ),
    Profile: (
        {
            "columns": Each(str, "d"),
            **dict.fromkeys(["sizes", "outliers"], integers("segments")),
            "unassigned": int,
            **dict.fromkeys(["means", "medians", "contrasts"], floats("segments", "d")),
        },
        _profile,
    ),
    Segmentation: (
        {name: form for name, form in FORMS[Segmentation].items() if name not in ADDED}
        | {"_missing": Each(str), "_decimal": str},
        _segmentation,
    ),
}
