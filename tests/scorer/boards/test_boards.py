"""One box, several boards."""

import math
from dataclasses import replace

import numpy as np
import pytest

from calibration.profile import Profile
from scenes import Light, coin_board
from scorer.boards.boards import Boards
from scorer.boards.draft import Draft
from scorer.boards.store import ProfileStore
from scorer.config_parsing import parse_table_config
from scorer.rules.terms import GameConfig, Options, Team
from scorer.session import Session

PICTURE = np.zeros((6, 8, 3), np.uint8)


def keep(boards, name, draft, **sizes):
    profile = Profile(name=name, game=draft.setup.rules.name, mounting=draft.mounting(), **sizes)
    boards.shelf.save(profile, draft.picture.bgr)


@pytest.fixture(scope="module")
def drafts(film, coin, sheet):
    return {
        game: Draft.of(film(scene), parse_table_config(game=game))
        for game, scene in (("coin", coin), ("table", sheet))
    }


@pytest.fixture
def table():
    with Session() as table:
        yield table


@pytest.fixture
def boards(table, drafts):
    boards = Boards(table)
    keep(boards, "Kitchen coins", drafts["coin"], house_mm=200)
    keep(boards, "Pub sheet", drafts["table"], house_mm=201, teams=("red", "yellow"), pieces=4)
    return boards


def locate(boards, table, picture):
    board = boards.locate(picture, table.snapshot.setup)
    return board and (table.snapshot.setup, board)


def test_whichever_board_is_put_down_is_recognised_with_its_own_game_and_sizes(
    boards, table, film, coin, sheet
):
    warm_and_dim = replace(sheet, light=Light(cast=(1.15, 0.95, 0.6), exposure=0.45), pieces=())
    setup, board = locate(boards, table, film(warm_and_dim, roll_deg=262, distance_mm=490))
    assert (boards.on_table, setup.rules.name, setup.house_mm, setup.pieces) == ("Pub sheet", "table", 201, 4)
    assert board.layout.back is not None
    setup, board = locate(boards, table, film(coin, roll_deg=20))
    assert (boards.on_table, table.snapshot.table_setup.house_mm) == ("Kitchen coins", 200)


def test_a_stranger_s_board_gets_nobody_s_millimetres(boards, table, film, coin):
    locate(boards, table, film(coin))
    setup, _ = locate(boards, table, film(replace(coin, print=coin_board(200, outer=(240, 140, 20)))))
    assert (boards.on_table, setup.house_mm) == (None, None)


@pytest.mark.parametrize("house_mm", [230, 170])
def test_the_same_print_in_another_size_gets_no_millimetres_until_the_players_say(
    boards, table, film, coin, house_mm
):
    other = film(replace(coin, print=coin_board(house_mm, outer=(190, 40, 45), inner=(30, 120, 70))))
    assert (locate(boards, table, other)[0].house_mm, boards.on_table) == (None, "Kitchen coins")
    boards.confirm_size(boards.shelf.named("Kitchen coins"))
    assert table.snapshot.setup.house_mm == locate(boards, table, other)[0].house_mm == 200
    assert locate(boards, table, film(coin))[0].house_mm == 200


def test_a_board_that_is_mostly_covered_keeps_its_millimetres(boards, table, film, coin, monkeypatch):
    _, board = locate(boards, table, film(coin))
    glimpsed = replace(board, ring_radii=(1.0,), band_bgr=board.band_bgr[-2:], flags=("centre_hidden",))
    monkeypatch.setattr("scorer.boards.boards.locate_board", lambda *_: glimpsed)
    assert locate(boards, table, film(coin))[0].house_mm == 200


def test_one_print_in_two_sizes_is_told_apart_by_how_large_it_looks(boards, table, film, coin):
    small = film(coin, distance_mm=680)
    keep(boards, "Travel coins", Draft.of(small, parse_table_config()), house_mm=140)
    assert [locate(boards, table, picture)[0].house_mm for picture in (small, film(coin))] == [140, 200]


def test_during_a_game_the_other_game_s_board_is_not_taken_up(boards, table, film, sheet):
    table.start(GameConfig("coin", 5, 4, (Team("red", ""), Team("blue", "")), "red", Options()))
    setup, _ = locate(boards, table, film(sheet))
    assert (boards.on_table, setup.rules.name, setup.house_mm) == (None, "coin", None)


def test_a_flag_overrides_the_recognised_profile(drafts, film, coin):
    with Session(setup=parse_table_config(house_mm=240)) as table:
        boards = Boards(table)
        keep(boards, "Kitchen coins", drafts["coin"], house_mm=200, piece_mm=26)
        setup, _ = locate(boards, table, film(coin))
    assert (setup.house_mm, setup.piece_mm) == (240, 26)


@pytest.mark.parametrize("camera", [{}, {"roll_deg": 104, "aim_mm": (12, -45)}], ids=["as it was", "turned"])
def test_a_tapped_line_stays_on_its_place_on_the_sheet(boards, table, drafts, film, sheet, camera):
    keep(
        boards, "Pub sheet", drafts["table"].corrected("hog", [sheet.pixel(30, -140), sheet.pixel(120, -140)])
    )
    _, board = locate(boards, table, film(sheet, **camera))
    now = replace(sheet, camera=replace(sheet.camera, **camera))
    for x_mm in (-100, 100):
        assert board.layout.hog.clearance(board.camera.to_board(now.pixel(x_mm, -140))) == pytest.approx(
            0, abs=0.01
        )


def test_a_tapped_house_is_found_again_as_it_was_tapped(table, drafts, film, coin):
    boards, inner = Boards(table), drafts["coin"].board.ring_radii[-2]
    tapped = drafts["coin"].corrected("house", [coin.pixel(0, 0), coin.pixel(0, 100 * inner)])
    keep(boards, "Inner rings", tapped)
    _, board = locate(boards, table, film(coin, aim_mm=(2, 1)))
    assert boards.on_table == "Inner rings"
    assert math.isclose(board.camera.house_radius_px, tapped.board.camera.house_radius_px, rel_tol=0.02)


@pytest.mark.parametrize("name", ["../../etc/passwd", "CON", "🥌", "Küche / Bar", ".hidden", "x" * 60])
def test_any_name_is_saved_inside_the_folder_and_found_again(tmp_path, name):
    shelf = ProfileStore(tmp_path)
    shelf.save(Profile(name=name), PICTURE)
    assert shelf.named(name.upper()).path.parent == tmp_path / "boards"
    shelf.remove(shelf.named(name))
    assert list(shelf.folder.iterdir()) == []


def test_the_same_name_replaces_and_a_like_name_does_not(tmp_path):
    shelf = ProfileStore(tmp_path)
    for name, house_mm in (("Pub table", 100), ("Pub table!", 150), ("pub  TABLE", 200)):
        shelf.save(Profile(name=name, house_mm=house_mm), PICTURE)
    assert {kept.name: kept.profile.house_mm for kept in shelf.all()} == {
        "pub  TABLE": 200,
        "Pub table!": 150,
    }


def test_a_spoilt_profile_falls_back_to_its_last_save_and_a_lost_one_harms_no_other(
    boards, table, film, coin
):
    boards.shelf.named("Kitchen coins").path.write_text("house_mm = = 3")
    (boards.shelf.folder / "Junk.TOML").write_bytes(b"\xff\x00\x01")
    (boards.shelf.folder / "._pub-sheet.toml").write_bytes(b"\x00\x05\x16\x07")
    assert locate(boards, table, film(coin))[0].house_mm == 200
    faults = {kept.name: kept.fault for kept in boards.shelf.all()}
    assert "last save" in faults.pop("Kitchen coins")
    assert faults.pop("Junk")
    assert faults == {"Pub sheet": None}
