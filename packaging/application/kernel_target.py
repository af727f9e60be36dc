"""Numba's kernels are compiled when the application is built, so that no start waits for them.

Numba reuses a kernel only on the very processor that it was compiled for. So the application names
one that nearly every computer can stand in for. An older one compiles its own, once.
"""

import os

X86_V3_FEATURES = "+avx2,+fma,+bmi,+bmi2,+f16c,+lzcnt,+movbe"


def use_shipped_kernels() -> None:
    """Before Numba is imported."""
    from numpy._core._multiarray_umath import __cpu_features__ as has

    modern = has.get("AVX2") and has.get("FMA3")
    os.environ["NUMBA_CPU_NAME"] = "x86-64-v3" if modern else "generic"
    os.environ["NUMBA_CPU_FEATURES"] = X86_V3_FEATURES if modern else ""
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "kernel_cache.Locator"
