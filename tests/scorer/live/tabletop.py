"""A flat cartoon of a table, quick to draw, whose frames go straight to a follower. Lengths are millimetres.

On the sheet, stones come from the right: the hog line is at x = 250, the back line at -105, the rail at -170.
"""

import itertools
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from scorer.live.corrections import Correction
from scorer.live.follower import Follower
from scorer.rules.ruleset import RULE_SETS
from scorer.rules.terms import Options, Team, Terms
from scorer.setup import Setup
from scorer.table import Table

FPS, PX_PER_MM, RADIUS = 10, 1.25, 13
SIZES = {"coin": (600, 420), "table": (660, 400)}
BUTTONS_PX = {"coin": (300, 210), "table": (240, 200)}
TEAMS = {"coin": ("red", "blue"), "table": ("red", "yellow")}
PAINT = {"red": (40, 36, 170), "blue": (140, 62, 26), "yellow": (30, 190, 225)}
PAPER, WOOD, INK, SKIN = (228, 232, 232), (60, 85, 120), (60, 40, 36), (130, 160, 215)
RING_BLUE, RING_RED = (176, 84, 38), (50, 46, 204)
CORNERS = {"red": (-128, 128), "blue": (128, 128)}
RAIL = -157


@dataclass(eq=False)
class Piece:
    colour: str
    at: tuple
    spinning: bool = False


def _draw(image, game, pose, fine=1):
    """Pens that take millimetres on the board."""
    turn, dx, dy = pose
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))

    def px(at):
        moved = np.array(at, float) @ np.array([[cos, sin], [-sin, cos]]) + (dx, dy)
        return np.rint(((moved * PX_PER_MM + BUTTONS_PX[game] + 0.5) * fine - 0.5) * 16).astype(np.int32)

    def disc(at, radius, colour):
        cv2.circle(
            image, px(at).tolist(), round(radius * PX_PER_MM * fine * 16) - 8, colour, -1, cv2.LINE_AA, 4
        )

    def box(left, top, right, bottom, colour):
        corners = px([(left, top), (right, top), (right, bottom), (left, bottom)])
        cv2.fillConvexPoly(image, corners, colour, cv2.LINE_AA, 4)

    return disc, box


@lru_cache
def empty_board(game, pose):
    width, height = SIZES[game]
    image = np.full((3 * height, 3 * width, 3), WOOD, np.uint8)
    disc, box = _draw(image, game, pose, 3)
    if game == "coin":
        box(-150, -150, 150, 150, PAPER)
        on_board = (image == PAPER).all(axis=-1, keepdims=True)
        table = image.copy()
        for corner in itertools.product((-150, 150), repeat=2):
            disc(corner, 58, RING_RED)
            disc(corner, 55, PAPER)
        np.copyto(image, table, where=~on_board)
        for left in (-40, -12, 22):
            box(left, -132, left + 14, -124, INK)
    else:
        box(-175, -140, 600, 140, PAPER)
        box(-182, -146, -170, 146, (30, 30, 30))
        box(-107, -137, -105, 137, INK)
        box(250, -137, 254, 137, RING_RED)
        box(-170, -138, 600, -135, INK)
        box(-170, 135, 600, 138, INK)
    for radius, colour in ((100, RING_BLUE), (68, PAPER), (36, RING_RED), (10, PAPER)):
        disc((0, 0), radius, colour)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


@lru_cache
def _grain(game):
    shape = (*SIZES[game][::-1], 3)
    return [np.random.default_rng(seed).normal(0, 1.5, shape).round().astype(np.int8) for seed in range(7)]


class Tabletop:
    def __init__(self, game, *, pieces=2, lying=(), started=True, ends=5, **options):
        self.kind, self.teams = game, TEAMS[game]
        self.table = Table(None, Setup(RULE_SETS[game], pieces, self.teams, 200, 2 * RADIUS, 1.0))
        first = None if options.get("opening_draw") else "red"
        self.terms = Terms(game, ends, pieces, tuple(map(Team, self.teams)), first, Options(**options))
        self.pieces = [Piece(colour, at) for colour, at in lying]
        self.hand = self.broom = None
        self.pose, self.light, self.blur_px, self.frames = (0, 0, 0), (1, 1, 1), 0.7, 0
        self.follower = Follower(self.table)
        if started:
            self.start()
        self.wait()

    def start(self, **changes):
        self.table.start(replace(self.terms, **changes))

    # What the players see

    @property
    def game(self):
        return self.table.snapshot.game

    @property
    def live(self):
        return self.table.snapshot.slots["live"].to_json()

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
        """What the page has for a piece."""
        button = np.array(BUTTONS_PX[self.kind])
        return min(
            (shown for shown in self.live["pieces"] if shown["colour"] == piece.colour),
            key=lambda shown: np.hypot(*(self._px_of(shown["at"]) - button - np.array(piece.at) * PX_PER_MM)),
        )

    def _px_of(self, at):
        (rx, ry), (x, y) = self.live["board"]["picture_right"], at
        return np.array([x * rx + y * ry, x * ry - y * rx]) * 100 * PX_PER_MM + BUTTONS_PX[self.kind]

    def tell(self, *events):
        self.table.apply(self.game.id, *events)
        self.wait(0.1)

    def correct(self, action, piece=None, **more):
        self.follower.correct(Correction(action, piece and self.shown(piece)["id"], **more))

    # What the camera sees

    def picture(self):
        image = empty_board(self.kind, self.pose).copy()
        disc, box = _draw(image, self.kind, self.pose)
        for piece in self.pieces:
            x, y = piece.at
            if not piece.spinning:
                disc(piece.at, RADIUS, PAINT[piece.colour])
            elif self.frames % 2:
                box(x - RADIUS, y - 2, x + RADIUS, y + 2, PAINT[piece.colour])
            else:
                box(x - 2, y - RADIUS, x + 2, y + RADIUS, PAINT[piece.colour])
        if self.broom:
            x, y = self.broom
            box(x - 16, y - 6, x + 16, y + 6, (40, 170, 200))
            box(x - 3, y - 90, x + 3, y, (90, 150, 190))
        if self.hand:  # it reaches up from the bottom of the picture
            x, y = self.hand
            box(x - 36, y + 40, x + 36, 600, SKIN)
            for finger in (-27, -9, 9, 27):
                box(x + finger - 8, y - 14, x + finger + 8, y + 45, SKIN)
                disc((x + finger, y - 14), 8, SKIN)
        image = cv2.GaussianBlur(image, (0, 0), self.blur_px)
        if self.light != (1, 1, 1):
            image = cv2.transform(image, np.diag(self.light).astype(float))
        return cv2.add(image, _grain(self.kind)[self.frames % 7], dtype=cv2.CV_8U)

    def frame(self):
        self.follower.see(self.picture(), self.frames / FPS)
        self.frames += 1

    def wait(self, seconds=0.8):
        for _ in range(round(seconds * FPS)):
            self.frame()

    # What the players do

    def glide(self, moves, seconds=0.6):
        """Pieces slide to new places, slowing as they go."""
        starts, steps = {piece: np.array(piece.at, float) for piece in moves}, round(seconds * FPS)
        for step in range(1, steps + 1):
            for piece, to in moves.items():
                piece.at = tuple(starts[piece] + (to - starts[piece]) * (1 - (1 - step / steps) ** 2))
            self.frame()

    def launch(self, colour):
        """A piece is let go: from a hand in its corner, or from beyond the picture."""
        piece = Piece(colour, CORNERS[colour] if self.kind == "coin" else (380, 0), self.kind == "coin")
        if self.kind == "coin":
            self.hand = (piece.at[0], piece.at[1] + 5)
            self.wait(0.2)
            self.hand = None
        self.pieces.append(piece)
        self.frame()
        return piece

    def shoot(self, colour, to, *, hits=None, rest=True):
        """`hits` is a piece and where it goes: the played one strikes it, and then rolls on to `to`."""
        piece = self.launch(colour)
        if hits:
            struck, away = hits
            line = np.subtract(away, struck.at) / np.hypot(*np.subtract(away, struck.at))
            self.glide({piece: struck.at - 2 * RADIUS * line})
            piece.spinning = False
        self.glide({piece: to} | dict([hits] if hits else []), 0.7)
        piece.spinning = False
        self.wait(0.8 if rest else 0.1)
        return piece

    def reach(self, at, *, then=lambda: None, hold=0.2, rest=True):
        for y in ((at[1] + 200) / 2, at[1]):
            self.hand = at[0], y
            self.frame()
        self.wait(hold)
        then()
        self.hand = at[0], (at[1] + 200) / 2
        self.frame()
        self.hand = None
        self.wait(0.8 if rest else 0.1)

    def take(self, *pieces, rest=True):
        for piece in pieces:
            self.reach(piece.at, then=lambda piece=piece: self.pieces.remove(piece), hold=0, rest=False)
        self.wait(0.7 * rest)

    def clear(self, rest=True):
        self.take(*self.pieces, rest=rest)

    def put(self, colour, at):
        piece = Piece(colour, at)
        self.reach(at, then=lambda: self.pieces.append(piece))
        return piece

    def move(self, piece, to):
        self.take(piece, rest=False)
        piece.at = to
        self.reach(to, then=lambda: self.pieces.append(piece))

    def play_end(self):
        """Two pieces a side, of which red's both count."""
        red, other = self.teams
        places = [(red, (20, -12)), (other, (-52, 20)), (red, (-8, 28)), (other, (40, -72))]
        return [self.shoot(colour, at) for colour, at in places]
