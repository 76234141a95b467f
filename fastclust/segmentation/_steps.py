"""The account that a segmentation gives of itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

MOST_LISTED = 20


class Step(NamedTuple):
    """One thing that was done to a table, and the name of the `option` that overrides it."""

    option: str
    text: str

    def __str__(self) -> str:
        return f"[{self.option}] {self.text}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object]) -> str:
    shown, rest = ", ".join(map(str, items[:MOST_LISTED])), len(items) - MOST_LISTED
    return f"{shown} and {rest:,} more" if rest > 0 else shown
