"""Finding the house, and the camera that it gives."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

import shotrock
from calibration.camera import Lens
from calibration.locate import board_from_taps, find_board, refit_board
from calibration.numerics import circle_points
from calibration.trace import Trace
from scenes import (
    GRANITE,
    Bulge,
    Camera,
    Piece,
    Prop,
    Scene,
    Sensor,
    Table,
    Texture,
    coin_board,
    jpeg,
    random_scene,
    render,
    table_sheet,
)
from scenes.home_prints import faded
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.pieces.detect import detect_pieces

SIZE = (960, 720)
PHONE = Camera(SIZE, 800, 440, tilt_deg=25, azimuth_deg=40, roll_deg=10)
ABOVE = Camera(SIZE, 800, 400, tilt_deg=2)
COINS = (Piece("red", 30, 12), Piece("blue", -70, 62), Piece("blue", 10, -36), Piece("red", -98, -20))
PLAIN = Scene(coin_board(), COINS, PHONE)
WHITE, BLUE, RED, AMBER = (240, 240, 236), (30, 70, 170), (200, 36, 44), (240, 196, 50)


@pytest.fixture(scope="module")
def picture():
    return render(PLAIN)


@pytest.fixture(scope="module")
def board(picture):
    return find_board(picture, on_sheet=False)


def found_in(scene, **hints):
    return find_board(render(scene), on_sheet=scene.print.game == "table", **hints)


def with_print(scene, **changes):
    return replace(scene, print=replace(scene.print, **changes))


def probes_mm(radii_mm):
    turns = np.arange(12) * np.pi / 6
    return np.concatenate([radius * np.column_stack([np.cos(turns), np.sin(turns)]) for radius in radii_mm])


def errors_mm(scene, board, radii_mm=(20, 60, 95), move=lambda pixels: pixels):
    """Errors in the distance from the button to points of the sheet, and the deviations that were claimed."""
    points = probes_mm(radii_mm)
    pixels = move(np.array([scene.pixel(*point) for point in points]))
    unit = scene.print.house_mm / 2
    distances, *others = (
        np.hypot(*camera.to_board(pixels).T) * unit for camera in (board.camera, *board.camera_errors)
    )
    sds = np.sqrt(((others - distances) ** 2).sum(axis=0) + (board.warp_sd * unit) ** 2)
    return distances - np.hypot(*points.T), sds


def worst_mm(*arguments, **options):
    return np.abs(errors_mm(*arguments, **options)[0]).max()


def test_a_plain_house_is_measured_to_a_tenth_of_a_millimetre(board):
    assert worst_mm(PLAIN, board) < 0.1
    assert worst_mm(PLAIN, board, radii_mm=(150,)) < 0.2
    true_radii = sorted(radius / 100 for radius, _ in PLAIN.print.rings)
    assert board.ring_radii == pytest.approx(true_radii, abs=0.003)
    assert board.flags == ()


def test_the_bands_have_the_colours_of_the_print(board):
    _, inner, gap, outer, paper = np.array(board.band_bgr)
    assert inner.argmax() == 2
    assert outer.argmax() == 0
    assert np.abs(gap - paper).max() < 20


def test_a_tilted_picture_tells_where_the_camera_stood(board):
    assert board.camera.position[2] * 100 == pytest.approx(PHONE.position_mm[2], rel=0.01)
    assert board.camera.tilt_deg == pytest.approx(25, abs=0.3)


def test_the_same_picture_gives_the_same_board(picture, board):
    again = find_board(picture, on_sheet=False)
    assert (again.camera.button_px, again.layout) == (board.camera.button_px, board.layout)


@pytest.mark.parametrize(
    ("change", "move"),
    [
        (lambda bgr: bgr[:, ::-1], lambda px: px * (-1, 1) + (SIZE[0] - 1, 0)),
        (np.rot90, lambda px: px[:, ::-1] * (1, -1) + (0, SIZE[0] - 1)),
        (lambda bgr: cv2.resize(bgr, (480, 360), interpolation=cv2.INTER_AREA), lambda px: px / 2 - 0.25),
        (lambda bgr: cv2.resize(bgr, (3840, 2880), interpolation=cv2.INTER_CUBIC), lambda px: px * 4 + 1.5),
        (lambda bgr: cv2.resize(bgr, (1280, 720)), lambda px: (px + 0.5) * (4 / 3, 1) - 0.5),
        (lambda bgr: bgr[100:, 200:], lambda px: px - (200, 100)),
        (lambda bgr: bgr[..., [1, 2, 0]], lambda px: px),
        (lambda bgr: bgr // 5, lambda px: px),
    ],
    ids=["mirrored", "turned", "halved", "enlarged", "wide pixels", "cropped", "recoloured", "dim"],
)
def test_a_changed_picture_gives_the_same_distances(picture, change, move):
    board = find_board(change(picture), on_sheet=False)
    assert worst_mm(PLAIN, board, move=move) < 0.3


@pytest.mark.parametrize(
    "rings",
    [
        ((100, BLUE), (70, WHITE), (35, RED)),
        ((100, RED), (55, BLUE), (14, WHITE)),
        ((100, BLUE), (80, WHITE), (60, RED), (40, WHITE), (20, AMBER)),
        ((100, (200, 220, 240)), (66, WHITE), (33, (240, 205, 205)), (10, WHITE)),
        ((100, AMBER), (70, WHITE), (40, AMBER), (15, WHITE)),
    ],
    ids=["ring and disc", "no gaps", "three inks", "pale", "yellow"],
)
@pytest.mark.parametrize("outline_mm", [0, 0.7])
def test_any_print_is_found_out_to_its_outer_ring(rings, outline_mm):
    scene = with_print(PLAIN, rings=rings, paper=WHITE, ring_outline_mm=outline_mm)
    board = found_in(scene)
    is_pale = min(rings[0][1]) >= 200
    if not (is_pale and outline_mm):  # an outline round a pale band is a narrow band of its own
        assert len(board.ring_radii) == len(rings)
    apart_mm = np.abs(np.subtract.outer(np.multiply(board.ring_radii, 100), [mm for mm, _ in rings]))
    assert max(*apart_mm.min(axis=0), *apart_mm.min(axis=1)) < outline_mm + 0.4
    assert worst_mm(scene, board) < 0.4


def in_circles(radii_mm, paper=WHITE, ink=(32, 36, 52), width_mm=1.2, **changes):
    rings = tuple((radius_mm, paper) for radius_mm in radii_mm)
    return with_print(PLAIN, rings=rings, paper=paper, ink=ink, ring_outline_mm=width_mm, **changes)


@pytest.mark.parametrize(
    "scene",
    [
        in_circles((100, 50)),
        in_circles((100, 66)),
        in_circles((100, 80, 60, 40, 20), width_mm=0.6),
        in_circles((100, 66, 33, 12)),
        in_circles((100, 66, 33), paper=(36, 104, 62), ink=WHITE, width_mm=2.5),
        in_circles((100, 66, 33), paper=(196, 166, 124), texture=Texture(grain=0.08)),
    ],
    ids=["two", "two close ones", "five fine ones", "one as small as a coin", "chalk on felt", "on wood"],
)
def test_a_house_of_thin_circles_is_measured_to_the_outside_of_the_ink_and_can_be_followed(scene):
    board = found_in(scene)
    assert (len(board.ring_radii), board.flags) == (2 * len(scene.print.rings), ())
    assert worst_mm(scene, board) < 0.25
    knocked = replace(scene, camera=replace(PHONE, aim_mm=(1, 0)))
    assert worst_mm(knocked, refit_board(render(knocked), board)) < 0.25


def test_where_rings_are_drawn_by_hand_the_dot_is_the_button_and_without_it_the_error_is_wider():
    scene = in_circles((100, 66, 33), wobble_mm=1.2, wobble_seed=3, cross_mm=0, dot_mm=1.6)
    dotted, bare = found_in(scene), found_in(with_print(scene, dot_mm=0))
    assert dotted.flags == bare.flags == ("hand_drawn",)
    assert np.hypot(*dotted.camera.to_board(scene.pixel(0, 0))) * 100 < 0.1
    (errors, sds), (bare_errors, bare_sds) = errors_mm(scene, dotted), errors_mm(scene, bare)
    assert (bare_sds > sds).all()
    assert np.mean(np.abs([errors / sds, bare_errors / bare_sds]) < 2) > 0.9


@pytest.mark.parametrize("ink", [0.015, 0.03, 0.06, 0.12])
def test_a_pale_outer_ring_is_found_or_is_a_doubt(ink):
    board = found_in(replace(PLAIN, print=faded(PLAIN.print, ink)))
    if board is None:
        assert ink < 0.02, "only a single band shows"
        return
    true_radius = np.hypot(*board.camera.to_board(PLAIN.pixel(100, 0)))
    assert abs(true_radius - 1) < 0.01 or any(radius > 1.2 for radius, _ in board.other_outer_rings)


@pytest.mark.parametrize(
    ("camera", "within_mm"),
    [
        (replace(PHONE, tilt_deg=50), 0.15),
        (replace(PHONE, tilt_deg=74), 0.5),
        (replace(ABOVE, focal_px=520, distance_mm=280, k1=-0.1), 0.15),
        (replace(PHONE, size=(1600, 1200), distance_mm=1280), 0.5),
        (replace(PHONE, distance_mm=150, aim_mm=(20, 10)), 0.3),
    ],
    ids=["steep", "from the table's edge", "wide lens", "125 pixels across", "close-up"],
)
def test_any_view_is_measured(camera, within_mm):
    scene = replace(PLAIN, camera=camera)
    assert worst_mm(scene, found_in(scene), radii_mm=(20, 60)) < within_mm


def test_a_close_up_of_the_inner_ring_does_not_pass_it_for_the_house():
    scene = replace(PLAIN, pieces=(), camera=replace(ABOVE, distance_mm=80))
    assert "outer_ring_unseen" in found_in(scene).flags


def test_a_house_under_a_hand_is_found_and_known_to_be_covered(board):
    scene = replace(PLAIN, props=(Prop("hand", 10, 40, 90),))
    covered = found_in(scene)
    assert worst_mm(scene, covered) < 0.3
    assert covered.seen_share < board.seen_share - 0.1 or "centre_hidden" in covered.flags


@pytest.mark.parametrize("from_x_mm", [-50, 5, 112])
def test_a_hard_shadow_moves_nothing_and_is_no_edge(picture, board, from_x_mm):
    edge = [PLAIN.pixel(x, y) for x, y in [(from_x_mm, -230), (from_x_mm, 230), (230, 230), (230, -230)]]
    shade = cv2.fillConvexPoly(np.zeros(picture.shape, np.float32), np.int32(edge), (0.5, 0.55, 0.58))
    shaded = find_board((picture * (1 - cv2.blur(shade, (5, 5)))).astype(np.uint8), on_sheet=False)
    assert worst_mm(PLAIN, shaded) < 0.1
    assert shaded.seen_share > board.seen_share - 0.15
    # The shade is undone, though not its tint.
    assert np.mean(shaded.band_bgr, axis=1) == pytest.approx(np.mean(board.band_bgr, axis=1), abs=15)
    assert [edge.offset for edge in shaded.layout.edges] == pytest.approx([1.6] * 4, abs=0.01)


def test_glare_does_not_hide_the_house(picture):
    rows, columns = np.indices(picture.shape[:2])
    u, v = PLAIN.pixel(50, 30)
    glare = 300 * np.exp(-((columns - u) ** 2 + (rows - v) ** 2) / 70**2)[..., None]
    assert worst_mm(PLAIN, find_board((picture + glare).clip(0, 255).astype(np.uint8), on_sheet=False)) < 0.2


def test_a_mat_over_the_inner_rings_is_no_ring_and_the_centre_is_known_to_be_hidden(picture):
    bgr = picture.copy()
    for radius_mm, colour in [(52, (120, 170, 190)), (46, (30, 40, 50)), (42, (120, 170, 190))]:
        outline = [PLAIN.pixel(*point) for point in circle_points(90, radius_mm) + np.array([9, 5])]
        cv2.fillConvexPoly(bgr, np.int32(np.array(outline) * 16), colour, cv2.LINE_AA, 4)
    board = find_board(bgr, on_sheet=False)
    assert (board.flags, len(board.ring_radii)) == (("centre_hidden",), 2)
    assert worst_mm(PLAIN, board) < 0.2


def test_a_coin_almost_on_the_button_is_no_ring():
    board = found_in(replace(PLAIN, pieces=(Piece("blue", 0.6, 0.3),)))
    assert board.ring_radii[0] > 0.3


def test_of_two_houses_the_one_in_the_middle_is_taken():
    one = render(Scene(table_sheet(), camera=replace(ABOVE, size=(560, 720), distance_mm=480)))
    board = find_board(np.hstack([one[:, 250:], one, one[:, :310]]), on_sheet=True)
    assert board.camera.button_px == pytest.approx((310 + 279.5, 359.5), abs=0.5)
    assert board.other_houses_px == ()  # the picture cuts the others in half


def test_two_whole_houses_are_both_named_and_a_tap_chooses_between_them():
    one = render(Scene(table_sheet(), camera=replace(ABOVE, size=(560, 720), distance_mm=480)))
    both = np.hstack([one, one])
    board = find_board(both, on_sheet=True)
    columns = sorted(u for u, _ in (board.camera.button_px, *board.other_houses_px))
    assert columns == pytest.approx([279.5, 839.5], abs=2)
    for column in columns:
        chosen = find_board(both, on_sheet=True, near_px=(column + 30, 400))
        assert (chosen.camera.button_px[0], chosen.other_houses_px) == (pytest.approx(column, abs=2), ())


def discs(background, *circles):
    bgr = np.full((600, 800, 3), background, np.uint8)
    for radius, colour in circles:
        cv2.circle(bgr, (400, 300), radius, colour, -1, cv2.LINE_AA)
    return cv2.GaussianBlur(bgr, (0, 0), 0.8)


BANDS = discs(215, (270, (45, 110, 30)), (180, (215,) * 3), (92, (35,) * 3), (24, (215,) * 3))


def under_a_white_card(card):
    shadow = np.zeros(BANDS.shape, np.float32)
    shadow[card] = 0.3
    covered = np.uint8(BANDS * (1 - cv2.GaussianBlur(np.roll(shadow, (3, 3), (0, 1)), (0, 0), 3)))
    covered[card] = 218
    return covered


@pytest.mark.parametrize("card", [np.s_[225:375, 315:485], np.s_[225:385, 320:500], np.s_[220:380, 300:500]])
def test_a_white_card_over_most_of_a_ring_is_not_taken_for_the_ring_s_colour(card):
    covered = under_a_white_card(card)
    assert find_board(covered, on_sheet=False).flags == ("centre_hidden",)
    known = find_board(BANDS, on_sheet=False)
    assert refit_board(covered, known).band_bgr == known.band_bgr


@pytest.mark.parametrize("half_px", [40, 55, 70, 85])
def test_a_white_card_of_any_size_over_the_button_is_asked_about(half_px, tmp_path):
    card = np.s_[300 - half_px : 300 + half_px, 390 - half_px : 410 + half_px]
    cv2.imwrite(str(path := tmp_path / "end.png"), under_a_white_card(card))
    position = detect_pieces(read_picture(path.read_bytes()), parse_table_config(game="coin"))
    is_suspected = any(one.nearest < 0.2 and one.probability > 0.02 for one in position.obstructions)
    assert is_suspected or "centre_hidden" in position.board.flags
    assert shotrock.score_image(path, game="coin").status == "needs_review"


def dartboard():
    bgr = discs(200, (260, (20, 20, 20)))
    wires, beds = ((40, 40, 200), (60, 150, 40)), ((20, 20, 20), (180, 220, 235))
    for radius, colours in [(210, wires), (195, beds), (130, wires), (115, beds)]:
        for sector in range(20):
            cv2.ellipse(
                bgr, (400, 300), (radius, radius), 0, 18 * sector, 18 * sector + 18, colours[sector % 2], -1
            )
    return bgr


WOOD = (70, 110, 160)
NO_HOUSES = {
    "plate": lambda: discs(WOOD, (250, (240, 240, 240)), (190, (215, 215, 215)), (150, (238, 238, 238))),
    "plate with a blue rim": lambda: discs(235, (250, (170, 70, 30)), (190, (238, 238, 238))),
    "mug": lambda: discs(WOOD, (200, (170, 70, 30)), (185, (230, 230, 230)), (150, (20, 35, 60))),
    "one circle": lambda: discs(220, (250, (30,) * 3), (247, (220,) * 3)),
    "dartboard": dartboard,
    "one stone": lambda: render(
        Scene(
            replace(table_sheet(), rings=((0.1, WHITE),), cross_mm=0),
            (Piece("red", 0, 0, GRANITE),),
            replace(ABOVE, distance_mm=90),
        )
    ),
    "coins on a bare board": lambda: render(
        replace(with_print(PLAIN, rings=((0.1, WHITE),)), table=Table("checked", (WHITE, RED)))
    ),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8),
    "black": lambda: np.zeros((300, 400, 3), np.uint8),
    "one pixel": lambda: np.zeros((1, 1, 3), np.uint8),
}


@pytest.mark.parametrize("name", NO_HOUSES)
def test_other_round_things_are_no_house(name):
    assert find_board(NO_HOUSES[name](), on_sheet=False) is None


def test_the_sides_of_a_square_board_on_a_grained_table_are_no_outer_ring():
    scene = random_scene(110046)
    board = find_board(read_picture(jpeg(scene)).bgr, on_sheet=False)
    radii_mm = sorted(radius_mm for radius_mm, _ in scene.print.rings)
    assert board.ring_radii == pytest.approx(np.divide(radii_mm, radii_mm[-1]), abs=0.01)


def test_the_claimed_errors_match_the_real_ones():
    scores = []
    for seed in range(5):
        scene = random_scene(seed, size=SIZE)
        board = found_in(scene)
        errors, sds = errors_mm(scene, board, radii_mm=np.array([0.2, 0.6, 0.95]) * scene.print.house_mm / 2)
        scores.append(errors / sds)
        assert board.flags == ()
    assert 0.2 < np.sqrt(np.mean(np.square(scores))) < 1.3


def height_error(scene, board):
    """Of one over the camera's height, which parallax goes by, as a share; and the deviation claimed."""
    shares = np.array([board.camera.position[2] / camera.position[2] - 1 for camera in board.camera_errors])
    return scene.camera.position_mm[2] / 100 / board.camera.position[2] - 1, np.linalg.norm(shares)


def test_face_on_the_camera_height_is_as_doubtful_as_the_focal_length():
    scene = replace(PLAIN, camera=replace(ABOVE, tilt_deg=0, focal_px=1000, distance_mm=500))
    bgr = render(scene)
    error, sd = height_error(scene, find_board(bgr, on_sheet=False))
    assert 0.1 < abs(error) < sd < 0.5
    error, sd = height_error(scene, find_board(bgr, on_sheet=False, focal_px=1010))
    assert abs(error) < sd < 0.04
    twice_the_size = Lens((1920, 1440), 2000, (959.5, 719.5))
    error, sd = height_error(scene, find_board(bgr, on_sheet=False, lens=twice_the_size))
    assert abs(error) < sd < 0.01


def test_a_wrong_focal_length_gives_way_to_a_tilted_picture(picture):
    board = find_board(picture, on_sheet=False, focal_px=560)
    assert board.camera.lens.focal_px == pytest.approx(800, rel=0.05)


@pytest.mark.parametrize(
    "bulges",
    [
        [Bulge("bump", (50, 30), 3.5, 30)],
        [Bulge("fold", (30, 0), 3, 30)],
        [Bulge("wave", (x_mm, 0), 2.5, 25) for x_mm in (-170, -70, 30, 130)],
    ],
    ids=["coins under the sheet", "a fold", "a rolled board"],
)
def test_a_bulge_is_flagged_and_widens_the_errors(bulges):
    scene = replace(PLAIN, bulges=tuple(bulges))
    board = found_in(scene)
    errors, sds = errors_mm(scene, board)
    assert "not_flat" in board.flags
    assert np.abs(errors).max() > 0.3
    assert np.mean(np.abs(errors) < 2 * sds) >= 0.9


def test_an_oval_print_is_flagged_and_mapped_round():
    scene = with_print(replace(PLAIN, camera=ABOVE), stretch=0.006)
    board = found_in(scene, focal_px=800)
    assert board.flags == ("out_of_round",)
    ends = [scene.pixel(100.6, 0), scene.pixel(0, 99.4)]
    assert np.hypot(*board.camera.to_board(ends).T) == pytest.approx(1, abs=0.001)
    assert board.warp_sd > 0.002


def test_the_blur_is_measured():
    assert found_in(replace(PLAIN, sensor=Sensor(blur_px=2))).blur_px == pytest.approx(2, rel=0.2)


def test_each_stage_leaves_a_picture(picture):
    trace = Trace()
    find_board(picture, on_sheet=False, trace=trace)
    assert [stage.name for stage in trace.stages] == ["house search", "ring edges", "lines and edges"]
    assert all((stage.draw() != picture).any() for stage in trace.stages[1:])
    assert trace.stages[0].draw().ndim == 3


@pytest.mark.parametrize("knock_mm", [0, 1, 7])
def test_a_refit_follows_the_camera_and_keeps_the_frame(board, knock_mm):
    scene = replace(PLAIN, camera=replace(PHONE, aim_mm=(knock_mm, 0)), pieces=COINS[:2])
    again = refit_board(render(scene), board)
    assert worst_mm(scene, again) < 0.12
    assert (again.layout, again.ring_radii) == (board.layout, board.ring_radii)
    before = board.camera.to_board(PLAIN.pixel(90, 0))
    assert again.camera.to_board(scene.pixel(90, 0)) == pytest.approx(before, abs=0.01)


def test_a_refit_refuses_a_house_that_has_gone_or_changed(picture, board):
    assert refit_board(np.roll(picture, 150, axis=1), board) is None
    assert refit_board(np.full_like(picture, 128), board) is None
    assert refit_board(picture[:, :700], board) is None
    other = with_print(PLAIN, rings=((100, BLUE), (72, WHITE), (40, RED), (14, WHITE)))
    assert refit_board(render(other), board) is None


def test_rough_taps_snap_to_the_rings(picture):
    board = board_from_taps(picture, PLAIN.pixel(5, -4), PLAIN.pixel(0, 104), on_sheet=False)
    assert worst_mm(PLAIN, board) < 0.1
    assert len(board.layout.edges) == 4


def test_taps_on_a_house_of_thin_circles_take_its_shape():
    circles = discs(220, *[(r - d, (c,) * 3) for r in (250, 170, 90) for d, c in ((0, 30), (3, 220))])
    board = board_from_taps(circles, (410, 295), (400, 60), on_sheet=True)
    assert board.camera.button_px == pytest.approx((400, 300), abs=1)
    assert board.camera.house_radius_px == pytest.approx(249, abs=3)


def test_taps_on_nothing_give_a_board_with_wide_errors():
    board = board_from_taps(np.full((600, 800, 3), 200, np.uint8), (400, 300), (400, 100), on_sheet=True)
    assert board.flags == ("from_taps",)
    assert np.hypot(*board.camera.to_board((600, 300))) == pytest.approx(1)
    assert max(np.hypot(*camera.to_board((400, 300))) for camera in board.camera_errors) > 0.01


def test_every_real_house_is_found_with_its_outer_ring(shared):
    folder = shared / "pictures" / "real"
    # Where the outer ring begins: two thirds of the radius on ice, by World Curling's rules.
    proportions = {"ice": 2 / 3, "tabletop": 0.703}
    truths = [json.loads(line) for line in (folder / "truth.jsonl").read_text().splitlines()]
    houses = [truth for truth in truths if truth["group"] in proportions]
    assert len(houses) == 21
    for truth in houses:
        board = find_board(cv2.imread(str(folder / truth["image"])), on_sheet=True)
        assert board.ring_radii[-2] == pytest.approx(proportions[truth["group"]], abs=0.02), truth["image"]
        assert all(line.offset > 1.2 for line in board.layout.sides), truth["image"]
        assert board.layout.hog is None
    for name in ("other-crokinole.jpg", "other-dartboard.jpg", "other-fruit.jpg", "other-sweets.png"):
        assert find_board(cv2.imread(str(folder / name)), on_sheet=False) is None


def test_every_rendered_button_is_found_to_a_third_of_a_pixel(shared):
    folder = shared / "pictures" / "rendered"
    for truth in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        board = find_board(cv2.imread(str(folder / truth["image"])), on_sheet=truth["game"] == "table")
        if truth["variant"] == "nohouse":
            assert board is None
        else:
            assert board.camera.button_px == pytest.approx(truth["button_px"], abs=0.33), truth["image"]
