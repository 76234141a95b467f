from ..marks import unsanitized
from .calls import output_of


@unsanitized
def test_the_import_adds_under_30_ms(tmp_path):
    """Processor time, which other load hardly changes. The first run compiles the sources."""
    script = """
        import time
        import numpy
        start = time.thread_time()
        import fastclust
        print(time.thread_time() - start)
    """
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    assert any(float(output_of(script, **cached)) < 0.03 for _ in range(10))


def test_the_dask_module_names_its_extra():
    script = """
        import sys
        sys.modules["dask"] = None
        try:
            import fastclust.dask
        except ImportError as error:
            print(error)
    """
    assert "the `dask` extra" in output_of(script)
