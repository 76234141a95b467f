from .._typing import Array
from .team import Team

def convert(team: Team, condensed: Array, square: Array, to_square: bool) -> None: ...
