from typing_extensions import disjoint_base

from ..distance.euclidean import Euclidean
from ..runtime.parallel import Team

@disjoint_base
class Splitter:
    def __init__(self, team: Team, points: Euclidean) -> None: ...
