import pytest

from circwave.analysis import Analyser


@pytest.fixture(scope="session")
def analyser():
    return Analyser(device="cpu")
