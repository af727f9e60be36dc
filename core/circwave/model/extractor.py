"""Preprocessed images to the network's activations."""

import torch
from torch import Tensor, nn

from circwave.model.design import Design
from circwave.networks import build_network
from circwave.networks.base import Activations
from circwave.preprocessing.denoise import non_local_means
from circwave.preprocessing.pipeline import image_shape
from circwave.transforms import build_transform


class Extractor(nn.Module):
    """Images are (image, row, column), as bytes or from 0 to 1."""

    def __init__(self, design: Design, classes: int) -> None:
        super().__init__()
        self.design = design
        shape = image_shape(design.preprocessing)
        self.transform = build_transform(design.transform, shape, **design.transform_settings)
        bands = len(self.transform.labels)
        self.network = build_network(design.network, bands, classes, **design.network_settings)
        self.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def denoised(self, images: Tensor) -> Tensor:
        if images.dtype == torch.uint8:
            images = images / 255
        return non_local_means(images, self.design.denoising) if self.design.denoising else images

    def bands(self, images: Tensor) -> Tensor:
        """(image, band, row, column), at the network's `input_shape`."""
        return self.transform.resized_bands(self.denoised(images), self.network.input_shape)

    def forward(self, images: Tensor) -> Activations:
        return self.network(self.bands(images))
