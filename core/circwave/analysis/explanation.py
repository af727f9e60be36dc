"""The preprocessing stages and sub-bands of one B-scan, as pictures."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.model.extractor import Extractor
from circwave.preprocessing import window
from circwave.preprocessing.geometry import Geometry
from circwave.preprocessing.pipeline import Preprocessed
from circwave.results import Explanation, Picture

BAND_COLOUR, BASELINE_COLOUR = (230, 159, 0), (86, 180, 233)


@torch.no_grad()
def explain(
    pixels: NDArray[np.uint8], done: Preprocessed | None, extractor: Extractor
) -> Explanation:
    if done is None:
        rows, columns = pixels.shape
        whole = Geometry((rows, columns), 0, columns, np.full(2, -0.5, np.float32), 0, rows)
        return Explanation((Picture("Nothing to preprocess", pixels, False),), (), whole)

    retina, geometry = done.retina, done.geometry
    tones = window.stretch(np.arange(256, dtype=np.float32)[None], *done.contrast)
    normalised = np.asarray(cv2.LUT(retina.cleaned, tones), np.uint8)
    traced = np.asarray(cv2.cvtColor(normalised, cv2.COLOR_GRAY2RGB), np.uint8)
    places = (np.arange(len(retina.band)) + 0.5) / len(retina.band)
    across = retina.left + places * (retina.right - retina.left)
    for line, colour in ((retina.band, BAND_COLOUR), (retina.baseline, BASELINE_COLOUR)):
        points = np.column_stack([across, line]).round().astype(np.int32)
        cv2.polylines(traced, [points], False, colour, max(len(pixels) // 220, 1), cv2.LINE_AA)
    give_way()
    level = float(np.median(retina.baseline))
    levelled = window.geometry_of(retina, level, len(pixels) - level).from_scan(
        normalised, pixels.shape
    )

    denoised = extractor.denoised(torch.from_numpy(done.image)[None])
    bands = extractor.transform.resized_bands(denoised, extractor.network.input_shape)[0].numpy()
    stages = (
        Picture("Normalised", normalised, False),
        Picture("Outer band", traced, False),
        Picture("Flattened", levelled, False),
        Picture("Cropped", done.cropped, True),
        Picture("Denoised", (denoised[0] * 255).round().byte().numpy(), True),
    )
    labels = extractor.transform.labels
    pictures = (
        Picture(label, shown(band), True) for label, band in zip(labels, bands, strict=True)
    )
    return Explanation(stages, tuple(pictures), geometry)


def shown(band: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Fill the grey scale; a signed band has its zero at mid-grey."""
    give_way()
    sample = np.abs(band[2:-2:2, 2:-2:3]).ravel()  # the periodic edges would set the scale
    rank = int(0.995 * (len(sample) - 1))
    scaled = band / max(float(np.partition(sample, rank)[rank]), 1e-6)
    if band.min() < -1e-6:
        scaled = (scaled + 1) / 2
    return (scaled.clip(0, 1) * 255).astype(np.uint8)
