"""The accuracy benchmark counts what it says it counts."""

import json
import shlex
import sys
from xml.etree import ElementTree

import pytest

from benchmarks.accuracy import main
from benchmarks.accuracy_tally import compare, failures, table
from scenes import Piece, Scene, coin_board, save, truth
from scenes.samples import SAMPLES

CASE = truth(
    Scene(coin_board(), (Piece("red", 0, 20), Piece("blue", 50, 0), Piece("blue", 200, 0))), "end.jpg"
)


def answer(errors_mm=(0, 0), **changes):
    pieces = [
        piece | {"distance_mm": None, "distance": (piece["distance_mm"] + error) / 100, "uncertainty": 0.002}
        for piece, error in zip(CASE["pieces"], errors_mm, strict=False)
    ]
    margin = {"against": "piece", "pieces": [0, 1], "uncertainty": 0.003}
    return {"status": "scored", "score": CASE["score"], "pieces": pieces, "margin": margin} | changes


@pytest.mark.parametrize(
    ("case", "changes", "expected"),
    [
        ({}, {}, "right"),
        ({}, {"score": {"team": "red", "points": 2}}, "wrong"),
        ({}, {"status": "needs_review", "score": None}, "uncalled"),
        ({"deciding_gap_mm": 0.01}, {}, "wrong"),
        ({"deciding_gap_mm": 0.01}, {"status": "too_close"}, "refused"),
        ({"status": ["needs_review"]}, {}, "wrong"),
        ({"status": ["needs_review"]}, {"status": "needs_review"}, "refused"),
    ],
)
def test_only_a_confident_call_can_be_wrong(case, changes, expected):
    assert compare(CASE | case, answer(**changes)).outcome == expected


def test_errors_are_held_against_the_stated_intervals():
    comparison = compare(CASE, answer((0.1, -0.3)))
    assert [(round(error.mm, 6), error.covered) for error in comparison.errors] == [
        (0.1, True),
        (-0.3, False),
    ]
    assert (comparison.gap_error.mm, comparison.gap_error.covered) == (pytest.approx(-0.4), False)
    assert (
        " ".join(list(table([comparison]))[1].split())
        == "all 1 0 100.0% | 0 0 | 2 0.200 0.290 0.30 | 0.200 50.0% | 1 0.0%"
    )


@pytest.mark.parametrize("fault", [{"colour": "red"}, {"px": [0, 0]}])
def test_a_piece_of_the_wrong_team_or_place_is_both_missed_and_invented(fault):
    given = answer()
    given["pieces"][1] |= fault
    (line,) = failures([compare(CASE, given)])
    assert line.endswith("1 missed, 1 invented")


def test_a_folder_is_scored_beside_a_baseline_and_plotted(tmp_path, capsys):
    scene = SAMPLES["coin"]
    (tmp_path / "truth.jsonl").write_text(json.dumps(truth(scene, save(scene, tmp_path / "end.jpg").name)))
    always_blank = json.dumps({"status": "scored", "score": {"team": None, "points": 0}})
    baseline = shlex.join([sys.executable, "-c", f"print({always_blank!r})"])
    assert main([f"a <set>={tmp_path}", "--baseline", baseline, "--plot", str(tmp_path / "plot.svg")]) == 0
    ours, theirs = (row.split()[:6] for row in capsys.readouterr().out.splitlines() if row.startswith("all"))
    assert (ours, theirs) == (["all", "1", "0", "100.0%", "|", "0"], ["all", "1", "1", "100.0%", "|", "8"])
    assert "baseline, a <set>" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
