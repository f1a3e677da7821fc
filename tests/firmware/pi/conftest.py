import sys

import pytest

from tests.fakes.picamera2 import Rig


@pytest.fixture
def rig(monkeypatch):
    """A Pi 4 with a Camera Module 3, in steady light. Its small frames keep the tests quick."""
    rig = Rig(max_lores_px=128)
    for name, module in rig.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    return rig
