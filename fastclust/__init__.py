"""Exact clustering with SciPy's answers, at sizes where SciPy runs out of memory."""

from ._config import config, show_config
from ._version import __version__
from .distance import cdist, pdist, proximity_matrix, squareform
from .hierarchy import linkage

__all__ = [
    "__version__",
    "cdist",
    "config",
    "linkage",
    "pdist",
    "proximity_matrix",
    "show_config",
    "squareform",
]
