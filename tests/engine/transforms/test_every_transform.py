"""Each transform is what its name says: it inverts, ignores shifts and finds its own shape."""

import json
import re
from math import cos, radians, sin

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from circwave.errors import CircWaveError
from circwave.transforms import TRANSFORMS, build_transform, default_settings

SETTINGS = [
    *((name, {}) for name in TRANSFORMS),
    *((name, {"levels": n}) for name in ("dwt", "dtcwt", "shearlet") for n in (1, 3)),
    ("dwt", {"wavelet": "bior2.2"}),
    ("contourlet", {"levels": [0, 1, 4]}),
    ("contourlet", {"levels": 2}),
    ("ellipselet", {"rings": 3, "radii": [2, 5, 9], "aspect": 0.5}),
]
SIDE = 128


def noise(shape, seed=0):
    return torch.rand(2, *shape, generator=torch.Generator().manual_seed(seed))


def centred_grid():
    steps = torch.arange(SIDE) - SIDE / 2
    return steps[:, None], steps[None, :]


def line(degrees):
    """A thin line through the middle that fades before the edge, anticlockwise from level."""
    y, x = centred_grid()
    across = y * cos(radians(degrees)) + x * sin(radians(degrees))
    return torch.exp(-(across**2) / 0.5 - (x**2 + y**2) / 900)[None]


def ellipse(height, width):
    y, x = centred_grid()
    return torch.exp(-((torch.hypot(y, x * height / width) - height) ** 2))[None]


def angles_at(transform, level):
    found = (re.search(rf"(\d+)°, level {level}", label) for label in transform.labels)
    return {band: int(match[1]) for band, match in enumerate(found) if match}


@pytest.mark.parametrize(("name", "settings"), SETTINGS, ids=str)
@pytest.mark.parametrize("shape", [(32, 48), (33, 47)], ids=str)
def test_it_rebuilds_the_image_from_bands_of_the_same_size(name, settings, shape):
    transform, images = build_transform(name, shape, **settings), noise(shape)
    bands = transform.bands(images)
    assert bands.shape == (2, len(set(transform.labels)), *shape)
    assert bands.dtype == torch.float32
    rebuilt = transform.reconstruct(transform.decompose(images))
    torch.testing.assert_close(rebuilt, images, atol=2e-5, rtol=0)


@pytest.mark.parametrize("name", TRANSFORMS)
@given(shift=st.tuples(st.integers(-9, 9), st.integers(-9, 9)))
def test_a_shifted_image_gives_the_same_bands_shifted(name, shift):
    transform, images = build_transform(name, (16, 24)), noise((16, 24))
    expected = transform.bands(images).roll(shift, (2, 3))
    torch.testing.assert_close(transform.bands(images.roll(shift, (1, 2))), expected)


@pytest.mark.parametrize("name", ["dtcwt", "shearlet", "contourlet"])
def test_a_tight_frame_keeps_energy_and_stays_on_the_pixel(name):
    dot = torch.zeros(1, 64, 64)
    dot[0, 32, 32] = 1
    energy = build_transform(name, (64, 64), levels=3).decompose(dot)[0].abs() ** 2
    assert energy.sum() == pytest.approx(1, abs=1e-5)
    for profile in (energy.sum(1), energy.sum(2)):
        centres = profile @ torch.arange(64.0) / profile.sum(1)
        assert (centres - 32).abs().max() < 1


@pytest.mark.parametrize(
    ("name", "counts"), [("dtcwt", (6, 6)), ("shearlet", (8, 4)), ("contourlet", (8, 4))]
)
@pytest.mark.parametrize("level", [1, 2])
def test_a_line_lights_the_band_named_for_its_angle(name, counts, level):
    transform = build_transform(name, (SIDE, SIDE))
    angles = angles_at(transform, level)
    assert len(angles) == counts[level - 1]
    for band, angle in angles.items():
        energy = transform.decompose(line(angle))[0].abs().square().sum((1, 2))
        assert max(angles, key=lambda k: energy[k]) == band


def test_dual_tree_magnitude_is_an_envelope_where_its_real_part_ripples():
    y, x = centred_grid()
    transform = build_transform("dtcwt", (SIDE, SIDE), levels=3)
    waves = torch.cos((y + x) * 2 * torch.pi * 12 / SIDE)[None]
    band = transform.decompose(waves)[0, transform.labels.index("Dual tree 45°, level 3")]
    assert band.abs().std() < 0.03 * band.abs().mean()
    assert band.real.std() > 0.6 * band.abs().mean()


@pytest.mark.parametrize(("name", "aspect"), [("circlet", 1), ("ellipselet", 2)])
@pytest.mark.parametrize("height", [8, 14, 20])
def test_an_outline_focuses_at_its_centre_in_the_bands_of_its_radius(name, aspect, height):
    radii = [8, 14, 20]
    transform = build_transform(name, (SIDE, SIDE), radii=radii)
    bands = transform.bands(ellipse(height, height * aspect))[0]
    by_radius = bands.unflatten(0, (3, 6))[:, 1:].sum(1)
    peak = torch.unravel_index(by_radius.argmax(), by_radius.shape)
    assert [int(k) for k in peak] == [radii.index(height), SIDE // 2, SIDE // 2]


@pytest.mark.parametrize(("width", "winner"), [(14, "circlet"), (28, "ellipselet")])
def test_circlets_prefer_a_ring_and_ellipselets_an_ellipse(width, winner):
    peaks = {
        name: build_transform(name, (SIDE, SIDE), radii=[14]).bands(ellipse(14, width))[0, 1].max()
        for name in ("circlet", "ellipselet")
    }
    assert peaks.pop(winner) > 2 * max(peaks.values())


@pytest.mark.parametrize("name", TRANSFORMS)
def test_default_settings_survive_json(name):
    stored = json.loads(json.dumps(default_settings(name)))
    images = noise((16, 24))
    expected = build_transform(name, (16, 24)).bands(images)
    assert torch.equal(build_transform(name, (16, 24), **stored).bands(images), expected)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("curvelet", {}, "Choose from original, dwt"),
        ("circlet", {"levels": 2}, "no setting 'levels'. Its settings: rings"),
        ("dwt", {"wavelet": "nonesuch"}, "nonesuch"),
        ("shearlet", {"levels": 40}, "1 to 4 levels"),
        ("contourlet", {"levels": [2, 9]}, "0 to 5"),
        ("dtcwt", {"levels": "two"}, "cannot be built"),
    ],
)
def test_a_bad_request_names_its_fault(name, settings, message):
    with pytest.raises(CircWaveError, match=message):
        build_transform(name, (32, 32), **settings)
