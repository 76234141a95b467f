"""Finds the knee, or elbow, of a curve."""

from __future__ import annotations

import numpy as np

from .types import Array


def knee(x: Array, y: Array) -> int:
    """The index of the point that lies farthest below the chord between a curve's ends."""
    chord = y[0] + (y[-1] - y[0]) * ((x - x[0]) / max(x[-1] - x[0], 1))
    return int(np.argmax(chord - y))
