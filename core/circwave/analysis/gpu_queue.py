"""One thread that owns the GPU, and runs every model on it in a few fixed shapes.

cuDNN and cuFFT plan anew for each thread and each shape, which takes far longer than a batch
does. A small network is bound by launching its kernels, so each shape is replayed as a CUDA graph.
"""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from circwave.analysis.cuda_graph import Call, Outputs, captured
from circwave.model.model import Model
from circwave.preprocessing.pipeline import image_shape

BATCH_SIZES = (4, 16, 64)  # requests are joined, and padded to the smallest of these that fits
MOST_IN_FLIGHT = 2  # one batch runs while the next is sent
HostOutputs = list[NDArray[Any] | None]
log = logging.getLogger(__name__)


@dataclass(eq=False)
class ResidentModel:
    """A model as the GPU's thread keeps it. Its first request moves it there and warms it."""

    model: Model
    calls: dict[int, Call] = field(default_factory=dict)  # by batch size


class _Request(NamedTuple):
    resident: ResidentModel
    images: NDArray[np.uint8]
    answer: Future[HostOutputs]


class _Launched(NamedTuple):
    requests: list[_Request]
    outputs: Outputs  # on the host, and filled once `arrived` has passed
    arrived: torch.cuda.Event | None


class GpuQueue:
    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._incoming: SimpleQueue[_Request] = SimpleQueue()
        self._waiting: deque[_Request] = deque()
        self._in_flight: deque[_Launched] = deque()
        Thread(target=self._serve, name="circwave-gpu", daemon=True).start()

    def run(self, resident: ResidentModel, images: NDArray[np.uint8]) -> HostOutputs:
        """For any thread, and at most `BATCH_SIZES[-1]` images. Raises what the device raised."""
        answer: Future[HostOutputs] = Future()
        self._incoming.put(_Request(resident, images, answer))
        # Copies, or each result would keep a whole batch of pinned memory.
        return [None if part is None else part.copy() for part in answer.result()]

    def _serve(self) -> None:
        while True:
            while not (self._incoming.empty() and (self._waiting or self._in_flight)):
                self._waiting.append(self._incoming.get())
            if self._waiting and len(self._in_flight) < MOST_IN_FLIGHT:
                self._launch(self._next_batch())
            else:
                _deliver(self._in_flight.popleft())

    def _next_batch(self) -> list[_Request]:
        batch = [self._waiting.popleft()]
        room = BATCH_SIZES[-1] - len(batch[0].images)
        for _ in range(len(self._waiting)):
            request = self._waiting.popleft()
            if request.resident is batch[0].resident and len(request.images) <= room:
                batch.append(request)
                room -= len(request.images)
            else:
                self._waiting.append(request)
        return batch

    def _launch(self, requests: list[_Request]) -> None:
        resident, cuda = requests[0].resident, self.device.type == "cuda"
        with _failing(requests):
            resident.calls = resident.calls or _warmed(resident.model, self.device)
            count, shape = sum(len(r.images) for r in requests), requests[0].images.shape[1:]
            size = min(size for size in BATCH_SIZES if size >= count)
            staged = torch.empty((size, *shape), dtype=torch.uint8, pin_memory=cuda)
            np.concatenate([request.images for request in requests], out=staged.numpy()[:count])
            staged.numpy()[count:] = 0
            # One stream keeps the order, so these copies precede a graph's next replay.
            outputs = [
                None if part is None else part.to("cpu", non_blocking=cuda)
                for part in resident.calls[size](staged.to(self.device, non_blocking=cuda))
            ]
            arrived = torch.cuda.current_stream().record_event() if cuda else None
            self._in_flight.append(_Launched(requests, outputs, arrived))


def _deliver(launched: _Launched) -> None:
    with _failing(launched.requests):
        if launched.arrived:
            launched.arrived.synchronize()
        arrays, start = [None if part is None else part.numpy() for part in launched.outputs], 0
        for request in launched.requests:
            rows = slice(start, start + len(request.images))
            request.answer.set_result([None if part is None else part[rows] for part in arrays])
            start = rows.stop


@contextmanager
def _failing(requests: Sequence[_Request]) -> Iterator[None]:
    """An error goes to those who wait, and the thread lives on."""
    try:
        yield
    except Exception as error:
        for request in requests:
            request.answer.set_exception(error)


def _warmed(model: Model, device: torch.device) -> dict[int, Call]:
    copy = deepcopy(model).to(device)
    for layer in copy.modules():
        if isinstance(layer, torch.nn.Conv2d) and layer.kernel_size == (1, 1):
            layer.dilation = (1, 1)  # see `Pointwise`: only the CPU gains by another
    plain = partial(copy, heatmaps=True)
    shape = image_shape(model.extractor.design.preprocessing)
    calls: dict[int, Call] = {}
    for size in BATCH_SIZES:
        noise = np.random.default_rng(0).integers(0, 256, (size, *shape), np.uint8)
        calls[size] = _fastest(plain, torch.from_numpy(noise).to(device))
    return calls


def _fastest(plain: Call, images: Tensor) -> Call:
    """A graph if one can be captured and it answers as the plain call does."""
    expected = plain(images)
    try:
        if graph := captured(plain, torch.zeros_like(images)):
            for got, wanted in zip(graph(images), expected, strict=True):
                slack = 2 if wanted is not None and wanted.dtype == torch.uint8 else 0.01
                torch.testing.assert_close(got, wanted, atol=slack, rtol=0.01)
            return graph
    except Exception as error:
        cause = error.__context__ or error  # ending a failed capture fails too
        log.warning("The GPU runs without graphs: %s", str(cause).partition("\n")[0])
    return plain
