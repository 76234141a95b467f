from typing_extensions import disjoint_base

from .members import Members
from .points import Euclidean
from .team import Team

@disjoint_base
class Boxed(Members):
    def __init__(self, team: Team, points: Euclidean) -> None: ...
