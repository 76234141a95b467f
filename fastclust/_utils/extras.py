"""Optional dependencies, which are imported on use."""

from __future__ import annotations

import importlib


def require(purpose: str, extra: str, *modules: str) -> None:
    """Import the modules now, or say which extra provides them."""
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            advice = f"pip install 'fastclust[{extra}]'"
            raise ImportError(
                f"{purpose} needs {module}, from the `{extra}` extra: {advice}"
            ) from error
