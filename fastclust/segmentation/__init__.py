"""From a table of customers to named segments. It needs the ``segment`` extra."""

from ._model import Segmentation
from ._profile import Profile
from ._report import report
from ._segment import segment
from ._steps import Step

__all__ = ["Profile", "Segmentation", "Step", "report", "segment"]
