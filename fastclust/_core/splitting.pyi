from typing_extensions import disjoint_base

from .points import Euclidean
from .team import Team

@disjoint_base
class Splitter:
    def __init__(self, team: Team, points: Euclidean) -> None: ...
