import numpy as np
import pytest
import torch
from sklearn.svm import SVC

from circwave.model.svm import KERNELS, from_sklearn
from circwave.training.classifier import fit_sharpness


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 3, 4])
def test_agrees_with_scikit_learn(kernel, classes):
    random = np.random.default_rng(0)
    targets = np.arange(240) % classes
    features = (random.normal(size=(classes, 6))[targets] + random.normal(size=(240, 6))).astype(
        "f4"
    )
    machine = SVC(kernel=kernel, gamma=0.05, decision_function_shape="ovo")
    svm = from_sklearn(machine.fit(features[:160], targets[:160]))
    new = features[160:]

    expected = machine.decision_function(new).reshape(80, -1) * (-1 if classes == 2 else 1)
    np.testing.assert_allclose(svm.margins(torch.from_numpy(new)), expected, atol=1e-4)
    best, called = svm(torch.from_numpy(new)).max(1)
    decided = (best > 0).numpy()
    assert decided.mean() > 0.9
    assert (called.numpy() == machine.predict(new))[decided].all()


def test_calibration_recovers_the_true_odds():
    generator = torch.Generator().manual_seed(0)
    scores = torch.randn(5000, 3, generator=generator)
    targets = torch.multinomial((2.5 * scores).softmax(1), 1, generator=generator)[:, 0]
    assert fit_sharpness(scores, targets) == pytest.approx(2.5, rel=0.07)


def test_a_few_flawless_scans_do_not_prove_certainty():
    targets = torch.arange(12) % 3
    scores = 2 * torch.eye(3)[targets] - 1
    assert (scores * fit_sharpness(scores, targets)).softmax(1).max() < 0.95
