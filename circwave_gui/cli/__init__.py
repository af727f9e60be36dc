"""The `circwave` command.

Each command is a module here with `add_arguments(parser)` and `run(arguments) -> exit status`.
Only the chosen one is imported, and it loads torch or Qt inside `run`, so `--help` is instant.
"""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from glob import glob
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path

from circwave import __version__
from circwave.errors import CircWaveError

COMMANDS = {
    "info": "show what a file holds",
    "classify": "grade scans, name their findings and measure their fluid",
    "measure": "measure retinal thickness in the ETDRS zones",
    "history": "follow each eye over its visits: wetter or drier than last time",
    "report": "write the report of a scan or a visit as PDF, PNG or DICOM",
    "train": "train a model on labelled scans",
    "evaluate": "score a model on labelled scans",
    "compare": "repeat the paper's comparison of transforms",
    "study": "list masked studies, and give their agreement and labels",
}


def main(argv: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # or Python ends by walking all of torch's objects, for 0.6 s
    words = list(sys.argv[1:] if argv is None else argv)
    if sys.platform == "win32":
        words = expand_wildcards(words)
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = argparse.ArgumentParser(prog=f"circwave {name}", description=COMMANDS[name])
    else:
        name, parser = "view", _top_level_parser()
        if words and (meant := _mistyped_command(words[0])):
            parser.error(f"there is no command or file '{words[0]}'. Did you mean '{meant}'?")
    command = import_module(f"{__name__}.{name}")
    command.add_arguments(parser)
    arguments = parser.parse_args(words)
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows cannot hold every character
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if name == "view" and arguments.self_test:
            from circwave_gui.shell.self_test.runner import self_test

            return self_test(arguments.paths, arguments.device, arguments.model)
        return command.run(arguments)
    except CircWaveError as error:
        print(f"circwave: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def expand_wildcards(words: Sequence[str]) -> list[str]:
    """What other systems' shells do. On Windows a name can hold `[`, but neither `*` nor `?`."""
    expanded = []
    for word in words:
        matches = glob(word.replace("[", "[[]")) if "*" in word or "?" in word else []  # noqa: PTH207
        expanded += sorted(matches) or [word]
    return expanded


def _mistyped_command(word: str) -> str | None:
    close = get_close_matches(word.lower(), COMMANDS, n=1, cutoff=0.75)
    return close[0] if close and word.isalpha() and not Path(word).exists() else None


def _top_level_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="circwave",
        description="Open macular OCT scans in the viewer, or run a command.",
        epilog=f"commands (each has its own --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"CircWave {__version__}")
    parser.add_argument(
        "--self-test", action="store_true", help="check this installation, and with it any PATH"
    )
    return parser
