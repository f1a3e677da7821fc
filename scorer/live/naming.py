"""Which team a proposed piece belongs to."""

import numpy as np

from calibration.arrays import Floats
from scorer.rules.ruleset import Colour
from scorer.seeing.colours import MIGHT_FIT, PAPER_SATURATION, hue_gap_deg, misfits, name_colour, typical

CLEAR_LEAD = 0.5  # tolerances by which one team must fit better than the other
# Pieces of one set differ by less than this, even where a name's border runs between them.
ALIKE_HUE_DEG, ALIKE_SATURATION = 14.0, 0.3


def white_from(paper_bgr: Floats) -> Floats:
    """What white would show, given the palest band of a print that may have no white in it."""
    is_paper = 1 - paper_bgr.min() / paper_bgr.max() < PAPER_SATURATION
    return paper_bgr if is_paper else np.full(3, paper_bgr.max(), np.float32)


class Teams:
    """The two colours as given or, failing that, as the first pieces played show them."""

    def __init__(self, given: tuple[Colour, ...]) -> None:
        self.colours = given
        self._first_seen: Floats | None = None

    def of(self, top_bgr: Floats, white: Floats, *, may_found: bool) -> tuple[Colour, bool] | None:
        """The likelier team and whether that is clear; None while there is no team to choose."""
        hsv = typical(top_bgr[None], white)[0]
        if may_found and len(self.colours) < 2 and not self._is_like_first(hsv):
            self.colours = tuple(dict.fromkeys((*self.colours, name_colour(hsv))))
            self._first_seen = hsv if self._first_seen is None else self._first_seen
        if not self.colours:
            return None
        fits = misfits(hsv, self.colours)
        best, second = np.sort(np.append(fits, np.inf))[:2]
        return self.colours[int(fits.argmin())], bool(best < MIGHT_FIT and second - best > CLEAR_LEAD)

    def _is_like_first(self, hsv: Floats) -> bool:
        if self._first_seen is None:
            return False
        hue, saturation, _ = self._first_seen
        return bool(hue_gap_deg(hsv[0], hue) < ALIKE_HUE_DEG and abs(hsv[1] - saturation) < ALIKE_SATURATION)
