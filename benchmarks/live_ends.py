"""Follows generated ends on random prints, shot by shot: python -m benchmarks.live_ends [--seeds 0:40]

Each end has a change of light or a knocked camera in the middle, and is cleared in two handfuls.
"""

import argparse
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from shotrock.threads import calm_thread_pools

calm_thread_pools()

import scenes  # noqa: E402
from firmware.frames import Frame  # noqa: E402
from scorer.describing import describe_table  # noqa: E402
from scorer.live.filmed import follow  # noqa: E402
from scorer.rules.terms import Team, Terms  # noqa: E402

FPS, SIZE, REST_S = 10, (1024, 768), 1.0


def film_of(scene: scenes.Scene, seed: int) -> tuple[scenes.Script, list[str]]:
    """The scene's pieces arrive nearest first, those that can find a way. Also gives the order of play."""
    script, design = scenes.Script(replace(scene, pieces=(), props=()), FPS), scene.print
    corners = [(x - math.copysign(20, x), y - math.copysign(20, y)) for x, y in design.corners_mm]
    played: list[str] = []
    script.wait(REST_S)
    for piece in sorted(
        scene.pieces, key=lambda piece: piece.distance_mm if design.game == "coin" else -piece.y_mm
    ):
        if design.margins_mm(piece.x_mm, piece.y_mm, piece.shape.radius_mm).get("waiting", 99) < 30:
            continue
        for start in corners if design.game == "coin" else [(piece.x_mm / 2, -3 * design.house_mm)]:
            try:
                script.shoot(piece, start, seconds=1.5)
            except ValueError:
                continue
            played.append(piece.colour)
            script.wait(REST_S)
            if len(played) == 3:
                script.now = _disturbed(script.now, seed)
                script.wait(REST_S)
            break
    return script, played


def _disturbed(scene: scenes.Scene, seed: int) -> scenes.Scene:
    light, camera = scene.light, scene.camera
    if seed % 2:
        warm = replace(
            light, cast=(1.0, 0.85, 0.62), exposure=0.6 * light.exposure, azimuth_deg=light.azimuth_deg + 90
        )
        return replace(scene, light=warm)
    aim_mm = camera.aim_mm[0] + 5, camera.aim_mm[1] - 3
    return replace(scene, camera=replace(camera, roll_deg=camera.roll_deg + 1.5, aim_mm=aim_mm))


def verdict(seed: int, *, bare: bool) -> tuple[str, str]:
    """One word, and the particulars."""
    scene = scenes.random_scene(seed, view="overhead", size=SIZE)
    script, played = film_of(scene, seed)
    truth, lying = scenes.truth(script.now), script.now.pieces
    for handful in (lying[::2], lying[1::2]):
        if handful:
            script.take(handful, scenes.Prop("hand", 0, 0, heading_deg=37.0 * seed, height_mm=30))
            script.wait(REST_S)

    def frames() -> Iterator[Frame]:
        film = scenes.Film()
        return (Frame(film.frame(shown), count / FPS) for count, shown in enumerate(script.frames))

    sizes = {} if bare else {name: truth[name] for name in ("house_mm", "piece_mm", "piece_height_mm")}
    setup = describe_table(game=scene.print.game, teams=",".join(scene.teams), pieces=8, **sizes)
    one, other = setup.teams or ("red", "blue")
    game = follow(frames(), setup, Terms(setup.rules.name, 1, 8, (Team(one), Team(other)), None))
    if game is None or len(game.ends) != 1:
        return "no end", f"{game and (len(game.ends), len(game.play.shots))} of {len(played)} shots"
    end, shots = game.ends[0], [shot.team for shot in game.ends[0].play.shots]
    if shots != played:
        return "shots wrong", f"{shots}, not {played}"
    # Not every piece is played, so the end is provisional; it is its reading that is judged.
    if {"team": end.team, "points": end.points} != truth["score"]:
        return (
            "score wrong",
            f"{end.team} {end.points}, not {truth['score']}; gap {truth['deciding_gap_mm']} mm",
        )
    return "right", f"{len(played)} shots"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live_ends", description=__doc__)
    parser.add_argument("--seeds", default="100000:100020", help="FROM:TO")
    parser.add_argument("--bare", action="store_true", help="leave out the ruler measurements")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for seed in range(*map(int, arguments.seeds.split(":"))):
        word, particulars = verdict(seed, bare=arguments.bare)
        tally[word] += 1
        print(f"{seed}: {word} ({particulars})", flush=True)
    print(", ".join(f"{count} {word}" for word, count in tally.most_common()))


if __name__ == "__main__":
    main()
