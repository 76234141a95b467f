"""The ``fastclust`` command. It needs the ``segment`` extra."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence

from .._extras import require
from ._arguments import parser

__all__ = ["main"]

FAILED, INTERRUPTED = 1, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status. A failure is one line on standard error.

    Examples
    --------
    >>> main(["predict", "no-such-model.npz", "new.csv"])
    1
    """
    options = parser().parse_args(arguments)
    try:
        require("this command", "segment", "pandas", "pyarrow", "matplotlib", "tqdm")
        from ._commands import run_predict, run_segment

        with warnings.catch_warnings(record=True) as caught:
            (run_segment if options.command == "segment" else run_predict)(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough; keep the flush at exit quiet too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except KeyboardInterrupt:
        _say("interrupted")
        return INTERRUPTED
    except (ValueError, TypeError, LookupError, OSError, ImportError, MemoryError) as error:
        named = isinstance(error, OSError) and error.filename
        _say(f"{named}: {error.args[1]}" if named else str(error) or type(error).__name__)
        return FAILED
    for warning in caught:
        _say(f"warning: {warning.message}")
    return 0


def _say(message: str) -> None:
    print("fastclust:", *message.split(), file=sys.stderr)
