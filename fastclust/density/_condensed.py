"""HDBSCAN's tree of clusters, and the choice among them. A level is 1 / distance."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._typing import Array, Floats, Indices

RECORD = np.dtype(
    [("parent", np.int64), ("child", np.int64), ("lambda_val", float), ("child_size", np.int64)]
)


class Condensed(NamedTuple):
    """Cluster 0 is the root, and parents come before their children."""

    homes: Indices  # by point: the last cluster that held it
    levels: Floats  # by point: where it fell out
    parents: Indices
    births: Floats
    sizes: Indices

    def records(self) -> Array:
        """A row for each cluster but the root, then for each point. Cluster i is node n + i."""
        count, clusters = len(self.homes), len(self.parents)
        records = np.empty(clusters - 1 + count, RECORD)
        records["parent"] = np.concatenate([self.parents[1:], self.homes]) + count
        records["child"] = np.concatenate([np.arange(1, clusters) + count, np.arange(count)])
        records["lambda_val"] = np.concatenate([self.births[1:], self.levels])
        records["child_size"] = np.concatenate([self.sizes[1:], np.ones(count, np.intp)])
        return records

    def deaths(self) -> Floats:
        """The level at which each cluster splits, or loses its last points."""
        deaths = np.zeros(len(self.parents))
        np.maximum.at(deaths, self.homes, self.levels)
        deaths[self.parents[1:]] = self.births[1:]
        return deaths

    def stabilities(self) -> Floats:
        """For each cluster, the sum over its points of the span of levels that they spend in it."""
        clusters, parents = len(self.parents), self.parents[1:]
        fallen = np.bincount(self.homes, self.levels - self.births[self.homes], clusters)
        passed_on = self.sizes[1:] * (self.births[1:] - self.births[parents])
        return np.add(fallen, np.bincount(parents, passed_on, clusters), dtype=np.float64)

    def by_excess_of_mass(self, largest: float, allow_root: bool) -> list[bool]:
        """Mark each cluster that is at least as stable as the best choice below it."""
        own, parents, sizes = (
            self.stabilities().tolist(),
            self.parents.tolist(),
            self.sizes.tolist(),
        )
        below, marked = [0.0] * len(own), [False] * len(own)
        for cluster in reversed(range(not allow_root, len(own))):
            marked[cluster] = own[cluster] >= below[cluster] and sizes[cluster] <= largest
            below[parents[cluster]] += own[cluster] if marked[cluster] else below[cluster]
        return marked

    def leaves(self) -> list[bool]:
        marked = np.ones(len(self.parents), bool)
        marked[self.parents] = False  # the root is its own parent, and so never a leaf
        leaves: list[bool] = marked.tolist()
        return leaves

    def owners(self, marked: list[bool]) -> Indices:
        """For each cluster, the highest marked one that holds it, or -1."""
        owners = [0 if marked[0] else -1] * len(marked)
        for cluster, parent in enumerate(self.parents.tolist()[1:], 1):
            inherited = owners[parent]
            owners[cluster] = cluster if inherited < 0 and marked[cluster] else inherited
        return np.array(owners, np.intp)

    def widened(self, owners: Indices, epsilon: float, allow_root: bool) -> Indices:
        """Put a chosen cluster born under `epsilon` into its first ancestor born beyond it."""
        parents, births = self.parents.tolist(), self.births.tolist()
        heirs = list(range(len(parents)))  # the first born beyond epsilon, from each cluster upward
        marked = [False] * len(parents)
        for cluster, parent in enumerate(parents[1:], 1):
            if 1 / births[cluster] <= epsilon and (parent or allow_root):
                heirs[cluster] = heirs[parent]
        for cluster in np.unique(owners[owners >= 0]).tolist():
            stays = cluster == 0 or 1 / births[cluster] >= epsilon
            marked[cluster if stays else heirs[cluster]] = True
        return self.owners(marked)

    def outlier_scores(self) -> Floats:
        """GLOSH: 1 - a point's level over the highest level reached below its last cluster."""
        peaks = self.deaths().tolist()
        for cluster, parent in reversed(list(enumerate(self.parents.tolist()))):
            peaks[parent] = max(peaks[parent], peaks[cluster])
        return 1 - share_of(self.levels, np.take(peaks, self.homes))


def share_of(levels: Floats, peaks: Floats) -> Floats:
    """levels / peaks, and at most 1. Either may be infinite, where rows repeat."""
    shares: Floats = np.divide(levels, peaks, out=np.ones(len(levels)), where=levels < peaks)
    return shares
