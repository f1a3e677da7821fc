"""A result's figures in words, the same in the terminal and on the annotated picture."""

from scorer.result import MeasuredPiece, Result

LIMITS = {
    "house": "the edge of the house",
    "back_line": "the back line",
    "hog_line": "the hog line",
    "side_line": "a side line",
    "off_board": "the edge of the board",
    "waiting": "a corner area",
}
OUT_OF_PLAY = {"off_board": "off the board", "waiting": "waiting to be played"}


def length(result: Result, radii: float, mm: float | None) -> str:
    """In millimetres, or else as a percentage of the house's radius, with no more digits than were earned."""
    finest = min(result.pieces, key=lambda piece: piece.uncertainty, default=None)
    spread = 0.0 if finest is None else finest.uncertainty_mm or 100 * finest.uncertainty
    digits = 2 if spread < 0.3 else 1 if spread < 3 else 0
    return f"{100 * radii:.{digits}f}%" if mm is None else f"{mm:.{digits}f} mm"


def distance(result: Result, piece: MeasuredPiece) -> str:
    return length(result, piece.distance, piece.distance_mm)


def give_or_take(result: Result, piece: MeasuredPiece) -> str:
    return "± " + length(result, piece.uncertainty, piece.uncertainty_mm).removesuffix(" mm")


def standing(result: Result, piece: MeasuredPiece) -> str:
    """Whether the piece counts or is out of play; empty if neither."""
    if piece.out_of_play:
        return OUT_OF_PLAY.get(piece.out_of_play, "out: " + piece.out_of_play.replace("_", " "))
    if not piece.counts:
        return ""
    return "counts" if result.status == "scored" else "may count"


def margin(result: Result) -> str | None:
    """One sentence on the comparison that comes nearest to changing the score."""
    found = result.margin
    if found is None or not found.pieces:
        return None
    first, *others = (f"{result.pieces[index].colour} #{index + 1}" for index in found.pieces)
    gap = length(result, abs(found.gap), None if found.gap_mm is None else abs(found.gap_mm))
    amount = f"{gap} ± {length(result, found.uncertainty, found.uncertainty_mm)}".replace(" mm ±", " ±")
    if others:
        closer, farther = (first, others[0]) if found.gap >= 0 else (others[0], first)
        return f"{closer.capitalize()} measures {amount} closer than {farther}."
    if found.against == "house":
        return f"{first.capitalize()} {'overlaps' if found.gap >= 0 else 'misses'} the house by {amount}."
    side = "in play" if found.gap > 0 else "out of play"
    return f"{first.capitalize()} is {side} by {amount} at {LIMITS.get(found.against, 'a line')}."
