"""Follows generated untidy ends on random prints: python -m benchmarks.live_ends [--seeds 0:100]

Even seeds are coins and odd ones stones. Every other pair is followed with no ruler measurements.
"""

import argparse
from collections import Counter
from dataclasses import replace

from shotrock.threads import calm_thread_pools

calm_thread_pools()

import scenes  # noqa: E402
from firmware.cameras.source import Frame  # noqa: E402
from scenes.untidy_play import PIECES, UntidyEnd, untidy_end  # noqa: E402
from scorer.config import TableConfig  # noqa: E402
from scorer.config_parsing import parse_table_config  # noqa: E402
from scorer.live.video_replay import follow  # noqa: E402
from scorer.rules.game import Game  # noqa: E402
from scorer.rules.terms import GameConfig, Team  # noqa: E402

MIN_RIGHT = 0.97


def config_for(end: UntidyEnd, *, has_ruler: bool) -> TableConfig:
    design, shape = end.final.print, end.final.pieces[0].shape
    config = parse_table_config(game=design.game, teams=end.final.teams, pieces=PIECES)
    if not has_ruler:
        return config
    return replace(
        config, house_mm=design.house_mm, piece_mm=shape.diameter_mm, piece_height_mm=shape.height_mm
    )


def followed(end: UntidyEnd, config: TableConfig) -> Game | None:
    film, (one, other) = scenes.Film(), config.teams or ("red", "blue")
    frames = (
        Frame(film.frame(scene), count / end.script.fps) for count, scene in enumerate(end.script.frames)
    )
    return follow(frames, config, GameConfig(config.rules.name, 9, PIECES, (Team(one), Team(other)), None))


def judged(end: UntidyEnd, game: Game | None) -> tuple[str, str]:
    """One word, and the particulars."""
    if game is None or not game.ends:
        return "not recorded", f"{len(game.play.shots)} shots" if game else "no board"
    truth = end.outcome.team, end.outcome.points
    finals = [(each.team, each.points) for each in game.ends if each.state == "final"]
    if finals not in ([], [truth]):
        return "wrong and final", f"{finals}, not {truth}"
    if reasons := [each.reason for each in game.ends if each.state != "final"]:
        return "asked", f"{reasons}"
    shots = tuple(shot.team for shot in game.ends[0].play.shots)
    return "right", "" if shots == end.shots and not game.play.shots else "but for its list of shots"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live_ends", description=__doc__)
    parser.add_argument("--seeds", default="420000:420100", help="FROM:TO")
    tally: Counter[str] = Counter()
    for seed in range(*map(int, parser.parse_args().seeds.split(":"))):
        end = untidy_end(seed, "table" if seed % 2 else "coin")
        word, particulars = judged(end, followed(end, config_for(end, has_ruler=seed % 4 < 2)))
        tally[word] += 1
        print(f"{seed} ({', '.join(end.habits)}): {word} {particulars}", flush=True)
    print(", ".join(f"{count} {word}" for word, count in tally.most_common()))
    raise SystemExit(int(tally["wrong and final"] > 0 or tally["right"] < MIN_RIGHT * tally.total()))


if __name__ == "__main__":
    main()
