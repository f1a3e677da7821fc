"""Scoring many pictures, where no one of them may stop the rest."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.drawing.annotate import annotate
from scorer.images.decode import PictureError
from scorer.report import failure, report
from scorer.result import Result
from scorer.scoring.pipeline import score_sources
from shotrock.files import OutputFolder


@dataclass
class Scored:
    result: Result
    annotated: Path | None = None
    stages: Path | None = None
    troubles: list[str] = field(default_factory=list)  # with writing those two


def score_files(
    images: Sequence[str], setup: TableConfig, annotated: OutputFolder | None, debug: OutputFolder | None
) -> Scored:
    """Views of one position: most often, just one."""
    trace, image = Trace(), images[0]
    try:
        call, setup, picture = score_sources([*map(Path, images)], setup, trace if debug else None)
        scored = Scored(report(call, setup, image, picture.scale))
    except PictureError as fault:
        return Scored(failure(image, fault.reason, fault.message))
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
