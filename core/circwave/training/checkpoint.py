"""A folder in which a training keeps its state, so that it can be stopped and taken up again."""

import io
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch

from circwave.errors import CircWaveError
from circwave.files import save_bytes


class Checkpoint:
    def __init__(self, folder: Path, training: object) -> None:
        """`training` is whatever, by its `repr`, makes this one what it is."""
        self.folder, self._state = folder, folder / "state.pt"
        mark, digest = folder / "training.txt", sha256(repr(training).encode()).hexdigest()
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            mark.write_text(digest)
        elif not mark.is_file() or mark.read_text() != digest:
            raise CircWaveError(
                f"{folder} is not empty, and is no checkpoint of this training: the same data, "
                "recipe, epochs and seed. Give the same again, or another folder."
            )

    def save(self, state: dict[str, Any]) -> None:
        content = io.BytesIO()
        torch.save(state, content)
        save_bytes(self._state, content.getvalue(), replace=True)

    def load(self) -> dict[str, Any] | None:
        if not self._state.is_file():
            return None
        return torch.load(self._state, "cpu", weights_only=True)
