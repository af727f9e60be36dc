"""Where both of the application's programs start."""

import multiprocessing
import os
import runpy
import sys

from kernel_target import use_shipped_kernels

LOKY = "joblib.externals.loky.backend"


def serve_joblib(words: list[str]) -> None:
    """joblib starts its workers as `python -m` and `python -c`, which here is this program."""
    if words[:2] == ["-m", f"{LOKY}.popen_loky_posix"]:
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__")
        sys.exit()
    if words[-2:-1] == ["-c"] and words[-1].startswith(f"from {LOKY}.resource_tracker import main"):
        exec(words[-1])
        sys.exit()


def main() -> int:
    for name in ("stdout", "stderr"):  # a windowed program has neither
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    if sys.platform == "linux" and getattr(sys, "frozen", False):
        # The desktop's own programs, such as the one that shows a PDF, must not load our libraries.
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    if sys.platform == "win32":  # there joblib cannot start a frozen program as a worker
        os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    use_shipped_kernels()
    multiprocessing.freeze_support()
    serve_joblib(sys.argv[1:])

    from circwave_gui import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
