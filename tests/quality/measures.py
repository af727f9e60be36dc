"""Measures of a model that the tests and the model card share."""

from copy import deepcopy

import cv2
import numpy as np
import torch

from circwave.datasets import patient_groups, read_labelled
from circwave.datasets.masks import read_mask
from circwave.pipeline.scoring import unseen_by
from circwave.preprocessing.pipeline import preprocess
from circwave.scan import Scan


def held_out(analyser, data_folder, folders=("kermany", "kermany-lesions")):
    """The examples of patients that the model never trained on, and their groups."""
    examples = read_labelled([data_folder / folder for folder in folders]).examples
    groups = patient_groups(examples)
    unseen = unseen_by(analyser, examples, groups)
    return [examples[place] for place in unseen], groups[unseen]


def grade(analyser, pictures, heatmaps=False):
    scans = [Scan(np.ascontiguousarray(picture)[None]) for picture in pictures]
    return [analysis.bscans[0] for analysis in analyser.analyse_all(scans, heatmaps=heatmaps)]


def likeliest(result):
    return max(result.chances, key=result.chances.get, default=None)


def hottest(result):
    heat = result.evidence.on_scan(result.likeliest_disease)
    return np.unravel_index(heat.argmax(), heat.shape)


def pointing(analyser, examples):
    """For each outlined scan, whether the hottest point is within 15 px of an outlined lesion."""
    outlined = [(e.pixels(), read_mask(e)) for e in examples]
    outlined = [(pixels, mask) for pixels, mask in outlined if mask is not None]
    results = grade(analyser, [pixels for pixels, _ in outlined], heatmaps=True)
    return np.array(
        [
            bool(result.evidence)
            and cv2.distanceTransform(np.uint8(mask == 0), cv2.DIST_L2, 5)[hottest(result)] <= 15
            for result, (_, mask) in zip(results, outlined, strict=True)
        ]
    )


def _windows(model, examples):
    sick = [example for example in examples if example.label != "normal"]
    method = model.extractor.design.preprocessing
    images = np.stack([preprocess(example.pixels(), method=method).image for example in sick])
    return torch.from_numpy(images), [model.classes.index(example.label) for example in sick]


@torch.no_grad()
def score_drops(model, examples):
    """The fall in the true class's SVM score when a sixth of the width is masked: at the hottest
    column, and at a random one. The mask is each row's median, so that it leaves no dark hole."""
    random, drops = np.random.default_rng(0), []
    for image, target in zip(*_windows(model, examples), strict=True):
        heat = model.evidence(model.extractor(image[None]))[0, target - 1]
        width = image.shape[1]
        hot = (int(heat.amax(0).argmax()) + 0.5) * width / heat.shape[1]
        masked = image.repeat(3, 1, 1)
        for copy, centre in zip(masked[1:], (hot, random.uniform(0, width)), strict=True):
            left = int(np.clip(centre - width / 12, 0, width * 5 / 6))
            copy[:, left : left + width // 6] = image.median(1, keepdim=True).values
        scores = model.svm(model.extractor(masked).features)[:, target]
        drops.append((scores[0] - scores[1:]).tolist())
    return np.array(drops).T


@torch.no_grad()
def likeness_to_random_weights(model, examples):
    """For each sick scan, the correlation of its heat map with that of a scrambled network."""
    scrambled, generator = deepcopy(model), torch.Generator().manual_seed(0)
    for weight in scrambled.extractor.parameters():
        if weight.ndim > 1:
            weight.copy_(torch.randn(weight.shape, generator=generator) * weight.std())
    likeness = []
    for image, target in zip(*_windows(model, examples), strict=True):
        maps = [
            m.evidence(m.extractor(image[None]))[0, target - 1].flatten()
            for m in (model, scrambled)
        ]
        likeness.append(float(torch.corrcoef(torch.stack(maps))[0, 1].nan_to_num()))
    return np.array(likeness)
