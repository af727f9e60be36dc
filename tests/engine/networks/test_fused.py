"""Each kernel against the torch operations that it stands in for. Those take double precision."""

import pytest
import torch
from torch.nn.functional import conv2d

from circwave.networks.fused import channel_norm, channels_last, gelu, joined, pixel_chances
from circwave.networks.parts import Pointwise

SHAPES = [(1, 1, 1, 1), (2, 19, 1, 3), (3, 40, 5, 2)]


def maps(*shape):
    values = torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))
    return values.contiguous(memory_format=torch.channels_last) if len(shape) == 4 else values


def assert_as_torch(operation, *tensors):
    expected = operation(*(tensor.double() for tensor in tensors))
    got = operation(*(tensor.clone() for tensor in tensors))
    torch.testing.assert_close(got.double(), expected, atol=1e-5, rtol=1e-5, equal_nan=True)


def test_gelu():
    values = torch.cat([torch.linspace(-12, 12, 996), torch.tensor([-1e30, 1e30, 0, torch.nan])])
    assert_as_torch(gelu, values.view(2, 5, 2, 50).permute(0, 3, 1, 2))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("level", [0, 20])
def test_channel_norm(shape, level):
    gains = maps(2, shape[1])
    assert_as_torch(lambda *given: channel_norm(*given, 1e-6), maps(*shape) + level, *gains)


@pytest.mark.parametrize("shape", SHAPES)
def test_joined(shape):
    count, channels, rows, columns = shape
    assert_as_torch(joined, maps(count, channels, 2 * rows, 2 * columns), maps(*shape))


def test_maps_that_do_not_fit_are_refused():
    with pytest.raises(RuntimeError):
        joined(maps(1, 8, 3, 4), maps(1, 8, 2, 2))


@pytest.mark.parametrize("shape", SHAPES)
def test_channels_last(shape):
    turned = channels_last(maps(*shape).contiguous())
    assert turned.equal(maps(*shape)) and turned.permute(0, 2, 3, 1).is_contiguous()


def test_gradients_still_flow():
    fine, coarse = maps(1, 8, 4, 4).abs().requires_grad_(), torch.zeros(1, 8, 2, 2)
    joined(fine * 2, coarse).sum().backward()
    assert (fine.grad == 2).all()


@pytest.mark.parametrize("spread", [1, 5, 300])
def test_pixel_chances(spread):
    logits = maps(3, 16, 20, 30) * spread
    got, expected = pixel_chances(logits), pixel_chances(logits.double())
    assert got.shape == expected.shape == (3, 3, 40, 60)
    assert (got.int() - expected).abs().max() <= 1 and (got != expected).sum() < 5


@pytest.mark.parametrize("shape", [*SHAPES, (1, 160, 6, 16)])
@pytest.mark.parametrize("layout", [torch.channels_last, torch.contiguous_format])
def test_pointwise_is_a_convolution_for_one_image_too(shape, layout):
    layer, given = Pointwise(shape[1], 7), maps(*shape).contiguous(memory_format=layout)
    torch.testing.assert_close(layer(given), conv2d(given, layer.weight, layer.bias))
