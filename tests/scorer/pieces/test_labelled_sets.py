"""The labelled pictures: none is called wrongly, and most are called."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.accuracy import SIZES, ask_shotrock, read_cases

MAX_ERROR_MM = {"coin": 0.3, "table": 0.6}  # at the 95th percentile


def compared(folder, cases, sizes=SIZES):
    comparisons = [ask_shotrock(case, folder=folder, sizes=sizes) for case in cases]
    assert [one.case["image"] for one in comparisons if one.outcome == "wrong"] == []
    return comparisons


def called_share(comparisons):
    outcomes = Counter(one.outcome for one in comparisons)
    return outcomes["right"] / (outcomes["right"] + outcomes["uncalled"])


@pytest.mark.parametrize("has_ruler", [True, False])
def test_path_traced_ends_are_called_and_finely_measured(shared, has_ruler):
    folder = shared / "pictures" / "rendered"
    comparisons = compared(folder, read_cases(folder, None)[has_ruler::3], SIZES if has_ruler else ())
    assert called_share(comparisons) >= (0.85 if has_ruler else 0.75)
    for game, max_error_mm in MAX_ERROR_MM.items():
        errors_mm = [abs(error.mm) for one in comparisons if one.case["game"] == game for error in one.errors]
        assert np.percentile(errors_mm, 95) < (max_error_mm if has_ruler else 2.5 * max_error_mm)


def test_real_frames_are_read_rightly_unless_people_stand_in_the_house(shared):
    folder = shared / "pictures" / "real"
    comparisons = compared(folder, [case for case in read_cases(folder, None) if "status" not in case])
    assert called_share([one for one in comparisons if one.case["group"] == "tabletop"]) >= 0.6
    ice = [one.answer for one in comparisons if one.case["group"] == "ice"]
    assert sum(answer["confidence"] > 0.9 for answer in ice) >= len(ice) / 2


def test_photographed_coins_are_called(shared):
    comparisons = compared(shared / "coins", read_cases(shared / "coins", None)[::2])
    assert called_share(comparisons) >= 0.85


def test_a_round_tin_over_the_shot_coin_is_asked_about(shared):
    cases = [case for case in read_cases(shared / "uncut", None) if case["group"] == "on"]
    assert {one.outcome for one in compared(shared / "uncut", cases)} == {"refused"}
