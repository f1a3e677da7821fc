import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.files import write_atomically
from calibration.numerics import circle_points, fit_circle, parabolic_peak, robust_fit


@given(st.floats(-0.5, 0.5))
def test_the_peak_of_a_parabola_is_found_between_samples(peak):
    assert parabolic_peak(*(-((x - peak) ** 2) for x in (-1, 0, 1))) == pytest.approx(peak, abs=1e-9)


def test_a_circle_is_found_from_a_short_arc_and_not_from_a_line():
    centre, radius = fit_circle(circle_points(40, 7.0)[:5] + np.array([900, -40]))
    assert (*centre, radius) == pytest.approx((900, -40, 7))
    assert fit_circle(np.array([[0.0, 0], [1, 1], [2, 2]]))[1] == np.inf


def test_a_robust_fit_passes_over_outliers():
    x = np.linspace(-1, 1, 30)
    observed = 2 * x + 1 + 9 * (np.arange(30) % 4 == 0)
    assert robust_fit(np.vander(x, 2), observed, (0, 1), (2, 1, 0.3)) == pytest.approx((2, 1), abs=0.01)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions")
def test_a_written_file_keeps_its_permissions_and_a_private_one_is_its_owners(tmp_path):
    path = tmp_path / "new" / "file"
    write_atomically(path, b"one")
    path.chmod(0o640)
    write_atomically(path, b"two")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"two", 0o640)
    write_atomically(path, b"three", private=True)
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o600, [path])
