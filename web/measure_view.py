"""A measurement as the Measure page shows it. Pixels are those of `Picture.bgr`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Point
from calibration.layout import Layout
from calibration.numerics import circle_points
from scorer import phrases
from scorer.config import TableConfig
from scorer.drawing.canvas import closed
from scorer.drawing.overlay import line_points, patches, rim
from scorer.pieces.sampling import Sampler
from scorer.pieces.teaching import locate_spots
from scorer.position import Position
from scorer.report import report
from scorer.result import Result
from scorer.scoring.corrections import Correction
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision, Margin
from scorer.scoring.margins import is_certain, pair_margin
from scorer.scoring.question import likely_scores, question_of
from scorer.scoring.ranking import Ranking
from scorer.scoring.views import where_to_stand
from scorer.session.measurements import Measurement
from scorer.storage.serialisers import Json
from web.measure_pictures import is_close, windows

MAX_PX = 1e5  # a point behind the camera projects to millions


def measurement_json(measurement: Measurement, last_taps: Sequence[Point]) -> Json:
    decision, config, position = measurement.decision, measurement.config, measurement.decision.position
    return {
        "id": measurement.id,
        "photo_id": measurement.photo_id,
        "size_px": measurement.picture.size_px,
        **asdict(measurement.purpose),
        "corrections": len(measurement.steps),
        "lapsed": measurement.lapsed,
        "game": config.rules.name,
        "must_touch_house": config.rules.must_touch_house,
        "house_mm": config.house_mm,
        "status": decision.status,
        "reason": decision.reason,
        "message": decision.message,
        "score": decision.score and asdict(decision.score),
        "closest": decision.closest,
        "teams": config.teams or (position.teams if position else ()),
        "taught_teams": [sample.team for sample in config.team_samples],
        "last_taps": last_taps,
        "house": None,
        "pieces": [],
        "patches": [],
        "spots": [],
    } | (_position_json(measurement, position) if position else {})


def _position_json(measurement: Measurement, position: Position) -> Json:
    decision, config, camera = measurement.decision, measurement.config, position.board.camera
    return {
        "views": 1 + len(position.other_viewpoints),
        "count": phrases.count(report(decision, config)),
        "next_view": where_to_stand(position) if _wants_a_view(decision) else None,
        "colours_seen": position.colours_seen,
        "as_taught": position.as_taught,
        "house": _house(position, decision),
        "pieces": list(_pieces(position, decision, config)),
        "patches": [
            {
                "name": patch.name,
                "px": _listed(camera.to_image(patch.outline.mean(axis=0))),
                "outline": _listed(camera.to_image(patch.outline)),
                "stops_score": patch.stops_score,
            }
            for patch in patches(position, decision)
        ],
        "spots": list(_spots(measurement, position)),
        "nearest": _nearest(measurement, position),
        "margin": _margin(measurement, position),
        "likely_scores": likely_scores(decision),
        "question": _question(decision, position, config),
    }


def _wants_a_view(decision: Decision) -> bool:
    """Whether it would be likely to settle the call."""
    return decision.status == "too_close" or decision.reason in ("glare", "out_of_view", "hand", "object")


def _listed(points: ArrayLike, digits: int = 1) -> object:
    return np.clip(np.nan_to_num(np.asarray(points, float)), -MAX_PX, MAX_PX).round(digits).tolist()


def _house(position: Position, decision: Decision) -> Json:
    board = position.board

    def lines(layout: Layout) -> list[object]:
        found = filter(None, (layout.back, layout.hog, *layout.sides))
        return [_listed(board.camera.to_image(line_points(line))) for line in found]

    drawn = lines(board.layout)
    alternatives = board.layout.alternatives if decision.reason == "line_unclear" else ()
    return {
        "button": board.camera.button_px,
        "rings": [
            _listed(board.camera.to_image(closed(circle_points(96, ring)))) for ring in board.ring_radii
        ],
        "lines": drawn,
        "unclear_lines": [line for layout in alternatives for line in lines(layout) if line not in drawn],
        "others": board.other_houses_px,
    }


def _pieces(position: Position, decision: Decision, config: TableConfig) -> Iterator[Json]:
    result, camera, height = report(decision, config), position.board.camera, position.shape.rim_height
    disputed = _disputed(position, config) if decision.reason == "line_unclear" else set()
    for scored, measured in zip(decision.pieces, result.pieces, strict=True):
        piece = scored.piece
        touches = piece.distance <= 1 + position.radius_of(piece)
        yield {
            "index": scored.index,
            "colour": piece.colour,
            "px": _listed(camera.to_image(piece.at, height)),
            "outline": _listed(camera.to_image(rim(position, piece, 36), height)),
            "distance": f"{phrases.distance(result, measured)} {phrases.give_or_take(result, measured)}",
            "standing": phrases.piece_status(result, measured),
            "counts": measured.counts,
            "in_house": dict(position.ruled_in_house).get(scored.index, bool(touches)),
            "out": not scored.in_play,
            "is_asked_about": any(doubt.piece == scored.index for doubt in decision.doubts),
            "doubts": [*piece.doubts, *["line_unclear"] * (scored.index in disputed)],
        }


def _question(decision: Decision, position: Position, config: TableConfig) -> Json | None:
    """A close measure has a card of its own."""
    camera = position.board.camera
    if decision.status != "needs_review" or not (question := question_of(decision, config)):
        return None

    def edit(correction: Correction | None) -> Json:
        if correction is None:
            return {
                "edit": "remove",
                "px": _listed(camera.to_image(question.outline.mean(axis=0))),
                "is_patch": True,
            }
        at = correction.at or position.pieces[correction.piece or 0].at
        px = _listed(camera.to_image(at, position.shape.rim_height))
        return (
            {"edit": "mark", "colour": correction.colour, "px": px}
            if correction.colour
            else {"edit": "remove", "px": px}
        )

    answers = [
        {"label": one.label, "colour": one.colour, "says": edit(one.correction)} for one in question.answers
    ]
    return {"words": question.words, "answers": answers}


def _disputed(position: Position, config: TableConfig) -> set[int]:
    """The pieces that are in play by one reading of the lines and out by another."""
    board, in_play = position.board, set(Ranking.of(position, config).in_play())
    others = (replace(position, board=replace(board, layout=layout)) for layout in board.layout.alternatives)
    return {index for other in others for index in in_play ^ set(Ranking.of(other, config).in_play())}


def _spots(measurement: Measurement, position: Position) -> Iterator[Json]:
    """The ignored spots that this picture shows, so that nothing is passed over unseen."""
    if not measurement.config.ignored_spots:
        return
    sampler, camera = Sampler(measurement.picture, position.board), position.board.camera
    for index, spot in enumerate(measurement.config.ignored_spots):
        for centre, radius in locate_spots(sampler, [spot])[0]:
            yield {"index": index, "outline": _listed(camera.to_image(circle_points(24, radius) + centre))}


def _nearest_pair(position: Position, decision: Decision, config: TableConfig) -> Margin | None:
    """The two teams' best pieces in play, unless the players have said which is closer."""
    best = {scored.piece.colour: scored.index for scored in reversed(decision.pieces) if scored.in_play}
    return pair_margin(Ranking.of(position, config), position, *best.values()) if len(best) == 2 else None


def _answers_nearest(measurement: Measurement, position: Position) -> bool:
    """With no game to score, the first question is which team is nearer, in the house or not."""
    decision, config = measurement.decision, measurement.config
    if measurement.purpose.game_id or len({one.piece.colour for one in decision.pieces if one.in_play}) < 2:
        return False
    if decision.status == "scored" and decision.score and decision.score.team:
        return True
    anywhere = score_position(position, replace(config, rules=replace(config.rules, must_touch_house=False)))
    return anywhere.reason in (None, "tie", "out_of_view") and decision.reason in (
        None,
        "tie",
        "house_edge",
        "out_of_view",
    )


def _nearest(measurement: Measurement, position: Position) -> Json | None:
    if not _answers_nearest(measurement, position):
        return None
    decision, config = measurement.decision, measurement.config
    pair = _nearest_pair(position, decision, config)
    result = _reported(decision, config, pair)
    amount = result.margin and phrases.roughly(result, result.margin)
    return {"team": decision.closest, "amount": amount, "measured": phrases.measured(result)}


def _reported(decision: Decision, config: TableConfig, margin: Margin | None) -> Result:
    return report(replace(decision, margin=margin), config)


def shown_margin(measurement: Measurement) -> Margin | None:
    """The close comparison that the page magnifies: the first that is in doubt, or else the first."""
    decision, position = measurement.decision, measurement.decision.position
    if position is None:
        return None
    pair = (
        _nearest_pair(position, decision, measurement.config)
        if _answers_nearest(measurement, position)
        else None
    )
    close = [margin for margin in (pair, decision.margin) if margin and is_close(position, margin)]
    if position.ruled_closer or position.ruled_in_house:  # another pair's gap would pass for the ruled one's
        close = [margin for margin in close if not is_certain(margin)]
    return min(close, key=is_certain, default=None)


def _margin(measurement: Measurement, position: Position) -> Json | None:
    config, decision, margin = measurement.config, measurement.decision, shown_margin(measurement)
    if margin is None:
        return None
    dead_heat = None
    if margin.second is not None:
        ranking = Ranking.of(position, config)
        dead_heat = asdict(ranking.changed(margin.second, distance=ranking.distances[margin.first]).score())
    return {
        "against": margin.against,
        "is_certain": is_certain(margin) and (decision.status, decision.margin) != ("too_close", margin),
        "sentence": phrases.margin(result := _reported(decision, config, margin)),
        "measured": phrases.measured(result),
        "dead_heat": dead_heat,
        "windows": [
            {
                "piece": index,
                "outline": _listed(window.shares(rim(position, position.pieces[index])), 4),
                "centre": _listed(window.shares(np.array(position.pieces[index].at)), 4)
                if window.is_at_centre
                else None,
                "mark": _listed(window.shares(window.mark), 4),
            }
            for index, window in windows(position, margin).items()
        ],
    }
