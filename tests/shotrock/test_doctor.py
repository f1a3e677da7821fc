"""`shotrock doctor` and `shotrock card`. Every port and folder here is the test's own."""

import socket
import sys
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path

import cv2
import pytest
from typer.testing import CliRunner

import shotrock
from firmware import settings
from firmware.cameras import discovery as cameras
from firmware.cameras.video import VideoFile
from firmware.doctor import bug_report, system
from scorer.session import Session
from shotrock import join_addresses as ways_in
from shotrock import service
from shotrock.cli import app
from shotrock.wiring import camera_parts
from tests.fakes.picamera2 import Rig
from web import Access, create_app
from web.server import Server, listen

VIDEO = Path(shotrock.__file__).parent / "demo/game.mp4"


@pytest.fixture(autouse=True)
def _not_this_machine_s_service(monkeypatch, tmp_path):
    monkeypatch.setattr(settings, "SETTINGS_FILE", tmp_path / "settings")
    monkeypatch.setattr(service, "DATA_DIR", tmp_path)
    monkeypatch.setattr(cameras, "BOARD_MODEL", tmp_path / "model")
    monkeypatch.setattr(bug_report, "output_of", lambda *_: "")
    monkeypatch.setattr(system, "output_of", lambda *_: "")


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def doctor(tmp_path, free_port):
    def doctor(*more, port=free_port):
        arguments = ["doctor", "--data-dir", tmp_path, "--port", port, *more]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return doctor


@pytest.fixture
def rig(monkeypatch):
    """A Pi whose camera looks at the demo's board."""
    rig = Rig(sensor="imx296", scene=cv2.VideoCapture(str(VIDEO)).read()[1])
    for name, module in rig.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    cameras.BOARD_MODEL.write_text("Raspberry Pi 5 Model B Rev 1.0\0")
    return rig


def statuses(result):
    return {(line[6:16].strip(), line[:6].strip()): line[16:] for line in result.stdout.splitlines()}


def test_a_sound_box_passes_every_check_and_lets_the_camera_go(doctor, rig):
    result = doctor()
    passed = {check for check, status in statuses(result) if status == "ok"}
    assert passed == {"versions", "disk", "port", "camera", "light", "focus", "board", "speed"}
    assert "Raspberry Pi 5" in result.stdout
    assert (result.exit_code, rig.cameras[-1].is_open) == (0, False)


def test_each_fault_comes_with_its_remedy(doctor, rig, monkeypatch, tmp_path):
    rig.scene = cv2.GaussianBlur(rig.scene, (0, 0), 2.6)
    monkeypatch.setattr(system, "output_of", lambda *_: "throttled=0x50000\n")
    monkeypatch.setattr(system, "MIN_FREE_MB", 10**9)
    (tmp_path / "boards").mkdir()
    (tmp_path / "boards/pub.toml").write_text("house_mm = 'wide'\n")
    monkeypatch.setattr(system, "TIMEOUT_S", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as other_program:
        result = doctor(port=other_program.getsockname()[1])
    found = statuses(result)
    assert result.exit_code == 1
    assert "focus again" in found["focus", "fault"]
    assert "official power supply" in found["power", "fault"]
    assert "delete something" in found["disk", "fault"]
    assert "house_mm" in found["profiles", "fault"]
    assert "Another program holds" in found["port", "fault"]


def test_a_pi_without_its_camera_is_at_fault_and_is_still_timed(doctor, rig):
    rig.sensor = None
    found = statuses(doctor("--camera", "pi"))
    assert "ribbon" in found["camera", "fault"]
    assert any(check == "speed" for check, _ in found)


def test_the_running_server_lends_its_picture_and_the_report_holds_no_secret(doctor, tmp_path, monkeypatch):
    access = Access(tmp_path)
    log = (
        f"Started\nenter the PIN {access.pin}\nor open {access.join_url('http://box')}\nThe camera stalled\n"
    )
    monkeypatch.setattr(bug_report, "output_of", lambda *_: log)
    with ExitStack() as running:
        session = running.enter_context(Session(tmp_path))
        parts = camera_parts(session, lambda: VideoFile(VIDEO, speed=0.1))
        web_app = create_app(session, access=access, camera=parts.camera, plugins=parts.plugins)
        server = running.enter_context(Server(web_app, listen("127.0.0.1", 0)))
        running.enter_context(parts.running[0])
        deadline_s = time.monotonic() + 30
        while parts.camera.preview() is None and time.monotonic() < deadline_s:
            time.sleep(0.05)
        result = doctor("--report", tmp_path / "report.zip", "--with-picture", port=server.port)
    assert "through the running server, 1152 x 864" in statuses(result)["camera", "ok"]
    with zipfile.ZipFile(tmp_path / "report.zip") as report:
        assert "picture.png" in report.namelist()
        text = b"".join(report.read(name) for name in report.namelist() if name != "picture.png").decode()
    assert "The camera stalled" in text
    assert access.pin not in text
    assert access.key not in text


def test_a_report_has_no_picture_unless_asked_and_replaces_no_file(doctor, tmp_path):
    doctor("--camera", VIDEO, "--report", tmp_path / "report.zip")
    assert zipfile.ZipFile(tmp_path / "report.zip").namelist() == ["doctor.txt", "packages.txt", "log.txt"]
    again = doctor("--report", tmp_path / "report.zip")
    assert (again.exit_code, "already exists" in again.stderr) == (2, True)


def test_a_camera_that_can_never_work_is_a_wrong_argument(doctor):
    result = doctor("--camera", "left")
    assert (result.exit_code, result.stdout) == (2, "")


def test_the_card_gives_the_service_s_names_hotspot_and_pin(tmp_path, monkeypatch):
    lines = ['SHOTROCK_PORT="8080"', "SHOTROCK_HOTSPOT=on", 'SHOTROCK_HOTSPOT_NAME="The Box"']
    settings.SETTINGS_FILE.write_text(
        "\r\n".join([*lines, "SHOTROCK_HOTSPOT_PASSWORD='let me in'"]), "utf-8-sig"
    )
    monkeypatch.setattr(socket, "gethostname", lambda: "Curling")
    monkeypatch.setattr(ways_in, "network_addresses", lambda: ["192.168.1.20"])
    monkeypatch.setattr(ways_in, "wifi_name", lambda: "Home")
    said = CliRunner().invoke(app, ["card"]).stdout
    pin = Access(tmp_path).pin
    assert 'On the Wi-Fi "Home":\n  open http://curling.local:8080 or http://192.168.1.20:8080' in said
    assert 'join "The Box", password let me in:\n  open http://10.42.0.1:8080' in said
    assert f"PIN {pin[:3]} {pin[3:]}" in said
