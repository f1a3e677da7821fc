import sys

import pytest

from firmware.pi.fake import Rig


@pytest.fixture
def rig(monkeypatch):
    """A Pi 4 with a Camera Module 3, in steady light."""
    rig = Rig()
    for name, module in rig.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    return rig
