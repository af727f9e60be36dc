"""What NIfTI, NRRD, MetaImage and NumPy files share: a block of numbers with no stated way up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

import numpy as np

from circwave.readers import facts
from circwave.readers.appearance import uprightness
from circwave.readers.faults import NoScan, Unreadable, check_size
from circwave.readers.levels import Levels, levels_for, sample_of
from circwave.readers.pixels import Grey, stack
from circwave.readers.series import Series, Shape, header
from circwave.readers.streams import read_exactly
from circwave.readers.tissue import Picture, Source, white_on_black, with_tissue
from circwave.scan import Scan, Spacing, VoxelGrid

TURNED = "The B-scans were stored upside down, and were turned upright."
NO_SPACING = "The file's spacing is not that of an OCT scan, so it counts as unknown."

_GLIMPSE = 96  # voxels along each axis, by which the depth is told
_MOST_LABELS = 16  # different values in a segmentation
_CLEARLY_DEEPER = 1.5  # times as much variation along one axis as along any other
_SAMPLED_SLABS = 16
_LONGEST_OFFSET = 2**26  # bytes before the voxels, inside a compressed stream
_UPSIDE_DOWN = -0.3  # upright B-scans score about 0.9; the lowest of 400 real ones scored -0.1
_DEEPEST_MM, _WIDEST_MM = 8, 30  # more than any scanner's field


@dataclass(frozen=True)
class Voxels:
    """Axes are in the order of the file, the fastest first."""

    shape: tuple[int, ...]
    number_type: np.dtype
    file: Path
    start: int = 0  # in the file
    unpack: Callable[[BinaryIO], Any] | None = None
    skipped: int = 0  # of the unpacked bytes
    channels: int = 1  # numbers in a voxel
    millimetres: tuple[float, ...] | None = None  # along each axis
    affine: np.ndarray | None = None
    nifti_header: bytes | None = None
    negated: bool = False  # a higher number is darker
    c_order: bool = True  # whether, with nothing to go by, the slowest axis counts B-scans

    @contextmanager
    def slabs(self) -> Iterator[Iterator[np.ndarray]]:
        """Each step along the slowest axis, as (j, i) or (j, i, channel)."""
        shape = (*self.shape[1::-1], self.channels)
        size = prod(shape) * self.number_type.itemsize

        def each(stream: Any) -> Iterator[np.ndarray]:
            read_exactly(stream, self.skipped, "its header")
            for _ in range(self.shape[2]):
                data = read_exactly(stream, size, "its voxels")
                slab = np.frombuffer(data, self.number_type).reshape(shape)
                slab = slab.astype(slab.dtype.newbyteorder("="), copy=False)
                slab = slab.astype(np.uint8) if slab.dtype.kind == "b" else slab
                slab = slab[..., :3] if self.channels >= 3 else slab[..., 0]
                yield -slab.astype(np.float64) if self.negated else slab
            stream.read(1)  # at its end, a compressed stream checks its sum

        with self.file.open("rb") as file:
            file.seek(self.start)
            yield each(self.unpack(file) if self.unpack else file)


def series_of(path: Path, format: str, voxels: Voxels) -> list[Series]:
    voxels = _checked(voxels)
    glimpse, values = _glimpse(voxels)
    if len(np.unique(values)) <= _MOST_LABELS:
        raise NoScan("it is blank or holds labels, not the grey levels of a scan")
    levels = None if values.dtype == np.uint8 else levels_for(values)
    axes = _axes(voxels, stack(glimpse.shape, lambda k: (levels or np.asarray)(glimpse[k])).T)
    count, rows, columns = (voxels.shape[axis] for axis in axes)
    spacing = _spacing(voxels, axes)
    stated = voxels.millimetres and any(size != 1 for size in voxels.millimetres)
    affine = np.eye(4) if voxels.affine is None else voxels.affine
    i, j, k = voxels.shape
    described = header(
        (count, rows, columns),
        spacing=spacing,
        notes=(NO_SPACING,) if stated and spacing.axial is None else (),
        grid=VoxelGrid((i, j, k), affine, axes, nifti_header=voxels.nifti_header),
    )
    files = tuple(dict.fromkeys((path, voxels.file)))
    return [Series(path, format, described, partial(_fill, voxels, levels), files)]


def _checked(voxels: Voxels) -> Voxels:
    """With three axes."""
    shape = voxels.shape
    if voxels.number_type.kind not in "buif" or sum(size > 1 for size in shape) < 2:
        raise NoScan("it holds no picture")
    kept = list(range(len(shape)))
    while len(kept) > 3 and (single := [axis for axis in kept if shape[axis] == 1]):
        kept.remove(single[-1])
    if len(kept) > 3 or voxels.channels not in (1, 3, 4):
        raise Unreadable("it holds several volumes or channels. Save each volume by itself")
    i, j, k = (*(shape[axis] for axis in kept), 1)[:3]
    check_size(*sorted((i, j, k)))
    if not 0 <= voxels.skipped <= _LONGEST_OFFSET or voxels.start < 0:
        raise Unreadable("its header gives an impossible place for the voxels")
    size = i * j * k * voxels.channels * voxels.number_type.itemsize
    if voxels.unpack is None and voxels.start + voxels.skipped + size > voxels.file.stat().st_size:
        raise Unreadable("the file is cut short in its voxels")
    sizes = voxels.millimetres and (*(voxels.millimetres[axis] for axis in kept), 1.0)[:3]
    return replace(voxels, shape=(i, j, k), millimetres=sizes)


def _glimpse(voxels: Voxels) -> tuple[np.ndarray, np.ndarray]:
    """A thinned volume as (k, j, i), and a sample of its values."""
    i, j, k = (1 + size // _GLIMPSE for size in voxels.shape)
    thinned, values = [], []
    with voxels.slabs() as slabs:
        for place, slab in enumerate(slabs):
            if place % k == 0:
                thinned.append(np.atleast_3d(slab[::j, ::i]).max(axis=2))
            if place % (1 + voxels.shape[2] // _SAMPLED_SLABS) == 0:
                values.append(sample_of(slab))
    return np.stack(thinned), np.concatenate(values)


def _axes(voxels: Voxels, glimpse: Grey) -> Shape:
    """Which axes count B-scans, rows and columns. Layers make the depth the one that varies."""
    others = ((1, 2), (0, 2), (0, 1))
    # Of one line's worth of noise, so that a short axis does not win by chance.
    noise = [glimpse.std() * (size / glimpse.size) ** 0.5 for size in glimpse.shape]
    varying = [glimpse.mean(axis=other).std() for other in others]
    _, second, depth = map(int, np.argsort(varying))
    sizes = voxels.millimetres
    if varying[depth] < max(_CLEARLY_DEEPER * varying[second], 3 * noise[depth]):
        long = [axis for axis in range(3) if voxels.shape[axis] > 1]
        if sizes and len({sizes[axis] for axis in long}) > 1:
            depth = min(long, key=sizes.__getitem__)
        else:
            depth = long[-1 if len(long) == 2 and voxels.c_order else len(long) - 2]
    across, slow = others[depth]
    fewer, more = voxels.shape[slow], voxels.shape[across]
    if fewer > more or (fewer == more and not voxels.c_order):
        across, slow = slow, across
    return slow, depth, across


def _spacing(voxels: Voxels, axes: Shape) -> Spacing:
    """Writers leave 1 mm where they know nothing, and put sizes against the wrong axes."""
    if voxels.millimetres is None:
        return Spacing()
    between, axial, lateral = (voxels.millimetres[axis] for axis in axes)
    count, rows, columns = (voxels.shape[axis] for axis in axes)
    stated = [size for size in (lateral, between) if size != 1][: 1 + (count > 1)]
    finest = all(axial <= size for size in stated) and not axial == lateral == between
    if not (facts.micrometres("axial", axial) and finest and axial * rows <= _DEEPEST_MM):
        return Spacing()
    if count > 1 and lateral > 1.5 * between and columns > count:  # the two are swapped
        return facts.spacing(axial, None, None)
    return facts.spacing(
        axial,
        lateral if lateral * columns <= _WIDEST_MM else None,
        between if count > 1 and between != 1 and between * (count - 1) <= _WIDEST_MM else None,
    )


def _fill(voxels: Voxels, levels: Levels | None, scan: Scan) -> Scan:
    assert scan.grid is not None
    grid, (i, j, k) = scan.grid, scan.grid.shape
    order = [2 - axis for axis in grid.axes]
    scan = replace(scan, notes=(*scan.notes, levels.note)) if levels else scan
    with voxels.slabs() as slabs:
        if voxels.channels == 1:
            stored = stack((k, j, i), lambda _: (levels or np.asarray)(next(slabs)))
        else:
            stored = stack(
                (k, j, i * 3), lambda _: (levels or np.asarray)(next(slabs)).reshape(j, -1)
            )
        next(slabs, None)
    if voxels.channels == 1:
        scan = white_on_black(replace(scan, pixels=np.ascontiguousarray(stored.transpose(order))))
    else:
        colours = stored.reshape(k, j, i, 3).transpose(*order, 3)
        scan = with_tissue(scan, Source(lambda at: Picture.of(np.ascontiguousarray(colours[at]))))
    scan = replace(scan, former=None)
    if np.mean([uprightness(one) for one in scan.pixels[:: 1 + len(scan) // 12]]) > _UPSIDE_DOWN:
        return scan
    for bscan in scan.pixels:
        bscan[:] = bscan[::-1]
    return replace(scan, grid=replace(grid, upside_down=True), notes=(*scan.notes, TURNED))


def beside(path: Path, name: str) -> Path:
    """The file of voxels that a header names. Only its own folder is looked in."""
    if name.startswith("LIST") or "%" in name:
        raise Unreadable("its voxels are spread over many files. Save the volume as one")
    file = path.with_name(PureWindowsPath(name).name or path.name)
    if not file.is_file():
        raise Unreadable(f"its voxels are in {file.name}, which is missing from its folder")
    return file


def affine_of(steps: np.ndarray, origin: np.ndarray, signs: tuple[int, int, int]) -> np.ndarray:
    """From each axis's step in millimetres. `signs` turn the file's space into a `VoxelGrid`'s."""
    affine = np.eye(4)
    steps, origin = steps[:3, :3], origin[:3]
    affine[: steps.shape[1], : len(steps)] = steps.T
    affine[: len(origin), 3] = origin
    return np.diag([*signs, 1]) @ affine
