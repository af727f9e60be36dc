"""`circwave evaluate`"""

import argparse
import json
import sys
from collections.abc import Mapping
from typing import Any

from circwave.errors import CircWaveError
from circwave_gui.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_labelled_data(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print one line of JSON")
    parser.add_argument(
        "--include-trained",
        action="store_true",
        help="also score the patients that the model learnt from, which flatters it",
    )


def run(arguments: argparse.Namespace) -> int:
    from circwave.analysis import Analyser
    from circwave.pipeline.scoring import grade_examples, score_results, unseen_by
    from circwave_gui.cli.labelled import progress_bar, read_patients

    analyser = Analyser(arguments.model, arguments.device)
    data, groups = read_patients(arguments, assume_independent=True)
    examples = list(data.examples)
    if not arguments.include_trained:
        unseen = unseen_by(analyser, examples, groups)
        if not len(unseen):
            raise CircWaveError("The model learnt from all these patients; see --include-trained.")
        examples, groups = [examples[place] for place in unseen], groups[unseen]
    if left_out := len(data.examples) - len(examples):
        print(
            f"Left out {left_out:,} B-scans of patients that the model learnt from", file=sys.stderr
        )
    with progress_bar("Grading") as show:
        results = grade_examples(analyser, examples, on_progress=show)
    scores = score_results(results, [e.label for e in examples], groups, analyser.model.classes)
    scores |= {
        "model": analyser.info.version,
        "left_out_as_trained": left_out,
        "without_patient": sum(example.patient is None for example in examples),
    }
    print(json.dumps(scores) if arguments.json else as_text(scores))
    return 0


def as_text(scores: Mapping[str, Any]) -> str:
    lines = [
        f"{scores['bscans']:,} B-scans of {scores['patients']:,} patients, 95% intervals by patient"
    ]
    if scores.get("without_patient"):
        lines.append("Scans with no patient number count singly: intervals may be too narrow.")
    for name, (low, high) in scores["intervals"].items():
        lines.append(
            f"  {name.replace('_', ' '):<24}{scores[name]:7.1%}  ({low:.1%} to {high:.1%})"
        )
    for name, form in (("calibration_error", "7.1%"), ("roc_auc", "7.3f")):
        if name in scores:
            lines.append(f"  {name.replace('_', ' '):<24}{scores[name]:{form}}")
    for truth, counts in scores["confusion"].items():
        lines.append(
            f"  {truth} taken for: " + ", ".join(f"{name} {n}" for name, n in counts.items())
        )
    return "\n".join(lines)
