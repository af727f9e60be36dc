"""Every timed benchmark, each in its own process: `python -m tests.benchmarks [NAME ...]`."""

import subprocess
import sys

TIMED = ("engine", "window", "commands", "readers", "thickness", "clinic", "training_memory")

failed = []
for name in sys.argv[1:] or TIMED:
    print(f"\n== {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"tests.benchmarks.{name}"]):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
