from typing_extensions import disjoint_base

from ..arrays.sparse_rows import SparseRows
from .source import Source

METRICS: dict[str, tuple[int, int, int]]

@disjoint_base
class Sparse(Source):
    def __init__(self, rows: SparseRows, columns: SparseRows, metric: str) -> None: ...
    @property
    def is_cosine(self) -> bool: ...
    @property
    def rows(self) -> SparseRows: ...
    @property
    def columns(self) -> SparseRows: ...
