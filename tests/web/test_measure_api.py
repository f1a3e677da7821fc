import io
import math
import re
import threading
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

import shotrock
from calibration.camera import Lens
from scenes import COIN, DOME, Camera, Piece, Scene, coin_board, framed, jpeg, render, table_sheet
from scorer.calling.call import Call
from scorer.pictures.picture import Picture
from scorer.table.measuring import Measurements
from scorer.table.worker import QUEUE_LENGTH
from tests.playing import BLUE, RED, terms
from web import create_app

API = "/api/v1"
COINS = {"game": "coin", "house_mm": "200", "piece_mm": "26", "piece_height_mm": "2"}
STONES = COINS | {"game": "table", "piece_height_mm": "14", "teams": "red,blue", "pieces": "4"}


@cache
def scene_of(*pieces, game="coin", **camera):
    board, shape = (coin_board(200), COIN) if game == "coin" else (table_sheet(200), DOME)
    scene = Scene(board, tuple(Piece(*piece, shape) for piece in pieces))
    return replace(scene, camera=replace(framed(scene, Camera(size=(1200, 900), tilt_deg=8)), **camera))


CLOSE = scene_of((RED, 30, 0), (BLUE, 0, -32), (RED, -40, 45))
photo_of = cache(jpeg)


def send(client, photo, route="measurements", form=COINS):
    content = photo if isinstance(photo, bytes) else photo_of(photo)
    return client.post(f"{API}/{route}", data={"photo": (io.BytesIO(content), "end.jpg"), **form})


def edit(client, view, **body):
    answer = client.post(f"{API}/measurements/{view['id']}/edits", json=body)
    assert answer.status_code == 200, answer.json
    return answer.json


def pixel(scene, x_mm, y_mm):
    return [float(value) for value in scene.pixel(x_mm, y_mm)]


def test_the_answer_is_the_line_that_score_gives(client, tmp_path):
    (tmp_path / "end.jpg").write_bytes(photo_of(CLOSE))
    line = shotrock.score_image(
        tmp_path / "end.jpg", game="coin", house_mm=200, piece_mm=26, piece_height_mm=2
    )
    answer = send(client, CLOSE, "measure").json
    assert answer["score"] == {"team": RED, "points": 1}
    assert answer == client.application.json.loads(client.application.json.dumps(line.to_json())) | {
        "image": "end.jpg"
    }


@pytest.mark.parametrize(
    ("content", "form", "status", "words"),
    [
        (b"", {}, 422, "empty"),
        (b"a shopping list", {}, 422, "not a picture"),
        (b"x", {"house_mm": "wide"}, 400, "house_mm"),
        (b"x", {"game": "darts"}, 400, "coin, table"),
    ],
)
@pytest.mark.parametrize("route", ["measure", "measurements"])
def test_what_cannot_be_measured_is_refused_with_its_cause(client, route, content, form, status, words):
    answer = send(client, content, route, form)
    assert (answer.status_code, words in answer.json["error"]) == (status, True), answer.json


def test_uploads_have_the_limits_of_score(client):
    file = io.BytesIO()
    Image.new("1", (12000, 10000)).save(file, "PNG")
    assert send(client, file.getvalue(), "measure").json["reason"] == "too_large"
    form = {
        "content_type": "multipart/form-data; boundary=x",
        "environ_overrides": {"CONTENT_LENGTH": "101000000"},
    }
    assert client.post(f"{API}/measure", **form).json == {"error": "This is too large; the limit is 100 MB."}
    assert "photo" in client.post(f"{API}/measure").json["error"]


def test_while_measuring_is_full_the_scoreboard_answers_and_a_photo_is_told_to_wait(client, table):
    game, release = table.start(terms()), threading.Event()
    for _ in range(QUEUE_LENGTH):
        table.worker.submit(lambda: release.wait(60))
    try:
        assert send(client, b"x", "measure").status_code == 429
        assert client.post(f"{API}/games/{game.id}/ends", json={"end": 1, "points": 0}).status_code == 200
    finally:
        release.set()


def test_a_close_pair_is_magnified_with_its_gap(client):
    view = send(client, CLOSE).json
    gap, spread = map(
        float, re.fullmatch(r"Red is closer by (.+) ± (.+) mm", view["margin"]["sentence"]).groups()
    )
    assert abs(gap - 2) < 2 * spread < 2
    for window, strongest_channel in zip(view["margin"]["windows"], (2, 0), strict=True):
        picture = client.get(f"{API}/measurements/{view['id']}/magnified/{window['piece']}.jpg").data
        bgr = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
        u, v = (np.mean(window["outline"], axis=0) * len(bgr)).astype(int)
        assert np.median(bgr[v - 60 : v + 60, u - 60 : u + 60], axis=(0, 1)).argmax() == strongest_channel


@pytest.mark.parametrize(
    ("stone", "sentence"),
    [
        ((RED, -109, 0), "Red is in the house by"),
        ((RED, -117, 0), "Red misses the house by"),
        ((RED, 0, 102), "Red is in play at the back line by"),
        ((RED, 0, 110), "Red is out of play at the back line by"),
    ],
)
def test_so_is_a_stone_against_the_house_or_the_back_line(client, stone, sentence):
    view = send(client, scene_of(stone, game="table"), form=STONES).json
    assert view["margin"]["sentence"].startswith(sentence)
    (window,) = view["margin"]["windows"]
    assert any(0 < u < 1 and 0.1 < v < 0.9 for u, v in window["mark"])


def test_a_rough_tap_finds_the_piece_again_after_it_was_removed(client):
    view = send(client, CLOSE).json
    without = edit(client, view, edit="remove", piece=view["pieces"][0]["index"])
    assert without["score"] == {"team": BLUE, "points": 1}
    again = edit(client, without, edit="add", colour=RED, px=pixel(CLOSE, 36, 5))
    assert (again["status"], again["score"]) == ("scored", {"team": RED, "points": 1})
    assert math.dist(again["pieces"][0]["px"], view["pieces"][0]["px"]) < 1


def test_a_piece_put_where_none_shows_stays_there_and_is_only_as_sure_as_a_finger(client):
    view = send(client, CLOSE).json
    moved = edit(client, view, edit="move", piece=view["pieces"][0]["index"], px=pixel(CLOSE, -34, 0))
    assert (moved["status"], moved["is_corrected"]) == ("too_close", True)
    assert math.dist(moved["pieces"][1]["px"], pixel(CLOSE, -34, 0)) < 5
    outside = client.post(
        f"{API}/measurements/{view['id']}/edits", json={"edit": "add", "colour": RED, "px": [1e9, 0]}
    )
    assert "outside the picture" in outside.json["error"]


def test_in_a_photo_stored_on_its_side_the_pieces_are_where_the_page_shows_them(client):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.open(io.BytesIO(photo_of(CLOSE))).rotate(90, expand=True).save(file, "JPEG", exif=exif, quality=95)
    view = send(client, file.getvalue()).json
    shown = Image.open(io.BytesIO(client.get(f"{API}/measurements/{view['id']}/photo.jpg").data))
    assert (list(shown.size), dict(shown.getexif())) == (view["size_px"], {})
    assert [np.argmax(shown.getpixel(tuple(piece["px"]))) for piece in view["pieces"]] == [0, 2, 0]


def test_where_no_house_is_found_two_taps_give_one_and_it_is_remembered(client, monkeypatch):
    monkeypatch.setattr("scorer.seeing.look.find_board", lambda *_, **__: None)
    view = send(client, CLOSE).json
    assert (view["status"], view["last_taps"]) == ("no_house", [])
    found = edit(client, view, edit="house", centre_px=pixel(CLOSE, 3, -2), ring_px=pixel(CLOSE, 0, 103))
    assert (found["status"], found["score"]) == ("scored", {"team": RED, "points": 1})
    assert math.dist(found["house"]["button"], pixel(CLOSE, 0, 0)) < 1
    next_end = replace(CLOSE, pieces=(Piece(BLUE, 20, 10), Piece(RED, -50, 0)))
    assert send(client, next_end).json["score"] == {"team": BLUE, "points": 1}


def test_a_photo_is_kept_with_its_own_end_and_refused_for_any_other(client, table):
    game = table.start(terms())
    view, path = send(client, CLOSE).json, f"{API}/games/{game.id}/ends"
    end = {"team": RED, "points": 1, "measurement": view["id"]}
    name = client.post(path, json=end | {"end": 1}).json["ends"][0]["picture"]
    assert client.get(f"{API}/pictures/{name}").data.startswith(b"\xff\xd8")
    assert client.post(path, json=end | {"end": 2}).status_code == 409


def test_the_opening_draw_goes_to_the_nearer_stone_even_outside_the_house_and_plays_no_end(client, table):
    table.start(terms("table", first=None, opening_draw=True))
    view = send(client, scene_of((RED, 30, -135), (BLUE, -30, -120), game="table"), form=STONES).json
    assert (view["is_opening_draw"], view["status"], view["score"]["team"]) == (True, "scored", BLUE)
    assert table.snapshot.game.revision == 1


def test_the_tables_own_camera_can_be_measured(table):
    class StillCamera:
        picture = None

        def still(self):
            return self.picture

    camera = StillCamera()
    client = create_app(table, camera=camera).test_client()
    assert client.post(f"{API}/measure", data={"source": "camera"}).status_code == 409
    camera.picture = Picture(render(CLOSE))
    assert client.post(f"{API}/measure", data={"source": "camera"}).json["closest"] == RED


def test_the_cameras_lens_is_not_used_for_a_phones_photo(table):
    table.set_setup(replace(table.snapshot.table_setup, lens=Lens((1200, 900), 500, (600, 450), k1=-0.3)))
    answer = send(create_app(table, camera=object()).test_client(), CLOSE, "measure").json
    assert [piece["distance_mm"] for piece in answer["pieces"]] == pytest.approx([30, 32, 60.2], abs=0.3)


def test_old_photos_make_room_for_new_ones(client, monkeypatch):
    monkeypatch.setattr("scorer.table.measuring.KEPT_BYTES", 2 * 1200 * 900 * 3)
    monkeypatch.setattr(Measurements, "call", lambda *_: Call("no_house", "no_house", ""))
    ids = [send(client, CLOSE).json["id"] for _ in range(3)]
    assert [client.get(f"{API}/measurements/{each}/photo.jpg").status_code for each in ids] == [404, 200, 200]
