"""The self-test's checks on a synthetic eye. Each imports what it needs, so each fails alone."""

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from circwave.errors import CircWaveError
from circwave.findings import IRF, mask_value
from circwave.results import DME
from circwave.scan import Scan

if TYPE_CHECKING:
    from circwave.phantom import Phantom
    from circwave.pipeline import Result

THICKNESS_TOLERANCE_UM = 15
LEAST_DICE = 0.5
DEVICE_TOLERANCE = 0.02  # in a probability; a GPU rounds differently


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise CircWaveError(complaint)


def data_folder_is_writable() -> str:
    from circwave.records.folder import data_folder, made_folder

    with TemporaryFile(dir=made_folder(data_folder())):
        return str(data_folder())


class SampleJob:
    def __init__(self, folder: Path, device: str, model: str | None) -> None:
        self._folder, self._device, self._model = folder, device, model
        self._result: Result | None = None

    @cached_property
    def sample(self) -> "Phantom":
        from circwave.phantom import make_volume

        return make_volume("dme", seed=4)  # `sample_volume`, with the truth about it

    @property
    def scan(self) -> Scan:
        return self.sample.scan

    def read_pictures(self) -> str:
        from PIL import Image

        kinds = ("PNG", "TIFF", "BMP", "JPEG")
        for kind in kinds:
            path = self._folder / f"Zoë.{kind.lower()}"
            Image.fromarray(self.scan.pixels[0]).save(path, kind, quality=100)
            self._read_back(path, kind)
        return ", ".join(kinds)

    def read_dicom(self) -> str:
        from circwave_gui.shell.self_test.sample_dicom import COMPRESSIONS, write_dicom

        for name in COMPRESSIONS:
            path = self._folder / f"{name}.dcm"
            write_dicom(path, self.scan.pixels[0], name)
            self._read_back(path, name)
        return ", ".join(COMPRESSIONS)

    def _read_back(self, path: Path, kind: str) -> None:
        from circwave.readers import read_scan

        difference = read_scan(path).pixels[0].astype(int) - self.scan.pixels[0]
        require(abs(difference).mean() < 1, f"{kind} pixels came back changed.")

    def classify(self) -> str:
        from circwave.pipeline import Pipeline

        pipeline = Pipeline.load(self._model, self._device)
        self._result = pipeline.run(self.scan)
        analyser, analysis = pipeline.analyser, self._result.analysis
        chances = analysis.probabilities or {}
        require(chances, f"The sample was not graded. {analysis.reason}")
        if self._model is None:  # of another model's answer nothing is known
            require(analysis.verdict == DME, f"The DME sample was called {analysis.verdict}.")
        if analyser.device_name != "CPU":
            on_cpu = Pipeline.load(self._model, "cpu").analyse(self.scan).probabilities or {}
            gap = max(abs(chance - on_cpu.get(name, -1)) for name, chance in chances.items())
            require(gap < DEVICE_TOLERANCE, f"The GPU and the CPU differ by {gap:.2f}.")
        return f"{analyser.info.version} on {analyser.device_name}: sample is {analysis.verdict}"

    def outline(self) -> str:

        if self._result is None:
            raise CircWaveError("It needs the model.")
        fluid, cysts = self._result.fluid, self.sample.cysts
        shared = outlined = 0
        for mask, truth in zip(fluid.masks, cysts, strict=True):
            if mask:
                inside = mask.on_scan() == mask_value(IRF)
                shared, outlined = shared + (inside & truth).sum(), outlined + inside.sum()
        dice, nl = 2 * shared / (outlined + cysts.sum()), fluid.volumes[IRF]["total"].nl
        if self._model is None:
            require(dice >= LEAST_DICE, f"They miss the sample's cysts: Dice {dice:.2f}.")
            require(nl, f"The sample's cysts have no volume. {fluid.reason}")
        return f"Dice {dice:.2f} with the sample's cysts"

    def measure(self) -> str:
        from circwave.analysis import Analyser
        from circwave.measurement import measure
        from circwave.phantom import make_volume

        eye = make_volume("normal", bscans=7)
        analysis = Analyser(device=self._device).analyse(eye.scan, heatmaps=False)
        layers = measure(eye.scan, analysis=analysis).layers
        off = abs((layers.bruch.rows - layers.ilm.rows) - (eye.bruch - eye.ilm)).mean()
        off_um = off * (eye.scan.spacing.axial or 0)
        require(off_um < THICKNESS_TOLERANCE_UM, f"It is {off_um:.0f} µm from the truth.")
        return f"{off_um:.1f} micrometres from a synthetic eye's, on average"

    def report(self) -> str:
        from PySide6.QtGui import QFontDatabase, QGuiApplication

        from circwave_gui.report.content import compose
        from circwave_gui.report.saving import FORMATS, save_report

        if self._result is None or QGuiApplication.instance() is None:
            raise CircWaveError("It needs the model and the display.")
        require(QFontDatabase.families(), "No font is installed.")
        report = compose(self._result)
        for suffix, name in FORMATS.items():
            (path,) = save_report(report, self._folder / f"report{suffix}")
            require(path.stat().st_size > 20_000, f"The {name} report has no pictures.")
        return ", ".join(FORMATS.values())
