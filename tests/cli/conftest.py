import pytest

from fastclust.cli import main

from .files import CLEAN, write


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line beside in.csv. Standard error must match `fails` or `notes`."""
    monkeypatch.chdir(tmp_path)
    write(CLEAN)

    def run(line, *more, fails=None, notes=None):
        status = main([*line.split(), *more])
        out, err = capsys.readouterr()
        assert (status, len(err.splitlines())) == (bool(fails), bool(fails or notes)), err
        assert (fails or notes or "") in err
        run.error = err
        return out

    return run
