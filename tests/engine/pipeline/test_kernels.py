import subprocess
import sys

NEEDED_AFTER_INSTALLING = """
import sys
from numba.core.dispatcher import Dispatcher

# Some that the build lacks; tests/shipped/test_wheel.py tries the real thing.
for library in ("torch", "PIL", "pywt", "sklearn", "pydicom", "scipy", "platformdirs"):
    sys.modules[library] = None
from circwave.pipeline.kernels import compile_kernels
compile_kernels()
for library in [name for name, module in sys.modules.items() if module is None]:
    del sys.modules[library]

from circwave.phantom import make_volume
from circwave.pipeline import Pipeline
Dispatcher.compile = lambda kernel, types: sys.exit(f"{kernel} for {types}")
assert Pipeline.load(device="cpu").run(make_volume("dme", bscans=5).scan).measurement.map
"""


def test_an_installation_compiles_every_kernel_that_a_volume_needs():
    done = subprocess.run([sys.executable, "-c", NEEDED_AFTER_INSTALLING], capture_output=True)
    assert done.returncode == 0, done.stderr
