"""Shots, ends and clearing, as people play them."""

import pytest

from scorer.rules.events import EndCorrected
from tests.scorer.live.tabletop import RAIL, Piece

both_games = pytest.mark.parametrize("game", ["coin", "table"])


@both_games
def test_an_end_is_followed_and_recorded_when_clearing_begins(tabletop, game):
    play = tabletop(game)
    pieces = play.play_end()
    assert (play.live["headline"], play.live["sign"], play.ends) == ("Red lies 2", "ready", [])
    assert [play.shown(piece)["counts"] for piece in pieces] == [True, False, True, False]
    play.take(*pieces[:2])
    assert (play.ends, play.live["sign"], play.live["detail"]) == ([("red", 2, "final")], "clearing", "")


def test_a_struck_stone_that_is_first_seen_well_on_its_way_is_not_a_new_one(tabletop):
    play = tabletop("table")
    guard = play.shoot("red", (220, 0))
    play.glide(play.launch("yellow"), (322, 0), seconds=0.1)
    play.pieces[-1].at, guard.at = (232, 25), (170, -10)
    play.glide(guard, (-20, -70))
    play.rest()
    assert (play.shots, len(play.live["pieces"])) == (["red", "yellow"], 2)


def test_a_shot_that_stops_where_a_leftover_was_is_a_shot(tabletop):
    play = tabletop("coin")
    first, *others = play.play_end()
    play.take(*others)
    play.pieces.remove(first)  # by a hand that was too quick to see
    play.rest()
    play.shoot("red", (22, -10))
    assert play.shots == ["red"]


def test_an_end_that_has_been_played_out_is_recorded_when_the_video_stops(tabletop):
    play = tabletop("table")
    play.play_end()
    play.follower.finish()
    assert play.ends == [("red", 2, "final")]


def test_each_shot_keeps_its_path_and_the_position_after_it(tabletop):
    play = tabletop("table")
    first = play.shoot("red", (100, 0))
    play.shoot("yellow", (120, 10), hits=(first, (0, -20)))
    trace = play.game.play.shots[1].trace
    assert (trace.path[-1][1:], [knocked.colour for knocked in trace.knocked]) == ((1.2, 0.1), ["red"])
    assert [(piece.colour, piece.counts) for piece in trace.pieces] == [("red", True), ("yellow", False)]


def test_a_hand_that_comes_rests_and_goes_leaves_the_same_pieces_and_turn(tabletop):
    play = tabletop("coin")
    play.shoot("red", (20, -12))
    play.shoot("blue", (-30, 40))
    before = play.live["pieces"]
    play.touch((0, 0), 80)
    play.cover("hand", (0, 0), 60)
    play.rest()
    assert [piece["hidden"] for piece in play.live["pieces"]] == [True, True]
    play.covers.clear()
    play.touch((0, 0), 80)
    play.rest()
    assert (play.live["pieces"], play.shots, play.game.turn) == (before, ["red", "blue"], "red")


@pytest.mark.parametrize("rests_meanwhile", [False, True])
def test_a_coin_that_spins_out_of_view_and_comes_back_is_one_shot(tabletop, rests_meanwhile):
    play = tabletop("coin")
    coin = play.shoot("red", (-60, -330), rest=rests_meanwhile)
    play.glide(coin, (0, -50), seconds=1.2)
    play.rest()
    assert (play.shots, play.calls, play.live["headline"]) == (["red"], [], "Red lies 1")
    assert play.game.play.shots[0].at_s == pytest.approx(play.at_s, abs=0.5)


def test_a_coin_that_was_taken_for_at_rest_and_is_then_swept_is_one_shot(tabletop):
    play = tabletop("coin")
    coin = play.shoot("red", (-70, 40))
    play.glide(coin, (0, 10))
    play.rest()
    assert (play.shots, play.game.play.shots[0].at_s) == (["red"], pytest.approx(play.at_s, abs=0.01))


def test_a_sloppy_game_of_coins_ends_with_the_right_score(tabletop):
    play = tabletop("coin", pieces=3, ends=2)
    play.shoot("red", (20, -12))
    play.shoot("red", (-8, 50))  # out of turn
    lost = play.shoot("blue", (-185, 0))
    play.move(lost, (-150, -20), rest=False)
    play.glide(lost, (330, 60), seconds=0.5)  # tossed back across the board
    play.rest()
    play.cover("object", (-120, 30), 15)  # a broom
    play.put("blue", (128, -128))  # waiting in a corner
    play.shoot("blue", (-30, -28))
    play.shoot("red", (84, 20))
    play.shoot("blue", (40, -72))
    assert play.shots == ["red", "red", "blue", "blue", "red", "blue"]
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
    play.touch(dead.at)
    play.glide(dead, (190, -60))
    play.rest()
    assert (play.shots, play.ends, play.shown(dead)["state"]) == (["red", "yellow"], [], "spare")


def test_pieces_swept_into_a_heap_are_scored_as_they_lay_before(tabletop):
    play = tabletop("coin")
    for piece, at in zip(play.play_end(), [(120, 0), (60, 0), (120, 30), (90, 15)], strict=True):
        play.move(piece, at, rest=False)
    play.rest()
    play.clear()
    assert (play.ends, play.shots) == ([("red", 2, "final")], [])


def test_a_hand_that_changes_the_score_and_leaves_it_so_is_asked_about(tabletop):
    play = tabletop("coin")
    play.move(play.play_end()[1], (0, -5))
    play.at_s += 10
    play.clear()
    assert play.ends == [("red", 2, "moved_by_hand")]


def test_a_last_coin_that_a_broom_moves_on_after_it_seemed_at_rest_is_asked_about(tabletop):
    play = tabletop("coin")
    coin = play.play_end()[-1]
    play.touch(coin.at)
    play.glide(coin, (-5, -8))
    play.rest()
    play.clear()
    assert play.ends == [("red", 2, "moved_by_hand")]


def test_a_jolt_after_the_last_shot_does_not_change_the_score(tabletop):
    play = tabletop("coin")
    coin = play.play_end()[1]
    play.at_s += 8
    coin.at = -12, -2
    play.rest()
    play.clear()
    assert play.ends == [("red", 2, "final")]


def test_spare_coins_beside_the_board_and_in_its_corners_take_no_part(tabletop):
    waiting = [("red", (-195, 40)), ("blue", (195, 40)), ("red", (-128, -128)), ("blue", (128, -128))]
    play = tabletop("coin", lying=waiting)
    for spare, at in zip(list(play.pieces), [(20, -12), (-52, 20), (-8, 28), (40, -72)], strict=True):
        play.take(spare, rest=spare.colour == "red")
        play.shoot(spare.colour, at)
    play.clear(rest=False)
    play.pieces = [Piece(colour, at) for colour, at in waiting]
    play.rest()
    assert (play.ends, play.shots, play.calls) == ([("red", 2, "final")], [], [])


@both_games
@pytest.mark.parametrize("sides", [[0], [1], [0, 1], [1, 0]])
@pytest.mark.parametrize("stays_in_play", [True, False])
def test_practice_shots_by_either_side_are_no_part_of_the_end(tabletop, game, sides, stays_in_play):
    play = tabletop(game)
    for side in sides:
        play.shoot(play.teams[side], (60 if stays_in_play else -165, 50 * side))
    play.clear()
    play.play_end()
    play.clear()
    [end] = play.game.ends
    assert (play.ends, end.first, len(end.play.shots), play.calls) == ([("red", 2, "final")], "red", 4, [])


@both_games
def test_a_forearm_and_a_mug_may_lie_on_the_board_for_a_whole_end(tabletop, game):
    play = tabletop(game)
    play.cover("hand", (120, -110))
    play.cover("object", (-70, -100), 30)
    play.play_end()
    play.clear()
    assert play.ends == [("red", 2, "final")]


@both_games
def test_a_last_piece_that_stops_under_a_forearm_is_asked_about(tabletop, game):
    play = tabletop(game)
    play.cover("hand", (0, -50))
    for colour, at in zip(2 * play.teams, [(70, 20), (-60, 60), (10, 60)], strict=False):
        play.shoot(colour, at)
    play.shoot(play.teams[1], (0, -40))
    play.clear()
    assert [reason for *_, reason in play.ends] == ["no_clear_view"]


def test_a_hand_over_a_piece_as_the_last_shot_stops_only_delays_the_clear_view(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (-20, 50))
    play.cover("hand", (-20, 50))
    play.shoot("yellow", (30, -70))
    assert play.live["detail"] == "A stone is out of the camera's sight."
    play.covers.clear()
    play.rest()
    play.clear()
    assert play.ends == [("red", 1, "final")]


@pytest.mark.parametrize(("to", "is_final"), [((RAIL, 0), True), ((-5, -5), False)])
def test_a_shot_too_many_is_asked_about_only_if_it_changes_the_score(tabletop, to, is_final):
    play = tabletop("table")
    play.play_end()
    play.shoot("yellow", to)
    play.clear()
    assert [state == "final" for *_, state in play.ends] == [is_final]


def test_warm_up_shots_never_score(tabletop):
    play = tabletop("table", pieces=1, started=False)
    play.shoot("yellow", (0, 0))
    assert (play.live["stage"], play.live["headline"]) == ("practice", "Yellow lies 1")
    play.start()
    play.clear()
    play.shoot("red", (50, 0))
    assert (play.ends, play.shots, play.live["headline"]) == ([], ["red"], "Red lies 1")


def test_clearing_in_handfuls_with_pauses_records_one_end_and_skips_nobody(tabletop):
    play = tabletop("coin")
    for piece in play.play_end():
        play.take(piece)
    assert (play.ends, play.shots, play.game.turn) == ([("red", 2, "final")], [], "red")
    assert play.live["sign"] == "ready"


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


def test_two_shots_with_no_rest_between_them_are_both_counted(tabletop):
    play = tabletop("table")
    play.shoot("red", (0, 40), rest=False)
    play.shoot("yellow", (50, -40))
    assert play.shots == ["red", "yellow"]


def test_so_they_are_when_the_second_strikes_the_first_and_that_is_not_seen_to_move(tabletop):
    play = tabletop("coin")
    first = play.shoot("red", (30, -90), rest=False)
    play.shoot("blue", (30, -70), rest=False)
    first.at = 30, -125
    play.rest()
    assert play.shots == ["red", "blue"]


@pytest.mark.parametrize("away", [(0, -168), (0, -300)], ids=["beside the board", "out of view"])
def test_a_coin_that_knocks_its_own_off_the_board_and_takes_its_place_is_a_shot(tabletop, away):
    play = tabletop("coin")
    own = play.shoot("red", (0, -120))
    play.shoot("blue", (30, 0), rest=False)
    play.shoot("red", (0, -112), rest=False)
    own.at = 0, -155  # it is first seen when it has left
    play.glide(own, (0, -162), away)
    play.rest()
    play.shoot("blue", (0, 70))
    play.clear()
    assert play.ends == [("blue", 2, "final")]


def test_a_coin_that_is_knocked_off_too_fast_to_be_seen_costs_nothing_where_it_did_not_count(tabletop):
    play = tabletop("coin")
    own = play.shoot("red", (0, -120))
    play.shoot("blue", (30, 0))
    play.shoot("red", (0, -105), rest=False)
    play.pieces.remove(own)
    play.rest()
    play.shoot("blue", (0, 70))
    play.clear()
    assert play.ends == [("blue", 2, "final")]


def test_the_team_that_is_seen_to_start_an_end_is_its_starter(tabletop):
    play = tabletop("table")
    play.shoot("yellow", (0, 40))
    assert (play.game.first, play.game.turn) == ("yellow", "red")


def test_a_shot_that_is_picked_up_and_played_again_counts_once(tabletop):
    play = tabletop("table")
    play.take(play.shoot("red", (0, 40)))
    play.shoot("red", (10, 0))
    assert (play.shots, play.ends) == (["red"], [])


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


def test_a_piece_set_down_just_after_a_shot_is_not_a_second_shot(tabletop):
    play = tabletop("table")
    play.shoot("red", (6, 5), rest=False)
    play.put("yellow", (177, 60))
    assert play.shots == ["red"]


def test_the_pieces_a_side_are_learnt_from_the_first_end_and_offered(tabletop):
    play = tabletop("table", pieces=4)
    for _ in range(2):
        play.play_end()
        play.clear()
    assert play.ends == [("red", 2, "shots_missing"), ("red", 2, "final")]
    assert play.live["offer"]["says"] == {"pieces": 2}


@pytest.mark.parametrize("missed", [1, 2, 3])
def test_a_film_that_starts_in_mid_end_infers_who_was_first(tabletop, missed):
    shots = [("yellow", (-52, 20)), ("red", (20, -12)), ("yellow", (40, -72)), ("red", (-8, 28))]
    play = tabletop("table", lying=shots[:missed])
    for colour, at in shots[missed:]:
        play.shoot(colour, at)
    play.clear()
    play.follower.finish()
    assert [(end.first, end.team, end.points) for end in play.game.ends] == [("yellow", "red", 2)]
