"""`circwave train`"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from circwave.export.targets import check_export
from circwave.training.recipes import RECIPES, adapting
from circwave_gui.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_labelled_data(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    parser.add_argument(
        "--recipe",
        choices=["default", *RECIPES],
        default="default",
        help="default: that of the model to adapt, else residual",
    )
    parser.add_argument("--epochs", type=options.positive, metavar="N")
    parser.add_argument("--seed", type=int, default=0, help="of the split and of training")
    parser.add_argument(
        "--start-from",
        metavar="NAME|FILE",
        help="a model to adapt, or a safetensors file of pretrained weights",
    )
    parser.add_argument(
        "--assume-independent",
        action="store_true",
        help="take each scan without a patient number for a patient of its own",
    )
    parser.add_argument(
        "--masks",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder of PNG lesion masks, named like their pictures",
    )
    parser.add_argument(
        "--checkpoint",
        type=Path,
        metavar="DIR",
        help="keep the work here; the same command then resumes where it stopped",
    )
    options.add_device(parser)


def run(arguments: argparse.Namespace) -> int:
    check_export(arguments.output, map(Path, arguments.data), replace=arguments.force)
    import numpy as np
    from tqdm import tqdm

    from circwave.analysis import Analyser
    from circwave.datasets.masks import with_masks
    from circwave.devices import choose_device, device_name
    from circwave.model.storage import find_model, save_model
    from circwave.pipeline.scoring import grade_examples, score_results, unseen_by
    from circwave.training.loop import Epoch
    from circwave.training.start import check_start, read_start
    from circwave.training.train import (
        TrainingRun,
        held_out_split,
        split_for_adapting,
        train_model,
    )
    from circwave_gui.cli.evaluate import as_text
    from circwave_gui.cli.labelled import progress_bar, read_patients

    start = read_start(arguments.start_from) if arguments.start_from else None
    recipe = RECIPES["residual" if arguments.recipe == "default" else arguments.recipe]
    if start and start.design and arguments.recipe == "default":
        recipe = adapting(start.design)
    check_start(start, recipe.design)
    recipe = replace(recipe, epochs=arguments.epochs or recipe.epochs)
    device = device_name(choose_device(arguments.device))
    data, groups = read_patients(arguments, arguments.assume_independent)
    data = with_masks(data, arguments.masks)
    inputs = [
        file for e in data.examples for file in (e.path, e.path.with_suffix(".txt"), e.mask) if file
    ]
    if start:
        inputs.append(find_model(arguments.start_from))
    check_export(arguments.output, inputs, replace=arguments.force)
    split, fair = held_out_split(data, groups, arguments.seed), True
    if start and start.pictures:
        unseen = unseen_by(Analyser(arguments.start_from, "cpu"), data.examples, groups)
        roots = [Path(root).resolve() for root in arguments.data]
        sources = np.argmax([[e.path.is_relative_to(r) for r in roots] for e in data.examples], 1)
        split = split_for_adapting(data.targets, groups, unseen, sources, arguments.seed)
        fair = set(split.test) <= set(unseen)
    print(f"Training on {len(split.train):,} B-scans on {device}", file=sys.stderr)
    with (
        progress_bar("Preprocessing") as show,
        tqdm(desc="Training", total=recipe.epochs, unit="epoch", disable=None) as epochs,
    ):

        def on_epoch(epoch: Epoch) -> None:
            epochs.set_postfix(loss=f"{epoch.loss:.3f}", refresh=False)
            epochs.update(epoch.number - epochs.n)

        watched = TrainingRun(
            arguments.device, arguments.seed, start, show, on_epoch, checkpoint=arguments.checkpoint
        )
        model = train_model(data, groups, split, recipe, watched)
    save_model(model, arguments.output, arguments.force)

    if not fair:
        print(f"Saved {arguments.output}. Too few patients are new to it for a fair score.")
        return 0
    held_out = [data.examples[place] for place in split.test]
    results = grade_examples(Analyser(arguments.output, arguments.device), held_out)
    labels = [example.label for example in held_out]
    print(f"Saved {arguments.output}. On held-out patients:")
    print(as_text(score_results(results, labels, groups[split.test], data.classes)))
    return 0
