"""Follows generated untidy ends on random prints: python -m benchmarks.live_ends [--seeds 0:100]"""

import argparse
from collections import Counter
from contextlib import suppress

from shotrock.threads import calm_thread_pools

calm_thread_pools()

from benchmarks.accuracy import each  # noqa: E402
from scenes.files import seed_range  # noqa: E402
from scenes.untidy_play import UntidyEnd  # noqa: E402
from scorer.config import TableConfig  # noqa: E402
from scorer.live.video_replay import filmed_game  # noqa: E402
from scorer.rules.game import Game  # noqa: E402
from scorer.session import Invalid  # noqa: E402
from training.games import generated  # noqa: E402

MIN_RIGHT, MAX_FALSE_CALLS = 0.98, 0.01


def followed(end: UntidyEnd, config: TableConfig) -> Game | None:
    with (
        suppress(Invalid),
        filmed_game(lambda *_: ((at_s, bgr) for bgr, at_s in end.frames()), config) as filmed,
    ):
        return filmed.game
    return None


def false_calls(end: UntidyEnd, game: Game | None) -> int:
    """Those that stand, beyond one for each piece that went out of play. A withdrawn one does not count."""
    calls = [call.kind for call in game.calls if call.answer != "dismissed" and call.end == 1] if game else []
    return calls.count("scratch") + max(len(calls) - calls.count("scratch") - end.knocked_out, 0)


def judged(end: UntidyEnd, game: Game | None) -> tuple[str, str]:
    """One word, and the particulars."""
    if game is None or not game.ends:
        return "not recorded", f"{len(game.play.shots)} shots" if game else "no board"
    truth = end.outcome.team, end.outcome.points
    finals = [(one.team, one.points) for one in game.ends if one.state == "final"]
    if finals not in ([], [truth]):
        return "wrong and final", f"{finals}, not {truth}"
    if reasons := [one.reason for one in game.ends if one.state != "final"]:
        return "asked", f"{reasons}"
    shots = tuple(shot.team for shot in game.ends[0].play.shots)
    return "right", "" if shots == end.shots else "but for its list of shots"


def tried(seed: int) -> tuple[str, int]:
    end, config = generated(seed)
    game = followed(end, config)
    (word, particulars), false = judged(end, game), false_calls(end, game)
    print(
        f"{seed} ({', '.join([end.footage, *end.habits])}): {word} {particulars}",
        "false call " * false,
        flush=True,
    )
    return word, false


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live_ends", description=__doc__)
    parser.add_argument("--seeds", type=seed_range, default="590000:590300", help="FROM:TO")
    parser.add_argument("--jobs", type=int, default=2, help="processes")
    options = parser.parse_args()
    words, false = zip(*each(tried, options.seeds, options.jobs), strict=True)
    tally = Counter(words)
    print(", ".join(f"{count} {word}" for word, count in tally.most_common()) + f"; {sum(false)} false calls")
    is_met = tally["right"] >= MIN_RIGHT * len(words) and sum(false) <= MAX_FALSE_CALLS * len(words)
    raise SystemExit(int(tally["wrong and final"] > 0 or not is_met))


if __name__ == "__main__":
    main()
