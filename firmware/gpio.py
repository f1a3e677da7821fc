"""The optional push button and lamp."""

import logging
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, Literal

from firmware import power
from scorer.live.controller import SLOT
from scorer.live.view import LiveView
from scorer.rules.events import EndCorrected
from scorer.session import Refused, Session, Snapshot

log = logging.getLogger(__name__)

Light = Literal["off", "ready", "busy", "look"]

BOUNCE_S, HOLD_S = 0.05, 4.0
BLINKS_S: dict[Light, tuple[float, float]] = {"busy": (0.6, 0.6), "look": (0.12, 0.12)}  # on, off
_LIGHT_OF_SIGN: dict[str, Light] = {
    "off": "off",
    "paused": "off",
    "ready": "ready",
    "asking": "look",
    "no_camera": "look",
    "blurred": "look",
}


def light_for(snapshot: Snapshot) -> Light:
    game, live = snapshot.game, snapshot.slots.get(SLOT)
    if game and (game.unsettled or any(call.answer is None for call in game.play.calls)):
        return "look"
    return _LIGHT_OF_SIGN.get(live.sign, "busy") if isinstance(live, LiveView) else "ready"


def press(session: Session, measure: Callable[[], object]) -> None:
    """Confirm the end that is being asked about, or else take a measure.

    Once the next end is under way, a press is about the pieces that lie there now.
    """
    game = session.snapshot.game
    try:
        if game and game.unsettled and game.unsettled[-1] is game.ends[-1] and not game.play.shots:
            end = game.ends[-1]
            session.apply(
                game.id,
                EndCorrected(end.number, end.team, end.points, who="someone at the button"),
                if_revision=game.revision,
            )
        else:
            measure()
    except Refused as refusal:
        log.info("The button was ignored: %s", refusal)


@contextmanager
def button_and_lamp(
    session: Session, measure: Callable[[], object], environment: Mapping[str, str] = os.environ
) -> Iterator[None]:
    """Drive whichever of them the environment names a pin for. A fault is logged, and play goes on."""
    with ExitStack() as stack:
        if button := _device(stack, environment, "BUTTON", "Button", bounce_time=BOUNCE_S):
            _wire(button, lambda: press(session, measure))
        if led := _device(stack, environment, "LAMP", "LED"):
            lamp = _Lamp(led)
            stack.callback(session.subscribe(lamp.follow))
            lamp.follow(session.snapshot)
        yield


def _wire(button: Any, pressed: Callable[[], None]) -> None:
    """Where holding switches the box off, a press counts on release, so that holding confirms no score."""
    if not power.can_switch():
        button.when_pressed = pressed
        return
    was_held = threading.Event()

    def held() -> None:
        was_held.set()
        power.switch("poweroff")

    button.hold_time, button.when_held, button.when_pressed = HOLD_S, held, was_held.clear
    button.when_released = lambda: None if was_held.is_set() else pressed()


class _Lamp:
    def __init__(self, led: Any) -> None:
        self._led = led
        self._light: Light | None = None

    def follow(self, snapshot: Snapshot) -> None:
        light = light_for(snapshot)
        if light == self._light:
            return
        self._light = light
        if light in BLINKS_S:
            self._led.blink(*BLINKS_S[light])
        elif light == "ready":
            self._led.on()
        else:
            self._led.off()


def _device(stack: ExitStack, environment: Mapping[str, str], role: str, kind: str, **options: float) -> Any:
    pin = environment.get(f"SHOTROCK_{role}_GPIO", "").strip()
    if pin.lower() in ("", "off"):
        return None
    try:
        import gpiozero

        return stack.enter_context(getattr(gpiozero, kind)(pin, **options))
    except Exception as error:  # each pin library has errors of its own
        log.warning("The %s on GPIO %s cannot be used: %s", role.lower(), pin, error)
        return None
