"""`shotrock score`, as a person and a program use it."""

import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import shotrock
from scenes import COIN, Camera, Piece, Scene, coin_board, framed, jpeg
from shotrock.cli import app

PLACES = [("red", 48, 14), ("red", -20, 52), ("blue", 10, -62.5), ("blue", -110, -50)]
SIZES = ["--house-mm", "200", "--piece-mm", "26", "--piece-height-mm", "2"]


@pytest.fixture(scope="module")
def scene():
    pieces = tuple(Piece(team, x_mm, y_mm, COIN) for team, x_mm, y_mm in PLACES)
    plain = Scene(coin_board(200), pieces, Camera(size=(1000, 800), focal_px=1100))
    return Scene(coin_board(200), pieces, framed(plain, plain.camera))


@pytest.fixture(scope="module")
def photo(scene):
    return jpeg(scene)


@pytest.fixture(autouse=True)
def _beside_a_photo(photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("end.jpg").write_bytes(photo)


def score(*arguments):
    return CliRunner().invoke(app, ["score", *arguments], catch_exceptions=False)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_json_holds_the_call_and_every_piece_nearest_first(scene):
    done = score("./end.jpg", "--json", *SIZES)
    (answer,) = lines(done)
    assert done.exit_code == 0
    assert (
        answer.items() >= {"image": "./end.jpg", "status": "scored", "reason": None, "closest": "red"}.items()
    )
    assert (answer["message"], answer["score"]) == ("Red scores 2.", {"team": "red", "points": 2})
    assert answer["button_px"] == pytest.approx(scene.pixel(0, 0), abs=0.5)
    assert [piece["counts"] for piece in answer["pieces"]] == [True, True, False, False]
    for piece, (team, x_mm, y_mm) in zip(answer["pieces"], PLACES, strict=True):
        assert (piece["colour"], piece["in_play"], piece["flags"]) == (team, True, [])
        assert piece["px"] == pytest.approx(scene.pixel(x_mm, y_mm), abs=1.5)
        assert piece["distance_mm"] == pytest.approx(np.hypot(x_mm, y_mm), abs=0.5)
        assert piece["distance"] == pytest.approx(piece["distance_mm"] / 100, abs=1e-4)
        assert 0 < piece["uncertainty_mm"] < 1.5
    assert (answer["margin"]["against"], answer["margin"]["pieces"]) == ("piece", [1, 2])


def test_without_the_houses_size_there_are_no_millimetres():
    piece = lines(score("end.jpg", "--json"))[0]["pieces"][0]
    assert (piece["distance_mm"], piece["uncertainty_mm"]) == (None, None)
    assert piece["distance"] == pytest.approx(0.5, abs=0.01)


def test_python_gives_the_same_as_the_command(photo):
    result = shotrock.score_image(Path("end.jpg"), game="coin", house_mm=200)
    assert [result.to_json()] == lines(score("end.jpg", "--json", "--house-mm", "200"))
    assert (result.score.team, result.score.points, result.pieces[0].colour) == ("red", 2, "red")
    assert shotrock.score_image(photo, house_mm=200).pieces == result.pieces


def test_a_person_gets_the_call_and_then_the_pieces():
    first, *rest = score("end.jpg", *SIZES).stdout.splitlines()
    rows = [line.split() for line in rest if line.strip()[:1].isdigit()]
    assert first == "Red scores 2."
    assert [row[1] for row in rows] == ["red", "red", "blue", "blue"]
    assert [row[-1] == "counts" for row in rows] == [True, True, False, False]
    assert rest[-3].startswith("Red wins its second point by a third of a coin.")
    assert rest[-2].startswith("The gap is 7.")
    assert rest[-1] == "Found 2 blue and 2 red coins. Check that you count the same."


def test_a_huge_photo_is_reported_in_its_own_pixels(scene):
    Image.open("end.jpg").resize((5000, 4000), Image.BICUBIC).save("huge.jpg")
    (answer,) = lines(score("huge.jpg", "--json"))
    assert answer["button_px"] == pytest.approx((np.array(scene.pixel(0, 0)) + 0.5) * 5 - 0.5, abs=1)


def test_each_bad_file_gets_its_cause_and_the_rest_are_still_scored(photo):
    Path("half.jpg").write_bytes(photo[:9000])
    Image.open("end.jpg").convert("L").save("grey.jpg")
    Image.new("RGB", (400, 300)).save("black.jpg")
    done = score("absent.jpg", "half.jpg", "grey.jpg", "black.jpg", "end.jpg", "--json", "--annotate", "out")
    assert done.exit_code == 1
    assert [line["reason"] for line in lines(done)] == ["not_found", "damaged", "no_colour", "too_dark", None]
    assert [line["score"] is None for line in lines(done)] == [True] * 4 + [False]


def test_a_fault_of_our_own_does_not_stop_the_batch(monkeypatch):
    monkeypatch.setattr("scorer.scoring.pipeline.score_either_game", lambda *_, **__: 1 / 0)
    done = score("end.jpg", "absent.jpg", "--json")
    assert (done.exit_code, [line["reason"] for line in lines(done)]) == (1, ["internal", "not_found"])


def test_a_picture_that_cannot_be_drawn_keeps_its_call(monkeypatch):
    monkeypatch.setattr("shotrock.batch.annotate", lambda *_: 1 / 0)
    done = score("end.jpg", "--json", "--annotate", "out")
    assert (done.exit_code, lines(done)[0]["status"], lines(done)[0]["annotated"]) == (1, "scored", None)
    assert "could not draw end.jpg" in done.stderr


def test_a_folder_gives_its_pictures_in_the_order_people_count():
    Path("ends").mkdir()
    Path("bare").mkdir()
    for name in ("end 10.jpg", "End 2.HEIC", "notes.txt", "._end 1.jpg"):
        Path("ends", name).touch()
    answers = lines(score("ends", "bare", "--json"))
    assert [answer["image"] for answer in answers] == ["ends/End 2.HEIC", "ends/end 10.jpg", "bare"]
    assert answers[-1]["reason"] == "folder"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--game", "darts"], "--game cannot be 'darts'"),
        (["--house-mm", "wide"], "--house-mm must be a length"),
        (["--board", "absent.toml"], "absent.toml: the profile cannot be opened"),
        (["--board", "end.jpg"], "end.jpg"),
        (["--annotate", "end.jpg"], "--annotate takes a folder"),
    ],
)
def test_wrong_arguments_give_one_sentence_and_status_2(arguments, words):
    done = score("end.jpg", "--json", *arguments)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_a_profile_stands_in_for_the_flags_and_a_flag_overrides_it():
    Path("board.toml").write_text(
        "version = 1\nhouse_mm = 200\npiece_mm = 26\npiece_height_mm = 2\npieces = 1\n"
    )
    assert lines(score("end.jpg", "--json", "--board", "board.toml"))[0]["status"] == "needs_review"
    overridden = score("end.jpg", "--json", "--board", "board.toml", "--pieces", "4")
    assert lines(overridden) == lines(score("end.jpg", "--json", *SIZES))


def test_sizes_that_do_not_suit_each_other_are_traced_to_the_profiles_line():
    Path("board.toml").write_text("version = 1\nhouse_mm = 200\npiece_mm = 2.6\n")
    assert (
        "board.toml, line 3: piece_mm of 2.6 does not suit"
        in score("end.jpg", "--board", "board.toml").stderr
    )


def test_annotated_pictures_share_no_name_and_replace_nothing_but_their_like(photo):
    Path("more").mkdir()
    Path("more/END.png").write_bytes(photo)
    Path("end-annotated.jpg").write_bytes(b"somebody's own file")
    written = [line["annotated"] for line in lines(score("end.jpg", "more", "--json", "--annotate", "."))]
    assert written == ["end-2-annotated.jpg", "END-3-annotated.jpg"]
    assert Path("end-annotated.jpg").read_bytes() == b"somebody's own file"
    assert Path("end.jpg").read_bytes() == photo
    assert Image.open(written[0]).height == 1200

    again = lines(score(".", "--json", "--annotate", "."))  # our own pictures are not scored in their turn
    assert [line["annotated"] for line in again] == [None, "end-2-annotated.jpg"]


def test_an_annotated_picture_that_is_an_input_is_not_replaced():
    score("end.jpg", "--annotate", ".")
    before = Path("end-annotated.jpg").read_bytes()
    score("end.jpg", "end-annotated.jpg", "--annotate", ".", *SIZES)
    assert Path("end-annotated.jpg").read_bytes() == before


def test_debug_writes_a_picture_and_a_time_for_each_stage():
    for _ in range(2):
        assert score("end.jpg", "--debug", "why").exit_code == 0
    (folder,) = Path("why").iterdir()
    pictures = sorted(folder.glob("*.jpg"))
    assert len(pictures) == len((folder / "timings.txt").read_text().splitlines()) - 1 >= 4
    assert all(np.asarray(Image.open(io.BytesIO(path.read_bytes()))).any() for path in pictures)


ODD_NAMES = ["Énd [bold]3 (copy).JPG", "-\x1b[2J\n.jpg", "x" * 250 + ".jpg"]
if sys.platform == "linux":
    ODD_NAMES.append(os.fsdecode(b"caf\xe9.jpg"))  # Latin-1 bytes, which are not UTF-8


def test_any_file_name_works_and_stays_plain_text(photo):
    for name in ODD_NAMES:
        Path(name).write_bytes(photo)
    answers = lines(score("--json", "--", *ODD_NAMES))
    assert [(answer["image"], answer["status"]) for answer in answers] == [
        (name, "scored") for name in ODD_NAMES
    ]

    command = [sys.executable, "-m", "shotrock", "score", "--annotate", "out", "--", *ODD_NAMES]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert b"nd [bold]3 (copy).JPG: Red scores 2." in done.stdout
    assert b"\x1b" not in done.stdout
    assert len(list(Path("out").iterdir())) == len(ODD_NAMES)


def test_a_terminal_gets_a_progress_bar_and_the_json_stays_clean():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "shotrock", "score", "a.jpg", "b.jpg", "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.write(theirs, b"\n")
    shown = os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)
    assert b"1/2" in shown
    assert [line["image"] for line in lines(done)] == ["a.jpg", "b.jpg"]


def test_the_first_real_photograph_needs_no_flag_but_the_game(shared):
    done = score(str(shared / "pictures/real/tabletop-1.jpg"), "--game", "table")
    assert done.stdout.startswith("Blue scores 3")
