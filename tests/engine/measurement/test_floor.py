import numpy as np
import pytest

from circwave.measurement.floor import smooth


@pytest.mark.parametrize("count", [1, 2, 3, 64, 300])
@pytest.mark.parametrize("length", [0.7, 25])
def test_smoothing_solves_whittakers_least_squares(count, length):
    values = np.random.default_rng(count).normal(200, 30, count)
    bends = np.diff(np.eye(count), 2, axis=0)
    expected = np.linalg.solve(np.eye(count) + length**4 * bends.T @ bends, values)
    assert smooth(values, length) == pytest.approx(expected, abs=1e-4)
