from typing_extensions import disjoint_base

from .clusters import Clusters

@disjoint_base
class Members(Clusters): ...
