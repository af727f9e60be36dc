"""Adds one step to the build that `pyproject.toml` describes: compiling Numba's kernels."""

import subprocess
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        source = Path("core" if self.editable_mode else self.build_lib)
        for cached in source.rglob("*.nb[ic]"):  # Numba misses a change to a kernel's callees
            cached.unlink()
        # If this fails, each kernel is compiled at its first use instead.
        subprocess.run([sys.executable, "-B", "-m", "circwave.pipeline.kernels"], cwd=source)


setup(cmdclass={"build_py": BuildWithKernels})
