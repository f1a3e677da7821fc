import socket
import tempfile
from pathlib import Path

import pytest

from firmware.watchdog import camera_fault, notify, watched


@pytest.fixture
def systemd(monkeypatch):
    """A socket that stands where systemd's would."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener,
    ):
        listener.bind(str(Path(folder, "notify")))
        listener.settimeout(5)
        monkeypatch.setenv("NOTIFY_SOCKET", listener.getsockname())
        monkeypatch.setenv("WATCHDOG_USEC", "40000")
        yield listener


def test_a_healthy_service_says_ready_and_then_feeds_the_watchdog(systemd):
    with watched(lambda: None):
        assert sorted(systemd.recv(99) for _ in range(3)) == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


def test_a_fault_starves_the_watchdog(systemd, caplog):
    with watched(lambda: "the server is dead"):
        assert systemd.recv(99) == b"READY=1"
        systemd.settimeout(0.2)
        with pytest.raises(TimeoutError):
            systemd.recv(99)
    assert systemd.recv(99) == b"STOPPING=1"
    assert "the server is dead" in caplog.text


def test_a_missing_listener_is_only_logged(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "gone"))
    notify("READY=1")
    assert "could not be told" in caplog.text


def test_a_camera_that_never_worked_does_not_restart_a_game_scored_by_hand():
    assert camera_fault(last_pass_s=0, last_frame_s=None, now_s=1000) is None


def test_a_camera_that_stopped_for_good_asks_for_a_restart_but_a_short_gap_does_not():
    assert camera_fault(last_pass_s=10, last_frame_s=0, now_s=10) is None
    assert "camera stopped" in camera_fault(last_pass_s=100, last_frame_s=0, now_s=100)


def test_a_stuck_loop_asks_for_a_restart():
    assert "stuck" in camera_fault(last_pass_s=0, last_frame_s=0, now_s=70)
