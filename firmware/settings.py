"""What the installer was told about this box."""

import re
from dataclasses import dataclass
from pathlib import Path

SETTINGS_FILE = Path("/etc/default/shotrock")
DATA_DIR = Path("/var/lib/shotrock")
_LINE = re.compile(r"""^\s*SHOTROCK_(\w+)[ \t]*=[ \t]*["']?(.*?)["']?[ \t]*$""", re.MULTILINE)


@dataclass(frozen=True)
class Hotspot:
    name: str
    password: str
    address: str = "10.42.0.1"  # as the installer sets it


@dataclass(frozen=True)
class Installed:
    port: int
    camera: str
    hotspot: Hotspot | None


def installed() -> Installed | None:
    """None where the installer has not run. Raises `PermissionError` for a user who may not know."""
    try:
        values = dict(_LINE.findall(SETTINGS_FILE.read_text("utf-8-sig", errors="replace")))
    except FileNotFoundError:
        return None
    port = values.get("PORT", "")
    hotspot = Hotspot(values.get("HOTSPOT_NAME", ""), values.get("HOTSPOT_PASSWORD", ""))
    return Installed(
        port=int(port) if port.isdecimal() else 80,
        camera=values.get("CAMERA", "auto"),
        hotspot=hotspot if values.get("HOTSPOT") == "on" else None,
    )
