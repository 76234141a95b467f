"""Writes a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

PathName: TypeAlias = "str | os.PathLike[str]"


def destination(path: PathName) -> str:
    """Return the file that writing to `path` would create or replace, or raise if it cannot."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise ValueError(f"cannot write {path}: it is a folder or a device, not a file")
    target = os.path.realpath(path)
    if not os.path.isdir(folder := os.path.dirname(target)):
        raise FileNotFoundError(f"cannot write {path}: there is no folder {folder}")
    # A rename needs write access only to the folder, so it would replace a read-only file.
    if not all(os.access(each, os.W_OK) for each in (folder, target) if os.path.exists(each)):
        raise PermissionError(f"cannot write {path}: it or its folder is read-only")
    return target


@contextmanager
def replacing(path: PathName) -> Iterator[BinaryIO]:
    """Open a temporary file, which replaces `path` only if the block succeeds."""
    target = destination(path)
    draft = os.path.join(os.path.dirname(target), f"fastclust-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                _copy_access(target, draft, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, draft):  # Name the user's file instead.
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)


def _copy_access(target: str, draft: str, descriptor: int) -> None:
    """Give the draft the target's mode, access list, group and owner, where the system allows."""
    old = os.stat(target)
    shutil.copystat(target, draft)
    os.utime(draft)  # `copystat` also copied the old file's times.
    if hasattr(os, "fchown"):
        # These are set one at a time, because a user may be allowed to set the group alone.
        for owner, group in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
        with suppress(OSError):  # A change of owner clears the set-user-ID and set-group-ID bits.
            os.fchmod(descriptor, old.st_mode)
