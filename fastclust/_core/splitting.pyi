from .points import Euclidean
from .team import Team

class Splitter:
    def __init__(self, team: Team, points: Euclidean) -> None: ...
