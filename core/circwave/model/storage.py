"""A model as one safetensors file. Opening it never runs code."""

import json
from dataclasses import asdict
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch

from circwave.errors import CircWaveError
from circwave.files import save_bytes
from circwave.findings import NEOVASCULAR, OTHER_DISEASES
from circwave.model.design import Design
from circwave.model.extractor import Extractor
from circwave.model.model import Calibration, Model
from circwave.model.svm import Svm
from circwave.results import ModelInfo

FORMAT_VERSION = 2
SHIPPED = "circwavenet"
SUFFIX = ".safetensors"


def save_model(model: Model, path: Path, replace: bool = False) -> None:
    description = {
        "format_version": FORMAT_VERSION,
        "classes": model.classes,
        "design": asdict(model.extractor.design),
        "svm": {"kernel": model.svm.kernel, "gamma": model.svm.gamma},
        "calibration": asdict(model.calibration),
        "provenance": model.provenance,
    }
    tensors = {name: value.cpu().contiguous() for name, value in model.state_dict().items()}
    content = safetensors.torch.save(tensors, {"circwave": json.dumps(description)})
    save_bytes(path, content, replace=replace)


def find_model(name_or_file: str | Path | None) -> Path:
    """A shipped model by its name (the default for None), else the user's file."""
    folder = Path(str(files("circwave_resources") / "models"))
    shipped = {path.stem: path for path in folder.glob(f"*{SUFFIX}")}
    wanted = SHIPPED if name_or_file in (None, "default") else str(name_or_file)
    path = shipped.get(wanted, Path(wanted))
    if not path.is_file():
        raise CircWaveError(f"There is no model file {path}. Shipped models: {', '.join(shipped)}.")
    return path


def load_model(name_or_file: str | Path | None = None) -> tuple[Model, ModelInfo]:
    path = find_model(name_or_file)
    try:
        with safetensors.safe_open(path, "pt") as file:
            description = json.loads(file.metadata()["circwave"])
        if description["format_version"] > FORMAT_VERSION:
            raise CircWaveError(f"{path} was made by a newer CircWave. Update to use it.")
        if description["format_version"] == 1:
            _upgrade_from_1(description)
        content = path.read_bytes()
        tensors = safetensors.torch.load(content)
        arrays = [tensors[f"svm.{name}"] for name in ("vectors", "weights", "intercepts")]
        model = Model(
            Extractor(Design(**description["design"]), len(description["classes"])),
            Svm(description["svm"]["kernel"], description["svm"]["gamma"], *arrays),
            description["classes"],
            Calibration(**description["calibration"]),
            description["provenance"],
        )
        model.load_state_dict(tensors)
    except OSError as error:
        raise CircWaveError(f"{path} cannot be read: {error}.") from error
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise CircWaveError(f"{path} is not a CircWave model, or is damaged.") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise CircWaveError(f"{path} is damaged: some of its weights are not numbers.")
    others = tuple(name for name in OTHER_DISEASES if name in model.classes)
    classes = tuple(name for name in model.classes if name not in others)
    return model, ModelInfo(path.stem, sha256(content).hexdigest()[:32], classes, others)


def _upgrade_from_1(description: dict[str, Any]) -> None:
    design, calibration = description["design"], description["calibration"]
    if design["preprocessing"] == "adaptive":
        design["preprocessing"] = "compact"
    if design["network"] == "lesion":
        design["network"] = "residual"
    calibration["taught"] = (NEOVASCULAR,) if calibration.pop("knows_neovascular") else ()
