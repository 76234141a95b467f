from ..._utils.types import Floats, Indices
from ..distance.source import Source
from ..runtime.parallel import Team

def divide(team: Team, source: Source) -> tuple[Indices, Floats]: ...
