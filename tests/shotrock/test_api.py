"""The Python API. `score_image` is compared with the command in test_score.py."""

import json
import math

import pytest

import shotrock
from shotrock import EndScore, score_positions

TABLE = {"game": "table", "house_mm": 200, "piece_mm": 20}


def test_the_public_names_of_version_1_remain():
    first = {"EndScore", "Margin", "MeasuredPiece", "Result", "score_image", "score_positions"}
    assert first <= set(shotrock.__all__) <= set(dir(shotrock))


def test_official_ends_agree_but_for_those_known_to_be_misdrawn(shared):
    ends = [json.loads(line) for line in (shared / "rules/ends.jsonl").read_text().splitlines()]
    disagreeing = {
        end["id"]
        for end in ends
        if score_positions([(s["team"], s["x_mm"], s["y_mm"]) for s in end["stones"]], game="ice")
        != EndScore(**end["official"])
    }
    assert (len(ends), len(ends) - len(disagreeing)) == (2008, 1962)
    assert disagreeing <= set((shared / "rules/disagreements.txt").read_text().split())


def test_ice_knows_its_own_sizes():
    assert score_positions([("red", 0, 1974), ("red", 1975, 0)], game="ice") == EndScore("red", 1)


def test_a_coin_counts_at_any_distance():
    assert score_positions(iter([("red", 900, 0), ("blue", 0, 901)]), game="coin") == EndScore("red", 1)


def test_a_stone_on_the_back_line_is_out_even_though_it_is_in_the_house():
    stones = [("red", 0, 95), ("blue", 0, -105)]
    assert score_positions(stones, **TABLE) == EndScore("red", 1)
    assert score_positions(stones, **TABLE, back_line_mm=105) == EndScore("blue", 1)
    assert score_positions(stones, **TABLE, back_line_mm=105.1) == EndScore("red", 1)


def test_distances_that_are_equal_on_paper_tie():
    assert score_positions([("red", 4.5, 10.8), ("blue", 11.7, 0)]) == EndScore(None, 0)


@pytest.mark.parametrize(
    ("positions", "table", "words"),
    [
        ([], {"game": "table"}, "needs house_mm and piece_mm"),
        ([], {"game": "bowls"}, "choose from"),
        ([], {"game": "coin", "back_line_mm": 100}, "no back line"),
        ([("red", 1)], TABLE, "two finite numbers"),
        ([("red", math.nan, 1)], TABLE, "two finite numbers"),
        ([("red", "1", "2")], TABLE, "two finite numbers"),
        ([("red", 1, 1), ("Red", 9, 9)], TABLE, "spelt one way"),
        ([("a", 1, 1), ("b", 2, 2), ("c", 3, 3)], TABLE, "two teams"),
    ],
)
def test_a_wrong_argument_raises_a_value_error_that_names_it(positions, table, words):
    with pytest.raises(ValueError, match=words):
        score_positions(positions, **table)


def test_a_bad_file_is_a_result_but_a_bad_argument_is_an_exception():
    result = shotrock.score_image("absent.jpg")
    assert (result.image, result.status, result.reason, result.score) == (
        "absent.jpg",
        "error",
        "not_found",
        None,
    )
    with pytest.raises(ValueError, match="house_mm"):
        shotrock.score_image("absent.jpg", house_mm=-1)
    with pytest.raises(ValueError, match="cannot be opened"):
        shotrock.score_image("absent.jpg", board="absent.toml")
