"""Photos that players measure and then correct. Everything slow here runs on the session's worker."""

import io
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import BaseModel, ConfigDict, ValidationError

from calibration.arrays import Point
from calibration.board import Board
from calibration.imaging import encode_jpeg
from calibration.locate import refit_board
from calibration.saved_pose import SavedPose
from calibration.taught import IgnoredSpot
from scorer.config import TableConfig
from scorer.images.decode import PictureError, read_picture
from scorer.images.picture import Picture
from scorer.images.video import HEAD_BYTES, is_video
from scorer.pieces.pooling.pool import Pool, ViewsDiffer
from scorer.pieces.pooling.view import View
from scorer.position import Position
from scorer.rules.allowed import Conflict, Invalid, NotFound
from scorer.rules.diagram import ReadingStep
from scorer.rules.game import Game
from scorer.rules.history import own_words
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision
from scorer.scoring.pipeline import score_either_game, score_picture
from scorer.scoring.views import Frames, FurtherViews, joined, where_to_stand
from scorer.session.evidence import Reading
from scorer.session.history import step_of
from scorer.session.photo_corrections import (
    ChosenHouse,
    Correction,
    PhotoPosition,
    Remove,
    Teach,
    check_inside,
    marks_of,
)
from scorer.session.recipe import (
    MAX_STEPS,
    Followed,
    Recipe,
    Step,
    chosen_house,
    read_either_game,
    with_steps,
)
from scorer.session.session import Session
from scorer.session.snapshot import Taught
from scorer.storage.pending import PendingPhotos

KEPT_BYTES = 40_000_000  # of decoded pictures: one from a phone. The others are read again from the disk
KEPT_MEASUREMENTS = 200  # every correction makes one
STILL_QUALITY = 95
MAX_VIEWS, MAX_VIDEO_S = 30, 120
SAME_PLACE = 0.8  # the likeness of two views, from which the second must clear a doubt to be worth keeping

# Changes what the board's profile remembers, and gives the outcome.
Remember = Callable[[Callable[[Taught], Taught]], Taught]
# The ids of the further pictures: first the earlier frames of the photo's own video, then each added file's.
Views = tuple[tuple[str, ...], ...]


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


@dataclass(frozen=True, eq=False)
class Measurement:
    """One decision on one picture. A correction makes another, so a request can always be repeated."""

    picture: Picture
    config: TableConfig
    decision: Decision
    purpose: Purpose
    known_board: Board | None = None  # from live play, or from taps on an earlier photo
    followed: Followed | None = None  # until the still is read again
    steps: tuple[Step, ...] = ()
    history: tuple[ReadingStep, ...] = ()  # the photo's own reading, and what was done to it
    lapsed: int = 0  # of the steps, those that the last reading left without a piece or team to apply to
    before_last_step: "Measurement | None" = None  # where the photo has not been read again since
    pool: Pool | None = None  # of several views, before any correction
    views: Views = ((),)
    photo_id: str = field(default_factory=lambda: secrets.token_hex(8))
    id: str = ""

    def check_is_for(self, game_id: str, end: int) -> None:
        if (self.purpose.game_id, self.purpose.end) != (game_id, end):
            raise Conflict("That photo was measured for another end; take a new one.")

    @property
    def recipe(self) -> Recipe:
        pose = SavedPose.of(self.known_board) if self.known_board else None
        return Recipe(steps=self.steps, pose=pose, followed=self.followed)

    @property
    def reading(self) -> Reading:
        steps = self.history if self.steps or self.followed else ()
        recipe = self.recipe
        if self.pool:  # a report has room for one photo, so it holds what the others showed
            pooled = self.pool.position
            recipe = Recipe(steps=self.steps, pose=SavedPose.of(pooled.board), followed=Followed.of(pooled))
        return Reading(self.decision, self.config, self.picture, steps=steps, recipe=recipe)

    def noting(self, deed: str) -> "Measurement":
        """With this in its history. With no correction left, the photo speaks for itself again."""
        if self.steps:
            return replace(
                self, history=(*self.history, step_of("player", f"A player {deed}.", self.decision))
            )
        words = own_words("photo", self.decision.status, self.decision.message)
        if self.followed:
            words = "Read from the camera, with any corrections from this end."
        return replace(self, history=(step_of("photo", words, self.decision),))


class _Note(BaseModel):
    """A measurement on the disk."""

    model_config = ConfigDict(defer_build=True)

    config: TableConfig
    purpose: Purpose
    recipe: Recipe
    history: tuple[ReadingStep, ...]
    focal_px: float | None  # a camera's still has no EXIF to hold these
    orientation: int
    views: Views = ((),)


@dataclass(frozen=True, eq=False)
class _TappedHouse:
    board: Board
    taps: tuple[Point, ...]  # the centre and the outer ring, as shares of the picture's size


class Measurements:
    def __init__(self, session: Session) -> None:
        self._worker, self._pending = session.worker, PendingPhotos(session.folder, session.attachments)
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, Measurement] = OrderedDict()
        self._tapped: dict[str, _TappedHouse] = {}  # by game

    def decide(
        self, picture: Picture, config: TableConfig, seen: Position | None, further: FurtherViews
    ) -> tuple[Decision, TableConfig, Board | None]:
        """With the table as it was read, and the board if it was known: from the last taps, or from live
        play's reading, `seen`."""
        if seen:
            return score_position(seen, config), config, seen.board
        decision, config = score_either_game(picture, config, further=further)
        for one in config.either if decision.reason == "no_house" else ():
            tapped = self._tapped.get(one.rules.name)
            if tapped and (board := refit_board(picture.bgr, tapped.board)):
                return score_picture(picture, one, board=board, further=further), one, board
        return decision, config, None

    def measure(
        self,
        frames: Frames,
        file: IO[bytes] | None,
        config: TableConfig,
        purpose: Purpose,
        seen: Position | None,
    ) -> Measurement:
        """`file` is the one that the frames were read from, if any."""
        picture, further = frames[0], FurtherViews(frames[1:])
        decision, config, board = self.decide(picture, purpose.applied_to(config), seen, further)
        followed = Followed.of(seen) if seen else None
        first = Measurement(picture, config, decision, purpose, board, followed, pool=decision.pool).noting(
            ""
        )
        return self._keep(replace(first, views=(self._store(first.photo_id, frames, file, ("",))[1:],)))

    def add_view(self, before: Measurement, frames: Frames, file: IO[bytes]) -> Measurement:
        """The same measurement, sharper, with its corrections. Raises `Refused`, and then nothing changes."""
        picture, config = before.picture, before.config
        if before.decision.position is None or config.otherwise:
            raise Invalid("Settle what this photo asks first, or take a new one.")
        if sum(map(len, before.views)) >= MAX_VIEWS:
            raise Invalid("More views will not help; use a ruler, or say who is closer.")
        pool = before.pool or Pool.of(View.of(picture, self._uncorrected(before)))
        try:
            grown = joined(pool, frames, config)
        except ViewsDiffer:
            raise Conflict(
                f"That view does not match the first: a {config.rules.piece_word} has moved."
            ) from None
        if grown is pool:
            raise Invalid("That view does not show the whole house, so take it again.")
        decision, lapsed = with_steps(PhotoPosition(picture, config, grown.position), before.steps)
        is_new = len(grown) > len(pool) + 1 or grown.last_likeness < SAME_PLACE
        if not is_new and 1 - (decision.confidence or 0) > (1 - (before.decision.confidence or 0)) / 2:
            raise Invalid(f"That is almost the same view, so try from {where_to_stand(pool.position)}.")
        views = (*before.views, self._store(before.photo_id, frames, file))
        after = replace(
            before, decision=decision, lapsed=lapsed, pool=grown, views=views, before_last_step=None
        )
        return self._keep(replace(after, followed=None).noting("added a view"))

    def _uncorrected(self, measurement: Measurement) -> Position:
        """The photo's own reading."""
        decision = measurement.decision
        if measurement.steps or measurement.followed:
            board = decision.position.board if decision.position else None
            decision = score_picture(measurement.picture, measurement.config, board=board)
        assert decision.position
        return decision.position

    def _store(
        self, photo_id: str, frames: Frames, file: IO[bytes] | None, ids: tuple[str, ...] = ()
    ) -> tuple[str, ...]:
        """A photo as it came, or a video's frames. Gives their ids, which begin with those given."""
        ids += tuple(secrets.token_hex(8) for _ in frames[len(ids) :])
        is_photo = file is not None and file.seek(0) == 0 and not is_video(file.read(HEAD_BYTES))
        for view_id, frame in zip(ids, frames, strict=True):
            stored = file if file and is_photo else io.BytesIO(encode_jpeg(frame.bgr, STILL_QUALITY))
            self._pending.keep_photo(photo_id, stored, view_id)
        return ids

    def _further(self, photo_id: str, views: Views) -> FurtherViews:
        """Without any that the disk had no room for."""

        def frames(paths: list[Path]) -> Frames:
            with _if_still_here():
                return [*map(read_picture, paths)]

        earlier, *others = (
            [*filter(Path.exists, (self._pending.photo_path(photo_id, one) for one in ids))] for ids in views
        )
        return FurtherViews(frames(earlier), (partial(frames, paths) for paths in others if paths))

    def get(self, measurement_id: str) -> Measurement:
        """Not for the worker itself, on which a measurement that has left the memory is made again."""
        with self._lock:
            kept = self._kept.get(measurement_id)
        return kept or self._worker.run(
            lambda: self._kept.get(measurement_id) or self._remade(measurement_id)
        )

    def photo(self, photo_id: str) -> Picture:
        return self._picture_in_memory(photo_id) or self._worker.run(lambda: self._picture(photo_id))

    def reconfigure(self, before: Measurement, config: TableConfig, purpose: Purpose) -> Measurement:
        """The same photo and corrections, with other settings or for another end."""
        board = before.known_board if config.rules.name == before.config.rules.name else None
        changed = replace(before, config=purpose.applied_to(config), purpose=purpose, known_board=board)
        return self._keep(self._read_again(changed).noting("changed the settings"))

    def correct(self, before: Measurement, correction: Correction, remember: Remember) -> Measurement:
        """Raises `Refused`, and then nothing has been remembered."""
        check_inside(before.picture, correction)
        if len(before.steps) >= MAX_STEPS:
            raise Conflict("This photo has had too many corrections; take a new one.")
        if isinstance(correction, ChosenHouse):
            after = self._read_again(replace(before, steps=(*before.steps, Step(correction))))
            return self._keep(replace(after, before_last_step=before).noting("marked the house"))
        if before.decision.position is None:
            raise Conflict("Mark the house first.")
        if before.config.otherwise:
            raise Conflict("Say which game it is first.")
        photo = PhotoPosition(before.picture, before.config, before.decision.position)
        if isinstance(correction, Teach):
            after = self._teach(before, photo, correction, remember)
        elif isinstance(correction, Remove) and correction.edit == "ignore":
            after = self._ignore(before, photo, correction, remember)
        else:
            decision = score_position(photo.corrected(correction), before.config)
            steps = (*before.steps, Step(correction, marks_of(photo.position)))
            after = replace(before, decision=decision, steps=steps, before_last_step=before)
        return self._keep(after.noting(photo.deed(correction)))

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
        after = self._read_again(replace(measurement, config=config, steps=measurement.steps[:-1]))
        return self._keep(after.noting("took back a correction"))

    def forget_spot(self, measurement: Measurement, spot: IgnoredSpot, remember: Remember) -> Measurement:
        config = _knowing(measurement.config, remember(lambda taught: without_spot(taught, spot)))
        return self._keep(
            self._read_again(replace(measurement, config=config)).noting("stopped ignoring a spot")
        )

    def last_taps(self, measurement: Measurement) -> list[Point]:
        """Where the house was last marked, in this picture's pixels: a start for marking it again."""
        tapped = next(
            filter(None, (self._tapped.get(one.rules.name) for one in measurement.config.either)), None
        )
        width, height = measurement.picture.size_px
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
        picture, config, known = measurement.picture, measurement.config, measurement.known_board
        steps = tuple(step for step in measurement.steps if step.spot in (None, *config.ignored_spots))
        further = self._further(measurement.photo_id, measurement.views)
        decision, lapsed, config = read_either_game(picture, config, Recipe(steps=steps), known, further)
        if decision.reason == "views_differ":  # as it may seem under other settings, or in another house
            return self._read_again(replace(measurement, views=measurement.views[:1]))
        house = chosen_house(steps)
        if house and house.ring_px and decision.position:
            width, height = picture.size_px
            taps = tuple((u / width, v / height) for u, v in (house.centre_px, house.ring_px))
            self._tapped[config.rules.name] = _TappedHouse(decision.position.board, taps)
        read = replace(measurement, config=config, decision=decision, steps=steps, lapsed=lapsed)
        return replace(read, pool=decision.pool, followed=None, before_last_step=None)

    def _remade(self, measurement_id: str) -> Measurement:
        photo_id = measurement_id.partition("-")[0]
        with _if_still_here():
            note = _Note.model_validate_json(self._pending.note(measurement_id))
        picture = replace(self._picture(photo_id), focal_px=note.focal_px, orientation=note.orientation)
        recipe, board = note.recipe, note.recipe.board_in(picture)
        decision, lapsed, config = read_either_game(
            picture, note.config, recipe, board, self._further(photo_id, note.views)
        )
        read = Measurement(picture, config, decision, note.purpose, board, recipe.followed, recipe.steps)
        read = replace(read, history=note.history, lapsed=lapsed, pool=decision.pool, views=note.views)
        return self._hold(replace(read, photo_id=photo_id, id=measurement_id))

    def _picture_in_memory(self, photo_id: str) -> Picture | None:
        with self._lock:
            return next((kept.picture for kept in self._kept.values() if kept.photo_id == photo_id), None)

    def _picture(self, photo_id: str) -> Picture:
        with _if_still_here():
            return self._picture_in_memory(photo_id) or read_picture(self._pending.photo_path(photo_id))

    def _keep(self, made: Measurement) -> Measurement:
        made = replace(made, id=f"{made.photo_id}-{secrets.token_hex(4)}")
        note = _Note(
            config=made.config,
            purpose=made.purpose,
            recipe=made.recipe,
            history=made.history,
            focal_px=made.picture.focal_px,
            orientation=made.picture.orientation,
            views=made.views,
        )
        self._pending.keep_note(made.id, note.model_dump_json())
        return self._hold(made)

    def _hold(self, measurement: Measurement) -> Measurement:
        with self._lock:
            self._kept[measurement.id] = measurement
            while len(self._kept) > KEPT_MEASUREMENTS or self._is_over_budget():
                self._kept.popitem(last=False)
        return measurement

    def _is_over_budget(self) -> bool:
        sizes = {kept.photo_id: kept.picture.bgr.nbytes for kept in self._kept.values()}
        return len(sizes) > 1 and sum(sizes.values()) > KEPT_BYTES


@contextmanager
def _if_still_here() -> Iterator[None]:
    try:
        yield
    except (OSError, PictureError, ValidationError):
        raise NotFound("That photo is no longer here; measure it again.") from None


def without_spot(taught: Taught, spot: IgnoredSpot) -> Taught:
    return replace(taught, ignored_spots=tuple(other for other in taught.ignored_spots if other != spot))


def _knowing(config: TableConfig, taught: Taught) -> TableConfig:
    return replace(config, team_samples=taught.team_samples, ignored_spots=taught.ignored_spots)
