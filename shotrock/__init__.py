"""A camera scorer for Coin Curling and Table Curling.

Only the names in `__all__` are public.
"""

from shotrock.import_guard import refuse_shadows

refuse_shadows()

from scorer.result import Alternative, Margin, MeasuredPiece, Result
from scorer.rules.end import EndScore
from shotrock.api import score_image, score_positions, score_views

__all__ = [
    "Alternative",
    "EndScore",
    "Margin",
    "MeasuredPiece",
    "Result",
    "__version__",
    "score_image",
    "score_positions",
    "score_views",
]
__version__ = "0.1.0"
