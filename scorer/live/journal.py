"""What live play keeps: its state over a restart, and the inputs that reproduce an end's call."""

import logging
from collections import deque
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from calibration.arrays import Point
from calibration.files import write_atomically
from calibration.imaging import encode_jpeg
from calibration.saved_pose import SavedPose
from scorer.images.decode import PictureError, read_picture
from scorer.images.picture import Picture
from scorer.live.ends import EndFollower, Input
from scorer.live.judging import Judged
from scorer.live.reader import Rest
from scorer.live.story.state import GameInfo, State
from scorer.live.story.tracks import Motion
from scorer.live.version_1 import migrated
from scorer.rules.diagram import Reader, ReadingStep
from scorer.rules.ruleset import Colour
from scorer.scoring.corrections import Correction
from scorer.session import Session
from scorer.session.evidence import Reading, crop_to_board
from scorer.session.history import deed, step_of
from scorer.storage.codec import RecordError
from scorer.storage.report import MAX_FILES, Crop

STATE_KEY, PICTURE_FILE, NOTES_FILE = "live", "live.jpg", "end.json"
MAX_ENTRIES = MAX_FILES - 1
SAVED_STORIES = 4  # which bounds what each rest writes to a memory card
MAX_FRAME_PX = 2000  # the long side: frames are kept as they were measured, and a still is reduced

log = logging.getLogger(__name__)


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class SavedState(_Stored):
    version: Literal[2] = 2
    state: State
    said: tuple[Correction, ...] = ()
    judged: tuple[Judged, ...] = ()
    is_paused: bool = False
    was_version_1: bool = False

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, saved: Any) -> Any:
        if isinstance(saved, dict) and saved.get("version") == 1:
            return saved | migrated(saved["state"]) | {"was_version_1": True}
        return saved

    @classmethod
    def of(cls, ends: EndFollower, is_paused: bool = False) -> "SavedState":
        state = replace(ends.state, stories=ends.state.stories[:SAVED_STORIES])
        return cls.model_construct(
            state=state, said=ends.said, judged=(*ends.judged.values(),), is_paused=is_paused
        )

    def follower(self) -> EndFollower:
        return EndFollower(self.state, self.said, self.judged)


class RecordedInput(_Stored):
    """One input of an `EndFollower`."""

    correction: Correction | None = None
    game: GameInfo | None = None
    rest: "_StoredRest | None" = None  # with none of the three, the video ended


class _StoredRest(_Stored):
    at_s: float
    motion: Motion
    after_pause: bool
    is_backlog: bool = False
    hints: tuple[Point, ...]
    pose: SavedPose
    crop: Crop


class Notes(SavedState):
    """The state before the first entry. The frame of entry n is the file rest-n.jpg."""

    entries: Annotated[tuple[RecordedInput, ...], Field(max_length=MAX_ENTRIES)]


@dataclass(frozen=True)
class Before:
    """How things stood before an input."""

    saved: SavedState
    latest: Judged | None
    colours: dict[int, Colour]  # of what was shown, by id

    @classmethod
    def of(cls, ends: EndFollower) -> "Before":
        colours = {number: (piece or mark).colour for number, (mark, piece) in ends.shown().items()}
        return cls(SavedState.of(ends), ends.latest, colours)


@dataclass(frozen=True)
class _Noted:
    before: SavedState
    entry: RecordedInput
    jpeg: bytes | None
    steps: tuple[ReadingStep, ...]


class Journal:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._noted: deque[_Noted] = deque(maxlen=MAX_ENTRIES)
        self._pictures: dict[int, Picture] = {}  # by rest, for as long as a story may be scored on it
        self._saved_rest: int | None = None

    def recall(self) -> tuple[EndFollower, bool]:
        """As when shotrock last stopped, and whether paused; or else afresh, from the board as it lies."""
        try:
            saved = SavedState.model_validate_json(self._session.recall(STATE_KEY) or "")
        except (ValueError, LookupError, TypeError):
            return EndFollower(State()), False
        ends = saved.follower()
        try:
            if rest := _scored_rest(ends):
                picture = read_picture((self._session.folder / PICTURE_FILE).read_bytes())
                self._pictures, self._saved_rest = {rest: picture}, rest
        except (OSError, PictureError) as fault:
            log.debug("The last picture of the end is gone: %s", fault)
        return ends, saved.is_paused

    def note(self, before: Before, given: Rest | Input, after: EndFollower) -> None:
        jpeg, steps = None, list[ReadingStep]()
        if isinstance(given, Rest):
            self._pictures[after.state.rests] = given.picture
            stored, jpeg = _stored(given)
            entry = RecordedInput(rest=stored)
        else:
            correction = given if isinstance(given, Correction) else None
            entry = RecordedInput(correction=correction, game=given if isinstance(given, GameInfo) else None)
        if self._noted and _end_of(self._noted[-1].before.state) != _end_of(before.saved.state):
            self._noted.clear()
        if isinstance(given, Correction) and after.state.best.shots:
            steps = self._steps(before, given, after.latest)
        self._noted.append(_Noted(before.saved, entry, jpeg, tuple(steps)))

    def _steps(self, before: Before, correction: Correction, after: Judged | None) -> list[ReadingStep]:
        """The correction, after the camera's own reading unless it follows another correction."""
        colours = (
            before.colours.get(number or 0, correction.colour)
            for number in (correction.piece, correction.than)
        )
        words = deed(correction.action, next(colours), next(colours), self._session.snapshot.setup)
        shots = len(before.saved.state.best.shots)
        own = _step("camera", f"The camera's own reading after shot {shots}.", before.latest)
        recent = takewhile(lambda noted: not noted.entry.rest, reversed(self._noted))
        return [own] * (not any(noted.steps for noted in recent)) + [
            _step("player", f"A player {words}.", after)
        ]

    def remember(self, ends: EndFollower, is_paused: bool) -> None:
        rest = _scored_rest(ends)
        self._pictures = {
            number: one for number, one in self._pictures.items() if number in (rest, *ends.positions)
        }
        try:
            if rest != self._saved_rest and rest in self._pictures:
                jpeg, self._saved_rest = encode_jpeg(self._pictures[rest].bgr), rest
                write_atomically(self._session.folder / PICTURE_FILE, jpeg, private=True)
            self._session.remember(STATE_KEY, SavedState.of(ends, is_paused).model_dump_json())
        except (OSError, RecordError) as fault:
            log.warning("The end in play will not last over a restart: %s", fault)

    def picture(self, rest: int) -> Picture | None:
        return self._pictures.get(rest)

    def reading(self, judged: Judged) -> Reading | None:
        """The picture that a score was read from, or else the latest, with all that led to it."""
        own = self._pictures.get(judged.lie.rest)
        picture = own or next(reversed(self._pictures.values()), None)
        if picture is None:
            return None
        notes = Notes.model_construct(
            **dict(self._noted[0].before), entries=tuple(one.entry for one in self._noted)
        )
        files = {frame_file(number): noted.jpeg for number, noted in enumerate(self._noted) if noted.jpeg}
        files[NOTES_FILE] = notes.model_dump_json().encode()
        steps = tuple(step for noted in self._noted for step in noted.steps)
        return Reading(judged.decision if own else None, self._session.snapshot.setup, picture, files, steps)


def _end_of(state: State) -> tuple[object, ...]:
    return state.game.id, state.entered or state.game.end, state.game.replays


def _scored_rest(ends: EndFollower) -> int | None:
    """That on which the best story's end would be scored."""
    story = ends.state.best.finished or ends.state.best
    judged = ends.judged.get(story.lie.key)
    return judged.lie.rest if judged and story.shots else None


def _step(by: Reader, message: str, judged: Judged | None) -> ReadingStep:
    if judged is None or judged.decision is None:
        return ReadingStep(by, message, "error", None, 0)
    return step_of(by, message, judged.decision)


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
        is_backlog=observation.is_backlog,
        hints=rest.hints,
        pose=SavedPose.of(board),
        crop=crop,
    )
    return stored, encode_jpeg(bgr)
