"""The generator's own scoring, and what its random scenes promise."""

import ast
import io
import itertools
import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

import scenes
from scenes import DOME, HARDSHIPS, Piece, coin_board, jpeg, outcome, random_scene, render, table_sheet, truth
from scenes.samples import SAMPLES, profile

ROOT = Path(scenes.__file__).parent.parent
seeds = st.integers(0, 99_999)


def coins(*places):
    return outcome(coin_board(), [Piece(*place) for place in places])


def stones(*places):
    return outcome(table_sheet(), [Piece(*place, DOME) for place in places])


def test_each_piece_closer_than_the_other_team_s_best_counts():
    end = coins(("red", 0, 10), ("blue", 50, 0), ("red", -30, 0), ("red", 0, -53))
    assert (end.team, end.points, end.counts) == ("red", 2, (True, False, True, False))
    assert end.deciding_gap_mm == pytest.approx(3)


def test_a_dead_heat_and_an_empty_board_are_blank():
    heat = coins(("red", 18, 24), ("blue", -30, 0))
    assert (heat.team, heat.points, heat.deciding_gap_mm) == (None, 0, 0)
    assert (coins().team, coins().points) == (None, 0)


def test_a_coin_counts_anywhere_on_the_board_but_in_a_corner_area():
    end = coins(("red", 158, 0), ("blue", 0, 162), ("blue", 140, 140), ("red", 122, -122))
    assert (end.points, end.in_play) == (2, (True, False, False, True))


def test_a_stone_counts_only_if_it_touches_the_house():
    assert stones(("red", 112.5, 0)).points == 1
    beyond = stones(("red", 113.5, 0))
    assert (beyond.points, beyond.in_play, beyond.deciding_gap_mm) == (0, (True,), pytest.approx(0.5))


@pytest.mark.parametrize(
    ("clear", "touching"), [((0, 106), (0, 107)), ((126, 0), (127, 0)), ((0, -224), (0, -226))]
)
def test_a_stone_that_touches_a_line_is_out(clear, touching):
    assert stones(("red", *clear), ("red", *touching)).in_play == (True, False)


@given(seeds, st.booleans())
def test_a_random_end_has_no_overlaps_and_shows_all_that_is_in_play(seed, bulged):
    scene = random_scene(seed, bulged=bulged)
    line = json.loads(json.dumps(truth(scene), allow_nan=False))
    for a, b in itertools.combinations(scene.pieces, 2):
        assert math.dist((a.x_mm, a.y_mm), (b.x_mm, b.y_mm)) >= a.shape.diameter_mm
    shown = np.array([line["button_px"], *(piece["px"] for piece in line["pieces"] if piece["in_play"])])
    assert (shown > 0).all()
    assert (shown < scene.camera.size).all()


@given(seeds, st.sampled_from([0, 0.3, 1.5]))
def test_a_close_measure_has_the_gap_asked_for(seed, gap_mm):
    scene = random_scene(seed, gap_mm=gap_mm)
    assert outcome(scene.print, scene.pieces).deciding_gap_mm == pytest.approx(gap_mm, abs=1e-9)


def test_a_seed_always_gives_the_same_picture_and_another_seed_does_not():
    first, again, other = (render(random_scene(seed, view="overhead", size=(320, 240))) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.abs(first.astype(int) - other).mean() > 10


@pytest.mark.parametrize(
    "option",
    [{"hard": name} for name in HARDSHIPS] + [{"bulged": True}, {"hand": True}, {"broom": True}],
    ids=str,
)
def test_each_option_changes_the_picture(option):
    plain = {"seed": 5, "game": "coin", "view": "overhead", "size": (320, 240)}
    assert jpeg(random_scene(**plain, **option)) != jpeg(random_scene(**plain))


def test_a_phone_that_states_its_focal_length_writes_it_as_35_mm():
    def stated(scene):
        tags = Image.open(io.BytesIO(jpeg(scene))).getexif().get_ifd(ExifTags.IFD.Exif)
        return tags.get(ExifTags.Base.FocalLengthIn35mmFilm)

    assert stated(SAMPLES["table"]) == 27  # 1000 px, on a diagonal of 1600 px
    assert stated(SAMPLES["coin"]) is None


@pytest.mark.parametrize(
    ("name", "score"), [("coin", ("red", 2)), ("table", ("yellow", 3)), ("measure", ("orange", 1))]
)
def test_the_samples_are_what_their_readme_says(name, score):
    scene, path = SAMPLES[name], ROOT / "sample_images" / f"{name}.jpg"
    assert tuple(truth(scene)["score"].values()) == score
    assert path.with_suffix(".toml").read_text() == profile(scene, scene.pieces[0].shape)
    assert np.abs(np.asarray(Image.open(path), int)[..., ::-1] - render(scene)).mean() < 3


def test_the_command_writes_pictures_and_their_truth(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "scenes", tmp_path, "--seeds", "7:9", "--bulged"], cwd=ROOT, check=True
    )
    lines = [json.loads(line) for line in (tmp_path / "truth.jsonl").read_text().splitlines()]
    assert [line["image"] for line in lines] == sorted(path.name for path in tmp_path.glob("*.jpg"))
    assert lines[1] == {"seed": 8} | truth(random_scene(8, bulged=True), "000008.jpg")


def test_the_generator_imports_nothing_of_the_product():
    nodes = [
        node for path in (ROOT / "scenes").glob("*.py") for node in ast.walk(ast.parse(path.read_text()))
    ]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    outside = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    assert outside == {"PIL", "cv2", "numpy", "scenes", "scipy"}
