"""Films the game that `shotrock demo` plays: python -m scenes.demo shotrock/demo. It needs ffmpeg."""

import argparse
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from scenes.camera import Camera
from scenes.film import Film
from scenes.marks import Point
from scenes.samples import BOARD, DAYLIGHT, WALNUT, profile
from scenes.scene import COIN, Piece, Prop, Scene, Sensor
from scenes.script import Script

FPS = 15
REST_S = 1.9
STAGE = Scene(
    BOARD,
    (),
    Camera((1152, 864), 1150, 480, tilt_deg=3, roll_deg=1.5),
    DAYLIGHT,
    WALNUT,
    Sensor(0.6, noise=0.6),
)
LEFT_HAND = Prop("hand", 0, 0, heading_deg=8, height_mm=22, colour=(70, 110, 90))
RIGHT_HAND = Prop("hand", 0, 0, heading_deg=174, height_mm=22, colour=(200, 170, 80), skin=(166, 114, 82))
CORNERS: dict[str, list[Point]] = {"red": [(-138, -138), (138, 138)], "blue": [(138, -138), (-138, 138)]}


def game() -> tuple[Script, list[tuple[Piece, ...]]]:
    """The film, and each end's final position. Blue scores 2; then there is a dead heat for shot."""
    script, ends = Script(STAGE, FPS), []

    def play(team: str, corner: int, x: float, y: float, knocks: tuple[Piece, Point] | None = None) -> Piece:
        piece = Piece(team, x, y, COIN, turn_deg=(53 * x + 7 * y) % 360)
        script.shoot(piece, CORNERS[team][corner], seconds=1.9, knocks=knocks)
        script.wait(REST_S)
        return script.now.pieces[-1]

    def clear() -> None:
        script.wait(3)
        ends.append(script.now.pieces)
        across = sorted(script.now.pieces, key=lambda piece: piece.x_mm)
        for handful, hand in ((across[:4], LEFT_HAND), (across[4:], RIGHT_HAND)):
            script.take(sorted(handful, key=lambda piece: piece.y_mm), hand)
            script.wait(0.6)
        script.wait(2)

    script.wait(2)
    play("red", 0, -46, -38)
    play("blue", 0, 62, -58)
    shot = play("red", 1, 4, 10)
    play("blue", 1, -14, 29, knocks=(shot, (66, -12)))
    script.take([play("red", 1, 190, 30)], RIGHT_HAND)  # off the board
    script.wait(1.5)
    play("blue", 0, 10, -17)
    play("red", 1, 40, 68)
    play("blue", 1, -82, 42)
    clear()

    play("blue", 0, 48, -62)
    play("red", 0, -66, -30)
    play("blue", 1, -18, 24)
    play("red", 1, 74, 36)
    play("blue", 1, -44, 84)
    play("red", 1, 26, 62)
    play("blue", 0, 104, -40)
    play("red", 0, 18, -24)  # 30 mm from the button, as blue's best is
    clear()
    return script, ends


def encode(scenes: Sequence[Scene], path: Path) -> None:
    width, height = scenes[0].camera.size
    command = f"ffmpeg -v error -y -f rawvideo -pix_fmt bgr24 -s {width}x{height} -r {FPS} -i -"
    command += " -c:v libx264 -preset medium -crf 22 -g 300 -pix_fmt yuv420p -movflags +faststart"
    film = Film()
    with subprocess.Popen([*command.split(), str(path)], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for scene in scenes:
            ffmpeg.stdin.write(film.frame(scene).tobytes())
    if ffmpeg.returncode:
        raise SystemExit(f"ffmpeg could not write {path}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scenes.demo", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not shutil.which("ffmpeg"):
        parser.error("install ffmpeg first")
    folder.mkdir(parents=True, exist_ok=True)
    encode(game()[0].frames, folder / "game.mp4")
    (folder / "game.toml").write_text(profile(STAGE, COIN), encoding="utf-8")


if __name__ == "__main__":
    main()
