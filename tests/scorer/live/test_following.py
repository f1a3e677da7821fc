"""Shots, ends and clearing, from frames alone."""

import cv2
import numpy as np
import pytest

from scorer.live.eye import Eye
from scorer.rules.events import EndCorrected, EndReplayed, EndScored, ShotsCorrected, Undone
from tests.scorer.live.tabletop import RAIL, Piece

both_games = pytest.mark.parametrize("game", ["coin", "table"])


@both_games
def test_an_end_is_followed_and_recorded_with_its_picture_when_clearing_begins(tabletop, game):
    play = tabletop(game)
    pieces = play.play_end()
    assert (play.live["headline"], play.live["sign"], play.ends) == ("Red lies 2", "ready", [])
    assert [play.shown(piece)["counts"] for piece in pieces] == [True, False, True, False]
    assert play.shown(pieces[0])["distance_mm"] == pytest.approx(np.hypot(20, 12), abs=0.5)
    before = play.picture()
    play.take(pieces[0])
    assert (play.ends, play.live["sign"]) == ([("red", 2, "final")], "clearing")
    kept = cv2.imdecode(np.frombuffer(play.table.pictures.read(play.game.ends[0].picture), np.uint8), 1)
    assert cv2.absdiff(kept, before).max() < 80  # no hand, and no piece missing


def test_clearing_in_handfuls_with_pauses_records_one_end_and_skips_nobody(tabletop):
    play = tabletop("coin")
    for piece in play.play_end():
        play.take(piece)
    assert (play.ends, play.shots, play.game.turn) == ([("red", 2, "final")], [], "red")
    assert play.live["sign"] == "ready"


def test_a_hand_that_comes_rests_and_goes_leaves_the_same_pieces_and_turn(tabletop):
    play = tabletop("coin")
    play.shoot("red", (20, -12))
    play.shoot("blue", (-30, 40))
    before = [(piece["id"], piece["counts"]) for piece in play.live["pieces"]]
    signs = []
    play.reach((0, -10), hold=2, then=lambda: signs.append(play.live["sign"]))
    assert sorted((piece["id"], piece["counts"]) for piece in play.live["pieces"]) == before
    assert (signs, play.live["sign"], play.shots, play.game.turn) == (
        ["hand"],
        "ready",
        ["red", "blue"],
        "red",
    )


def test_nothing_changes_over_a_hundred_noisy_frames(tabletop):
    play = tabletop("coin")
    play.shoot("red", (0, 22))  # each on a ring of its own colour
    play.shoot("blue", (84, 0))
    serial = play.table.snapshot.serial
    play.wait(10)
    assert (play.table.snapshot.serial, play.shots) == (serial, ["red", "blue"])


def test_a_coin_that_spins_in_place_is_not_at_rest(tabletop):
    play = tabletop("coin")
    coin = play.launch("red")
    play.glide({coin: (0, 52)})
    play.wait(3)
    assert (play.shots, play.live["sign"]) == ([], "moving")
    coin.spinning = False
    play.wait()
    assert play.shots == ["red"]


def test_a_creeping_stone_is_not_at_rest(tabletop):
    play = tabletop("table")
    stone = play.launch("red")
    play.glide({stone: (160, 0)})
    for _ in range(20):
        stone.at = stone.at[0] - 0.3, 0
        play.frame()
    assert play.shots == []


@pytest.mark.parametrize("away_s", [1.5, 4])
def test_a_coin_that_spins_out_of_view_and_comes_back_is_one_shot(tabletop, away_s):
    play = tabletop("coin")
    coin = play.launch("red")
    play.glide({coin: (-60, -330)}, 1.2)
    play.wait(away_s)
    play.glide({coin: (0, -50)}, 1.0)
    coin.spinning = False
    back_s = play.frames / 10
    play.wait()
    assert (play.shots, play.calls, play.live["headline"]) == (["red"], [], "Red lies 1")
    assert play.game.play.shots[0].at_s > back_s


def test_a_piece_keeps_its_identity_when_its_own_team_knocks_it_on(tabletop):
    play = tabletop("table")
    first = play.shoot("red", (150, 0))
    identity = play.shown(first)["id"]
    second = play.shoot("red", (170, 0), hits=(first, (0, 0)))
    assert play.shown(first)["id"] == identity != play.shown(second)["id"]


def test_a_piece_knocked_out_of_the_picture_is_dropped(tabletop):
    play = tabletop("coin")
    red = play.shoot("red", (0, -20))
    play.shoot("blue", (8, 2), hits=(red, (-100, -280)))
    assert [piece["colour"] for piece in play.live["pieces"]] == ["blue"]
    assert (play.shots, play.calls) == (["red", "blue"], [(2, "out_of_play")])


def test_a_piece_that_a_broom_covered_is_no_shot_when_it_shows_again(tabletop):
    play = tabletop("coin")
    play.shoot("red", (0, 52))
    play.broom = 0, 52
    play.wait()
    play.broom = None
    play.wait()
    assert (play.shots, len(play.live["pieces"]), play.live["headline"]) == (["red"], 1, "Red lies 1")


def test_two_shots_with_no_rest_between_them_are_both_counted(tabletop):
    play = tabletop("table")
    play.shoot("red", (0, 40), rest=False)
    play.shoot("yellow", (50, -40))
    assert play.shots == ["red", "yellow"]


def test_people_who_fidget_beside_the_board_do_not_hold_up_the_call(tabletop):
    play = tabletop("coin")
    play.shoot("red", (20, -12), rest=False)
    for step in range(10):
        play.hand = 212, 20 * (step % 3)
        play.frame()
    assert play.shots == ["red"]


def test_the_team_that_is_seen_to_start_an_end_is_its_starter(tabletop):
    play = tabletop("table")
    play.shoot("yellow", (0, 40))
    assert (play.game.first, play.game.turn) == ("yellow", "red")


def test_a_sloppy_game_of_coins_ends_with_the_right_score(tabletop):
    play = tabletop("coin", pieces=3, ends=2)
    play.shoot("red", (20, -12))
    play.shoot("red", (-8, 50))  # out of turn
    lost = play.shoot("blue", (-185, 0))
    play.take(lost, rest=False)
    lost.at = -150, -20
    play.pieces.append(lost)
    play.glide({lost: (330, 60)}, 0.5)  # tossed back across the board
    play.pieces.remove(lost)
    play.wait(3)
    play.broom = -120, 30  # left on the board
    play.wait()
    play.put("blue", (128, -128))  # waiting in a corner
    play.shoot("blue", (-30, -28))
    play.shoot("red", (84, 20))
    play.shoot("blue", (40, -72))
    assert play.shots == ["red", "red", "blue", "blue", "red", "blue"]
    play.broom = None
    play.clear()
    assert (play.ends, play.calls) == ([("red", 1, "final")], [(3, "out_of_play")])

    play.shoot("red", (60, 50))
    play.shoot("blue", (0, 20))
    play.shoot("red", (-80, -20))
    play.shoot("blue", (10, -30))
    play.clear()  # swept up early
    assert play.ends[1] == ("blue", 2, "shots_missing")
    assert (play.game.totals, play.game.winner) == ({"red": 1, "blue": 2}, None)
    play.tell(EndCorrected(2, "blue", 2))
    assert play.game.winner == "blue"


def test_a_stone_slid_back_up_the_sheet_is_no_shot(tabletop):
    play = tabletop("table")
    play.shoot("red", (0, 40))
    dead = play.shoot("yellow", (RAIL, -60))
    play.take(dead)
    play.pieces.append(dead)
    play.glide({dead: (190, -60)})
    play.wait()
    assert (play.shots, play.ends) == (["red", "yellow"], [])
    assert play.shown(dead)["state"] == "spare"


def test_a_shot_that_is_picked_up_and_played_again_counts_once(tabletop):
    play = tabletop("table")
    play.take(play.shoot("red", (0, 40)))
    play.shoot("red", (10, 0))
    assert (play.shots, play.ends) == (["red"], [])


def test_pieces_swept_into_a_heap_are_scored_as_they_lay_before(tabletop):
    play = tabletop("coin")
    pieces = play.play_end()
    for x in range(-60, 80, 30):
        play.hand = x, -70
        play.frame()
    play.hand = None
    for piece, at in zip(pieces, [(120, 0), (60, 0), (120, 30), (90, 15)], strict=True):
        piece.at = at
    play.wait()
    play.clear()
    assert (play.ends, play.shots) == ([("red", 2, "final")], [])


def test_the_next_end_may_begin_with_no_rest_after_the_clearing(tabletop):
    play = tabletop("table")
    play.play_end()
    play.clear(rest=False)
    play.shoot("red", (60, 60))
    assert (play.ends, play.shots) == ([("red", 2, "final")], ["red"])


def test_a_dead_heat_is_provisional_and_later_ends_go_on(tabletop):
    play = tabletop("coin", pieces=1)
    play.shoot("red", (52, 0))
    play.shoot("blue", (-52, 0))
    assert play.live["headline"] == "Too close to call"
    play.clear()
    play.shoot("red", (52, 0))
    play.shoot("blue", (-20, 0))
    play.clear()
    assert [end.reason for end in play.game.ends] == ["too_close", None]
    assert play.ends[1] == ("blue", 1, "final")


@both_games
def test_an_end_swept_up_before_its_last_shot_was_seen_at_rest_is_provisional(tabletop, game):
    play = tabletop(game)
    red, other = play.teams
    for colour, at in [(red, (20, -12)), (other, (-52, 20)), (red, (-8, 28))]:
        play.shoot(colour, at)
    play.shoot(other, (-10, -10), rest=False)
    play.clear()
    assert (play.ends, len(play.game.ends[0].play.shots)) == ([("red", 2, "no_clear_view")], 4)


def test_one_piece_too_many_asks_for_review_and_play_goes_on(tabletop):
    play = tabletop("table", pieces=1)
    for colour, at in [("red", (20, 0)), ("red", (0, 50)), ("yellow", (-60, -40))]:
        play.shoot(colour, at)
    play.clear()
    play.shoot("red", (0, 40))
    assert (play.ends, play.shots) == ([("red", 1, "too_many_pieces")], ["red"])


def test_a_piece_set_down_by_hand_is_no_shot_and_never_scores_unasked(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (50, 0))
    play.put("yellow", (-15, 0))
    play.shoot("yellow", (0, 84))
    play.clear()
    assert play.ends == [("red", 1, "stray_piece")]


def test_an_end_with_nothing_left_on_the_sheet_is_a_blank(tabletop):
    play = tabletop("table", pieces=1)
    play.take(play.shoot("red", (RAIL, 0)))
    assert play.ends == []
    play.take(play.shoot("yellow", (RAIL, 40)))
    assert play.ends == [(None, 0, "final")]


def test_warm_up_shots_never_score(tabletop):
    play = tabletop("table", pieces=1, started=False)
    play.shoot("yellow", (0, 0))
    assert (play.live["stage"], play.live["headline"]) == ("practice", "Yellow lies 1")
    play.start()
    play.wait(0.1)
    play.clear()
    play.shoot("red", (50, 0))
    assert (play.ends, play.shots, play.live["headline"]) == ([], ["red"], "Red lies 1")


def test_nothing_that_happens_in_a_pause_is_a_shot(tabletop):
    play = tabletop("table")
    play.shoot("red", (50, 0))
    play.follower.pause(True)
    tried = play.shoot("yellow", (0, -30))
    assert play.live["sign"] == "paused"
    play.follower.pause(False)
    play.wait()
    assert (play.shots, play.live["headline"], play.shown(tried)["state"]) == (["red"], "Red lies 1", "spare")
    play.take(tried)
    play.shoot("yellow", (0, 60))
    assert (play.shots, play.ends) == (["red", "yellow"], [])


def test_an_end_that_is_replayed_leaves_no_trace(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (20, 0))
    play.shoot("yellow", (0, 60))
    play.tell(EndReplayed(1))
    play.clear()
    assert (play.ends, play.shots) == ([], [])


def test_the_camera_never_overwrites_or_repeats_an_end_that_players_entered(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (20, 0))
    play.shoot("yellow", (0, 60))
    play.tell(EndScored(1, "yellow", 1))
    play.clear()
    assert (play.ends, play.shots) == ([("yellow", 1, "final")], [])
    play.tell(Undone())
    play.wait()
    assert play.ends == []


def test_a_corrected_shot_count_is_believed(tabletop):
    play = tabletop("table")
    play.shoot("red", (20, 0))
    play.shoot("yellow", (0, 60))
    play.tell(ShotsCorrected(1, 4))  # two more fell short, out of the camera's view
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_the_opening_draw_names_a_winner_and_never_advances_the_end(tabletop):
    play = tabletop("table", pieces=1, opening_draw=True)
    play.shoot("red", (RAIL, 0))
    play.shoot("yellow", (190, 40))  # legal, though far from the house
    assert (play.game.draw_winner, play.shots) == ("yellow", [])
    play.clear()
    play.shoot("red", (20, 0))
    assert (play.ends, play.game.first, play.shots) == ([], "red", ["red"])


@both_games
def test_pieces_that_lie_there_before_the_camera_looks_are_taken_up(tabletop, game):
    play = tabletop(game, lying=[("red", (20, -12)), ("blue" if game == "coin" else "yellow", (-60, 30))])
    red, other = play.teams
    assert play.live["headline"] == "Red lies 1"
    play.shoot(red, (45, -8), hits=(play.pieces[0], (-40, -28)))
    play.shoot(other, (10, -70))
    play.clear()
    assert play.ends == [("red", 2, "final")]
    play.shoot(red, (20, -12))
    assert (play.shots, len(play.live["pieces"])) == (["red"], 1)


def test_a_hand_in_the_very_first_frames_does_not_haunt_the_board(tabletop):
    play = tabletop("coin", started=False)
    play.hand = 70, 60
    play.follower.eye.forget()
    play.wait()
    play.hand = None
    play.wait()
    play.start()
    play.shoot("red", (70, 70))
    assert (play.shots, play.live["sign"], len(play.live["pieces"])) == (["red"], "ready", 1)


def test_a_spare_coin_beside_the_board_takes_no_part(tabletop):
    play = tabletop("coin", lying=[("blue", (195, 40))])
    play.shoot("red", (20, -12))
    play.take(play.pieces[0])
    play.pieces.append(Piece("blue", (-190, -60)))
    play.wait(1.5)
    assert (play.shots, play.calls, play.ends) == (["red"], [], [])


def test_a_hand_over_a_piece_as_the_last_shot_stops_only_delays_the_clear_view(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (-20, 50))
    play.shoot("yellow", (30, -70), rest=False)
    play.reach((-20, 50), hold=1.5)
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_what_is_measured_is_the_mean_of_the_frames_at_rest(tabletop):
    play = tabletop("coin")
    eye, sight = Eye(play.table.snapshot.setup), None
    while sight is None:
        play.frames += 1
        sight = eye.see(play.picture(), play.frames / 10)
    bare_table = np.s_[:, :80, 1]
    assert sight.picture.bgr[bare_table].std() < 0.6 * play.picture()[bare_table].std()


def test_a_piece_set_down_just_after_a_shot_is_not_a_second_shot(tabletop):
    play = tabletop("table")
    play.shoot("red", (6, 5), rest=False)
    play.put("yellow", (177, 60))
    assert play.shots == ["red"]
