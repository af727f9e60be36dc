"""Run a model on its device, and on the CPU if that fails."""

from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from circwave.analysis.gpu_queue import GpuQueue, HostOutputs, ResidentModel
from circwave.devices import CPU, on_device_or_cpu
from circwave.errors import CircWaveError
from circwave.foreground import give_way
from circwave.model.folding import folded
from circwave.model.model import Model
from circwave.preprocessing.pipeline import image_shape

CLEAR = 0.85  # a likeliest class below this is averaged with its mirror image's
_queue_of, _building = cache(GpuQueue), Lock()


class Prediction(NamedTuple):
    """One row of a `ModelOutput`, on the host."""

    probabilities: NDArray[np.float32]
    ood_score: float
    faults: NDArray[np.float32] | None
    signs: NDArray[np.float32] | None
    heat: NDArray[np.uint8]
    lesions: NDArray[np.uint8] | None
    lines: NDArray[np.float32] | None


class Runner:
    """Several threads may share it. On a GPU, making one waits until the model is warm."""

    def __init__(self, model: Model, device: torch.device) -> None:
        self.model, self.device = model, device
        self._folded = folded(model)
        self._resident = ResidentModel(folded(model) if device != CPU else self._folded)
        for layer in self._folded.modules():
            if not list(layer.children()):
                layer.register_forward_pre_hook(give_way)
                layer.register_forward_hook(give_way)
        if device != CPU:
            shape = image_shape(model.extractor.design.preprocessing)
            self._outputs(np.zeros((1, *shape), np.uint8))

    def read(self, images: NDArray[np.uint8], second_look: bool = True) -> list[Prediction]:
        """One for each preprocessed image: (image, row, column)."""
        outputs = self._outputs(images)
        assert outputs[0] is not None
        close = np.flatnonzero(outputs[0].max(1) < CLEAR)
        if second_look and len(close):  # so that left and right eyes fare alike
            mirrored = self._outputs(images[close, :, ::-1].copy(), heatmaps=False)
            for name, first, second in zip(Prediction._fields, outputs, mirrored, strict=True):
                if first is not None and second is not None and name != "heat":
                    second = second[..., ::-1] if second.ndim > 2 else second
                    first[close] = np.add(first[close], second, dtype=np.float32) / 2
        columns = [[None] * len(images) if part is None else part for part in outputs]
        return [Prediction(*row) for row in zip(*columns, strict=True)]

    def _outputs(self, images: NDArray[np.uint8], heatmaps: bool = True) -> HostOutputs:
        def work(device: torch.device) -> HostOutputs:
            if device == CPU:
                self.device = CPU  # a GPU that failed once is not asked again
                with torch.inference_mode():
                    answer = self._folded(torch.from_numpy(images), heatmaps)
                outputs = [None if part is None else part.numpy() for part in answer]
            else:
                with _building:
                    queue = _queue_of(device)
                outputs = queue.run(self._resident, images)
            assert outputs[0] is not None
            if np.isfinite(outputs[0]).all():
                return outputs
            if device != CPU:  # the GPU may be at fault, so the CPU is asked
                raise RuntimeError("it gave probabilities that are not numbers")
            raise CircWaveError(
                "The model gave probabilities that are not numbers. Its file may be damaged, or "
                "its training may have diverged."
            )

        return on_device_or_cpu(self.device, work)
