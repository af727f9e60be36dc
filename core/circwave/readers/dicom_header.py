"""What DICOM headers say about the patient and about each frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset, FileDataset, dcmread, uid
from pydicom.multival import MultiValue
from pydicom.uid import UID

from circwave.readers import facts, geometry
from circwave.readers.binary import BoundedFile
from circwave.readers.faults import Unreadable, check_size
from circwave.scan import DicomSource, Patient

_FILING_ATTRIBUTES = (
    "SpecificCharacterSet",
    "PatientName",
    "PatientID",
    "IssuerOfPatientID",
    "PatientBirthDate",
    "PatientSex",
    "StudyInstanceUID",
    "StudyID",
    "StudyDate",
    "StudyTime",
    "StudyDescription",
    "AccessionNumber",
    "ReferringPhysicianName",
)
_PHOTOGRAPHS = (
    uid.OphthalmicPhotography8BitImageStorage,
    uid.OphthalmicPhotography16BitImageStorage,
)
SCREEN_CAPTURES = (
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
)


@dataclass(frozen=True, eq=False)
class Instance:
    """One file's header."""

    path: Path
    data: FileDataset
    end: int  # where the header ends and the pixels begin

    @classmethod
    def read(cls, path: Path) -> "Instance":
        with BoundedFile(path) as file:
            instance = cls(path, dcmread(file, stop_before_pixels=True, force=True), file.tell())
        instance.data.buffer = None  # for a deflated file, pydicom keeps all its pixels there
        if not instance.sop_class.is_valid or (instance.data.file_meta and not instance.data):
            raise Unreadable("its DICOM header is damaged or cut short")
        return instance

    @property
    def syntax(self) -> UID:
        return self.data.file_meta.get("TransferSyntaxUID") or uid.ImplicitVRLittleEndian

    @property
    def sop_class(self) -> UID:
        meta = self.data.file_meta
        return UID(self.data.get("SOPClassUID") or meta.get("MediaStorageSOPClassUID") or "")

    @property
    def instance_uid(self) -> str:
        return str(self.data.get("SOPInstanceUID") or self.path)

    @property
    def is_fundus(self) -> bool:
        photograph = self.sop_class in _PHOTOGRAPHS or self.data.get("Modality") == "OP"
        return photograph or "LOCALIZER" in (self.data.get("ImageType") or ())

    @property
    def holds_bscans(self) -> bool:
        # Scanners older than the standard's class for OCT save their volumes as captures.
        captured = self.sop_class in SCREEN_CAPTURES and self.data.get("Modality") in ("OPT", "OCT")
        tomography = self.sop_class == uid.OphthalmicTomographyImageStorage
        return not self.is_fundus and (tomography or (captured and self.samples == 1))

    @property
    def samples(self) -> int:
        return self.data.get("SamplesPerPixel") or 1

    @property
    def shape(self) -> tuple[int, int, int]:
        if "Rows" not in self.data or "Columns" not in self.data:
            raise Unreadable("the file is cut short before its pixels")
        shape = (int(self.data.get("NumberOfFrames") or 1), self.data.Rows, self.data.Columns)
        check_size(*shape)
        return shape

    def frames(self) -> list["Frame"]:
        count = self.shape[0]
        own = self.data.get("PerFrameFunctionalGroupsSequence") or [None] * count
        if len(own) != count:
            raise Unreadable(f"its header claims {count} B-scans but describes {len(own)}")
        shared = self.data.get("SharedFunctionalGroupsSequence") or [None]
        return [Frame(self, index, (groups, shared[0])) for index, groups in enumerate(own)]


@dataclass(frozen=True, eq=False)
class Frame:
    instance: Instance
    index: int  # in the file
    groups: tuple[Dataset | None, ...]  # functional groups: its own, then the shared ones

    def get(self, group: str, keyword: str) -> Any:
        for holder in (*self.groups, self.instance.data):
            for item in () if holder is None else holder.get(group) or ():
                if (value := item.get(keyword)) not in (None, ""):
                    return value
        value = self.instance.data.get(keyword)
        return None if value == "" else value

    def numbers(self, group: str, keyword: str, count: int) -> list[float]:
        """Exactly `count` numbers, NaN where the header has none."""
        value = self.get(group, keyword)
        values = list(value) if isinstance(value, MultiValue | list) else [value]
        return [float(v or 0) for v in values] if len(values) == count else [np.nan] * count

    @property
    def laterality(self) -> Any:
        data = self.instance.data
        own = self.get("FrameAnatomySequence", "FrameLaterality")
        stated = data.get("ImageLaterality")
        return (stated if stated != "B" else None) or own or data.get("Laterality")

    @property
    def stack(self) -> Any:
        return self.get("FrameContentSequence", "StackID")

    @property
    def pixel_spacing(self) -> list[float]:
        """Millimetres, axial first."""
        return self.numbers("PixelMeasuresSequence", "PixelSpacing", 2)

    @property
    def fundus_uid(self) -> str | None:
        return self.get("OphthalmicFrameLocationSequence", "ReferencedSOPInstanceUID") or self.get(
            "ReferencedImageSequence", "ReferencedSOPInstanceUID"
        )

    @property
    def track(self) -> np.ndarray:
        """Points (x, y) of the B-scan on its fundus image: its two ends, or one per column."""
        points = self.get("OphthalmicFrameLocationSequence", "ReferenceCoordinates")
        paired = isinstance(points, MultiValue | list) and len(points) % 2 == 0
        return np.array(points if paired else [np.nan] * 4, float).reshape(-1, 2)[:, ::-1]

    @property
    def is_circle(self) -> bool:
        track = self.track
        closed = np.linalg.norm(track[-1] - track[0]) < 0.25 * np.ptp(track, axis=0).max()
        pattern = str(self.get("ScanPatternTypeCodeSequence", "CodeMeaning"))
        return bool(closed) or "circle" in pattern.lower()


def fundus_lines(frames: Sequence[Frame]) -> geometry.Lines | None:
    return geometry.usable([frame.track[[0, -1]] for frame in frames])


def positions(frames: Sequence[Frame], width: float | None) -> geometry.Lines | None:
    """B-scan ends in millimetres, as on a fundus photograph, for B-scans `width` across."""
    if width is None:
        return None
    if (lines := fundus_lines(frames)) is not None:
        return lines * width / np.median(geometry.lengths(lines))
    corners = _corners(frames)
    along = np.array(
        [f.numbers("PlaneOrientationSequence", "ImageOrientationPatient", 6)[:3] for f in frames]
    )
    if not (np.abs(along[:, 1]) < 0.5).all():
        return None
    # Seen from the front, the patient's left (x) is on the right and the head (z) is up.
    ends = np.stack([corners, corners + along * width], axis=1)
    return geometry.usable(ends[..., [0, 2]] * (1, -1))


def stated_step(frames: Sequence[Frame]) -> float:
    """Millimetres between B-scans whose direction is not given; NaN if this is not either."""
    steps = np.diff(_corners(frames), axis=0)
    length = float(np.linalg.norm(steps[0]))
    if length > 0:
        return length if np.abs(steps - steps[0]).max() < 0.05 * length else np.nan
    return frames[0].numbers("PixelMeasuresSequence", "SpacingBetweenSlices", 1)[0]


def _corners(frames: Sequence[Frame]) -> np.ndarray:
    return np.array([f.numbers("PlanePositionSequence", "ImagePositionPatient", 3) for f in frames])


def other_site(frame: Frame) -> str | None:
    data = frame.instance.data
    region = frame.get("AnatomicRegionSequence", "CodeMeaning")
    return facts.other_site(region, data.get("SeriesDescription"), data.get("ProtocolName"))


def patient(data: Dataset) -> Patient:
    groups = str(data.get("PatientName") or "").split("=")  # alphabetic, ideographic, phonetic
    family, *given = next((group for group in groups if group.strip("^ ")), "").split("^")
    born = _date(data.get("PatientBirthDate"))
    return facts.patient(
        family, " ".join(given[:2]), data.get("PatientID"), born, data.get("PatientSex")
    )


def acquired(data: Dataset) -> date | None:
    keywords = ("AcquisitionDateTime", "AcquisitionDate", "SeriesDate", "StudyDate", "ContentDate")
    return next(filter(None, (_date(data.get(keyword)) for keyword in keywords)), None)


def _date(value: object) -> date | None:
    digits = str(value or "")
    return facts.day((digits[:4], digits[4:6], digits[6:8]))


def source(instances: Sequence[Instance]) -> DicomSource:
    data = instances[0].data
    values = {keyword: data.get(keyword) for keyword in _FILING_ATTRIBUTES}
    return DicomSource(
        {
            keyword: "\\".join(map(str, value)) if isinstance(value, MultiValue) else str(value)
            for keyword, value in values.items()
            if value is not None
        },
        facts.text(data.get("SeriesInstanceUID")),
        tuple(
            (str(one.sop_class), str(one.data.SOPInstanceUID))
            for one in instances
            if one.data.get("SOPInstanceUID")
        ),
    )
