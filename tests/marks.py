"""Marks for tests that cannot run everywhere."""

import os
import sys

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc or its fork")
unsanitized = pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""),
    reason="AddressSanitizer holds on to freed memory, and reserves terabytes of addresses",
)
