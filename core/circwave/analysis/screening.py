"""Why a picture cannot be graded, in plain words."""

import numpy as np
from numpy.typing import NDArray

from circwave.networks.base import FAULTS
from circwave.preprocessing.retina import Retina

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
}
THINNEST = 12  # rows of retina; fewer cannot show a layer
REFUSE_FROM, DOUBT_FROM = 0.6, 0.25  # chance of a fault


def plain_fault(retina: Retina) -> str | None:
    """What needs no network to see."""
    if retina.thickness < THINNEST:
        return "No retina was found, or it is too few pixels thick to read."
    return None


def likeliest_fault(faults: NDArray[np.float32]) -> tuple[str, float]:
    """The reason, and the chance that there is any fault."""
    return REASONS[FAULTS[1 + int(faults[1:].argmax())]], 1 - float(faults[0])
