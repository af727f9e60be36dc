"""How a model turns a B-scan into features. Stored in its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Design:
    preprocessing: Literal["adaptive", "compact", "paper", "flattened"]
    transform: str
    network: str
    transform_settings: Mapping[str, Any] = field(default_factory=dict)
    network_settings: Mapping[str, Any] = field(default_factory=dict)
    denoising: float = 0  # strength of non-local means on the device, on a 0–1 grey scale
