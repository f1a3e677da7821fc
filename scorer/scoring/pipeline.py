"""The whole way from a picture to a call."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from calibration.arrays import Image, Point
from calibration.board import Board
from calibration.numerics import length
from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.images.decode import PictureError
from scorer.images.picture import Picture
from scorer.images.sources import Checked
from scorer.pieces.detect import detect_pieces
from scorer.pieces.game import stones_probability
from scorer.pieces.locate import Locate, locate_board
from scorer.pieces.pooling.pool import ViewsDiffer
from scorer.position import Position
from scorer.result import THRESHOLD
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision
from scorer.scoring.ranking import Ranking
from scorer.scoring.views import Frames, FurtherViews, read_frames

SMALLEST_SIDE_PX = 48  # a house of fewer pixels has no rings to speak of
DARKEST_WHITE = 14  # of 255; a dim room's paper is several times brighter
GREY_SPREAD = 4  # of 255 between a pixel's channels: what JPEG adds to a grey picture
SURE_OF_GAME = 0.9995  # the probability from which the other game is not read

NO_HOUSE = Decision(
    "no_house", "no_house", "No curling house was found, so take a photo that shows all the rings."
)
VIEWS_DIFFER = Decision(
    "needs_review", "views_differ", "A piece has moved between the pictures, so score each one alone."
)


def _unusable(bgr: Image, config: TableConfig) -> Decision | None:
    """What is wrong with a picture in which nothing could be seen, whatever it showed."""
    if min(bgr.shape[:2]) < SMALLEST_SIDE_PX:
        return Decision(
            "error", "too_small", "The picture is too small to show a house, so use the full-size photo."
        )
    stride = max(1, min(bgr.shape[:2]) // 120)
    blue, green, red = bgr[::stride, ::stride].reshape(-1, 3).T
    brightest = np.maximum(np.maximum(blue, green), red)
    if np.percentile(brightest, 99.5) < DARKEST_WHITE:
        return Decision("no_house", "too_dark", "The picture is black, so uncover the lens or add light.")
    grey = np.percentile(brightest - np.minimum(np.minimum(blue, green), red), 99.9) <= GREY_SPREAD
    if grey and not (config.teams and set(config.teams) <= {"black", "white", "silver"}):
        return Decision(
            "error", "no_colour", "The picture has no colour to tell the teams by, so take it in colour."
        )
    return None


def _claim(position: Position, buttons_px: Sequence[Point], config: TableConfig) -> int:
    """2 if a piece touches this house or could be hidden in it; 1 if one lies nearest to it, as a guard."""
    buttons = position.board.camera.to_board(buttons_px)
    others = buttons[length(buttons) > 1]
    pieces = [position.pieces[index] for index in Ranking.of(position, config).in_play()]
    if any(one.distance < 1 + position.radius_of(one) for one in pieces) or any(
        obstruction.nearest < 1 for obstruction in position.covers
    ):
        return 2
    return any(one.distance < length(others - one.at).min(initial=np.inf) for one in pieces)


def _in_the_house_in_use(picture: Picture, first: Position, config: TableConfig) -> Position:
    """Of several houses, the one that holds pieces. If more do, the first, which names the others."""
    if not first.board.other_houses_px:
        return first
    positions = [replace(first, board=replace(first.board, other_houses_px=()))]
    for button_px in first.board.other_houses_px:
        board = locate_board(picture, config, near_px=button_px)
        position = detect_pieces(picture, config, board=board) if board else None
        if position is None:
            return first
        positions.append(position)
    claims = [
        _claim(one, [first.board.camera.button_px, *first.board.other_houses_px], config) for one in positions
    ]
    return first if max(claims) and claims.count(max(claims)) > 1 else positions[claims.index(max(claims))]


def score_picture(
    picture: Picture,
    config: TableConfig,
    *,
    board: Board | None = None,
    further: FurtherViews | None = None,
    trace: Trace | None = None,
) -> Decision:
    """Find the board unless it is given, find and measure the pieces, and make the call."""
    if fault := _unusable(picture.bgr, config):
        return fault
    position = detect_pieces(picture, config, board=board, trace=trace)
    if position is None:
        return NO_HOUSE
    position = _in_the_house_in_use(picture, position, config)
    if not further:
        return score_position(position, config)
    try:
        pool = further.pooled(picture, position, config)
    except ViewsDiffer:
        return replace(VIEWS_DIFFER, position=position)
    return replace(score_position(pool.position, config), pool=pool)


def games_in(
    picture: Picture, config: TableConfig, locate: Locate = locate_board
) -> list[tuple[float, TableConfig, Board]]:
    """Both games with their probabilities and boards, the likelier first; none without a house."""
    coins, stones = config.either
    as_board = locate(picture, coins)
    if as_board is None:
        return []
    as_sheet = locate(picture, stones) or as_board
    share = stones_probability(picture, config, as_board, as_sheet)
    return sorted([(1 - share, coins, as_board), (share, stones, as_sheet)], key=lambda game: -game[0])


def score_either_game(
    picture: Picture,
    config: TableConfig,
    *,
    locate: Locate = locate_board,
    further: FurtherViews | None = None,
    trace: Trace | None = None,
) -> tuple[Decision, TableConfig]:
    """The call, and the table as it was read, which keeps its `otherwise` unless the game is settled."""
    if config.otherwise is None:
        return score_picture(picture, config, further=further, trace=trace), config
    if fault := _unusable(picture.bgr, config):
        return fault, config
    games = games_in(picture, config, locate)
    if not games:
        return score_picture(picture, config, trace=trace) if trace else NO_HOUSE, config
    boards = {one.rules: board for _, one, board in games}
    for another in further.pictures() if further and games[0][0] < SURE_OF_GAME else ():
        games = max(games, games_in(another, config) or games, key=lambda one: one[0][0])
    (share, likelier, _), (_, other, _) = games
    board, other_board = boards[likelier.rules], boards[other.rules]
    decision = score_picture(picture, likelier, board=None if trace else board, further=further, trace=trace)
    if decision.score is None:
        return decision, likelier
    mixed = defaultdict(float, {score: share * one for score, one in decision.probabilities.items()})
    if share < SURE_OF_GAME:
        # Stones that are not the coins' default colours are no reason to ask which game it is.
        as_other = replace(other, teams=likelier.teams and other.teams)
        rival = score_picture(picture, as_other, board=other_board, further=further)
        for score, one in rival.probabilities.items():
            mixed[score] += (1 - share) * one
    alone = decision.probabilities[decision.score]
    either = mixed[decision.score] = min(mixed[decision.score], alone)  # the rival settles none of its doubts
    decision = replace(decision, probabilities=mixed)
    if either >= THRESHOLD or (alone < THRESHOLD and alone - either < (1 - alone) / 2):
        return decision, likelier
    message = "These could be coins or stones, which score differently, so say which game it is."
    asked = replace(decision, status="needs_review", reason="game_unclear", message=message, doubts=())
    return asked, replace(likelier, otherwise=other)


def score_sources(
    sources: Sequence[Checked], config: TableConfig, trace: Trace | None = None
) -> tuple[Decision, TableConfig, Picture]:
    """For photos or videos of one position, with the picture of its pixels. Raises `PictureError`."""

    def frames(number: int) -> Frames:
        try:
            return read_frames(sources[number], config)
        except PictureError as fault:
            which = f"View {number + 1}: " * (len(sources) > 1)
            raise PictureError(fault.reason, which + fault.message) from fault

    picture, *earlier = frames(0)
    if trace:
        trace.done("picture", lambda: picture.bgr)
    further = FurtherViews(earlier, (partial(frames, number) for number in range(1, len(sources))))
    return *score_either_game(picture, config, further=further, trace=trace), picture
