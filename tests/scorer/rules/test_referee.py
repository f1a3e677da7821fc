from hypothesis import given
from hypothesis import strategies as st

from scorer.rules.referee import Fate, draw_winner, is_guard, is_scratch, referee
from scorer.rules.terms import Options

ZONE = Options(free_guard_zone=True)
WORLD_ZONE = Options(free_guard_zone=True, world_curling_guard_zone=True)
PLAYED = Fate("red", was_played=True)
YELLOW_GUARD_OUT = Fate("yellow", "back_line", was_guard=True)


def kinds(shot, fates, options=ZONE):
    return [advice.kind for advice in referee(shot, "red", fates, options, "stone")]


def test_a_coin_that_stays_in_its_corner_and_touches_no_other_is_a_scratch():
    assert is_scratch(left_corner=False, touched_another=False)
    assert not is_scratch(left_corner=True, touched_another=False)
    assert not is_scratch(left_corner=False, touched_another=True)


def test_every_piece_that_a_shot_puts_out_is_called():
    fates = [Fate("red", "side_line", was_played=True), Fate("yellow", "back_line"), Fate("yellow")]
    assert kinds(9, fates) == ["out_of_play", "back_line"]


def test_a_guard_kicked_out_is_put_back_and_the_played_stone_removed_instead():
    [advice] = referee(4, "red", [PLAYED, YELLOW_GUARD_OUT, Fate("red")], ZONE, "stone")
    assert advice.message == "Put the yellow guard back and remove the red stone."
    assert (advice.kind, advice.removes, advice.restores) == ("free_guard_zone", 0, (1,))


def test_a_guard_call_stands_alone_even_if_the_played_stone_went_out_too():
    assert kinds(2, [Fate("red", "back_line", was_played=True), YELLOW_GUARD_OUT]) == ["free_guard_zone"]


def test_guards_may_be_kicked_out_from_the_fifth_stone_on():
    assert kinds(5, [PLAYED, YELLOW_GUARD_OUT]) == ["back_line"]


def test_a_guard_may_be_moved_so_long_as_it_stays_in_play():
    assert kinds(2, [PLAYED, Fate("yellow", was_guard=True)]) == []


def test_the_rulebooks_zone_runs_to_the_tee_line_house_included():
    assert is_guard(-50, 50, 13, 100, ZONE)
    assert not is_guard(-12, 120, 13, 100, ZONE)
    assert not is_guard(40, 140, 13, 100, ZONE)


def test_world_curlings_zone_leaves_out_the_house_and_own_guards_and_lasts_five_stones():
    assert not is_guard(-110, 110, 13, 100, WORLD_ZONE)
    assert is_guard(-120, 120, 13, 100, WORLD_ZONE)
    assert kinds(3, [PLAYED, Fate("red", "back_line", was_guard=True)], WORLD_ZONE) == ["back_line"]
    [advice] = referee(5, "red", [PLAYED, YELLOW_GUARD_OUT, Fate("red")], WORLD_ZONE, "stone")
    assert advice.restores == (1, 2)


def test_the_opening_draw_goes_to_the_nearer_legal_stone():
    assert draw_winner([("red", 180), ("yellow", 150)]) == "yellow"
    assert draw_winner([("red", 180)]) == "red"
    assert draw_winner([]) is None
    assert draw_winner([("red", 20), ("yellow", 20)]) is None


struck = st.builds(
    Fate,
    st.sampled_from(["red", "yellow"]),
    st.sampled_from([None, "back_line", "side_line"]),
    st.just(False),
    st.booleans(),
)


@given(st.integers(1, 16), st.lists(struck, max_size=4), st.sampled_from([Options(), ZONE, WORLD_ZONE]))
def test_each_piece_that_went_out_is_removed_or_put_back_exactly_once(shot, others, options):
    fates = [PLAYED, *others]
    advice = referee(shot, "red", fates, options, "stone")
    concerned = [index for each in advice for index in (each.removes, *each.restores)]
    assert len(concerned) == len(set(concerned))
    assert {index for index, fate in enumerate(fates) if fate.out_by} <= set(concerned)
