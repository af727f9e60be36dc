import zlib

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def lay_out(tmp_path):
    """Write a different small picture under each name, and return the folder."""

    def write(*names):
        root = tmp_path / "data"
        for name in names:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            random = np.random.default_rng(zlib.crc32(name.encode()))
            Image.fromarray(random.integers(0, 200, (64, 64), np.uint8)).save(root / name)
        return root

    return write
