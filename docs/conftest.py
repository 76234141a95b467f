"""Runs the pages' examples in a scratch folder, beside the public data that they read."""

import os
import re
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _scratch_folder(request, tmp_path, monkeypatch):
    for name in re.findall(r'>>> .*read_csv\("([^"]+)"', request.path.read_text("utf-8")):
        if "FASTCLUST_DATA" not in os.environ:
            pytest.skip(f"FASTCLUST_DATA does not name the folder that holds {name}")
        shutil.copyfile(Path(os.environ["FASTCLUST_DATA"], name), tmp_path / name)
    monkeypatch.chdir(tmp_path)
