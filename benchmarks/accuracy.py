"""How often shotrock calls an end rightly, how finely it measures, and whether its intervals tell the truth.

    python -m benchmarks.accuracy --seeds 0:100 --jobs 2
    python -m benchmarks.accuracy "my set=FOLDER" --baseline PROGRAM --plot accuracy.svg

A folder holds pictures and their truth.jsonl. Without one, the seeds are rendered first.
"""

import argparse
import json
import multiprocessing
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

import cv2

import shotrock
from benchmarks.accuracy_plot import plot, reliability
from benchmarks.accuracy_tally import Comparison, Json, calibration_table, compare, failures, table
from scenes.files import add_scene_options, scene_options, seed_range, write_end

T = TypeVar("T")
SIZES = ("house_mm", "piece_mm", "piece_height_mm")


def settings(case: Json, sizes: Sequence[str] | None) -> Json:
    """What the players tell the scorer. With no ruler at all, they leave out the stones' colours too."""
    if sizes is None or case.get("no_flags"):
        return {}
    told = {"game": case["game"]}
    if sizes or case["game"] != "table":
        told["teams"] = ",".join(sorted(case["colours"]))
    return told | {name: case[name] for name in sizes if name in case}


def ask_shotrock(case: Json, *, folder: Path, sizes: Sequence[str] | None) -> Comparison:
    try:
        answer = shotrock.score_image(folder / case["image"], **settings(case, sizes)).to_json()
    except Exception as fault:  # one crash must not lose a long run; it is listed, and sets the exit status
        answer = {"status": "crashed", "reason": repr(fault)}
    comparison = compare(case, answer)
    # With no flags coins are red and blue, so for others the right answer is a question.
    if not settings(case, sizes) and case["game"] == "coin" and set(case["colours"]) != {"red", "blue"}:
        comparison.outcome = "refused" if comparison.outcome == "uncalled" else comparison.outcome
    return comparison


def ask_program(
    case: Json, *, folder: Path, sizes: Sequence[str] | None, command: Sequence[str]
) -> Comparison:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings(case, sizes).items()]
    run = [*command, "score", str(folder / case["image"]), *flags, "--json"]
    printed = subprocess.run(run, capture_output=True, text=True, check=False).stdout
    return compare(
        case, json.loads(printed) if printed.strip() else {"status": "error", "reason": "no answer"}
    )


def mixed_end(folder: Path, seed: int) -> Json:
    """Half are cluttered, and half of each kind are scored with no flags."""
    return write_end(folder, seed, clutter=seed % 2 == 1) | {"no_flags": seed % 4 > 1}


def each(work: Callable[..., T], items: Sequence[object], jobs: int) -> list[T]:
    if jobs == 1:
        return [work(item) for item in items]
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        return list(pool.map(work, items, chunksize=2))


def read_cases(folder: Path, seeds: range | None) -> list[Json]:
    lines = (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()]
    return [case for case in cases if seeds is None or case.get("seed", -1) in seeds]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", metavar="[NAME=]FOLDER", help="NAME labels it in the plot")
    parser.add_argument(
        "--seeds", type=seed_range, metavar="A:B", help="to render, or to pick from the folders"
    )
    add_scene_options(parser)
    parser.add_argument("--mixed", action="store_true", help="half cluttered, and half with no flags")
    for flag, sizes, what in (
        ("--no-flags", None, "nothing, not even the game"),
        ("--bare", (), "no ruler"),
        ("--house-only", SIZES[:1], "only the house's size"),
    ):
        parser.add_argument(
            flag, dest="sizes", action="store_const", const=sizes, default=SIZES, help=f"give {what}"
        )
    parser.add_argument("--jobs", type=int, default=1, help="processes to use")
    parser.add_argument("--baseline", type=shlex.split, metavar="PROGRAM", help="also compare this scorer")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the errors")
    parser.add_argument(
        "--reliability", type=Path, metavar="FILE.svg", help="draw how true the confidence is"
    )
    parser.add_argument("--save", type=Path, metavar="FILE.jsonl", help="keep every truth, answer and error")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if not options.sets and not options.seeds:
        parser.error("name a folder, or --seeds to render")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    series: dict[str, list[Comparison]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        sets: list[tuple[str, Path, list[Json]]] = []
        for text in options.sets:
            name, _, path = ("", "", text) if Path(text).is_dir() else text.rpartition("=")
            folder = Path(path)
            if not (folder / "truth.jsonl").is_file() or not (cases := read_cases(folder, options.seeds)):
                parser.error(f"{folder} has no truth.jsonl with ends to score")
            sets.append((name or path, folder, cases))
        if not sets:
            write = partial(write_end, Path(scratch), **scene_options(options))
            write = partial(mixed_end, Path(scratch)) if options.mixed else write
            sets.append(("generated ends", Path(scratch), each(write, options.seeds, options.jobs)))
        for name, folder, cases in sets:
            scorers = {"shotrock": partial(ask_shotrock, folder=folder, sizes=options.sizes)}
            if options.baseline:
                scorers["baseline"] = partial(
                    ask_program, folder=folder, sizes=options.sizes, command=options.baseline
                )
            for scorer, ask in scorers.items():
                comparisons = series[f"{scorer}, {name}"] = each(ask, cases, options.jobs)
                listed = failures(comparisons) if scorer == "shotrock" else ()
                print(
                    f"{scorer}, {name} (errors in mm)",
                    *table(comparisons),
                    "",
                    *calibration_table(comparisons),
                    "",
                    *listed,
                    "",
                    sep="\n",
                    flush=True,
                )
    if options.plot:
        options.plot.write_text(plot(series), encoding="utf-8")
    if options.reliability:
        options.reliability.write_text(reliability([*chain(*series.values())]), encoding="utf-8")
    if options.save:
        lines = (json.dumps({"series": name} | asdict(v)) + "\n" for name in series for v in series[name])
        options.save.write_text("".join(lines), encoding="utf-8")
    return int(any(v.answer["status"] == "crashed" for comparisons in series.values() for v in comparisons))


if __name__ == "__main__":
    raise SystemExit(main())
