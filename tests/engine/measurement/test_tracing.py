from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from circwave.errors import Cancelled
from circwave.measurement import measure
from circwave.measurement.tracing import trace
from circwave.phantom import make_bscan, make_volume
from circwave.scan import Scan


def traced(pixels, axial=3.87):
    return trace(np.ascontiguousarray(pixels), axial, None)


def reliable(lines):
    return lines.ilm_reliable & lines.bruch_reliable


@pytest.mark.parametrize("condition", ["normal", "drusen", "dme"])
@pytest.mark.parametrize(("shape", "axial"), [((496, 512), 3.87), ((1024, 200), 1.96)])
@pytest.mark.parametrize("scale_known", [True, False])
def test_lines_lie_on_the_true_ones(condition, shape, axial, scale_known):
    phantom = make_bscan(condition, seed=2, shape=shape, axial=axial)
    lines = traced(phantom.scan.pixels[0], axial if scale_known else None)
    assert reliable(lines).mean() > 0.97
    assert np.percentile(abs(lines.ilm - phantom.ilm[0]), 95) * axial < 6
    assert np.percentile(abs(lines.bruch - phantom.bruch[0]), 95) * axial < 8


def test_a_domed_macula_is_not_taken_for_lifted_rpe():
    phantom = make_bscan()
    lift = np.rint(60 * np.exp(-(np.linspace(-2, 2, 512) ** 2))).astype(int)
    domed = np.stack(
        [np.roll(c, -up) for c, up in zip(phantom.scan.pixels[0].T, lift, strict=True)], axis=1
    )
    assert abs(traced(domed).bruch - (phantom.bruch[0] - lift)).max() < 3


def test_a_hyaloid_over_the_retina_is_not_the_ilm():
    phantom = make_bscan()
    pixels, depth = phantom.scan.pixels[0].copy(), np.arange(496)[:, None] - phantom.ilm[0]
    pixels[(depth > -12) & (depth < -5)] += 45
    assert abs(traced(pixels).ilm - phantom.ilm[0]).max() < 2.5


def test_white_wedges_and_padding_change_nothing():
    pixels = make_bscan("dme").scan.pixels[0]
    rows, columns = np.indices(pixels.shape)
    wedged = np.where((rows < 0.1 * columns) | (rows > 430 + 0.1 * columns), 255, pixels)
    plain, framed = traced(pixels), traced(np.pad(wedged, ((30, 0), (40, 0))))
    assert not reliable(framed)[:40].any()
    assert framed.ilm[40:] - 30 == pytest.approx(plain.ilm, abs=1)
    assert framed.bruch[40:] - 30 == pytest.approx(plain.bruch, abs=1)


def test_the_soft_edge_of_a_white_wedge_is_not_the_ilm():
    phantom = make_bscan()
    rows, columns = np.indices((496, 512))
    wedge = np.clip((45 + 0.03 * columns - rows) * 12, 0, 255).astype(np.uint8)
    lines = traced(np.maximum(phantom.scan.pixels[0], wedge))
    assert not (lines.ilm_reliable & (abs(lines.ilm - phantom.ilm[0]) > 3)).any()


def test_a_stretch_without_signal_is_unreliable_and_the_rest_is_kept():
    pixels = make_bscan().scan.pixels[0].copy()
    pixels[:, 300:400] = np.random.default_rng(0).integers(10, 40, (496, 100))
    good = reliable(traced(pixels))
    assert not good[300:400].any()
    assert good[:280].all()


def test_a_retina_that_leaves_the_frame_is_unreliable_there():
    phantom = make_bscan("dme")
    top = int(phantom.ilm.min()) + 6
    good = reliable(traced(phantom.scan.pixels[0, top:]))
    assert not good[phantom.ilm[0] < top].any()
    assert good.mean() > 0.5


JUNK = {
    "upside down": lambda pixels: pixels[::-1],
    "sideways": lambda pixels: pixels.T,
    "inverted": lambda pixels: 255 - pixels,
    "blurred": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 7),
    "blank": np.zeros_like,
    "noise": lambda pixels: np.random.default_rng(0).permutation(pixels.ravel()).reshape(-1, 512),
    "a bright slab": lambda pixels: np.where(pixels > 45, 180, pixels // 2),
    "fundus": lambda _: make_volume(bscans=2).scan.fundus.pixels,
}


@pytest.mark.parametrize("kind", JUNK)
def test_junk_has_no_reliable_line(kind):
    assert not reliable(traced(JUNK[kind](make_bscan().scan.pixels[0]))).any()


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=90)))
def test_any_picture_can_be_measured(pixels):
    result = measure(Scan(pixels[None]))
    assert result.layers.ilm.rows.shape == (1, pixels.shape[1])
    assert set(result.etdrs_um.values()) == {None}


def test_a_bscan_out_of_step_with_its_neighbours_is_unreliable():
    scan = make_volume(bscans=9, width=1600, shape=(300, 128), fundus=False).scan
    pixels = scan.pixels.copy()
    pixels[2] = make_volume("dme", bscans=9, width=1600, shape=(300, 128)).scan.pixels[2]
    shares = measure(replace(scan, pixels=pixels)).layers.reliable.mean(axis=1)
    assert shares[2] < 0.1
    assert np.delete(shares, 2).min() > 0.9


def test_measuring_can_be_cancelled():
    with pytest.raises(Cancelled):
        measure(make_bscan().scan, cancelled=lambda: True)
