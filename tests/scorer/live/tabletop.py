"""Play as plain values: what players do becomes the observations that a camera would make of it.

Lengths are millimetres on a house of 200. On the sheet, stones come from the right: the hog line is at
x = 250, the back line at -105 and the rail at -170.
"""

import itertools
import math
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from calibration.board import Board
from calibration.camera import Camera, Lens
from calibration.layout import Area, Layout, Line
from calibration.numerics import depth_in
from scorer import position
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.controller import Follower
from scorer.live.observation import Observation
from scorer.live.reader import Rest
from scorer.live.story.tracks import NEVER_SEEN_S, Motion, Track
from scorer.rules.ruleset import RULE_SETS
from scorer.rules.terms import GameConfig, Options, Team
from scorer.scoring.corrections import Correction
from scorer.session import Session

RADIUS, RAIL = 13, -157
TEAMS = {"coin": ("red", "blue"), "table": ("red", "yellow")}
CORNERS = {"red": (-128, 128), "blue": (128, 128)}
VIEW = {"coin": ((-240, 240), (-170, 170)), "table": ((-190, 340), (-160, 160))}
LAYOUTS = {
    "coin": Layout(
        edges=tuple(Line(normal, 1.5, sd=0.001) for normal in ((1, 0), (0, 1), (-1, 0), (0, -1))),
        corners=tuple(
            Area(((x, y), (3 * x, y), (3 * x, 3 * y), (x, 3 * y)))
            for x, y in itertools.product((-1.05, 1.05), repeat=2)
        ),
    ),
    "table": Layout(
        back=Line((-1, 0), 1.05, 0.02, 0.001),
        hog=Line((1, 0), 2.5, 0.04, 0.001),
        sides=(Line((0, 1), 1.35, sd=0.001), Line((0, -1), 1.35, sd=0.001)),
        down_sheet=(-1, 0),
    ),
}


@dataclass(eq=False)
class Piece:
    colour: str
    at: tuple


def radii(at):
    return float(at[0]) / 100, float(at[1]) / 100


def board_of(game):
    """Seen from straight above, at half a pixel to the millimetre."""
    (left, right), (bottom, top) = VIEW[game]
    lens = Lens(((right - left) // 2, (top - bottom) // 2), 200.0, (-left / 2, top / 2))
    camera = Camera(lens, np.diag([1.0, -1.0, -1.0]), np.array([0.0, 0.0, 4.0]))
    colours = (40, 40, 200), (200, 80, 40), (230, 230, 230)
    return Board(camera, (0.35, 1.0), colours, blur_px=0.5, layout=LAYOUTS[game])


def area_round(at, reach):
    (x, y), reach = radii(at), reach / 100
    return (x - reach, y - reach), (x + reach, y - reach), (x + reach, y + reach), (x - reach, y + reach)


class Tabletop:
    """`faults` turns each true observation into those that the follower gets."""

    def __init__(self, game, *, pieces=2, lying=(), started=True, ends=5, folder=None, **options):
        self.kind, self.teams, self.board, self.folder = game, TEAMS[game], board_of(game), folder
        self.config = TableConfig(RULE_SETS[game], pieces, self.teams, 200, 2 * RADIUS, 1.0)
        first = None if options.get("opening_draw") else "red"
        self.terms = GameConfig(game, ends, pieces, tuple(map(Team, self.teams)), first, Options(**options))
        self.pieces = [Piece(colour, at) for colour, at in lying]
        self.covers, self.faults = [], lambda observation: [observation]
        self.switch_on()
        if started:
            self.start()
        self.rest()

    def switch_on(self):
        self.session = Session(self.folder, self.config)
        self.at_s, self.motion, self.lag_s, self.sent_s = 0.0, Motion(unseen_s=NEVER_SEEN_S), 0.0, 0.0
        self.follower = Follower(self.session, keeps_evidence=self.folder is not None, clock=self.clock)
        self.follower.observer = SimpleNamespace(status="ready", look_again=lambda: None)

    def clock(self):
        """The machine's, which sees only the time of the frames that it has been sent."""
        return self.sent_s + self.lag_s

    def restart(self):
        self.session.close()
        self.switch_on()
        self.rest()

    def start(self, **changes):
        self.session.start(replace(self.terms, **changes))

    # What the players see

    @property
    def game(self):
        return self.session.snapshot.game

    @property
    def live(self):
        return self.session.snapshot.slots["live"].to_json()

    @property
    def shots(self):
        return [shot.team for shot in self.game.play.shots]

    @property
    def calls(self):
        return [(call.shot, call.kind) for call in self.game.calls if call.answer != "dismissed"]

    @property
    def ends(self):
        return [(end.team, end.points, end.reason or end.state) for end in self.game.ends]

    def shown(self, piece):
        return min(self.live["pieces"], key=lambda shown: math.dist(shown["at"], radii(piece.at)))

    def tell(self, *events):
        self.session.apply(self.game.id, *events)
        self.follower.pause(False)  # any command makes it take up the game, as the next frame would

    def correct(self, action, piece=None, **more):
        self.follower.correct(Correction(action, piece and self.shown(piece)["id"], **more))

    # What the camera sees

    def in_view(self, at):
        return all(low < value < high for value, (low, high) in zip(at, VIEW[self.kind], strict=True))

    def observation(self):
        seen = tuple(
            position.Piece(piece.colour, radii(piece.at), 0.001)
            for piece in self.pieces
            if self.in_view(piece.at) and all(depth_in(c.outline, radii(piece.at)) < 0 for c in self.covers)
        )
        shape = position.Shape(RADIUS / 100, 0.01)
        read = position.Position(self.board, shape, self.teams, seen, tuple(self.covers))
        return Observation(self.at_s, read, self.motion)

    def rest(self, seconds=0.5):
        wants_a_look = True
        while wants_a_look:
            self.at_s, seconds = self.at_s + seconds, 0.3
            observations, self.motion, wants_a_look = self.faults(self.observation()), Motion(), False
            for observation in observations:
                wants_a_look = self.send(observation)

    def send(self, observation):
        self.sent_s = max(self.sent_s, observation.at_s)
        picture = Picture(np.full((*self.board.camera.lens.size_px[::-1], 3), len(self.pieces), np.uint8))
        return self.follower.take(Rest(observation, picture))

    def away(self, seconds):
        """What has happened since the last rest went unseen."""
        self.at_s, self.motion = self.at_s + seconds, Motion(unseen_s=seconds)

    # What the players do

    def cover(self, kind, at, reach=40):
        nearest = max(0.0, math.hypot(*at) - 1.4 * reach) / 100
        self.covers.append(position.Obstruction(kind, nearest, area_round(at, reach)))

    def touch(self, at, reach=30):
        self.motion = replace(self.motion, hands=(*self.motion.hands, area_round(at, reach)))
        self.at_s += 0.5

    def glide(self, piece, *places, seconds=0.7):
        """The piece moves by itself through these places, slowing on the last stretch."""
        points = [piece.at]
        for start, end in itertools.pairwise([piece.at, *places]):
            points += [start + np.subtract(end, start) * (1 - (1 - step / 8) ** 2) for step in range(1, 9)]
        times = self.at_s + np.linspace(0, seconds, len(points))
        seen = [(float(at_s), radii(at)) for at_s, at in zip(times, points, strict=True) if self.in_view(at)]
        if len(seen) > 1:
            self.motion = replace(self.motion, tracks=(*self.motion.tracks, Track(*zip(*seen, strict=True))))
        piece.at, self.at_s = places[-1], self.at_s + seconds

    def launch(self, colour):
        """A piece is let go: from a hand in its corner, or from beyond the picture."""
        piece = Piece(colour, CORNERS[colour] if self.kind == "coin" else (380, 0))
        self.at_s += 3
        if self.kind == "coin":
            self.touch(piece.at, 20)
        self.pieces.append(piece)
        return piece

    def shoot(self, colour, to, *, hits=None, rest=True):
        """`hits` is a piece and where it goes: the played one strikes it, and then rolls on to `to`."""
        piece, seconds = self.launch(colour), 2.0 if self.kind == "coin" else 1.0
        if hits:
            struck, away = hits
            line = np.subtract(away, struck.at) / math.dist(away, struck.at)
            self.glide(piece, tuple(struck.at - 2 * RADIUS * line), to, seconds=seconds)
            self.glide(struck, away, seconds=0.5)
        else:
            self.glide(piece, to, seconds=seconds)
        if rest:
            self.rest()
        return piece

    def take(self, *pieces, rest=True):
        for piece in pieces:
            self.touch(piece.at)
            self.pieces.remove(piece)
        if rest:
            self.rest()

    def clear(self, rest=True):
        self.take(*self.pieces, rest=rest)

    def put(self, colour, at):
        self.pieces.append(Piece(colour, at))
        self.touch(at)
        self.rest()
        return self.pieces[-1]

    def move(self, piece, to, rest=True):
        self.touch(piece.at)
        self.touch(to)
        piece.at = to
        if rest:
            self.rest()

    def play_end(self):
        """Two pieces a side, of which red's both count."""
        red, other = self.teams
        places = [(red, (20, -12)), (other, (-52, 20)), (red, (-8, 28)), (other, (40, -72))]
        return [self.shoot(colour, at) for colour, at in places]
