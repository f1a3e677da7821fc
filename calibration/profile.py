"""Board profiles: what is known about one table, as a TOML file that people may edit."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from calibration.camera import Lens
from calibration.files import write_atomically
from calibration.parsing import parse_pieces, parse_teams, parse_word
from calibration.profile_text import ProfileError, ProfileText
from calibration.saved_pose import SavedPose
from calibration.taught import IgnoredSpot, TeamSample
from calibration.units import parse_mm

__all__ = ["Profile", "ProfileError", "StoredLens", "load_last_good", "load_profile", "save_profile"]

VERSION = 1

Millimetres = Annotated[float, BeforeValidator(parse_mm)]
Pixels = Annotated[int, Field(gt=0)]
# The words that `game` and `teams` may hold. This package knows no games, so the caller names them.
Words = Mapping[str, Collection[str]]


class StoredLens(BaseModel):
    """A calibrated lens, and how well it fitted."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    size_px: tuple[Pixels, Pixels]
    focal_px: float = Field(gt=0)
    principal_px: tuple[float, float]
    k1: float = Field(default=0.0, ge=-2, le=2)
    k2: float = Field(default=0.0, ge=-10, le=10)
    rms_px: float | None = Field(default=None, ge=0)

    @classmethod
    def of(cls, lens: Lens, rms_px: float | None = None) -> Self:
        return cls(**asdict(lens), rms_px=rms_px)

    def lens(self) -> Lens:
        return Lens(self.size_px, self.focal_px, self.principal_px, self.k1, self.k2)


class Profile(BaseModel):
    """Everything is optional: what is absent comes from the flags, the game or the picture."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str | None = Field(default=None, max_length=200)
    game: str | None = None
    teams: tuple[str, str] | None = None
    pieces: Annotated[int, BeforeValidator(parse_pieces)] | None = None
    house_mm: Millimetres | None = None
    piece_mm: Millimetres | None = None
    piece_height_mm: Millimetres | None = None
    lens: StoredLens | None = None
    mounting: SavedPose | None = None
    team_samples: tuple[TeamSample, ...] = ()
    ignored_spots: tuple[IgnoredSpot, ...] = ()

    @field_validator("team_samples", "ignored_spots")
    @classmethod
    def _holds_colours(cls, taught: tuple[TeamSample | IgnoredSpot, ...]) -> object:
        if not all(0 <= level <= 255 for one in taught for level in one.bgr):
            raise ValueError("must give each bgr as three numbers from 0 to 255")
        return taught

    @field_validator("ignored_spots")
    @classmethod
    def _holds_places(cls, spots: tuple[IgnoredSpot, ...]) -> object:
        if not all(spot.distance >= 0 and spot.radius > 0 for spot in spots):
            raise ValueError("must give each spot a distance of 0 or more, and a radius above 0")
        return spots

    @field_validator("game", "teams", mode="before")
    @classmethod
    def _holds_known_words(cls, value: object, info: ValidationInfo) -> object:
        parse = parse_word if info.field_name == "game" else parse_teams
        return None if value is None else parse(value, (info.context or {}).get(info.field_name))


def load_profile(path: str | os.PathLike[str], words: Words | None = None) -> Profile:
    """Read a profile, or raise `ProfileError` with the line of the first mistake."""
    text = ProfileText.read(Path(path))
    values = text.values()
    version = values.pop("version", VERSION)
    if not re.fullmatch(r"[1-9]\d{0,8}(\.0)?", str(version)):
        raise text.mistake(("version",), f"must be {VERSION}")
    if float(version) > VERSION:
        raise text.mistake(("version",), f"{version} is from a newer shotrock; upgrade to read this profile")
    try:
        return Profile.model_validate(values, context=words)
    except ValidationError as faults:
        raise text.explain(faults, [*Profile.model_fields, *StoredLens.model_fields, "version"]) from None


def load_last_good(path: Path, words: Words | None = None) -> tuple[Profile, ProfileError | None]:
    """The profile or, if it is damaged, the copy from its last save together with what damaged it."""
    try:
        return load_profile(path, words), None
    except ProfileError as fault:
        if not path.exists():
            raise  # deleted on purpose
        try:
            return load_profile(spare_copy(path), words), fault
        except ProfileError:
            raise fault from None


def save_profile(path: Path, profile: Profile) -> None:
    """Write the profile and its spare copy, each all or nothing. A person's comments stay."""
    values = {"version": VERSION, **profile.model_dump(mode="json", exclude_none=True)}
    values = _without_empty_lists(values)
    try:
        text = ProfileText.read(path).updated(values)
    except ProfileError:
        text = ProfileText(path, "").updated(values)
    for target in (path, spare_copy(path)):
        write_atomically(target, text.encode())


def _without_empty_lists(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_empty_lists(value) if isinstance(value, dict) else value
        for key, value in values.items()
        if value != []
    }


def spare_copy(path: Path) -> Path:
    return path.with_name(path.name + ".bak")
