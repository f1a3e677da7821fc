"""No picture can show that nothing lies under glare that has burnt it out."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import shotrock

SAMPLE = Path(__file__).parents[3] / "sample_images/coin.jpg"


@pytest.mark.parametrize("spread", [0.16, 0.22, 0.3])
def test_a_shot_coin_that_glare_has_burnt_out_is_asked_about(spread):
    bgr, clear = cv2.imread(str(SAMPLE)), shotrock.score_image(SAMPLE, game="coin")
    radius_px = np.hypot(*np.subtract(clear.pieces[-1].px, clear.button_px)) / clear.pieces[-1].distance
    (u, v), (rows, columns) = clear.pieces[0].px, np.indices(bgr.shape[:2])
    glare = 500 * np.exp(-((columns - u) ** 2 + (rows - v) ** 2) / (spread * radius_px) ** 2 / 2)
    result = shotrock.score_image((bgr + glare[..., None]).clip(0, 255).astype(np.uint8), game="coin")
    assert result.status == "needs_review"
