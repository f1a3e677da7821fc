"""The button and lamp, on gpiozero's mock pins."""

import time

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from firmware.gpio import button_and_lamp, light_for
from firmware.power import FOLDER_VARIABLE
from scorer.live.view import LiveView
from scorer.rules.events import CallAnswered, CallMade, EndScored, ShotPlayed
from scorer.rules.terms import GameConfig, Options, Team
from scorer.session import Busy, Session

WIRED = {"SHOTROCK_BUTTON_GPIO": "17", "SHOTROCK_LAMP_GPIO": "27"}


@pytest.fixture
def pins(monkeypatch):
    with MockFactory() as factory:
        monkeypatch.setattr(Device, "pin_factory", factory)
        yield factory


@pytest.fixture
def session():
    with Session() as session:
        session.start(GameConfig("coin", 5, 4, (Team("red", ""), Team("blue", "")), "red", Options()))
        session.publish("live", LiveView("ready"))
        yield session


@pytest.fixture
def measures(pins, session):
    measures = []
    with button_and_lamp(session, lambda: measures.append("taken"), WIRED):
        yield measures


def push(pins):
    pins.pin(17).drive_low()
    pins.pin(17).drive_high()


def happen(session, *events):
    session.apply(session.snapshot.game.id, *events)


def too_close(session):
    happen(
        session, EndScored(1, "red", 1, state="provisional", reason="tie", message="Too close.", by="camera")
    )


def test_a_press_during_an_end_takes_a_measure(pins, measures):
    push(pins)
    assert measures == ["taken"]


def test_a_press_confirms_the_end_that_the_tablet_asks_about(pins, session, measures):
    too_close(session)
    push(pins)
    (end,) = session.snapshot.game.ends
    assert (end.state, end.team, end.points, measures) == ("final", "red", 1, [])


def test_once_the_next_end_has_begun_a_press_no_longer_confirms_the_last(pins, session, measures):
    too_close(session)
    happen(session, ShotPlayed(2, "red", 1.0, by="camera"))
    push(pins)
    assert (session.snapshot.game.ends[0].state, measures) == ("provisional", ["taken"])


def test_a_press_while_the_worker_is_busy_is_dropped(pins, session):
    presses = []

    def refuse():
        presses.append("refused")
        raise Busy("Wait.")

    with button_and_lamp(session, refuse, WIRED):
        push(pins)
        push(pins)
    assert len(presses) == 2


@pytest.mark.parametrize(
    ("sign", "light"),
    [("ready", "ready"), ("moving", "busy"), ("hand", "busy"), ("no_camera", "look"), ("paused", "off")],
)
def test_the_lamp_follows_the_camera(session, sign, light):
    session.publish("live", LiveView(sign))
    assert light_for(session.snapshot) == light


def test_a_referee_s_call_sends_players_to_the_tablet_until_it_is_answered(session):
    happen(session, CallMade(1, "scratch", "red", 1, "A scratch.", by="camera"))
    assert light_for(session.snapshot) == "look"
    happen(session, CallAnswered(session.snapshot.game.calls[0].id, "dismissed"))
    assert light_for(session.snapshot) == "ready"


def test_the_lamp_is_steady_when_ready_and_flashes_until_a_question_is_answered(pins, session, measures):
    lamp = pins.pin(27)
    assert lamp.state
    too_close(session)
    lamp.clear_states()
    deadline_s = time.monotonic() + 10
    while len(lamp.states) < 4 and time.monotonic() < deadline_s:
        time.sleep(0.02)
    assert len(lamp.states) >= 4
    push(pins)
    lamp.clear_states()
    time.sleep(0.3)
    assert [change.state for change in lamp.states] == [True]


def test_no_pin_is_touched_unless_it_is_named(pins, session):
    with button_and_lamp(session, print, {"SHOTROCK_BUTTON_GPIO": "off"}):
        assert not pins.pins


def test_a_pin_that_cannot_be_used_is_logged_and_the_other_still_works(pins, session, caplog):
    with button_and_lamp(session, print, WIRED | {"SHOTROCK_BUTTON_GPIO": "99"}):
        assert pins.pin(27).state
    assert "The button on GPIO 99 cannot be used" in caplog.text


def test_holding_the_button_switches_the_box_off_and_confirms_nothing(pins, session, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr("firmware.gpio.HOLD_S", 0.05)
    too_close(session)
    with button_and_lamp(session, lambda: None, WIRED):
        pins.pin(17).drive_low()
        assert any(time.sleep(0.02) or (tmp_path / "poweroff").exists() for _ in range(500))
        pins.pin(17).drive_high()
    assert session.snapshot.game.unsettled
