import numpy as np

from .._typing import Array
from .clusters import Clusters
from .source import Source

EDGE: np.dtype[np.void]

def shortest_bridges(forest: Clusters, bounds: Source) -> Array: ...
