"""The part of a network that outlines lesions and the retina itself."""

from collections.abc import Sequence

from torch import Tensor, nn

from circwave.findings import OUTLINED
from circwave.networks.fused import joined
from circwave.networks.parts import Pointwise, doubled, mixing, normalised

NOTHING_AT_FIRST = 4.0  # log-odds of no lesion in an untrained network: lesions are rare


class Outliner(nn.Module):
    """A top-down path that ends on the sub-bands themselves, where the edges still are."""

    def __init__(
        self, bands: int, fine: int, context: int, widths: Sequence[int] = (32, 16)
    ) -> None:
        super().__init__()
        wide, narrow = widths
        self.from_context = _smoothing(context, wide)
        self.from_fine = mixing(fine, wide)
        self.narrow = _smoothing(wide, narrow)
        self.from_bands = _smoothing(bands, narrow)
        self.sharpen = _smoothing(narrow, narrow)
        # Four answers a cell, for the four pixels of the image that it stands for.
        self.lesions = Pointwise(narrow, 4 * (1 + len(OUTLINED)))
        self.layers = nn.Conv2d(wide, 2, 3, padding=1)
        weight, bias = (self.lesions.get_parameter(name).data for name in ("weight", "bias"))
        weight.copy_(weight[::4].repeat_interleave(4, 0))  # alike at first, so no chequerboard
        bias.zero_()[:4] = NOTHING_AT_FIRST

    def forward(self, bands: Tensor, fine: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """Logits, as `Activations.lesions` and `Activations.layers` describe them."""
        wide = joined(self.from_fine(fine), self.from_context(context))
        narrow = joined(self.from_bands(bands), self.narrow(wide))
        lesions = self.lesions(self.sharpen(narrow).relu_())
        # A line is a step in its map, so the logits must be able to grow large quickly.
        return lesions, doubled(4 * self.layers(wide).contiguous())


def _smoothing(before: int, after: int) -> nn.Sequential:
    return normalised(nn.Conv2d(before, after, 3, padding=1, bias=False))
