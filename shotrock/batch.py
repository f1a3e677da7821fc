"""Scoring many pictures, where no one of them may stop the rest."""

import traceback
from dataclasses import dataclass, field
from pathlib import Path

from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.drawing.annotate import annotate
from scorer.images.decode import PictureError, read_picture
from scorer.report import failure, report
from scorer.result import Result
from scorer.scoring.pipeline import score_either_game
from shotrock.files import OutputFolder


@dataclass
class Scored:
    result: Result
    annotated: Path | None = None
    stages: Path | None = None
    troubles: list[str] = field(default_factory=list)  # with writing those two


def score_file(
    image: str, setup: TableConfig, annotated: OutputFolder | None, debug: OutputFolder | None
) -> Scored:
    trace = Trace()
    try:
        picture = read_picture(image)
    except PictureError as fault:
        return Scored(failure(image, fault.reason, fault.message))
    trace.done("picture", lambda: picture.bgr)
    try:
        call, setup = score_either_game(picture, setup, trace=trace if debug else None)
        scored = Scored(report(call, setup, image, picture.scale))
    except Exception as fault:
        message = f"shotrock failed on this picture ({type(fault).__name__}); please report it, with --debug."
        call, scored = None, Scored(failure(image, "internal", message))
        if debug:
            traceback.print_exc()
    try:
        if annotated and call:
            scored.annotated = annotated.write_annotated(image, annotate(picture.bgr, call, setup))
        if debug:
            scored.stages = debug.write_stages(image, trace)
    except OSError as fault:
        scored.troubles.append(f"could not write {fault.filename or 'a picture'}: {fault.strerror}.")
    except Exception as fault:
        scored.troubles.append(f"could not draw {image} ({type(fault).__name__}); please report it.")
    return scored
