"""Choose where to compute. A GPU that fails costs time, not the result."""

import logging
from collections.abc import Callable
from traceback import walk_tb
from typing import TypeVar

import torch

from circwave.errors import CircWaveError

CPU = torch.device("cpu")
Result = TypeVar("Result")
log = logging.getLogger(__name__)


def choose_device(name: str = "auto") -> torch.device:
    """For "auto": CUDA, else Apple's MPS, else the CPU."""
    present: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if name == "auto":
        return torch.device(next(kind for kind, found in present.items() if found()))
    if name not in present or not present[name]():
        raise CircWaveError(f"There is no {name} device here. Use the device 'auto' or 'cpu'.")
    return torch.device(name)


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return on_device_or_cpu(
            device, lambda d: "CPU" if d == CPU else torch.cuda.get_device_name(d)
        )
    return "Apple GPU" if device.type == "mps" else "CPU"


def has_fast_bfloat16(device: torch.device) -> bool:
    """In hardware; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == CPU and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def on_device_or_cpu(device: torch.device, work: Callable[[torch.device], Result]) -> Result:
    """`work(device)`, and if that device fails, `work(CPU)`."""
    if device != CPU:
        try:
            return work(device)
        except (RuntimeError, TypeError, AssertionError) as error:
            if not _blames_device(error):
                raise
            log.warning("The GPU failed, so the CPU takes over: %s", str(error).partition("\n")[0])
    return work(CPU)


def _blames_device(error: Exception) -> bool:
    """Torch mostly says so with a `RuntimeError`. One of our own comes again on the CPU."""
    if isinstance(error, TypeError):  # a dtype that Apple's GPU lacks
        return "MPS" in str(error)
    if isinstance(error, AssertionError):  # CUDA, or the card asked for, is missing
        *_, (frame, _) = walk_tb(error.__traceback__)
        return frame.f_globals.get("__name__", "").startswith("torch.cuda")
    return True
