"""The record of what `segment` did to a table, and helpers for its wording."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

MOST_LISTED = 20  # A longer list of names or rows would bury the sentence that it is in.


class Step(NamedTuple):
    """One thing that was done to a table.

    Attributes
    ----------
    option : str
        The name of the option that overrides it.
    text : str
        What was done, in whole sentences.

    See Also
    --------
    Segmentation : Lists its steps in `steps_`.

    Examples
    --------
    >>> print(Step("k", "Made 3 segments, as asked."))
    [k] Made 3 segments, as asked.
    """

    option: str
    text: str

    def __str__(self) -> str:
        return f"[{self.option}] {self.text}"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object]) -> str:
    """Join the first items with commas, and count the rest."""
    shown, rest = ", ".join(map(str, items[:MOST_LISTED])), len(items) - MOST_LISTED
    return f"{shown} and {rest:,} more" if rest > 0 else shown
