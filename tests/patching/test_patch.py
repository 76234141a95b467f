"""Turning the patch on and off, its report, and ``fastclust run``."""

import pickle
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from pathlib import Path

import pytest
from scipy.cluster import hierarchy
from scipy.cluster.hierarchy import linkage
from scipy.cluster.hierarchy import linkage as renamed

import fastclust
from fastclust.cli import main
from fastclust.patching._import_hook import ImportHook
from fastclust.patching._targets import Target

POINTS = [[10], [7], [28]]
LINKAGE = "scipy.cluster.hierarchy.linkage"


def test_earlier_imports_are_patched_and_restored():
    module, finders = linkage.__module__, list(sys.meta_path)
    with fastclust.patch() as patched:
        assert linkage is hierarchy.linkage is not renamed
        kept = linkage
        linkage(POINTS)
    assert linkage is hierarchy.linkage is renamed
    assert (linkage.__module__, sys.meta_path) == (module, finders)
    kept(POINTS)
    assert patched.taken == {LINKAGE: 1}


def test_patches_nest_and_end_in_any_order():
    first, second = fastclust.patch(), fastclust.patch()
    linkage(POINTS)
    first.undo()
    first.undo()
    linkage(POINTS)
    second.undo()
    assert (first.taken[LINKAGE], second.taken[LINKAGE], linkage) == (1, 2, renamed)


def test_every_function_can_be_pickled():
    with fastclust.patch():
        wrapper = linkage
        assert pickle.loads(pickle.dumps([wrapper, renamed])) == [wrapper, renamed]
    assert pickle.loads(pickle.dumps([wrapper, renamed])) == [wrapper, renamed]


def test_the_report_counts_every_thread():
    with fastclust.patch() as patched, ThreadPoolExecutor(4) as pool:
        list(pool.map(hierarchy.ward, [POINTS] * 20))
        linkage(POINTS, metric=lambda u, v: 1)
    assert patched.report().splitlines() == [
        "fastclust took over 20 of 22 calls",
        f"  {LINKAGE}: 20 of 21 (passed on: the metric is not given by name)",
        "  scipy.spatial.distance.pdist: 0 of 1 (passed on: the input is too small to gain)",
    ]


def test_a_function_that_the_program_has_replaced_is_left_alone(monkeypatch):
    monkeypatch.setattr(hierarchy, "linkage", wraps(renamed)(lambda *args, **kwargs: "mine"))
    with fastclust.patch():
        assert hierarchy.linkage(POINTS) == "mine"


def test_the_hook_survives_old_finders_and_its_own_removal(monkeypatch):
    hook = ImportHook({"this"}, print)
    assert hook.find_spec("this", None) is None
    with monkeypatch.context() as changed:
        changed.setattr(sys, "meta_path", [hook, object(), *sys.meta_path])
        assert hook.find_spec("this", None).name == "this"


def test_a_function_whose_arguments_have_changed_is_left_alone():
    Target("scipy.cluster.hierarchy:linkage", lambda y, metric, method: 0).install(pytest.fail)
    assert hierarchy.linkage is renamed


def test_a_function_that_a_version_lacks_is_left_alone():
    target = Target("scipy.cluster.hierarchy:Missing.fit", print)
    target.install(lambda target, original: print)
    target.restore()
    assert not hasattr(hierarchy, "Missing")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the words after ``python``, in a folder that holds a program."""
    monkeypatch.setenv("PYTHONPATH", str(Path(fastclust.__file__).parents[1]))

    def run(source, *words):
        (tmp_path / "tools").mkdir(exist_ok=True)
        for name in "program.py", "__main__.py":
            (tmp_path / "tools" / name).write_text(textwrap.dedent(source))
        command = [sys.executable, *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize("program", [["tools/program.py"], ["-m", "tools.program"], ["tools"]])
@pytest.mark.parametrize("ending", ["sys.exit(3)", "1 / 0"])
def test_a_program_runs_as_under_python(run, program, ending):
    source = f"""
        import atexit, pickle, sys
        class Mine: pass
        atexit.register(lambda: print(pickle.dumps(Mine), sys.argv))
        print(type(__builtins__), type(__loader__), __package__, __cached__)
        print(__name__, __file__, sys.argv, sys.path[0], {{"scipy", "pandas"}} & set(sys.modules))
        {ending}
    """
    words = *program, "--report", "-m", "--", "-h"
    status, out, errors = run(source, *words)
    own = "".join(line for line in errors.splitlines(True) if "runpy" not in line)
    found = run(source, "-m", "fastclust", "run", *words)
    assert found[:2] == (status, out)
    assert found[2].splitlines()[-3:] == own.splitlines()[-3:]
    assert "_run.py" not in found[2]


def test_later_imports_are_patched(run):
    source = """
        from scipy.cluster.hierarchy import linkage as link, __loader__
        print(link([[1], [4]])[0, 2], type(__loader__).__name__)
    """
    assert run(source, "-m", "fastclust", "run", "--report", "tools/program.py") == (
        0,
        "3.0 SourceFileLoader\n",
        f"fastclust took over 1 of 1 calls\n  {LINKAGE}: 1 of 1\n",
    )


@pytest.mark.parametrize("words", [[], ["-m"], ["missing.py"]])
def test_a_missing_program_is_a_bad_command_line(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", *words])
    assert "script" in capsys.readouterr().err
