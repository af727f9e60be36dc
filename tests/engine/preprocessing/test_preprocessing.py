from itertools import product

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from circwave.phantom import make_bscan
from circwave.preprocessing import window
from circwave.preprocessing.denoise import non_local_means
from circwave.preprocessing.graph_search import cheapest_path
from circwave.preprocessing.pipeline import image_shape, preprocess
from circwave.readers import read_picture, read_scan


def baseline_of(pixels):
    return preprocess(pixels).geometry.baseline_at(np.arange(pixels.shape[1]))


@given(arrays(np.float32, (4, 5), elements=st.floats(0, 1, width=32)))
def test_the_path_is_the_cheapest_there_is(cost):
    def price(path):
        steps = np.abs(np.diff(path))
        return np.inf if steps.max() > 1 else cost[range(4), path].sum() + 0.1 * steps.sum()

    best = min(price(list(path)) for path in product(range(5), repeat=4))
    assert price(cheapest_path(cost, 1, 0.1)) == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("condition", ["normal", "drusen", "dme"])
def test_the_baseline_follows_bruchs_membrane(condition):
    eye = make_bscan(condition, seed=3)
    error = baseline_of(eye.scan.pixels[0]) - eye.bruch[0]
    assert np.abs(error - np.median(error)).max() < 5
    assert abs(np.median(error)) < 8


def test_on_a_real_eye_the_baseline_stays_on_bruchs_membrane_under_drusen(real_data):
    errors, heights = [], []
    for index, pixels in enumerate(read_scan(real_data / "drusen-volume/bscans").pixels):
        lines = read_picture(real_data / f"drusen-volume/layers/{index + 1}.png")
        drawn = (lines == 127).any(0) & (lines == 255).any(0)
        bruch, rpe = (lines == 127).argmax(0), (lines == 255).argmax(0)
        errors.append((baseline_of(pixels) - bruch)[drawn])
        heights.append((bruch - rpe)[drawn])
    error, height = np.concatenate(errors), np.concatenate(heights)
    error -= np.median(error)
    assert np.median(np.abs(error)) < 2
    assert (height > 15).sum() > 100
    assert np.median(np.abs(error[height > 15])) < 4


def test_white_wedges_do_not_move_the_baseline():
    pixels = make_bscan("dme", seed=1).scan.pixels[0]
    rows, columns = np.indices(pixels.shape)
    wedged = np.where((rows < 40 - columns / 8) | (rows > 490 - columns / 10), 255, pixels)
    assert np.abs(baseline_of(wedged.astype(np.uint8)) - baseline_of(pixels)).max() < 2


def test_a_footer_under_a_wedge_changes_nothing():
    pixels = make_bscan("drusen").scan.pixels[0]
    rows, columns = np.indices(pixels.shape)
    wedged = np.where(rows > 490 - columns / 10, 255, pixels).astype(np.uint8)
    footer = cv2.putText(np.zeros((30, 512), np.uint8), "OD 2020-01-01", (10, 21), 0, 0.6, 255)
    assert (preprocess(np.vstack([wedged, footer])).image == preprocess(wedged).image).all()


@pytest.mark.parametrize("level", [0, 90, 255])
def test_padding_changes_nothing(level):
    pixels = make_bscan("drusen").scan.pixels[0]
    padded = np.pad(pixels, ((70, 20), (33, 50)), constant_values=level)
    difference = preprocess(padded).image.astype(int) - preprocess(pixels).image
    assert np.abs(difference).max() <= 1


@pytest.mark.parametrize("size", [(256, 248), (1000, 1024), (1536, 496)])
def test_any_size_gives_the_same_window(size):
    pixels = make_bscan("normal", noise=0.3).scan.pixels[0]
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    assert (
        np.corrcoef(preprocess(resized).image.ravel(), preprocess(pixels).image.ravel())[0, 1]
        > 0.95
    )


def test_the_files_spacing_sets_the_scale():
    geometry = preprocess(make_bscan().scan.pixels[0], axial_um=3.5).geometry
    assert geometry.above * 3.5 == pytest.approx(window.ABOVE * window.ROW_UM)


@pytest.mark.parametrize("method", ["adaptive", "paper", "flattened"])
def test_the_window_maps_back_onto_the_scan(method):
    pixels = make_bscan("drusen", noise=0).scan.pixels[0]
    done = preprocess(pixels, method=method)
    assert done.image.shape == image_shape(method)
    inside = done.geometry.to_scan(np.full((96, 64), 255, np.uint8)) == 255
    assert np.corrcoef(done.geometry.to_scan(done.cropped)[inside], pixels[inside])[0, 1] > 0.95


@given(st.integers(1, 90), st.integers(1, 90), st.integers(0, 255), st.integers(0, 99))
def test_any_picture_gives_a_window_or_nothing(rows, columns, brightest, seed):
    pixels = np.random.default_rng(seed).integers(
        brightest + 1, size=(rows, columns), dtype=np.uint8
    )
    done = preprocess(pixels)
    assert done is None or np.isfinite(done.geometry.baseline).all()


def test_non_local_means_follows_its_definition():
    images = 0.2 * torch.rand(3, 6, 7, generator=torch.Generator().manual_seed(0))
    denoised = non_local_means(images, 0.08)
    padded = np.pad(images, ((0, 0), (3, 3), (3, 3)), "reflect")

    def patch(image, r, c):
        return padded[image, r - 1 : r + 2, c - 1 : c + 2]

    for image, row, column in product(range(3), range(3, 9), range(3, 10)):
        near = list(product([image], range(row - 1, row + 2), range(column - 2, column + 3)))
        distances = [np.mean((patch(*at) - patch(image, row, column)) ** 2) for at in near]
        weights = np.exp(-np.array(distances) / 0.08**2)
        expected = np.average([padded[at] for at in near], weights=weights)
        assert float(denoised[image, row - 3, column - 3]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("rows_below", [10, 20, 30])
def test_the_cut_edge_of_a_bright_choroid_is_not_taken_for_the_outer_band(rows_below):
    eye = make_bscan("normal", seed=2)
    pixels, bruch = eye.scan.pixels[0].copy(), eye.bruch[0]
    choroid = np.arange(len(pixels))[:, None] > bruch + 4
    pixels[choroid] = np.random.default_rng(0).normal(150, 15, choroid.sum()).clip(0, 255)
    cut = pixels[: int(bruch.max()) + rows_below].copy()
    assert np.abs(baseline_of(cut) - baseline_of(eye.scan.pixels[0])).max() < 4
