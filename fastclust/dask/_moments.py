"""The sizes, means and scatter of labelled rows, in one pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import dask.array as da
import numpy as np

from .._utils.float_range import SAFE_HIGH, SAFE_LOW
from .._utils.table import Table
from .._utils.types import Array, Floats
from ..metrics._labels import as_labelling
from ..metrics._scatter import anchored_means
from ._blocks import Block, reduce_blocks


class Moments(NamedTuple):
    """The size and mean of each cluster, and the scatter within the clusters.

    A mean is stored as an anchor, which is one of the cluster's rows, plus an offset. This keeps
    its precision when the data lie far from the origin.
    """

    labels: Array
    sizes: Floats
    anchors: Floats
    offsets: Floats
    within: float  # the sum of the squared distances from the rows to their means
    magnitude: float  # the largest absolute value in the rows


def moments(table: da.Array, labels: da.Array | None = None) -> Moments:
    """Measure the clusters, or the whole table as one. Refuse values that are unsafe to square."""
    whole = reduce_blocks(_measure, _join, table, labels)
    if whole.magnitude and not SAFE_LOW <= whole.magnitude <= SAFE_HIGH:
        raise ValueError(
            f"the largest value in X is {whole.magnitude:.3g}, and must lie between "
            f"{SAFE_LOW:.0e} and {SAFE_HIGH:.0e}; scale the data"
        )
    return whole


def _measure(block: Block) -> Moments:
    rows = block.floats()
    magnitude = Table(rows, "X").extent.magnitude
    labels = np.zeros(len(rows), int) if block.labels is None else block.labels
    labelling = as_labelling(labels, len(rows))
    anchors, offsets, squares = anchored_means(rows, labelling)
    sizes = labelling.sizes.astype(np.float64)
    return Moments(labelling.values, sizes, anchors, offsets, float(squares.sum()), magnitude)


def _join(parts: Sequence[Moments]) -> Moments:
    """Combine parts. The total scatter is that within the parts plus that between their means."""
    *arrays, withins, magnitudes = zip(*parts, strict=True)
    labels, sizes, anchors, offsets = map(np.concatenate, arrays)
    labelling = as_labelling(labels, len(labels))
    shared = anchors[np.unique(labelling.codes, return_index=True)[1]]
    means = anchors - shared[labelling.codes] + offsets
    near, rest, squares = anchored_means(means, labelling, sizes)
    within = sum(withins) + float((sizes * squares).sum())
    totals = np.bincount(labelling.codes, sizes).astype(np.float64)
    return Moments(labelling.values, totals, shared, near + rest, within, max(magnitudes))
