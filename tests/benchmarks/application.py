"""The built application's speed as a share of the source's, in alternating runs."""

import argparse
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def seconds(command):
    """On the clock, and of processor time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, sum(after[:2]) - sum(before[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume", help="a scan to classify")
    parser.add_argument("--program", default=ROOT / "dist" / "circwave" / "circwave")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    programs = ([sys.executable, "-m", "circwave_gui"], [arguments.program])
    for command, count in (("classify", 1), ("classify", 10), ("measure", 10)):
        words = [command, "--json", *[arguments.volume] * count]
        rounds = [[seconds([*p, *words]) for p in programs] for _ in range(arguments.rounds + 1)]
        for kind, name in enumerate(("clock", "processor")):
            source, built = (statistics.median(r[p][kind] for r in rounds[1:]) for p in (0, 1))
            print(
                f"{command} {count:2} volumes, {name:9}: source {source:5.2f} s, "
                f"application {built:5.2f} s, speed {source / built:.0%}"
            )


if __name__ == "__main__":
    main()
