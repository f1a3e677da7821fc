"""Reproducing an end's call from its report: the frames are read afresh, and the end is followed again."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import cv2

from calibration.locate import refit_board
from scorer.images.decode import PictureError
from scorer.live.ends import EndFollower, Input, VideoEnded
from scorer.live.journal import NOTES_FILE, Notes, RecordedInput, frame_file
from scorer.live.judging import MESSAGES, Verdict
from scorer.live.observation import Observation
from scorer.live.story.story import Story
from scorer.live.version_1 import OldIds
from scorer.pieces.detect import detect_pieces
from scorer.rules.allowed import Invalid, Refused
from scorer.rules.end import BLANK, EndScore
from scorer.scoring.corrections import Correction
from scorer.scoring.decision import Doubt
from scorer.session.evidence import report_photo
from scorer.session.recipe import RECIPE_FILE, Recipe, read_corrected
from scorer.storage.report import PHOTO_FILE, Report


@dataclass(frozen=True)
class Replayed:
    score: EndScore
    doubt: Doubt | None
    story: Story = field(default_factory=Story)  # with the end's shots and calls; a photo has none
    explanation: tuple[str, ...] = ()


def replay_report(report: Report) -> Replayed:
    """Raises `Invalid`."""
    try:
        return _scored_photo(report) if report.source == "photo" else _followed_end(report)
    except (LookupError, TypeError, ValueError, ArithmeticError, PictureError, cv2.error) as fault:
        raise Invalid("This report's frames or notes are damaged, or are from a newer shotrock.") from fault


def _scored_photo(report: Report) -> Replayed:
    picture, recipe = report_photo(report), Recipe.model_validate_json(report.files.get(RECIPE_FILE, "{}"))
    decision, _ = read_corrected(picture, report.setup, recipe, recipe.board_in(picture))
    doubt = (
        None if decision.status == "scored" else Doubt(decision.reason or decision.status, decision.message)
    )
    return Replayed(decision.score or BLANK, doubt)


def _followed_end(report: Report) -> Replayed:
    notes = Notes.model_validate_json(report.files[NOTES_FILE])
    ends, old_ids = notes.follower(), OldIds(notes.state)
    for given in filter(None, (_input(entry, report, number) for number, entry in enumerate(notes.entries))):
        if isinstance(given, Correction) and notes.was_version_1:
            given = old_ids.renumbered(given)
        with suppress(Refused):  # a correction of a piece that is no longer misread
            if verdict := ends.take(given, report.setup):
                return _replayed(verdict)
        old_ids.note(ends.shown(), len(ends.state.best.calls))
    verdict = ends.take(VideoEnded(), report.setup)
    return _replayed(verdict) if verdict else _unfinished(ends)


def _replayed(verdict: Verdict) -> Replayed:
    doubt = Doubt(verdict.reason, verdict.message) if verdict.reason else None
    story = replace(verdict.ending.story, calls=tuple(verdict.ending.calls))
    return Replayed(verdict.score, doubt, story, verdict.ending.explanation)


def _unfinished(ends: EndFollower) -> Replayed:
    story = ends.state.best
    judged = ends.judged.get(story.lie.key)
    return Replayed(
        (judged and judged.score) or BLANK, Doubt("shots_missing", MESSAGES["shots_missing"]), story
    )


def _input(entry: RecordedInput, report: Report, number: int) -> Input | None:
    rest = entry.rest
    if rest is None:
        return entry.correction or entry.game or VideoEnded()
    picture = report_photo(
        replace(report, crop=rest.crop, files={PHOTO_FILE: report.files[frame_file(number)]})
    )
    saved = rest.pose.board()
    position = detect_pieces(
        picture, report.setup, board=refit_board(picture.bgr, saved) or saved, hints=rest.hints
    )
    return (
        Observation(rest.at_s, position, rest.motion, rest.after_pause, rest.is_backlog) if position else None
    )


def replayed_json(replayed: Replayed, report: Report) -> dict[str, object]:
    """As for a video of one end, with the score that the end should have."""
    score, doubt, shots = replayed.score, replayed.doubt, replayed.story.shots
    end = {
        "first": shots[0].team if shots else report.first,
        "team": score.team,
        "points": score.points,
        "shots": len(shots),
    }
    calls = (call for call in replayed.story.calls if call.answer != "dismissed")
    return {
        "ends": [
            end
            | ({"state": "provisional", "reason": doubt.reason, "message": doubt.message} if doubt else {})
        ],
        "totals": {team: score.points * (team == score.team) for team in report.setup.teams or ()},
        "shots": [
            {"end": 1, "shot": number, "team": shot.team, "at_s": shot.at_s and round(shot.at_s, 2)}
            for number, shot in enumerate(shots, start=1)
        ],
        "calls": [{"end": 1, "shot": call.shot, "kind": call.kind} for call in calls],
        "expected": {"team": report.expected.team, "points": report.expected.points},
    }
