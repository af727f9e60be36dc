"""Why a picture cannot be graded, in plain words."""

from circwave.analysis.runner import Prediction
from circwave.model.model import Model
from circwave.networks.base import FAULTS
from circwave.preprocessing.pipeline import Preprocessed

BLANK = "The picture is blank or too small to read."
CIRCLE = "This is a circle scan round the optic disc, not a scan of the macula."
OTHER_SITE = "The file says that this is a scan of the {}, not of the macula."
REASONS = {
    "not_a_bscan": "This does not look like a macular B-scan, or it lies on its side.",
    "upside_down": "The B-scan appears to be upside down.",
    "blurred": "The B-scan is too blurred to read.",
    "noisy": "The B-scan is too noisy to read.",
    "out_of_frame": "Most of the retina is out of the frame or in shadow.",
    "circle": "This looks like a circle scan round the optic disc, not a scan of the macula.",
    "disc": "This looks like a scan of the optic disc, not of the macula.",
}
THINNEST = 12  # rows of retina; fewer cannot show a layer
# Training scans lie between 0.12 and 0.53, and reach 1.1 through a simulated grainy scanner.
LEAST_GRAIN, MOST_GRAIN = 0.062, 1.5
GRAINY = 1.15  # from here, noise can hide a cyst
CLOSED = 0.1  # of the retina's thickness, between the two ends of a circle scan
# What the network's odds are multiplied by. The ends of only one macular scan in thirty meet, and
# next to no sound scan is grainier than `UNUSUAL_GRAIN`.
CLOSED_ODDS, OPEN_ODDS, GRAIN_ODDS = 60, 0.2, 25
UNUSUAL_GRAIN = 0.6


def plain_fault(done: Preprocessed) -> str | None:
    """What needs no network to see."""
    if done.retina.thickness < THINNEST:
        return "No retina was found, or it is too few pixels thick to read."
    if done.grain > MOST_GRAIN:
        return REASONS["noisy"]
    return REASONS["blurred"] if done.grain < LEAST_GRAIN else None


def with_clues(prediction: Prediction, done: Preprocessed) -> Prediction:
    """Add what the network, which sees the scan flattened and denoised, cannot tell: that it ends
    where it began, as a circle does, and how grainy it was."""
    if prediction.faults is None:
        return prediction
    retina = done.retina
    gap = max(abs(line[0] - line[-1]) for line in (retina.surface, retina.band))
    odds = prediction.faults.copy()
    odds[FAULTS.index("circle")] *= CLOSED_ODDS if gap < CLOSED * retina.thickness else OPEN_ODDS
    odds[FAULTS.index("noisy")] *= GRAIN_ODDS if done.grain > UNUSUAL_GRAIN else 1
    return prediction._replace(faults=odds / odds.sum())


def chance_of_fault(prediction: Prediction) -> float:
    return 0.0 if prediction.faults is None else 1 - float(prediction.faults[0])


def refusal(prediction: Prediction, model: Model) -> str | None:
    if prediction.faults is None or chance_of_fault(prediction) < model.calibration.refuse_from:
        return None
    return REASONS[FAULTS[1 + int(prediction.faults[1:].argmax())]]
