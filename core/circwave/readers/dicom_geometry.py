"""Where the frames of a DICOM series lie: on the fundus, from one another, and as voxels."""

from collections.abc import Sequence

import numpy as np
from pydicom import uid

from circwave.readers import geometry
from circwave.readers.dicom_header import Frame
from circwave.scan import VoxelGrid

_MEASURES = "PixelMeasuresSequence"
_TO_GRID = np.diag([-1.0, -1, 1, 1])  # DICOM's x and y grow to the left and to the back
_WIDEST_MM = 30  # more than any scanner's field
_MANY_BSCANS, _NARROWEST_MM = 25, 2.5  # so many span more: their thickness is that of the beam
# What OCT-Converter writes, in millimetres, where it does not know.
_MADE_UP_PIXELS = ([0.002, 0.002], [0.02, 0.02])
_MADE_UP_LATERAL, _MADE_UP_STEPS = 0.01, (0.05, 0.004, 0.2, 0.02)


def is_converted(frames: Sequence[Frame]) -> bool:
    """OCT-Converter stacks frames from the origin by their thickness, wherever they were taken."""
    places = np.array([frame.index for frame in frames])
    stacked = np.outer(places, (0, 0, frames[0].numbers(_MEASURES, "SliceThickness", 1)[0]))
    derived = "DERIVED" in (frames[0].instance.data.get("ImageType") or ())
    return derived and np.allclose(_corners(frames), stacked, atol=1e-5)


def converted_spacing(frame: Frame) -> tuple[float | None, float | None, float | None]:
    """Axial, lateral and between, less the converter's placeholders."""
    axial, lateral = frame.pixel_spacing
    step = frame.numbers(_MEASURES, "SliceThickness", 1)[0]
    if [axial, lateral] in _MADE_UP_PIXELS:
        return None, None, None
    made_up = lateral == _MADE_UP_LATERAL
    return axial, None if made_up else lateral, None if step in _MADE_UP_STEPS else step


def positions(
    frames: Sequence[Frame], lines: geometry.Lines | None, width: float | None
) -> geometry.Lines | None:
    """B-scan ends in millimetres, as on a fundus photograph, for B-scans `width` across."""
    if width is None:
        return None
    if lines is not None:
        return lines * width / np.median(geometry.lengths(lines))
    corners = _corners(frames)
    along = np.array([_orientation(frame)[:3] for frame in frames])
    if not (np.abs(along[:, 1]) < 0.5).all():
        return None
    # Seen from the front, the patient's left (x) is on the right and the head (z) is up.
    ends = np.stack([corners, corners + along * width], axis=1)
    return geometry.usable(ends[..., [0, 2]] * (1, -1))


def stated_step(frames: Sequence[Frame]) -> float | None:
    """Millimetres between B-scans whose direction is not given."""
    first, steps = frames[0], np.diff(_corners(frames), axis=0)
    length = float(np.linalg.norm(steps[0]))
    if length > 0:
        return length if np.abs(steps - steps[0]).max() < 0.05 * length else None
    for keyword in ("SpacingBetweenSlices", "SliceThickness"):
        step = abs(first.numbers(_MEASURES, keyword, 1)[0])
        span = step * (len(frames) - 1)
        beam = keyword == "SliceThickness" and len(frames) >= _MANY_BSCANS and span < _NARROWEST_MM
        if 0 < span <= _WIDEST_MM and step != 1 and not beam:  # 1 mm is what writers default to
            return step
    return None


def grid(frames: Sequence[Frame]) -> VoxelGrid:
    """As ITK reads the files, placeholders and all: one in its own order, several by position."""
    instance = frames[0].instance
    count, rows, columns = instance.shape
    one_file = all(frame.instance is instance for frame in frames)
    if instance.sop_class == uid.OphthalmicTomographyImageStorage and not any(frames[0].groups):
        # ITK looks for this class's geometry in functional groups alone.
        own = tuple(frame.index for frame in frames) if one_file else None
        slices = count if one_file else len(frames)
        return VoxelGrid((columns, rows, slices), _TO_GRID, places=own)
    turn = np.array(_orientation(frames[0])).reshape(2, 3)
    if not np.linalg.norm(np.cross(*turn)) > 0.5:
        turn = np.eye(3)[:2]
    normal = np.cross(*turn)
    if one_file:
        stored, places = instance.frames(), [frame.index for frame in frames]
    else:
        order = np.argsort(np.nan_to_num(_corners(frames) @ normal), kind="stable")
        stored, places = [frames[index] for index in order], np.argsort(order).tolist()
        count = len(frames)
    corners = np.nan_to_num(_corners(stored))
    step = (corners[-1] - corners[0]) @ normal / max(count - 1, 1)
    stated = stored[0].numbers(_MEASURES, "SpacingBetweenSlices", 1)[0]
    axial, lateral, step = (
        size if abs(size) > 0 else 1 for size in (*stored[0].pixel_spacing, step or stated)
    )
    affine = np.eye(4)
    affine[:3] = np.column_stack([turn[0] * lateral, turn[1] * axial, normal * step, corners[0]])
    return VoxelGrid((columns, rows, count), _TO_GRID @ affine, places=tuple(places))


def _orientation(frame: Frame) -> list[float]:
    return frame.numbers("PlaneOrientationSequence", "ImageOrientationPatient", 6)


def _corners(frames: Sequence[Frame]) -> np.ndarray:
    return np.array([f.numbers("PlanePositionSequence", "ImagePositionPatient", 3) for f in frames])
