"""Several photos, or a video, as one measurement."""

import io
import json
import math
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import shotrock
from shotrock import EndScore
from tests.scorer.pieces.ends import lying
from tests.views import STONES, end_of, film, frame_of, photo_of, seen_from, sides

CLOSE, CLEAR = end_of(1.2), end_of(12)
RED_1, BLUE_1 = EndScore("red", 1), EndScore("blue", 1)


def together(*scenes, **flags):
    return shotrock.score_views([*map(photo_of, scenes)], **STONES | flags)


def covered(scene, x_mm, y_mm):
    return replace(scene, props=(lying("card", (x_mm, y_mm), 24, (40, 140, 70), height_mm=15),))


def test_views_from_three_sides_call_a_gap_that_one_cannot():
    one, three = together(sides(CLOSE)[0]), together(*sides(CLOSE))
    assert (one.status, one.views) == ("too_close", 1)
    assert (three.status, three.score, three.views) == ("scored", RED_1, 3)
    assert three.margin.uncertainty < one.margin.uncertainty / 2
    assert abs(three.margin.gap - 0.012) < three.margin.uncertainty
    assert (
        max(math.dist(a.px, b.px) for a in one.pieces[2:] for b in three.pieces[2:] if a.colour == b.colour)
        < 4
    )


def test_a_dead_heat_stays_one():
    assert together(*sides(end_of(0))).status == "too_close"


def test_copies_of_a_photo_are_no_surer_than_it():
    one, copies = together(sides(CLOSE)[0]), together(*sides(CLOSE)[:1] * 6)
    assert copies.views == 6
    assert copies.confidence == pytest.approx(one.confidence, abs=2e-3)
    assert copies.margin.uncertainty == pytest.approx(one.margin.uncertainty, rel=1e-3)


def test_what_one_view_hides_another_shows():
    first, second, _ = sides(CLEAR)
    first, second = covered(first, 0, 30), covered(second, 0, -42)
    assert {together(first).status, together(second).status} == {"needs_review"}
    both = together(first, second)
    assert (both.status, both.score, len(both.pieces)) == ("scored", RED_1, 4)


def test_what_every_view_hides_is_still_asked_about():
    assert together(*(covered(view, 0, 30) for view in sides(CLEAR))).status == "needs_review"


@pytest.mark.parametrize("other", [end_of(17), end_of(-15), end_of(12, ("blue", 20, 0))])
def test_pictures_of_different_positions_are_refused(other):
    result = together(sides(CLEAR)[0], sides(other)[1])
    assert (result.status, result.reason, result.score) == ("needs_review", "views_differ", None)


def test_a_view_without_the_house_is_passed_over_and_a_broken_one_is_named():
    first = photo_of(sides(CLEAR)[0])
    assert shotrock.score_views([first, np.full((99, 99, 3), 200, np.uint8)], **STONES).views == 1
    assert shotrock.score_views([first, b"words"], **STONES).message.startswith("View 2: The file is not")


def test_the_command_gives_one_line_with_the_first_name(tmp_path):
    names = [tmp_path / f"{number}.jpg" for number in range(2)]
    for name, view in zip(names, sides(CLEAR), strict=False):
        name.write_bytes(photo_of(view))
    command = [
        sys.executable,
        "-m",
        "shotrock",
        "score",
        *names,
        "--together",
        "--json",
        "--annotate",
        tmp_path,
    ]
    line = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (line["image"], line["views"], line["game"]) == (str(names[0]), 2, "table")


class TestAVideo:
    def test_gives_the_position_at_its_end(self, tmp_path):
        before, after = sides(end_of(-15)), sides(CLEAR)
        path = film(tmp_path / "end.avi", (before[0], 30), (after[1], 4), (after[2], 4))
        result = shotrock.score_image(path, **STONES)
        assert (result.status, result.score) == ("scored", RED_1)
        assert 1 < result.views <= 8
        assert math.dist(result.button_px, after[2].pixel(0, 0)) < 1

    def test_knows_that_a_place_was_bare_before_it_was_covered(self, tmp_path):
        view = sides(CLEAR)[0]
        hidden = covered(view, -25, 0)
        assert together(hidden).status == "needs_review"
        path = film(tmp_path / "end.avi", (view, 8), (hidden, 8))
        assert shotrock.score_image(path.read_bytes(), **STONES).status == "scored"

    def test_is_read_through_blur_and_up_to_where_the_board_is_lost(self, tmp_path):
        first, last = seen_from(CLEAR, -90), seen_from(CLEAR, 40)
        blurred, away = cv2.blur(frame_of(first), (25, 3)), np.full_like(frame_of(first), 90)
        path = film(tmp_path / "end.avi", (first, 20), (blurred, 3), (last, 2), (away, 25))
        result = shotrock.score_image(path, **STONES)
        assert (result.status, result.score) == ("scored", RED_1)
        assert math.dist(result.button_px, last.pixel(0, 0)) < 1

    def test_that_is_damaged_says_so(self):
        result = shotrock.score_image(b"\0\0\0\x18ftypisom" + bytes(99))
        assert (result.status, result.reason) == ("error", "damaged")


class TestPython:
    def test_takes_an_array_a_pillow_image_and_an_open_file(self):
        content = photo_of(sides(CLEAR)[0])
        image, written = Image.open(io.BytesIO(content)), io.BytesIO()
        written.write(content)
        expected = shotrock.score_image(content, **STONES)
        for given in (np.asarray(image)[..., ::-1], image, written):
            assert shotrock.score_image(given, **STONES) == expected

    @pytest.mark.parametrize(
        ("given", "words"),
        [
            (np.zeros((9, 9), np.uint8), r"\(9, 9\)"),
            (np.zeros((3, 9, 9), np.uint8), r"\(3, 9, 9\)"),
            (np.zeros((0, 9, 3), np.uint8), r"\(0, 9, 3\)"),
            (np.zeros((9, 9, 3), np.float32), "float32"),
            (io.StringIO("end"), '"rb"'),
            (None, "NoneType"),
            ([1, 2], "list"),
        ],
    )
    def test_names_a_wrong_shape_or_type(self, given, words):
        with pytest.raises(ValueError, match=words):
            shotrock.score_image(given)

    @pytest.mark.parametrize("given", [[], "end.jpg", np.zeros((9, 9, 3), np.uint8)])
    def test_wants_a_list_of_views(self, given):
        with pytest.raises(ValueError, match="score_views"):
            shotrock.score_views(given)
