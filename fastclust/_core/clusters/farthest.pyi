from typing_extensions import disjoint_base

from ..distance.source import Source
from ..runtime.parallel import Team
from .members import Members

@disjoint_base
class FarthestPairs(Members):
    def __init__(self, team: Team, points: Source) -> None: ...
