"""From frames to rests: what counts as motion, and what a poor room or camera must not change."""

import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

import scenes
from benchmarks.live_ends import followed, judged
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.live.controller import Follower
from scorer.live.houses import Houses
from scorer.rules.events import CallMade
from scorer.rules.ruleset import COIN
from scorer.session import Session
from tests.scorer.live.videos import (
    CAMERA,
    CONFIG,
    FPS,
    SIZE,
    STAGE,
    START_MM,
    TEAMS,
    TERMS,
    at_rest,
    one_end,
    stone,
)
from training.games import generated

LYING = stone("yellow", 20, -50), stone("red", -40, 40)
X, Y = np.meshgrid(np.arange(SIZE[0], dtype=np.float32), np.arange(SIZE[1], dtype=np.float32))


def lit(bgr, gain):
    return (bgr * np.float32(gain)).clip(0, 255).astype(np.uint8)


def shifted(bgr, dx, dy, turn_deg=0.0):
    matrix = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), turn_deg, 1)
    matrix[:, 2] += dx, dy
    return cv2.warpAffine(bgr, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)


def shadow(bgr, at_s):
    inside = np.clip((130 - np.hypot(X - 90 * at_s, Y - 150)) / 16, 0, 1)
    return lit(bgr, 1 - 0.24 * inside[..., None])


def dim(bgr, at_s):
    return (
        (0.5 * bgr + np.random.default_rng(int(at_s * 99)).normal(0, 4, bgr.shape)).clip(0).astype(np.uint8)
    )


ROOMS = {
    "flicker": lambda bgr, at_s: lit(bgr, 1 + 0.05 * np.sin(Y[:, :1, None] / 20 + 5 * at_s)),
    "exposure": lambda bgr, at_s: lit(bgr, np.array([1, 0.97, 0.94]) ** (int(at_s) % 3)),
    "dim": dim,
    "shadow": shadow,
    "sway": lambda bgr, at_s: shifted(bgr, 1.2 * math.sin(14 * at_s), 0.7 * math.sin(14 * at_s)),
    "in a hand": lambda bgr, at_s: shifted(
        bgr, 6 * math.sin(at_s), 4 * math.sin(2 * at_s), 1.5 * math.sin(at_s)
    ),
    "changing size": lambda bgr, at_s: bgr if int(at_s) % 2 else cv2.resize(bgr, None, fx=0.8, fy=0.8),
}


class Table:
    def __init__(self, session, terms=TERMS):
        self.session, self.follower, self.at_s = session, Follower(session, keeps_evidence=False), 0.0
        session.start(terms)

    def show(self, frames, seconds=None, change=lambda bgr, at_s: bgr, fps=FPS):
        for bgr in itertools.islice(
            itertools.cycle(frames), round(seconds * fps) if seconds else len(frames)
        ):
            self.follower.see(change(bgr, self.at_s), self.at_s)
            self.at_s += 1 / fps

    @property
    def live(self):
        return self.session.snapshot.slots["live"].to_json()

    @property
    def record(self):
        game = self.session.snapshot.game
        ends = [(end.team, end.points, end.state, len(end.play.shots)) for end in game.ends]
        return ends, [(call.shot, call.kind) for call in game.calls if call.answer != "dismissed"]


@pytest.fixture
def table():
    with Session(None, CONFIG) as session:
        yield Table(session)


@pytest.mark.parametrize("room", ROOMS)
def test_an_end_is_followed_in_a_poor_room_with_no_delay(table, room):
    table.show(one_end(), change=ROOMS[room])
    assert table.record == ([("yellow", 1, "final", 2)], [(2, "back_line")])
    first = table.session.snapshot.game.ends[0].play.shots[0]
    assert 1.6 < first.at_s < 2.5  # it stops at 1.65 s


def test_an_end_is_followed_at_four_frames_a_second(table):
    table.show(one_end()[::2], fps=FPS / 2)
    assert table.record == ([("yellow", 1, "final", 2)], [(2, "back_line")])


def test_frames_are_watched_while_a_rest_waits_to_be_read_and_the_end_is_the_same(table):
    frames, is_free = one_end(), threading.Event()
    with ThreadPoolExecutor(1) as reader:
        table.follower = Follower(
            table.session, keeps_evidence=False, clock=lambda: table.at_s, reader=reader
        )
        table.show(frames[:FPS])
        reader.submit(is_free.wait, 60)
        table.show(frames[FPS : 5 * FPS])
        assert not table.session.snapshot.game.play.shots
        is_free.set()
        table.follower.wait()
        assert len(table.session.snapshot.game.play.shots) == 2
        for frame in frames[5 * FPS :]:
            table.show([frame])
            table.follower.wait()
    assert table.record == ([("yellow", 1, "final", 2)], [(2, "back_line")])


def test_nothing_changes_over_a_hundred_noisy_frames(table):
    table.show(at_rest(*LYING), 2)
    serial = table.session.snapshot.serial
    table.show(at_rest(*LYING), 100 / FPS)
    assert (table.session.snapshot.serial, table.live["headline"]) == (serial, "Yellow lies 1")


def test_a_creeping_stone_is_not_at_rest():
    houses, film = Houses(lambda: CONFIG), scenes.Film()
    frames = (film.frame(replace(STAGE, pieces=(stone("red", 0, -150 + 0.5 * step),))) for step in range(20))
    assert not any(houses.rests((bgr, step / FPS) for step, bgr in enumerate(frames)))


def test_a_coin_that_spins_on_the_spot_is_a_shot_only_once_it_has_fallen():
    config = replace(CONFIG, rules=COIN, piece_height_mm=2)
    stage = replace(STAGE, print=scenes.coin_board(200), camera=replace(CAMERA, aim_mm=(0, 0)))
    coin, film = scenes.Piece("red", 0, 64, scenes.COIN), scenes.Film()

    def spinning(x_mm, y_mm):
        turns = (
            replace(coin, x_mm=x_mm, y_mm=y_mm, tilt_deg=88, raised_deg=turn) for turn in range(0, 180, 30)
        )
        return np.mean([film.frame(replace(stage, pieces=(one,))) for one in turns], axis=0).astype(np.uint8)

    path = [spinning(*at) for at in np.linspace(0.8 * np.array(stage.print.corners_mm[0]), (0, 60), 2 * FPS)]
    with Session(None, config) as session:
        table = Table(session, replace(TERMS, game="coin"))
        table.show([film.frame(stage)], 1)
        table.show(path + path[-1:] * 2 * FPS)
        assert session.snapshot.game.revision == 1
        table.show([film.frame(replace(stage, pieces=(coin,)))], 1)
        assert [shot.team for shot in session.snapshot.game.play.shots] == ["red"]


def test_a_last_coin_that_stops_among_others_is_not_taken_to_spin_on():
    end, config = generated(560336)
    assert judged(end, followed(end, config))[0] == "right"


def test_fingers_that_drum_on_the_sheet_play_no_stones(table):
    film, hand = scenes.Film(), scenes.Prop("hand", 105, -150, heading_deg=180, height_mm=14)
    lying = film.frame(replace(STAGE, props=(hand,)))
    table.show([lying], 1.5)
    for y_mm in range(-175, -120, 9):
        tip = scenes.Piece("red", 125, y_mm, replace(scenes.DOME, diameter_mm=14, height_mm=30))
        table.show([film.frame(replace(STAGE, props=(hand,), pieces=(tip,)))])
    table.show([lying], 3)
    assert table.session.snapshot.game.revision == 1


def test_in_mid_end_a_swaying_camera_places_the_stones_as_well_as_a_photo():
    places_mm = (20, -50), (-40, 40), (55, 30), (-60, -35)
    script, film = scenes.Script(STAGE, FPS), scenes.Film()
    script.wait(0.8)
    for team, at in zip(2 * TEAMS, places_mm, strict=True):
        script.shoot(stone(team, *at), START_MM, seconds=1.25)
        script.wait(0.8)
    with Session(None, replace(CONFIG, pieces=4)) as session:
        table = Table(session, replace(TERMS, pieces=4))
        table.show(
            [film.frame(scene) for scene in script.frames], change=lambda bgr, at_s: shifted(bgr, at_s / 3, 0)
        )
        found_mm = sorted(100 * math.hypot(*piece["at"]) for piece in table.live["pieces"])
    assert found_mm == pytest.approx(sorted(math.hypot(*at) for at in places_mm), abs=0.3)


def test_after_a_knock_the_board_is_fitted_again_and_the_pieces_are_the_same(table):
    table.show(at_rest(*LYING), 1.5)
    before = table.live["pieces"]
    table.show(at_rest(*LYING), 1.5, lambda bgr, _: shifted(bgr, 14, -8, 3))
    assert [piece["id"] for piece in table.live["pieces"]] == [piece["id"] for piece in before]
    assert np.allclose([p["at"] for p in table.live["pieces"]], [p["at"] for p in before], atol=0.01)


def test_no_picture_is_never_no_pieces_and_a_blurred_one_is_not_measured(table):
    table.show(at_rest(*LYING), 1.5)
    table.show(at_rest(*LYING), 2, lambda bgr, _: bgr * 0)
    assert (table.live["sign"], len(table.live["pieces"]), table.record) == ("searching", 2, ([], []))
    table.show(at_rest(*LYING), 2.5)
    assert table.live["sign"] == "ready"
    table.show(at_rest(LYING[0]), 2, lambda bgr, _: cv2.GaussianBlur(bgr, (0, 0), 2.5))
    assert (table.live["sign"], len(table.live["pieces"])) == ("blurred", 2)


def test_a_still_of_another_size_and_field_keeps_the_lines_and_a_removed_stone(table):
    table.show(at_rest(*LYING), 1.5)
    table.session.apply(table.session.snapshot.game.id, CallMade(1, "removed", "yellow", by="player"))
    camera = replace(CAMERA, size=(900, 700), focal_px=1150, roll_deg=94)
    position = table.follower.read_still(Picture(at_rest(*LYING, camera=camera)[0]))
    [(removed, in_play)] = position.ruled_in_play
    assert (position.pieces[removed].colour, in_play, table.live["headline"]) == (
        "yellow",
        False,
        "Red lies 1",
    )
    assert position.board.layout.back.offset == pytest.approx(table.live["board"]["back"]["offset"], abs=1e-4)
    assert position.board.camera.lens.size_px == (900, 700)


@pytest.mark.parametrize(("seed", "frames"), [(230027, 65), (550225, 42)], ids=["far", "faint"])
def test_play_is_followed_to_a_second_house_that_is_hard_to_find(seed, frames):
    end, config = generated(seed)
    *_, rest = Houses(lambda: config).rests(itertools.islice(end.frames(), frames))
    distances = [piece.distance for piece in rest.observation.position.pieces]
    assert distances and max(distances) < 1.5


def test_real_stones_are_found_on_the_real_sheet_and_its_stickers_stay_in_doubt(shared):
    config = parse_table_config(game="table", teams="orange,blue")
    houses, colours = Houses(lambda: config), []
    for second, number in enumerate((4, 1, 4)):
        bgr = cv2.imread(str(shared / "pictures" / "real" / f"tabletop-{number}.jpg"))
        [rest] = houses.rests((bgr, second + tenth / 10) for tenth in range(10))
        colours.append(
            sorted(piece.colour for piece in rest.observation.position.pieces if piece.probability > 0.99)
        )
    assert colours == [[], 4 * ["blue"] + 4 * ["orange"], []]
