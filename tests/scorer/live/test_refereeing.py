"""The referee's calls and the put-back guide."""

from dataclasses import replace

import pytest

from scorer.live.story.tracks import Motion, Track
from scorer.rules.events import CallAnswered, CallMade
from tests.scorer.live.tabletop import RAIL, Piece


def test_a_coin_that_topples_in_its_corner_is_a_scratch_and_no_shot(tabletop):
    play = tabletop("coin")
    coin = play.launch("red")
    play.glide(coin, (-120, 122))
    play.rest()
    assert (play.calls, play.shots) == ([(1, "scratch")], [])
    play.take(coin)
    play.shoot("red", (20, 0))
    assert (play.shots, play.ends, play.game.calls[0].answer) == (["red"], [], "done")


def test_a_scratch_that_settles_a_little_further_is_called_once(tabletop):
    play = tabletop("coin")
    coin = play.launch("red")
    for at in ((-120, 122), (-117, 121)):
        play.glide(coin, at)
        play.rest()
    assert play.calls == [(1, "scratch")]


def test_a_coin_set_down_in_a_corner_is_waiting(tabletop):
    play = tabletop("coin")
    waiting = play.put("red", (-128, 128))
    assert (play.calls, play.shots, play.shown(waiting)["state"]) == ([], [], "spare")
    play.pieces.remove(waiting)
    play.shoot("red", (20, 0))
    assert (play.calls, play.shots) == ([], ["red"])


def test_a_coin_spun_into_a_corner_is_in_play(tabletop):
    play = tabletop("coin")
    play.shoot("red", (130, -130))
    assert (play.calls, play.shots, play.live["headline"]) == ([], ["red"], "Red lies 1")


def test_taking_away_a_coin_that_is_off_the_board_is_not_clearing_even_after_the_last_shot(tabletop):
    play = tabletop("coin", pieces=1)
    play.shoot("red", (20, 0))
    play.take(play.shoot("blue", (-190, -20)))
    assert (play.calls, play.ends) == ([(2, "out_of_play")], [])
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_a_coin_that_leaves_the_picture_for_good_is_a_shot_out_of_play(tabletop):
    play = tabletop("coin")
    play.shoot("red", (-60, -330))
    assert (play.shots, play.calls) == (["red"], [(1, "out_of_play")])


@pytest.mark.parametrize(
    ("to", "kind"),
    [
        ((290, 0), "hog_line"),
        ((243, 0), "hog_line"),
        ((-97, 0), "back_line"),
        ((60, -128), "out_of_play"),
        ((20, -210), "out_of_play"),
    ],
)
def test_a_stone_on_or_over_a_line_is_called(tabletop, to, kind):
    play = tabletop("table")
    play.shoot("red", to)
    assert (play.shots, play.calls, play.live["headline"]) == (["red"], [(1, kind)], "No stones in play")


def test_a_coin_that_is_seen_again_only_as_it_leaves_the_board_is_out_of_play(tabletop):
    play = tabletop("coin")
    coin = play.shoot("red", (60, 10), rest=False)
    coin.at = 142, 15
    play.glide(coin, (176, 15))
    play.pieces.clear()  # too far out for the detector
    play.rest()
    assert (play.shots, play.calls) == (["red"], [(1, "out_of_play")])


@pytest.mark.parametrize("hand_shows", [False, True])
def test_a_stone_that_barely_comes_into_view_is_a_shot_short_of_the_hog_line(tabletop, hand_shows):
    play = tabletop("table")
    if hand_shows:
        play.touch((340, 0))
    play.shoot("red", (326, 0))
    assert (play.shots, play.calls) == (["red"], [(1, "hog_line")])


def test_a_stone_that_turns_up_short_of_the_hog_line_was_a_shot_if_the_turns_say_so(tabletop):
    play = tabletop("table", pieces=3)
    play.shoot("red", (0, 40))
    play.pieces.append(short := Piece("yellow", (320, 0)))
    play.rest(3)
    play.take(short)
    play.shoot("red", (20, -40))
    play.shoot("yellow", (-40, 0))
    play.shoot("red", (60, 10))
    assert (play.shots, play.calls) == (["red", "yellow", "red", "yellow", "red"], [(2, "hog_line")])


def test_a_stone_that_rebounds_from_the_rail_stays_out(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (0, 80))
    stone = play.launch("yellow")
    play.glide(stone, (RAIL, 0), (-40, 0))
    play.rest()
    assert (play.calls, play.shown(stone)["state"]) == ([(2, "back_line")], "out")
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_one_tap_dismisses_a_call_and_the_stone_counts(tabletop):
    play = tabletop("table")
    play.shoot("red", (-94, 0))
    play.tell(CallAnswered(play.game.calls[0].id, "dismissed"))
    assert play.live["headline"] == "Red lies 1"


def test_a_stone_whose_track_goes_on_with_the_one_that_it_struck_has_not_rebounded(tabletop):
    play = tabletop("table")
    struck = play.shoot("red", (-50, 0))
    play.launch("yellow").at, struck.at = (-25, 0), (-135, 0)
    few_frames = Track((4.0, 4.3, 4.6), ((3.3, 0.0), (0.6, 0.0), (-1.3, 0.0)))
    play.motion = Motion((few_frames,))
    play.rest()
    assert play.live["headline"] == "Yellow lies 1"


def knock_out_a_guard(play):
    guard = play.shoot("red", (180, 0))
    return guard, play.shoot("yellow", (200, 0), hits=(guard, (RAIL, 0)))


def test_a_guard_is_put_back_with_a_guide_that_turns_green(tabletop):
    play = tabletop("table", pieces=4, free_guard_zone=True)
    guard, played = knock_out_a_guard(play)
    assert play.calls == [(2, "free_guard_zone")]
    assert play.game.calls[0].message == "Put the red guard back and remove the yellow stone."
    play.take(guard)
    guard = play.put("red", (150, 40))
    assert [target["reached"] for target in play.live["guide"]] == [False]
    play.move(guard, (181, 1))
    assert [target["reached"] for target in play.live["guide"]] == [True]
    play.take(played)
    assert (play.live["guide"], play.game.calls[0].answer) == (None, "done")
    assert (play.ends, play.shots, play.shown(guard)["state"]) == ([], ["red", "yellow"], "in_play")


def test_knocking_out_a_guard_of_ones_own_is_called_too(tabletop):
    play = tabletop("table", pieces=4, free_guard_zone=True)
    guard = play.shoot("red", (180, 0))
    play.shoot("yellow", (0, 60))
    play.shoot("red", (200, 0), hits=(guard, (RAIL, 0)))
    assert play.calls == [(3, "free_guard_zone")]


def test_without_the_zone_a_guard_is_simply_out(tabletop):
    play = tabletop("table", pieces=4)
    knock_out_a_guard(play)
    assert (play.calls, play.live["guide"]) == ([(2, "back_line")], None)


def test_players_who_ignore_a_guard_call_play_on(tabletop):
    play = tabletop("table", pieces=4, free_guard_zone=True)
    _, played = knock_out_a_guard(play)
    play.shoot("red", (0, 60))
    assert (play.live["guide"], play.shown(played)["state"], len(play.shots)) == (None, "in_play", 3)


def test_after_a_foul_the_coins_are_guided_back_and_scored_from_there(tabletop):
    play = tabletop("coin", pieces=1)
    red = play.shoot("red", (0, 20))
    play.shoot("blue", (22, 38), hits=(red, (-70, -40)))
    assert play.live["headline"] == "Blue lies 1"
    play.tell(CallMade(1, "missed_sweep", "blue", by="player"))
    play.tell(CallAnswered(play.game.calls[0].id, "put_back"))
    assert [(target["colour"], target["reached"]) for target in play.live["guide"]] == [("red", False)]
    play.take(red)
    play.put("red", (0, 20))
    assert (play.live["guide"], play.ends) == (None, [])
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_a_stone_removed_on_the_players_word_does_not_count_and_taking_it_is_not_clearing(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (0, 60))
    burned = play.shoot("yellow", (10, 0))
    play.tell(CallMade(1, "removed", "yellow", by="player"))
    play.take(burned)
    assert (play.ends, play.live["headline"]) == ([], "Red lies 1")
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_two_calls_on_one_shot_come_in_order_of_time(tabletop):
    play = tabletop("table")
    struck = play.shoot("red", (-40, 0))
    played = play.shoot("yellow", (-16, 20), hits=(struck, (RAIL, -30)), rest=False)
    play.glide(played, (-20, 130))
    play.rest()
    assert play.calls == [(2, "back_line"), (2, "out_of_play")]


def test_a_coin_that_leaves_the_board_by_its_own_corner_is_out_of_play_and_no_scratch(tabletop):
    play = tabletop("coin")
    play.shoot("red", (-205, 110))
    assert (play.shots, play.calls) == (["red"], [(1, "out_of_play")])


def test_a_scratch_is_called_on_a_print_whose_corner_areas_were_not_found(tabletop):
    play = tabletop("coin")
    play.board = replace(play.board, layout=replace(play.board.layout, corners=()))
    play.glide(play.launch("red"), (-115, 118))
    play.rest()
    assert (play.calls, play.shots) == ([(1, "scratch")], [])


@pytest.mark.parametrize("before", [0, 3])
def test_a_scratch_that_is_taken_for_a_shot_does_no_harm(tabletop, before):
    play = tabletop("coin")
    for number, at in enumerate([(20, -12), (-52, 20), (-8, 28), (40, -72)]):
        if number == before:
            play.take(play.shoot(play.teams[number % 2], (95, 95)))
        play.shoot(play.teams[number % 2], at)
    play.clear()
    assert (play.ends, len(play.game.ends[0].play.shots)) == ([("red", 2, "final")], 4)
