"""What it takes to read a photo again as the players saw it: after a restart, or from its report."""

from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from calibration.board import Board
from calibration.locate import refit_board
from calibration.saved_pose import SavedPose
from calibration.taught import IgnoredSpot
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.locate import board_at_taps, locate_board
from scorer.position import Obstruction, Piece, Position, Viewpoint
from scorer.rules.allowed import Refused
from scorer.rules.ruleset import Colour
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision
from scorer.scoring.pipeline import score_either_game, score_picture
from scorer.scoring.views import FurtherViews
from scorer.session.photo_corrections import ChosenHouse, Complete, Correction, Mark, PhotoPosition, Remove
from scorer.session.snapshot import Taught

RECIPE_FILE = "corrections.json"  # in a report
MAX_STEPS = 100  # on one photo; each is made again whenever the photo is read again


@dataclass(frozen=True)
class Step:
    """A correction, with what it takes to make it again or to undo it."""

    correction: Correction
    marks: tuple[Mark, ...] = ()  # the pieces that the player was looking at
    replaced: Taught = field(default_factory=Taught)  # what teaching took out of the profile
    spot: IgnoredSpot | None = None  # what ignoring put into it


@dataclass(frozen=True)
class Followed:
    """The part of a still's `Position` that was known from other views, or from the shots and the players."""

    pieces: Annotated[
        tuple[Annotated[Piece, AfterValidator(Piece.migrated)], ...], Field(max_length=MAX_STEPS)
    ]
    obstructions: tuple[Obstruction, ...]
    ruled_closer: Annotated[tuple[tuple[int, int], ...], Field(max_length=MAX_STEPS)]
    ruled_in_house: tuple[tuple[int, bool], ...]
    ruled_in_play: tuple[tuple[int, bool], ...]
    may_lie_out_of_view: bool
    misnamed: tuple[tuple[Colour, float], ...] = ()
    other_viewpoints: tuple[Viewpoint, ...] = ()

    @classmethod
    def of(cls, seen: Position) -> Self:
        return cls(*(getattr(seen, part.name) for part in fields(cls)))


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    steps: tuple[Step, ...] = Field(default=(), max_length=MAX_STEPS)
    pose: SavedPose | None = None  # of a board that was known, and not sought in the photo
    followed: Followed | None = None

    def board_in(self, picture: Picture) -> Board | None:
        return refit_board(picture.bgr, self.pose.board()) if self.pose else None

    def scaled(self, scale: float) -> Self:
        """For the photo at another size. A pose fits itself to that."""

        def moved(value: Any, name: str = "") -> Any:
            if isinstance(value, dict):
                return {key: moved(part, key) for key, part in value.items()}
            if isinstance(value, tuple | list):
                return [(part + 0.5) * scale - 0.5 if name.endswith("px") else moved(part) for part in value]
            return value

        return self.model_validate(moved(self.model_dump(exclude={"pose"})) | {"pose": self.pose})


def chosen_house(steps: tuple[Step, ...]) -> ChosenHouse | None:
    return next(
        (step.correction for step in reversed(steps) if isinstance(step.correction, ChosenHouse)), None
    )


def marked_board(picture: Picture, config: TableConfig, recipe: Recipe) -> Board | None:
    """The house that the players last marked or chose."""
    house = chosen_house(recipe.steps)
    if house and house.ring_px:
        return board_at_taps(picture, config, house.centre_px, house.ring_px)
    return locate_board(picture, config, near_px=house.centre_px) if house else None


def read_either_game(
    picture: Picture, config: TableConfig, recipe: Recipe, known: Board | None, further: FurtherViews
) -> tuple[Decision, int, TableConfig]:
    """As `read_corrected`, with the table as it was read. Corrections wait until the game is settled."""

    def locate(picture: Picture, one: TableConfig) -> Board | None:
        return marked_board(picture, one, recipe) or locate_board(picture, one)

    if config.otherwise:
        decision, config = score_either_game(picture, config, locate=locate, further=further)
        if config.otherwise:
            return decision, 0, config
    return *read_corrected(picture, config, recipe, known, further), config


def read_corrected(
    picture: Picture,
    config: TableConfig,
    recipe: Recipe,
    known: Board | None,
    further: FurtherViews | None = None,
) -> tuple[Decision, int]:
    """The call with its corrections, and how many of them could not be made. `known` is the pose's board."""
    board = marked_board(picture, config, recipe) or known
    decision = score_picture(picture, config, board=board, further=further)
    if decision.position is None or decision.score is None or not (recipe.steps or recipe.followed):
        return decision, 0
    position = replace(decision.position, **vars(recipe.followed)) if recipe.followed else decision.position
    corrected, lapsed = with_steps(PhotoPosition(picture, config, position), recipe.steps)
    return replace(corrected, pool=decision.pool), lapsed


def with_steps(photo: PhotoPosition, steps: tuple[Step, ...]) -> tuple[Decision, int]:
    """The call once they are made, and how many of them could not be."""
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
    return score_position(photo.position, photo.config), lapsed
