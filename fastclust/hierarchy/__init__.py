"""Hierarchical clustering, with the names and results of ``scipy.cluster.hierarchy``."""

from ._linkage import linkage

__all__ = ["linkage"]
