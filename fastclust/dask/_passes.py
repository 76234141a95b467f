"""The two passes of k-means: adding rows up by their nearest centre, and picking distant rows."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import dask.array as da
import numpy as np

from .._core.kmeans.means import Means
from .._core.runtime.parallel import Team
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices
from ..kmeans._assignment import nearest_centres
from ._blocks import Block, reduce_blocks


class Tally(NamedTuple):
    """Totals over the rows that are nearest to each centre."""

    sizes: Indices
    residuals: Floats  # for each centre, the sum of the differences between its rows and it
    inertia: float
    digest: bytes  # a hash of the labels, which shows whether any changed without storing them


class Picks(NamedTuple):
    """Rows in descending order of score. Of rows that tie, the earlier comes first."""

    scores: Floats
    rows: Array
    labels: Array


def tally(table: da.Array, centres: Array, *, with_inertia: bool = False) -> Tally:
    """Assign each row to its nearest centre and add up the results, in one pass."""
    return reduce_blocks(partial(_tally, centres, with_inertia), _add, table)


def farthest(table: da.Array, centres: Array, count: int, seed: int | None = None) -> Picks:
    """The `count` rows farthest from their centres, leaving out any that lie on one.

    With a seed, each squared distance is divided by an exponential variate. That samples rows
    without replacement in proportion to their squared distances, with no pass to find the total.
    """
    picks: Picks = reduce_blocks(partial(_pick, centres, count, seed), partial(_best, count), table)
    return picks


def _assign(rows: Array, centres: Array) -> tuple[Array, Means]:
    labels = nearest_centres(Table(rows, "X"), centres)
    return labels, Means(Team(), rows, None, labels, centres.astype(np.float64))


def _tally(centres: Array, with_inertia: bool, block: Block) -> Tally:
    labels, means = _assign(block.floats(), centres)
    sizes = np.bincount(labels, minlength=len(centres))
    with np.errstate(invalid="ignore"):  # a centre may have no rows in this block
        residuals = np.nan_to_num(means.offsets()) * sizes[:, None]
    inertia = float(means.squares().sum()) if with_inertia else np.nan
    digest = hashlib.sha256(labels.astype(np.min_scalar_type(len(centres))).data).digest()
    return Tally(sizes, residuals, inertia, digest)


def _add(parts: Sequence[Tally]) -> Tally:
    sizes, residuals, inertias, digests = zip(*parts, strict=True)
    digest = hashlib.sha256(b"".join(digests)).digest()
    return Tally(np.sum(sizes, axis=0), np.sum(residuals, axis=0), sum(inertias), digest)


def _pick(centres: Array, count: int, seed: int | None, block: Block) -> Picks:
    rows = block.floats()
    labels, means = _assign(rows, centres)
    scores = means.squares()
    if seed is not None:
        scores /= np.random.default_rng([seed, block.start]).standard_exponential(len(scores))
    return _top(count, Picks(scores, rows, labels))


def _best(count: int, parts: Sequence[Picks]) -> Picks:
    return _top(count, Picks(*map(np.concatenate, zip(*parts, strict=True))))


def _top(count: int, picks: Picks) -> Picks:
    scores = picks.scores
    least = np.partition(scores, -count)[-count] if len(scores) > count else 0
    kept = np.flatnonzero((scores >= least) & (scores > 0))
    kept = kept[np.argsort(-scores[kept], kind="stable")[:count]]
    return Picks(scores[kept], picks.rows[kept], picks.labels[kept])
