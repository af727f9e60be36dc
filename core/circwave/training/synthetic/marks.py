"""What doctors and viewers draw over a scan: calipers, text, arrows, rings, stars and lines."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from circwave.training.synthetic.scanners import Array

Place = tuple[int, int]
WORDS = ("um", "µm", "mm", "CMT", "SRF", "OD", "OS", "ILM", "RPE", "fovea", "?", "A", "B", "N", "T")


def marked(pixels: Array, surface: Array, floor: Array, random: Generator) -> Array:
    cover = mark_cover(pixels.shape, surface, floor, random) / np.float32(255)
    return (pixels + cover * (ink(random) - pixels.astype(np.float32))).astype(np.uint8)


def ink(random: Generator) -> int:
    """White, a colour as it comes out in grey, or black."""
    return int(random.choice([255, random.uniform(70, 240), 0], p=[0.45, 0.47, 0.08]))


def mark_cover(shape: tuple[int, ...], surface: Array, floor: Array, random: Generator) -> Array:
    """255 under a few marks in and round a retina. The lines are rows at evenly spaced columns."""
    cover = np.zeros(shape, np.uint8)
    size = float(np.median(floor - surface)) * random.uniform(0.6, 1.4)
    for _ in range(random.choice([1, 1, 2, 3, 5])):
        across = float(np.clip(random.normal(0.5, 0.2), 0.02, 0.98))
        top, bottom = (line[int(across * len(line))] for line in (surface, floor))
        column, pen = int(across * shape[1]), max(round(size / 70 * random.uniform(0.7, 2.6)), 1)
        place = column, int(top + (bottom - top) * random.uniform(-0.5, 1.2))
        if random.random() < 0.25:
            _caliper(cover, (column, int(top)), (column, int(bottom)), size, random)
        else:
            MARKS[random.integers(len(MARKS))](cover, place, size, pen, random)
    return cover


def _caliper(cover: Array, top: Place, bottom: Place, size: float, random: Generator) -> None:
    pen, bar = int(random.choice([1, 1, 2])), int(size * random.uniform(0, 0.12))
    cv2.line(cover, top, bottom, 255, pen)
    for x, y in (top, bottom):
        cv2.line(cover, (x - bar, y), (x + bar, y), 255, pen)
    row = int(top[1] + (bottom[1] - top[1]) * random.uniform(-0.3, 1))
    _text(cover, (top[0] + int(size * 0.1), row), size, pen, random)


def _text(cover: Array, place: Place, size: float, pen: int, random: Generator) -> None:
    words = f"{random.integers(10, 999)} " * (random.random() < 0.75) + random.choice(WORDS)
    font, scale = int(random.choice([0, 0, 2, 3, 4, 7])), size / 70 * random.uniform(0.3, 0.9)
    cv2.putText(cover, words, place, font, scale, 255, min(pen, 2), cv2.LINE_AA)


def _arrow(cover: Array, place: Place, size: float, pen: int, random: Generator) -> None:
    turn, length = random.uniform(0, 2 * np.pi), size * random.uniform(0.3, 1.5)
    along, aside = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    tail = np.add(place, length * along).astype(int).tolist()
    cv2.arrowedLine(cover, tail, place, 255, pen, cv2.LINE_AA, tipLength=random.uniform(0.1, 0.4))
    if random.random() < 0.5:
        head = (
            size
            * random.uniform(0.1, 0.3)
            * np.array([0 * along, along + aside / 2, along - aside / 2])
        )
        cv2.fillPoly(cover, [(head + place).astype(np.int32)], 255, cv2.LINE_AA)


def _ring(cover: Array, place: Place, size: float, pen: int, random: Generator) -> None:
    radius = size * random.uniform(0.1, 0.8)
    across, down = int(radius * random.uniform(0.8, 1.8)), int(radius)
    if random.random() < 0.75:
        cv2.ellipse(cover, place, (across, down), 0, 0, 360, 255, pen, cv2.LINE_AA)
    else:
        x, y = place
        cv2.rectangle(cover, (x - across, y - down), (x + across, y + down), 255, pen)


def _star(cover: Array, place: Place, size: float, pen: int, random: Generator) -> None:
    radius, points = size * random.uniform(0.07, 0.25), int(random.choice([4, 5, 6, 8]))
    turns = np.arange(2 * points) * np.pi / points + random.choice([0, np.pi / 4])
    reach = radius * np.tile([1, random.choice([0, 0.4])], points)
    corners = np.c_[reach * np.sin(turns), -reach * np.cos(turns)] + place
    cv2.fillPoly(cover, [corners.astype(np.int32)], 255, cv2.LINE_AA)
    cv2.polylines(cover, [corners.astype(np.int32)], True, 255, min(pen, 2), cv2.LINE_AA)


def _line(cover: Array, place: Place, size: float, pen: int, random: Generator) -> None:
    """A cursor across the whole picture, or a length measured along the retina."""
    (x, y), rows = place, len(cover)
    reach = int(size * random.uniform(0.4, 3))
    ends = ((x, 0), (x, rows)) if random.random() < 0.6 else ((x - reach, y), (x + reach, y))
    cv2.line(cover, *ends, 255, min(pen, 2))


MARKS: tuple[Callable[[Array, Place, float, int, Generator], None], ...] = (
    _text, _text, _arrow, _arrow, _ring, _star, _line,
)  # fmt: skip
