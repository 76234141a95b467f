import numpy as np

from ..._utils.types import Array
from ..clusters.clusters import Clusters
from ..distance.source import Source

EDGE: np.dtype[np.void]

def shortest_edges_between_components(forest: Clusters, bounds: Source) -> Array: ...
