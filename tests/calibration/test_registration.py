from dataclasses import replace

import pytest

from calibration.locate import find_board
from calibration.registration import estimate_rotation, rotate_frame
from scenes import Camera, Scene, render, table_sheet


def test_a_turned_sheet_is_put_back_in_its_earlier_frame():
    before = Scene(table_sheet(), camera=Camera((640, 480), 520, 480, tilt_deg=10))
    after = replace(before, camera=replace(before.camera, roll_deg=140, aim_mm=(10, -5)))
    old_bgr, new_bgr = render(before), render(after)
    old, new = find_board(old_bgr, on_sheet=True), find_board(new_bgr, on_sheet=True)
    angle, correlation = estimate_rotation(old_bgr, old, new_bgr, new)
    assert correlation > 0.25  # the table and the rail, which the old view leaves out, lower it
    again = rotate_frame(new, angle, old).camera.to_board(after.pixel(90, 40))
    assert again == pytest.approx(old.camera.to_board(before.pixel(90, 40)), abs=0.005)
