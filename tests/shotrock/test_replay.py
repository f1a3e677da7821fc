"""`shotrock replay`."""

import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from scorer.session import Session
from shotrock.cli import app
from tests.scorer.live.videos import FPS, SIZE, at_rest, one_end, stone


def replay(*arguments):
    return CliRunner().invoke(app, ["replay", *map(str, arguments)])


def write(path, frames, size):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, size)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """An end of one stone a side, and then a stone of each team in the house."""
    frames = [*one_end(), *at_rest(stone("yellow", 20, -50), stone("red", -40, 40)) * 3]
    return write(tmp_path_factory.mktemp("videos") / "game.avi", frames, SIZE)


def test_a_video_is_scored_with_no_game_sizes_or_teams_given(video):
    result = replay(video, "--pieces", 1, "--json")
    assert (result.exit_code, result.output.count("\n")) == (0, 1)
    game = json.loads(result.output)
    assert game["ends"] == [{"first": "yellow", "team": "yellow", "points": 1, "shots": 2}]
    assert (game["game"], game["totals"]) == ("table", {"red": 0, "yellow": 1})
    assert game["calls"] == [{"end": 1, "shot": 2, "kind": "back_line"}]
    # The first stone stops at 1.65 s.
    assert game["shots"][0] == {"end": 1, "shot": 1, "team": "yellow", "at_s": pytest.approx(2.1, abs=0.2)}


def test_without_json_the_game_is_told_in_words_and_stops_at_its_last_end(video):
    result = replay(video, "--game", "table", "--teams", "red,yellow", "--pieces", 1, "--ends", 1)
    assert result.output.splitlines() == [
        "End 1: yellow scores 1 (yellow first, 2 shots).",
        "  Shot 2: The red stone reached the back line, so it is out of play.",
        "Total: red 0, yellow 1.",
    ]


def test_where_no_rest_tells_the_game_it_asks_only_if_the_score_hangs_on_it(video, tmp_path, monkeypatch):
    monkeypatch.setattr("scorer.scoring.pipeline.stones_probability", lambda *_: 0.9)
    flags = "--ends", 1, "--pieces", 1, "--teams", "red,yellow"
    assert "yellow scores 1" in replay(video, *flags).output
    short = replay(write(tmp_path / "short.avi", one_end((10, -125)), SIZE), *flags)
    assert (short.exit_code, "say which with --game" in short.output) == (1, True)


def test_a_video_that_cannot_be_scored_gets_one_sentence(tmp_path):
    blank = write(tmp_path / "blank.avi", [np.full((120, 160, 3), 128, np.uint8)] * 12, (160, 120))
    for arguments, status, words in [
        ([blank], 1, "No curling house"),
        ([tmp_path / "missing.mp4"], 1, "no file"),
        ([tmp_path], 1, "is a folder"),
        ([blank, "--game", "coin", "--free-guard-zone"], 2, "--game table"),
    ]:
        result = replay(*arguments)
        assert (result.exit_code, words in result.output, result.output.count("\n")) == (status, True, 1)


def test_a_replay_can_say_why(video):
    result = replay(video, "--pieces", 1, "--explain")
    assert "The chosen story" in result.output
    assert "a shot out of play" in result.output


def test_a_filmed_game_is_saved_in_history_with_its_picture(tmp_path):
    film = write(tmp_path / "end.avi", one_end(), SIZE)
    result = replay(
        film, "--game=table", "--teams=red,yellow", "--pieces=1", "--save", "--data-dir", tmp_path
    )
    assert result.exit_code == 0
    with Session(tmp_path) as session:
        (game,) = (record.game for record in session.records())
        assert (game.winner, session.snapshot.game) == ("yellow", None)
        assert session.pictures.has(game.ends[0].picture)
