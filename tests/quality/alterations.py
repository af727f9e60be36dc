"""Changes to a B-scan that must leave its verdict alone, and pictures that must be refused.

None of this shares code with the makers of training scans.
"""

from pathlib import Path

import cv2
import numpy as np
import skimage.data
from PIL import Image, ImageDraw

from circwave.preprocessing.borders import strip_borders
from circwave.preprocessing.retina import locate_retina


def as_bytes(picture):
    return np.clip(picture, 0, 255).round().astype(np.uint8)


def gamma(power):
    return lambda pixels: as_bytes(255 * (pixels / 255) ** power)


def resized(across, down):
    return lambda pixels: cv2.resize(pixels, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)


def jpeg(pixels):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 40])[1], 0)


def cropped(pixels):
    retina = locate_retina(pixels)
    return pixels[max(int(retina.surface.min()) - 12, 0) : int(retina.baseline.max()) + 30]


def with_icon(pixels):
    marked, bottom = pixels.copy(), len(pixels) - 14
    cv2.rectangle(marked, (20, bottom - 30), (60, bottom), 255, 2)
    cv2.putText(marked, "200 um", (66, bottom), 0, 0.5, 255)
    return marked


def grainy_scanner(pixels):
    """Single frames on a grey floor, 1,000 columns wide, as from a Bioptigen."""
    signal = cv2.resize(strip_borders(pixels.copy())[0], (1000, int(1.2 * len(pixels))))
    signal = cv2.GaussianBlur(signal.astype(np.float32), (0, 0), 1.2)
    grain = np.random.default_rng(int(pixels.sum())).gumbel(0, 1, signal.shape).astype(np.float32)
    return as_bytes(
        60 + 150 * (signal / 255) ** 1.25 - 38 * (cv2.GaussianBlur(grain, (3, 3), 0.55) - 0.58)
    )


def soft_scanner(pixels):
    """Softer and paler over a flat grey background, as from a Cirrus."""
    signal = cv2.resize(strip_borders(pixels.copy())[0], (750, int(1.05 * len(pixels))))
    signal = 255 * (cv2.GaussianBlur(signal.astype(np.float32), (0, 0), 1.4) / 255) ** 0.7
    random = np.random.default_rng(int(pixels.sum()))
    signal = signal * np.linspace(1.15, 0.85, len(signal))[:, None] + random.normal(
        0, 14, signal.shape
    )
    return as_bytes(np.maximum(signal, random.normal(55, 5, signal.shape)))


HARMLESS = {
    "mirrored": lambda pixels: pixels[:, ::-1].copy(),
    "white border": lambda pixels: np.pad(pixels, 30, constant_values=255),
    "black padding": lambda pixels: np.pad(pixels, ((120, 60), (40, 40))),
    "cropped to the retina": cropped,
    "smaller": resized(0.6, 0.6),
    "larger and wider": resized(2, 1.5),
    "JPEG at quality 40": jpeg,
    "gamma 0.7": gamma(0.7),
    "gamma 1.4": gamma(1.4),
    "burned-in icon": with_icon,
}
SCANNERS = {"grainy scanner": grainy_scanner, "soft scanner": soft_scanner}


def annotated(draw, level):
    """A mark in the middle of the retina, drawn with another library than training's marks."""

    def mark(pixels):
        retina, picture = locate_retina(pixels), Image.fromarray(pixels.copy())
        place = np.random.default_rng(int(pixels.sum())).integers(44, 84)
        x = retina.left + (place + 0.5) / len(retina.band) * (retina.right - retina.left)
        draw(ImageDraw.Draw(picture), x, retina.surface[place], retina.baseline[place], level)
        return np.array(picture)

    return mark


def caliper(pen, x, top, bottom, level):
    pen.line(
        [(x - 6, top), (x + 6, top), (x, top), (x, bottom), (x - 6, bottom), (x + 6, bottom)], level
    )
    pen.text((x + 8, (top + bottom) / 2), "284 µm", level, font_size=15, anchor="lm")


def arrow(pen, x, top, bottom, level):
    y = (top + 2 * bottom) / 3
    pen.line([(x + 45, y - 70), (x, y)], level, 3)
    pen.polygon([(x - 2, y + 3), (x + 2, y - 16), (x + 14, y - 8)], level)


def ring(pen, x, top, bottom, level):
    pen.ellipse([x - 45, top + 5, x + 45, bottom + 8], outline=level, width=2)


def star(pen, x, top, bottom, level):
    pen.text((x, (top + bottom) / 2), "*", level, font_size=44, anchor="mm")


def remark(pen, x, top, bottom, level):
    pen.text((x, top), "see here, 12/03", level, font_size=18, anchor="mm")


MARKS = {
    f"{draw.__name__}, {colour}": annotated(draw, level)
    for draw in (caliper, arrow, ring, star, remark)
    for colour, level in (("white", 255), ("grey", 150))
}


def curved(pixels):
    """As in a short-sighted eye, with black where the picture has moved away."""
    cleaned = np.pad(strip_borders(pixels.copy())[0], ((0, 160), (0, 0)))
    columns, rows = np.meshgrid(*(np.arange(n, dtype=np.float32) for n in cleaned.shape[::-1]))
    sag = 160 * (1 - (2 * columns / cleaned.shape[1] - 1) ** 2)
    return cv2.remap(cleaned, columns, rows - sag, cv2.INTER_LINEAR)


def noisy(pixels):
    return as_bytes(
        0.6 * pixels + np.random.default_rng(int(pixels.sum())).normal(30, 60, pixels.shape)
    )


def drowned(pixels):
    return as_bytes(0.6 * pixels + np.random.default_rng(0).normal(30, 130, pixels.shape))


def mostly_out_of_frame(pixels):
    retina = locate_retina(pixels)
    return retina.cleaned[int(np.quantile(retina.baseline, 0.75)) - 10 :]


RUINOUS = {
    "sideways": lambda pixels: np.rot90(pixels).copy(),
    "upside down": lambda pixels: pixels[::-1].copy(),
    "blurred": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 7),
    "drowned in noise": drowned,
    "mostly out of frame": mostly_out_of_frame,
}


def photographs():
    """scikit-image's bundled pictures: people, animals, text, textures, a fundus photograph."""
    files = sorted(Path(skimage.data.data_dir).glob("*.*g"))
    return [picture for file in files if (picture := cv2.imread(str(file), 0)) is not None]


def blanks():
    random = np.random.default_rng(0)
    return [
        *(np.full((496, 512), level, np.uint8) for level in (0, 128, 255)),
        random.integers(256, size=(496, 512), dtype=np.uint8),
        as_bytes(random.normal(20, 8, (496, 512))),
        as_bytes(np.linspace(0, 255, 496)[:, None] + np.linspace(0, 20, 512)),
        random.integers(256, size=(8, 8), dtype=np.uint8),
    ]
