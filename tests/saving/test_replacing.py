"""A file that is replaced keeps its owner, group and mode."""

import os

import pytest

from fastclust import load, save

from .models import MODELS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="files have no owner or mode")


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "model.npz"
    file.touch()
    file.chmod(0o640)
    os.utime(file, (0, 0))
    return file


def test_the_owner_and_group_are_kept(file):
    try:
        os.chown(file, 1234, 5678)
    except OSError:
        pytest.skip("only root may give a file away")
    save(MODELS["kmeans"](), file)
    status = file.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (1234, 5678, 0o640)
    assert status.st_mtime > 0


def test_a_user_who_may_not_set_the_owner_still_saves(file, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "fchown", refuse)
    save(MODELS["kmeans"](), file)
    assert load(file).n_clusters == 3
    assert file.stat().st_mode & 0o7777 == 0o640
