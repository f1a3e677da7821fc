"""`shotrock calibrate lens`: a lens model from photos of a chessboard."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotrock.commands import options

if TYPE_CHECKING:
    from calibration.lens.chessboard import Calibration, ChessboardView

EXAMPLES = """\
Examples:

shotrock print chessboard

shotrock calibrate lens photos/*.jpg --board kitchen.toml
"""
GOOD_REACH = 0.7  # of the way to the picture's corner; pieces are seldom farther out than that


def lens(
    photos: Annotated[
        list[str],
        typer.Argument(help="About ten, or a folder of them.", show_default=False),
    ],
    board: Annotated[
        Path, typer.Option(metavar="FILE", help="The profile to store the lens in; it is made if absent.")
    ] = Path("board.toml"),
    corners: Annotated[str, typer.Option(metavar="AxB", help="The chessboard's inner corners.")] = "9x6",
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Measure a lens from photos of a chessboard, and store it in a profile."""
    from calibration.lens.chessboard import CalibrationError, calibrate
    from calibration.profile import Profile, ProfileError, StoredLens, save_profile
    from scorer.config_parsing import read_profile
    from shotrock.files import with_folders_opened
    from shotrock.terminal import printable

    counts = re.fullmatch(r"\s*(\d\d?)\s*[x\u00d7,*]\s*(\d\d?)\s*", corners.lower())
    if counts is None or min(grid := (int(counts[1]), int(counts[2]))) < 3:
        options.stop("--corners must be two counts of 3 or more, such as 9x6.")
    try:
        profile = read_profile(board) if board.exists() and board.stat().st_size else Profile()
    except (ProfileError, OSError) as fault:
        options.stop(str(fault))

    names = with_folders_opened(photos)
    views, useless = _find_views(names, grid)
    outliers: dict[int, str] = {}
    try:
        calibration, trouble = calibrate(list(views.values()), outliers, grid), None
        stored = StoredLens.of(calibration.lens, calibration.rms_px)
        save_profile(board, profile.model_copy(update={"lens": stored}))
    except CalibrationError as fault:
        trouble = f"{fault} Nothing was stored."
    except OSError as fault:
        trouble = f"could not write {printable(board)}: {fault.strerror}."
    useless |= {list(views)[index]: why for index, why in outliers.items()}

    if as_json:
        left_out = [{"image": names[index], "message": why} for index, why in sorted(useless.items())]
        typer.echo(json.dumps({"lens": None if trouble else stored.model_dump(), "useless": left_out}))
    else:
        for index, why in sorted(useless.items()):
            typer.echo(f"Left out {printable(names[index])}: {why}")
    if trouble:
        options.stop(trouble, 1)
    if not as_json:
        typer.echo(f"Used {len(names) - len(useless)} of {len(names)} photos.")
        _show(calibration)
        typer.echo(f"Stored in {printable(board)}; give that as --board from now on.")


def _find_views(
    names: list[str], grid: tuple[int, int]
) -> "tuple[dict[int, ChessboardView], dict[int, str]]":
    """By index into `names`: the chessboards that were found, and why the others were not."""
    from calibration.lens.chessboard import ChessboardView, find_chessboard
    from calibration.lens.scaling import unturned
    from scorer.images.decode import PictureError, read_picture
    from shotrock.terminal import progress

    views, useless = {}, {}
    for index, name in enumerate(names):
        try:
            with progress(index, names):
                picture = read_picture(name)
                found = find_chessboard(picture.bgr, grid)
        except PictureError as fault:
            useless[index] = fault.message
            continue
        if found is None:
            useless[index] = f"No whole, sharp chessboard of {grid[0]} x {grid[1]} inner corners is in it."
        else:
            height, width = picture.bgr.shape[:2]
            corners_px, size_px = unturned(found, (width, height), picture.orientation)
            views[index] = ChessboardView(size_px, corners_px)
    return views, useless


def _show(calibration: "Calibration") -> None:
    found = calibration.lens
    width, height = found.size_px
    typer.echo(
        f"Focal length {found.focal_px:.1f} px ± {2 * calibration.focal_sd_px:.1f} at {width} x {height} px; "
        f"distortion k1 {found.k1:.3f}, k2 {found.k2:.3f}.\nRMS error {calibration.rms_px:.2f} px."
    )
    if calibration.reach < GOOD_REACH:
        typer.echo("The chessboard kept to the middle; for a wide lens, add photos with it in the corners.")
