"""An invented macula, in micrometres from the fovea: x to the right, y towards inferior."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

Condition = Literal["normal", "drusen", "dme"]

DISC = (4400.0, -350.0)  # towards the nose, and a little superior
FIELD = 9000.0  # width of the fundus picture
FUNDUS_SIZE = 768


def bell(distance: NDArray, width: float | NDArray) -> NDArray:
    return np.exp(-((distance / width) ** 2))


@dataclass(frozen=True, eq=False)
class Macula:
    nasal: int  # +1 where the nose lies towards +x, as in a right eye
    bulk: float  # scales the inner layers
    tilt: NDArray  # slope along x and y
    radius: float  # of the eye wall as the scan shows it
    drusen: NDArray  # (druse, x y radius height)
    cysts: NDArray  # (cyst, x y radius depth half-height); the last two as shares of the swelling
    swelling: float
    vessels: NDArray[np.uint8]  # FIELD across, centred on the fovea

    def wall(self, x: NDArray, y: NDArray) -> NDArray:
        """Depth of Bruch's membrane relative to its depth under the fovea."""
        return self.tilt[0] * x + self.tilt[1] * y - (x * x + y * y) / (2 * self.radius)

    def drusen_height(self, x: NDArray, y: NDArray) -> NDArray:
        at_x, at_y, radius, height = self.drusen.T[:, :, None]
        inside = np.clip(1 - ((x - at_x) ** 2 + (y - at_y) ** 2) / radius**2, 0, None)
        return (height * inside**1.3).max(axis=0, initial=0)

    def oedema(self, x: NDArray, y: NDArray) -> NDArray:
        return self.swelling * bell(np.hypot(x + 120 * self.nasal, y), 1150)

    def layers(self, x: NDArray, y: NDArray) -> list[tuple[str, NDArray, NDArray]]:
        """Name, thickness and grey level of each layer, from the vitreous to Bruch's membrane."""
        distance = np.hypot(x, y)
        beyond_pit = 1 - bell(distance, 620)
        inner = self.bulk * beyond_pit * (1 - 0.36 * (1 - bell(distance, 2700)) ** 2)
        towards_disc = np.clip(self.nasal * x / 3000, 0, 1.3) ** 2
        fibres = beyond_pit * (13 + 34 * towards_disc + 24 * np.clip(abs(y) / 3000, 0, 1.3))
        cones = bell(distance, 330)
        drusen, oedema = self.drusen_height(x, y), self.oedema(x, y)
        nuclei = 58 + 30 * bell(distance, 2100) + 38 * bell(distance, 480)
        intact = np.exp(-drusen / 70)
        table: list[tuple[str, NDArray | float, NDArray | float]] = [
            ("nerve fibres", 6 + fibres, 118 + 2.0 * np.minimum(fibres, 40)),
            ("ganglion cells", 58 * inner, 104),
            ("inner plexiform", 42 * inner, 126),
            ("inner nuclear", 40 * inner + 0.22 * oedema, 80),
            ("outer plexiform", 28 * inner, 118),
            ("outer nuclear", np.maximum(nuclei - 0.55 * drusen, 24) + 0.78 * oedema, 64),
            ("limiting membrane", 7, 120),
            ("myoid", 13 + 3 * cones, 72),
            ("ellipsoid", 15, 115 + 100 * intact),
            ("outer segments", 11 + 12 * cones, 112),
            ("interdigitation", 11, 140 + 45 * intact),
            ("gap", 4, 160),
            ("pigment epithelium", 22, 212),
            ("drusen", drusen, 122),
        ]
        flat = np.zeros_like(distance)
        return [(name, flat + thickness, flat + grey) for name, thickness, grey in table]

    def vessel_shadow(self, x: NDArray, y: NDArray) -> NDArray:
        """From 0, clear, to 1 under a large vessel."""
        column, row = (((v[None] / FIELD + 0.5) * FUNDUS_SIZE).astype(np.float32) for v in (x, y))
        return cv2.remap(self.vessels, column, row, cv2.INTER_LINEAR)[0] / 255


def invent_macula(
    condition: Condition, nasal: int, severity: float, random: np.random.Generator
) -> Macula:
    if condition not in ("normal", "drusen", "dme"):
        raise ValueError(f"no phantom of {condition!r}")
    # Healthy anatomy is drawn first, so one seed gives one eye with and without disease.
    bulk, radius = random.uniform(0.92, 1.08), random.uniform(28_000, 60_000)
    tilt = random.uniform(-0.025, 0.025, 2)
    vessels = _draw_vessels(nasal, random)
    drusen, cysts, swelling = np.empty((0, 4)), np.empty((0, 5)), 0.0
    if condition == "drusen":
        places = random.normal(0, 900, (46, 2))
        places[:4] = np.column_stack([[-1000, -380, 330, 1150], np.zeros(4)])
        places[:4, 0] += random.uniform(-120, 120, 4)
        sizes = random.uniform(130, 300, len(places))
        sizes[:4] = random.uniform(240, 340, 4)
        drusen = np.column_stack([places, sizes, 0.3 * severity * sizes])
    elif condition == "dme":
        swelling = 290 * severity
        lattice = np.mgrid[-4:5, -4:5].reshape(2, -1).T * 290.0
        places = lattice + random.uniform(-55, 55, lattice.shape)
        near = bell(np.hypot(*places.T), 900)
        sizes = (65 + 85 * near) * random.uniform(0.85, 1.1, len(near))
        depths = random.uniform(0.42, 0.58, len(near))
        heights = (0.2 + 0.27 * near) * random.uniform(0.7, 1.1, len(near))
        cysts = np.column_stack([places, sizes, depths, heights])[near > 0.15]
    return Macula(nasal, bulk, tilt, radius, drusen, cysts, swelling, vessels)


def _draw_vessels(nasal: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """Arcades that leave the disc and curve round the fovea, with twigs towards and from it."""
    picture = np.zeros((FUNDUS_SIZE, FUNDUS_SIZE), np.uint8)

    def draw(points: NDArray, grey: int, width: int) -> None:
        pixels = (points * (nasal, 1) / FIELD + 0.5) * FUNDUS_SIZE
        cv2.polylines(picture, [(pixels * 8).astype(np.int32)], False, grey, width, cv2.LINE_AA, 3)

    along = np.linspace(0, 1, 80)
    for side in (-1, 1):
        for reach, width in ((2750, 6), (3550, 8)):
            sway = 110 * np.sin(along * random.uniform(16, 26) + random.uniform(0, 6)) * along**0.3
            height = reach * np.sin(2.1 * along**0.62) + sway
            arcade = np.column_stack([DISC[0] - 9400 * along**1.25, DISC[1] + side * height])
            for start in arcade[random.integers(0, 6) + 14 : 70 : 11]:
                end = start * (random.uniform(0.2, 0.4) if width == 6 else 1.7)
                twig = start + along[:, None] * (end + random.normal(0, 220, 2) - start)
                twig[:, 0] += 90 * np.sin(along * random.uniform(7, 14)) + 500 * along * (1 - along)
                draw(twig, 110, 1)
                draw(twig[:45], 160, 2)
            draw(arcade, 255, width)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), 1.0), np.uint8)
