from .calls import output_of


def test_the_import_loads_no_other_package_than_numpy():
    """This is what keeps it quick. benchmarks/test_responsiveness.py has its time."""
    script = """
        import sys
        import numpy

        before = set(sys.modules)
        import fastclust

        loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
        others = loaded - sys.stdlib_module_names - {"numpy"}
        print(*(name for name in others if "cython" not in name))  # Cython registers its runtime.
    """
    assert output_of(script) == "fastclust"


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
