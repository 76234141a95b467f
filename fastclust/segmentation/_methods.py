"""Runs the chosen method, and keeps an estimator that can label further points."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from .._core.clusters.clusters import METHODS as LINKAGES
from .._utils.table import Table
from .._utils.types import Floats
from .._utils.validation import as_choice, as_count, as_real
from ..density import DBSCAN, HDBSCAN, suggest_eps
from ..hierarchy import AgglomerativeClustering, cut_tree, divisive, fcluster, suggest_cut
from ..kmeans import KMeans
from ..selection import KChoice, choose_k
from ._steps import Step, counted

Clusterer: TypeAlias = AgglomerativeClustering | KMeans | DBSCAN | HDBSCAN

BY_DENSITY = ("dbscan", "hdbscan")
METHODS = (*LINKAGES, "divisive", "kmeans", *BY_DENSITY)
STARTS = 10  # The final k-means keeps the best of this many starts, to avoid a poor local optimum.
GLANCE = 100  # Sorting this many rows for each distinct row that is needed usually finds enough.


class Clustering(NamedTuple):
    """A fitted estimator, with the scores and the cut that gave its number of clusters."""

    estimator: Clusterer
    steps: list[Step]
    choice: KChoice | None = None
    cut: float | None = None


@dataclass(frozen=True)
class Plan:
    """The arguments of `segment` that concern clustering, checked before any work is done."""

    method: str
    k: int | None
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
        for name, least in ("k", 1), ("max_k", 2), ("min_samples", 2), ("sample_size", 2):
            if getattr(self, name) is not None:
                as_count(getattr(self, name), name, least=least)
        as_count(self.random_state, "random_state", least=0)
        if self.threshold is not None:
            as_real(self.threshold, "threshold", positive=True)
        if as_real(self.min_share, "min_share") > 0.5:
            raise ValueError(f"min_share must be from 0 to 0.5, not {self.min_share!r}")

    @property
    def chooses_k(self) -> bool:
        return self.k is None and self.threshold is None and self.method not in BY_DENSITY

    def run(self, points: Floats) -> Clustering:
        """Cluster the prepared points by the chosen method."""
        if _distinct(points, 2) < 2:
            raise ValueError("the rows are all alike once prepared, so there are no segments")
        if self.k is not None and (most := _distinct(points, int(self.k))) < self.k:
            raise ValueError(f"k is {self.k}, but only {most:,} rows to cluster are distinct")
        if self.method in BY_DENSITY:
            return self._by_density(points)
        return self._by_means(points) if self.method == "kmeans" else self._by_tree(points)

    def _scores(self, points: Floats) -> KChoice:
        return choose_k(
            points,
            range(2, min(_distinct(points, int(self.max_k)) + 1, len(points))),
            self.method,
            min_share=self.min_share,
            sample_size=self.sample_size,
            random_state=self.random_state,
        )

    def _count(self, choice: KChoice | None, tree: Floats | None = None) -> tuple[int, Step]:
        """Return the number of segments, and the step that explains it."""
        if self.k is not None:
            return int(self.k), Step("k", f"Made {counted(int(self.k), 'segment')}, as asked.")
        if choice is None:
            assert tree is not None
            k = suggest_cut(tree).n_clusters
            return k, Step("k", f"Cut the tallest stretch of the tree, which gives k = {k}.")
        if choice.best_k is None:
            top = choice.table[choice.table["silhouette"].argmax()]
            other = "kmeans" if self.method == "ward" else "ward"
            raise ValueError(
                f"method {self.method!r} only peels off outliers (the best k, {top['k']}, has a "
                f"segment of {counted(top['smallest'], 'row')}); try {other!r}, or give k"
            )
        return choice.best_k, Step("k", f"Tried 2 to {choice.table['k'][-1]}: {choice.reason}")

    def _by_means(self, points: Floats) -> Clustering:
        choice = self._scores(points)
        k, step = self._count(choice)
        estimator = KMeans(k, n_init=STARTS, random_state=self.random_state).fit(points)
        method = Step("method", f"Clustered by k-means, with the best of {STARTS} starts.")
        return Clustering(estimator, [method, step], _without_labels(choice))

    def _by_tree(self, points: Floats) -> Clustering:
        choice = None if self.method == "divisive" else self._scores(points)
        tree = divisive(points, "euclidean") if choice is None else choice.linkage_matrix
        assert tree is not None
        if self.threshold is None:
            k, step = self._count(choice, tree)
            labels, cut = cut_tree(tree, k)[:, 0], _height_for(tree, k)
        else:
            cut = float(self.threshold)
            labels = fcluster(tree, cut, "distance").astype(int) - 1
            made = counted(labels.max() + 1, "segment")
            step = Step("threshold", f"Cut the tree at height {cut:g}, which gives {made}.")
        estimator = AgglomerativeClustering(int(labels.max()) + 1)
        estimator._adopt(Table(points, "X"), tree, labels)
        how = "division (DIANA)" if choice is None else f"{self.method} linkage"
        steps = [Step("method", f"Clustered by {how}."), step]
        return Clustering(estimator, steps, choice and _without_labels(choice), cut)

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


def _distinct(points: Floats, most: int) -> int:
    """Count the distinct rows, up to `most`. Any more segments would separate equal rows."""
    if len(np.unique(points[: GLANCE * most], axis=0)) >= most:
        return most
    return min(len(np.unique(points, axis=0)), most)


def _without_labels(choice: KChoice) -> KChoice:
    return replace(choice, labels={}, linkage_matrix=None)


def _height_for(tree: Floats, k: int) -> float:
    """Return the height that gives k clusters, midway between the merges below and above it."""
    heights, made = np.concatenate([[0], tree[:, 2], tree[-1:, 2]]), len(tree) + 1 - k
    return float(heights[made : made + 2].mean())
