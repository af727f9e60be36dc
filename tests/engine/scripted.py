"""An analyser whose verdict is written in the pixels, so that no test depends on a model."""

import threading
from dataclasses import replace

import numpy as np
from pydicom.uid import generate_uid

from circwave.errors import CircWaveError
from circwave.findings import OTHER_DISEASES, OUTLINED, by_urgency, mask_value
from circwave.masks import Mask
from circwave.preprocessing.geometry import Geometry
from circwave.results import Analysis, BScanResult, Evidence, ModelInfo
from tests.engine.readers.dicom_exports import save, tomography

# The class, and the findings on the middle B-scan and the one after it.
SCRIPTS = {
    "normal": ("normal", ()),
    "amd": ("amd", ("ped",)),
    "neovascular": ("amd", ("neovascular", "srf", "ped")),
    "dme": ("dme", ("irf",)),
    "uncertain": ("uncertain", ()),
    "ungradable": ("ungradable", ()),
    "dry vessels": ("amd", ("neovascular", "ped")),
    "amd and a cyst": ("amd", ("ped",)),  # which lies on the first B-scan alone
    **{name: (name, (name,)) for name in OTHER_DISEASES},
}
FINDINGS = tuple(SCRIPTS)
CLASSES = ("normal", "amd", "dme")


def pixels(finding="normal", seed=0, shape=(5, 64, 96)):
    """Noise between 40 and 120, whose first pixel names the finding."""
    volume = np.random.default_rng(seed).integers(40, 120, shape, np.uint8)
    volume[0, 0, 0] = FINDINGS.index(finding)
    return volume


def pocket(finding, shape):
    """Its rows and columns."""
    height, width = shape
    top = height * (2 + mask_value(finding)) // 8
    return slice(top, top + height // 16), slice(width * 3 // 8, width * 5 // 8)


def mask_of(findings, shape):
    values = np.zeros(shape, np.uint8)
    for name in set(findings) & set(OUTLINED):
        values[pocket(name, shape)] = mask_value(name)
    return Mask.of(values)


class ScriptedAnalyser:
    device_name = "CPU"

    def __init__(self, name="scripted", classes=CLASSES):
        others = OTHER_DISEASES if classes == CLASSES else ()
        self.info = ModelInfo(name, name.encode().hex().ljust(16, "0"), classes, others)
        self.seen = []
        self.gate = threading.Event()  # cleared, it holds every analysis up
        self.gate.set()

    def analyse(self, scan, *, cancelled=None, **_):
        self.seen.append(scan.patient.id)
        while not self.gate.wait(0.005):
            if cancelled():
                return Analysis(self.info, "uncertain", "Stopped.", None, (), (None,), ())
        script = FINDINGS[scan.pixels[0, 0, 0]]
        verdict, findings = SCRIPTS[script]
        count, height, width = scan.pixels.shape
        if verdict == "ungradable":
            results = tuple(BScanResult(i, verdict, "No retina was found.") for i in range(count))
            return Analysis(self.info, verdict, "No retina was found.", None, (), results, ())
        chances = {name: 0.9 if name == verdict else 0.05 for name in self.info.classes}
        others = {name: 0.9 * (name == verdict) for name in self.info.other_diseases}
        if verdict in others:
            verdict, chances = "other", {"normal": 0.1, "amd": 0.1, "dme": 0.8}
        baseline = np.full(8, height * 0.6, np.float32)
        geometry = Geometry((height, width), 0, width, baseline, height * 0.4, height * 0.15)
        spot = np.pad(np.full((4, 4), 255, np.uint8), 6)
        evidence = Evidence({name: spot for name in chances | others if name != "normal"}, geometry)
        found = [findings * (i - count // 2 in (0, 1)) for i in range(count)]
        found[0] += ("irf",) * (script == "amd and a cyst")
        results = tuple(
            BScanResult(
                i,
                verdict,
                None,
                chances,
                names,
                evidence,
                1,
                others,
                mask=mask_of(names, (height, width)),
            )
            for i, names in enumerate(found)
        )
        telling, everywhere = tuple(range(count))[count // 2 :], by_urgency(sum(found, ()))
        return Analysis(self.info, verdict, None, chances, everywhere, results, telling, others)

    def explain(self, scan, index, graded=None):
        raise CircWaveError("A script has no sub-bands.")

    def analyse_all(self, scans, **options):
        return [self.analyse(scan, cancelled=lambda: False) for scan in scans]


def scripted(scan, finding):
    """The scan, marked so that the scripted analyser grades it as `finding`."""
    volume = scan.pixels.copy()
    volume[0, 0, 0] = FINDINGS.index(finding)
    return replace(scan, pixels=volume)


def export(folder, patient_id, finding="normal", seed=0, **attributes):
    """A DICOM volume, in a study of its own, that the scripted analyser grades as `finding`."""
    attributes.setdefault("PatientName", f"Patient^{patient_id}")
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID"):
        attributes.setdefault(keyword, generate_uid())
    data = tomography(pixels(finding, seed), PatientID=patient_id, **attributes)
    return save(folder / f"{patient_id}.dcm", data)
