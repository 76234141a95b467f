from typing_extensions import disjoint_base

from .source import Source

@disjoint_base
class Points(Source): ...
