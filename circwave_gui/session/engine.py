"""The one pipeline that the window's workers share."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from circwave.pipeline import Pipeline
from circwave.pipeline.sharing import SharedAnalyses
from circwave.results import ModelInfo
from circwave_gui.base.jobs import Worker
from circwave_gui.base.process import preload_torch

if TYPE_CHECKING:
    from circwave.analysis import Analyser


class Engine(QObject):
    """Loads the model off the GUI thread. `info` is None until `model_changed` is first sent."""

    model_changed = Signal()
    failed = Signal(str)

    def __init__(
        self, parent: QObject | None = None, device: str = "auto", model: str | Path | None = None
    ) -> None:
        super().__init__(parent)
        self.info: ModelInfo | None = None
        self.model = model  # a name or a file; None is the shipped model
        self.device = device  # as asked for; `device_name` is the one in use
        self._shared = SharedAnalyses()
        self._analyser: Analyser | None = None
        self._lock = threading.Lock()
        self._worker = Worker(self, "model")

    @property
    def device_name(self) -> str | None:
        """Asked anew each time: the CPU takes over from a GPU that fails."""
        return self._analyser.device_name if self._analyser else None

    def start(self) -> None:
        """Load the first model, if that has not been asked for yet."""
        if not self.info and not self._worker.busy:
            self.load(self.model)

    def load(self, model: str | Path | None = None) -> None:
        """Switch to a model. If it cannot be loaded, `failed` is sent and the last one stays."""
        first = not self.info and model == self.model

        def adopt(analyser: "Analyser") -> None:
            self._analyser, self.model = analyser, model
            self.info = analyser.info
            self.model_changed.emit()

        def fail(sentence: str) -> None:
            if first and model is not None:
                self.model = None
                self.load()
                sentence += " The shipped model is used instead."
            self.failed.emit(sentence)

        self._worker.submit(lambda _: self.analyser() if first else self._build(model), adopt, fail)

    def pipeline(self) -> Pipeline:
        """For worker threads only. It keeps to the model that is current now."""
        return Pipeline(self.analyser(), self._shared)

    def analyser(self) -> "Analyser":
        """For worker threads only: waits for the model if it is still loading."""
        with self._lock:
            if self._analyser is None:
                self._analyser = self._build(self.model)
            return self._analyser

    def _build(self, model: str | Path | None) -> "Analyser":
        preload_torch()
        from circwave.analysis import Analyser
        from circwave.phantom import make_bscan

        analyser = Analyser(model, self.device)
        analyser.analyse(make_bscan().scan)  # sets up the kernels before the user's click
        return analyser
