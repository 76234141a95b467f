from typing_extensions import disjoint_base

from .layout import Layout
from .points import Euclidean

@disjoint_base
class Balls:
    def __init__(self, layout: Layout, points: Euclidean) -> None: ...
