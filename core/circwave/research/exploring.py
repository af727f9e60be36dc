"""One B-scan under any transform, rebuilt from the bands left on, and the model's view of that."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from circwave.analysis import Analyser
from circwave.analysis.explanation import shown
from circwave.errors import CircWaveError
from circwave.preprocessing.pipeline import preprocess
from circwave.research.rebuilding import coarse_and_fine, rebuild
from circwave.results import BScanResult, Picture
from circwave.scan import Scan
from circwave.transforms import build_transform
from circwave.transforms.base import Transform


@dataclass(frozen=True, eq=False)
class Exploration:
    bands: tuple[Picture, ...]
    coarse: frozenset[int]  # the coarser half of the bands
    rebuilt: NDArray[np.uint8]
    whole: BScanResult  # the B-scan's own result
    altered: BScanResult | None  # the rebuilt picture's; None when the B-scan is ungradable


@torch.no_grad()
def explore(
    analyser: Analyser,
    scan: Scan,
    index: int,
    name: str,
    settings: Mapping[str, Any],
    off: Collection[int],
) -> Exploration:
    """The model's own transform starts from the model's settings, any other from the paper's."""
    design = analyser.model.extractor.design
    done = preprocess(scan.pixels[index], scan.spacing.axial, design.preprocessing)
    if done is None:
        raise CircWaveError("This B-scan is blank, so it has no sub-bands.")
    own = design.transform_settings if name == design.transform else {}
    transform, coarse = _transform(name, done.image.shape, json.dumps({**own, **settings}))
    image = torch.from_numpy(done.image)[None] / 255
    bands = zip(transform.labels, transform.bands(image)[0].numpy(), strict=True)
    rebuilt = rebuild(transform, image, off)[0].clamp(0, 1).mul(255).round().byte().numpy()
    alone = replace(scan, pixels=scan.pixels[index : index + 1], positions=None, missing=())
    (whole,) = filter(None, analyser.analyse(alone, heatmaps=False).bscans)
    return Exploration(
        tuple(Picture(label, shown(band), True) for label, band in bands),
        coarse,
        rebuilt,
        whole,
        analyser.grade_window(rebuilt, done.geometry) if whole.probabilities else None,
    )


@lru_cache(maxsize=4)
def _transform(
    name: str, shape: tuple[int, int], settings: str
) -> tuple[Transform, frozenset[int]]:
    transform = build_transform(name, shape, **json.loads(settings))
    return transform, frozenset(coarse_and_fine(transform, torch.zeros(shape))[0])
