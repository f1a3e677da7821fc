"""`shotrock doctor`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotrock.commands import options
from shotrock.commands.card import ServerFolder, ServerPort
from shotrock.commands.serve import CAMERAS

if TYPE_CHECKING:
    from firmware.doctor.finding import Finding
    from scorer.images.picture import Picture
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
        str | None, typer.Option(metavar=CAMERAS, help="Without it: the server's, or auto.")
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
    """Check the camera, light, board and computer, and say how to fix each fault."""
    from firmware.doctor.bug_report import write_bug_report
    from scorer.boards.store import ProfileStore
    from shotrock.service import find_service

    if with_picture and not report:
        options.stop("--with-picture goes with --report FILE.")
    if report and report.exists():
        options.stop(f"{report} already exists; name another file.")
    service, findings = find_service(port, data_dir, camera), []

    def show(finding: "Finding") -> None:
        findings.append(finding)
        status = typer.style(f"{finding.status:6}", fg=COLOURS[finding.status], bold=True)
        typer.echo(f"{status}{finding.check:10}{finding.message}")

    picture = _examine(service, show, own_camera=camera is not None)
    if report:
        try:
            write_bug_report(
                report, findings, ProfileStore(service.data_dir), picture if with_picture else None
            )
        except OSError as error:
            options.stop(f"{report} cannot be written: {error.strerror}.", 1)
        typer.echo(f"Wrote {report}, {'with' if with_picture and picture else 'without'} a picture.")
    raise typer.Exit(int(any(finding.status == "fault" for finding in findings)))


def _examine(service: "Service", show: "Callable[[Finding], None]", *, own_camera: bool) -> "Picture | None":
    from firmware.doctor import camera as camera_checks
    from firmware.doctor import system
    from firmware.doctor.finding import Finding
    from scorer.boards.store import ProfileStore

    store, state = ProfileStore(service.data_dir), system.server_state(service.port)
    try:
        if state and "live" in state and not own_camera:
            camera, picture = camera_checks.from_server(service.port, state["live"])
        else:
            camera, picture = camera_checks.from_camera(service.camera)
    except ValueError as fault:
        options.stop(str(fault))
    for finding in (*system.versions(), *system.power()):
        show(finding)
    with service.as_its_user():
        stored = [system.disk(service.data_dir), *system.profiles(store)]
    for finding in stored:
        show(finding)
    if state:
        show(Finding("port", "ok", f"shotrock answers on port {service.port}."))
    else:
        show(system.idle_port(service.port, is_service=service.is_installed))
    show(camera)
    for finding in camera_checks.view(picture, store) if picture else [_speed_on_the_sample()]:
        show(finding)
    return picture


def _speed_on_the_sample() -> "Finding":
    from contextlib import closing

    from firmware.cameras.video import VideoFile
    from firmware.doctor.camera import speed
    from scorer.config_parsing import parse_table_config, read_profile
    from scorer.images.picture import Picture

    with closing(VideoFile(SAMPLE / "game.mp4")) as video:
        video.open()
        frame = next(video.frames(lambda: SAMPLE_AT_S))
    return speed(
        Picture(frame.bgr), parse_table_config(profile=read_profile(SAMPLE / "game.toml")), "a sample"
    )
