from .._typing import Floats, Indices
from .source import Source
from .team import Team

def divide(team: Team, source: Source) -> tuple[Indices, Floats]: ...
