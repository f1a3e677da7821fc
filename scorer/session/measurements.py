"""Photos that players measure and then correct. Everything slow here runs on the session's worker."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from calibration.arrays import Point
from calibration.board import Board
from calibration.locate import refit_board
from calibration.taught import IgnoredSpot
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.locate import board_at_taps, locate_board
from scorer.position import Position
from scorer.rules.allowed import Conflict, NotFound, Refused
from scorer.rules.game import Game
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision
from scorer.scoring.pipeline import score_picture
from scorer.session.photo_corrections import (
    ChosenHouse,
    Complete,
    Correction,
    Mark,
    PhotoPosition,
    Remove,
    Teach,
    check_inside,
    marks_of,
)
from scorer.session.snapshot import Taught

KEPT_BYTES = 110_000_000  # of decoded pictures: three from a phone
KEPT_MEASUREMENTS = 200  # every correction makes one
MAX_STEPS = 100  # on one photo; each is made again whenever the photo is read again

# Changes what the board's profile remembers, and gives the outcome.
Remember = Callable[[Callable[[Taught], Taught]], Taught]


@dataclass(frozen=True)
class Purpose:
    """The end or opening draw that a photo was measured for."""

    game_id: str | None = None
    end: int | None = None
    is_opening_draw: bool = False

    @classmethod
    def of(cls, game: Game | None, config: TableConfig) -> "Purpose":
        if game is None or game.next_end is None or game.terms.game != config.rules.name:
            return cls()
        return cls(game.id, game.next_end, game.in_opening_draw and game.draw_winner is None)

    def applied_to(self, config: TableConfig) -> TableConfig:
        """In the draw each team has one stone, and the nearer wins even outside the house."""
        if not self.is_opening_draw:
            return config
        return replace(config, pieces=1, rules=replace(config.rules, must_touch_house=False))


@dataclass(frozen=True)
class Step:
    """A correction, with what it takes to make it again or to undo it."""

    correction: Correction
    marks: tuple[Mark, ...] = ()  # the pieces that the player was looking at
    replaced: Taught = field(default_factory=Taught)  # what teaching took out of the profile
    spot: IgnoredSpot | None = None  # what ignoring put into it


@dataclass(frozen=True, eq=False)
class Measurement:
    """One decision on one picture. A correction makes another, so a request can always be repeated."""

    picture: Picture
    config: TableConfig
    decision: Decision
    purpose: Purpose
    camera_board: Board | None = None  # as live play knows it, for a still from the table's camera
    steps: tuple[Step, ...] = ()
    lapsed: int = 0  # of the steps, those that the last reading left without a piece or team to apply to
    before_last_step: "Measurement | None" = None  # where the photo has not been read again since
    photo_id: str = field(default_factory=lambda: secrets.token_hex(8))
    id: str = ""

    def check_is_for(self, game_id: str, end: int) -> None:
        if (self.purpose.game_id, self.purpose.end) != (game_id, end):
            raise Conflict("That photo was measured for another end; take a new one.")


@dataclass(frozen=True, eq=False)
class _TappedHouse:
    board: Board
    taps: tuple[Point, ...]  # the centre and the outer ring, as shares of the picture's size


class Measurements:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, Measurement] = OrderedDict()
        self._tapped: dict[str, _TappedHouse] = {}  # by game

    def decide(self, picture: Picture, config: TableConfig, seen: Position | None = None) -> Decision:
        """`seen` is live play's reading. Where no house is found, the board that was last tapped is tried."""
        if seen:
            return score_position(seen, config)
        decision = score_picture(picture, config)
        tapped = self._tapped.get(config.rules.name)
        if decision.reason == "no_house" and tapped and (board := refit_board(picture.bgr, tapped.board)):
            return score_picture(picture, config, board=board)
        return decision

    def measure(
        self, picture: Picture, config: TableConfig, purpose: Purpose, seen: Position | None = None
    ) -> Measurement:
        config = purpose.applied_to(config)
        decision = self.decide(picture, config, seen)
        return self._keep(Measurement(picture, config, decision, purpose, seen.board if seen else None))

    def get(self, measurement_id: str) -> Measurement:
        with self._lock:
            if measurement_id not in self._kept:
                raise NotFound("That photo is no longer here; measure it again.")
            return self._kept[measurement_id]

    def photo(self, photo_id: str) -> Picture:
        with self._lock:
            for kept in self._kept.values():
                if kept.photo_id == photo_id:
                    return kept.picture
        raise NotFound("That photo is no longer here; measure it again.")

    def reconfigure(self, before: Measurement, config: TableConfig, purpose: Purpose) -> Measurement:
        """The same photo and corrections, with other settings or for another end."""
        board = before.camera_board if config.rules.name == before.config.rules.name else None
        changed = replace(before, config=purpose.applied_to(config), purpose=purpose, camera_board=board)
        return self._keep(self._read_again(changed))

    def correct(self, before: Measurement, correction: Correction, remember: Remember) -> Measurement:
        """Raises `Refused`, and then nothing has been remembered."""
        check_inside(before.picture, correction)
        if len(before.steps) >= MAX_STEPS:
            raise Conflict("This photo has had too many corrections; take a new one.")
        if isinstance(correction, ChosenHouse):
            after = self._read_again(replace(before, steps=(*before.steps, Step(correction))))
            return self._keep(replace(after, before_last_step=before))
        if before.decision.position is None:
            raise Conflict("Mark the house first.")
        photo = PhotoPosition(before.picture, before.config, before.decision.position)
        if isinstance(correction, Teach):
            return self._keep(self._teach(before, photo, correction, remember))
        if isinstance(correction, Remove) and correction.edit == "ignore":
            return self._keep(self._ignore(before, photo, correction, remember))
        decision = score_position(photo.corrected(correction), before.config)
        steps = (*before.steps, Step(correction, marks_of(photo.position)))
        return self._keep(replace(before, decision=decision, steps=steps, before_last_step=before))

    def undo(self, measurement: Measurement, remember: Remember) -> Measurement:
        """Without the last correction. If that taught the board something, the board forgets it."""
        if not measurement.steps:
            raise Conflict("There is nothing to undo.")
        if measurement.before_last_step:
            return self._keep(measurement.before_last_step)
        step, config = measurement.steps[-1], measurement.config
        if isinstance(step.correction, Teach) and config.team_samples:
            samples = step.replaced.team_samples
            config = _knowing(config, remember(lambda taught: replace(taught, team_samples=samples)))
        elif spot := step.spot:
            config = _knowing(config, remember(lambda taught: without_spot(taught, spot)))
        return self._keep(self._read_again(replace(measurement, config=config, steps=measurement.steps[:-1])))

    def forget_spot(self, measurement: Measurement, spot: IgnoredSpot, remember: Remember) -> Measurement:
        config = _knowing(measurement.config, remember(lambda taught: without_spot(taught, spot)))
        return self._keep(self._read_again(replace(measurement, config=config)))

    def last_taps(self, measurement: Measurement) -> list[Point]:
        """Where the house was last marked, in this picture's pixels: a start for marking it again."""
        tapped, (width, height) = self._tapped.get(measurement.config.rules.name), measurement.picture.size_px
        return [(u * width, v * height) for u, v in tapped.taps] if tapped else []

    def _teach(
        self, before: Measurement, photo: PhotoPosition, teach: Teach, remember: Remember
    ) -> Measurement:
        config, teams = before.config, (teach.pieces[0].colour, teach.pieces[1].colour)
        samples = photo.samples(teach)
        step = Step(teach, replaced=Taught(config.team_samples))
        config = _knowing(config, remember(lambda taught: replace(taught, team_samples=samples)))
        config = replace(config, teams=config.teams or teams)
        return self._read_again(replace(before, config=config, steps=(*before.steps, step)))

    def _ignore(
        self, before: Measurement, photo: PhotoPosition, ignored: Remove, remember: Remember
    ) -> Measurement:
        spot = photo.spot(ignored)

        def with_spot(taught: Taught) -> Taught:
            return replace(taught, ignored_spots=(*without_spot(taught, spot).ignored_spots, spot))

        config = _knowing(before.config, remember(with_spot))
        return self._read_again(
            replace(before, config=config, steps=(*before.steps, Step(ignored, spot=spot)))
        )

    def _read_again(self, measurement: Measurement) -> Measurement:
        picture, config = measurement.picture, measurement.config
        board = self._marked_board(measurement) or measurement.camera_board
        decision = score_picture(picture, config, board=board) if board else self.decide(picture, config)
        steps = tuple(step for step in measurement.steps if step.spot in (None, *config.ignored_spots))
        lapsed = 0
        if decision.position and steps:
            position, lapsed = _replayed(PhotoPosition(picture, config, decision.position), steps)
            decision = score_position(position, config)
        return replace(measurement, decision=decision, steps=steps, lapsed=lapsed, before_last_step=None)

    def _marked_board(self, measurement: Measurement) -> Board | None:
        picture, config = measurement.picture, measurement.config
        houses = [step.correction for step in measurement.steps if isinstance(step.correction, ChosenHouse)]
        if not houses:
            return None
        centre_px, ring_px = houses[-1].centre_px, houses[-1].ring_px
        if ring_px is None:
            return locate_board(picture, config, near_px=centre_px)
        board, (width, height) = board_at_taps(picture, config, centre_px, ring_px), picture.size_px
        taps = tuple((u / width, v / height) for u, v in (centre_px, ring_px))
        self._tapped[config.rules.name] = _TappedHouse(board, taps)
        return board

    def _keep(self, measurement: Measurement) -> Measurement:
        measurement = replace(measurement, id=secrets.token_hex(8))
        with self._lock:
            self._kept[measurement.id] = measurement
            while len(self._kept) > KEPT_MEASUREMENTS or self._is_over_budget():
                self._kept.popitem(last=False)
        return measurement

    def _is_over_budget(self) -> bool:
        pictures = {kept.picture for kept in self._kept.values()}
        return len(pictures) > 1 and sum(picture.bgr.nbytes for picture in pictures) > KEPT_BYTES


def without_spot(taught: Taught, spot: IgnoredSpot) -> Taught:
    return replace(taught, ignored_spots=tuple(other for other in taught.ignored_spots if other != spot))


def _knowing(config: TableConfig, taught: Taught) -> TableConfig:
    return replace(config, team_samples=taught.team_samples, ignored_spots=taught.ignored_spots)


def _replayed(photo: PhotoPosition, steps: tuple[Step, ...]) -> tuple[Position, int]:
    """The position with these corrections, and how many of them could not be made."""
    lapsed = 0
    for step in steps:
        # The players vouched for the pieces that they saw, and not for another reading's.
        if isinstance(step.correction, Complete) and not photo.shows(step.marks):
            lapsed += 1
            continue
        try:
            photo = replace(photo, position=photo.corrected(step.correction))
        except Refused:
            lapsed += not isinstance(step.correction, Remove)  # what is gone needs no removing
    return photo.position, lapsed
