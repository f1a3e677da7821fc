"""Path-traced games, on prints that the scripted frames do not have."""

import pytest

from benchmarks.live_variants import CHANGES, read_and_true


@pytest.mark.parametrize(("name", "ends"), [("coin-game", 1), ("short-game", 1), ("table-game", 1)])
def test_a_game_turned_mirrored_smaller_and_thinned_gives_its_true_record(shared, name, ends):
    read, true = read_and_true(shared / "games" / f"{name}.json", CHANGES, ends)
    assert read == true
