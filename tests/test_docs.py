import re
from pathlib import Path

import pytest

import fastclust

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(not (ROOT / "docs").is_dir(), reason="the manual is not here")


def test_the_reference_names_every_public_name():
    named = set(re.findall(r"`(\w+)", (ROOT / "docs/api.md").read_text("utf-8")))
    assert set(fastclust.__all__) <= named
