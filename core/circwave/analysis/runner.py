"""Run a model on its device, and on the CPU if that fails."""

from contextlib import nullcontext
from copy import deepcopy
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from circwave.devices import CPU, on_device_or_cpu
from circwave.errors import CircWaveError
from circwave.model.folding import fold_batch_norm
from circwave.model.model import Model, ModelOutput

CPU_BATCH = 8  # keeps the sub-bands in the processor's cache
GPU_BATCH = 32  # small, since every thread may have one on a 4 GB card at once
CLEAR = 0.97  # a likeliest class below this earns a second look
_one_at_a_time = Lock()  # on Apple's GPU, two threads in torch at once can end the process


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
    def __init__(self, model: Model, device: torch.device) -> None:
        self.model, self.device = model, device
        self._copies = {CPU: fold_batch_norm(model)}
        self._lock = Lock()

    @property
    def batch_size(self) -> int:
        return CPU_BATCH if self.device == CPU else GPU_BATCH

    def read(self, images: NDArray[Any], second_look: bool = True) -> list[Prediction]:
        """One for each preprocessed image: bytes, (image, row, column)."""

        def work(device: torch.device) -> list[Prediction]:
            with _one_at_a_time if device.type == "mps" else nullcontext():
                return self._read_on(device, images, second_look)

        return on_device_or_cpu(self.device, work)

    def _read_on(
        self, device: torch.device, images: NDArray[Any], second_look: bool
    ) -> list[Prediction]:
        if device == CPU:
            self.device = CPU  # a GPU that failed once is not asked again
        with self._lock:
            if device not in self._copies:
                self._copies[device] = deepcopy(self._copies[CPU]).to(device)
        model, batch = self._copies[device], torch.from_numpy(images).to(device)
        output: ModelOutput = model(batch, heatmaps=True)
        if second_look:
            _look_again(model, batch, output)
        columns = [[None] * len(images) if part is None else part.cpu().numpy() for part in output]
        if not output.probabilities.isfinite().all():
            if device != CPU:  # the GPU may be at fault, so the CPU is asked
                raise RuntimeError("it gave probabilities that are not numbers")
            raise CircWaveError(
                "The model gave probabilities that are not numbers. Its file may be damaged, or "
                "its training may have diverged."
            )
        return [Prediction(*row) for row in zip(*columns, strict=True)]


def _look_again(model: Model, images: torch.Tensor, output: ModelOutput) -> None:
    """Average close calls with their mirror image, so that left and right eyes fare alike."""
    close = output.probabilities.amax(1) < CLEAR
    if close.any():
        for first, second in zip(output, model(images[close].flip(2)), strict=True):
            if first is not None and second is not None:
                mirrored = second.flip(-1) if second.ndim > 2 else second
                first[close] = ((first[close].float() + mirrored) / 2).to(first.dtype)
