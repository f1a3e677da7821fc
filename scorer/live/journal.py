"""What live play keeps: its state over a restart, and the inputs that reproduce an end's call."""

import logging
from collections import deque
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from calibration.arrays import Point
from calibration.files import write_atomically
from calibration.imaging import encode_jpeg
from calibration.saved_pose import SavedPose
from scorer.images.decode import PictureError, read_picture
from scorer.images.picture import Picture
from scorer.live.end import machine
from scorer.live.end.state import EndState, GameInfo, ScoredPosition
from scorer.live.observation import Motion
from scorer.live.observer import Rest
from scorer.rules.diagram import Reader, ReadingStep
from scorer.scoring.corrections import Correction
from scorer.session import Session
from scorer.session.evidence import Reading, crop_to_board
from scorer.session.history import deed, step_of
from scorer.storage.codec import RecordError
from scorer.storage.report import MAX_FILES, Crop

STATE_KEY, PICTURE_FILE, NOTES_FILE = "live", "live.jpg", "end.json"
MAX_ENTRIES = MAX_FILES - 1
MAX_FRAME_PX = 2000  # the long side: frames are kept as they were measured, and a still is reduced

log = logging.getLogger(__name__)


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class _SavedState(_Stored):
    version: Literal[1] = 1
    state: EndState


class RecordedInput(_Stored):
    """One input of the state machine."""

    correction: Correction | None = None
    game: GameInfo | None = None
    rest: "_StoredRest | None" = None  # with none of the three, the video ended


class _StoredRest(_Stored):
    at_s: float
    motion: Motion
    after_pause: bool
    hints: tuple[Point, ...]
    pose: SavedPose
    crop: Crop


class Notes(_SavedState):
    """The state before the first entry. The frame of entry n is the file rest-n.jpg."""

    entries: Annotated[tuple[RecordedInput, ...], Field(max_length=MAX_ENTRIES)]


@dataclass(frozen=True)
class _Noted:
    before: EndState
    entry: RecordedInput
    jpeg: bytes | None
    steps: tuple[ReadingStep, ...]


class Journal:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._noted: deque[_Noted] = deque(maxlen=MAX_ENTRIES)
        self._pictures: dict[int, Picture] = {}  # by rest, for as long as a score names it
        self._saved_rest: int | None = None

    def recall(self) -> EndState:
        """The state when shotrock last stopped. Without it, the board is taken up as it lies."""
        try:
            state = _SavedState.model_validate_json(self._session.recall(STATE_KEY) or "").state
        except ValidationError:
            return EndState()
        try:
            if state.scored:
                picture = read_picture((self._session.folder / PICTURE_FILE).read_bytes())
                self._pictures, self._saved_rest = {state.scored.rest: picture}, state.scored.rest
        except (OSError, PictureError) as fault:
            log.debug("The last picture of the end is gone: %s", fault)
        return replace(state, changed_s=None)

    def note(self, before: EndState, given: Rest | machine.Input, after: EndState) -> None:
        jpeg = None
        if isinstance(given, Rest):
            self._pictures[before.rests + 1] = given.picture
            stored, jpeg = _stored(given)
            entry = RecordedInput(rest=stored)
        else:
            correction = given if isinstance(given, Correction) else None
            entry = RecordedInput(correction=correction, game=given if isinstance(given, GameInfo) else None)
        if self._noted and self._noted[-1].before.game.stage != before.game.stage:
            self._noted.clear()
        steps = self._steps(before, given, after) if isinstance(given, Correction) and after.shots else ()
        self._noted.append(_Noted(before, entry, jpeg, steps))

    def _steps(self, before: EndState, correction: Correction, after: EndState) -> tuple[ReadingStep, ...]:
        """The correction, after the camera's own reading unless it follows another correction."""
        piece, than = before.piece(correction.piece), before.piece(correction.than)
        colours = piece.colour if piece else correction.colour, than.colour if than else correction.colour
        words = deed(correction.action, *colours, self._session.snapshot.setup)
        own = _step("camera", f"The camera's own reading after shot {len(before.shots)}.", before)
        said = _step("player", f"A player {words}.", after)
        recent = takewhile(lambda noted: not noted.entry.rest, reversed(self._noted))
        return (said,) if any(noted.steps for noted in recent) else (own, said)

    def remember(self, state: EndState) -> None:
        scored_positions = (state.scored, state.boundary and state.boundary.scored)
        wanted = {state.rests, *(scored.rest for scored in scored_positions if scored)}
        self._pictures = {rest: picture for rest, picture in self._pictures.items() if rest in wanted}
        rest = state.scored.rest if state.scored and state.shots else None
        try:
            if rest != self._saved_rest and rest in self._pictures:
                jpeg, self._saved_rest = encode_jpeg(self._pictures[rest].bgr), rest
                write_atomically(self._session.folder / PICTURE_FILE, jpeg, private=True)
            self._session.remember(STATE_KEY, _SavedState(state=state).model_dump_json())
        except (OSError, RecordError) as fault:
            log.warning("The end in play will not last over a restart: %s", fault)

    def picture(self, rest: int) -> Picture | None:
        return self._pictures.get(rest)

    def reading(self, scored: ScoredPosition | None) -> Reading | None:
        """The picture that a score was read from, or else the latest, with all that led to it."""
        own = self._pictures.get(scored.rest) if scored else None
        picture = own or next(reversed(self._pictures.values()), None)
        if picture is None:
            return None
        notes = Notes(state=self._noted[0].before, entries=tuple(noted.entry for noted in self._noted))
        files = {frame_file(number): noted.jpeg for number, noted in enumerate(self._noted) if noted.jpeg}
        files[NOTES_FILE] = notes.model_dump_json().encode()
        steps = tuple(step for noted in self._noted for step in noted.steps)
        decision = scored.decision if scored and own else None
        return Reading(decision, self._session.snapshot.setup, picture, files, steps)


def _step(by: Reader, message: str, state: EndState) -> ReadingStep:
    if state.latest is None or state.latest.decision is None:
        return ReadingStep(by, message, "error", None, 0)
    return step_of(by, message, state.latest.decision)


def frame_file(number: int) -> str:
    return f"rest-{number:02}.jpg"


def _stored(rest: Rest) -> tuple[_StoredRest, bytes]:
    observation, (height, width) = rest.observation, rest.picture.bgr.shape[:2]
    board = observation.position.board
    bgr, origin_px, scale = crop_to_board(rest.picture, board, MAX_FRAME_PX)
    crop = Crop(origin_px, (round(width * scale), round(height * scale)))
    stored = _StoredRest(
        at_s=observation.at_s,
        motion=observation.motion,
        after_pause=observation.after_pause,
        hints=rest.hints,
        pose=SavedPose.of(board),
        crop=crop,
    )
    return stored, encode_jpeg(bgr)
