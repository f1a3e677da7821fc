"""When the camera errs or is away, no wrong end is final, and the next end is right with no help."""

import json
import math
import os
from contextlib import suppress
from dataclasses import replace
from random import Random

import cv2
import numpy as np
import pytest

from scorer import position
from scorer.live.story.tracks import Motion
from scorer.rules import events
from scorer.rules.allowed import Refused
from tests.scorer.live.tabletop import RADIUS, RAIL, Piece

SEEDS = range(1500 if os.environ.get("HYPOTHESIS_PROFILE") == "explore" else 24)
SIX_SHOTS = [(20, -12), (-52, 20), (-8, 48), (40, -72), (70, 30), (-30, -70)]


def play_six_of_eight(play):
    for number, at in enumerate(SIX_SHOTS):
        play.shoot(play.teams[number % 2], at)


def play_eight(play):
    """The second team scores 1."""
    play_six_of_eight(play)
    play.shoot(play.teams[0], (0, 90))
    play.shoot(play.teams[1], (-5, 5))
    play.clear()


@pytest.mark.parametrize("game", ["coin", "table"])
def test_an_end_that_finished_while_the_server_was_stopped_is_asked_about(tabletop, tmp_path, game):
    play = tabletop(game, pieces=4, folder=tmp_path)
    play_six_of_eight(play)
    play.pieces.clear()
    play.restart()
    assert play.ends == [("red", 2, "shots_missing")]
    kept = cv2.imdecode(np.frombuffer(play.session.pictures.read(play.game.ends[0].picture), np.uint8), 0)
    assert kept.mean() == pytest.approx(6, abs=1)  # the picture with six pieces
    play_eight(play)
    assert play.ends[1:] == [(play.teams[1], 1, "final")]


def test_a_restart_in_the_next_end_asks_about_one_end_and_follows_the_other(tabletop, tmp_path):
    play = tabletop("table", pieces=4, folder=tmp_path)
    play_six_of_eight(play)
    play.pieces = [Piece("red", (150, 60)), Piece("yellow", (120, -60))]
    play.restart()
    assert (play.ends, play.shots) == ([("red", 2, "shots_missing")], ["red", "yellow"])


@pytest.mark.parametrize("memory", ["kept", "lost"])
def test_a_restart_in_mid_end_loses_nothing(tabletop, tmp_path, memory):
    play = tabletop("table", pieces=4, folder=tmp_path)
    play_six_of_eight(play)
    if memory == "lost":
        play.session.remember("live", '{"version": 99}')
    play.pieces.append(Piece("red", (0, 90)))
    play.restart()
    play.shoot("yellow", (-5, 5))
    play.clear()
    assert play.ends == [("yellow", 1, "final")]


def test_shots_played_while_the_camera_was_away_are_found_afterwards(tabletop):
    play = tabletop("table")
    first = play.shoot("red", (60, 0))
    play.shoot("yellow", (80, 10), hits=(first, (0, -20)), rest=False)
    play.shoot("red", (-40, 40), rest=False)
    play.away(10)
    play.rest()
    play.shoot("yellow", (RAIL, 0))
    play.clear()
    assert play.ends == [("red", 2, "final")]


def with_pieces(observation, pieces):
    return replace(observation, position=replace(observation.position, pieces=tuple(pieces)))


def once(play, fault):
    def faults(observation):
        play.faults = lambda observation: [observation]
        return fault(observation)

    play.faults = faults


def test_a_last_shot_and_a_clearing_that_both_go_unseen_are_asked_about_after_a_phantom_shot(tabletop):
    play = tabletop("coin")
    play.shoot("red", (20, -12))
    play.shoot("blue", (-52, 20))
    play.shoot("red", (-8, 28))
    play.glide(play.launch("blue"), (0, 100), (60, 260), seconds=2)  # a fingertip, which passes for a coin
    play.rest()
    play.pieces.clear()
    play.away(8)
    play.rest()
    play.rest(3)
    assert play.ends == [("red", 2, "no_clear_view")]


def spinning_last_coin(play, at):
    """It is tracked to a place, and no reading shows it there."""
    shot = play.shoot("red", (20, -12))
    play.shoot("blue", (-52, 20))
    play.shoot("red", (-8, 48))
    last = play.shoot("blue", at, rest=False)
    play.pieces.remove(last)
    play.rest()
    return shot, last


def test_a_last_coin_that_is_never_seen_at_rest_is_asked_about_however_far_out_it_seemed(tabletop):
    play = tabletop("coin")
    spinning_last_coin(play, (60, 90))
    play.clear()
    play.rest(3)
    assert [state != "final" for _, _, state in play.ends] == [True]


def test_a_last_coin_that_turns_up_late_is_what_moved_the_others(tabletop):
    play = tabletop("coin")
    shot, last = spinning_last_coin(play, (30, 20))
    play.at_s += 15
    shot.at = (0, -80)
    play.pieces.append(last)
    play.rest()
    play.clear()
    play.rest(3)
    assert play.ends == [("blue", 1, "final")]


def test_shots_after_two_phantom_ones_are_not_taken_for_a_clearing_and_a_new_end(tabletop):
    play = tabletop("coin", pieces=4)
    play_six_of_eight(play)
    for team in play.teams:
        play.glide(play.launch(team), (0, 100), (60, 260), seconds=2)
        play.rest()
    struck = play.pieces[0]
    play.shoot("red", (0, 90), rest=False)
    play.shoot("blue", (5, 2), hits=(struck, (90, -30)), rest=False)
    play.away(6)
    play.rest()
    play.rest(3)
    assert play.ends == []
    play.clear()
    play.rest(3)
    assert [state for _, _, state in play.ends] == ["moved_by_hand"]


@pytest.mark.parametrize("lost", [0, -1])
def test_a_piece_that_one_reading_misses_is_found_at_the_next(tabletop, lost):
    play = tabletop("coin", pieces=1)
    play.shoot("red", (20, 0))
    once(play, lambda seen: [with_pieces(seen, [seen.position.pieces[1 + lost]])])
    play.shoot("blue", (0, 60))
    assert (play.shots, len(play.live["pieces"])) == (["red", "blue"], 2)
    play.clear()
    assert play.ends == [("red", 1, "final")]


@pytest.mark.parametrize("game", ["coin", "table"])
def test_a_first_piece_that_shows_only_once_it_has_company_is_still_the_first_shot(tabletop, game):
    play = tabletop(game, pieces=1)
    play.faults = lambda seen: [with_pieces(seen, seen.position.pieces * (len(seen.position.pieces) > 1))]
    play.shoot("red", (20, 0))
    play.shoot(play.teams[1], (0, 60))
    assert play.shots == list(play.teams)
    play.clear()
    assert [end[:2] for end in play.ends] == [("red", 1)]


def test_a_first_coin_that_is_seen_only_as_it_topples_is_a_shot(tabletop):
    play = tabletop("coin", pieces=1)
    play.pieces.append(coin := Piece("red", (30, 0)))
    play.touch(coin.at)
    play.glide(coin, (20, 0), seconds=0.5)
    play.rest()
    assert play.shots == ["red"]


@pytest.mark.parametrize("off_mm", [(-190, 20), (-300, 20)], ids=["beside the board", "out of view"])
def test_a_coin_that_is_played_and_knocked_off_between_two_rests_was_a_shot(tabletop, off_mm):
    play = tabletop("coin")
    play.shoot("red", (20, -12))
    struck = play.shoot("blue", (-60, 20), rest=False)
    play.shoot("red", (-30, 20), hits=(struck, off_mm), rest=False)
    play.shoot("blue", (40, -72))
    play.clear()
    assert play.ends == [("red", 2, "final")]


def test_a_piece_that_every_reading_misses_is_asked_about_if_it_matters(tabletop):
    play = tabletop("coin", pieces=1)
    play.shoot("red", (20, 0))
    play.faults = lambda seen: [with_pieces(seen, seen.position.pieces[1:])]
    play.shoot("blue", (0, 60))
    play.clear()
    assert [reason for *_, reason in play.ends] == ["piece_missing"]


def faults_by(chance, play):
    def one_changed(seen, change):
        pieces = list(seen.position.pieces)
        if pieces:
            index = chance.randrange(len(pieces))
            pieces[index : index + 1] = change(pieces[index])
        return [with_pieces(seen, pieces)]

    def with_phantom(seen):
        at = np.divide(free_place(chance, play), 100)
        phantom = position.Piece(chance.choice(play.teams), (float(at[0]), float(at[1])), 0.001)
        return [with_pieces(seen, [*seen.position.pieces, phantom])]

    def other(colour):
        return play.teams[colour == play.teams[0]]

    return {
        "dropped": lambda seen: [],
        "doubled": lambda seen: [seen, seen],
        "no tracks": lambda seen: [replace(seen, motion=replace(seen.motion, tracks=()))],
        "no motion": lambda seen: [replace(seen, motion=Motion())],
        "missed": lambda seen: one_changed(seen, lambda piece: []),
        "recoloured": lambda seen: one_changed(
            seen, lambda piece: [replace(piece, colour=other(piece.colour))]
        ),
        "phantom": with_phantom,
        "blank": lambda seen: [with_pieces(seen, [])],
    }


def free_place(chance, play):
    """In play, clear of the other pieces, and at a distance of its own, so that no end is a tie."""
    while True:
        at = chance.uniform(-88, 100 if play.kind == "coin" else 200), chance.uniform(-100, 100)
        distances = [113, *(math.hypot(*piece.at) for piece in play.pieces)]
        is_clear = all(math.dist(at, piece.at) > 2.2 * RADIUS for piece in play.pieces)
        if is_clear and all(abs(math.hypot(*at) - distance) > 1 for distance in distances):
            return at


def out_place(chance, play):
    return chance.choice([(-170 if play.kind == "coin" else RAIL, chance.uniform(-100, 100)), (-60, -330)])


def is_in_play(piece):
    return piece.at[0] > -100 and piece.at[1] > -150


def play_at_random(chance, play, before_each):
    """A whole end with takeouts and pieces out of play. Gives its true score."""
    first = chance.randrange(2)
    for number in range(2 * play.terms.pieces):
        targets = [piece for piece in play.pieces if is_in_play(piece)]
        to = out_place(chance, play) if chance.random() < 0.1 and number else free_place(chance, play)
        hits = None
        if targets and chance.random() < 0.3:
            play.pieces.append(Piece("", to))
            struck, away = chance.choice(targets), chance.choice([out_place, free_place])(chance, play)
            play.pieces.pop()
            hits = (struck, away) if play.kind == "coin" or away[0] < struck.at[0] else None
        before_each(number)
        play.shoot(play.teams[(first + number) % 2], to, hits=hits)
        if chance.random() < 0.5 and (dead := [piece for piece in play.pieces if not is_in_play(piece)]):
            play.take(*dead)
    reach = math.inf if play.kind == "coin" else 100 + RADIUS
    order = sorted((math.hypot(*piece.at), piece.colour) for piece in play.pieces if is_in_play(piece))
    colours = [colour for distance, colour in order if distance < reach]
    points = next((count for count, colour in enumerate(colours) if colour != colours[0]), len(colours))
    before_each(2 * play.terms.pieces)
    if chance.random() < 0.5:
        play.take(*play.pieces[::2])
    play.clear()
    return (colours[0] if colours else None), points


@pytest.mark.parametrize("seed", SEEDS)
def test_no_wrong_end_is_final_and_the_end_after_a_fault_is_right(tabletop, seed):
    chance, play = Random(seed), tabletop("table" if seed % 2 else "coin", pieces=4, ends=99)
    kinds = faults_by(chance, play)
    planned = {chance.randrange(9): chance.choice(list(kinds)) for _ in range(chance.randint(1, 3))}
    truths = [play_at_random(chance, play, lambda step: step in planned and once(play, kinds[planned[step]]))]
    play.faults = lambda observation: [observation]
    truths.append(play_at_random(chance, play, lambda step: None))
    assert len(play.ends) == 2, planned
    assert play.ends[0][2] != "final" or play.ends[0][:2] == truths[0], planned
    assert play.ends[1] == (*truths[1], "final"), planned


def do_anything(play, chance):
    def place():
        return chance.randint(RAIL, 200), chance.randint(-140, 140)

    def answer(word):
        return [events.CallAnswered(call.id, word) for call in play.game.play.calls[-1:]]

    team, rest, end = chance.choice(play.teams), chance.random() < 0.8, play.game.next_end
    foul = "removed" if play.kind == "table" else "interference"
    entered = [
        events.Undone(),
        events.EndReplayed(end),
        events.ShotsCorrected(end, 3),
        events.EndScored(end, team, 1),
    ]
    deeds = [
        *[lambda: play.shoot(team, place(), rest=rest)] * 3,
        lambda: play.put(team, place()),
        lambda: play.clear(rest=rest),
        lambda: play.cover("hand", place()) if not play.covers else play.covers.clear(),
        lambda: play.away(chance.choice([2, 60])),
        lambda: play.follower.pause(chance.random() < 0.3),
        lambda: play.tell(events.CallMade(end, foul, team, by="player")),
        lambda: play.tell(*answer(chance.choice(["dismissed", "done", "put_back"]))),
        lambda: play.tell(chance.choice(entered)),
        lambda: play.correct("add", colour=team, at=(0.3, 0.3)),
    ]
    if piece := chance.choice(play.pieces or [None]):
        action = chance.choice(["remove", "recolour", "in_play", "out_of_play", "move", "in_house"])
        deeds += [
            *[lambda: play.shoot(team, place(), hits=(piece, np.add(place(), 0.5)), rest=rest)] * 3,
            lambda: play.take(piece, rest=rest),
            lambda: play.move(piece, place()),
            lambda: play.live["pieces"] and play.correct(action, piece, colour=team, at=(0.1, 0.2)),
        ]
    with suppress(Refused):
        chance.choice(deeds)()


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_nothing_that_players_do_blocks_the_game(tabletop, seed):
    on_sheet = seed % 2 == 1
    play, chance = tabletop("table" if on_sheet else "coin", ends=99, free_guard_zone=on_sheet), Random(seed)
    for _ in range(20):
        do_anything(play, chance)
        json.dumps(play.live, allow_nan=False)
    play.follower.pause(False)
    play.covers.clear()
    play.rest()
    for _ in range(2):  # the first may go to finish what was left
        play.clear()
        play.play_end()
    play.clear()
    assert play.ends[-1] == ("red", 2, "final")
