from fastclust._core.source import Source
from fastclust._core.team import Team
from fastclust._typing import Floats, Indices

def divide(team: Team, source: Source) -> tuple[Indices, Floats]: ...
