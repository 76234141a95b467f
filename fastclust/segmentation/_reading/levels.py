"""Reads columns of words: yes or no, ordered answers, and categories."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..._utils.types import Floats, Indices
from .cells import BLANKS, as_text
from .input import tidy

if TYPE_CHECKING:
    import pandas as pd

NO_YES = ("no", "yes")
CHECKBOX = ("blank", "yes")  # Such a column has only ticks, so an empty cell is an answer.
MOST_LEVELS = 200  # The rarer levels of a category are pooled.
SPELLINGS = {
    "no": "no n false f 0 off nein falsch non faux não nao nee nej nie falso ✗",
    "yes": "yes y true t 1 on ja j wahr oui vrai sí si sì sim tak verdadero ✓ x",
}
ANSWERS = {each: answer for answer, spellings in SPELLINGS.items() for each in spellings.split()}
# These answers have no place in an order, so among ordered answers they are missing values.
NO_OPINION = r"do(n.?t| not) know|not (sure|applicable)|unsure|unknown|no opinion|prefer not.*"
# Each scale rises from left to right. Answers that a slash joins have the same rank.
SCALES = (
    "never, almost never/very rarely, rarely/seldom, occasionally, sometimes, often/frequently, "
    "usually/very often, almost always, always",
    "never, yearly/annually, quarterly, monthly, fortnightly, weekly, daily",
    "none, very low, low, medium/med/mid/middle/moderate/average/normal, high, very high",
    "none, mild, moderate, marked, severe",
    "terrible/very poor/very bad, poor/bad, below average, fair, average/ok/okay/neutral, "
    "above average, good, very good, great, excellent, outstanding",
    "not at all, slightly/a little, somewhat, moderately, very/a lot, extremely",
    "xs, s/small, m/medium, l/large, xl/extra large, xxl",
    "bronze, silver, gold, platinum, diamond",
)
# An answer such as "strongly disagree" is a strength, then perhaps a negation, then an attitude.
STRENGTHS = {
    **dict.fromkeys(["slightly"], 1),
    **dict.fromkeys(["somewhat", "moderately", "fairly", "tend to"], 2),
    **dict.fromkeys(["", "quite", "mostly"], 3),
    **dict.fromkeys(["very", "strongly", "highly"], 4),
    **dict.fromkeys(["extremely", "completely", "totally", "at all"], 5),
}
ATTITUDE = (
    rf"(not )?({'|'.join(STRENGTHS)}) ?(dis|un)?"
    "(?:agree|satisfied|likely|important|happy|interested|useful|helpful|confident|comfortable)"
)
NEUTRAL = r"neutral|undecided|neither.*"
# A band or a numbered answer, such as "18-24", "under $50k" or "1 - poor", is ranked by its first
# number, times its unit. In "6-12 months", that is the unit of the second number.
MULTIPLES = {"k": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
HOURS = {"minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 730, "year": 8760}
BAND_UNITS = MULTIPLES | HOURS
QUANTITY = rf"([0-9][0-9,.]*)\+? ?(?:({'|'.join(BAND_UNITS)})s?\b)?"
BAND = (
    r"(<|under|below|less than|up to)?(?:[>=≤≥$€£ ]|over|above|more than)*"
    rf"{QUANTITY}(?:(?:[-\u2013$€£ ]|to)+{QUANTITY})?"
)


def key_of(level: str) -> str:
    """Return the form in which spellings are compared. A number loses a decimal part of zero."""
    words = unicodedata.normalize("NFC", level).casefold().replace("_", " ").split()
    return re.sub(r"(?<=[0-9])[.,]0$", "", " ".join(words))


def _distinct(cells: pd.Series, missing: Collection[str]) -> tuple[Indices, list[str]]:
    """Return each cell's place among the distinct spellings, in which a missing value is ""."""
    places, spellings = as_text(cells).factorize()
    blanks = ({*BLANKS} - {"none"}) | {*map(key_of, missing)}  # "None" may be an answer.
    return places, ["" if key_of(each) in blanks else tidy(each) for each in spellings]


def count_levels(cells: pd.Series, missing: Collection[str]) -> dict[str, int]:
    """Count each level under its commonest spelling, from the commonest level."""
    places, spellings = _distinct(cells, missing)
    found = zip(np.bincount(places).tolist(), spellings, strict=True)
    counts, usual = Counter[str](), dict[str, str]()
    for count, spelling in sorted(found, key=lambda pair: (-pair[0], pair[1])):
        if spelling:
            counts[usual.setdefault(key_of(spelling), spelling)] += count
    return dict(counts.most_common())


def is_yes_no(levels: Collection[str]) -> bool:
    """Return whether the levels are spellings of yes and no, of which both occur."""
    keys = {*map(key_of, levels)} - {"none"}
    return {*map(ANSWERS.get, keys)} == {*NO_YES} and "x" not in keys


def is_checkbox(levels: Collection[str]) -> bool:
    """Return whether the levels all mean yes. Two letters, such as X and Y, are two answers."""
    keys = {*map(key_of, levels)}
    letters = [key for key in keys if len(key) == 1 and key.isalpha()]
    return {*map(ANSWERS.get, keys)} == {"yes"} and len(letters) < len(NO_YES)


def in_order(levels: Collection[str]) -> list[str] | None:
    """Sort answers from the lowest, or return None if they are not all on one known scale."""
    keys = {each: key_of(each) for each in levels if not re.fullmatch(NO_OPINION, key_of(each))}
    scales = [
        {word: rank for rank, words in enumerate(scale.split(", ")) for word in words.split("/")}
        for scale in SCALES
    ]
    rankings: list[Callable[[str], float | None]] = [scale.get for scale in scales]
    for rank_of in (*rankings, _attitude, _band):
        ranks = {level: rank for level, key in keys.items() if (rank := rank_of(key)) is not None}
        if len({*ranks.values()}) == len(keys) > 1:
            return sorted(ranks, key=ranks.__getitem__)
    return None


def _attitude(key: str) -> float | None:
    if found := re.fullmatch(ATTITUDE, key):
        return -STRENGTHS[found[2]] if found[1] or found[3] else STRENGTHS[found[2]]
    return 0 if re.fullmatch(NEUTRAL, key) else None


def _band(key: str) -> float | None:
    def number(text: str) -> float:
        digits = re.sub(r"[.,](?=[0-9]{3})", "", text).replace(",", ".").split(".")
        return float(".".join(digits[:2]))

    if not (found := re.match(BAND, key)):
        return None
    is_below, first, unit, second, second_unit = found.groups()
    if not unit and second and number(first) <= number(second):
        unit = second_unit
    rank = number(first) * BAND_UNITS.get(unit, 1)
    return float(np.nextafter(rank, -np.inf)) if is_below else rank


def positions_of(
    cells: pd.Series, levels: Sequence[str], missing: Collection[str], unknown: float
) -> Floats:
    """Return the position of each cell among the levels, or NaN for a missing value."""
    known = {"": np.nan, "none": np.nan} | {key_of(each): at for at, each in enumerate(levels)}
    if tuple(levels) in (NO_YES, CHECKBOX):
        known |= {spelling: NO_YES.index(answer) for spelling, answer in ANSWERS.items()}
        known[""] = 0 if tuple(levels) == CHECKBOX else np.nan
    places, spellings = _distinct(cells, missing)
    positions = [
        known.get(key, np.nan if re.fullmatch(NO_OPINION, key) else unknown)
        for key in map(key_of, spellings)
    ]
    return np.array(positions, np.float64)[places]
