"""Training scans, preprocessed once and kept on disk, so that they need not fit in memory."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from joblib import Parallel, delayed
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

from circwave.datasets import Example
from circwave.errors import CircWaveError
from circwave.model.provenance import picture_digest
from circwave.preprocessing import window
from circwave.preprocessing.pipeline import Method, image_shape, preprocess
from circwave.preprocessing.retina import locate_retina
from circwave.results import NORMAL
from circwave.training.lesson import Kind, Lesson, lesson_of
from circwave.training.recipes import Recipe
from circwave.training.synthetic.variants import FROM_HEALTHY, make_variant, possible_kinds

# A canvas is the adaptive window with room to zoom and shift, at twice the resolution.
CANVAS_ABOVE, CANVAS_BELOW = 104, 40
CANVAS = (2 * (CANVAS_ABOVE + CANVAS_BELOW), 2 * window.SHAPE[1])
MASK = (CANVAS[0] // 4, CANVAS[1] // 4)
MOST_VARIANTS = 16_000
VARIANT_SHARES = {
    Kind.RESCANNED: 3,
    Kind.HEALTHY: 3,
    Kind.DISEASED: 3,
    Kind.OTHER: 1.2,
    Kind.JUNK: 3,
}
LABELS = np.dtype(
    [
        ("parent", "i4"),  # the example that a row is, or was made from
        ("kind", "i1"),
        ("target", "i2"),
        ("fault", "i1"),
        ("neovascular", "i1"),  # -1 where unknown
        ("outlined", "?"),
        ("picture", "i8"),  # the parent's `picture_digest`
        ("usable", "?"),  # false for a variant that came out blank
    ]
)
Job = tuple[int, Kind]  # a row to fill, and with what


class PreparedSet:
    """Row k is example k; variants follow. Can be opened by several processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.classes: tuple[str, ...] = tuple(json.loads((folder / "classes.json").read_bytes()))
        self.labels: NDArray[Any] = np.load(folder / "labels.npy")

    def read(self, name: str, rows: NDArray[Any]) -> NDArray[np.uint8]:
        """Rows of "images", "canvases" or "masks". Mapping the file anew keeps memory flat."""
        return np.load(self.folder / f"{name}.npy", mmap_mode="r")[rows]

    def with_variants(self, examples: NDArray[Any]) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.labels["parent"], examples) & self.labels["usable"])


def prepare(
    examples: Sequence[Example],
    classes: Sequence[str],
    recipe: Recipe,
    folder: Path,
    *,
    seed: int = 0,
    on_progress: Callable[[int, int], None] | None = None,
) -> PreparedSet:
    """Fill an existing folder. `on_progress(done, total)` may raise to stop."""
    jobs = _plan(examples, classes, recipe.variants, np.random.default_rng(seed))
    total = sum(map(len, jobs))
    method = recipe.design.preprocessing
    shapes = {"images": image_shape(method)}
    if recipe.augment:
        shapes |= {"canvases": CANVAS, "masks": MASK}
    for name, shape in shapes.items():
        open_memmap(folder / f"{name}.npy", "w+", np.uint8, (total, *shape))

    labels = np.zeros(total, LABELS)
    # Variants are mostly Python, which only processes spread over cores.
    pool = Parallel(-1, prefer="processes" if total > 4000 else "threads", return_as="generator")
    tasks = (
        delayed(_fill)(example, parent, jobs[parent], classes, method, folder, tuple(shapes), seed)
        for parent, example in enumerate(examples)
    )
    done = 0
    for rows in pool(tasks):
        for row, record in rows:
            labels[row] = record
        done += len(rows)
        if on_progress:
            on_progress(done, total)
    np.save(folder / "labels.npy", labels)
    (folder / "classes.json").write_text(json.dumps(list(classes)))
    return PreparedSet(folder)


def _plan(
    examples: Sequence[Example],
    classes: Sequence[str],
    variants: float,
    random: np.random.Generator,
) -> list[list[Job]]:
    jobs = [[(row, Kind.REAL)] for row in range(len(examples))]
    healthy = np.flatnonzero([example.label == NORMAL for example in examples])
    kinds = [kind for kind in possible_kinds(classes) if len(healthy) or kind not in FROM_HEALTHY]
    shares = np.array([VARIANT_SHARES[kind] for kind in kinds])
    count = min(int(variants * len(examples)), MOST_VARIANTS)
    for row, place in enumerate(random.choice(len(kinds), count, p=shares / shares.sum())):
        kind = kinds[place]
        parent = random.choice(healthy) if kind in FROM_HEALTHY else random.integers(len(examples))
        jobs[parent].append((len(examples) + row, kind))
    return jobs


def _fill(
    example: Example,
    parent: int,
    jobs: Sequence[Job],
    classes: Sequence[str],
    method: Method,
    folder: Path,
    names: Sequence[str],
    seed: int,
) -> list[tuple[int, tuple[int, ...]]]:
    real = lesson_of(example, classes)
    retina = locate_retina(real.pixels)
    if retina is None:
        raise CircWaveError(f"{example.path} is blank or too small to learn from. Take it out.")
    files = [np.load(folder / f"{name}.npy", mmap_mode="r+") for name in names]
    digest = picture_digest(real.pixels)
    records: list[tuple[int, tuple[int, ...]]] = []
    for row, kind in jobs:
        lesson, axial_um = real, example.axial_um
        if kind != Kind.REAL:
            random = np.random.default_rng([seed, row])
            lesson, axial_um = make_variant(kind, real, retina, classes, random), None
        usable = False
        for file, picture in zip(files, _pictures(lesson, axial_um, method), strict=False):
            file[row], usable = picture, True
        neovascular = -1 if lesson.neovascular is None else lesson.neovascular
        outlined = lesson.lesions is not None
        record = (
            parent,
            lesson.kind,
            lesson.target,
            lesson.fault,
            neovascular,
            outlined,
            digest,
            usable,
        )
        records.append((row, record))
    return records


def _pictures(lesson: Lesson, axial_um: float | None, method: Method) -> Iterator[NDArray[Any]]:
    """The image, its canvas and its mask, each made only if asked for."""
    done = preprocess(lesson.pixels, axial_um, method)
    if done is None:
        return
    yield done.image
    step = done.geometry.above / window.ABOVE
    geometry = window.geometry_of(done.retina, CANVAS_ABOVE * step, CANVAS_BELOW * step)
    yield window.stretch(window.flatten(done.retina, geometry, CANVAS), *done.contrast)
    if lesson.lesions is not None:
        mask = geometry.from_scan(lesson.lesions * np.uint8(255), CANVAS)
        yield cv2.resize(mask, MASK[::-1], interpolation=cv2.INTER_AREA)
