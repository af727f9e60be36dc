"""`circwave compare`: the paper's comparison of transforms, on labelled scans."""

import argparse
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from circwave.research.plan import KERNELS, NETWORKS, Protocol, plan_arms
from circwave.transforms import TRANSFORMS
from circwave_gui.cli import options

if TYPE_CHECKING:
    from circwave.research.summary import ArmResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_labelled_data(parser)
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="run again to resume")
    for flag, choices, default in (
        ("--transforms", tuple(TRANSFORMS), tuple(TRANSFORMS)),
        ("--networks", NETWORKS, NETWORKS[:1]),
        ("--kernels", KERNELS, KERNELS),
    ):
        listed = f"{', '.join(choices)} (default: {'all' if default == choices else default[0]})"
        add(flag, type=_some_of(choices), default=default, metavar="A,B", help=listed)
    add(
        "--sweep",
        action="append",
        default=[],
        metavar="TRANSFORM.SETTING=A,B",
        help="try each value, as in dwt.levels=1,2,3 or contourlet.levels=2+3,3+4; may be repeated",
    )
    add("--folds", type=_at_least(2), default=5, metavar="K", help="outer folds (default: 5)")
    add("--epochs", type=_at_least(1), metavar="N", help="at most (default: the paper's 100)")
    add("--batch-size", type=_at_least(2), metavar="N", help="(default: the paper's 8)")
    add("--seed", type=_at_least(0), default=0, metavar="N")
    add("--weights", type=Path, metavar="FILE", help="pretrained weights for convnext or a VGG")
    add("--flattened", action="store_true", help="the scans are already flattened and denoised")
    add(
        "--assume-independent",
        action="store_true",
        help="take each file with no patient number for a patient of its own",
    )
    options.add_device(parser)
    add("--jobs", type=_at_least(1), metavar="N", help="folds at once (default: cores, up to 8)")
    add("--threads", type=_at_least(1), default=1, metavar="N", help="for each fold (default: 1)")
    add("--dask", metavar="ADDRESS", help="run the folds on this Dask scheduler's workers")


def run(arguments: argparse.Namespace) -> int:
    from circwave.datasets import parse_merges, read_labelled

    data = read_labelled(arguments.data, merges=parse_merges(arguments.merge))
    left_out = [f"circwave: left out: {sentence}" for sentence in data.skipped]
    print(*left_out, data.describe(), sep="\n", file=sys.stderr)

    from circwave.files import check_target
    from circwave.research.comparison import compare
    from circwave.research.publishing import OUTPUTS

    for output in filter(Path.exists, (arguments.output / name for name in OUTPUTS)):
        check_target(output, replace=True, inputs=map(Path, arguments.data))
    arms = plan_arms(arguments.transforms, arguments.sweep, arguments.networks)
    protocol = Protocol(
        folds=arguments.folds,
        epochs=arguments.epochs,
        batch_size=arguments.batch_size,
        seed=arguments.seed,
        kernels=arguments.kernels,
        flattened=arguments.flattened,
        assume_independent=arguments.assume_independent,
        weights=arguments.weights and arguments.weights.resolve(),
        threads=arguments.threads,
    )
    bars = StageBars()
    try:
        results = compare(
            data,
            arms,
            protocol,
            arguments.output,
            device=arguments.device,
            jobs=arguments.jobs,
            dask=arguments.dask,
            on_progress=bars.show,
        )
    except KeyboardInterrupt:
        bars.close()
        warnings.filterwarnings("ignore", module="joblib")  # it remarks on the unfinished folds
        print("Stopped. The same command goes on from the finished folds.", file=sys.stderr)
        raise
    finally:
        bars.close()
    _print_table(results)
    print(f"Figures and intervals: {arguments.output / 'comparison.html'}")
    return 0


class StageBars:
    """A progress bar with the time remaining, for one stage after another."""

    def __init__(self) -> None:
        self._bar: Any = None

    def show(self, stage: str, done: float, total: int) -> None:
        from tqdm import tqdm

        if self._bar is None or self._bar.desc != stage:
            self.close()
            self._bar = tqdm(
                desc=stage,
                total=total,
                smoothing=0,
                miniters=0,
                mininterval=0.2 if sys.stderr.isatty() else 30,
                bar_format="{l_bar}{bar:20}| {elapsed} gone, {remaining} remaining",
            )
        self._bar.update(done - self._bar.n)
        if done == total:
            self._bar.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _print_table(results: "list[ArmResult]") -> None:
    width = max(len(result.arm.title) for result in results)
    print("Balanced accuracy, %")
    print(" " * width + "".join(f"{name:>13}" for name in results[0].scores))
    for result in results:
        scores = (score.metrics["balanced_accuracy"].value for score in result.scores.values())
        print(result.arm.title.ljust(width) + "".join(f"{100 * s:13.1f}" for s in scores))


def _some_of(choices: tuple[str, ...]) -> Callable[[str], tuple[str, ...]]:
    def names(text: str) -> tuple[str, ...]:
        chosen = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
        if not chosen or not set(chosen) <= set(choices):
            raise argparse.ArgumentTypeError(f"'{text}': choose from {', '.join(choices)}")
        return chosen

    return names


def _at_least(lowest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be {lowest} or more")
        return int(text)

    return number
