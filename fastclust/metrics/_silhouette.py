"""Silhouettes of any number of labellings, from one pass over the distances.

A cell is a largest group of rows that share a cluster in every labelling. Each cluster is a union
of cells, so the sums of the distances to the cells give the sums to the clusters of all of them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

import numpy as np

from .._core.distance.silhouette_sums import SilhouetteSums
from .._core.distance.source import Source
from .._core.distance.sparse import Sparse
from .._core.kmeans.sparse_centres import SparseCentres
from .._utils.config import config, memory_limit
from .._utils.parallel import teamwork
from .._utils.table import Table
from .._utils.types import Floats, Indices
from ..distance import cdist
from ..distance._sparse import about_medians
from ._labels import Labelling, as_labelling
from ._scatter import scatter_of, sparse_means

# Up to this many cells, all the sums fit in linear memory, so each distance is computed only once.
FEW_CELLS = 256
BATCH_BYTES = 64 << 20  # With more cells, rows go in batches whose sums take at most this much.
BATCH_MULTIPLE = 64  # A batch is a multiple of this many rows, so that it fills whole tiles.
MEANS_HEADROOM = 8  # Batches in `_from_means` are this much smaller, since NumPy copies them.
SUM_COST = 0.1  # Nanoseconds for each pair, in addition to computing its distance.


def silhouettes(
    source: Source, labellings: list[Labelling], items: Indices | None = None
) -> list[Floats]:
    """Each labelling's silhouettes. `items` picks the labelled rows of a precomputed source."""
    if source.has_centroids and source.points is not None:
        points = source.points.to_array()
        return [_from_means(points, labelling) for labelling in labellings]
    if source.has_sparse_centroids:
        return [_from_sparse_means(cast("Sparse", source), labelling) for labelling in labellings]
    count = len(labellings[0].codes)
    cells = labellings[0]
    for labelling in labellings[1:]:
        cells = as_labelling(cells.codes * len(labelling.sizes) + labelling.codes, count)
    members = np.empty(len(cells.sizes), np.intp)
    members[cells.codes] = np.arange(count)
    results = [np.empty(count) for _ in labellings]
    for rows, sums in _sums_by_cell(source, cells, items):
        for labelling, result in zip(labellings, results, strict=True):
            totals = sums
            if labelling is not cells:
                totals = np.zeros((len(labelling.sizes), len(rows)))
                for cluster, cell_sums in zip(labelling.codes[members], sums, strict=True):
                    totals[cluster] += cell_sums
            result[rows] = widths(totals / labelling.sizes[:, None], labelling, rows)
    return results


def _sums_by_cell(
    source: Source, cells: Labelling, items: Indices | None
) -> Iterator[tuple[Indices, Floats]]:
    """Batches of rows, with the sum of each row's distances to each cell."""
    count, cell_count = len(cells.codes), len(cells.sizes)
    order = np.arange(count, dtype=np.intp)
    if not source.is_stored:  # A stored matrix is quick to read only in its own order.
        order = np.argsort(cells.codes, kind="stable")
    step = count if cell_count <= FEW_CELLS else _batch_rows(cell_count)
    with teamwork(count**2 / 2 * (source.cost + SUM_COST)) as team:
        ids = order if items is None else items[order]
        sums = SilhouetteSums(team, source, ids, cells.codes[order], cell_count)
        for start in range(0, count, step):
            yield order[start : start + step], sums.compute(start, min(start + step, count))


def _batch_rows(cells: int) -> int:
    room = min(BATCH_BYTES, memory_limit() // 2) // (8 * cells)
    return max(room // BATCH_MULTIPLE, 1) * BATCH_MULTIPLE


def _from_means(points: Floats, labelling: Labelling) -> Floats:
    """Silhouettes under squared Euclidean distance, in linear time.

    A point's mean distance to a cluster is its distance to the centre plus the cluster's variance.
    """
    scatter = scatter_of(Table(points, "X"), labelling)
    variances = np.bincount(labelling.codes, scatter.squares) / labelling.sizes
    result, step = np.empty(len(points)), _batch_rows(MEANS_HEADROOM * len(variances))
    for start in range(0, len(points), step):
        rows = np.arange(start, min(start + step, len(points)))
        batch = np.ldexp(points[start : start + step], scatter.shift) - scatter.origin
        with config(progress=False):
            means = cdist(scatter.centres, batch, "sqeuclidean")
        means[labelling.codes[rows], rows - start] = scatter.squares[rows]
        result[rows] = widths(means + variances[:, None], labelling, rows)
    return result


def _from_sparse_means(source: Sparse, labelling: Labelling) -> Floats:
    """`_from_means` for sparse rows. Under cosine an empty row has a 1 in a column of its own."""
    points, codes, sizes = about_medians(source.columns), labelling.codes, labelling.sizes
    centres, squares = sparse_means(points, codes, np.ones(len(points)))
    apart = (source.columns.lengths == 0) * float(source.is_cosine)
    variances = np.bincount(codes, squares + apart) / sizes
    squares += apart - 2 * apart / sizes[codes]  # An empty row is not apart from itself.
    result, step = np.empty(len(points)), _batch_rows(MEANS_HEADROOM * len(sizes))
    with teamwork(len(points) * len(sizes) * source.cost, silent=True) as team:
        to_centres = SparseCentres(team, Sparse(points, centres, "sqeuclidean"))
        for start in range(0, len(points), step):
            rows = np.arange(start, min(start + step, len(points)))
            means = to_centres.distances(rows).T + apart[rows]
            means[codes[rows], rows - start] = squares[rows]
            result[rows] = widths(means + variances[:, None], labelling, rows)
    return result


def widths(means: Floats, labelling: Labelling, rows: Indices) -> Floats:
    """The silhouettes of `rows`.

    `means[c, i]` is the mean distance from `rows[i]` to cluster c, counting the zero distance to
    itself. It is overwritten.
    """
    own = labelling.codes[rows], np.arange(len(rows))
    sizes = labelling.sizes[own[0]]
    inside = means[own] * sizes / np.maximum(sizes - 1, 1)
    means[own] = np.inf
    outside = means.min(axis=0)
    larger = np.maximum(inside, outside)
    defined = (sizes > 1) & (larger > 0)
    result: Floats = np.divide(outside - inside, larger, out=np.zeros(len(rows)), where=defined)
    return result
