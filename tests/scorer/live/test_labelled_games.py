"""Path-traced games and real webcam frames, on prints that the scripted frames do not have."""

import cv2
import pytest

from benchmarks.live_variants import CHANGES, read_and_true
from scorer.describing import describe_table
from scorer.live.eye import Eye


@pytest.mark.parametrize(("name", "ends"), [("coin-game", 1), ("short-game", 1), ("table-game", 1)])
def test_a_game_turned_mirrored_smaller_and_thinned_gives_its_true_record(shared, name, ends):
    read, true = read_and_true(shared / "games" / f"{name}.json", CHANGES, ends)
    assert read == true


def test_real_stones_are_found_against_the_real_empty_sheet_and_leave_no_ghosts(shared):
    eye, colours = Eye(describe_table(game="table", teams="orange,blue")), []
    for second, number in enumerate((4, 1, 4)):
        frame = cv2.imread(str(shared / "pictures" / "real" / f"tabletop-{number}.jpg"))
        [sight] = filter(None, [eye.see(frame, second + tenth / 10) for tenth in range(10)])
        colours.append(sorted(piece.colour for piece in sight.position.pieces))
    assert colours == [[], 4 * ["blue"] + 4 * ["orange"], []]
