"""Marks for tests that cannot run everywhere."""

import os
import sys

import pytest

SANITIZED = any(name in os.environ.get("LD_PRELOAD", "") for name in ("asan", "tsan"))

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc or its fork")
unsanitized = pytest.mark.skipif(
    SANITIZED,
    reason="a sanitizer holds on to freed memory, and reserves terabytes of addresses",
)
