"""A result's figures in words, the same in the terminal, in the annotated picture and on every screen."""

import math
from collections import Counter

from scorer.result import Margin, MeasuredPiece, Result
from scorer.rules.game import Game
from scorer.scoring import decision
from scorer.scoring.margins import is_certain
from scorer.scoring.messages import MARKS

OUT_OF_PLAY = {"off_board": "off the board", "waiting": "waiting to be played"}
# For a gap of under so many widths of a piece.
ROUGHLY = (
    (0.06, "a hair"),
    (0.18, "a sliver"),
    (0.29, "a quarter of a {piece}"),
    (0.42, "a third of a {piece}"),
    (0.62, "half a {piece}"),
    (0.87, "most of a {piece}"),
    (1.25, "a whole {piece}"),
    (1.75, "a {piece} and a half"),
)
CLOSE = ROUGHLY[2][0]
ORDINALS = ("nearest", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def _shown(radii: float, mm: float | None) -> float:
    """Millimetres, or else a percentage of the house's radius."""
    return 100 * radii if mm is None else mm


def _digits(uncertainty: float) -> int:
    """As many decimals as were earned, and enough for a certain gap to read larger than its interval."""
    return 2 if uncertainty < 0.3 else 1 if uncertainty < 3 else 0


def _rounded_up(uncertainty: float, digits: int) -> str:
    """So that no figure claims more than was measured."""
    return f"{math.ceil(round(uncertainty * 10**digits, 6)) / 10**digits:.{digits}f}"


def _column_digits(result: Result) -> int:
    return max(_digits(_shown(piece.uncertainty, piece.uncertainty_mm)) for piece in result.pieces)


def distance(result: Result, piece: MeasuredPiece) -> str:
    unit = "%" if piece.distance_mm is None else " mm"
    return f"{_shown(piece.distance, piece.distance_mm):.{_column_digits(result)}f}{unit}"


def give_or_take(result: Result, piece: MeasuredPiece) -> str:
    figure = _rounded_up(_shown(piece.uncertainty, piece.uncertainty_mm), _column_digits(result))
    return f"± {figure}{'%' if piece.uncertainty_mm is None else ''}"


def piece_status(result: Result, piece: MeasuredPiece) -> str:
    """Whether the piece counts or is out of play; empty if neither."""
    if piece.out_of_play:
        return OUT_OF_PLAY.get(piece.out_of_play, "out: " + piece.out_of_play.replace("_", " "))
    if not piece.counts:
        return ""
    return "counts" if result.status == "scored" else "may count"


def amount(found: Margin) -> str:
    """A gap's size with its interval, such as "0.9 ± 0.3 mm"."""
    uncertainty = _shown(found.uncertainty, found.uncertainty_mm)
    digits, unit = _digits(uncertainty), "% of the house's radius" if found.gap_mm is None else " mm"
    return f"{abs(_shown(found.gap, found.gap_mm)):.{digits}f} ± {_rounded_up(uncertainty, digits)}{unit}"


def in_widths(widths: float, piece: str) -> str:
    """A gap as a friend would put it, such as "half a coin"."""
    words = next((words for under, words in ROUGHLY if widths < under), f"about {round(widths)} {{piece}}s")
    return words.format(piece=piece)


def roughly(result: Result, found: Margin) -> str:
    return in_widths(abs(found.gap_widths), "coin" if result.game == "coin" else "stone")


def count(result: Result) -> str:
    """What hides a piece or passes for one can escape a photo, but not a player who is told the count."""
    if result.status != "scored":
        return ""
    counts = Counter(piece.colour for piece in result.pieces)
    seen = " and ".join(f"{number} {colour}" for colour, number in sorted(counts.items())) or "no"
    word = ("coin" if result.game == "coin" else "stone") + "s" * (len(result.pieces) != 1)
    return f"Found {seen} {word}. Check that you count the same."


def aside(game: Game) -> str:
    """What the voice adds to the last end's score, if that was close."""
    end = game.ends[-1] if game.ends else None
    if not (end and end.evidence and end.evidence.gap) or end.is_overruled:
        return ""
    widths = abs(end.evidence.gap.size) / (2 * end.evidence.board.piece_radius)
    return f"It came down to {in_widths(widths, game.terms.rules.piece_word)}." if widths < CLOSE else ""


def measured(result: Result) -> str:
    """The figure behind `margin`, for the line below it."""
    return f"The gap is {amount(result.margin)}." if result.margin else ""


def margin(result: Result) -> str | None:
    """One sentence, with no figures, on the comparison that comes nearest to changing the score."""
    found = result.margin
    if found is None or not found.pieces:
        return None
    is_sure = is_certain(decision.Margin("piece", 0, None, found.gap, found.uncertainty))
    words = _between_pieces if found.against == "piece" else _against_a_mark
    clause = words(result, found, is_sure)
    # Where the pieces themselves are in doubt, it must not read as a ruling.
    return f"As marked, {clause}." if result.status == "needs_review" else f"{clause.capitalize()}."


def _between_pieces(result: Result, found: Margin, is_sure: bool) -> str:
    """Only the first point is put as "closer", which beside a score would otherwise seem to deny it."""
    closer, farther = (result.pieces[place].colour for place in found.pieces)
    ahead = [piece.colour for piece in result.pieces[: found.pieces[0]] if piece.in_play]
    if not ahead:
        if is_sure:
            return f"{closer} is closer than {farther} by {roughly(result, found)}"
        return f"the gap between {closer} and {farther} is only {roughly(result, found)}"
    leader = ahead[0]
    point = f"{_ordinal(ahead.count(leader))} point"
    if not is_sure:
        return f"for {leader}'s {point}, the gap is only {roughly(result, found)}"
    verb = "wins" if closer == leader else "misses"
    return f"{leader} {verb} its {point} by {roughly(result, found)}"


def _against_a_mark(result: Result, found: Margin, is_sure: bool) -> str:
    place, mark = found.pieces[0], MARKS[found.against]
    team = result.pieces[place].colour
    own = [other for other, piece in enumerate(result.pieces) if piece.colour == team]
    name = team + (f"'s {_ordinal(own.index(place))} piece" if len(own) > 1 else "")
    if not is_sure:
        return f"{name} is only {roughly(result, found)} from {mark}"
    if found.against == "house":
        return f"{name} {'is in' if found.gap >= 0 else 'misses'} the house by {roughly(result, found)}"
    return f"{name} is {'in' if found.gap > 0 else 'out of'} play at {mark} by {roughly(result, found)}"


def _ordinal(ahead: int) -> str:
    return ORDINALS[ahead] if ahead < len(ORDINALS) else f"{ahead + 1}th"
