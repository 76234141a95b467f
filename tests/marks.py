"""Marks for tests that cannot run everywhere."""

import os
import platform
import sys

import pytest

SANITIZED = any(name in os.environ.get("LD_PRELOAD", "") for name in ("asan", "tsan"))

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc or its fork")
scipy_rounds_alike = pytest.mark.skipif(
    platform.machine().lower() in ("aarch64", "arm64"),
    reason="SciPy for Arm fuses multiplies and adds, and so has other bits and ties than on x86",
)
unsanitized = pytest.mark.skipif(
    SANITIZED,
    reason="a sanitizer holds on to freed memory, and reserves terabytes of addresses",
)
