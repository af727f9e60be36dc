import pytest

from circwave.analysis import Analyser
from tests.quality import measures


@pytest.fixture(scope="session")
def analyser():
    return Analyser(device="cpu")


@pytest.fixture(scope="session")
def held_out(analyser, real_data):
    return measures.held_out(analyser, real_data)
