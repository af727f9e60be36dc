"""What the scanner, and an expert, found in the real scans."""

import numpy as np
from defusedxml import ElementTree
from PIL import Image

from circwave.readers import read_scan


def heyex_eye(real_data, name):
    folder = real_data / "heyex" / name
    zones = ElementTree.parse(next(folder.glob("*.xml"))).iter("Zone")
    return read_scan(folder), {
        zone.findtext("Name"): 1000 * float(zone.findtext("AvgThickness")) for zone in zones
    }


def drusen_eye(real_data):
    """The scan, and the rows of the expert's Bruch's membrane and RPE; NaN where not drawn."""
    folder = real_data / "drusen-volume"
    scan = read_scan(folder / "bscans").with_entered(axial=3.872, lateral=11.182, between=89.4)
    drawn = np.stack(
        [Image.open(folder / "layers" / f"{n + 1}.png").convert("L") for n in range(49)]
    )
    bruch, rpe = (
        np.where((drawn == grey).any(axis=1), (drawn == grey).argmax(axis=1), np.nan)
        for grey in (127, 255)
    )
    return scan, bruch, rpe
