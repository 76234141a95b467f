"""The default method: k-means, with a number of segments that survives resampling.

The highest silhouette alone usually gives two segments, and among larger numbers it jumps from
one sample to the next. So the larger numbers are ranked by a merit, which adds their stability
and any elbow in the inertia to the silhouette, and charges for each segment. The best gives way
to a larger number of groups that all have gaps between them, or to two if nothing finer holds up.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from ..._utils.table import Table
from ..._utils.types import Array, Floats
from ...kmeans import KMeans
from ...metrics._labels import as_labelling
from ...selection import COLUMNS, KChoice, mean_silhouettes, score_centres
from ...validity._stability import DISSOLVED, STABLE, Stability
from .gaps import are_featureless, are_separate
from .trials import count_distinct, fit_kmeans, kmeans_stability, spread_sample

STARTS = 20  # With this many starts, samples of one table nearly always reach the same optimum.
START_ROWS = 10_000  # The starts of the final fit compete on this many rows.
STABILITY_WORTH, ELBOW_WORTH, SEGMENT_COST = 0.3, 0.1, 0.02  # They are in units of the silhouette.
# An elbow is the log2 of how many times more the last segment gains than the next would. Smooth
# data reach the first of these, separate groups the second, and beyond the third it adds no merit.
SMOOTH, SHARP, SHARPEST = 0.5, 2.3, 3.5
FINALISTS = 4  # Only this many values of k are resampled, since that takes most of the time.
STRONG = 0.7  # Kaufman and Rousseeuw read a higher silhouette as "a strong structure".
CLEAR_LEAD = 0.1  # If two segments lead by this silhouette, finer ones must be highly stable.
HIGHLY_STABLE = 0.85  # This is Hennig's reading of a Jaccard similarity.
CLOSE = 0.02  # Another sample of the rows may well reverse a lead in merit of less than this.
LEAST_SIZE = 5  # A finer segment of fewer rows says too little to be chosen.
TWO_GROUPS = "k = 2 gives two separate groups, which any more segments would only slice."


class Candidate(NamedTuple):
    """A number of segments, as it turned out on the trial rows."""

    k: int
    labels: Array
    silhouette: float
    elbow: float

    @property
    def merit(self) -> float:
        """The merit before stability is added."""
        elbow = min(max(self.elbow, SMOOTH), SHARPEST) - SMOOTH
        return self.silhouette + ELBOW_WORTH * elbow - SEGMENT_COST * self.k


def try_each(points: Floats, ks: list[int], min_share: float, seed: int) -> KChoice:
    """Cluster the points for each k, and recommend one. The labels include those of k ± 1."""
    most = count_distinct(points, ks[-1] + 1)
    near = {k + step for k in ks for step in (-1, 0, 1) if 2 <= k + step <= most}
    fits = {k: fit_kmeans(points, k, STARTS, seed) for k in sorted(near)}
    labellings = [as_labelling(fits[k].labels_, len(points)) for k in ks]
    data, table = Table.of(points, "X").checked(), np.zeros(len(ks), COLUMNS)
    table["k"], table["smallest"] = ks, [each.sizes.min() for each in labellings]
    table["silhouette"] = mean_silhouettes(data, labellings, "euclidean", {}, None, seed)
    elbow, ratio = score_centres(table, data, labellings)

    # As in `choose_k`, a k that only adds clusters under `min_share` is not eligible.
    least = min_share * len(points)
    substantial = [(each.sizes >= max(least, 2)).sum() for each in labellings]
    table["eligible"] = substantial > np.maximum.accumulate([1, *substantial[:-1]])
    candidates = [
        Candidate(k, fits[k].labels_, float(row["silhouette"]), _elbow(fits, k))
        for k, row, each in zip(ks, table, labellings, strict=True)
        if k == ks[0]
        or (row["eligible"] and not ((least <= each.sizes) & (each.sizes < LEAST_SIZE)).any())
    ]
    best, reason = _recommend(points, candidates, least, seed)
    labels = {k: fit.labels_ for k, fit in fits.items()}
    return KChoice(
        table, elbow, ks[table["silhouette"].argmax()], ratio, best, reason, labels, None
    )


def _elbow(fits: dict[int, KMeans], k: int) -> float:
    if k - 1 not in fits or k + 1 not in fits:
        return 0.0
    inertias = [fits[each].inertia_ for each in (k - 1, k, k + 1)]
    if not inertias[0] > inertias[1] > inertias[2] > 0:
        return 0.0
    gain, next_gain = -np.diff(np.log(inertias))
    return float(np.log2(gain / next_gain))


def _recommend(
    points: Floats, candidates: list[Candidate], least: float, seed: int
) -> tuple[int, str]:
    labels = {each.k: each.labels for each in candidates}

    @cache
    def stability(k: int) -> Stability:
        return kmeans_stability(points, labels[k], k, seed)

    def weakest(k: int) -> float:
        return float(stability(k).jaccard[stability(k).sizes >= least].min(initial=1))

    two, finer = (candidates[0], candidates[1:]) if candidates[0].k == 2 else (None, candidates)
    if not finer:
        return 2, "k = 2, since any more would make a segment too small."
    if two and two.silhouette >= STRONG:
        finer = [each for each in finer if each.silhouette > two.silhouette or each.elbow >= SHARP]
        if not finer:
            return 2, TWO_GROUPS

    merits: dict[int, float] = {}
    for each in sorted(finer, key=lambda each: -each.merit)[:FINALISTS]:
        # Resample only those that perfect stability would bring close to the best so far.
        if each.merit + STABILITY_WORTH > max(merits.values(), default=-np.inf) - CLOSE:
            median = float(np.median(stability(each.k).scores))
            merits[each.k] = each.merit + STABILITY_WORTH * median
    best = max((each for each in finer if each.k in merits), key=lambda each: merits[each.k])

    for each in reversed([each for each in finer if each.k >= best.k]):
        if are_separate(points, each.labels) and weakest(each.k) >= HIGHLY_STABLE:
            return each.k, f"k = {each.k} gives the most segments that are all clearly apart."
    if two:
        if are_separate(points, two.labels) and are_featureless(points, two.labels):
            return 2, TWO_GROUPS
        needed = HIGHLY_STABLE if two.silhouette - best.silhouette >= CLEAR_LEAD else DISSOLVED
        if weakest(best.k) < needed and weakest(2) >= STABLE:
            return 2, "k = 2, since nothing finer holds up when the rows are resampled."
    balance = f"distinct segments (silhouette {best.silhouette:.2f}) and stable ones"
    reason = f"k = {best.k} gives the best balance of {balance}."
    highest = merits.pop(best.k)
    if rivals := [str(k) for k in sorted(merits) if merits[k] > highest - CLOSE]:
        reason += f" It is a close call: other rows might give k = {' or '.join(rivals)}."
    return best.k, reason


def final_kmeans(points: Floats, k: int, seed: int) -> KMeans:
    """Fit k-means to all the points, from the best of several starts on a sample."""
    start = fit_kmeans(points[spread_sample(points, max(START_ROWS, k))], k, STARTS, seed)
    if start.n_clusters < k:  # The sample missed some rare rows.
        return fit_kmeans(points, k, 1, seed)
    return KMeans(k, init=start.cluster_centers_, tol=1e-6).fit(points)
