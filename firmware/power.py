"""Switching the box off. The service may only ask: `shotrock-power@.path` sees the file, and systemd acts."""

import os
from pathlib import Path
from typing import Literal

FOLDER_VARIABLE = "SHOTROCK_POWER_FOLDER"  # set by the service alone


def can_switch() -> bool:
    return FOLDER_VARIABLE in os.environ


def switch(target: Literal["poweroff", "reboot"]) -> None:
    Path(os.environ[FOLDER_VARIABLE], target).touch()
