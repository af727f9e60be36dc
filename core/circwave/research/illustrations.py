"""What a fold's network shows of itself: its features in two dimensions, and its heat maps."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from torch.nn.functional import interpolate

from circwave.model.extractor import Extractor
from circwave.model.gradcam import grad_cam
from circwave.research.rebuilding import coarse_and_fine, rebuild
from circwave.training.loop import features_of
from circwave.training.prepared import PreparedSet

MOST_POINTS = 1500


def embedding(extractor: Extractor, prepared: PreparedSet, rows: NDArray[Any]) -> NDArray[Any]:
    """(scan, x or y or class): PCA to 50 dimensions, then t-SNE, as in the paper."""
    rows = rows[:: -(-len(rows) // MOST_POINTS)]
    features = features_of(extractor, prepared, rows)[0]
    reduced = PCA(min(50, *features.shape), random_state=0).fit_transform(features)
    layout = TSNE(perplexity=min(30, (len(rows) - 1) / 3), init="random", random_state=0)
    return np.column_stack([layout.fit_transform(reduced), prepared.labels["target"][rows]])


@torch.no_grad()
def rebuilt_scans(extractor: Extractor, prepared: PreparedSet, rows: NDArray[Any]) -> NDArray[Any]:
    """Each class's first scan: (class, all or coarse or fine bands, picture or heat, …)."""
    _, firsts = np.unique(prepared.labels["target"][rows], return_index=True)
    device = next(extractor.parameters()).device
    images = torch.from_numpy(prepared.read("images", rows[firsts])).to(device) / 255
    coarse, fine = coarse_and_fine(extractor.transform, images[0])
    switched_off = ([], fine, coarse) if fine else ([],)
    panels = []
    for target, image in enumerate(images):
        pictures = torch.cat(
            [rebuild(extractor.transform, image[None], off) for off in switched_off]
        )
        heat = grad_cam(extractor(pictures.clamp(0, 1)), extractor.network.head, [target])
        heat = interpolate(heat / heat.max().clamp(min=1e-12), image.shape, mode="bilinear")
        panels.append(torch.cat([pictures[:, None], heat], 1))
    return torch.stack(panels).clamp(0, 1).mul(255).round().byte().cpu().numpy()
