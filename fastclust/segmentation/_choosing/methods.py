"""Runs the chosen method, and keeps an estimator that can label further points."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..._core.clusters.clusters import METHODS as LINKAGES
from ..._utils.table import Table
from ..._utils.types import Array, Floats
from ..._utils.validation import as_choice, as_count, as_real
from ...density import DBSCAN, HDBSCAN, suggest_eps
from ...hierarchy import AgglomerativeClustering, cut_tree, divisive, fcluster, linkage, suggest_cut
from ...kmeans import KMeans
from ...selection import KChoice, score_each_k
from ...validity._stability import Stability
from .._encoding.recipe import LEAST_ROWS
from .._steps import Step, counted, listed
from . import steady
from .tree import height_for
from .trials import TRIAL_ROWS, count_distinct, kmeans_stability, resampled, spread_sample

Clusterer: TypeAlias = AgglomerativeClustering | KMeans | DBSCAN | HDBSCAN

BY_DENSITY = ("dbscan", "hdbscan")
METHODS = ("auto", *LINKAGES, "divisive", "kmeans", *BY_DENSITY)
STARTS = 10  # The final k-means keeps the best of this many starts, to avoid a poor local optimum.
MOST_ROUNDS = 5  # k-means and DIANA can make new tiny clusters each time that they start again.


class Clustering(NamedTuple):
    """A fitted estimator, with the scores and the cut that gave its number of clusters.

    The choice's labels are those of the plan's trial rows.
    """

    estimator: Clusterer
    steps: list[Step]
    choice: KChoice | None = None
    cut: float | None = None


@dataclass(frozen=True)
class Plan:
    """The arguments of `segment` that concern clustering, checked before any work is done."""

    method: str
    k: tuple[int, ...] | None  # These are the numbers of segments to choose from, in order.
    threshold: float | None
    max_k: int
    min_share: float
    min_samples: int | None
    sample_size: int
    random_state: int

    def __post_init__(self) -> None:
        dense = as_choice(self.method, "method", METHODS) in BY_DENSITY
        if self.k is not None and self.threshold is not None:
            raise ValueError("give k or threshold, not both")
        has_heights = self.method not in ("kmeans", "hdbscan")
        for name, applies in ("k", not dense), ("threshold", has_heights), ("min_samples", dense):
            if getattr(self, name) is not None and not applies:
                raise ValueError(f"{name} does not apply to method {self.method!r}")
        for name, least in ("max_k", 2), ("min_samples", 2), ("sample_size", 2):
            if getattr(self, name) is not None:
                as_count(getattr(self, name), name, least=least)
        as_count(self.random_state, "random_state", least=0)
        if self.threshold is not None:
            as_real(self.threshold, "threshold", positive=True)
        if as_real(self.min_share, "min_share") > 0.5:
            raise ValueError(f"min_share must be from 0 to 0.5, not {self.min_share!r}")

    @property
    def fixed_k(self) -> int | None:
        return self.k[0] if self.k and len(self.k) == 1 else None

    @property
    def chooses_k(self) -> bool:
        return not self.fixed_k and self.threshold is None and self.method not in BY_DENSITY

    def trial_rows(self, points: Floats) -> Array:
        """Return the rows on which the result is judged, and on which "auto" chooses k."""
        size = min(int(self.sample_size), TRIAL_ROWS)
        return spread_sample(points, max(size, (self.k or [0])[-1] + 2))

    def run(self, points: Floats, trial: Array) -> Clustering:
        """Cluster the prepared points by the chosen method."""
        if count_distinct(points, 2) < 2:
            raise ValueError("the rows are all alike once prepared, so there are no segments")
        if self.k and (most := count_distinct(points, self.k[0])) < self.k[0]:
            raise ValueError(f"k is {self.k[0]}, but only {most:,} rows to cluster are distinct")
        if self.method in BY_DENSITY:
            return self._by_density(points)
        if self.method == "auto":
            return self._steadily(points, points[trial])
        result = self._by_kmeans(points) if self.method == "kmeans" else self._by_tree(points)
        if result.choice is None:
            return result
        labels = {k: each[trial] for k, each in result.choice.labels.items()}
        return result._replace(choice=replace(result.choice, labels=labels, linkage_matrix=None))

    def stability(self, estimator: Clusterer, points: Floats, labels: Array) -> Stability | None:
        """Resample the trial rows. A sample's density says too little about that of the table."""
        k, seed = int(estimator.labels_.max()) + 1, int(self.random_state)

        def by_tree(rows: Floats) -> Array:
            if self.method == "divisive":
                tree = divisive(rows, "euclidean")
            else:
                tree = linkage(rows, self.method, "euclidean")
            return cut_tree(tree, min(k, len(rows)))[:, 0]

        def by_density(rows: Floats) -> Array:
            share, params = len(rows) / len(points), estimator.get_params()
            for name in {"min_samples", "min_cluster_size"} & params.keys():
                params[name] = max(round(share * params[name]), 2)
            return type(estimator)(**params).fit_predict(rows)

        if isinstance(estimator, KMeans):
            return kmeans_stability(points, labels, k, seed)
        if isinstance(estimator, AgglomerativeClustering):
            return resampled(points, labels, by_tree, seed)
        is_whole = len(points) == len(estimator.labels_)
        return resampled(points, labels, by_density, seed) if is_whole else None

    def _ks(self, points: Floats) -> list[int]:
        """Return the numbers of segments to score. A fixed one is scored beside the usual ones."""
        wanted = {*(self.k if self.chooses_k and self.k else range(2, int(self.max_k) + 1))}
        if self.fixed_k:
            wanted |= {self.fixed_k - 1, self.fixed_k, self.fixed_k + 1}
        most = min(count_distinct(points, max(wanted)), len(points) - 1)
        if not (ks := sorted(k for k in wanted if 2 <= k <= most)) and not self.fixed_k:
            raise ValueError(f"the rows to cluster allow a choice of at most {most} segments")
        return ks

    def _scores(self, points: Floats) -> KChoice:
        rows, ks, seed = Table.of(points, "X").checked(), self._ks(points), self.random_state
        return score_each_k(
            rows, ks, self.method, "euclidean", {}, self.min_share, self.sample_size, seed
        )

    def _count(self, choice: KChoice | None, tree: Floats | None = None) -> tuple[int, Step]:
        """Return the number of segments, and the step that explains it."""
        if self.fixed_k:
            return self.fixed_k, Step("k", f"Made {counted(self.fixed_k, 'segment')}, as asked.")
        if choice is None:
            assert tree is not None
            stretches = np.diff(tree[:, 2], prepend=0)[::-1]  # The first is that of k = 2.
            k = suggest_cut(tree).n_clusters
            k = max(self.k, key=lambda k: stretches[k - 2 : k - 1].sum()) if self.k else k
            return k, Step("k", f"Cut the tallest stretch of the tree, which gives k = {k}.")
        if choice.best_k is None:
            top = choice.table[choice.table["silhouette"].argmax()]
            raise ValueError(
                f"method {self.method!r} only peels off outliers (the best k, {top['k']}, has a "
                f"segment of {counted(top['smallest'], 'row')}); try 'auto', or give k"
            )
        ks = choice.table["k"].tolist()
        tried = f"{ks[0]} to {ks[-1]}" if len(ks) == ks[-1] - ks[0] + 1 else listed(ks)
        return choice.best_k, Step("k", f"Tried {tried}: {choice.reason}")

    def _steadily(self, points: Floats, trial: Floats) -> Clustering:
        seed = int(self.random_state)
        if count_distinct(trial, 2) < 2 or len(trial) < 3:  # The sample missed what varies.
            return replace(self, method="kmeans").run(points, self.trial_rows(points))
        choice = steady.try_each(trial, self._ks(trial), self.min_share, seed)
        if len(trial) < len(points):
            reason = f"{choice.reason} The scores are from a sample of {len(trial):,} rows."
            choice = replace(choice, reason=reason)
        k, step = self._count(choice)
        text = "Clustered by k-means, and built Ward's tree within and between the segments."
        return Clustering(
            steady.final_kmeans(points, k, seed), [Step("method", text), step], choice
        )

    def _by_kmeans(self, points: Floats) -> Clustering:
        choice = self._scores(points)
        k, step = self._count(choice)
        estimator = KMeans(k, n_init=STARTS, random_state=self.random_state).fit(points)
        method = Step("method", f"Clustered by k-means, with the best of {STARTS} starts.")
        return Clustering(estimator, [method, step], choice)

    def _by_tree(self, points: Floats) -> Clustering:
        choice = None if self.method == "divisive" else self._scores(points)
        tree = divisive(points, "euclidean") if choice is None else choice.linkage_matrix
        assert tree is not None
        if self.threshold is None:
            k, step = self._count(choice, tree)
            labels, cut = cut_tree(tree, k)[:, 0], height_for(tree, k)
        else:
            cut = float(self.threshold)
            labels = fcluster(tree, cut, "distance").astype(int) - 1
            made = counted(labels.max() + 1, "segment")
            step = Step("threshold", f"Cut the tree at height {cut:g}, which gives {made}.")
        estimator = AgglomerativeClustering(int(labels.max()) + 1)
        estimator._adopt(Table(points, "X"), tree, labels)
        how = "division (DIANA)" if choice is None else f"{self.method} linkage"
        return Clustering(estimator, [Step("method", f"Clustered by {how}."), step], choice, cut)

    def _by_density(self, points: Floats) -> Clustering:
        count, width = points.shape
        # Twice the dimension is the usual rule. The cap lets a small table have several clusters.
        usual = max(min(2 * width, count // 4), 2)
        enough = int(self.min_samples or usual)
        estimator: DBSCAN | HDBSCAN
        if self.method == "dbscan":
            eps = suggest_eps(points, enough) if self.threshold is None else self.threshold
            estimator = DBSCAN(eps, min_samples=enough)
            setting = Step("threshold", f"Took rows within {eps:.4g} to be neighbours.")
        else:
            least = max(math.ceil(self.min_share * count), 2)
            estimator = HDBSCAN(least, enough)
            setting = Step("min_share", f"Required {least:,} rows of a segment.")
        if estimator.fit(points).labels_.max() < 0:
            raise ValueError(
                f"method {self.method!r} finds only noise; change the {setting.option} or "
                "min_samples option, or try 'ward'"
            )
        steps = [
            Step("method", f"Clustered by {self.method.upper()}, which labels sparse rows -1."),
            Step("min_samples", f"Measured density over {counted(enough, 'row')}."),
        ]
        return Clustering(estimator, [*steps, setting])


def as_ks(k: Any) -> tuple[int, ...] | None:
    """Check the `k` option, which is one number of segments or several to choose from."""
    if not isinstance(k, Iterable) or isinstance(k, str):
        return None if k is None else (as_count(k, "k"),)
    if not (ks := {as_count(each, "each k in a range", least=2) for each in k}):
        raise ValueError("k is an empty range")
    return tuple(sorted(ks))


def cluster(
    plan: Plan, points: Floats, far: Array, drops_small: bool
) -> tuple[Clustering, Array, Array]:
    """Cluster all but the `far` points. Return the result, all the outliers, and the trial rows.

    With `drops_small`, the clusters under `min_share` become outliers too, and the other rows
    are clustered again. That changes no merge among the others, so a linkage needs one round.
    """
    marked, results = far.copy(), list[Clustering]()
    least = plan.min_share * (~far).sum()  # `choose_k` uses the same limit.
    while True:
        bulk = points[~marked] if marked.any() else points
        results.append(plan.run(bulk, trial := plan.trial_rows(bulk)))
        labels = results[-1].estimator.labels_
        if not drops_small or len(results) > MOST_ROUNDS:
            break
        small = np.bincount(labels) < least
        if not small.any() or (~small[labels]).sum() < LEAST_ROWS:
            break
        marked[~marked] = small[labels]
        if plan.method != "auto":
            plan = replace(plan, k=(kept,) if (kept := int((~small).sum())) > 1 else None)
    first, last = results[0], results[-1]
    if last is not first:
        text = (
            f"Then took {counted(int((marked & ~far).sum()), 'row')} for outliers, from groups "
            f"under {100 * plan.min_share:g}% of the rows, which leaves "
            f"{counted(int(labels.max()) + 1, 'segment')}."
        )
        steps = (last if plan.method == "auto" else first).steps
        last = last._replace(steps=[*steps, Step("min_share", text)])
    return last, marked, np.flatnonzero(~marked)[trial]
