"""Which Wi-Fi network this box is on."""

import os
import subprocess

NMCLI_TIMEOUT_S = 3


def wifi_name() -> str | None:
    """None on a cable, or where NetworkManager cannot say."""
    command = "nmcli --terse --escape no --fields ACTIVE,SSID device wifi list --rescan no"
    try:
        listed = subprocess.run(
            command.split(),
            env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "C"},
            capture_output=True,
            timeout=NMCLI_TIMEOUT_S,
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired):
        return None
    return next((line.removeprefix("yes:") for line in listed.splitlines() if line.startswith("yes:")), None)
