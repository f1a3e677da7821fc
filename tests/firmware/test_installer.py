"""What can be checked without installing. docs/pi.md says where the real installation has run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import firmware

FOLDER = Path(firmware.__file__).parent
INSTALLER = FOLDER / "install.sh"
# All that the installer could change the system with. In these tests each one only leaves a note.
CHANGERS = (
    "apt-get chgrp chmod chown groupadd install ln mkdir mktemp mv nmcli rm runuser systemctl useradd userdel"
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the installer is for Debian")


def stub(folder, name, script):
    (folder / name).write_text(f"#!/bin/bash\n{script}\n")
    (folder / name).chmod(0o755)


def run_with_stubs(folder, *command):
    environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", *command], env=environment, cwd=folder, capture_output=True, text=True, timeout=60
    )


@pytest.fixture
def dry_run(tmp_path):
    for name in CHANGERS.split():
        stub(tmp_path, name, f"echo {name} >>{tmp_path}/changed")
    stub(tmp_path, "apt-cache", "echo 'Candidate: 1.0'")
    stub(tmp_path, "dpkg-query", "exit 1")
    stub(tmp_path, "dpkg", "echo arm64")
    stub(tmp_path, "df", "echo 9000")
    yield lambda *options: run_with_stubs(tmp_path, INSTALLER, "--dry-run", *options)
    assert not (tmp_path / "changed").exists()


def test_the_scripts_pass_shellcheck(program):
    scripts = sorted(FOLDER.rglob("*.sh"))
    assert len(scripts) == 2
    checked = subprocess.run([program("shellcheck"), *scripts], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize("unit", ["shotrock.service", "shotrock-hotspot.service"])
def test_systemd_accepts_the_units(program, tmp_path, unit):
    text = (FOLDER / "system" / unit).read_text()
    (tmp_path / unit).write_text(text.replace("/opt/shotrock/current/bin/shotrock", program("true")))
    checked = subprocess.run(
        [program("systemd-analyze"), "verify", tmp_path / unit], capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stderr
    assert unit not in checked.stderr  # an unknown setting is only a warning


def test_the_unit_does_not_hide_the_camera():
    text = (FOLDER / "system/shotrock.service").read_text()
    assert not re.search(r"^(PrivateDevices|ProtectClock|DeviceAllow|DevicePolicy)=", text, re.MULTILINE)
    assert re.search(r"^SupplementaryGroups=video gpio$", text, re.MULTILINE)


def test_a_dry_run_tells_the_whole_plan_and_changes_nothing(dry_run):
    done = dry_run("--hotspot", "--button=GPIO17", "--lamp", "27")
    assert done.returncode == 0, done.stderr
    for part in ("python3-picamera2", "python3-lgpio", "dnsmasq-base", "shotrock.service", ".nmconnection"):
        assert part in done.stdout


def test_uninstalling_keeps_the_games_unless_told_to_purge(dry_run):
    assert "rm -rf /var/lib/shotrock" not in dry_run("--uninstall").stdout
    assert "rm -rf /var/lib/shotrock" in dry_run("--uninstall", "--purge").stdout


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--hotpot", "no option --hotpot"),
        ("--port", "needs a value"),
        ("--port 70000", "1 to 65535"),
        ("--button 40", "2 to 27"),
        ("--button 17 --lamp 17", "a pin each"),
        ("--camera left", "auto, pi, usb:N or none"),
        ("--purge", "goes with --uninstall"),
        ("--source .", "not a shotrock folder"),
    ],
)
def test_a_wrong_option_is_explained_before_anything_is_planned(dry_run, options, says):
    done = dry_run(*options.split())
    assert done.returncode != 0
    assert says in done.stderr
    assert "would" not in done.stdout


@pytest.mark.parametrize(
    ("name", "says", "advice"), [("dpkg", "armhf", "64-bit"), ("df", "200", "1500 MB free")]
)
def test_a_system_that_cannot_run_it_is_refused(dry_run, tmp_path, name, says, advice):
    stub(tmp_path, name, f"echo {says}")
    done = dry_run()
    assert done.returncode == 1
    assert advice in done.stderr


NMCLI = """
read -r now <now
active=; [[ -s up ]] && active=wlan0
case "$*" in
*" device")
    echo loopback:connected '(externally)':lo
    if [[ $active ]]; then echo wifi:connected:shotrock-hotspot
    elif ((now >= ROUTER_AT)); then echo wifi:connected:home
    else echo wifi:disconnected:; fi ;;
*"connection show") echo 802-11-wireless:shotrock-hotspot; ((KNOWN)) && echo 802-11-wireless:home ;;
*"show shotrock-hotspot") echo $active ;;
"connection up"*) echo 1 >up; echo up "$now" >>events ;;
"connection down"*) : >up; echo down "$now" >>events ;;
esac
exit 0
"""


def hotspot_events(folder, *, router_at_s=9999, known=True, player_until_s=0):
    """When the hotspot went up and down in ten minutes of made-up time."""
    (folder / "now").write_text("0\n")
    (folder / "events").touch()
    stub(folder, "nmcli", f"ROUTER_AT={router_at_s} KNOWN={known:d}\n{NMCLI}")
    stub(folder, "iw", f"read -r now <now; if ((now < {player_until_s})); then echo Station; fi")
    stub(folder, "sleep", "read -r now <now; echo $((now + $1)) >now; ((now < 600)) || kill $PPID")
    run_with_stubs(folder, FOLDER / "system/hotspot.sh")
    assert int((folder / "now").read_text()) >= 600
    return (folder / "events").read_text().splitlines()


def test_a_known_network_in_reach_means_no_hotspot(tmp_path):
    assert hotspot_events(tmp_path, router_at_s=20) == []


def test_a_router_that_boots_late_gets_the_box_back(tmp_path):
    assert hotspot_events(tmp_path, router_at_s=120) == ["up 45", "down 340"]


def test_the_hotspot_never_pauses_under_a_player(tmp_path):
    assert hotspot_events(tmp_path, router_at_s=120, player_until_s=500) == ["up 45"]


def test_with_no_known_network_the_hotspot_stays_up(tmp_path):
    assert hotspot_events(tmp_path, known=False) == ["up 45"]
