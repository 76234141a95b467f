"""Distances between observations, with the names and signatures of ``scipy.spatial.distance``."""

from ._pairwise import cdist, pdist, proximity_matrix
from ._squareform import squareform

__all__ = ["cdist", "pdist", "proximity_matrix", "squareform"]
