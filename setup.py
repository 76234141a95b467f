"""Builds the Cython core: every module once, and the kernels once for each instruction set.

Three variables serve the checks in ci/. FASTCLUST_CXXFLAGS has the last word on the compiler's
flags, FASTCLUST_CHECKED=1 has Cython check every use of a memoryview, and CYTHON_CACHE_DIR names a
folder where builds share the C++ that Cython writes.
"""

import os
import shlex
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CORE = Path("fastclust/_core")
SHARED = "fastclust._core._cython"  # Cython's own support code, compiled once
MSVC = sysconfig.get_platform().startswith("win")
X86 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
LINUX_ARM = sysconfig.get_platform() == "linux-aarch64"
CHECKED = os.environ.get("FASTCLUST_CHECKED") == "1"
LAST_FLAGS = shlex.split(os.environ.get("FASTCLUST_CXXFLAGS", ""))
CACHING = {"cache": True} if "CYTHON_CACHE_DIR" in os.environ else {}

# A fused multiply-add turns ties into non-ties, so the compiler may not introduce one.
FLAGS = (
    ["/std:c++17", "/O2", "/fp:precise"]
    if MSVC
    else ["-std=c++17", "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"]
)
INSTRUCTION_SETS = {"baseline": [] if MSVC else ["-DVECTOR_BYTES=16"]}
if X86 and not MSVC:
    AVX2 = ["-mavx2", "-mfma"]
    INSTRUCTION_SETS["avx2"] = ["-DVECTOR_BYTES=32", *AVX2]
    INSTRUCTION_SETS["avx512"] = ["-DVECTOR_BYTES=64", *AVX2, "-mavx512dq", "-mavx512bw"]
    INSTRUCTION_SETS["avx512"] += ["-w"]  # GCC 12 warns, wrongly, at each use of its own header
    INSTRUCTION_SETS["avx512vnni"] = [*INSTRUCTION_SETS["avx512"], "-mavx512vnni"]
    INSTRUCTION_SETS["avx512vnni"] += ["-mavx512vpopcntdq"]
elif LINUX_ARM:
    INSTRUCTION_SETS["dotprod"] = ["-DVECTOR_BYTES=16", "-march=armv8.2-a+dotprod"]
else:  # a universal build for macOS may still run on x86
    FLAGS.append("-DBASELINE_ONLY")
# Kernels are specialised by inlining them into a caller that passes constants.
ALWAYS_INLINE = [] if MSVC else ["-DCYTHON_INLINE=inline __attribute__((always_inline))"]


def extension(source: Path, flags: list[str]) -> Extension:
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[str(CORE / "runtime")],
        depends=[header.as_posix() for header in CORE.glob("*/*.h")],
        extra_compile_args=FLAGS + flags + LAST_FLAGS,
        language="c++",
    )


KERNEL_MODULES = ("baseline", "dotprod", "avx2", "avx512", "avx512vnni")
sources = sorted(source for source in CORE.glob("*/*.pyx") if source.stem not in KERNEL_MODULES)
extensions = [extension(source, []) for source in sources]
extensions += [
    extension(CORE / "kernels" / f"{name}.pyx", flags + ALWAYS_INLINE)
    for name, flags in INSTRUCTION_SETS.items()
]
extensions.append(Extension(SHARED, ["build/_cython.c"]))

if __name__ == "__main__":  # Cython's worker processes may import this file.
    Path("build").mkdir(exist_ok=True)
    setup(
        ext_modules=cythonize(
            extensions,
            build_dir="build",
            nthreads=os.cpu_count(),
            shared_utility_qualified_name=SHARED,
            compiler_directives={
                "language_level": 3,
                "auto_pickle": False,
                "boundscheck": CHECKED,
                "cdivision": True,
                "freethreading_compatible": True,
                "infer_types": True,
                "initializedcheck": CHECKED,
                "wraparound": False,
            },
            **CACHING,
        ),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
