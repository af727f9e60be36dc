"""Heidelberg's HEYEX XML export: one XML file beside a picture for each image."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np
from bs4.dammit import UnicodeDammit
from defusedxml import DefusedXmlException, ElementTree

from circwave.errors import CircWaveError
from circwave.readers import facts, geometry
from circwave.readers.faults import Unreadable
from circwave.readers.pictures import decode, picture_size, read_picture
from circwave.readers.series import Series, attempt, header
from circwave.readers.sniff import HEYEX
from circwave.readers.tissue import Source, with_tissue
from circwave.scan import Fundus, Pattern, Scan

MAX_XML_BYTES = 2**26
_SPECTRALIS_ROWS, _SPECTRALIS_AXIAL_MM = 496, 0.00387167  # as its VOL and E2E files state
_SITE_FIELDS = ("ExaminedStructure", "Type")
_CONTEXT = "OphthalmicAcquisitionContext"


def find(path: Path) -> list[Series]:
    if path.stat().st_size > MAX_XML_BYTES:
        raise Unreadable(f"it is beyond the limit of {MAX_XML_BYTES // 2**20} MB for XML")
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8"], is_html=False)
    text, encoding = decoded.unicode_markup or "", (decoded.original_encoding or "").lower()
    declared = (decoded.detector.declared_encoding or "").lower()
    guessed = not encoding.startswith("utf") and encoding != declared
    try:
        root = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise Unreadable("it declares XML entities, which no HEYEX export does") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    beside = {file.name.casefold(): file.name for file in path.parent.iterdir()}
    found, pictures = [], set()
    for person in root.iter("Patient"):
        patient = facts.patient(
            person.findtext("LastName"),
            person.findtext("FirstNames"),
            person.findtext("PatientID"),  # `ID` is the database's row: in a PACS, someone else
            _date(person, "Birthdate"),
            person.findtext("Sex"),
        )
        for study in person.iter("Study"):
            for series in study.iter("Series"):
                pictures |= {beside.get(_name(image).casefold()) for image in series.iter("Image")}
                if _images(series, "OCT"):
                    known: dict[str, Any] = {
                        "patient": patient,
                        "acquired": _date(study, "StudyDate"),
                    }
                    known["notes"] = facts.letter_notes(patient.name, patient.id) if guessed else ()
                    describe = partial(_describe, path, series, beside, known)
                    found.append(attempt(path, HEYEX.name, describe, **known))
    if not found:
        raise Unreadable("this HEYEX export holds no OCT B-scans")
    files = (path, *(path.parent / name for name in sorted(filter(None, pictures))))
    return [replace(one, files=files) for one in found]


def _describe(path: Path, series: Element, beside: dict[str, str], known: dict) -> Series:
    bscans = _images(series, "OCT")
    listed, stated = len(series.findall("Image")), _number(series, "NumImages")
    if stated is not None and listed < stated:
        raise Unreadable(f"it lists only {listed} of the series' {stated:g} images")
    if absent := [_name(image) for image in bscans if _name(image).casefold() not in beside]:
        more = f" and {len(absent) - 1} more of its B-scans are" if absent[1:] else " is"
        raise Unreadable(f"the B-scan {absent[0]}{more} missing from the folder of the XML file")
    files = [path.parent / beside[_name(image).casefold()] for image in bscans]
    kind = (series.findtext("Type") or "").lower()
    circle = "circ" in kind or bscans[0].find(f"{_CONTEXT}/Center") is not None
    ends = [
        _number(image, f"{_CONTEXT}/{end}/Coord/{axis}")
        for image in bscans
        for end in ("Start", "End")
        for axis in "XY"
    ]
    lines, notes = (None, ()) if circle else geometry.regular(np.array(ends, float))
    (lateral, axial), size = _scale(bscans[0]), picture_size(files[0])
    stated_size = tuple(_number(bscans[0], f"{_CONTEXT}/{side}") for side in ("Height", "Width"))
    if all(stated_size) and stated_size != size:  # the scale is then no longer these pixels'
        raise Unreadable(f"{files[0].name} does not have the size that the XML file states")
    scanner = facts.text(series.findtext("GeneralEquipment/ManufacturerModelName"))
    if size[0] == _SPECTRALIS_ROWS or "spectralis" in (scanner or "").lower():
        axial = _unrounded(axial, _SPECTRALIS_AXIAL_MM)
    if lines is not None:
        lateral = _unrounded(lateral, float(np.median(geometry.lengths(lines))) / size[1])
    described = header(
        (len(files), *size),
        eye=facts.eye(*(element.text for element in series.iter("Laterality"))),
        spacing=facts.spacing(axial, lateral, geometry.raster_step(lines)),
        scanner=scanner,
        other_site=facts.other_site(*(series.findtext(field) for field in _SITE_FIELDS)),
        pattern=Pattern.CIRCLE if circle else geometry.pattern_of(lines),
        positions=None if lines is None else lines * 1000,
        **known | {"notes": (*known["notes"], *notes)},
    )

    def fill(scan: Scan) -> Scan:
        scan = with_tissue(scan, Source(lambda index: decode(files[index]), threads=True))
        for image in _images(series, "LOCALIZER")[:1]:
            try:
                picture = read_picture(path.parent / beside[_name(image).casefold()])
            except (KeyError, CircWaveError):
                note = f"The fundus image {_name(image)} is missing or damaged."
                return replace(scan, notes=(*scan.notes, note))
            scan = replace(scan, fundus=Fundus(picture, geometry.scaled(lines, _scale(image))))
        return scan

    return Series(path, HEYEX.name, described, fill)


def _unrounded(stated: float | None, exact: float) -> float | None:
    """The XML rounds to 0.1 µm, which alone moves a thickness by 2 µm."""
    return exact if stated == round(exact, 4) else stated


def _images(series: Element, kind: str) -> list[Element]:
    images = [
        image
        for image in series.findall("Image")
        if facts.text(image.findtext("ImageType/Type")) == kind
    ]
    return sorted(images, key=lambda image: _number(image, "ImageNumber") or 0)


def _name(image: Element) -> str:
    """Only the last part of the address: the rest is a place on the exporting computer."""
    return PureWindowsPath(unquote((image.findtext("ImageData/ExamURL") or "").strip())).name


def _number(element: Element, path: str) -> float | None:
    value = facts.text(element.findtext(path)) or ""
    try:
        return float(value.replace(",", ".")) if value else None
    except ValueError as error:
        raise Unreadable(f"its {path.split('/')[-1]} is {value[:20]!r}, not a number") from error


def _scale(image: Element) -> tuple[float | None, float | None]:
    return _number(image, f"{_CONTEXT}/ScaleX"), _number(image, f"{_CONTEXT}/ScaleY")


def _date(element: Element, name: str) -> date | None:
    return facts.day(element.findtext(f"{name}/Date/{part}") for part in ("Year", "Month", "Day"))
