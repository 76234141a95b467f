"""Finds columns by name, and reads what a name suggests about its column."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from .._steps import listed
from .input import first_repeated, tidy


def as_list(value: Any) -> list[str]:
    """Return one value, or each of several, as a list of strings. None gives an empty list."""
    if value is None:
        return []
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(item) for item in (value if several else [value])]


def find_columns(wanted: Any, present: Collection[str], asker: str) -> list[str]:
    """Return the column for each wanted name. An error blames `asker` for a name that has none.

    Without an exact match, a name matches the one column that differs from it only in letter case,
    spaces, underscores and hyphens.
    """

    def key(name: str) -> str:
        return re.sub(r"[ _-]", "", name.casefold())

    names, found = [tidy(name) for name in as_list(wanted)], []
    exact, spare = {*present}, defaultdict(list)
    for name in exact - {*names}:
        spare[key(name)].append(name)
    for name in names:
        alike = [name] if name in exact else spare[key(name)]
        if len(alike) != 1:
            others = listed(list(present))
            raise ValueError(f"{asker} needs a column {name!r}, but the table has {others}")
        found += alike
    if twice := first_repeated(found):
        raise ValueError(f"{asker} names column {twice!r} twice")
    return found


def words_of(name: str) -> list[str]:
    """Split a name into lower-case words, at punctuation and where a capital starts a word."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, or if that is taken, the first of name_2, name_3, ... that is free."""
    numbered = (f"{name}_{i}" for i in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)
