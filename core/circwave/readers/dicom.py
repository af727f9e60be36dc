"""DICOM Ophthalmic Tomography: sort files and frames into series, and find their fundus images."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os.path import commonpath
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import uid

from circwave.errors import CircWaveError
from circwave.readers import dicom_geometry, dicom_header, facts, geometry
from circwave.readers.dicom_directory import check_complete, find_near, listed_files
from circwave.readers.dicom_header import SCREEN_CAPTURES, Frame, Instance
from circwave.readers.dicom_pixels import frame_reader, usual_grey, window
from circwave.readers.faults import WORKING_EXPORT, Unreadable, reading
from circwave.readers.series import Series, attempt, failed, gaps, header
from circwave.readers.sniff import DICOM
from circwave.readers.tissue import Picture, Source, with_tissue
from circwave.scan import Fundus, Pattern, Scan

FundusFinder = Callable[[str], Instance | None]  # by SOP instance UID

_ORDER_KEYWORDS = ("InStackPositionNumber", "DimensionIndexValues", "InstanceNumber")


def find(path: Path) -> list[Series]:
    instance = Instance.read(path)
    if instance.sop_class == uid.MediaStorageDirectoryStorage:
        return list(find_among([path, *listed_files(instance)]))
    if instance.is_fundus:
        raise Unreadable("it is a fundus image, not an OCT scan. Open the folder that it came in")
    if not instance.holds_bscans and instance.sop_class not in SCREEN_CAPTURES:
        raise Unreadable(
            f"it is a DICOM object without B-scans ({instance.sop_class.name}). {WORKING_EXPORT}"
        )
    return _series_of([instance], partial(find_near, path))


def find_among(files: Sequence[Path]) -> Iterator[Series]:
    """The series in an export. Photographs, reports and raw objects are passed over."""
    fundus_images: dict[str, Instance] = {}
    groups: dict[object, list[Instance]] = defaultdict(list)
    seen = set()
    for path in files:
        try:
            with reading(path):
                instance = Instance.read(path)
                if instance.sop_class == uid.MediaStorageDirectoryStorage:
                    check_complete(instance)
                elif instance.is_fundus:
                    fundus_images[instance.instance_uid] = instance
                elif instance.holds_bscans:
                    key = _volume_key(instance)
                    identity = (key, instance.instance_uid, instance.data.get("InstanceNumber"))
                    if identity not in seen:  # a second copy of a file is not a second B-scan
                        seen.add(identity)
                        groups[key].append(instance)
        except CircWaveError as error:
            yield failed(path, DICOM.name, error)

    def find_fundus(path: Path, instance_uid: str) -> Instance | None:
        return fundus_images.get(instance_uid) or find_near(path, instance_uid, beside=False)

    for instances in groups.values():
        yield from _series_of(instances, partial(find_fundus, instances[0].path))


def _volume_key(instance: Instance) -> object:
    """Equal for the files of one volume: single frames of a series, or a concatenation."""
    data = instance.data
    whole = data.get("ConcatenationUID")
    if instance.shape[0] == 1:
        whole = whole or data.get("SeriesInstanceUID")
    person = (dicom_header.patient(data), str(data.get("StudyInstanceUID")))
    return (str(whole or instance.path), person, instance.shape[1:])


def _series_of(instances: Sequence[Instance], find_fundus: FundusFinder) -> list[Series]:
    first = instances[0]
    source = type(first.path)(commonpath([one.path for one in instances]))
    known = {}
    try:
        with reading(source):
            known["patient"] = dicom_header.patient(first.data)
            stacks: dict[object, list[Frame]] = defaultdict(list)
            for frame in (frame for one in instances for frame in one.frames()):
                stacks[facts.eye(frame.laterality), str(frame.stack)].append(frame)
            volumes = [_in_order(frames) for frames in _rejoined(stacks)]
    except CircWaveError as error:
        return [failed(source, DICOM.name, error, **known)]
    return [
        attempt(source, DICOM.name, partial(_describe, source, *run, find_fundus), **known)
        for runs in volumes
        for run in runs
    ]


def _rejoined(stacks: dict[object, list[Frame]]) -> Iterable[list[Frame]]:
    """A radial scan has a stack for each line; as they share an eye they are one series."""
    frames = [frame for one in stacks.values() for frame in one]
    one_eye = len({frame.laterality for frame in frames}) == 1
    return [frames] if one_eye and len(frames) == len(stacks) else stacks.values()


def _in_order(frames: list[Frame]) -> list[tuple[list[Frame], dict[str, Any]]]:
    """The frames by the first numbering that tells them all apart, and what it skips."""
    for keyword in _ORDER_KEYWORDS:
        values = [frame.get("FrameContentSequence", keyword) for frame in frames]
        if None in values:
            continue
        keys = [tuple(int(number) for number in np.atleast_1d(value)) for value in values]
        if len(set(keys)) == len(keys):
            order = sorted(range(len(keys)), key=keys.__getitem__)
            return [([frames[i] for i in order], _gaps(keyword, [keys[i][0] for i in order]))]
    by_file: dict[Instance, list[Frame]] = defaultdict(list)  # no order joins them: keep apart
    for frame in frames:
        by_file[frame.instance].append(frame)
    return [(own, {}) for own in by_file.values()]


def _gaps(keyword: str, numbers: list[int]) -> dict[str, Any]:
    """Places in a stack count from 1. Instance numbers may start anywhere, or go up in tens."""
    if keyword == "InStackPositionNumber" and numbers[1:]:
        return gaps(numbers, min(1, numbers[0]), numbers[-1])
    counts_up = keyword == "InstanceNumber" and numbers[-1] - numbers[0] < 2 * len(numbers) - 2
    return gaps(numbers, numbers[0], numbers[-1]) if counts_up else {}


def _describe(
    source: Path, frames: list[Frame], absent: dict[str, Any], find_fundus: FundusFinder
) -> Series:
    first, instances = frames[0], list(dict.fromkeys(frame.instance for frame in frames))
    data, (_, rows, columns) = first.instance.data, first.instance.shape
    parts = data.get("InConcatenationTotalNumber") or 1
    if len(instances) < parts:
        raise Unreadable(f"it is {len(instances)} of a volume's {parts} files. Open them all")
    missing = absent.get("missing", ())
    circle = first.is_circle
    ends = lines = None
    moved: tuple[str, ...] = ()
    if dicom_geometry.is_converted(frames):
        axial, lateral, between = dicom_geometry.converted_spacing(first)
        between = between if frames[1:] else None
    else:
        axial, lateral = first.pixel_spacing
        width = lateral * columns if facts.micrometres("lateral", lateral) and not circle else None
        tracks = [frame.track[[0, -1]] for frame in frames]
        lines, moved = (None, ()) if circle else geometry.regular(tracks, missing)
        ends = dicom_geometry.positions(frames, lines, width)
        if ends is not None and lines is None:
            ends, moved = geometry.regular(ends, missing)
        between = geometry.raster_step(ends, missing)
        if ends is None and lines is None and frames[1:] and not circle and not first.is_radial:
            between = dicom_geometry.stated_step(frames)
    pattern = Pattern.CIRCLE if circle else geometry.pattern_of(lines if ends is None else ends)
    described = header(
        (len(frames), rows, columns),
        eye=facts.eye(first.laterality),
        spacing=facts.spacing(axial, lateral, between),
        patient=dicom_header.patient(data),
        acquired=dicom_header.acquired(data),
        scanner=facts.text(data.get("ManufacturerModelName") or data.get("Manufacturer")),
        pattern=pattern,
        other_site=dicom_header.other_site(frames),
        positions=None if ends is None else ends * 1000,
        dicom=dicom_header.source(instances),
        grid=dicom_geometry.grid(frames),
        missing=missing,
        notes=(*absent.get("notes", ()), *moved, *dicom_header.letter_notes(data)),
    )
    fill = partial(_fill, frames, lines, find_fundus)
    return Series(source, DICOM.name, described, fill, tuple(one.path for one in instances))


def _fill(
    frames: list[Frame], lines: geometry.Lines | None, find_fundus: FundusFinder, scan: Scan
) -> Scan:
    readers = {one: frame_reader(one) for one in dict.fromkeys(f.instance for f in frames)}

    def picture_at(place: int) -> Picture:
        return Picture.of(readers[frames[place].instance](frames[place].index))

    first = frames[0].instance
    source = Source(
        picture_at,
        threads=True,
        screens=first.sop_class in SCREEN_CAPTURES,
        usual=partial(usual_grey, first),
        window=window(first),
    )
    scan = with_tissue(scan, source)
    if (wanted := frames[0].fundus_uid) is None:
        return scan
    with suppress(CircWaveError), reading(frames[0].instance.path):
        if (image := find_fundus(wanted)) and image.is_fundus:
            return replace(scan, fundus=Fundus(usual_grey(image, frame_reader(image)(0)), lines))
    return replace(scan, notes=(*scan.notes, "The file of its fundus image is missing or damaged."))
