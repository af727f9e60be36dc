"""The engine against two baselines: `python -m tests.benchmarks.engine`. No Qt.

Files are real B-scans of every size in the test data, or synthetic ones where that is absent.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pywt
import torch
from skimage.transform import resize

from circwave.analysis import Analyser
from circwave.model.folding import folded
from circwave.networks.paper import PaperNetwork
from circwave.networks.resnet import ResNet18
from circwave.phantom import sample_volume
from circwave.pipeline import Pipeline
from circwave.preprocessing.pipeline import preprocess
from circwave.readers import find_series, read_picture
from circwave.scan import Scan
from circwave.transforms.circlet import Circlet
from circwave_gui.cli import batch

BATCH = 16


def sample_files(folder, count):
    data = Path(os.environ.get("CIRCWAVE_TEST_DATA", "../shared/data"))
    real = sorted(data.glob("kermany/*/*.jpeg")) + sorted(data.glob("octid/*/*.jpeg"))
    if real:
        return [real[k] for k in np.linspace(0, len(real) - 1, count).astype(int)]
    pixels = sample_volume().pixels
    files = [folder / f"{k}.jpeg" for k in range(count)]
    for k, file in enumerate(files):
        cv2.imwrite(str(file), pixels[k % len(pixels)])
    return files


def seconds(work, repeats=3):
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def in_batches(items):
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


class Published:
    """The paper's recipe by ordinary calls, less its flattening and its SVM."""

    def __init__(self):
        self.filters = Circlet((128, 256)).filters.numpy().astype(np.complex128)
        self.network = PaperNetwork(19, 3).eval()

    def decode(self, file):
        return cv2.resize(cv2.imread(str(file), 0), (256, 128), interpolation=cv2.INTER_AREA)

    def denoise(self, image):
        return cv2.fastNlMeansDenoising(image, h=10)

    def bands(self, image):
        image = image / 255
        approximation, *levels = pywt.swt2(image, "haar", 2, trim_approx=True)
        circlets = np.abs(np.fft.ifft2(np.fft.fft2(image) * self.filters))
        return [
            resize(band, (64, 64)) for band in (approximation, *levels[0], *levels[1], *circlets)
        ]

    @torch.no_grad()
    def classify(self, bands):
        return self.network.head(self.network(torch.tensor(np.array(bands)).float()).features)

    def __call__(self, files):
        for part in in_batches(files):
            self.classify([self.bands(self.denoise(self.decode(file))) for file in part])


class ResNet:
    """At 224×224. Its Grad-CAM goes back only to the last block, which is the cheapest way."""

    def __init__(self):
        self.network = ResNet18(3, 3).eval().requires_grad_(False)

    def __call__(self, files, heatmaps):
        for part in in_batches(files):
            pictures = [cv2.imread(str(file), 0) for file in part]
            small = np.stack([cv2.resize(picture, (224, 224)) for picture in pictures])
            maps = self.network(torch.from_numpy(small)[:, None].expand(-1, 3, -1, -1) / 255).maps
            scores = self.network.head(maps.requires_grad_(heatmaps).mean((2, 3)))
            if heatmaps:
                (gradient,) = torch.autograd.grad(scores[:, 1].sum(), maps)
                heat = (gradient.mean((2, 3), keepdim=True) * maps.detach()).sum(1).relu().numpy()
                for picture, small_map in zip(pictures, heat, strict=True):
                    cv2.resize(small_map, picture.shape[::-1])


def circwave(analyser, files, heatmaps):
    """The loop of `circwave classify`, up to heat maps at the size of the B-scan."""
    parser = argparse.ArgumentParser()
    batch.add_arguments(parser)
    listing = [(str(file), series) for file in files for series in find_series(file)]
    outcomes = batch._outcomes(listing, parser.parse_args(["-"]), Pipeline(analyser).run_all)
    for _, result in outcomes:
        for bscan in result.analysis.bscans:
            if heatmaps and bscan.evidence:
                bscan.evidence.on_scan(bscan.likeliest_disease)


def row(name, milliseconds, note=""):
    print(f"  {name:<44}{milliseconds:9.2f} ms  {note}", flush=True)


def end_to_end(analyser, files):
    published, resnet = Published(), ResNet()
    few = files[::4]  # the same mix of sizes; the baselines' cost per file is constant
    contenders = (
        ("Published recipe", lambda: published(few), len(few)),
        ("ResNet-18", lambda: resnet(few, False), len(few)),
        ("ResNet-18 with Grad-CAM", lambda: resnet(few, True), len(few)),
        ("CircWave", lambda: circwave(analyser, files, False), len(files)),
        ("CircWave with heat maps", lambda: circwave(analyser, files, True), len(files)),
    )
    times = {}
    for name, work, count in contenders * 3:  # in turns, so that drift favours none
        times[name] = min(1000 * seconds(work, 1) / count, times.get(name, np.inf))
    rivals = {"CircWave": "Published recipe", "CircWave with heat maps": "ResNet-18 with Grad-CAM"}
    print("File to verdict, per B-scan")
    for name, taken in times.items():
        row(
            name,
            taken,
            f"{times[rivals[name]] / taken:.1f}× {rivals[name]}" if name in rivals else "",
        )


@torch.no_grad()
def stages(analyser, files):
    published, extractor = Published(), folded(analyser.model.extractor)

    def timed(name, work, items, each=True):
        run = (lambda: [work(item) for item in items]) if each else (lambda: work(items))
        row(name, 1000 * seconds(run) / len(files))
        return run()

    print("Stages, one after another, per B-scan")
    images = timed("Published: decode and shrink", published.decode, files)
    images = timed("Published: non-local means", published.denoise, images)
    bands = timed("Published: sub-bands", published.bands, images)
    timed("Published: network", published.classify, bands, each=False)
    pictures = timed("CircWave: decode", read_picture, files)
    windows = timed("CircWave: find, flatten and crop", preprocess, pictures)
    images = torch.from_numpy(np.stack([window.image for window in windows]))
    images = timed("CircWave: non-local means", extractor.denoised, images, each=False)
    shape = extractor.network.input_shape
    timed(
        "CircWave: sub-bands",
        lambda x: extractor.transform.resized_bands(x, shape),
        images,
        each=False,
    )
    seen = timed(
        "CircWave: network, float32", extractor.network, extractor.bands(images), each=False
    )
    timed("CircWave: SVM and Grad-CAM", analyser.model.evidence, seen, each=False)


def volumes(analyser, counts):
    pixels = sample_volume().pixels
    print(f"Decoded pixels to verdicts and heat maps, on {analyser.device_name}")
    for count in counts:
        scan = Scan(np.resize(pixels, (count, *pixels.shape[1:])))
        taken = seconds(lambda scan=scan: analyser.analyse(scan))
        row(f"{count} B-scans", 1000 * taken, f"{count / taken:,.0f} B-scans/s")


def main():
    analyser = Analyser(device="cpu")
    volumes(analyser, (1, 49, 512))
    with tempfile.TemporaryDirectory() as folder:
        files = sample_files(Path(folder), 256)
        end_to_end(analyser, files)
        stages(analyser, files[::32])


if __name__ == "__main__":
    main()
