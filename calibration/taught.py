"""What players have pointed out about their set, as a profile remembers it.

Colours are sRGB in B, G, R order, balanced so that the board's paper is white.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TeamSample:
    """How one of a team's pieces looks."""

    team: str
    bgr: tuple[int, int, int]


@dataclass(frozen=True)
class IgnoredSpot:
    """A sticker, logo or stain. Lengths are in house radii.

    A photo can be taken from any side, so the spot is known by its distance from the button, its size and
    its colour. The colour also tells when a piece lies on it.
    """

    distance: float
    radius: float
    bgr: tuple[int, int, int]
