"""What DICOM headers say about the patient and about each frame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset, FileDataset, FileMetaDataset, dcmread, uid
from pydicom.multival import MultiValue
from pydicom.uid import UID

from circwave.readers import facts
from circwave.readers.binary import BoundedFile
from circwave.readers.dicom_start import file_meta, inflated_header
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
_SITE_CODES = (
    "AnatomicRegionSequence",
    "PrimaryAnatomicStructureSequence",
    "PerformedProtocolCodeSequence",
)
_SITE_NAMES = ("SeriesDescription", "ProtocolName", "BodyPartExamined")
_DISC_CODES = ("T-AA630", "81016008")  # SNOMED's optic nerve head, in the old form and the new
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
    deflated_from: int | None = None  # `end` then counts the bytes unpacked from this place on

    @classmethod
    def read(cls, path: Path) -> "Instance":
        with BoundedFile(path) as file:
            preamble, meta = file_meta(file)
            if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
                start = file.tell()
                header, end = inflated_header(file)
                data = FileDataset(str(path), header, preamble, FileMetaDataset(meta), False, True)
                instance = cls(path, data, end, start)
            else:
                file.seek(0)
                instance = cls(
                    path, dcmread(file, stop_before_pixels=True, force=True), file.tell()
                )
        instance.data.buffer = None  # the closed file, or all that was read of it
        for keyword, value in _implied(instance.data).items():
            if instance.data.get(keyword) in (None, ""):
                setattr(instance.data, keyword, value)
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


def _implied(data: Dataset) -> dict[str, object]:
    """What writers leave out of a picture's description where it can hardly be otherwise."""
    if "BitsAllocated" not in data:
        return {}
    samples = data.get("SamplesPerPixel") or 1
    return {
        "SamplesPerPixel": samples,
        "PhotometricInterpretation": "RGB" if samples == 3 else "MONOCHROME2",
        "PlanarConfiguration": 0,
        "BitsStored": data.BitsAllocated,
        "PixelRepresentation": 0,
    }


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
    def is_radial(self) -> bool:
        names = (
            self.get("ScanPatternTypeCodeSequence", "CodeMeaning"),
            self.instance.data.get("SeriesDescription"),
        )
        return bool(re.search(r"(?i)radial|\bstar\b", str(names)))

    @property
    def is_circle(self) -> bool:
        track = self.track
        closed = np.linalg.norm(track[-1] - track[0]) < 0.25 * np.ptp(track, axis=0).max()
        pattern = str(self.get("ScanPatternTypeCodeSequence", "CodeMeaning"))
        return bool(closed) or "circle" in pattern.lower()


def other_site(frames: Sequence[Frame]) -> str | None:
    first, circles = frames[0], {frame.is_circle for frame in frames}
    if len(circles) > 1:  # only protocols for the disc add circles to lines
        return facts.DISC
    data = first.instance.data
    holders = [
        data,
        *(
            item
            for groups in first.groups
            if groups
            for item in groups.get("FrameAnatomySequence") or ()
        ),
    ]
    codes = [
        code for holder in holders for keyword in _SITE_CODES for code in holder.get(keyword) or ()
    ]
    names = [data.get(keyword) for keyword in _SITE_NAMES]
    if any(code.get("CodeValue") in _DISC_CODES for code in codes):
        names.append(facts.DISC)
    return facts.other_site(*(code.get("CodeMeaning") for code in codes), *names)


def letter_notes(data: Dataset) -> tuple[str, ...]:
    stated = data.get("SpecificCharacterSet") not in (None, "", "ISO_IR 6")
    return () if stated else facts.letter_notes(patient(data).name)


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
