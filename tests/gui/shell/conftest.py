import pytest

from circwave.phantom import make_volume
from tests.gui.user import User, save_pictures


@pytest.fixture
def user(qtbot):
    return User(qtbot)


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """Two eyes as folders of numbered pictures, with no eye, patient or scale."""
    root = tmp_path_factory.mktemp("eyes")
    return {
        condition: save_pictures(make_volume(condition, bscans=count).scan, root / condition)
        for condition, count in (("dme", 13), ("normal", 5))
    }


@pytest.fixture
def browsing(user, folders):
    """The user, with 13 B-scans open at the seventh."""
    user.open(folders["dme"])
    return user
