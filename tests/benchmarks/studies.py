"""The figures of docs/studies.md: `python -m tests.benchmarks.studies [text|intervals]`."""

import os
import random
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from circwave.readers import read_picture
from circwave.studies.agreement import cohen
from circwave.studies.lettering import without_text

DATA = Path(os.environ.get("CIRCWAVE_TEST_DATA", "../shared/data"))
WORDS = ("DOE, Jane 1950-02-01", "ID 4711 OD", "wet AMD", "Smith T.", "DME")
WITH_ICON = ("cirrus", "holes", "octid")  # whose letters, in the left 150 columns, are text


def text(each=100):
    draw, scans, touched, lines, covered = random.Random(1), 0, 0, 0, 0
    seconds = []
    for folder in ("kermany", "octdl", "noor", *WITH_ICON):
        files = sorted(file for file in (DATA / folder).rglob("*") if file.is_file())
        for place, file in enumerate(draw.sample(files, min(each, len(files)))):
            plain, start = read_picture(file), time.process_time()
            changed = (without_text(plain) != plain)[:, 150 * (folder in WITH_ICON) :].any()
            seconds.append(time.process_time() - start)
            scans, touched = scans + 1, touched + changed
            if changed:
                print("patched, though it has no text:", file)
            if place % 3 == 0:
                picture, size = Image.fromarray(plain.copy()), draw.choice((11, 13, 16, 20, 28))
                corner = plain.shape[1] // 3, draw.choice((6, len(plain) - size - 10))
                font, ink = ImageFont.load_default(size), draw.choice((255, 226, 150))
                ImageDraw.Draw(picture).text(corner, draw.choice(WORDS), ink, font)
                burned = np.array(picture)
                if (strokes := burned > plain.astype(int) + 60).any():
                    left = (without_text(burned) == burned)[strokes].mean()
                    lines, covered = lines + 1, covered + (left < 0.02)
    print(f"{touched} of {scans} B-scans without text were patched")
    print(f"{covered} of {lines} added lines were covered, {np.median(seconds):.3f} s a B-scan")


def intervals(studies=100):
    """Each grader gives the true class with the chance √kappa, and else draws one afresh."""
    draw = np.random.default_rng(0)
    for patients, eyes, kappa, shares in (
        (6, 1, 0.8, (0.4, 0.3, 0.3)),
        (15, 2, 0.9, (0.4, 0.3, 0.3)),
        (30, 1, 0.6, (0.9, 0.1)),
        (100, 2, 0.6, (0.4, 0.3, 0.3)),
    ):
        held = []
        for _ in range(studies):
            truth, *others = draw.choice(len(shares), (3, patients), p=shares).astype(str)
            said = np.where(draw.random((2, patients)) < kappa**0.5, truth, others)
            pairs = tuple(zip(*said.tolist(), strict=True)) * eyes  # both eyes alike
            found = cohen(pairs, tuple(range(patients)) * eyes).kappa
            held += [found.low <= kappa <= found.high] if found else []
        print(f"{patients} patients, kappa {kappa}: in {sum(held)} of {len(held)} intervals")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("text", "intervals"):
        {"text": text, "intervals": intervals}[name]()
