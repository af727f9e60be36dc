"""An analyser whose verdict is written in the pixels, so that no test depends on a model."""

import threading

import numpy as np

from circwave.preprocessing.geometry import Geometry
from circwave.results import Analysis, BScanResult, Evidence, ModelInfo
from circwave_gui.window.engine import Engine

FINDINGS = ("normal", "amd", "neovascular", "dme", "uncertain", "ungradable")
CLASSES = ("normal", "amd", "dme")


def pixels(finding="normal", seed=0, shape=(5, 64, 96)):
    """Noise between 40 and 120, whose first pixel names the finding."""
    volume = np.random.default_rng(seed).integers(40, 120, shape, np.uint8)
    volume[0, 0, 0] = FINDINGS.index(finding)
    return volume


class ScriptedAnalyser:
    device_name = "CPU"

    def __init__(self, name="scripted", classes=CLASSES):
        self.info = ModelInfo(name, name.encode().hex().ljust(16, "0"), classes)
        self.seen = []
        self.gate = threading.Event()  # cleared, it holds every analysis up
        self.gate.set()

    def analyse(self, scan, *, cancelled=None, **_):
        self.seen.append(scan.patient.id)
        while not self.gate.wait(0.005):
            if cancelled():
                return Analysis(self.info, "uncertain", "Stopped.", None, (), (None,), ())
        finding = FINDINGS[scan.pixels[0, 0, 0]]
        verdict = "amd" if finding == "neovascular" else finding
        count, height, width = scan.pixels.shape
        if verdict == "ungradable":
            results = tuple(BScanResult(i, verdict, "No retina was found.") for i in range(count))
            return Analysis(self.info, verdict, "No retina was found.", None, (), results, ())
        chances = {name: 0.9 if name == verdict else 0.05 for name in self.info.classes}
        baseline = np.full(8, height * 0.6, np.float32)
        geometry = Geometry((height, width), 0, width, baseline, height * 0.4, height * 0.15)
        spot = np.pad(np.full((4, 4), 255, np.uint8), 6)
        evidence = Evidence({name: spot for name in chances if name != "normal"}, geometry)
        wet = (finding,) if finding == "neovascular" else ()
        results = tuple(BScanResult(i, verdict, None, chances, wet, evidence) for i in range(count))
        telling = tuple(range(count))[count // 2 :]
        return Analysis(self.info, verdict, None, chances, wet, results, telling)

    def analyse_all(self, scans, **options):
        return [self.analyse(scan, cancelled=lambda: False) for scan in scans]


class ScriptedEngine(Engine):
    def _build(self, model):
        return ScriptedAnalyser(model or "scripted")
