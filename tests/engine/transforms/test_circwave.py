import numpy as np
import pytest
import pywt
import torch

from circwave.transforms.base import resize
from circwave.transforms.circlet import Circlet
from circwave.transforms.circwave import CircWave
from circwave.transforms.wavelet import Wavelet

SHAPE = (32, 48)
IMAGES = torch.rand(2, *SHAPE, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("wavelet", ["haar", "db2", "bior2.2"])
@pytest.mark.filterwarnings("ignore:norm=True")
def test_wavelet_bands_are_those_of_pywavelets(wavelet):
    approximation, *levels = pywt.swt2(IMAGES.numpy(), wavelet, 2, trim_approx=True, norm=True)
    expected = np.stack([approximation, *levels[0], *levels[1]], 1)
    np.testing.assert_allclose(Wavelet(SHAPE, wavelet).decompose(IMAGES), expected, atol=1e-5)


def test_circlet_bands_follow_the_formula():
    omega = 2 * np.pi * np.hypot(np.fft.fftfreq(32)[:, None], np.fft.fftfreq(48))
    expected = []
    for radius in (0.25, 0.75):
        for k in range(6):
            offset = omega - np.pi * k / 5
            window = np.cos(5 * offset / 2) * (np.abs(offset) <= np.pi / 5)
            if k == 5:
                window[omega > np.pi] = 1
            spectrum = np.fft.fft2(IMAGES.double().numpy()) * np.exp(1j * omega * radius) * window
            expected.append(np.fft.ifft2(spectrum))
    expected = np.stack(expected, 1)
    np.testing.assert_allclose(Circlet(SHAPE).decompose(IMAGES), expected, atol=1e-5)
    np.testing.assert_allclose(Circlet(SHAPE).bands(IMAGES), np.abs(expected), atol=1e-5)


@pytest.mark.parametrize("kind", [Wavelet, Circlet, CircWave])
def test_reconstruction(kind):
    transform = kind(SHAPE)
    assert (transform.reconstruct(transform.decompose(IMAGES)) - IMAGES).abs().max() < 1e-5


def test_a_ring_peaks_at_its_centre_and_radius():
    rows, columns = np.mgrid[:96, :96]
    ring = np.exp(-((np.hypot(rows - 40, columns - 57) - 11) ** 2)).astype(np.float32)
    radii = (5, 8, 11, 14, 17)
    bands = Circlet(ring.shape, radii=radii).bands(torch.from_numpy(ring)[None])
    energy = bands.view(len(radii), 6, 96, 96).square().sum(1)
    assert np.unravel_index(int(energy.argmax()), energy.shape) == (radii.index(11), 40, 57)


@pytest.mark.parametrize("coarse", [False, True])
def test_a_network_gets_19_labelled_bands(coarse):
    transform = CircWave(SHAPE, coarse_circlets=coarse)
    assert transform.resized_bands(IMAGES, (16, 24)).shape == (2, 19, 16, 24)
    assert len(set(transform.labels)) == 19


def test_halving_is_the_mean_of_each_block():
    expected = torch.nn.functional.avg_pool2d(IMAGES[None], 2)
    torch.testing.assert_close(resize(IMAGES[None], (16, 24)), expected)
