"""Marks for tests that cannot run everywhere."""

import os
import sys

import pytest

SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")
CTRL_C_SECONDS = 1.0 if SANITIZED else 0.2  # AddressSanitizer is slow to hand out a large array

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc or its fork")
unsanitized = pytest.mark.skipif(
    SANITIZED,
    reason="AddressSanitizer holds on to freed memory, and reserves terabytes of addresses",
)
