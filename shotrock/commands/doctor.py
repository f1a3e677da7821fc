"""`shotrock doctor`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotrock.commands import options
from shotrock.commands.card import ServerFolder, ServerPort

if TYPE_CHECKING:
    from firmware.doctor.finding import Finding
    from scorer.pictures.picture import Picture
    from shotrock.service import Service

EXAMPLES = """\
Examples:

sudo shotrock doctor

shotrock doctor --camera usb:0

sudo shotrock doctor --report report.zip --with-picture
"""
COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}
SAMPLE = Path(__file__).parents[1] / "demo"
SAMPLE_AT_S = 25  # several coins lie in the house by then


def doctor(
    camera: Annotated[
        str | None, typer.Option(metavar="auto|pi|usb:N|FILE|none", help="Without it: the server's, or auto.")
    ] = None,
    port: ServerPort = None,
    data_dir: ServerFolder = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a ZIP for a bug report. It never holds the PIN."),
    ] = None,
    with_picture: Annotated[
        bool, typer.Option("--with-picture", help="Put the camera's picture in that report.")
    ] = False,
) -> None:
    """Check the camera, light, board and computer, and say how to mend each fault."""
    from firmware.doctor.bug_report import write_report
    from scorer.mounting.shelf import Shelf
    from shotrock.service import find_service

    if with_picture and not report:
        options.stop("--with-picture goes with --report FILE.")
    if report and report.exists():
        options.stop(f"{report} already exists; name another file.")
    service, findings = find_service(port, data_dir, camera), []

    def tell(finding: "Finding") -> None:
        findings.append(finding)
        verdict = typer.style(f"{finding.verdict:6}", fg=COLOURS[finding.verdict], bold=True)
        typer.echo(f"{verdict}{finding.check:10}{finding.message}")

    picture = _examine(service, tell, own_camera=camera is not None)
    if report:
        try:
            write_report(report, findings, Shelf(service.data_dir), picture if with_picture else None)
        except OSError as error:
            options.stop(f"{report} cannot be written: {error.strerror}.", 1)
        typer.echo(f"Wrote {report}, {'with' if with_picture and picture else 'without'} a picture.")
    raise typer.Exit(int(any(finding.verdict == "fault" for finding in findings)))


def _examine(service: "Service", tell: "Callable[[Finding], None]", *, own_camera: bool) -> "Picture | None":
    from firmware.doctor import sight, system
    from firmware.doctor.finding import Finding
    from scorer.mounting.shelf import Shelf

    shelf, state = Shelf(service.data_dir), system.server_state(service.port)
    try:
        if state and "live" in state and not own_camera:
            camera, picture = sight.from_server(service.port, state["live"])
        else:
            camera, picture = sight.from_camera(service.camera)
    except ValueError as fault:
        options.stop(str(fault))
    for finding in (*system.versions(), *system.power()):
        tell(finding)
    with service.as_its_user():
        stored = [system.disk(service.data_dir), *system.profiles(shelf)]
    for finding in stored:
        tell(finding)
    if state:
        tell(Finding("port", "ok", f"shotrock answers on port {service.port}."))
    else:
        tell(system.idle_port(service.port, is_service=service.is_installed))
    tell(camera)
    for finding in sight.view(picture, shelf) if picture else [_speed_on_the_sample()]:
        tell(finding)
    return picture


def _speed_on_the_sample() -> "Finding":
    from contextlib import closing

    from firmware.doctor.sight import speed
    from firmware.video import VideoFile
    from scorer.describing import describe_table, read_profile
    from scorer.pictures.picture import Picture

    with closing(VideoFile(SAMPLE / "game.mp4")) as video:
        video.open()
        frame = next(frame for frame in video.frames(most_fps=1 / SAMPLE_AT_S) if frame.at_s >= SAMPLE_AT_S)
    return speed(Picture(frame.bgr), describe_table(profile=read_profile(SAMPLE / "game.toml")), "a sample")
