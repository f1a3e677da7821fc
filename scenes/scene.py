"""Everything that a picture shows, as plain values. Vary one with `dataclasses.replace`."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from scenes.camera import Camera
from scenes.colours import Array, Rgb
from scenes.prints import Print
from scenes.sheet import Bulge, world_from_sheet


@dataclass(frozen=True)
class Shape:
    """A `coin`, a one-colour `dome` with a handle, or a `granite` stone with a coloured cap and handle."""

    kind: Literal["coin", "dome", "granite"]
    diameter_mm: float  # at its widest
    height_mm: float  # without the handle
    bevel: float = 0.15  # coins: the chamfer, as a share of the height
    metallic: bool = False
    face: str = "5"  # coins: what is embossed
    belly: float = 0.45  # stones: the height of the widest part, as a share
    top: float = 0.6  # stones: the flat top's share of the diameter
    foot: float = 0.75  # stones: the base's share of the diameter
    squareness: float = 2.2  # stones: 2 gives elliptical shoulders, and more a drum
    gloss: float = 0.3
    grey: Rgb = (146, 144, 142)
    handle: bool = True  # stones
    sides: int = 0  # coins: 0 is round
    scalloped: bool = False  # coins: the sides are waves
    hole: float = 0.0  # coins: the hole's share of the diameter

    @property
    def radius_mm(self) -> float:
        return self.diameter_mm / 2


COIN = Shape("coin", 26.0, 2.0, gloss=0.1)
DOME = Shape("dome", 26.0, 14.0, belly=0.35, top=0.4, foot=0.85, gloss=0.6)
GRANITE = Shape("granite", 26.0, 12.0, top=0.66)


@dataclass(frozen=True)
class Look:
    """What sets one real piece apart from its fellows. The seed chooses its design and its marks."""

    seed: int = 0
    brightness: float = 1.0
    relief: float = 1.0  # coins: 0 is a plain counter
    tarnish: float = 0.2  # the contrast of blotches
    shine: float = 0.5  # coins: how much is mirrored; stones: the highlights of further lamps
    second: Rgb | None = None  # the middle of a two-metal coin, or a stone's handle
    lettered: bool = False  # a stone's cap, or a coin that is numbered or labelled


@dataclass(frozen=True)
class Piece:
    colour: str
    x_mm: float  # along the sheet, from the button
    y_mm: float
    shape: Shape = COIN
    turn_deg: float = 0.0
    tilt_deg: float = 0.0  # a coin that leans or spins, with its lowest point on the board; 90 is on edge
    raised_deg: float = 0.0  # the direction of its raised side
    paint: Rgb | None = None  # None: the usual shade of its colour
    look: Look | None = None  # None: as new, and just like the others
    lift_mm: float = 0.0  # of a coin that lies on another

    @property
    def distance_mm(self) -> float:
        return math.hypot(self.x_mm, self.y_mm)


@dataclass(frozen=True)
class Form:
    """One of the family of things in `clutter.FORMS`. The seed chooses its outline and its finish."""

    kind: str
    size_mm: float  # about half its length
    thickness_mm: float
    colours: tuple[Rgb, ...]  # the main one first
    seed: int = 0


@dataclass(frozen=True)
class Prop:
    """A `hand` or `broom` has its tip at (x, y) and points along `heading_deg`; the others stand there."""

    kind: Literal["hand", "broom", "mug", "rail", "clutter"]
    x_mm: float
    y_mm: float
    heading_deg: float = 90.0
    height_mm: float = 25.0  # of a hand or broom above the board
    colour: Rgb = (60, 84, 120)  # of the sleeve, the bristles or the mug
    skin: Rgb = (214, 160, 130)
    length_mm: float = 300.0  # of a rail
    form: Form | None = None  # of clutter, whose underside is at `height_mm`

    @property
    def human(self) -> bool:
        return (self.form.kind if self.form else self.kind) in ("hand", "person")


@dataclass(frozen=True)
class Shadow:
    """Cast on board and pieces by something out of view. The seed chooses its outline."""

    at_mm: tuple[float, float]
    size_mm: float
    depth: float = 0.5  # the share of the light that it takes
    blur_mm: float = 1.0
    tint: float = 0.0  # positive is bluish
    seed: int = 0


@dataclass(frozen=True)
class Glare:
    """A lamp mirrored in board and pieces alike."""

    at_mm: tuple[float, float]
    radius_mm: float
    strength: float = 1.0  # at its middle, as a share of the sensor's white
    aspect: float = 1.0  # width over length
    turn_deg: float = 0.0
    edge: float = 1.0  # 1 fades as a Gaussian, and more has a sharper edge
    grain: float = 0.0  # how much the surface breaks it up


@dataclass(frozen=True)
class Light:
    azimuth_deg: float = 130.0  # the side the lamp is on
    elevation_deg: float = 62.0
    softness_deg: float = 14.0  # the lamp's angular radius
    ambient: float = 0.55  # the share of the light that comes from the rest of the room
    exposure: float = 0.9
    cast: tuple[float, float, float] = (1.0, 1.0, 1.0)  # gains on red, green and blue
    gradient: float = 0.05  # brightening toward the lamp, per 100 mm
    falloff: float = 0.02  # dimming at 100 mm from the button, growing with the square
    glare: float = 0.0  # the lamp's reflection in the board, as a share of white
    shadows: tuple[Shadow, ...] = ()
    glares: tuple[Glare, ...] = ()
    blotches: float = 0.0  # the contrast of uneven light and colour
    sparkles: int = 0
    seed: int = 0

    @property
    def toward_lamp(self) -> Array:
        azimuth, elevation = np.radians([self.azimuth_deg, self.elevation_deg])
        return np.append(np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)]), np.sin(elevation))

    @property
    def colour(self) -> Array:
        return np.asarray(np.array(self.cast[::-1]) * self.exposure, np.float32)

    def strength(self, x_mm: Array, y_mm: Array) -> Array:
        azimuth = math.radians(self.azimuth_deg)
        toward = np.clip((x_mm * math.cos(azimuth) + y_mm * math.sin(azimuth)) / 100, -4, 3)
        return np.asarray(np.exp(self.gradient * toward) / (1 + self.falloff * (x_mm**2 + y_mm**2) / 1e4))


@dataclass(frozen=True)
class Table:
    kind: Literal["wood", "plain", "checked"] = "wood"
    colours: tuple[Rgb, Rgb] = ((196, 152, 104), (156, 110, 68))
    turn_deg: float = 8.0
    pitch_mm: float = 30.0  # of the checks


@dataclass(frozen=True)
class Sensor:
    blur_px: float = 0.7  # a Gaussian's standard deviation
    noise: float = 1.2  # about this many grey levels
    sharpen: float = 0.0  # a phone's unsharp mask
    jpeg_quality: int = 92  # for saved files
    seed: int = 0


@dataclass(frozen=True)
class Scene:
    print: Print
    pieces: tuple[Piece, ...] = ()
    camera: Camera = field(default_factory=Camera)
    light: Light = field(default_factory=Light)
    table: Table = field(default_factory=Table)
    sensor: Sensor = field(default_factory=Sensor)
    bulges: tuple[Bulge, ...] = ()
    props: tuple[Prop, ...] = ()
    teams: tuple[str, str] = ("red", "blue")
    group: str = "overhead"  # labels for the truth file
    variant: str = ""
    draft: bool = False  # fewer samples on edges and in shadows, for speed

    def pixel(self, x_mm: float, y_mm: float) -> tuple[float, float]:
        """Where a point of the sheet is in the picture."""
        x, y = self.pixels(np.array([x_mm, y_mm]))
        return float(x), float(y)

    def pixels(self, points_mm: Array) -> Array:
        """The same for (..., 2) points."""
        world_mm = world_from_sheet(self.bulges, *points_mm.reshape(-1, 2).T)
        return self.camera.project(world_mm.T).reshape(points_mm.shape)
