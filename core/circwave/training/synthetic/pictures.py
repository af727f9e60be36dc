"""Stand-ins for whatever else gets dropped on the window. Any range of grey levels."""

import cv2
import numpy as np
from numpy.random import Generator

from circwave.training.synthetic.scanners import Array

SIZE = 448
DOWN, ACROSS = np.mgrid[:SIZE, :SIZE].astype(np.float32) / SIZE


def clouds(random: Generator) -> Array:
    """Noise with a power-law spectrum, as natural textures have."""
    roughness = random.uniform(-0.3, 1.1)
    picture: Array = np.zeros((SIZE, SIZE), np.float32)
    stretch = random.choice([1, 1, 1, 3, 10])
    for cells in (3, 7, 15, 31, 63, 127, 255):
        noise = random.standard_normal((cells, max(cells // stretch, 2)), np.float32)
        picture += cv2.resize(noise, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC) / cells**roughness
    return picture / picture.std()


def objects(random: Generator) -> Array:
    """Overlapping shapes of all sizes, whose statistics are those of photographs."""
    picture = np.zeros((SIZE, SIZE), np.float32)
    sizes = np.sort(4 / random.uniform(0.015, 1, random.integers(3, 300)))[::-1]
    for size in sizes:
        x, y = random.integers(SIZE, size=2).tolist()
        across, down = (size * random.uniform(0.3, 3, 2)).astype(int).tolist()
        if random.random() < 0.7:
            cv2.ellipse(
                picture, (x, y), (across, down), random.uniform(0, 180), 0, 360, random.random(), -1
            )
        else:
            cv2.rectangle(picture, (x, y), (x + across, y + down), random.random(), -1)
    return picture * (1 + 0.2 * clouds(random)) + random.uniform(0, 0.1) * clouds(random)


def fundus(random: Generator) -> Array:
    picture = 1 + random.uniform(0.02, 0.15) * clouds(random)
    disc, macula = random.uniform(0.1, 0.9, 2), random.uniform(0.4, 0.6, 2)
    for (x, y), size, change in ((disc, 0.06, random.uniform(-0.7, 1)), (macula, 0.1, -0.3)):
        picture += change * np.exp(-((ACROSS - x) ** 2 + (DOWN - y) ** 2) / (2 * size**2))
    vessels = np.zeros_like(picture)
    for _ in range(random.integers(6, 24)):
        heading = random.uniform(0, 6.3) + np.cumsum(random.normal(0, 0.2, 40))
        path = disc * SIZE + np.cumsum(12 * np.c_[np.cos(heading), np.sin(heading)], 0)
        cv2.polylines(vessels, [path.astype(np.int32)], False, 1, int(random.integers(1, 7)))
    picture *= 1 + random.choice([-0.4, -0.25, 0.8]) * vessels
    radius = np.hypot(ACROSS - 0.5, DOWN - 0.5)
    return picture * (1 - random.uniform(0, 1.5) * radius**2) * (radius < random.choice([0.48, 1]))


def strata(random: Generator) -> Array:
    """Horizons, stripes and single bright bands: level like a retina, but none."""
    depth = DOWN + random.normal(0, 0.15) * ACROSS + random.uniform(0, 0.05) * clouds(random)[0]
    if random.random() < 0.3:
        return np.sin(depth * random.uniform(15, 200)) > random.uniform(-0.7, 0.7)
    edges = np.sort(random.uniform(0.1, 0.9, random.integers(1, 6)))
    levels = random.random(len(edges) + 1)
    if random.random() < 0.5:
        levels[[0, -1]] = 0
    return levels[np.searchsorted(edges, depth)] * (1 + random.uniform(0, 0.3) * clouds(random))


def document(random: Generator) -> Array:
    page = np.zeros((SIZE, SIZE), np.uint8)
    scale, top = random.uniform(0.3, 1.6), int(random.integers(20, 250))
    for line in range(random.integers(1, 25)):
        words = "".join(random.choice(list("abcdefghijklmnop RSTUV 0123  "), 70))
        cv2.putText(page, words, (10, top + int(line * scale * 36)), 0, scale, 255)
    for x, y, across, down in random.integers(SIZE, size=(random.integers(4), 4)).tolist():
        cv2.rectangle(page, (x, y), (across, down), int(random.integers(256)), 2)
    return page if random.random() < 0.4 else 255 - page


def pattern(random: Generator) -> Array:
    across, down = (np.sin(axis * np.exp(random.uniform(0, 5))) for axis in (ACROSS, DOWN))
    return (across * down > 0, across + down, random.random(DOWN.shape))[random.integers(3)]


PICTURES = (clouds, objects, objects, fundus, fundus, strata, strata, document, pattern)
