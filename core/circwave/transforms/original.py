"""No transform: the baseline that the others must beat."""

from torch import Tensor

from circwave.transforms.base import Transform


class Original(Transform):
    labels = ("Original",)

    def __init__(self, shape: tuple[int, int]) -> None:
        super().__init__()

    def decompose(self, images: Tensor) -> Tensor:
        return images[:, None]

    def reconstruct(self, coefficients: Tensor) -> Tensor:
        return coefficients[:, 0]
