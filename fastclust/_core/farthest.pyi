from .members import Members
from .points import Euclidean
from .team import Team

class Boxed(Members):
    def __init__(self, team: Team, points: Euclidean) -> None: ...
