"""Writes a file whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

PathName: TypeAlias = "str | os.PathLike[str]"


def destination(path: PathName) -> str:
    """The regular file, present or not, that writing to `path` would replace."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise ValueError(f"cannot write {path}: it is a folder or a device, not a file")
    target = os.path.realpath(path)
    if not os.path.isdir(folder := os.path.dirname(target)):
        raise FileNotFoundError(f"cannot write {path}: there is no folder {folder}")
    # Renaming asks only the folder's leave, and would replace a file that is write-protected.
    if not all(os.access(each, os.W_OK) for each in (folder, target) if os.path.exists(each)):
        raise PermissionError(f"cannot write {path}: it or its folder is read-only")
    return target


@contextmanager
def replacing(path: PathName) -> Iterator[BinaryIO]:
    """A new file, which takes the place and permissions of `path` if the block succeeds."""
    target = destination(path)
    draft = os.path.join(os.path.dirname(target), f"fastclust-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(target).st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, draft):  # the user knows only `path`
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
